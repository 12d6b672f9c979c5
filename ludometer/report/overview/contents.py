"""Everything that a report says, before it is laid out."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from ludometer.measure.runs import Run, find_runs
from ludometer.measure.skill_curve.records import Curve, SkillCurves
from ludometer.report.overview.aims import Aim
from ludometer.report.overview.comparison import Study, study_of
from ludometer.report.overview.games import Standing, skill_curves, standings
from ludometer.report.overview.groups import Group, group_runs
from ludometer.report.overview.popularity import Popularity, PopularityFile, relate
from ludometer.report.overview.ranking import Ranking, rankings
from ludometer.report.overview.variants import Sweep, find_sweeps


@dataclass(frozen=True)
class Report:
    runs: list[Run]
    groups: list[Group]
    standings: list[Standing]
    skill_curves: dict[str, SkillCurves]
    popularity: Popularity | None
    sweeps: list[Sweep]
    rankings: list[Ranking]
    study: Study | None

    @property
    def role_curves(self) -> dict[str, Curve]:
        """The skill curves, named by game and role."""
        return {
            f"{game}: {role}": curve
            for game, curves in self.skill_curves.items()
            for role, curve in curves.roles.items()
        }


def compile_report(
    folders: Sequence[Path],
    popularity_file: PopularityFile | None = None,
    pairs: Sequence[str] = (),
    aims: Sequence[Aim] = (),
) -> Report:
    """Read and sum up every run in or below these folders."""
    groups, runs = group_runs(find_runs(folders))
    games = standings(groups)
    popularity = relate(popularity_file, games, pairs) if popularity_file else None
    sweeps, ranked = find_sweeps(groups), rankings(groups, aims)
    curves, study = skill_curves(groups), study_of(groups)
    return Report(runs, groups, games, curves, popularity, sweeps, ranked, study)

"""Everything that a report says, before it is laid out."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from ludometer.analysis.report.games import Standing, skill_curves, standings
from ludometer.analysis.report.groups import Group, group_runs
from ludometer.analysis.report.popularity import Popularity, relate
from ludometer.analysis.report.popularity_file import Ratings
from ludometer.analysis.report.runs import Run, find_runs
from ludometer.analysis.skill_curve_records import Curve, SkillCurves


@dataclass(frozen=True)
class Report:
    runs: list[Run]
    groups: list[Group]
    standings: list[Standing]
    skill_curves: dict[str, SkillCurves]
    popularity: Popularity | None

    @property
    def role_curves(self) -> dict[str, Curve]:
        """The skill curves, named by game and role."""
        return {
            f"{game}: {role}": curve
            for game, curves in self.skill_curves.items()
            for role, curve in curves.roles.items()
        }


def compile_report(folders: Sequence[Path], ratings: Ratings | None = None) -> Report:
    """Read and sum up every run in or below these folders."""
    groups, runs = group_runs(find_runs(folders))
    games = standings(groups)
    popularity = relate(ratings, games) if ratings else None
    return Report(runs, groups, games, skill_curves(groups), popularity)

"""Learning curves across seeds: which to draw together, and their bands."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ludometer.arrays import Floats
from ludometer.measure.curves import SHORTFALLS
from ludometer.report.overview.curve_file import Trace, read_traces
from ludometer.report.overview.games import by_game
from ludometer.report.overview.groups import Group, as_typed, gather
from ludometer.report.overview.statistics import interquartile_band
from ludometer.scale import Scale
from ludometer.storage.runs import CURVE_FILE, POLICY_FILES
from ludometer.text import listed

MOST_CHARTS = 12
MOST_GROUPS = 6

_HEADLINES = ("exploitability", "regret", "vs_baseline", "agent")
_KEPT_AT_THE_DOT = (
    "Compare the groups at their dots: that is the policy which a run keeps, and the table shows. "
    "A response follows it, and is easy to exploit because it need not mix its moves."
)
# Every other figure in a curve is a level to compare with: optimal, random or a scripted player.
_LEARNERS_OWN = ("agent", *SHORTFALLS)


@dataclass(frozen=True)
class Band:
    """One group's interquartile means along the learner's steps."""

    label: str
    steps: Floats
    series: dict[str, Floats]
    stage_ends: dict[str, float]


@dataclass(frozen=True)
class Race:
    """Groups that learn one role of one game, measured against the same opponents."""

    role: str  # with its game, as the tables name it
    against: str
    bands: list[Band]
    levels: dict[str, float]
    remark: str
    scale: Scale


def headline(group: Group, role: str) -> str:
    """The figure by which groups compare best."""
    figures = group.roles[role]
    # Only hidden information has this floor. There, a policy with no regret may be easy to beat.
    names = _HEADLINES if "random_lenient" in figures else _HEADLINES[1:]
    return next(name for name in names if name in figures)


def best_first(groups: Sequence[Group], role: str) -> list[Group]:
    """The groups that played this role, from least shortfall or from highest win rate."""

    def shortfall(group: Group) -> tuple[int, float]:
        name = headline(group, role)
        if (summary := group.roles[role][name]) is None:
            return len(_HEADLINES), 0
        return _HEADLINES.index(name), summary.iqm.value * (1 if name in SHORTFALLS else -1)

    return sorted((g for g in groups if "agent" in g.roles.get(role, ())), key=shortfall)


def races(groups: Sequence[Group]) -> tuple[list[Race], list[str]]:
    """What to draw, and notes on what is left out."""
    entries = []
    for game, rivals in by_game([g for g in groups if g.command == "train"]).items():
        for role in dict.fromkeys(role for group in rivals for role in group.roles):
            for against, field in gather(best_first(rivals, role), _yardstick).items():
                entries.append((game, role, against, field))

    unread: dict[str, None] = {}
    drawn = [_race(*entry, unread) for entry in entries[:MOST_CHARTS]]
    notes = [f"Without a readable {CURVE_FILE}: {listed(list(unread))}."] if unread else []
    if len(entries) > MOST_CHARTS:
        notes.append(
            f"Learning curves are drawn for the first {MOST_CHARTS} of {len(entries)} roles. "
            "Report on fewer folders to see the others."
        )
    return [race for race in drawn if race.bands], notes


def _yardstick(group: Group) -> str:
    """The opponents along a group's curves, as the end of a title."""
    if any("optimal" in figures for figures in group.roles.values()):
        return " against optimal play" if len(group.roles) > 1 else ""
    opponents = group.settings.get("opponents")
    return f" against {as_typed(opponents) if opponents else 'the baseline'}"


def _race(game: str, role: str, against: str, groups: list[Group], unread: dict[str, None]) -> Race:
    bands = []
    for group in groups[:MOST_GROUPS]:
        curves = [(run, c) for run in group.runs for c in read_traces(run.folder, [role]).values()]
        # One group's runs all have the same steps and figures, unless a file was cut short.
        shapes = gather(curves, lambda pair: (len(pair[1].steps), *pair[1].series))
        whole = shapes[max(shapes)] if shapes else []
        names = {run.name for run, _ in whole}
        unread |= {run.name: None for run in group.runs if run.name not in names}
        if whole:
            bands.append(_across_seeds(group, [curve for _, curve in whole]))
    names = {name for band in bands for name in band.series} - set(_LEARNERS_OWN)
    levels = {
        name: float(np.mean([band.series[name][0, 0] for band in bands if name in band.series]))
        for name in sorted(names)
    }
    return Race(f"{game}: {role}", against, bands, levels, _remark(groups), groups[0].scale)


def _remark(groups: list[Group]) -> str:
    remarks = [f"The best {MOST_GROUPS} of {len(groups)} groups."] * (len(groups) > MOST_GROUPS)
    # A run stores its responses apart only when it keeps the self-play policy.
    if all((group.runs[0].folder / POLICY_FILES["response"]).exists() for group in groups):
        remarks.append(_KEPT_AT_THE_DOT)
    return " ".join(remarks)


def _across_seeds(group: Group, curves: list[Trace]) -> Band:
    series = {
        name: interquartile_band(
            name, *np.stack([c.series[name] for c in curves], axis=1), scale=group.scale
        )
        for name in curves[0].series
    }
    return Band(group.label, curves[0].steps, series, curves[0].stage_ends)

"""Learning curves across seeds: which to draw together, and their bands."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ludometer.measure.aggregates import interquartile_band
from ludometer.measure.curves import SHORTFALLS
from ludometer.measure.runs import Trace, read_traces
from ludometer.report.overview.games import by_game
from ludometer.report.overview.groups import Group, as_typed, gather
from ludometer.scale import Scale
from ludometer.storage.runs import CURVE_FILE
from ludometer.support.arrays import Floats
from ludometer.support.text import listed

MOST_CHARTS = 12
MOST_GROUPS = 6

_HEADLINES = ("exploitability", "regret", "vs_baseline", "agent")
_KEPT_AT_THE_DOT = (
    "Lines end at their dots, with the self-play policy that a run keeps. Each run's own curve.png "
    "also has the response that follows."
)
_UNLIKE_STEPS = "These learners count their steps in different ways, so each way has its own axis."
# Every other figure in a curve is a level to compare with: optimal, random or a scripted player.
_LEARNERS_OWN = ("agent", *SHORTFALLS)


@dataclass(frozen=True)
class Band:
    """One group's interquartile means along its steps, each of which is one of `unit`."""

    label: str
    group: str  # the label without its notes
    learner: str
    unit: str
    steps: Floats
    series: dict[str, Floats]
    stage_ends: dict[str, float]


@dataclass(frozen=True)
class Race:
    """Groups that learn one role of one game, measured against the same opponents.

    Each of the `levels` is a line, and each of the `ranges` a level that has no one value.
    """

    game: str
    role: str  # with its game, as the tables name it
    against: str
    bands: list[Band]
    levels: dict[str, float]
    ranges: dict[str, tuple[float, float]]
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


def races(groups: Sequence[Group], whole: bool = False) -> tuple[list[Race], list[str]]:
    """What to draw, and notes on what is left out. Unless it is `whole`, it fits on a page."""
    entries = []
    for game, rivals in by_game([g for g in groups if g.command == "train"]).items():
        for role in dict.fromkeys(role for group in rivals for role in group.roles):
            for against, field in gather(best_first(rivals, role), _yardstick).items():
                entries.append((game, role, against, field))

    unread: dict[str, None] = {}
    most_charts, most_groups = (None, None) if whole else (MOST_CHARTS, MOST_GROUPS)
    drawn = [_race(*entry, most_groups, unread) for entry in entries[:most_charts]]
    notes = [f"Without a readable {CURVE_FILE}: {listed(list(unread))}."] if unread else []
    if len(entries) > MOST_CHARTS:
        notes.append(
            f"Learning curves are drawn for the first {MOST_CHARTS} of {len(entries)} roles. "
            "Report on fewer folders to see the others."
        )
    return [race for race in drawn if race.bands], notes


def knows_optimum(group: Group) -> bool:
    """False if the solver has only a range for it, as where equilibria differ."""
    return all(found.known for own in group.roles.values() if (found := own.get("optimal")))


def responds(group: Group) -> bool:
    """Whether a response stage follows its self-play."""
    return group.settings.get("protocol.response_scale") != 0


def _yardstick(group: Group) -> str:
    """The opponents along a group's curves, as the end of a title."""
    if any("optimal" in figures for figures in group.roles.values()):
        against = "optimal play" if knows_optimum(group) else "one equilibrium"
        return f" against {against}" if len(group.roles) > 1 else ""
    opponents = group.settings.get("opponents")
    return f" against {as_typed(opponents) if opponents else 'the baseline'}"


def _race(
    game: str,
    role: str,
    against: str,
    groups: list[Group],
    most: int | None,
    unread: dict[str, None],
) -> Race:
    bands = []
    for group in groups[:most]:
        curves = [
            (run, c)
            for run in group.runs
            for c in read_traces(run.folder, [role], run.keeps_selfplay).values()
        ]
        # One group's runs all have the same steps and figures, unless a file was cut short.
        shapes = gather(
            curves,
            lambda pair: (
                len(pair[1].steps),
                *(n for n in pair[1].series if n != "exploitability"),
            ),
        )
        whole = shapes[max(shapes)] if shapes else []
        names = {run.name for run, _ in whole}
        unread |= {run.name: None for run in group.runs if run.name not in names}
        if whole:
            bands.append(_across_seeds(group, role, [curve for _, curve in whole]))
    names = {name for band in bands for name in band.series} - set(_LEARNERS_OWN)
    levels = {
        name: float(np.mean([band.series[name][0, 0] for band in bands if name in band.series]))
        for name in sorted(names)
    }
    optimal = groups[0].roles[role].get("optimal")
    ranges = (
        {"optimal": (optimal.iqm.low, optimal.iqm.high)} if optimal and not optimal.known else {}
    )
    levels = {name: level for name, level in levels.items() if name not in ranges}
    remark, scale = _remark(groups, bands), groups[0].scale
    return Race(game, f"{game}: {role}", against, bands, levels, ranges, remark, scale)


def _remark(groups: list[Group], bands: list[Band]) -> str:
    remarks = {
        f"The best {MOST_GROUPS} of {len(groups)} groups.": len(groups) > MOST_GROUPS,
        _KEPT_AT_THE_DOT: all(g.runs[0].keeps_selfplay and responds(g) for g in groups),
        _UNLIKE_STEPS: len({band.unit for band in bands}) > 1,
    }
    return " ".join(remark for remark, applies in remarks.items() if applies)


def _across_seeds(group: Group, role: str, curves: list[Trace]) -> Band:
    optimal = group.roles[role].get("optimal")
    series = {
        name: interquartile_band(
            "vs_optimal" if name == "agent" else name,
            *np.stack([c.series[name] for c in curves], axis=1),
            scale=group.scale,
            ceiling=optimal.iqm.high if optimal else None,
        )
        for name in curves[0].series
        if all(name in c.series for c in curves)
        and (name not in SHORTFALLS or knows_optimum(group))
    }
    unsettled = sum(run.settled is False for run in group.runs)
    label = group.label + f" ({unsettled} of {len(group.runs)} not settled)" * bool(unsettled)
    settings = group.settings
    by_moves = settings.get("agent.name") == "td" or settings.get("agent.critic") == "central"
    unit = "moves by any player" if by_moves else "choices by the learner"
    steps, ends = curves[0].steps, curves[0].stage_ends
    return Band(label, group.label, group.learner, unit, steps, series, ends)

"""Learning curves across seeds: reading them, and choosing which to draw together."""

import csv
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ludometer.analysis.report.games import by_game
from ludometer.analysis.report.groups import Group, as_typed, gather
from ludometer.analysis.report.runs import Run
from ludometer.analysis.report.statistics import interquartile_band
from ludometer.analysis.tables.cells import listed
from ludometer.arrays import Floats
from ludometer.text import spreadsheet_text

MOST_CHARTS = 12
MOST_GROUPS = 6

_CURVE_FILE = "curve.csv"
_PARTS = ("", "_low", "_high")
# Every other figure in curve.csv is a level to compare with: optimal, random or a scripted player.
_NOT_LEVELS = ("agent", "agent_sampled", "random_sampled", "regret", "skill")

# Each figure's values, lows and highs: 3 × steps.
Series = dict[str, Floats]


@dataclass(frozen=True)
class Band:
    """One group's interquartile means along the learner's steps."""

    label: str
    steps: Floats
    series: Series


@dataclass(frozen=True)
class Race:
    """Groups that learn one role of one game, measured against the same opponents."""

    role: str  # with its game, as the tables name it
    against: str
    bands: list[Band]
    levels: dict[str, float]
    remark: str


def headline(group: Group, role: str) -> str:
    """The figure by which groups compare best."""
    return "regret" if "regret" in group.roles[role] else "agent"


def best_first(groups: Sequence[Group], role: str) -> list[Group]:
    """The groups that played this role, from least regret or from highest win rate."""

    def shortfall(group: Group) -> float:
        name = headline(group, role)
        if (summary := group.roles[role][name]) is None:
            return np.inf
        return summary.iqm.value if name == "regret" else 1 - summary.iqm.value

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
    notes = [f"Without a readable {_CURVE_FILE}: {listed(list(unread))}."] if unread else []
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
    return f" against {as_typed(opponents) if opponents else 'the default baseline'}"


def _race(game: str, role: str, against: str, groups: list[Group], unread: dict[str, None]) -> Race:
    bands = []
    for group in groups[:MOST_GROUPS]:
        curves = [(run, curve) for run in group.runs if (curve := _read_curve(run, role))]
        # One group's runs all have the same steps and figures, unless a file was cut short.
        shapes = gather(curves, lambda pair: (len(pair[1].steps), *pair[1].series))
        whole = shapes[max(shapes)] if shapes else []
        names = {run.name for run, _ in whole}
        unread |= {run.name: None for run in group.runs if run.name not in names}
        if whole:
            bands.append(_across_seeds(group.label, [curve for _, curve in whole]))
    names = {name for band in bands for name in band.series} - set(_NOT_LEVELS)
    levels = {
        name: float(np.mean([band.series[name][0, 0] for band in bands if name in band.series]))
        for name in sorted(names)
    }
    remark = f"The best {MOST_GROUPS} of {len(groups)} groups." if len(groups) > MOST_GROUPS else ""
    return Race(f"{game}: {role}", against, bands, levels, remark)


def _across_seeds(label: str, curves: list[Band]) -> Band:
    series = {
        name: interquartile_band(name, *np.stack([c.series[name] for c in curves], axis=1))
        for name in curves[0].series
    }
    return Band(label, curves[0].steps, series)


def _read_curve(run: Run, role: str) -> Band | None:
    try:
        with (run.folder / _CURVE_FILE).open(encoding="utf-8-sig", newline="") as file:
            rows = [row for row in csv.DictReader(file) if row["role"] == spreadsheet_text(role)]
        figures = [name for name in rows[0] if f"{name}_low" in rows[0]]
        series = {
            name: np.array([[float(row[name + part]) for row in rows] for part in _PARTS])
            for name in figures
            if name in ("agent", "regret") or name not in _NOT_LEVELS
        }
        steps = np.array([float(row["step"]) for row in rows])
    except (OSError, ValueError, LookupError, TypeError, csv.Error):
        return None
    sound = "agent" in series and all(np.isfinite(x).all() for x in (steps, *series.values()))
    return Band(run.name, steps, series) if sound else None

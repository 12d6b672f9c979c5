"""Learners across games, as charts. Each function draws on a blank chart from `new_chart`."""

from collections.abc import Callable, Iterator, Sequence
from math import ceil
from typing import Any, NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure as Chart
from matplotlib.lines import Line2D
from matplotlib.ticker import EngFormatter

from ludometer.measure.across_games import performance_profile
from ludometer.measure.trials import Trials
from ludometer.report.overview.charts import ACROSS_GAMES, Pens, add_legend, fitted
from ludometer.report.overview.comparison import Comparison, Entrant, Entry
from ludometer.report.overview.comparison_tables import SHARE
from ludometer.report.plots.style import GREY
from ludometer.support.arrays import Floats

PANELS_IN_A_ROW = 4

_THRESHOLDS = 101


class Line(NamedTuple):
    """`band` is a centre and two ends at each of the `steps`."""

    entrant: Entrant
    steps: Floats
    cpu_seconds: Floats | None
    band: Floats


def lines_in(
    game: str, entrants: Sequence[Entrant], curves_of: Callable[[Trials], Floats | None]
) -> Iterator[Line]:
    """Each entrant's mean over seeds in one game, between its lowest and highest seeds."""
    for own in entrants:
        if (trials := own.trials.get(game)) and (curves := curves_of(trials)) is not None:
            seconds = np.mean(trials.cpu_seconds, axis=0) if trials.cpu_seconds else None
            band = np.array([curves.mean(axis=0), curves.min(axis=0), curves.max(axis=0)])
            yield Line(own, np.array(trials.steps), seconds, band)


def lines_of(entries: Sequence[Entry]) -> list[Line]:
    """Each entry's interquartile mean over games, in its interval."""
    return [Line(own.entrant, own.steps, own.cpu_seconds, own.curve) for own in entries]


def draw_scores(chart: Chart, comparison: Comparison, pens: Pens) -> None:
    """The final scores in three ways."""
    means, profiles, chances = chart.subplots(1, 3, width_ratios=(1, 1.25, 1))
    entries, subject = comparison.drawn, comparison.subject
    _draw_intervals(means, entries, [entry.score for entry in entries], pens)
    means.set(title="Interquartile mean", xlabel=SHARE)
    means.set_yticks(range(len(entries)), [fitted(own.entrant.label, 24) for own in entries])

    lowest = min(0, *(entry.scores.min() for entry in entries))
    thresholds = np.linspace(max(lowest, -1), 1, _THRESHOLDS)
    for entry in entries:
        profile = performance_profile(entry.scores, thresholds)
        _draw_band(profiles, thresholds, profile, _pen(pens, entry.entrant))
    profiles.set(title="Performance profile", xlabel=SHARE, ylabel="share of runs above it")

    rivals = [entry for entry in entries if entry is not subject]
    _draw_intervals(chances, rivals, list(map(subject.improvement_on, rivals)), pens)
    chances.axvline(0.5, color=GREY, linestyle=":")
    chances.set_yticks(range(len(rivals)), [fitted(own.entrant.label, 24) for own in rivals])
    xlabel = fitted(f"P({subject.entrant.label} is better)", 28)
    chances.set(title="Improvement", xlabel=xlabel, xlim=(-0.05, 1.05))


def _draw_intervals(
    axes: Axes, entries: Sequence[Entry], figures: Sequence[Floats], pens: Pens
) -> None:
    for row, (entry, (value, low, high)) in enumerate(zip(entries, figures, strict=True)):
        colour = _pen(pens, entry.entrant)["color"]
        axes.hlines(row, low, high, color=colour, linewidth=7, alpha=0.45)
        axes.plot(value, row, "o", color=colour, markersize=5)
    axes.set_ylim(max(len(entries), 1) - 0.5, -0.5)
    axes.grid(visible=False, axis="y")


def draw_curves(chart: Chart, comparison: Comparison, pens: Pens) -> None:
    """The interquartile mean as it grows, by steps and by time."""
    lines = lines_of(comparison.drawn)
    panels = chart.subplots(1, 2, sharey=True)
    for axes, by_time in zip(panels, (False, True), strict=True):
        _draw_lines(axes, lines, by_time, pens)
        axes.axhline(1, color=GREY, linestyle="--", linewidth=1)
        axes.set_xlabel(f"{_unit(by_time)} (mean of the runs)")
    panels[0].set_ylabel(f"{SHARE} (IQM)")
    _add_entrants(chart, lines, pens)


def draw_by_game(
    chart: Chart, games: dict[str, list[Line]], figure: str, by_time: bool, pens: Pens
) -> None:
    """A panel for each game."""
    columns = min(len(games), PANELS_IN_A_ROW)
    for place, (game, lines) in enumerate(games.items(), 1):
        axes = chart.add_subplot(ceil(len(games) / columns), columns, place)
        _draw_lines(axes, lines, by_time, pens)
        axes.axhline(figure == SHARE, color=GREY, linestyle="--", linewidth=1)
        axes.set_title(fitted(game, 24), fontsize=10)
        axes.tick_params(labelsize=9)
        axes.locator_params(nbins=4)
        if place > len(games) - columns:
            axes.set_xlabel(_unit(by_time))
    chart.supylabel(figure, fontsize=10)
    _add_entrants(chart, [line for lines in games.values() for line in lines], pens)


def _draw_lines(axes: Axes, lines: Sequence[Line], by_time: bool, pens: Pens) -> None:
    for line in lines:
        if (across := line.cpu_seconds if by_time else line.steps) is not None:
            _draw_band(axes, across, line.band, _pen(pens, line.entrant))
    if not by_time:
        axes.xaxis.set_major_formatter(EngFormatter(sep=""))


def _draw_band(axes: Axes, across: Floats, band: Floats, pen: dict[str, Any]) -> None:
    axes.fill_between(across, band[1], band[2], color=pen["color"], alpha=0.15, linewidth=0)
    axes.plot(across, band[0], **pen)


def _unit(by_time: bool) -> str:
    return "CPU seconds" if by_time else "steps"


def _pen(pens: Pens, entrant: Entrant) -> dict[str, Any]:
    return pens[ACROSS_GAMES, entrant.label]


def _add_entrants(chart: Chart, lines: Sequence[Line], pens: Pens) -> None:
    keys = {line.entrant.label: Line2D([], [], **_pen(pens, line.entrant)) for line in lines}
    add_legend(chart, list(keys.values()), list(keys))

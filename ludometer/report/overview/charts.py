"""The report's charts. Each function draws on a blank chart from `plots.new_chart`."""

import textwrap
from collections.abc import Mapping, Sequence
from itertools import cycle
from math import log10
from typing import Any

from matplotlib.axes import Axes
from matplotlib.figure import Figure as Chart
from matplotlib.lines import Line2D
from matplotlib.ticker import EngFormatter, PercentFormatter

from ludometer.arrays import Floats
from ludometer.measure.curves import SHORTFALLS
from ludometer.measure.skill_curve.records import Curve
from ludometer.report.overview.games import MEASURES, Reading, Standing
from ludometer.report.overview.learning import Band, Race
from ludometer.report.overview.popularity import Popularity
from ludometer.report.plots.skill_curve import draw_curve, label_axes
from ludometer.report.plots.style import BLUE, COLOURS, GREY, ORANGE, label_levels, scale_regret
from ludometer.text import printable

_LEVEL_DASHES = {"optimal": "--", "random": ":"}
_STAGE_ENDS = {"imitation": ("s", "imitation ends"), "selfplay": ("o", "self-play ends")}
_MOST_NAMED_POINTS = 30
# A bad agent's score has no lower limit. Below this it is an arrow at the chart's edge.
_LOWEST_SKILL = -0.5
# With a game of more moves than this, lengths go on a log scale.
_LONG_GAME = 50
# By whether a value is exact. Shape as well as colour tells them apart.
_MARKS: dict[bool, tuple[str, dict[str, Any]]] = {
    True: ("exact", {"marker": "o", "color": BLUE}),
    False: ("estimate, with its 95% interval", {"marker": "D", "color": ORANGE, "mfc": "white"}),
}


def draw_race(chart: Chart, race: Race) -> None:
    """Win rates between the reference levels and, with an oracle, regret and exploitability."""
    names = ["agent", *(n for n in SHORTFALLS if all(n in band.series for band in race.bands))]
    panels = chart.subplots(1, len(names), squeeze=False)[0]
    for name, axes in zip(names, panels, strict=True):
        for band, colour in zip(race.bands, cycle(COLOURS)):
            value, low, high = band.series[name]
            axes.fill_between(band.steps, low, high, color=colour, alpha=0.15, linewidth=0)
            axes.plot(band.steps, value, color=colour)
            _mark_stages(axes, band, value, colour)
        axes.xaxis.set_major_formatter(EngFormatter(sep=""))
        axes.set(xlabel="learner's steps", title=name)
    panels[0].set_title(_fitted(race.scale.reword("win rate") + race.against, 90))
    for name, level in race.levels.items():
        panels[0].axhline(level, color=GREY, linestyle=_LEVEL_DASHES.get(name, "-."))
    # The band of two or three seeds can be far wider than everything else on the chart.
    drawn = [*race.levels.values(), *(v for b in race.bands for v in b.series["agent"][0])]
    margin = 0.1 * (max(drawn) - min(drawn)) + 0.005 * race.scale.span
    panels[0].set_ylim(max(min(drawn) - margin, race.scale.low), max(drawn) + margin)
    label_levels(panels[0], race.scale)
    for axes in panels[1:]:
        scale_regret(axes, race.scale)
    stages = [stage for stage in _STAGE_ENDS if any(stage in b.stage_ends for b in race.bands)]
    marks = [Line2D([], [], marker=_STAGE_ENDS[s][0], color=GREY, linestyle="") for s in stages]
    labels = [*(b.label for b in race.bands), *race.levels, *(_STAGE_ENDS[s][1] for s in stages)]
    _legend(chart, [*panels[0].lines, *marks], labels)


def _mark_stages(axes: Axes, band: Band, values: Floats, colour: str) -> None:
    """On each line, since groups' stages may differ in length."""
    for stage, (marker, _) in _STAGE_ENDS.items():
        at = band.steps == band.stage_ends.get(stage)
        axes.scatter(band.steps[at], values[at], 24, colour, marker=marker, zorder=3)


def draw_games(chart: Chart, standings: Sequence[Standing], measures: Sequence[str]) -> None:
    """A row for each role of each game, and a panel for each of these `MEASURES`."""
    panels = chart.subplots(1, len(measures), squeeze=False)[0]
    for measure, axes in zip(measures, panels, strict=True):
        rows = [(s.comparable.get(measure), row) for row, s in enumerate(standings)]
        _mark(axes, [(reading, row) for reading, row in rows if reading])
        for row in range(0, len(standings), 2):
            axes.axhspan(row - 0.5, row + 0.5, color=GREY, alpha=0.07, linewidth=0)
        axes.set(title=MEASURES[measure], yticks=[], ylim=(len(standings) - 0.5, -0.5))
        axes.locator_params(axis="x", nbins=3)
        _scale(axes, measure, [(reading.figure.value, row) for reading, row in rows if reading])
    labels = [_fitted(f"{standing.game}: {standing.role}", 40) for standing in standings]
    panels[0].set_yticks(range(len(standings)), labels, fontsize=9)
    panels[0].grid(visible=False, axis="y")
    _legend_of_marks(chart)


def _scale(axes: Axes, measure: str, points: Sequence[tuple[float, int]]) -> None:
    """Fit the axis to the values, as one wide interval would flatten all the rest."""
    low, high = min([0, *(x for x, _ in points)]), max([1, *(x for x, _ in points)])
    if measure == "skill":
        low = max(low, _LOWEST_SKILL)
        if beyond := [row for value, row in points if value < low]:
            axes.plot([low] * len(beyond), beyond, "<", color=ORANGE)
    if measure == "length" and high > _LONG_GAME:
        axes.set(xscale="symlog", xlim=(0, 2 * high))
        axes.xaxis.set_major_formatter(EngFormatter(sep=""))
        axes.set_xticks([10**power for power in range(int(log10(2 * high)) + 1)])
        return
    margin = 0.07 * (high - low)
    axes.set_xlim(low - margin, high + margin)
    if measure in ("floor", "ceiling"):
        axes.xaxis.set_major_formatter(PercentFormatter(1))


def draw_skill_curves(chart: Chart, curves: Mapping[str, Curve]) -> None:
    """The curves as they are, and rescaled so that their shapes compare."""
    plain, rescaled = chart.subplots(1, 2)
    lines = []
    for index, curve in enumerate(curves.values()):
        lines.append(draw_curve(plain, curve, index))
        if not curve.flat:
            draw_curve(rescaled, curve, index, rescale=True)
    label_axes(plain, "win rate")
    label_axes(rescaled, "share of the way from floor to ceiling")
    _legend(chart, lines, list(curves))


def draw_popularity(chart: Chart, popularity: Popularity) -> None:
    """The user's figure against the skill score."""
    axes, points = chart.subplots(), popularity.points
    _mark(axes, [(point.skill, point.figure) for point in points])
    for point in points if len(points) <= _MOST_NAMED_POINTS else ():
        place = (point.skill.figure.value, point.figure)
        axes.annotate(_fitted(point.game, 40), place, (6, 4), textcoords="offset points", size=8)
    figures = [point.figure for point in points]
    # Sales and plays differ by orders of magnitude.
    if 0 < 100 * min(figures) < max(figures):
        axes.set_yscale("log")
        axes.yaxis.set_major_formatter("{x:,.10g}")
        axes.yaxis.set_minor_formatter("")
    axes.margins(0.1)
    axes.set(xlabel="skill score, as the mean over roles", ylabel=_fitted(popularity.name, 50))
    _legend_of_marks(chart)


def _mark(axes: Axes, placed: Sequence[tuple[Reading, float]]) -> None:
    for exact, (_, style) in _MARKS.items():
        own = [
            (r.figure.value, r.figure.low, r.figure.high, y) for r, y in placed if r.exact == exact
        ]
        if own:
            values, lows, highs, heights = zip(*own, strict=True)
            axes.hlines(heights, lows, highs, color=style["color"], linewidth=1.2)
            axes.plot(values, heights, linestyle="", markersize=5, **style)


def _legend_of_marks(chart: Chart) -> None:
    marks = [Line2D([], [], linestyle="", markersize=5, **style) for _, style in _MARKS.values()]
    _legend(chart, marks, [label for label, _ in _MARKS.values()])


def _legend(chart: Chart, lines: Sequence[Line2D], labels: Sequence[str]) -> None:
    columns = legend_columns(labels)
    shown = [_fitted(label, 110) for label in labels]
    chart.legend(list(lines), shown, loc="outside lower center", ncols=columns, fontsize=9)


def legend_columns(labels: Sequence[str]) -> int:
    """As many as fit across a page."""
    return max(1, min(5, 120 // (8 + max(map(len, labels)))))


def _fitted(text: str, width: int) -> str:
    """On two lines at most. The tables have it in full."""
    return textwrap.fill(printable(text), width, max_lines=2, placeholder="…")

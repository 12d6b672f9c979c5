"""The report's charts. Each function draws on a blank chart from `plots.new_chart`."""

import textwrap
from collections.abc import Iterable, Mapping, Sequence
from itertools import cycle
from math import log10
from typing import Any

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.colors import to_hex, to_rgb
from matplotlib.figure import Figure as Chart
from matplotlib.lines import Line2D
from matplotlib.ticker import EngFormatter, PercentFormatter

from ludometer.measure.curves import SHORTFALLS
from ludometer.measure.skill_curve.records import Curve
from ludometer.report.overview.games import MEASURES, Kind, Measurement, Standing
from ludometer.report.overview.groups import gather
from ludometer.report.overview.learning import Band, Race
from ludometer.report.overview.popularity import Popularity
from ludometer.report.plots.skill_curve import draw_curve, label_axes
from ludometer.report.plots.style import (
    BLUE,
    GREEN,
    GREY,
    ORANGE,
    PURPLE,
    RED,
    SKY,
    label_levels,
    scale_regret,
)
from ludometer.support.arrays import Floats
from ludometer.support.text import printable

_LEVEL_DASHES = {"optimal": "--", "random": ":"}
_STAGE_ENDS = {"imitation": ("s", "imitation ends"), "selfplay": ("o", "self-play ends")}
_MOST_NAMED_POINTS = 30
# A bad agent's score has no lower limit. Below this it is an arrow at the chart's edge.
_LOWEST_SKILL = -0.5
# With a game of more moves than this, lengths go on a log scale.
_LONG_GAME = 50
# Shape as well as colour tells them apart.
_MARKS: dict[Kind, tuple[str, dict[str, Any]]] = {
    "exact": ("exact", {"marker": "o", "color": BLUE}),
    "estimate": ("estimate, with its interval", {"marker": "D", "color": ORANGE, "mfc": "white"}),
    "agents": ("of the players that were found", {"marker": "s", "color": PURPLE, "mfc": "white"}),
    "range": ("not known: in this range", {"marker": "|", "color": GREY, "linestyle": "-"}),
}
_LEARNER_COLOURS = {"ppo": BLUE, "dqn": ORANGE, "td": GREEN, "search": SKY}
_OTHER_COLOURS = (PURPLE, RED)
_DASHES = ("-", (0, (5, 1.5)), (0, (1, 1)), (0, (4, 1, 1, 1)))
# Toward black if negative, and toward white if positive.
_SHADES = (0, -0.55, 0.4)

# The style of each line, by its game and label.
Pens = dict[tuple[str, str], dict[str, Any]]
# In place of a game, for the lines that compare learners.
ACROSS_GAMES = ""


def choose_pens(named: Iterable[tuple[str, str, str]]) -> Pens:
    """For each (learner, game, label). A learner has one colour, and its groups other dashes."""
    lines = sorted(set(named))
    others = sorted({learner for learner, _, _ in lines} - _LEARNER_COLOURS.keys())
    colours = _LEARNER_COLOURS | dict(zip(others, cycle(_OTHER_COLOURS)))
    pens: Pens = {}
    for (colour, _), alike in gather(lines, lambda line: (colours[line[0]], line[1])).items():
        rgb = np.array(to_rgb(colour))
        for (_, game, label), dashes, shade in zip(alike, cycle(_DASHES), cycle(_SHADES)):
            shaded = rgb + abs(shade) * ((shade > 0) - rgb)
            pens[game, label] = {"color": to_hex(tuple(shaded)), "linestyle": dashes}
    return pens


def draw_race(chart: Chart, race: Race, pens: Pens) -> None:
    """Win rates between the reference levels and, with an oracle, regret and exploitability.

    Each way of counting steps has a row of its own.
    """
    names = ["agent", *(n for n in SHORTFALLS if all(n in band.series for band in race.bands))]
    rows = sorted(gather(race.bands, lambda band: band.unit).items())
    grid = chart.subplots(len(rows), len(names), squeeze=False, sharey="col")
    for (unit, bands), panels in zip(rows, grid, strict=True):
        for name, axes in zip(names, panels, strict=True):
            for band in bands:
                _draw_band(axes, band, name, pens[race.game, band.label])
            axes.xaxis.set_major_formatter(EngFormatter(sep=""))
            axes.set(xlabel=f"steps: {unit}", title=name)
        references = _draw_levels(panels[0], race)
        for axes in panels[1:]:
            scale_regret(axes, race.scale)
    stages = [stage for stage in _STAGE_ENDS if any(stage in b.stage_ends for b in race.bands)]
    keys: dict[str, Artist] = {
        b.label: Line2D([], [], **pens[race.game, b.label]) for b in race.bands
    }
    marks = {
        _STAGE_ENDS[s][1]: Line2D([], [], marker=_STAGE_ENDS[s][0], color=GREY, linestyle="")
        for s in stages
    }
    entries = [*keys.items(), *references.items(), *marks.items()]
    add_legend(chart, [key for _, key in entries], [label for label, _ in entries])


def _draw_band(axes: Axes, band: Band, name: str, pen: dict[str, Any]) -> None:
    value, low, high = band.series[name]
    axes.fill_between(band.steps, low, high, color=pen["color"], alpha=0.15, linewidth=0)
    axes.plot(band.steps, value, **pen)
    _mark_stages(axes, band, value, pen["color"])


def _draw_levels(axes: Axes, race: Race) -> dict[str, Artist]:
    """What the learners are measured by. Returns its entries in the legend."""
    axes.set_title(fitted(race.scale.reword("win rate") + race.against, 90))
    entries: dict[str, Artist] = {
        name: axes.axhline(level, color=GREY, linestyle=_LEVEL_DASHES.get(name, "-."))
        for name, level in race.levels.items()
    }
    for name, ends in race.ranges.items():
        entries[f"{name} is in this range"] = axes.axhspan(*ends, color=GREY, alpha=0.15, lw=0)
    # The band of two or three seeds can be far wider than everything else on the chart.
    drawn = [*race.levels.values(), *(v for b in race.bands for v in b.series["agent"][0])]
    drawn += [end for ends in race.ranges.values() for end in ends]
    margin = 0.1 * (max(drawn) - min(drawn)) + 0.005 * race.scale.span
    axes.set_ylim(max(min(drawn) - margin, race.scale.low), max(drawn) + margin)
    label_levels(axes, race.scale)
    return entries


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
        _mark(axes, [(measurement, row) for measurement, row in rows if measurement])
        for row in range(0, len(standings), 2):
            axes.axhspan(row - 0.5, row + 0.5, color=GREY, alpha=0.07, linewidth=0)
        axes.set(title=MEASURES[measure], yticks=[], ylim=(len(standings) - 0.5, -0.5))
        axes.locator_params(axis="x", nbins=3)
        _scale(axes, measure, [(x, row) for r, row in rows if r for x in _marked(r)])
    labels = [fitted(f"{standing.game}: {standing.role}", 40) for standing in standings]
    panels[0].set_yticks(range(len(standings)), labels, fontsize=9)
    panels[0].grid(visible=False, axis="y")
    _legend_of_marks(chart, [r for standing in standings for r in standing.comparable.values()])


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
    add_legend(chart, lines, list(curves))


def draw_popularity(chart: Chart, popularity: Popularity) -> None:
    """The user's figure against the skill score."""
    axes, points = chart.subplots(), popularity.points
    _mark(axes, [(point.skill, point.figure) for point in points])
    for point in points if len(points) <= _MOST_NAMED_POINTS else ():
        place = (point.skill.figure.value, point.figure)
        axes.annotate(fitted(point.game, 40), place, (6, 4), textcoords="offset points", size=8)
    figures = [point.figure for point in points]
    # Sales and plays differ by orders of magnitude.
    if 0 < 100 * min(figures) < max(figures):
        axes.set_yscale("log")
        axes.yaxis.set_major_formatter("{x:,.10g}")
        axes.yaxis.set_minor_formatter("")
    axes.margins(0.1)
    axes.set(xlabel="skill score, as the mean over roles", ylabel=fitted(popularity.name, 50))
    _legend_of_marks(chart, [point.skill for point in points])


def _marked(measurement: Measurement) -> tuple[float, ...]:
    """Where its marks go: at its value, or at both ends if it has none."""
    figure = measurement.figure
    return (figure.low, figure.high) if measurement.kind == "range" else (figure.value,)


def _mark(axes: Axes, placed: Sequence[tuple[Measurement, float]]) -> None:
    for kind, own in gather(placed, lambda pair: pair[0].kind).items():
        style: dict[str, Any] = _MARKS[kind][1] | {"linestyle": ""}
        heights, lows, highs = zip(*((y, r.figure.low, r.figure.high) for r, y in own), strict=True)
        axes.hlines(heights, lows, highs, color=style["color"], linewidth=1.2)
        across, up = zip(
            *((x, y) for measurement, y in own for x in _marked(measurement)), strict=True
        )
        axes.plot(across, up, markersize=5, **style)


def _legend_of_marks(chart: Chart, measurements: Sequence[Measurement]) -> None:
    present = [_MARKS[kind] for kind in _MARKS if any(r.kind == kind for r in measurements)]
    styles: list[dict[str, Any]] = [{"linestyle": "", "markersize": 5} | s for _, s in present]
    if present:
        add_legend(chart, [Line2D([], [], **s) for s in styles], [label for label, _ in present])


def add_legend(chart: Chart, lines: Sequence[Artist], labels: Sequence[str]) -> None:
    columns = legend_columns(labels, chart.get_figwidth())
    shown = [fitted(label, 110) for label in labels]
    chart.legend(list(lines), shown, loc="outside lower center", ncols=columns, fontsize=9)


def legend_columns(labels: Sequence[str], inches: float) -> int:
    """As many as fit across a chart."""
    return max(1, min(5, int(11 * inches) // (8 + max(map(len, labels)))))


def fitted(text: str, width: int) -> str:
    """On two lines at most. The tables have it in full."""
    return textwrap.fill(printable(text), width, max_lines=2, placeholder="…")

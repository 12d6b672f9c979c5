"""Charts as positions from 0 to 100, which `charts.html.j2` lays out as plain HTML.

Unlike a picture's, their text keeps its size and wraps at a phone's width.
"""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from math import ceil, floor, log10
from typing import Literal, NamedTuple

from ludometer.figure import Figure
from ludometer.measure.play_statistics.records import Distribution
from ludometer.measure.play_statistics.wording import Writer, interval, number, percent, phrase

Tone = Literal["main", "muted", "flagged", "own", "range"]

_AXIS_LETTERS, _LONGEST_TICK = 40, 12

MOST_LINES = 6

_MOST_STEPS = 5


class Row(NamedTuple):
    """With `instead`, only the figure's range is drawn, and those words stand for its value.

    A `tag` stands out beside the label, and a `note` does not. A `remark` goes under the bar.
    """

    label: str
    figure: Figure
    tone: Tone = "main"
    tag: str = ""
    instead: str = ""
    note: str = ""
    remark: str = ""


@dataclass(frozen=True)
class Bar:
    """The bar lies from `start` to `end`, and its interval from `low` to `high`."""

    row: Row
    text: str
    interval: str
    start: float
    end: float
    low: float
    high: float


@dataclass(frozen=True)
class Bars:
    title: str
    bars: list[Bar]
    # Where a dashed line is drawn, if anywhere.
    mark: float | None
    # How far apart the notches in each track are, if it has any.
    notches: float | None = None


def extent(figures: Iterable[Figure], *included: float) -> tuple[float, float]:
    """The least range that holds 0, these numbers, and the figures with their intervals."""
    ends = [0, *included, *(end for figure in figures for end in (figure.low, figure.high))]
    return min(ends), max(ends)


def bars(
    title: str,
    rows: Sequence[Row],
    write: Writer = percent,
    axis: tuple[float, float] = (0, 1),
    mark: float | None = None,
) -> Bars:
    """A bar from 0 for each row. What lies beyond `axis` is cut off."""

    def place(value: float) -> float:
        return round(100 * min(max((value - axis[0]) / (axis[1] - axis[0] or 1), 0), 1), 1)

    def bar(row: Row) -> Bar:
        figure = row.figure
        if row.instead:
            low, high = place(figure.low), place(figure.high)
            return Bar(row._replace(tone="range"), row.instead, "", low, high, low, high)
        ends = map(place, (*sorted((0, figure.value)), figure.low, figure.high))
        return Bar(row, write(figure.value), interval(figure, write), *ends)

    return Bars(title, list(map(bar, rows)), None if mark is None else place(mark))


@dataclass(frozen=True)
class Column:
    tick: str
    hint: str
    height: float
    low: float
    high: float


@dataclass(frozen=True)
class Columns:
    """Shares of games. `levels` are the labels of the vertical axis, with their places."""

    title: str
    caption: str
    columns: list[Column]
    levels: list[tuple[str, float]]


def thinned(ticks: Sequence[str]) -> list[str]:
    """The labels of an axis, with as many left blank as it takes to fit a phone."""
    fitting = max(_AXIS_LETTERS // (min(max(map(len, ticks)), _LONGEST_TICK) + 2), 1)
    every = ceil(len(ticks) / fitting)
    return ["" if place % every else tick for place, tick in enumerate(ticks)]


def histogram(title: str, found: Distribution) -> Columns:
    highest = max(one.share.high for one in found.bins)
    top = next(top for top in (0.1, 0.2, 0.3, 0.4, 0.6, 0.8, 1) if highest <= top)
    drawn = []
    for one, tick in zip(found.bins, thinned([number(one.low) for one in found.bins]), strict=True):
        span = " to ".join(dict.fromkeys(map(number, (one.low, one.high))))
        heights = (
            round(100 * n / top, 1) for n in (one.share.value, one.share.low, one.share.high)
        )
        drawn.append(Column(tick, f"{span}: {phrase(one.share)}", *heights))
    games, mean = f"{found.games:,} games", phrase(found.mean, number)
    caption = (
        f"{games}. The exact mean is {mean}"
        if found.mean.method == "exact"
        else f"Mean of {games}: {mean}"
    )
    if any(one.low < one.high for one in found.bins):
        caption += ". A bar runs from its label up to the next bar."
    return Columns(title, caption, drawn, [(percent(top * at / 100), at) for at in (0, 50, 100)])


@dataclass(frozen=True)
class Point:
    """One that is not `known` is drawn as its interval alone. Lines skip one that is `apart`."""

    hint: str
    x: float
    y: float
    low: float
    high: float
    known: bool = True
    apart: bool = False


@dataclass(frozen=True)
class Lines:
    """`ticks` and `levels` are labels with their places, across and up."""

    title: str
    caption: str
    series: dict[str, list[Point]]
    ticks: list[tuple[str, float]]
    levels: list[tuple[str, float]]


def lines(
    title: str,
    caption: str,
    labels: Sequence[str],
    series: Mapping[str, Sequence[Figure | None]],
    write: Writer = percent,
    top: float = 0,
) -> Lines:
    """A line for each series, which has a figure or None for each label, evenly spaced.

    The vertical axis holds 0, `top` and every interval.
    """
    levels = _round_levels(*extent(filter(None, (f for s in series.values() for f in s)), top))
    across = [round(100 * (place + 0.5) / len(labels), 2) for place in range(len(labels))]

    def up(value: float) -> float:
        return round(100 * (value - levels[0]) / (levels[-1] - levels[0]), 1)

    drawn = {
        name: [
            Point(f"{label}: {name} {phrase(f, write)}", x, up(f.value), up(f.low), up(f.high))
            for label, x, f in zip(labels, across, figures, strict=True)
            if f
        ]
        for name, figures in series.items()
    }
    ticks = list(zip(thinned(labels), across, strict=True))
    return Lines(title, caption, drawn, ticks, [(write(level), up(level)) for level in levels])


def _round_levels(low: float, high: float) -> list[float]:
    rough = (high - low or 1) / _MOST_STEPS
    power = 10.0 ** floor(log10(rough))
    step = next(power * times for times in (1, 2, 5, 10) if power * times >= rough * (1 - 1e-9))
    first, last = floor(low / step + 1e-9), ceil(high / step - 1e-9)
    return [step * count for count in range(first, max(last, first + 1) + 1)]

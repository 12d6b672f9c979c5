"""Line charts as positions from 0 to 100, which `charts.html.j2` lays out."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from math import ceil, floor, log10

from ludometer.figure import Figure
from ludometer.measure.play_statistics.wording import Writer, percent, phrase
from ludometer.report.analysis.charts import extent, thinned

MOST_LINES = 6

_MOST_STEPS = 5


@dataclass(frozen=True)
class Point:
    hint: str
    x: float
    y: float
    low: float
    high: float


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
    reach: float = 0,
) -> Lines:
    """A line for each series, which has a figure or None for each label, evenly spaced.

    The vertical axis holds 0, `reach` and every interval.
    """
    levels = _round_levels(*extent(filter(None, (f for s in series.values() for f in s)), reach))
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

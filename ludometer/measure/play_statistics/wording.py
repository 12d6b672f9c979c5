"""Figures in a designer's words: few digits, and chances as percentages."""

from collections.abc import Callable
from math import floor, log10

from ludometer.figure import Figure
from ludometer.scale import Scale

Writer = Callable[[float], str]


def percent(share: float) -> str:
    """What is not quite none or all never reads as that."""
    if share < -0.0005:
        return f"−{percent(-share)}"
    whole = abs(100 * share - round(100 * share)) < 1e-7 and not 0 < share < 0.0005
    if whole or 0.095 <= share <= 0.985:
        return f"{abs(share):.0%}"
    return "<0.1%" if share < 0.0005 else ">99.9%" if share > 0.9995 else f"{share:.1%}"


def number(value: float) -> str:
    """Three significant digits, or all those before the point."""
    if abs(value) < 1e-9:
        return "0"
    text = f"{value:,.{max(2 - floor(log10(abs(value))), 0)}f}"
    return (text.rstrip("0").rstrip(".") if "." in text else text).replace("-", "−")


def score(value: float) -> str:
    """What is not quite 1 seldom reads as that."""
    return f"{value:z.{3 if 0.995 <= value < 0.9995 else 2}f}".replace("-", "−")


def outcome_writer(scale: Scale) -> Writer:
    """For a mean result, or a difference of two."""
    return number if scale.in_points else percent


def interval(figure: Figure, write: Writer) -> str:
    """`41% to 45%`, or nothing if that would only repeat the value."""
    low, high = write(figure.low), write(figure.high)
    return "" if low == high else f"{low} to {high}"


def span(figure: Figure, write: Writer) -> str:
    """`41% to 45%`, for a figure of which only the range is known."""
    return interval(figure, write) or write(figure.low)


def phrase(figure: Figure, write: Writer = percent) -> str:
    """`43% [41% to 45%]`."""
    limits = interval(figure, write)
    return f"{write(figure.value)} [{limits}]" if limits else write(figure.value)


def loss(figure: Figure, scale: Scale, say: Callable[[Figure, Writer], str] = phrase) -> str:
    """`12 [9 to 15] wins in 100`, or points."""
    if scale.in_points:
        said = say(figure, number)
        return f"{said} point{'s' * (said != '1')}"
    return f"{say(figure, _wins_in_100)} wins in 100"


def _wins_in_100(share: float) -> str:
    return "under 0.1" if 0 < share < 0.0005 else number(round(100 * share, 1))

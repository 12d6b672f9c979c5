"""What a check's figures show, and the thresholds that several checks share."""

from typing import NamedTuple

from ludometer.measure.play_statistics.records import Finding, PlayStatistics
from ludometer.scale import ROUNDING, Scale

# As a share of an even chance, or of the spread of points. In a duel this is 60% against 40%.
_UNFAIR_GAP = 0.4
# A gap that is surely over this share of an unfair one is said in words.
TILT = 0.25
# Nobody sits through the rest of a shorter game.
FEWEST_MOVES_TO_DRAG = 8


class Verdict(NamedTuple):
    """What the figures show: `present` is None if they allow both. `sampled` ones prove nothing.

    A `bracketed` verdict's intervals allow for other ways to play, so it needs no settled run.
    """

    flaw: Finding
    present: bool | None
    sampled: bool = False
    why_unknown: str = "too few games were watched to tell"
    tilt: str = ""
    bracketed: bool = False


def exceeds(low: float, high: float, threshold: float) -> bool | None:
    """Whether all of an interval lies past a threshold, or none of it. None if some does."""
    threshold += ROUNDING + 1e-9 * threshold
    return None if low <= threshold < high else low > threshold


def even_share(play: PlayStatistics, scale: Scale) -> float:
    """The unit of unfairness: an even chance to win, or the spread of points."""
    return play.spread if scale.in_points else 1 / max(len({seat.side for seat in play.seats}), 2)


def unfair_gap(play: PlayStatistics, scale: Scale) -> float:
    return _UNFAIR_GAP * even_share(play, scale)


def gets(scale: Scale) -> str:
    return "averages" if scale.in_points else "wins"

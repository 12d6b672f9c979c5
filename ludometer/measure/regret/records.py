"""A role's regret in parts, as result.json holds it. Costs are in the game's own units."""

from dataclasses import dataclass
from typing import Any

from ludometer.figure import Figure


@dataclass(frozen=True)
class Part:
    """The mistakes made per game in some positions, and the regret that comes of them."""

    name: str
    regret: Figure
    mistakes: Figure


@dataclass(frozen=True)
class Slip:
    """A position in which the policy plays `wrong` in place of `right`, and loses `cost` by it.

    `state` is for a game that has a picture. `per_game` is how often the slip is made.
    """

    position: str
    state: Any
    right: str
    wrong: str
    cost: Figure
    per_game: Figure | None


@dataclass(frozen=True)
class Breakdown:
    """Each list of parts adds up to `total`, less what is lost to `endless` play.

    `games` is the size of the sample, if there was one. The `costliest` slips add most to the
    regret, and the `blunder` costs most at one stroke.
    """

    games: int | None
    total: Figure
    endless: Figure | None
    by_phase: list[Part]
    by_standing: list[Part]
    by_best_move: list[Part]
    costliest: list[Slip]
    blunder: Slip | None

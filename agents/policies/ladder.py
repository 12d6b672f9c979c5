"""The players between random moves and the best play, whom `analyse` rates and `play` offers."""

from typing import Final, NamedTuple

from ludometer.agents.policies.beginner import BEGINNERS_PLAYOUTS
from ludometer.game import Game

_SIMULATIONS, _RECALLED = (64, 256, 1024), 32
# How often a weakened player follows a good one, with its label.
DILUTIONS: Final = {share: f"Good play, {share:.0%} of the time" for share in (0.5, 0.75, 0.9)}


class Thinker(NamedTuple):
    """A POLICY, and the random games that it plays at a choice and for each legal action."""

    name: str
    label: str
    playouts: int = 0
    playouts_per_action: int = 0


def thinkers(game: Game) -> list[Thinker]:
    """The beginner, and then those who think more and more."""
    beginner = Thinker("beginner", "A beginner", playouts_per_action=BEGINNERS_PLAYOUTS)
    if not game.perfect_information:
        label = f"Tries each move {_RECALLED} times"
        return [beginner, Thinker(f"playouts:{_RECALLED}", label, playouts_per_action=_RECALLED)]
    searchers = (Thinker(f"mcts:{n}", f"Imagines {n:,} games a move", n) for n in _SIMULATIONS)
    return [beginner, *searchers]

"""What a game's rules answer in some random play that is the same in every process."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from itertools import islice
from random import Random

import numpy as np

from ludometer.envs.validation.contract import FAULTS, weighted_moves
from ludometer.game import CHANCE, OVER, Game

_MOVES = 200
# Where states have very many moves, it ends after listing this many.
_LISTED_MOVES = 20_000


def transcript(game: Game) -> list[str]:
    """A line for each position. It has no states, whose text may hold a set or an address."""
    lines: list[str] = []
    with suppress(*FAULTS):  # the checks and the engines report a fault, with its moves
        for line in islice(_positions(game), _MOVES):
            lines += [line]
    return lines


def plays_as_now(game: Game) -> Callable[[], bool]:
    """A check to send to another process along with the game."""
    lines = transcript(game)
    return lambda: transcript(game) == lines


def _positions(game: Game) -> Iterator[str]:
    choices, draws, state, listed = Random(0), np.random.default_rng(0), game.start(), 0
    while listed < _LISTED_MOVES:
        if (mover := game.mover(state)) == OVER:
            yield _rounded(game.outcome(state))
            state = game.start()
        elif mover == CHANCE and hasattr(game, "draw"):
            yield f"{(move := game.draw(state, draws))}"
            state = game.step(state, move)
        else:
            moves, weights = zip(*sorted(weighted_moves(game, state, mover)), strict=True)
            seen = () if mover == CHANCE else game.observe(state, mover)
            yield f"{mover} {[*map(int, moves)]} {_rounded(weights)} {_rounded(seen)}"
            listed += len(moves)
            # Evenly even among chance moves, so as to meet the rare ones.
            state = game.step(state, moves[int(choices.random() * len(moves))])


def _rounded(numbers: Iterable[float]) -> str:
    """Without the last digits, which depend on the order of a sum."""
    return " ".join(f"{round(float(number), 12) + 0.0:.6g}" for number in numbers)

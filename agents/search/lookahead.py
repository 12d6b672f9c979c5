"""Expectimax to a fixed depth, over any estimate of what positions are worth."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np

from ludometer.engine import Engine
from ludometer.envs.engines.chance import Spread, spread
from ludometer.game import CHANCE
from ludometer.policy import (
    Decisions,
    afterstates,
    decisions_at,
    require_perfect_information,
    uniform,
)
from ludometer.support.arrays import Codes, Floats, Ints

# Each player's expected result in the matching state. It is asked only about unfinished
# positions just after a move, before any chance.
LeafValues = Callable[[Codes, Ints], Floats]

_TIE_TOLERANCE = 1e-10
# Each level of the search holds the successors of one chunk of states, which bounds memory.
_SMALLEST_CHUNK, _LARGEST_CHUNK, _CHUNK_BYTES = 32, 2048, 2**18


@dataclass(frozen=True, eq=False)
class Lookahead:
    """Plays the move that is best after `depth` further moves, uniformly over ties.

    Each player makes the move that is best for itself, and chance is averaged out. `value` reads
    `engine`'s codes. The answer is a function of the position, so it can be evaluated exactly.
    """

    engine: Engine
    value: LeafValues
    depth: int

    def __post_init__(self) -> None:
        require_perfect_information(self.engine.game, "lookahead")

    def __call__(self, decisions: Decisions) -> Floats:
        return _best(self.action_values(decisions))

    def action_values(self, decisions: Decisions) -> Floats:
        """The mover's value of each action, decisions × actions; -inf where illegal."""
        values = np.empty(decisions.masks.shape)
        size = _chunk_size(self.engine)
        for first in range(0, len(decisions), size):
            chunk = slice(first, first + size)
            values[chunk], _ = self._search(decisions[chunk], self.depth)
        return values

    def _search(self, decisions: Decisions, depth: int) -> tuple[Floats, Floats]:
        """The mover's value of each action, and every player's value once it takes the best."""
        rows, actions, after = afterstates(self.engine, decisions)
        evaluate = partial(self._before_chance, depth - 1) if depth else self._estimate
        values = self._each(after, evaluate)
        own = np.full(decisions.masks.shape, -np.inf)
        own[rows, actions] = values[np.arange(len(rows)), decisions.players[rows]]
        return own, Spread(rows, _best(own)[rows, actions], after).average(values)

    def _each(self, codes: Codes, evaluate: Callable[[Codes], Floats]) -> Floats:
        """Values, states × players. Equal states are evaluated once, a chunk at a time."""
        numbers = self.engine.numbers(codes)
        _, firsts, copies = np.unique(numbers, return_index=True, return_inverse=True)
        size = _chunk_size(self.engine)
        chunks = np.split(codes[firsts], range(size, len(firsts), size))
        return np.concatenate([evaluate(chunk) for chunk in chunks])[copies]

    def _before_chance(self, depth: int, codes: Codes) -> Floats:
        settled = spread(self.engine, codes)
        return settled.average(self._each(settled.codes, partial(self._after_chance, depth)))

    def _after_chance(self, depth: int, codes: Codes) -> Floats:
        values, decisions = self.engine.outcomes(codes), decisions_at(self.engine, codes)
        if len(live := np.flatnonzero(decisions.masks.any(axis=1))):
            _, values[live] = self._search(decisions[live], depth)
        return values

    def _estimate(self, codes: Codes) -> Floats:
        values = self.engine.outcomes(codes)
        # A listed game has states in which `max_moves` leaves the mover no action.
        live = (self.engine.movers(codes) == CHANCE) | self.engine.masks(codes).any(axis=1)
        if live.any():
            unfinished = codes[live]
            for player in range(values.shape[1]):
                values[live, player] = self.value(unfinished, np.full(len(unfinished), player))
        return values


def _chunk_size(engine: Engine) -> int:
    fitting = _CHUNK_BYTES // engine.start(1).nbytes if engine.compiled else 0
    return min(max(fitting, _SMALLEST_CHUNK), _LARGEST_CHUNK)


def _best(values: Floats) -> Floats:
    return uniform(values >= values.max(axis=1, keepdims=True) - _TIE_TOLERANCE)

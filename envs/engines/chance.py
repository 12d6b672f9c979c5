"""Where chance leads from a state, with probabilities: `Engine.settle`, averaged out."""

from typing import NamedTuple

import numpy as np

from ludometer.agents.search.states import state_numbers
from ludometer.engine import Engine
from ludometer.game import CHANCE
from ludometer.support.arrays import Bools, Codes, Floats, Ints

# Chance is listed while it has at most this many outcomes at a time, and is otherwise drawn.
WIDEST = 512
DRAWS = 64
# Chance may go round in circles, as when both players of Pig keep rolling 1. It is followed until
# what is left is negligible, or else for this many moves.
_NEGLIGIBLE = 1e-13
_LONGEST = 256


class Spread(NamedTuple):
    """States, each with the row that it came from and its probability from there."""

    origins: Ints
    chances: Floats
    codes: Codes

    def take(self, rows: Ints | Bools) -> "Spread":
        return Spread(self.origins[rows], self.chances[rows], self.codes[rows])


def spread(engine: Engine, codes: Codes) -> Spread:
    """The states in which chance may stop, from each of these.

    What a state gets depends on that state alone, even where its chance is drawn.
    """
    count = len(codes)
    open_ = Spread(np.arange(count), np.ones(count), codes)
    parts, unlisted = [], np.zeros(count, np.bool_)
    for _ in range(_LONGEST):
        moving = engine.movers(open_.codes) == CHANCE
        pending = moving & (open_.chances > _NEGLIGIBLE)
        unfinished = np.isin(open_.origins, open_.origins[pending])
        parts.append(open_.take(~unfinished & ~moving))
        stopped, open_ = open_.take(unfinished & ~moving), open_.take(pending)
        if not pending.any():
            break
        room = WIDEST - np.bincount(stopped.origins, minlength=count)
        limits = room[open_.origins] // np.bincount(open_.origins)[open_.origins]
        rows, chances, after = engine.branch(open_.codes, limits)
        unlisted[np.delete(open_.origins, rows)] = True
        reached = _join(stopped, Spread(open_.origins[rows], open_.chances[rows] * chances, after))
        open_ = _merge(engine, reached.take(~unlisted[reached.origins]))
    unlisted[open_.origins] = True
    drawn = [_drawn(engine, codes, row) for row in np.flatnonzero(unlisted).tolist()]
    return _join(*parts, *drawn)


def _drawn(engine: Engine, codes: Codes, row: int) -> Spread:
    # Every state gets the same random numbers, which also takes luck out of comparing two moves.
    origins = np.full(DRAWS, row)
    settled = engine.settle(codes[origins], np.random.default_rng(0))
    return _merge(engine, Spread(origins, np.full(DRAWS, 1 / DRAWS), settled))


def _join(*parts: Spread) -> Spread:
    return Spread(*map(np.concatenate, zip(*parts, strict=True)))


def _merge(engine: Engine, paths: Spread) -> Spread:
    """Add up the paths from one origin to one state."""
    _, states = np.unique(state_numbers(engine, paths.codes), return_inverse=True)
    pairs = paths.origins * len(states) + states
    _, firsts, groups = np.unique(pairs, return_index=True, return_inverse=True)
    chances = np.bincount(groups, paths.chances).astype(np.float64)
    return Spread(paths.origins[firsts], chances, paths.codes[firsts])

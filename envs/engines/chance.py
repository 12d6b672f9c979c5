"""Where chance leads from some states, with probabilities: listed if it can be, or else drawn."""

from typing import NamedTuple

import numpy as np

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

    def average(self, values: Floats) -> Floats:
        """Each origin's expectation of `values`, states × columns."""
        return np.column_stack([np.bincount(self.origins, self.chances * v) for v in values.T])


def is_worth_redrawing(engine: Engine) -> bool:
    """Whether several draws of the chance after a move remove more noise than they cost."""
    return engine.compiled and engine.chance_follows_moves


def draw(engine: Engine, codes: Codes, draws: int, rng: np.random.Generator) -> Spread:
    """Where chance stopped in each of `draws` draws from each state, in the states' order."""
    origins = np.arange(len(codes)).repeat(draws)
    return Spread(origins, np.full(len(origins), 1 / draws), engine.settle(codes[origins], rng))


def tally(engine: Engine, codes: Codes, draws: int, rng: np.random.Generator) -> Spread:
    """`draw`, with a state that was drawn several times from one origin given once."""
    drawn = draw(engine, codes, draws, rng)
    if draws == 1:
        return drawn
    # Sorting each origin's draws is several times as fast as `_merge`.
    numbers = engine.numbers(drawn.codes)
    order = numbers.reshape(-1, draws).argsort().ravel() + drawn.origins * draws
    ranked = numbers[order].reshape(-1, draws)
    firsts = np.flatnonzero(np.diff(ranked, prepend=ranked[:, :1] - 1))
    shares = np.diff(firsts, append=len(order)) / draws
    return Spread(firsts // draws, shares, drawn.codes[order[firsts]])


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
        spare = WIDEST - np.bincount(stopped.origins, minlength=count)
        limits = spare[open_.origins] // np.bincount(open_.origins)[open_.origins]
        rows, chances, after = engine.branch(open_.codes, limits)
        unlisted[np.delete(open_.origins, rows)] = True
        reached = _join(stopped, Spread(open_.origins[rows], open_.chances[rows] * chances, after))
        open_ = _merge(engine, reached.take(~unlisted[reached.origins]))
    unlisted[open_.origins] = True
    drawn = [_drawn(engine, codes, row) for row in np.flatnonzero(unlisted).tolist()]
    return _join(*parts, *drawn)


def _drawn(engine: Engine, codes: Codes, row: int) -> Spread:
    # Every state gets the same random numbers, which also takes luck out of comparing two moves.
    drawn = tally(engine, codes[row : row + 1], DRAWS, np.random.default_rng(0))
    return drawn._replace(origins=drawn.origins + row)


def _join(*parts: Spread) -> Spread:
    return Spread(*map(np.concatenate, zip(*parts, strict=True)))


def _merge(engine: Engine, paths: Spread) -> Spread:
    """Add up the paths from one origin to one state."""
    _, states = np.unique(engine.numbers(paths.codes), return_inverse=True)
    pairs = paths.origins * len(states) + states
    _, firsts, groups = np.unique(pairs, return_index=True, return_inverse=True)
    chances = np.bincount(groups, paths.chances).astype(np.float64)
    return Spread(paths.origins[firsts], chances, paths.codes[firsts])

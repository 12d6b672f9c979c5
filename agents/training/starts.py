"""Exploring starts: training games that begin from a position of random play.

Self-play soon keeps to a few lines, and forgets the rest. With perfect information a position's
best move does not depend on how it arose, so starting anywhere teaches more and misleads nowhere.
"""

from math import ceil
from typing import NamedTuple

import numpy as np

from ludometer.batch import Batch
from ludometer.engine import Engine
from ludometer.envs.adapters.seating import Dealer
from ludometer.game import OVER
from ludometer.policy import choose, positions, random_policy
from ludometer.support.arrays import Codes, Ints

_MOST_POSITIONS = 65_536
_GAMES_AT_ONCE = 256
# A search for rare positions cuts each feature into so many levels, and restarts this often.
_LEVELS, _MOVES_BETWEEN_RESTARTS = 32, 8


class _Positions(NamedTuple):
    """Positions in which a player is to move, and the moves made before each."""

    codes: Codes
    lengths: Ints

    def take(self, rows: Ints) -> "_Positions":
        return _Positions(self.codes[rows], self.lengths[rows])


def random_starts(
    engine: Engine, share: float, steps: int, rng: np.random.Generator, *, rare: bool = False
) -> Dealer:
    """A kind of batch that moves `share` of its new games on, for a stage of `steps`.

    With `rare`, half of its positions are sought out as those that random play seldom reaches.
    """
    if not share or not engine.game.perfect_information:
        return Batch
    moves = ceil(min(steps, _MOST_POSITIONS) / _GAMES_AT_ONCE)
    met = _random_positions(engine, moves, rng)
    if rare and len(met.codes):
        met = _join([met, _rare_positions(engine, moves, rng)])
    if engine.compiled:
        # Each counts once, since good play often leads where random play seldom does.
        met = met.take(np.unique(engine.numbers(met.codes), return_index=True)[1])

    class ExploringBatch(Batch):
        def reset(self, rows: Ints) -> None:
            super().reset(rows)
            moved = rows[self._rng.random(len(rows)) < share]
            starts = met.take(self._rng.integers(len(met.codes), size=len(moved)))
            self.lengths[moved] = starts.lengths
            self._place(moved, starts.codes)

    return ExploringBatch if len(met.codes) else Batch


def _random_positions(engine: Engine, moves: int, rng: np.random.Generator) -> _Positions:
    batch, met = Batch(engine, _GAMES_AT_ONCE, rng), []
    for _ in range(moves):
        met.append(_move_at_random(batch, rng))
        batch.reset(np.flatnonzero(batch.movers == OVER))
    return _join(met)


def _rare_positions(engine: Engine, moves: int, rng: np.random.Generator) -> _Positions:
    """Random play that keeps going back to what it has seen least, after Go-Explore.

    A cell is one level of one feature of the observation, and holds the position that reached it
    in the fewest moves. Luck so piles on luck, up to scores that no one random game comes near.
    """
    cells, met = engine.observation_size * _LEVELS, []
    held = _Positions(engine.start(1).repeat(cells, axis=0), np.full(cells, np.iinfo(int).max))
    visits, batch = np.zeros(cells), Batch(engine, _GAMES_AT_ONCE, rng)
    for move in range(1, moves + 1):
        met.append(new := _move_at_random(batch, rng))
        seen = engine.observe(new.codes, engine.movers(new.codes))
        levels = np.floor(seen * (_LEVELS - 1)).astype(np.int64) % _LEVELS
        order = np.argsort(new.lengths, kind="stable")
        reached = (levels + _LEVELS * np.arange(seen.shape[1]))[order]
        own, firsts, counts = np.unique(reached, return_index=True, return_counts=True)
        quickest = new.take(order[firsts // seen.shape[1]])
        # A quicker way to a cell makes all that lies beyond it worth trying again.
        visits[own] = counts + visits[own] * (quickest.lengths >= held.lengths[own])
        is_quicker = quickest.lengths <= held.lengths[own]
        held.codes[own[is_quicker]] = quickest.codes[is_quicker]
        held.lengths[own[is_quicker]] = quickest.lengths[is_quicker]
        if move % _MOVES_BETWEEN_RESTARTS == 0 and len(known := np.flatnonzero(visits)):
            rarity = 1 / visits[known]
            starts = held.take(rng.choice(known, _GAMES_AT_ONCE, p=rarity / rarity.sum()))
            batch = Batch(engine, _GAMES_AT_ONCE, rng, None, *starts)
    return _join(met)


def _move_at_random(batch: Batch, rng: np.random.Generator) -> _Positions:
    """Returns the unfinished games as they stood."""
    decisions = batch.decisions(live := np.flatnonzero(batch.movers != OVER))
    before = _Positions(positions(decisions)[1], batch.lengths[live])
    if len(live):
        batch.step(live, choose(random_policy, decisions, rng))
    return before


def _join(parts: list[_Positions]) -> _Positions:
    return _Positions(*map(np.concatenate, zip(*parts, strict=True)))

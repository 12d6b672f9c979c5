"""Exploring starts: training games that begin from a position of random play.

Self-play soon keeps to a few lines, and forgets the rest. With perfect information a position's
best move does not depend on how it arose, so starting anywhere teaches more and misleads nowhere.
"""

from math import ceil

import numpy as np

from ludometer.batch import Batch
from ludometer.engine import Engine
from ludometer.envs.adapters.seating import Dealer
from ludometer.game import OVER
from ludometer.playout import turns
from ludometer.policy import choose, positions, random_policy
from ludometer.support.arrays import Codes, Ints

_MOST_POSITIONS = 65_536
_GAMES_AT_ONCE = 256


def random_starts(engine: Engine, share: float, steps: int, rng: np.random.Generator) -> Dealer:
    """A kind of batch that moves `share` of its new games on, for a stage of `steps`."""
    if not share or not engine.game.perfect_information:
        return Batch
    codes, lengths = _random_positions(engine, min(steps, _MOST_POSITIONS), rng)
    if engine.compiled:
        # Each counts once, since good play often leads where random play seldom does.
        _, firsts = np.unique(engine.numbers(codes), return_index=True)
        codes, lengths = codes[firsts], lengths[firsts]

    class ExploringBatch(Batch):
        def reset(self, rows: Ints) -> None:
            super().reset(rows)
            moved = rows[self._rng.random(len(rows)) < share]
            picks = self._rng.integers(len(codes), size=len(moved))
            self.lengths[moved] = lengths[picks]
            self._place(moved, codes[picks])

    return ExploringBatch if len(codes) else Batch


def _random_positions(engine: Engine, count: int, rng: np.random.Generator) -> tuple[Codes, Ints]:
    """About `count` positions in which a player is to move, and the moves made before each."""
    batch, codes, lengths = (
        Batch(engine, _GAMES_AT_ONCE, rng),
        [engine.start(0)],
        [np.empty(0, np.int64)],
    )

    def decide(rows: Ints) -> Ints:
        decisions = batch.decisions(rows)
        codes.append(positions(decisions)[1])
        lengths.append(batch.lengths[rows])
        return choose(random_policy, decisions, rng)

    for _ in range(ceil(count / _GAMES_AT_ONCE)):
        next(turns(batch, decide), None)
        batch.reset(np.flatnonzero(batch.movers == OVER))
    return np.concatenate(codes), np.concatenate(lengths)

"""Reward scaling, for a game whose points lie in a small part of its `outcome_bounds`.

The jitter of a value network is a fixed share of its range, and would swamp the gaps between moves.
"""

from typing import NamedTuple

import numpy as np
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits

from ludometer.batch import Batch
from ludometer.engine import Engine
from ludometer.game import OVER
from ludometer.playout import following, play_out
from ludometer.policy import random_policy
from ludometer.scale import ROUNDING, scale_of
from ludometer.support.arrays import Floats, Ints

_RANDOM_GAMES = 256
# Results of random play that deviate by less than this share of the range are scaled up to it.
_LEAST_DEVIATION = 0.1
_LARGEST_FACTOR = 1000


class RewardScaler(NamedTuple):
    """Moves `centre` to one half, and multiplies each result's distance from it by `factor`."""

    centre: float = 0.5
    factor: float = 1

    def pay(self, batch: Batch, rows: Ints) -> Floats:
        """`Batch.scaled_outcomes`, magnified."""
        shares = batch.scaled_outcomes(rows)
        if self.factor == 1:
            return shares
        over = batch.movers[rows, None] == OVER
        return np.where(over, self.magnify(shares), 0)

    def magnify(self, shares: Floats) -> Floats:
        return 0.5 + (shares - self.centre) * self.factor

    def value(self, score: Tensor) -> Tensor:
        """A network's output as an expected result. Once magnified, that may lie outside 0..1."""
        return score.sigmoid() if self.factor == 1 else 0.5 + score / 4

    def loss(self, scores: Tensor, targets: Tensor) -> Tensor:
        """A total whose slope in each score is the error of its `value`."""
        if self.factor == 1:
            return binary_cross_entropy_with_logits(scores, targets, reduction="sum")
        return 2 * (self.value(scores) - targets).square().sum()


UNSCALED = RewardScaler()


def reward_scaler_for(engine: Engine) -> RewardScaler:
    """From the same few random games every time, so that all stages and resumed runs agree."""
    if not scale_of(engine.game).in_points:
        return UNSCALED
    rng = np.random.default_rng(0)
    batch = Batch(engine, _RANDOM_GAMES, rng)
    play_out(batch, following(random_policy, batch, rng))
    results = batch.scaled_outcomes(np.arange(len(batch)))
    if not ROUNDING < (deviation := float(results.std())) < _LEAST_DEVIATION:
        return UNSCALED
    return RewardScaler(float(results.mean()), min(_LEAST_DEVIATION / deviation, _LARGEST_FACTOR))

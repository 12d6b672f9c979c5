"""Many draws of the chance that follows a move, for a learner to average its targets over.

The luck of a single draw is far larger than the gaps between moves, and would swamp them.
"""

import numpy as np

from ludometer.engine import Engine
from ludometer.support.arrays import Codes, Floats, Ints


def are_quick_to_draw(codes: Codes) -> bool:
    """Whether each state is one number. Others are slow and cannot be sorted, so get one draw."""
    return codes.dtype != object and codes.ndim == 1


def draw_chance(
    engine: Engine, after: Codes, draws: int, rng: np.random.Generator
) -> tuple[Ints, Floats, Codes]:
    """Where chance led from each position: that position's row, a share of draws, and a state."""
    if not are_quick_to_draw(after):
        return np.arange(len(after)), np.ones(len(after)), engine.settle(after, rng)
    drawn = np.sort(engine.settle(after.repeat(draws), rng).reshape(-1, draws))
    firsts = np.flatnonzero(np.diff(drawn, prepend=drawn[:, :1] - 1))
    return firsts // draws, np.diff(firsts, append=drawn.size) / draws, drawn.ravel()[firsts]

"""States from whole games of Bang!, for property tests."""

import numpy as np

from ludometer.agents.bang.scripted import load_scripted
from ludometer.batch import Batch
from ludometer.envs.bang.engine import BangEngine
from ludometer.policy import choose, with_noise


def trajectories(game, games, seed):
    """Yield (codes before, actions, codes after) for each step of some games.

    Half of all moves are scripted and half random, so that games run long and reach odd corners.
    """
    engine, rng = BangEngine(game), np.random.default_rng(seed)
    policy = with_noise(load_scripted(game, "scripted"), 0.5)
    batch = Batch(engine, games, rng)
    while len(rows := np.flatnonzero(batch.movers >= 0)):
        before = batch.snapshot()["games/codes"][rows]
        actions = choose(policy, batch.decisions(rows), rng)
        batch.step(rows, actions)
        yield before, actions, batch.snapshot()["games/codes"][rows]


def transitions(game, games, seed):
    """All of `trajectories`, as three arrays."""
    return tuple(map(np.concatenate, zip(*trajectories(game, games, seed), strict=True)))

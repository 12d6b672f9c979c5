"""A whole game as a readable log."""

from collections.abc import Iterator

import numpy as np

from ludometer.batch import Batch
from ludometer.envs.bang.engine import BangEngine
from ludometer.envs.bang.game import Bang
from ludometer.envs.bang.journal import events_since, role_name, seat_name, verdict
from ludometer.envs.bang.kernels import table_of
from ludometer.game import OVER
from ludometer.policy import Policy, choose


def game_log(game: Bang, policy: Policy, rng: np.random.Generator) -> Iterator[str]:
    """Play one game, and yield a line per public event. The roles are told at the end."""
    batch, row = Batch(BangEngine(game), 1, rng), np.arange(1)
    told = 0
    while True:
        t = table_of(batch.state(0))
        yield from events_since(t, told)
        told = t.events
        if batch.movers[0] == OVER:
            break
        batch.step(row, choose(policy, batch.decisions(row), rng))
    yield f"Nobody wins: stopped after {game.max_moves} moves." if batch.capped[0] else verdict(t)
    for seat in range(game.players):
        yield f"  {seat_name(t, seat)}: {role_name(t.role[seat])}"

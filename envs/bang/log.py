"""A whole game as a readable log."""

from collections.abc import Iterator
from itertools import chain

import numpy as np

from ludometer.batch import Batch
from ludometer.envs.bang.engine import BangEngine
from ludometer.envs.bang.game import Bang
from ludometer.envs.bang.kernels import table_of
from ludometer.envs.bang.text import events_since, role_name, seat_name, verdict
from ludometer.playout import following, turns
from ludometer.policy import Policy


def game_log(game: Bang, policy: Policy, rng: np.random.Generator) -> Iterator[str]:
    """Play one game, and yield a line per public event. The roles are told at the end."""
    batch, told = Batch(BangEngine(game), 1, rng), 0
    for _ in chain([None], turns(batch, following(policy, batch, rng))):
        t = table_of(batch.state(0))
        yield from events_since(t, told)
        told = t.events
    yield f"Nobody wins: stopped after {game.max_moves} moves." if batch.capped[0] else verdict(t)
    for seat in range(game.players):
        yield f"  {seat_name(t, seat)}: {role_name(t.role[seat])}"

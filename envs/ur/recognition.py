"""Ur's observation shows the whole state, but for which of the two players sees it."""

from typing import cast

import numpy as np

from ludometer.engine import Engine
from ludometer.envs.adapters.recognition import Observed
from ludometer.envs.ur import rules as ur
from ludometer.envs.ur.game import Ur
from ludometer.policy import Decisions, decisions_at
from ludometer.support.arrays import Bools, Observations


def recognise(engine: Engine, observation: Observations, mask: Bools, player: int) -> Decisions:
    rules = cast(Ur, engine.game).rules
    steps, counts = rules.goal - 1, rules.pieces + 1
    width = steps + 2 * counts

    def side(flags: Observations) -> int:
        board = sum(2 << int(step) for step in np.flatnonzero(flags[:steps]))
        return board + int(flags[steps : steps + counts].argmax()) * ur.ONE_AT_HOME

    roll = int(observation[2 * width :][: ur.MAX_ROLL + 1].argmax())
    state = ur.pack(side(observation), side(observation[width:]), player, roll)
    if np.isin(observation, (0, 1)).all():
        found = decisions_at(engine, engine.encode([state]))
        if (found.observations == observation).all() and (found.masks == mask).all():
            return found
    return Observed(engine, observation[None], np.array([player]), mask[None])

"""Bang!'s observation hides the state, and shows the observer's role."""

import numpy as np

from ludometer.engine import Engine
from ludometer.envs.adapters.recognition import Observed
from ludometer.envs.bang.cards import ROLE_NAMES
from ludometer.envs.bang.observation import seat_part
from ludometer.policy import Decisions
from ludometer.support.arrays import Bools, Observations


def recognise(engine: Engine, observation: Observations, mask: Bools, player: int) -> Decisions:
    roles, role = engine.game.roles, ROLE_NAMES[seat_part(observation, 0)["role"].argmax()]
    player = roles.index(role) if role in roles else player
    return Observed(engine, observation[None], np.array([player]), mask[None])

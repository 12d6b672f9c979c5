"""The observation space that all the adapters declare."""

from typing import Any

import numpy as np
from gymnasium import spaces

from ludometer.engine import Engine

_LARGEST = float(np.finfo(np.float32).max)


def observation_space(engine: Engine) -> spaces.Space[Any]:
    """One player's observation."""
    low, high = getattr(engine.game, "observation_bounds", (-_LARGEST, _LARGEST))
    return spaces.Box(low, high, (engine.observation_size,), np.float32)

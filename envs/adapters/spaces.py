"""What all the adapters declare alike: spaces and rendering."""

from typing import Any

import numpy as np
from gymnasium import spaces

from ludometer.engine import Engine
from ludometer.errors import unknown

RENDER_MODES = ["ansi", "human"]

_LARGEST = float(np.finfo(np.float32).max)


def observation_space(engine: Engine) -> spaces.Space[Any]:
    """One player's observation."""
    low, high = getattr(engine.game, "observation_bounds", (-_LARGEST, _LARGEST))
    return spaces.Box(low, high, (engine.observation_size,), np.float32)


def checked_render_mode(mode: str | None) -> str | None:
    """The mode, if it is one of ours."""
    if mode is not None and mode not in RENDER_MODES:
        raise unknown("render_mode", mode, RENDER_MODES)
    return mode


def deliver(text: str, mode: str | None) -> str | None:
    """Return a rendering in "ansi" mode; print it in "human" mode."""
    if mode == "human":
        print(text)
    return text if mode == "ansi" else None

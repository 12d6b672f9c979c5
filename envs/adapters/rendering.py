"""How every adapter shows a game: its observation space and its render modes."""

from typing import Any

import numpy as np
from gymnasium import spaces

from ludometer.batch import Batch
from ludometer.engine import Engine
from ludometer.game import Game, render
from ludometer.support.errors import unknown

RENDER_METADATA: dict[str, Any] = {"render_modes": ["ansi", "human", "rgb_array"], "render_fps": 1}
_LARGEST = float(np.finfo(np.float32).max)


def observation_space(engine: Engine) -> spaces.Space[Any]:
    """One player's observation."""
    low, high = getattr(engine.game, "observation_bounds", (-_LARGEST, _LARGEST))
    return spaces.Box(low, high, (engine.observation_size,), np.float32)


def checked_render_mode(mode: str | None) -> str | None:
    """The mode, if it is one of ours."""
    if mode is not None and mode not in RENDER_METADATA["render_modes"]:
        raise unknown("render_mode", mode, RENDER_METADATA["render_modes"])
    return mode


def rendering(mode: str | None, game: Game, batch: Batch, row: int, player: int) -> Any:
    """One game as `player` sees it: text for "ansi", printed for "human", or a picture."""
    if mode == "rgb_array":
        from ludometer.envs.adapters.canvas import picture  # imports Matplotlib

        return picture(game, batch.state(row), player)
    text = render(game, batch.state(row), player) if mode else None
    if mode == "human":
        print(text)
    return text if mode == "ansi" else None

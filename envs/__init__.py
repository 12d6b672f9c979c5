"""Games and their environments. Importing this registers the built-in ones with Gymnasium."""

from typing import TYPE_CHECKING

import gymnasium
import numpy as np

from ludometer.batch import Batch
from ludometer.envs.registry import GAMES
from ludometer.policy import Players
from ludometer.support.errors import InputError

if TYPE_CHECKING:
    from ludometer.envs.adapters.gymnasium_env import GymEnv, GymVectorEnv
    from ludometer.envs.adapters.pettingzoo_env import PettingZooEnv
    from ludometer.envs.prepared import AnyGame

__all__ = ["aec_env", "gym_env", "gym_vector_env", "make_batch"]

# The adapters are imported on use: they bring in Numba, which is slow to load.


def gym_env(
    game: "AnyGame",
    *,
    role: str | None = None,
    opponents: Players = "random",
    render_mode: str | None = None,
) -> "GymEnv":
    """Any game as a Gymnasium env for one role, by default the first."""
    from ludometer.envs.adapters.gymnasium_env import GymEnv

    return GymEnv(game, role, opponents, render_mode)


def gym_vector_env(
    game: "AnyGame",
    num_envs: int,
    *,
    role: str | None = None,
    opponents: Players = "random",
    render_mode: str | None = None,
) -> "GymVectorEnv":
    """Any game as a Gymnasium vector env, stepped as one batch."""
    from ludometer.envs.adapters.gymnasium_env import GymVectorEnv

    return GymVectorEnv(game, num_envs, role, opponents, render_mode)


def aec_env(game: "AnyGame", *, render_mode: str | None = None) -> "PettingZooEnv":
    """Any game as a PettingZoo AEC env."""
    from ludometer.envs.adapters.pettingzoo_env import PettingZooEnv

    return PettingZooEnv(game, render_mode)


def make_batch(game: "AnyGame", size: int, *, seed: int | None = None) -> Batch:
    """`size` freshly dealt games, to be stepped together."""
    from ludometer.envs.prepared import prepare

    if size < 1:
        raise InputError(f"a batch needs at least 1 game, not {size}.")
    try:
        rng = np.random.default_rng(seed)
    except (TypeError, ValueError):
        raise InputError(f"seed={seed!r} is not valid: give a whole number from 0.") from None
    return Batch(prepare(game).engine, size, rng)


for _name, _entry in GAMES.items():
    if _entry.gym_id:
        gymnasium.register(
            f"ludometer/{_entry.gym_id}",
            entry_point="ludometer.envs.adapters.gymnasium_env:GymEnv",
            vector_entry_point="ludometer.envs.adapters.gymnasium_env:GymVectorEnv",
            kwargs={"game": _name},
        )

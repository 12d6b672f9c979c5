"""Games and their environments. Importing this registers the built-in ones with Gymnasium."""

from typing import TYPE_CHECKING

import gymnasium

from ludometer.envs.registry import GAMES, as_game

if TYPE_CHECKING:
    from ludometer.batch import Batch
    from ludometer.envs.gymnasium_env import GymEnv, GymVectorEnv
    from ludometer.envs.lineups import Players
    from ludometer.envs.pettingzoo_env import PettingZooEnv
    from ludometer.game import Game

__all__ = ["aec_env", "gym_env", "gym_vector_env", "make_batch"]

# The adapters are imported on use: they bring in Numba, which is slow to load.


def gym_env(
    game: "Game | str",
    *,
    role: str | None = None,
    opponents: "Players" = "random",
    render_mode: str | None = None,
) -> "GymEnv":
    """Any game as a Gymnasium env for one role, by default the first."""
    from ludometer.envs.gymnasium_env import GymEnv

    return GymEnv(game, role, opponents, render_mode)


def gym_vector_env(
    game: "Game | str",
    num_envs: int,
    *,
    role: str | None = None,
    opponents: "Players" = "random",
    render_mode: str | None = None,
) -> "GymVectorEnv":
    """Any game as a Gymnasium vector env, stepped as one batch."""
    from ludometer.envs.gymnasium_env import GymVectorEnv

    return GymVectorEnv(game, num_envs, role, opponents, render_mode)


def aec_env(game: "Game | str", *, render_mode: str | None = None) -> "PettingZooEnv":
    """Any game as a PettingZoo AEC env."""
    from ludometer.envs.pettingzoo_env import PettingZooEnv

    return PettingZooEnv(as_game(game), render_mode)


def make_batch(game: "Game | str", size: int, *, seed: int | None = None) -> "Batch":
    """`size` freshly dealt games, to be stepped together."""
    from ludometer.envs import engines

    return engines.make_batch(game, size, seed)


for _name, _entry in GAMES.items():
    if _entry.gym_id:
        gymnasium.register(
            f"ludometer/{_entry.gym_id}",
            entry_point="ludometer.envs.gymnasium_env:GymEnv",
            vector_entry_point="ludometer.envs.gymnasium_env:GymVectorEnv",
            kwargs={"game": _name},
        )

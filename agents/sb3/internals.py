"""Every use of Stable-Baselines3's private members. pyproject.toml bounds its minor version."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np
from stable_baselines3 import DQN
from stable_baselines3.common.base_class import BaseAlgorithm
from stable_baselines3.common.callbacks import BaseCallback
from stable_baselines3.common.logger import Logger
from stable_baselines3.common.vec_env.base_vec_env import VecEnv, VecEnvIndices

from ludometer.support.arrays import Ints, Observations


class Driver:
    """Drives a model one iteration at a time, since its `learn` cannot be stopped and resumed."""

    def __init__(self, model: BaseAlgorithm, observe: Callable[[], Observations]) -> None:
        self._model, self._observe = model, observe
        self.diagnostics: dict[str, float] = {}
        model.set_logger(Logger(None, []))
        # It would search every game's info, in Python, for episode statistics that we do not keep.
        model._update_info_buffer = lambda *_: None  # type: ignore[method-assign]
        # With a last observation in place, setting up leaves the dealing of games to us.
        model._last_obs, model._last_episode_starts = observe(), np.ones(model.n_envs, np.bool_)
        _, self._callback = model._setup_learn(total_timesteps=1, reset_num_timesteps=False)

    @contextmanager
    def iteration(self, lr: float) -> Iterator[BaseCallback]:
        """Yield the callback that collecting needs. Afterwards `diagnostics` is up to date."""
        self._model.lr_schedule = lambda _: lr
        self._model._last_obs = self._observe()
        yield self._callback
        self.diagnostics = {
            name.removeprefix("train/"): float(value)
            for name, value in self._model.logger.name_to_value.items()
            if name.startswith("train/") and name != "train/n_updates" and np.isfinite(value)
        }


class SteeredDQN(DQN):
    """Takes the actions that `explore` gives for its latest observations."""

    explore: Callable[[Any], Ints]

    @property
    def vector_steps(self) -> int:
        """The count that times its copies to the target network."""
        return self._n_calls

    @vector_steps.setter
    def vector_steps(self, count: int) -> None:
        self._n_calls = count

    def _sample_action(self, *_: Any, **__: Any) -> tuple[Ints, Ints]:
        actions = self.explore(self._last_obs)
        return actions, actions


def latest_observations(model: BaseAlgorithm) -> tuple[Any, Any]:
    """What it was last given and, under `VecNormalize`, a raw one. A saved model keeps both."""
    return model._last_obs, model._last_original_obs


def take_seed(env: VecEnv) -> int | None:
    """The seed that `env.seed` left for the next reset, if any."""
    seed = env._seeds[0]
    env._reset_seeds()
    return seed


def rows_of(env: VecEnv, indices: VecEnvIndices) -> list[int]:
    """The envs that a call means."""
    return list(env._get_indices(indices))

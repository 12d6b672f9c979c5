"""Stable-Baselines3's view of any game: one batch, not a list of envs."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from gymnasium import spaces
from stable_baselines3.common.vec_env.base_vec_env import VecEnv, VecEnvIndices, VecEnvStepReturn

from ludometer.agents.policies.network import input_size, inputs
from ludometer.agents.sb3.internals import rows_of, take_seed
from ludometer.envs.adapters.gymnasium_env import seat_role
from ludometer.envs.adapters.rendering import RENDER_METADATA, observation_space
from ludometer.envs.adapters.seating import Seating, StepResult
from ludometer.envs.prepared import AnyGame
from ludometer.policy import Players
from ludometer.support.arrays import Bools, Ints, Observations
from ludometer.support.errors import unknown

Info = dict[str, Any]


def sb3_vec_env(
    game: AnyGame,
    num_envs: int,
    *,
    role: str | None = None,
    opponents: Players = "random",
    render_mode: str | None = None,
) -> VecEnv:
    """Any game as a `VecEnv` with action masks, for one role: by default the first."""
    seating = seat_role(game, num_envs, role, opponents)
    return SeatedVecEnv(seating, observation_space(seating.engine), render_mode)


class SeatedVecEnv(VecEnv):
    """A finished game is dealt anew in the same step.

    A capped game sets `info["capped"]`, not `TimeLimit.truncated`: it is a loss, and SB3 would
    value it as if play went on.
    """

    def __init__(
        self, seating: Seating, space: spaces.Space[Any], render_mode: str | None = None
    ) -> None:
        if render_mode not in (None, "rgb_array"):
            raise unknown("render_mode", render_mode, ["rgb_array"])
        self.seating, self.render_mode = seating, render_mode
        super().__init__(len(seating.rows), space, spaces.Discrete(seating.game.num_actions))
        self.metadata["render_fps"] = RENDER_METADATA["render_fps"]

    def reset(self) -> Observations:
        if (seed := take_seed(self)) is not None:
            self.seating.seed(np.random.default_rng(seed))
        self.seating.reset(self.seating.rows)
        return self.observe_all()

    def step_async(self, actions: Ints) -> None:
        self._actions = actions

    def step_wait(self) -> VecEnvStepReturn:
        result = self.seating.step(self.seating.rows, self._actions)
        infos = self._infos(result)
        self.seating.reset(np.flatnonzero(result.over))
        return (
            self.observe_all(),
            result.rewards.astype(np.float32),
            result.over,
            infos,
        )

    def observe(self, rows: Ints) -> Observations:
        return self.seating.observations(rows)

    def observe_all(self) -> Observations:
        return self.observe(self.seating.rows)

    def action_masks(self) -> Bools:
        return self.seating.masks()

    def _infos(self, result: StepResult) -> list[Info]:
        infos: list[Info] = [{} for _ in range(self.num_envs)]
        finished = np.flatnonzero(result.over)
        for row, last in zip(finished, self.observe(finished), strict=True):
            infos[row] = {"terminal_observation": last, "capped": bool(result.capped[row])}
        return infos

    def env_method(
        self, method_name: str, *args: Any, indices: VecEnvIndices = None, **kwargs: Any
    ) -> list[Any]:
        if method_name != "action_masks":
            raise AttributeError(f"a batch has no separate envs to call {method_name!r} on")
        masks = self.action_masks()
        return list(masks if indices is None else masks[rows_of(self, indices)])

    def get_attr(self, attr_name: str, indices: VecEnvIndices = None) -> list[Any]:
        return [getattr(self, attr_name)] * len(rows_of(self, indices))

    def set_attr(self, attr_name: str, value: Any, indices: VecEnvIndices = None) -> None:
        raise AttributeError(f"a batch has no separate envs to set {attr_name!r} on")

    def env_is_wrapped(self, wrapper_class: type, indices: VecEnvIndices = None) -> list[bool]:
        return [False for _ in rows_of(self, indices)]

    def get_images(self) -> Sequence[Any]:
        return [self.seating.render(row, self.render_mode) for row in range(self.num_envs)]

    def close(self) -> None:
        """Nothing is held open."""


class TrainingVecEnv(SeatedVecEnv):
    """Gives our learners network inputs, and the action mask after them if they ask for it."""

    def __init__(self, seating: Seating, *, with_masks: bool) -> None:
        self._with_masks = with_masks
        width = input_size(seating.engine) + with_masks * seating.game.num_actions
        super().__init__(seating, spaces.Box(-np.inf, np.inf, (width,), np.float32))

    def observe(self, rows: Ints) -> Observations:
        seating = self.seating
        seen = inputs(seating.game, seating.observations(rows), seating.seats[rows])
        return np.hstack([seen, seating.masks()[rows]]) if self._with_masks else seen

    def env_method(self, *_: Any, **__: Any) -> list[Any]:
        # MaskablePPO stacks the masks and then reshapes them, so one block saves a loop over rows.
        return [self.action_masks()]

    def _infos(self, result: StepResult) -> list[Info]:
        # Nothing bootstraps from a finished game, so its last observation is never read.
        return [{}] * self.num_envs

"""Gymnasium's view of any game: one role, with the others played by given policies."""

import warnings
from typing import Any

import gymnasium
import numpy as np
from gymnasium.spaces import Discrete
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space

from ludometer.arrays import Bools, Floats, Ints, Observations
from ludometer.batch import as_actions, is_legal
from ludometer.envs.lineups import Players
from ludometer.envs.registry import make_game
from ludometer.envs.seating import Seating, StepResult
from ludometer.envs.spaces import RENDER_MODES, checked_render_mode, deliver, observation_space
from ludometer.game import Game, render

Info = dict[str, Any]


class GymEnv(gymnasium.Env[Observations, Any]):
    """One game. The reward is the role's result, paid at the end."""

    metadata = {"render_modes": RENDER_MODES, "render_fps": 1}  # noqa: RUF012

    def __init__(
        self,
        game: Game | str,
        role: str | None = None,
        opponents: Players = "random",
        render_mode: str | None = None,
        **settings: Any,
    ) -> None:
        self._seating = Seating.for_role(_configured(game, settings), 1, role, opponents)
        self._playing = False
        self.render_mode = checked_render_mode(render_mode)
        self.observation_space = observation_space(self._seating.engine)
        self.action_space = Discrete(self._seating.game.num_actions)

    def reset(
        self, *, seed: int | None = None, options: Info | None = None
    ) -> tuple[Observations, Info]:
        super().reset(seed=seed)
        self._seating.seed(self.np_random)
        self._seating.reset(self._seating.rows)
        self._playing = True
        return self._show()

    def step(self, action: Any) -> tuple[Observations, float, bool, bool, Info]:
        if not self._playing:
            raise gymnasium.error.ResetNeeded("no game is in progress: call reset() first.")
        result, illegal = _step_or_forfeit(self._seating, self._seating.rows, np.ravel(action))
        over, capped = bool(result.over[0]), bool(result.capped[0])
        self._playing = not over
        observation, info = self._show()
        if illegal[0]:
            info["illegal_action"] = True
        return observation, float(result.rewards[0]), over and not capped, capped, info

    def action_masks(self) -> Bools:
        """The legal actions, under the name that MaskablePPO asks for."""
        mask: Bools = self._seating.masks()[0]
        return mask

    def render(self) -> Any:
        return deliver(_text(self._seating, 0), self.render_mode)

    def _show(self) -> tuple[Observations, Info]:
        if self.render_mode == "human":
            self.render()
        observation = self._seating.observations(self._seating.rows)[0]
        return observation, {"action_mask": self.action_masks().astype(np.int8)}


class GymVectorEnv(VectorEnv[Observations, Any, Any]):
    """Many games in one batch. A finished game is dealt anew on the next step."""

    metadata = GymEnv.metadata | {"autoreset_mode": AutoresetMode.NEXT_STEP}

    def __init__(
        self,
        game: Game | str,
        num_envs: int,
        role: str | None = None,
        opponents: Players = "random",
        render_mode: str | None = None,
        **settings: Any,
    ) -> None:
        self._seating = Seating.for_role(_configured(game, settings), num_envs, role, opponents)
        self._finished = np.ones(num_envs, np.bool_)
        self.num_envs = num_envs
        self.render_mode = checked_render_mode(render_mode)
        self.single_observation_space = observation_space(self._seating.engine)
        self.single_action_space = Discrete(self._seating.game.num_actions)
        self.observation_space = batch_space(self.single_observation_space, num_envs)
        self.action_space = batch_space(self.single_action_space, num_envs)

    def reset(
        self, *, seed: int | None = None, options: Info | None = None
    ) -> tuple[Observations, Info]:
        super().reset(seed=seed)
        self._seating.seed(self.np_random)
        self._seating.reset(self._seating.rows)
        self._finished[:] = False
        return self._seating.observations(self._seating.rows), self._info()

    def step(self, actions: Any) -> tuple[Observations, Floats, Bools, Bools, Info]:
        seating, rows = self._seating, np.flatnonzero(~self._finished)
        result, forfeits = _step_or_forfeit(seating, rows, as_actions(actions, self.num_envs)[rows])
        seating.reset(np.flatnonzero(self._finished))

        rewards = np.zeros(self.num_envs)
        over, capped, illegal = np.zeros((3, self.num_envs), np.bool_)
        rewards[rows], over[rows], capped[rows] = result
        illegal[rows] = forfeits
        self._finished = over.copy()
        info = self._info()
        if illegal.any():
            info |= {"illegal_action": illegal, "_illegal_action": illegal.copy()}
        return seating.observations(seating.rows), rewards, over & ~capped, capped, info

    def action_masks(self) -> Bools:
        """The legal actions, games × actions."""
        return self._seating.masks()

    def render(self) -> Any:
        texts = (_text(self._seating, row) for row in range(self.num_envs))
        return tuple(deliver(text, self.render_mode) for text in texts)

    def _info(self) -> Info:
        masks = self.action_masks().astype(np.int8)
        return {"action_mask": masks, "_action_mask": np.ones(self.num_envs, np.bool_)}


def _configured(game: Game | str, settings: dict[str, Any]) -> Game:
    if isinstance(game, str):
        return make_game(game, **settings)
    if settings:
        raise TypeError(f"settings go with a game's name, not with a game: {', '.join(settings)}")
    return game


def _text(seating: Seating, row: int) -> str:
    return render(seating.game, seating.batch.state(row), int(seating.seats[row]))


def _step_or_forfeit(seating: Seating, rows: Ints, actions: Any) -> tuple[StepResult, Bools]:
    """Gymnasium's checker plays unmasked actions, so here an illegal one warns and loses."""
    chosen = as_actions(actions, len(rows))
    legal = is_legal(seating.masks(), rows, chosen)
    if not legal.all():
        warnings.warn("an illegal action lost the game: use action_masks().", stacklevel=3)
    result = StepResult(np.zeros(len(rows)), ~legal, np.zeros(len(rows), np.bool_))
    played = seating.step(rows[legal], chosen[legal])
    result.rewards[legal], result.over[legal], result.capped[legal] = played
    return result, ~legal

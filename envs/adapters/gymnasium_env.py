"""Gymnasium's view of any game: one role, with the others played by given policies."""

import warnings
from collections.abc import Sequence
from pkgutil import resolve_name
from typing import Any

import gymnasium
import numpy as np
from gymnasium.spaces import Discrete
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space

from ludometer.batch import Batch, as_actions, is_legal
from ludometer.envs.adapters.rendering import (
    RENDER_METADATA,
    checked_render_mode,
    observation_space,
)
from ludometer.envs.adapters.seating import Seating, StepResult
from ludometer.envs.prepared import AnyGame, prepare
from ludometer.envs.registry import make_game
from ludometer.game import player_of
from ludometer.policy import Players, combine
from ludometer.scale import scale_of
from ludometer.support.arrays import Bools, Floats, Ints, Observations
from ludometer.support.errors import InputError, UnknownKeyError

Info = dict[str, Any]


class GymEnv(gymnasium.Env[Observations, Any]):
    """One game. The reward is the role's result, paid at the end."""

    metadata = RENDER_METADATA

    def __init__(
        self,
        game: AnyGame,
        role: str | None = None,
        opponents: Players = "random",
        render_mode: str | None = None,
        **settings: Any,
    ) -> None:
        self._seating = seat_role(_configured(game, settings), 1, role, opponents)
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
        return self._seating.render(0, self.render_mode)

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
        game: AnyGame,
        num_envs: int,
        role: str | None = None,
        opponents: Players = "random",
        render_mode: str | None = None,
        **settings: Any,
    ) -> None:
        self._seating = seat_role(_configured(game, settings), num_envs, role, opponents)
        self._finished = np.ones(num_envs, np.bool_)
        self.num_envs = num_envs
        self.render_mode = checked_render_mode(render_mode)
        self.single_observation_space = observation_space(self._seating.engine)
        self.single_action_space = Discrete(self._seating.game.num_actions)
        self.observation_space = batch_space(self.single_observation_space, num_envs)
        self.action_space = batch_space(self.single_action_space, num_envs)

    def reset(
        self, *, seed: int | Sequence[int | None] | None = None, options: Info | None = None
    ) -> tuple[Observations, Info]:
        """Deal every game anew, or those of `options["reset_mask"]`.

        A game with a seed of its own is dealt as a single env deals it. Later chance is shared.
        """
        seating, mask = self._seating, (options or {}).get("reset_mask")
        rows = seating.rows if mask is None else _rows_in(mask, self.num_envs)
        seeds = _seed_for_each(seed, self.num_envs)
        if mask is None:
            if np.ndim(seed) == 0:  # type: ignore[arg-type]
                super().reset(seed=seeds[0])
                seeds = [None] * self.num_envs
            elif given := [each for each in seeds if each is not None]:
                # Spawned, or one seed would give its game's later chance the numbers of its deal.
                self.np_random = np.random.default_rng(given).spawn(1)[0]
            seating.seed(self.np_random)
        seating.reset(np.array([row for row in rows if seeds[row] is None], np.int64))
        for row in rows:
            if (own := seeds[row]) is not None:
                seating.reset_from_seed(row, own)
        self._finished[rows] = False
        return seating.observations(seating.rows), self._info()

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
        return tuple(self._seating.render(row, self.render_mode) for row in range(self.num_envs))

    def _info(self) -> Info:
        masks = self.action_masks().astype(np.int8)
        return {"action_mask": masks, "_action_mask": np.ones(self.num_envs, np.bool_)}


def seat_role(game: AnyGame, size: int, role: str | None, opponents: Players) -> Seating:
    """The learner in one role, by default the first, and paid in the game's own units."""
    prepared = prepare(game)
    player = 0 if role is None else player_of(prepared.game, role)
    # First, as solving the game for an oracle among them gives it a faster engine.
    # On the CPU, as libraries fork their envs, and a fork cannot use its parent's GPU.
    lineup = resolve_name(prepared.registration.lineup)
    others = lineup(prepared, opponents, taken=player, device="cpu")
    return Seating(prepared.engine, size, [player], combine(others), pay=Batch.outcomes)


def _configured(game: AnyGame, settings: dict[str, Any]) -> AnyGame:
    try:
        if isinstance(game, str):
            return make_game(game, **settings)
        for key in settings:
            raise UnknownKeyError("settings go with a game's name, not with a game.", key)
    except UnknownKeyError as error:
        # TorchRL probes for arguments, and looks for Python's own words in the answer.
        message = f"got an unexpected keyword argument {error.key!r}: {error}"
        raise UnknownKeyError(message, error.key) from None
    return game


def _rows_in(mask: Any, size: int) -> Ints:
    if np.shape(mask) != (size,) or np.asarray(mask).dtype != np.bool_:
        raise InputError(f"reset_mask should be {size} booleans, one for each game, not {mask!r}.")
    return np.flatnonzero(mask)


def _seed_for_each(seed: Any, size: int) -> list[int | None]:
    """As in Gymnasium's own vector envs, one seed stands for itself and the numbers after it."""
    seeds = list(seed) if np.ndim(seed) else [seed]
    is_valid = all(s is None or (isinstance(s, int | np.integer) and s >= 0) for s in seeds)
    if not is_valid or np.shape(seed) not in ((), (size,)):
        raise InputError(
            f"seed={seed!r} is not valid: give one whole number from 0, or {size} of them."
        )
    if np.ndim(seed) == 0:
        seeds = [None] * size if seed is None else list(range(seed, seed + size))
    return [None if each is None else int(each) for each in seeds]


def _step_or_forfeit(seating: Seating, rows: Ints, actions: Any) -> tuple[StepResult, Bools]:
    """Gymnasium's checker plays unmasked actions, so here an illegal one warns and loses."""
    chosen = as_actions(actions, len(rows))
    legal = is_legal(seating.accepted(), rows, chosen)
    if not legal.all():
        warnings.warn("an illegal action lost the game: use action_masks().", stacklevel=3)
    losses = np.full(len(rows), scale_of(seating.game).low, np.float64)
    result = StepResult(losses, ~legal, np.zeros(len(rows), np.bool_))
    played = seating.step(rows[legal], chosen[legal])
    result.rewards[legal], result.over[legal], result.capped[legal] = played
    return result, ~legal

"""PettingZoo's view of any game: every player is an agent, and every move is a step."""

from typing import Any

import numpy as np
from gymnasium import spaces
from gymnasium.error import ResetNeeded
from pettingzoo import AECEnv

from ludometer.batch import Batch
from ludometer.envs.adapters.rendering import (
    RENDER_METADATA,
    checked_render_mode,
    observation_space,
    rendering,
)
from ludometer.envs.prepared import AnyGame, prepare
from ludometer.envs.registry import identify, registration
from ludometer.game import OVER

_ROW = np.zeros(1, np.int64)
_SET_BY_RESET = (
    *("agents", "num_agents", "agent_selection", "rewards", "terminations", "truncations", "infos"),
    *("_batch", "_cumulative_rewards"),
)


class _NotInProgressError(ResetNeeded, AttributeError):
    """An `AttributeError` too, so that `hasattr` still answers before a reset."""

    def __str__(self) -> str:
        return "no game is in progress: call reset() first."


class PettingZooEnv(AECEnv):  # type: ignore[misc]
    """Agents are named by role, as `dealer_0` or `outlaw_1`. All are paid when the game ends."""

    def __init__(self, game: AnyGame, render_mode: str | None = None) -> None:
        super().__init__()
        self._engine = prepare(game).engine
        game = self._engine.game
        self._rng = np.random.default_rng()
        self.render_mode = checked_render_mode(render_mode)
        identity = identify(game)
        version = (registration(game).gym_id or "-v0").rpartition("-v")[2]
        self.metadata = {
            "name": f"{identity.name}_v{version}",
            **RENDER_METADATA,
            "is_parallelizable": False,
        }
        roles = game.roles
        self.possible_agents = [f"{role}_{roles[:i].count(role)}" for i, role in enumerate(roles)]
        self.action_spaces = {a: spaces.Discrete(game.num_actions) for a in self.possible_agents}
        self.observation_spaces = {
            agent: spaces.Dict(
                observation=observation_space(self._engine),
                action_mask=spaces.Box(0, 1, (game.num_actions,), np.int8),
            )
            for agent in self.possible_agents
        }

    def __getattr__(self, name: str) -> Any:
        if name in _SET_BY_RESET:
            raise _NotInProgressError
        return object.__getattribute__(self, name)

    def observation_space(self, agent: str) -> spaces.Dict:
        return self.observation_spaces[agent]

    def action_space(self, agent: str) -> spaces.Space[Any]:
        return self.action_spaces[agent]

    def reset(self, seed: int | None = None, options: dict[str, Any] | None = None) -> None:
        if seed is not None:
            self._rng = np.random.default_rng(seed)
        self._batch = Batch(self._engine, 1, self._rng)
        self.agents = list(self.possible_agents)
        self.rewards = dict.fromkeys(self.agents, 0.0)
        self._cumulative_rewards = dict.fromkeys(self.agents, 0.0)
        self.terminations = dict.fromkeys(self.agents, False)
        self.truncations = dict.fromkeys(self.agents, False)
        self.infos: dict[str, Any] = {agent: {} for agent in self.agents}
        # A game that chance alone decides still takes one forced step, which pays its result.
        self._select(max(int(self._batch.movers[0]), 0))

    def step(self, action: Any) -> None:
        if not self.agents:
            raise _NotInProgressError
        if self.terminations[self.agent_selection] or self.truncations[self.agent_selection]:
            self._was_dead_step(action)
            return
        if self._batch.movers[0] != OVER:
            self._batch.step(_ROW, np.ravel(action))
        if (mover := int(self._batch.movers[0])) == OVER:
            self._pay()
        self._select(max(mover, 0))

    def observe(self, agent: str) -> dict[str, Any]:
        player = self.possible_agents.index(agent)
        mask = np.zeros(self._engine.game.num_actions, np.int8)
        if player == self._batch.movers[0]:
            mask[:] = self._batch.masks[0]
        elif agent == self.agent_selection and agent in self.agents:
            mask[0] = not (self.terminations[agent] or self.truncations[agent])
        return {
            "observation": self._batch.observe(_ROW, np.array([player]))[0],
            "action_mask": mask,
        }

    def render(self) -> Any:
        player = self.possible_agents.index(self.agent_selection)
        return rendering(self.render_mode, self._engine.game, self._batch, 0, player)

    def close(self) -> None:
        """Nothing is held open."""

    def _select(self, player: int) -> None:
        self.agent_selection = self.possible_agents[player]
        if self.render_mode == "human":
            self.render()

    def _pay(self) -> None:
        capped = bool(self._batch.capped[0])
        self.rewards = dict(zip(self.agents, self._batch.outcomes(_ROW)[0].tolist(), strict=True))
        self.terminations = dict.fromkeys(self.agents, not capped)
        self.truncations = dict.fromkeys(self.agents, capped)
        self._accumulate_rewards()

"""Researchers' own Stable-Baselines3 models: as policies, and measured while they train."""

from typing import Any

import numpy as np
import torch
from stable_baselines3.common.base_class import BaseAlgorithm
from stable_baselines3.common.callbacks import BaseCallback

from ludometer.analysis.curves import Point, Yardstick
from ludometer.analysis.skill import Sampling
from ludometer.arrays import Ints
from ludometer.envs.engines import engine_of
from ludometer.envs.registry import as_game, identify
from ludometer.errors import InputError
from ludometer.game import Game, player_of
from ludometer.oracle.solving import oracle_of
from ludometer.policy import Decisions, Policy

_LOGGED = ("agent", "agent_sampled", "optimal", "random", "regret", "skill")


def model_policy(game: Game, model: object) -> Policy:
    """The model's best legal action, whether or not it was trained with masks."""
    if not isinstance(model, BaseAlgorithm):
        raise InputError(
            f"a {type(model).__name__} is not a policy. Give a function of a batch of decisions, "
            "a Stable-Baselines3 model, or a name such as 'random'."
        )
    wanted = ((engine_of(game).observation_size,), game.num_actions)
    if (model.observation_space.shape, getattr(model.action_space, "n", None)) != wanted:
        raise InputError(
            f"this model's spaces do not fit {identify(game)}, which has observations of shape "
            f"{wanted[0]} and {wanted[1]} actions."
        )

    def best_legal(decisions: Decisions) -> Ints:
        seen: Any = decisions.observations
        if normaliser := model.get_vec_normalize_env():
            seen = normaliser.normalize_obs(seen)
        actions: Ints = np.where(decisions.masks, _scores(model.policy, seen), -np.inf).argmax(1)
        return actions

    return best_legal


def _scores(network: Any, observations: Any) -> Any:
    was_training = network.training
    network.set_training_mode(False)
    try:
        with torch.no_grad():
            seen, _ = network.obs_to_tensor(observations)
            if hasattr(network, "q_net"):
                return network.q_net(seen).cpu().numpy()
            if hasattr(network, "get_distribution"):
                return network.get_distribution(seen).distribution.logits.cpu().numpy()
    finally:
        network.set_training_mode(was_training)
    raise InputError(f"cannot read action scores from a {type(network).__name__}: pass a function.")


class OracleCallback(BaseCallback):
    """Logs a model's standing against optimal play under `oracle/`, `every` steps and at the end.

    It only watches: it leaves the model and the global random generators as they were.
    `points` keeps what it logged, as rows like those of curve.csv.
    """

    def __init__(
        self, game: Game | str, *, role: str | None = None, every: int = 10_000, games: int = 4000
    ) -> None:
        super().__init__()
        if every < 1:
            raise InputError(f"every={every} is not valid: it should be at least 1.")
        self._game = game = as_game(game)
        self._role = game.roles[0 if role is None else player_of(game, role)]
        oracle, sampling = oracle_of(game), Sampling(games=games)
        opponents = [oracle] * len(game.roles)
        self._yardstick = Yardstick(game, oracle, opponents, {}, sampling.games, sampling.seed)
        self._every = every
        self.points: list[Point] = []

    def _on_training_start(self) -> None:
        self._measure()

    def _on_step(self) -> bool:
        if self.model.num_timesteps - self.points[-1]["step"] >= self._every:
            self._measure()
        return True

    def _on_training_end(self) -> None:
        self._measure()

    def _measure(self) -> None:
        step, policy = self.model.num_timesteps, model_policy(self._game, self.model)
        self.points.append(self._yardstick.measure(policy, self._role, "external", step))
        for name in _LOGGED:
            if (value := self.points[-1][name]) is not None:
                self.logger.record(f"oracle/{name}", value)
        self.logger.dump(step)

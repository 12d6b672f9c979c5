"""Researchers' own Stable-Baselines3 models: as policies, and measured while they train."""

import warnings
from typing import Any, cast

import cloudpickle
import numpy as np
import torch
from sb3_contrib.common.maskable.policies import MaskableActorCriticPolicy
from sb3_contrib.common.recurrent.policies import RecurrentActorCriticPolicy
from sb3_contrib.qrdqn.policies import QRDQNPolicy
from stable_baselines3.common.base_class import BaseAlgorithm
from stable_baselines3.common.callbacks import BaseCallback
from stable_baselines3.common.off_policy_algorithm import OffPolicyAlgorithm
from stable_baselines3.common.policies import ActorCriticPolicy
from stable_baselines3.common.torch_layers import FlattenExtractor
from stable_baselines3.common.vec_env import VecNormalize
from stable_baselines3.dqn.policies import DQNPolicy
from torch import nn

from ludometer.agents.policies.layers import fixed_linear
from ludometer.agents.policies.threads import torch_threads
from ludometer.agents.sb3.internals import latest_observations
from ludometer.batch import Batch, move_limit
from ludometer.envs.prepared import AnyGame, PreparedGame, prepare
from ludometer.game import player_of
from ludometer.measure.curves import Baselines, Point
from ludometer.measure.scores import Sampling
from ludometer.playout import play_out
from ludometer.policy import Decisions, Policy, choose, memory_for, random_policy
from ludometer.support.arrays import Ints
from ludometer.support.errors import InputError

_LOGGED = ("agent", "agent_sampled", "optimal", "random", "regret", "edge", "skill")
_GAMES_TO_COMPARE = 32
# New statistics may have met a few observations since, in a reset or a trial game.
_ENOUGH_OBSERVATIONS = 1000

_MISSING = (
    "this model seems to have been trained under VecNormalize, and its statistics are missing, so "
    "it will not play as it was trained to. Load it with them: "
    "PPO.load(path, env=VecNormalize.load(statistics, ludometer.sb3_vec_env(game, 1)))."
)


def model_policy(prepared: PreparedGame, model: object) -> Policy:
    """The model's best legal action, whether or not it was trained with masks."""
    if not isinstance(model, BaseAlgorithm):
        raise InputError(
            f"a {type(model).__name__} is not a policy. Give a function of a batch of decisions, "
            "a Stable-Baselines3 model, or a name such as 'random'."
        )
    wanted = ((prepared.engine.observation_size,), prepared.game.num_actions)
    if (model.observation_space.shape, getattr(model.action_space, "n", None)) != wanted:
        raise InputError(
            f"this model's spaces do not fit {prepared.identity}, which has observations of shape "
            f"{wanted[0]} and {wanted[1]} actions."
        )

    kind = (
        _RecurrentPolicy if isinstance(model.policy, RecurrentActorCriticPolicy) else _ModelPolicy
    )
    return kind(model.policy, _normaliser_of(prepared, model))


class _ModelPolicy:
    """Shares the model's network, so it goes on learning if the model does."""

    def __init__(self, network: Any, normaliser: VecNormalize | None) -> None:
        self._network, self._normaliser = network, normaliser

    def __reduce__(self) -> tuple[Any, ...]:
        # After an update the network holds tensors that neither `deepcopy` nor a queue accepts.
        return _unpack, (type(self), cloudpickle.dumps((self._network, self._normaliser)))

    def __call__(self, decisions: Decisions) -> Ints:
        network, was_training = self._network, self._network.training
        seen: Any = decisions.observations
        if self._normaliser:
            seen = self._normaliser.normalize_obs(seen)
        network.set_training_mode(False)
        try:
            with torch_threads(1), torch.no_grad():
                scores = self._scores(network.obs_to_tensor(seen)[0], decisions).cpu().numpy()
        finally:
            network.set_training_mode(was_training)
        actions: Ints = np.where(decisions.masks, scores, -np.inf).argmax(1)
        return actions

    def _scores(self, seen: torch.Tensor, decisions: Decisions) -> Any:
        network = self._network
        if hasattr(network, "q_net"):
            return network.q_net(seen)
        if hasattr(network, "quantile_net"):
            return network.quantile_net(seen).mean(dim=1)
        if hasattr(network, "get_distribution"):
            return network.get_distribution(seen).distribution.logits
        kind = type(network).__name__
        raise InputError(f"cannot read action scores from a {kind}: pass a function.")


class _RecurrentPolicy(_ModelPolicy):
    """Carries its LSTM's state through each game, from one of its choices to the next."""

    # Its answer depends on more than the decision, so its games have to be played.
    samples = True

    def _scores(self, seen: torch.Tensor, decisions: Decisions) -> Any:
        layers, _, width = self._network.lstm_hidden_state_shape
        memory, places = memory_for(self, decisions, (2, layers, width))
        # From decisions × (hidden, cell) × layers × width to the LSTM's order, and back.
        before = torch.from_numpy(memory[places]).to(seen.device).permute(1, 2, 0, 3).contiguous()
        starts = torch.zeros(len(seen), device=seen.device)
        actions, after = self._network.get_distribution(seen, tuple(before), starts)
        memory[places] = torch.stack(after).permute(2, 0, 1, 3).cpu().numpy()
        return actions.distribution.logits


def _unpack(kind: type[_ModelPolicy], parts: bytes) -> _ModelPolicy:
    return kind(*cloudpickle.loads(parts))


def _normaliser_of(prepared: PreparedGame, model: BaseAlgorithm) -> VecNormalize | None:
    """What the model's observations go through. Warns if that seems to have been lost."""
    normaliser = model.get_vec_normalize_env()
    if normaliser is not None and not normaliser.norm_obs:
        return None
    if normaliser is None:
        is_lost = _seems_normalised(prepared, model)
    else:
        met = normaliser.obs_rms.count  # type: ignore[attr-defined]
        is_lost = met < min(model.num_timesteps / 2, _ENOUGH_OBSERVATIONS)
    if is_lost:
        warnings.warn(_MISSING, stacklevel=2)
    return normaliser


def _seems_normalised(prepared: PreparedGame, model: BaseAlgorithm) -> bool:
    given, original = latest_observations(model)
    if original is None:
        return False
    if given is None:
        # Off-policy models keep an original observation even with no VecNormalize.
        return not isinstance(model, OffPolicyAlgorithm)
    # Normalised numbers are almost never ones that the game itself shows.
    numbers = given[given != 0]
    if np.isin(numbers, original).all():
        return False
    return bool(np.isin(numbers, [*original.ravel(), *_numbers_shown(prepared)]).mean() < 0.5)


def _numbers_shown(prepared: PreparedGame) -> set[float]:
    rng, shown = np.random.default_rng(0), set[float]()
    batch = Batch(prepared.engine, _GAMES_TO_COMPARE, rng, move_limit(prepared.game))

    def decide(rows: Ints) -> Ints:
        decisions = batch.decisions(rows)
        shown.update(np.unique(decisions.observations))
        return choose(random_policy, decisions, rng)

    play_out(batch, decide)
    return shown


def model_network(prepared: PreparedGame, model: BaseAlgorithm) -> nn.Module:
    """An `MlpPolicy` as one stack of layers, from raw observations to action scores."""
    policy: Any = model.policy
    if type(policy) is DQNPolicy:
        extractor, layers = policy.q_net.features_extractor, [*policy.q_net.q_net]
    elif type(policy) is QRDQNPolicy:
        net, actions = policy.quantile_net, prepared.game.num_actions
        mean = np.tile(np.eye(actions), policy.n_quantiles) / policy.n_quantiles
        extractor = net.features_extractor
        layers = [*net.quantile_net, fixed_linear(mean, np.zeros(actions))]
    elif type(policy) in (ActorCriticPolicy, MaskableActorCriticPolicy):
        extractor = policy.pi_features_extractor
        layers = [*policy.mlp_extractor.policy_net, policy.action_net]
    else:
        return cast(nn.Module, policy)
    if normaliser := _normaliser_of(prepared, model):
        layers = [*_normalising(normaliser), *layers]
    return nn.Sequential(*layers) if type(extractor) is FlattenExtractor else policy


def _normalising(normaliser: Any) -> list[nn.Module]:
    scale = 1 / np.sqrt(normaliser.obs_rms.var + normaliser.epsilon)
    linear = fixed_linear(np.diag(scale), -normaliser.obs_rms.mean * scale)
    return [linear, nn.Hardtanh(-normaliser.clip_obs, normaliser.clip_obs)]


class OracleCallback(BaseCallback):
    """Logs a model's standing against optimal play under `oracle/`, `every` steps and at the end.

    It only watches: it leaves the model and the global random generators as they were.
    `points` keeps what it logged, as rows like those of curve.csv.
    """

    def __init__(
        self, game: AnyGame, *, role: str | None = None, every: int = 10_000, games: int = 4000
    ) -> None:
        super().__init__()
        if every < 1:
            raise InputError(f"every={every} is not valid: it should be at least 1.")
        self._prepared = prepared = prepare(game)
        game = prepared.game
        self._role = game.roles[0 if role is None else player_of(game, role)]
        oracle, sampling = prepared.require_oracle(), Sampling(games=games)
        self._baselines = Baselines(prepared, oracle, {}, sampling.games, sampling.seed)
        self._every = every
        self.points: list[Point] = []

    def _on_training_start(self) -> None:
        self._measure()

    def _on_step(self) -> bool:
        step = self.model.num_timesteps
        # The last step is measured at the end, after the update that follows it.
        if self.points[-1]["step"] + self._every <= step < self.locals["total_timesteps"]:
            self._measure()
        return True

    def _on_training_end(self) -> None:
        self._measure()

    def _measure(self) -> None:
        step = self.model.num_timesteps
        if step and self.points and self.points[-1]["step"] == step:
            return  # as when another callback stops the training, or a second `learn` carries on
        policy = model_policy(self._prepared, self.model)
        self.points.append(self._baselines.measure(policy, self._role, "external", step))
        for name in _LOGGED:
            if (value := self.points[-1][name]) is not None:
                self.logger.record(f"oracle/{name}", value)
        self.logger.dump(step)  # which also flushes every output

"""Stable-Baselines3's DQN, with action masks.

The mask rides at the end of each observation. So the replay buffer keeps it, and the Q-network
can hide illegal actions from both the greedy choice and the target's max.
"""

from functools import partial
from typing import Any, cast

import numpy as np
import torch
from stable_baselines3.common.type_aliases import TrainFreq, TrainFrequencyUnit
from stable_baselines3.dqn.policies import DQNPolicy, QNetwork

from ludometer.agents.learners.arena import Arena
from ludometer.agents.learners.base import OPTIMIZERS, GradientLearner, anneal
from ludometer.agents.learners.masking import epsilon_greedy, masked
from ludometer.agents.learners.reward_scaling import UNSCALED
from ludometer.agents.learners.settings import DQNSettings
from ludometer.agents.policies.network import ActionSelection, forward, mlp
from ludometer.agents.sb3.buffers import DeviceNStepReplay, DeviceReplay, LatestSteps
from ludometer.agents.sb3.internals import Driver, SteeredDQN
from ludometer.agents.sb3.vec_env import TrainingVecEnv
from ludometer.support.arrays import Ints, Observations, Snapshot, nest, part

_BUFFER_ARRAYS = ("observations", "next_observations", "actions", "rewards", "dones")


class MaskedQNetwork(QNetwork):
    """A dueling network: most of a win rate lies in the position, and little in the move.

    The two parts share no layer, or the position would take all the features. The moves' part is
    scaled down, or the jitter of each update would be larger than the gaps between moves.
    """

    scaler = UNSCALED

    def __init__(self, features_dim: int, advantage_scale: float, **arguments: Any) -> None:
        self._advantage_scale = advantage_scale
        self._actions = int(arguments["action_space"].n)
        super().__init__(features_dim=features_dim - self._actions, **arguments)
        self.value = mlp([self.features_dim, *self.net_arch, 1])

    def forward(self, obs: Any) -> torch.Tensor:
        seen, legal = obs[:, : -self._actions], obs[:, -self._actions :]
        advantages = self._advantage_scale * self.q_net(seen)
        typical = (advantages * legal).sum(1, keepdim=True) / legal.sum(1, keepdim=True)
        value = self.scaler.value(self.value(seen))
        return masked(value + advantages - typical, legal > 0)

    def choose(self, obs: Observations, epsilon: float) -> Ints:
        """Epsilon-greedy actions, which the advantages alone decide."""
        seen, legal = obs[:, : -self._actions], obs[:, -self._actions :] > 0
        greedy = np.where(legal, forward(self.q_net, seen), -np.inf).argmax(axis=1)
        return epsilon_greedy(greedy, legal, epsilon)


class MaskedDQNPolicy(DQNPolicy):
    def __init__(self, *arguments: Any, advantage_scale: float, **keywords: Any) -> None:
        self._advantage_scale = advantage_scale
        super().__init__(*arguments, **keywords)

    def make_q_net(self) -> QNetwork:
        extractor = self.make_features_extractor()
        arguments: Any = self.net_args | {
            "features_extractor": extractor,
            "features_dim": extractor.features_dim,
        }
        return MaskedQNetwork(advantage_scale=self._advantage_scale, **arguments).to(self.device)


class DQNLearner(GradientLearner):
    reading: ActionSelection = "greedy"

    def __init__(self, arena: Arena, settings: DQNSettings) -> None:
        self._env = env = TrainingVecEnv(arena.seating, with_masks=True)
        self._settings = settings
        ahead = {"n_steps": settings.lookahead, "gamma": 1.0} if settings.lookahead > 1 else {}
        one_step = DeviceReplay if settings.buffer_size else LatestSteps
        self._dqn = SteeredDQN(
            MaskedDQNPolicy,
            env,
            buffer_size=settings.replay_rows,
            gamma=1.0,
            replay_buffer_class=DeviceNStepReplay if ahead else one_step,
            replay_buffer_kwargs=ahead,
            target_update_interval=max(settings.target_interval, settings.envs),
            policy_kwargs={
                "net_arch": list(settings.hidden),
                "optimizer_class": OPTIMIZERS[settings.optimizer],
                "advantage_scale": settings.advantage_scale,
            },
            device=arena.device,
        )
        self._buffer = cast(DeviceReplay, self._dqn.replay_buffer)
        scaler = arena.scale_rewards()
        for network in (self._dqn.q_net, self._dqn.q_net_target):
            cast(MaskedQNetwork, network).scaler = scaler
        self._driver = Driver(self._dqn, env.observe_all)
        super().__init__(arena, self._dqn.policy, self._dqn.policy.optimizer, settings.lr)
        # The advantage stream alone ranks the actions.
        self.network = self._dqn.q_net.q_net

    def learn(self, progress: float) -> dict[str, float]:
        dqn, settings = self._dqn, self._settings
        epsilon = anneal(settings.epsilon, settings.epsilon_final, progress)
        dqn.explore = partial(cast(MaskedQNetwork, dqn.q_net).choose, epsilon=epsilon)
        steps = TrainFreq(settings.n_steps, TrainFrequencyUnit.STEP)
        with self._driver.iteration(self.lr_at(progress)) as callback:
            dqn.collect_rollouts(self._env, callback, steps, self._buffer)
            dqn.train(settings.updates, settings.batch_size)
        return self._driver.diagnostics

    def state_dict(self) -> Snapshot:
        buffer = self._buffer
        stored = {name: buffer.filled(name) for name in _BUFFER_ARRAYS}
        counters = np.array([buffer.pos, buffer.full, self._dqn.vector_steps])
        return super().state_dict() | nest("buffer", stored) | {"counters": counters}

    def load_state_dict(self, state: Snapshot) -> None:
        super().load_state_dict(state)
        for name, array in part("buffer", state).items():
            getattr(self._buffer, name)[: len(array)] = array
        self._buffer.pos, full, self._dqn.vector_steps = state["counters"].tolist()
        self._buffer.full = bool(full)

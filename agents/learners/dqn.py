"""Stable-Baselines3's DQN, with action masks.

The mask rides at the end of each observation. So the replay buffer keeps it, and the Q-network
can hide illegal actions from both the greedy choice and the target's max.
"""

from typing import Any, cast

import numpy as np
import torch
from stable_baselines3 import DQN
from stable_baselines3.common.buffers import ReplayBuffer
from stable_baselines3.common.callbacks import BaseCallback
from stable_baselines3.common.type_aliases import TrainFreq, TrainFrequencyUnit
from stable_baselines3.dqn.policies import DQNPolicy, QNetwork

from ludometer.agents.config import DQNSettings
from ludometer.agents.learners.base import ADAM, ILLEGAL, SB3Learner, anneal, require_memory
from ludometer.agents.learners.exploration import explore
from ludometer.agents.network import forward, mlp
from ludometer.agents.vec_env import TrainingVecEnv
from ludometer.arrays import Ints, Observations, Snapshot, nest, part
from ludometer.envs.seating import Seating

_BUFFER_ARRAYS = ("observations", "next_observations", "actions", "rewards", "dones")


class MaskedQNetwork(QNetwork):
    """A dueling network: most of a win rate lies in the position, and little in the move.

    The two parts share no layer, or the position would take all the features. The moves' part is
    scaled down, or the jitter of each update would be larger than the gaps between moves.
    """

    def __init__(self, features_dim: int, advantage_scale: float, **arguments: Any) -> None:
        self._advantage_scale = advantage_scale
        self._actions = int(arguments["action_space"].n)
        super().__init__(features_dim=features_dim - self._actions, **arguments)
        self.value = mlp([self.features_dim, *self.net_arch, 1])

    def forward(self, obs: Any) -> torch.Tensor:
        seen, legal = obs[:, : -self._actions], obs[:, -self._actions :]
        advantages = self._advantage_scale * self.q_net(seen)
        typical = (advantages * legal).sum(1, keepdim=True) / legal.sum(1, keepdim=True)
        return torch.where(legal > 0, self.value(seen).sigmoid() + advantages - typical, ILLEGAL)

    def choose(self, obs: Observations, epsilon: float) -> Ints:
        """Epsilon-greedy actions, which the advantages alone decide."""
        seen, legal = obs[:, : -self._actions], obs[:, -self._actions :] > 0
        greedy = np.where(legal, forward(self.q_net, seen), -np.inf).argmax(axis=1)
        return explore(greedy, legal, epsilon)


class MaskedDQNPolicy(DQNPolicy):
    def __init__(self, *arguments: Any, advantage_scale: float, **keywords: Any) -> None:
        self._advantage_scale = advantage_scale
        super().__init__(*arguments, **keywords)

    def make_q_net(self) -> QNetwork:
        arguments = self._update_features_extractor(self.net_args, features_extractor=None)
        return MaskedQNetwork(advantage_scale=self._advantage_scale, **arguments).to(self.device)


class MaskedDQN(DQN):
    """Explores among legal actions, with a coin for each game."""

    epsilon = 1.0

    def _sample_action(self, *_: Any, **__: Any) -> tuple[Ints, Ints]:
        assert isinstance(self._last_obs, np.ndarray)
        actions = cast(MaskedQNetwork, self.q_net).choose(self._last_obs, self.epsilon)
        return actions, actions


class DQNLearner(SB3Learner):
    def __init__(self, seating: Seating, settings: DQNSettings, device: torch.device) -> None:
        env = TrainingVecEnv(seating, with_masks=True)
        width = int(np.prod(env.observation_space.shape or ()))
        require_memory(2 * settings.buffer_size * width, "agent.buffer_size")
        self._settings = settings
        self._dqn = MaskedDQN(
            MaskedDQNPolicy,
            env,
            buffer_size=settings.buffer_size,
            gamma=1.0,
            n_steps=settings.lookahead,
            target_update_interval=max(settings.target_interval, settings.envs),
            policy_kwargs={
                "net_arch": list(settings.hidden),
                "optimizer_kwargs": ADAM,
                "advantage_scale": settings.advantage_scale,
            },
            device=device,
        )
        assert self._dqn.replay_buffer is not None
        self._buffer: ReplayBuffer = self._dqn.replay_buffer
        # The advantage stream alone ranks the actions.
        super().__init__(env, self._dqn, self._dqn.q_net.q_net)

    def _play_and_learn(self, callback: BaseCallback, progress: float) -> None:
        dqn, settings = self._dqn, self._settings
        dqn.epsilon = anneal(settings.epsilon, settings.epsilon_final, progress)
        steps = TrainFreq(settings.n_steps, TrainFrequencyUnit.STEP)
        dqn.collect_rollouts(self._env, callback, steps, self._buffer)
        dqn.train(settings.updates, settings.batch_size)

    def snapshot(self) -> Snapshot:
        buffer = self._buffer
        stored = {name: getattr(buffer, name)[: buffer.size()].copy() for name in _BUFFER_ARRAYS}
        counters = np.array([buffer.pos, buffer.full, self._dqn._n_calls])
        return super().snapshot() | nest("buffer", stored) | {"counters": counters}

    def restore(self, snapshot: Snapshot) -> None:
        super().restore(snapshot)
        for name, array in part("buffer", snapshot).items():
            getattr(self._buffer, name)[: len(array)] = array
        self._buffer.pos, full, self._dqn._n_calls = snapshot["counters"].tolist()
        self._buffer.full = bool(full)

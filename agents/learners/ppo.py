"""sb3-contrib's MaskablePPO."""

from collections.abc import Iterator
from typing import Any, cast

import numpy as np
import torch
from sb3_contrib import MaskablePPO
from sb3_contrib.common.maskable.buffers import MaskableRolloutBufferSamples
from stable_baselines3.common.callbacks import BaseCallback
from torch import nn

from ludometer.agents.config import PPOSettings
from ludometer.agents.learners.actor_critic import ActorCritic
from ludometer.agents.learners.base import ADAM, SB3Learner, anneal, require_memory
from ludometer.agents.learners.whole_games import Experience, WholeGames
from ludometer.agents.network import input_size
from ludometer.agents.vec_env import TrainingVecEnv
from ludometer.arrays import Floats, Snapshot
from ludometer.envs.seating import Seating
from ludometer.errors import InputError


class PPOLearner(SB3Learner):
    """`shares` are its chances of taking each further seat, when it learns from whole games."""

    def __init__(
        self, seating: Seating, settings: PPOSettings, device: torch.device, shares: Floats
    ) -> None:
        self._steps = settings.envs * settings.n_steps
        require_memory(2 * self._steps * input_size(seating.engine), "agent.envs or agent.n_steps")
        if self._steps % settings.batch_size == 1:
            raise InputError(
                "agent.envs × agent.n_steps leaves a last minibatch of one step, whose advantage "
                "cannot be normalised. Change agent.batch_size."
            )
        env = TrainingVecEnv(seating, with_masks=False)
        self._settings = settings
        self._ppo = MaskablePPO(
            ActorCritic,
            env,
            n_steps=settings.n_steps,
            batch_size=settings.batch_size,
            n_epochs=settings.epochs,
            gamma=1.0,
            gae_lambda=settings.gae_lambda,
            clip_range=settings.clip_range,
            policy_kwargs={
                "net_arch": list(settings.hidden),
                "activation_fn": nn.ReLU,
                "optimizer_kwargs": ADAM,
            },
            device=device,
        )
        self.policy = layers = cast(ActorCritic, self._ppo.policy)
        self.whole_games = WholeGames(seating, shares, settings.gae_lambda)
        actor = nn.Sequential(*layers.mlp_extractor.policy_net, layers.action_net)
        super().__init__(env, self._ppo, actor)

    def snapshot(self) -> Snapshot:
        return super().snapshot() | {"first_deal": np.array([self.whole_games.first_deal])}

    def restore(self, snapshot: Snapshot) -> None:
        super().restore(snapshot)
        self.whole_games.first_deal = int(snapshot["first_deal"][0])

    def _play_and_learn(self, callback: BaseCallback, progress: float) -> None:
        ppo = self._ppo
        ppo.ent_coef = anneal(self._settings.entropy, self._settings.entropy_final, progress)
        if self._settings.whole_games:
            experience = self.whole_games.gather(
                self._steps, self.policy.act, self.policy.criticise
            )
            ppo.rollout_buffer = cast(Any, _GatheredBuffer(experience, self._steps, ppo.device))
        else:
            ppo.collect_rollouts(self._env, callback, ppo.rollout_buffer, ppo.n_steps)
        ppo.train()


class _GatheredBuffer:
    """What `MaskablePPO.train` reads of a rollout buffer, over `steps` rows of experience."""

    def __init__(self, experience: Experience, steps: int, device: torch.device) -> None:
        seen, masks, actions, log_chances, self.values, self.returns = experience
        targets = (self.values, log_chances, self.returns - self.values, self.returns)
        columns = (seen, actions, *(column.astype(seen.dtype) for column in targets), masks)
        self._columns = [torch.as_tensor(column, device=device) for column in columns]
        self._kept = torch.randperm(len(seen))[:steps].to(device)

    def get(self, batch_size: int) -> Iterator[MaskableRolloutBufferSamples]:
        for rows in torch.split(self._kept[torch.randperm(len(self._kept))], batch_size):
            yield MaskableRolloutBufferSamples(*(c.index_select(0, rows) for c in self._columns))

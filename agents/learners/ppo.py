"""sb3-contrib's MaskablePPO."""

from collections.abc import Iterator
from typing import Any, cast

import numpy as np
import torch
from sb3_contrib import MaskablePPO
from sb3_contrib.common.maskable.buffers import MaskableRolloutBufferSamples
from torch import nn
from torch.nn.functional import mse_loss

from ludometer.agents.learners.actor_critic import ActorCritic
from ludometer.agents.learners.arena import Arena
from ludometer.agents.learners.base import OPTIMIZERS, GradientLearner, anneal
from ludometer.agents.learners.settings import PPOSettings
from ludometer.agents.learners.whole_games import Actor, Choices
from ludometer.agents.policies.network import Reading
from ludometer.agents.sb3.buffers import DeviceRollouts, minibatches
from ludometer.agents.sb3.internals import Driver
from ludometer.agents.sb3.vec_env import TrainingVecEnv
from ludometer.policy import Decisions, Policy, choose
from ludometer.support.arrays import Floats, Ints, Observations
from ludometer.support.errors import InputError


class PPOLearner(GradientLearner):
    def __init__(self, arena: Arena, settings: PPOSettings) -> None:
        if arena.steps % settings.batch_size == 1:
            raise InputError(
                "agent.envs × agent.n_steps leaves a last minibatch of one step, whose advantage "
                "cannot be normalised. Change agent.batch_size."
            )
        self._env = env = TrainingVecEnv(arena.seating, with_masks=False)
        self.settings = settings
        self._ppo = MaskablePPO(
            ActorCritic,
            env,
            n_steps=settings.n_steps,
            batch_size=settings.batch_size,
            n_epochs=settings.epochs,
            gamma=1.0,
            gae_lambda=settings.gae_lambda,
            clip_range=settings.clip_range,
            rollout_buffer_class=DeviceRollouts,
            policy_kwargs={
                "net_arch": list(settings.hidden),
                "activation_fn": nn.ReLU,
                "optimizer_class": OPTIMIZERS[settings.optimizer],
            },
            device=arena.device,
        )
        self._driver = Driver(self._ppo, env.observe_all)
        super().__init__(arena, self.actor_critic, self.actor_critic.optimizer, settings.lr)
        layers = self.actor_critic
        layers.stretch = arena.stretch_results()
        self.network = nn.Sequential(*layers.mlp_extractor.policy_net, layers.action_net)
        self.reading: Reading = "greedy" if settings.greedy else "softmax"

    @property
    def actor_critic(self) -> ActorCritic:
        return cast(ActorCritic, self._ppo.policy)

    def learn(self, progress: float) -> dict[str, float]:
        ppo, settings = self._ppo, self.settings
        ppo.ent_coef = anneal(settings.entropy, settings.entropy_final, progress)
        with self._driver.iteration(self.lr_at(progress)) as callback:
            if settings.whole_games:
                choices = self._gather(self.actor_critic.act)
                ppo.rollout_buffer = cast(
                    Any, _GatheredBuffer(choices, self.arena.steps, ppo.device)
                )
            else:
                ppo.collect_rollouts(self._env, callback, ppo.rollout_buffer, ppo.n_steps)
            ppo.train()
        return self._driver.diagnostics

    def imitate(self, teacher: Policy, progress: float) -> dict[str, float]:
        def ask(decisions: Decisions, _: Observations) -> tuple[Ints, Floats]:
            return choose(teacher, decisions, self.arena.seating.rng), np.zeros(len(decisions))

        seen, masks, actions, _, _, returns, _ = map(self._tensor, self._gather(ask))
        kept = torch.randperm(len(seen))[: self.arena.steps].to(seen.device)

        def loss_on(minibatch: torch.Tensor) -> torch.Tensor:
            rows = kept[minibatch]
            values, log_chances, _ = self.actor_critic.evaluate_actions(
                seen.index_select(0, rows), actions[rows], masks.index_select(0, rows)
            )
            return mse_loss(values[:, 0], returns[rows].float()) - log_chances.mean()

        return self._descend(loss_on, len(kept), self.settings.batch_size, self.lr_at(progress))

    def _gather(self, actor: Actor) -> Choices:
        """An iteration's whole games, with the critic's λ-returns."""
        critic, gae_lambda = self.actor_critic.criticise, self.settings.gae_lambda
        return self.arena.whole_games.gather(self.arena.steps, actor, critic, gae_lambda)


class _GatheredBuffer:
    """What `MaskablePPO.train` reads of a rollout buffer, over `steps` rows of experience."""

    def __init__(self, choices: Choices, steps: int, device: torch.device) -> None:
        seen, masks, actions, log_chances, self.values, self.returns, _ = choices
        targets = (self.values, log_chances, self.returns - self.values, self.returns)
        columns = (seen, actions, *(column.astype(seen.dtype) for column in targets), masks)
        self._columns = [torch.as_tensor(column, device=device) for column in columns]
        self._kept = torch.randperm(len(seen))[:steps]

    def get(self, batch_size: int) -> Iterator[MaskableRolloutBufferSamples]:
        return minibatches(self._columns, self._kept[torch.randperm(len(self._kept))], batch_size)

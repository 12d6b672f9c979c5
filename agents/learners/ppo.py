"""PPO (Schulman and others), as sb3-contrib's MaskablePPO. Its critic sees one player's view."""

from collections.abc import Iterator
from typing import Any, cast

import numpy as np
import torch
from sb3_contrib import MaskablePPO
from sb3_contrib.common.maskable.buffers import MaskableRolloutBufferSamples
from sb3_contrib.common.maskable.policies import MaskableActorCriticPolicy
from torch import Tensor, nn
from torch.nn.functional import mse_loss

from ludometer.agents.learners.arena import Arena
from ludometer.agents.learners.base import OPTIMIZERS, Pupil, anneal
from ludometer.agents.learners.masking import masked, sample_softmax
from ludometer.agents.learners.reward_scaling import UNSCALED
from ludometer.agents.learners.settings import PPOSettings
from ludometer.agents.learners.whole_games import Actor, Rollout
from ludometer.agents.policies.devices import CPU, as_array, upload
from ludometer.agents.policies.network import ActionSelection
from ludometer.agents.sb3.buffers import DeviceRollouts, minibatches
from ludometer.agents.sb3.internals import Driver
from ludometer.agents.sb3.vec_env import TrainingVecEnv
from ludometer.policy import Decisions, Policy, choose
from ludometer.support.arrays import Floats, Ints, Observations
from ludometer.support.errors import InputError


class ActorCritic(MaskableActorCriticPolicy):
    """The stock policy, less its distribution objects, which cost as much as its networks.

    While it plays, it takes and gives tensors on the CPU, so that a move is one upload.
    """

    scaler = UNSCALED

    def forward(
        self, obs: Tensor, deterministic: bool = False, action_masks: Any = None
    ) -> tuple[Tensor, Tensor, Tensor]:
        (seen,) = upload(self.device, obs.numpy())
        values = self._values(seen)
        actions, log_chances = self._sample(seen, action_masks)
        return actions, values.cpu(), log_chances

    def evaluate_actions(
        self, obs: Tensor, actions: Tensor, action_masks: Any = None
    ) -> tuple[Tensor, Tensor, Tensor]:
        logits = _masked(self._scores(obs), action_masks)
        log_chances = logits.log_softmax(dim=1)
        entropy = -(logits.softmax(dim=1) * log_chances).sum(dim=1)
        return self._values(obs), log_chances.gather(1, actions[:, None])[:, 0], entropy

    def predict_values(self, obs: Any) -> Tensor:
        return self._values(*upload(self.device, obs.numpy())).cpu()

    @torch.inference_mode()
    def act(self, decisions: Decisions, seen: Observations) -> tuple[Ints, Floats]:
        """The actor, as `WholeGames` wants it."""
        actions, log_chances = self._sample(upload(self.device, seen)[0], decisions.masks)
        return actions.numpy(), log_chances.numpy()

    @torch.inference_mode()
    def criticise(self, seen: Observations) -> Floats:
        """The critic, as `WholeGames` wants it."""
        return as_array(self.predict_values(torch.from_numpy(seen))[:, 0])

    def _sample(self, obs: Tensor, masks: Any) -> tuple[Tensor, Tensor]:
        logits = _masked(self._scores(obs).cpu(), masks)
        scores, legal = as_array(logits), np.reshape(masks, logits.shape)
        chosen, _ = sample_softmax(scores, legal, torch.rand(len(obs)).double().numpy())
        actions = torch.from_numpy(chosen)
        return actions, logits.softmax(dim=1).gather(1, actions[:, None])[:, 0].log()

    def _scores(self, obs: Tensor) -> Tensor:
        return cast(Tensor, self.action_net(self.mlp_extractor.forward_actor(obs)))

    def _values(self, obs: Tensor) -> Tensor:
        return self.scaler.value(self.value_net(self.mlp_extractor.forward_critic(obs)))


def _masked(scores: Tensor, masks: Any) -> Tensor:
    return masked(scores, torch.as_tensor(masks, dtype=torch.bool).view_as(scores))


class PPO(Pupil):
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
        self._ppo.device = CPU  # which from here on says only where it puts a move's observations
        self._driver = Driver(self._ppo, env.observe_all)
        super().__init__(arena, self.actor_critic, self.actor_critic.optimizer, settings.lr)
        layers = self.actor_critic
        layers.scaler = arena.scale_rewards()
        self.network = nn.Sequential(*layers.mlp_extractor.policy_net, layers.action_net)
        self.reading: ActionSelection = "greedy" if settings.greedy else "softmax"

    @property
    def actor_critic(self) -> ActorCritic:
        return cast(ActorCritic, self._ppo.policy)

    def learn(self, progress: float) -> dict[str, float]:
        ppo, settings = self._ppo, self.settings
        ppo.ent_coef = anneal(settings.entropy, settings.entropy_final, progress)
        with self._driver.iteration(self.lr_at(progress)) as callback:
            if settings.whole_games:
                rollout = self._gather(self.actor_critic.act)
                ppo.rollout_buffer = cast(
                    Any, _GatheredBuffer(rollout, self.arena.steps, self.arena.device)
                )
            else:
                ppo.collect_rollouts(self._env, callback, ppo.rollout_buffer, ppo.n_steps)
            ppo.train()
        return self._driver.diagnostics

    def imitate(self, teacher: Policy, progress: float) -> dict[str, float]:
        def ask(decisions: Decisions, _: Observations) -> tuple[Ints, Floats]:
            return choose(teacher, decisions, self.arena.seating.rng), np.zeros(len(decisions))

        seen, masks, actions, _, _, returns, _ = map(self._tensor, self._gather(ask))
        kept = self._tensor(self._shuffled(len(seen))[: self.arena.steps])

        def loss_on(minibatch: Tensor) -> Tensor:
            rows = kept[minibatch]
            values, log_chances, _ = self.actor_critic.evaluate_actions(
                seen.index_select(0, rows), actions[rows], masks.index_select(0, rows)
            )
            return mse_loss(values[:, 0], returns[rows].float()) - log_chances.mean()

        return self._descend(loss_on, len(kept), self.settings.batch_size, self.lr_at(progress))

    def _gather(self, actor: Actor) -> Rollout:
        """An iteration's whole games, with the critic's λ-returns."""
        critic, gae_lambda = self.actor_critic.criticise, self.settings.gae_lambda
        return self.arena.whole_games.gather(self.arena.steps, actor, critic, gae_lambda)


class _GatheredBuffer:
    """What `MaskablePPO.train` reads of a rollout buffer, over `steps` rows of experience."""

    def __init__(self, rollout: Rollout, steps: int, device: torch.device) -> None:
        seen, masks, actions, log_chances, self.values, self.returns, _ = rollout
        targets = (self.values, log_chances, self.returns - self.values, self.returns)
        floats = (column.astype(seen.dtype) for column in targets)
        self._columns = upload(device, seen, actions, *floats, masks)
        self._kept = torch.randperm(len(seen))[:steps]

    def get(self, batch_size: int) -> Iterator[MaskableRolloutBufferSamples]:
        order = self._kept[torch.randperm(len(self._kept))]
        return minibatches(self._columns, order.numpy(), batch_size)

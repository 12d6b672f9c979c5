"""PPO's two networks."""

from typing import Any

import torch
from sb3_contrib.common.maskable.policies import MaskableActorCriticPolicy
from torch import Tensor

from ludometer.agents.learners.base import ILLEGAL
from ludometer.agents.learners.stretch import NO_STRETCH
from ludometer.policy import Decisions
from ludometer.support.arrays import Floats, Ints, Observations


class ActorCritic(MaskableActorCriticPolicy):
    """The stock policy, less its distribution objects, which cost as much as its networks."""

    stretch = NO_STRETCH

    def forward(
        self, obs: Tensor, deterministic: bool = False, action_masks: Any = None
    ) -> tuple[Tensor, Tensor, Tensor]:
        actions, log_chances = self._sample(obs, action_masks)
        return actions, self.predict_values(obs), log_chances

    def evaluate_actions(
        self, obs: Tensor, actions: Tensor, action_masks: Any = None
    ) -> tuple[Tensor, Tensor, Tensor]:
        logits = self._logits(obs, action_masks)
        log_chances = logits.log_softmax(dim=1)
        entropy = -(logits.softmax(dim=1) * log_chances).sum(dim=1)
        return self.predict_values(obs), log_chances.gather(1, actions[:, None])[:, 0], entropy

    def predict_values(self, obs: Any) -> Tensor:
        return self.stretch.value(self.value_net(self.mlp_extractor.forward_critic(obs)))

    @torch.inference_mode()
    def act(self, decisions: Decisions, seen: Observations) -> tuple[Ints, Floats]:
        """The actor, as `WholeGames` wants it."""
        obs = torch.as_tensor(seen, device=self.device)
        actions, log_chances = self._sample(obs, decisions.masks)
        return actions.cpu().numpy(), log_chances.cpu().numpy()

    @torch.inference_mode()
    def criticise(self, seen: Observations) -> Floats:
        """The critic, as `WholeGames` wants it."""
        return self.predict_values(torch.as_tensor(seen, device=self.device))[:, 0].cpu().numpy()

    def _sample(self, obs: Tensor, masks: Any) -> tuple[Tensor, Tensor]:
        chances = self._logits(obs, masks).softmax(dim=1)
        cumulative = chances.cumsum(dim=1)
        thresholds = torch.rand_like(cumulative[:, -1:]) * cumulative[:, -1:]
        actions = torch.searchsorted(cumulative, thresholds, right=True)
        return actions[:, 0], chances.gather(1, actions)[:, 0].log()

    def _logits(self, obs: Tensor, masks: Any) -> Tensor:
        logits = self.action_net(self.mlp_extractor.forward_actor(obs))
        legal = torch.as_tensor(masks, dtype=torch.bool, device=obs.device).view_as(logits)
        return torch.where(legal, logits, ILLEGAL)

"""A head start for PPO: copying one of the game's scripted players."""

import numpy as np
import torch
from torch.nn.functional import mse_loss

from ludometer.agents.learners.base import GradientLearner
from ludometer.agents.learners.ppo import PPOLearner
from ludometer.agents.learners.protocol import Learner
from ludometer.arrays import Floats, Ints, Observations
from ludometer.policy import Decisions, Policy, choose


class ImitationLearner(GradientLearner):
    """The teacher plays. The pupil's actor learns its choices, and its critic their results."""

    def __init__(self, pupil: Learner, teacher: Policy) -> None:
        assert isinstance(pupil, PPOLearner), "only PPO's settings say that it can imitate"
        super().__init__(pupil.arena, pupil.module, pupil.optimizer, pupil.settings.lr)
        self.network, self.reading = pupil.network, pupil.reading
        self._pupil, self._teacher = pupil, teacher

    def learn(self, progress: float) -> dict[str, float]:
        pupil, steps = self._pupil, self.arena.steps
        seen, masks, actions, _, _, returns, _ = map(self._tensor, pupil.gather(self._ask_teacher))
        kept = torch.randperm(len(seen))[:steps].to(seen.device)

        def loss_on(minibatch: torch.Tensor) -> torch.Tensor:
            rows = kept[minibatch]
            values, log_chances, _ = pupil.actor_critic.evaluate_actions(
                seen.index_select(0, rows), actions[rows], masks.index_select(0, rows)
            )
            return mse_loss(values[:, 0], returns[rows].float()) - log_chances.mean()

        return self._descend(loss_on, steps, pupil.settings.batch_size, self.lr_at(progress))

    def _ask_teacher(self, decisions: Decisions, _: Observations) -> tuple[Ints, Floats]:
        return choose(self._teacher, decisions, self.arena.seating.rng), np.zeros(len(decisions))

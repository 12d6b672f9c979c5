"""A head start for PPO: copying one of the game's scripted players."""

import numpy as np
import torch
from torch.nn.functional import mse_loss

from ludometer.agents.config import PPOSettings
from ludometer.agents.learners.base import Learner
from ludometer.agents.learners.ppo import PPOLearner
from ludometer.arrays import Floats, Ints, Observations, Snapshot
from ludometer.policy import Decisions, Policy, choose


class ImitationLearner(Learner):
    """The teacher plays. The pupil's actor learns its choices, and its critic their results."""

    def __init__(self, pupil: PPOLearner, teacher: Policy, settings: PPOSettings) -> None:
        super().__init__(pupil.seating, pupil.module, pupil.optimizer, pupil.network)
        self._pupil, self._teacher, self._settings = pupil, teacher, settings

    def iterate(self, lr: float, progress: float) -> dict[str, float]:
        pupil, steps = self._pupil, self._settings.envs * self._settings.n_steps
        lessons = pupil.whole_games.gather(steps, self._ask_teacher, pupil.policy.criticise)
        seen, masks, actions, _, _, returns = map(self._tensor, lessons)
        kept = torch.randperm(len(seen))[:steps]

        def loss_on(minibatch: torch.Tensor) -> torch.Tensor:
            rows = kept[minibatch].to(seen.device)
            values, log_chances, _ = pupil.policy.evaluate_actions(
                seen.index_select(0, rows), actions[rows], masks.index_select(0, rows)
            )
            return mse_loss(values[:, 0], returns[rows].float()) - log_chances.mean()

        return self._descend(loss_on, steps, self._settings.batch_size, lr)

    def snapshot(self) -> Snapshot:
        return self._pupil.snapshot()

    def restore(self, snapshot: Snapshot) -> None:
        self._pupil.restore(snapshot)

    def _ask_teacher(self, decisions: Decisions, _: Observations) -> tuple[Ints, Floats]:
        return choose(self._teacher, decisions, self.seating.rng), np.zeros(len(decisions))

"""A head start for a learner: copying one of the game's scripted players."""

import numpy as np
import torch
from torch.nn.functional import cross_entropy

from ludometer.agents.config import LearnerSettings
from ludometer.agents.learners.base import ILLEGAL, Learner
from ludometer.agents.learners.exploration import explore
from ludometer.agents.network import inputs
from ludometer.arrays import Bools, Floats, Observations
from ludometer.game import OVER
from ludometer.policy import Policy, probabilities

# The pupil must also see the positions that its own slips will lead to.
_SLIPS = 0.05


class ImitationLearner(Learner):
    """Fits the pupil's playing network to the teacher's choices. Results play no part."""

    def __init__(self, pupil: Learner, teacher: Policy, settings: LearnerSettings) -> None:
        optimizer = torch.optim.Adam(pupil.network.parameters())
        super().__init__(pupil.seating, pupil.module, optimizer, pupil.network)
        self._teacher = teacher
        self._settings = settings

    def iterate(self, lr: float, progress: float) -> dict[str, float]:
        lessons = zip(*(self._watch() for _ in range(self._settings.n_steps)), strict=True)
        seen, masks, wanted = (self._tensor(np.concatenate(column)) for column in lessons)

        def loss_on(rows: torch.Tensor) -> torch.Tensor:
            scores = self.network(seen[rows]).masked_fill(~masks[rows], ILLEGAL)
            return cross_entropy(scores, wanted[rows].float())

        return self._descend(loss_on, len(seen), self._settings.batch_size, lr)

    def _watch(self) -> tuple[Observations, Bools, Floats]:
        seating = self.seating
        live = np.flatnonzero(seating.batch.movers != OVER)
        decisions = seating.batch.decisions(live)
        wanted = probabilities(self._teacher, decisions)
        actions = np.zeros(len(seating.rows), np.int64)
        actions[live] = explore(wanted.argmax(axis=1), decisions.masks, _SLIPS)
        seen = inputs(seating.game, decisions.observations, decisions.players)
        seating.reset(np.flatnonzero(seating.step(seating.rows, actions).over))
        return seen, decisions.masks, wanted

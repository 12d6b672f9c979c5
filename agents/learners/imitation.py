"""A head start for PPO: copying one of the game's scripted players."""

from ludometer.agents.learners.base import GradientLearner
from ludometer.agents.learners.mappo import MAPPO
from ludometer.agents.learners.ppo import PPO
from ludometer.agents.learners.protocol import Learner
from ludometer.policy import Policy


class ImitationLearner(GradientLearner):
    """The teacher plays. The pupil's actor learns its choices, and its critic their results."""

    def __init__(self, pupil: Learner, teacher: Policy) -> None:
        assert isinstance(pupil, PPO | MAPPO), "only PPO's settings let it imitate"
        super().__init__(pupil.arena, pupil.module, pupil.optimizer, pupil.settings.lr)
        self.network, self.reading = pupil.network, pupil.reading
        self._pupil, self._teacher = pupil, teacher

    def learn(self, progress: float) -> dict[str, float]:
        return self._pupil.imitate(self._teacher, progress)

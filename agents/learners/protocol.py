"""What `train` asks of a learner. PPO, DQN, TD and a user's class all meet it."""

from collections.abc import Mapping
from typing import Any, Protocol

from torch import nn

from ludometer.agents.policies.network import ActionSelection
from ludometer.support.errors import InputError


class Learner(Protocol):
    """A learning algorithm. Each stage of a run makes a new one, as `Class(arena, **args)`.

    A later stage's learner is then given the earlier one's weights, for every torch module among
    its attributes. Torch's and NumPy's global generators are seeded before each `learn`.
    """

    @property
    def network(self) -> nn.Module:
        """The player: from rows of `arena.input_size` inputs to a score for each action.

        One with a `memory_size` is recurrent: `network(inputs, memory)` gives `scores, memory`.
        """

    @property
    def reading(self) -> ActionSelection:
        """How it plays: "greedy" takes the best legal score, and "softmax" samples."""

    def learn(self, progress: float) -> Mapping[str, float]:
        """Play and learn once, `progress` (0 to 1) through a stage. Returns numbers to log."""

    def state_dict(self) -> dict[str, Any]:
        """All that the next `learn` depends on: tensors, arrays and numbers, in dicts and lists."""

    def load_state_dict(self, state: dict[str, Any], /) -> object:
        """The inverse of `state_dict`, for a run that resumes."""


def checked_diagnostics(learner: object, returned: Any) -> dict[str, float]:
    """What `learn` returned, as plain numbers."""
    try:
        return {str(name): float(value) for name, value in returned.items()}
    except (AttributeError, TypeError, ValueError, RuntimeError):
        raise breach(learner, "learn", "should return a dict of single numbers, or {}") from None


def breach(learner: object, member: str, what: str) -> InputError:
    """The error for one member of a learner."""
    return InputError(f"{type(learner).__name__} is not a ludometer.Learner: `{member}` {what}.")

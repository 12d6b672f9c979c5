"""What the shipped learners share."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import torch
from numpy.typing import NDArray
from torch import nn

from ludometer.agents.learners.arena import Arena
from ludometer.agents.learners.protocol import Learner
from ludometer.agents.learners.soap import SOAP
from ludometer.agents.policies.devices import as_array, upload
from ludometer.agents.policies.network import ActionSelection, set_weights, weights_of
from ludometer.policy import Policy
from ludometer.support.arrays import Ints, Snapshot, nest, part

OPTIMIZERS: dict[str, Callable[..., torch.optim.Optimizer]] = {
    # Our gradients are small enough for the epsilon of 1e-5 that SB3 gives PPO to damp them.
    "adam": partial(torch.optim.Adam, eps=1e-8, fused=True),
    "soap": SOAP,
}


class GradientLearner:
    """One optimiser over `module`, which holds every weight, at a rate that falls linearly to 0."""

    def __init__(
        self, arena: Arena, module: nn.Module, optimizer: torch.optim.Optimizer, lr: float
    ) -> None:
        self.arena = arena
        self.module = module
        self.optimizer = optimizer
        self.lr = lr
        # For a learner that cannot share the global generator.
        self._shuffler: torch.Generator | None = None

    def lr_at(self, progress: float) -> float:
        return self.lr * self.arena.lr_scale * (1 - progress)

    def state_dict(self) -> Snapshot:
        state = nest("module", weights_of(self.module))
        for index, moments in self.optimizer.state_dict()["state"].items():
            arrays = {name: as_array(tensor) for name, tensor in moments.items()}
            state |= nest(f"optimizer/{index}", arrays)
        return state

    def load_state_dict(self, state: Snapshot) -> None:
        set_weights(self.module, part("module", state))
        optimizer: dict[str, Any] = self.optimizer.state_dict() | {"state": {}}
        for key, array in part("optimizer", state).items():
            index, name = key.split("/")
            optimizer["state"].setdefault(int(index), {})[name] = torch.tensor(array)
        self.optimizer.load_state_dict(optimizer)

    def _tensor(self, array: NDArray[Any]) -> torch.Tensor:
        return upload(self.arena.device, array)[0]

    def _descend(
        self, loss_on: Callable[[torch.Tensor], torch.Tensor], rows: int, batch_size: int, lr: float
    ) -> dict[str, float]:
        """One pass over the rows, in shuffled minibatches. Returns diagnostics."""
        if not rows:
            return {}
        order = self._tensor(self._shuffled(rows))
        return self._update(loss_on, torch.split(order, batch_size), lr)

    def _shuffled(self, rows: int) -> Ints:
        return torch.randperm(rows, generator=self._shuffler).numpy()

    def _update(
        self, loss_on: Callable[[Any], torch.Tensor], minibatches: Sequence[Any], lr: float
    ) -> dict[str, float]:
        """A step of the optimiser for each minibatch. Returns diagnostics."""
        self.optimizer.param_groups[0]["lr"] = lr
        for minibatch in minibatches:
            loss = loss_on(minibatch)
            self.optimizer.zero_grad()
            loss.backward()  # type: ignore[no-untyped-call]
            self.optimizer.step()
        return {"loss": loss.item(), "learning_rate": lr}


class Pupil(GradientLearner, ABC):
    """A learner that can take a head start by copying a player."""

    network: nn.Module
    reading: ActionSelection

    @abstractmethod
    def imitate(self, teacher: Policy, progress: float) -> dict[str, float]:
        """As `learn`, but the teacher plays. The actor learns its moves, and the critic results."""


class ImitationLearner(GradientLearner):
    """Behaviour cloning: a pupil's weights and optimiser, for a stage in which it only imitates."""

    def __init__(self, pupil: Learner, teacher: Policy) -> None:
        assert isinstance(pupil, Pupil), "only a pupil's settings let it imitate"
        super().__init__(pupil.arena, pupil.module, pupil.optimizer, pupil.lr)
        self.network, self.reading = pupil.network, pupil.reading
        self._pupil, self._teacher = pupil, teacher

    def learn(self, progress: float) -> dict[str, float]:
        return self._pupil.imitate(self._teacher, progress)


def clipped_gain(ratio: torch.Tensor, advantage: torch.Tensor, clip: float) -> torch.Tensor:
    """PPO's objective, for the ratio of an action's chance now to its chance when it was played."""
    return torch.minimum(ratio * advantage, ratio.clamp(1 - clip, 1 + clip) * advantage)


def anneal(first: float, last: float, progress: float) -> float:
    """A linear schedule."""
    return first + (last - first) * progress

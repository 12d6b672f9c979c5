"""What training asks of a learner. A learner sees its seat's observations and results only."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import Any

import numpy as np
import psutil
import torch
from numpy.typing import NDArray
from stable_baselines3.common.base_class import BaseAlgorithm
from stable_baselines3.common.callbacks import BaseCallback
from stable_baselines3.common.logger import Logger
from torch import nn

from ludometer.agents.network import set_weights, weights_of
from ludometer.agents.vec_env import TrainingVecEnv
from ludometer.arrays import Snapshot, nest, part
from ludometer.envs.seating import Seating
from ludometer.errors import InputError

# An illegal action's score. Finite, since losses and targets multiply it by 0.
ILLEGAL = -1e9
# Our gradients are small enough for the epsilon of 1e-5 that SB3 gives PPO to damp them.
ADAM: dict[str, Any] = {"eps": 1e-8, "fused": True}


class Learner(ABC):
    """Learns in iterations of `n_steps` decisions in each of its seating's games.

    `module` holds every weight, and `network` those that play. Randomness comes from
    NumPy's and torch's global generators, which the caller seeds before each iteration.
    """

    def __init__(
        self,
        seating: Seating,
        module: nn.Module,
        optimizer: torch.optim.Optimizer,
        network: nn.Sequential,
    ) -> None:
        self.seating = seating
        self.module = module
        self.optimizer = optimizer
        self.network = network

    def begin(self) -> None:
        """Deal the first games."""
        self.seating.reset(self.seating.rows)

    @abstractmethod
    def iterate(self, lr: float, progress: float) -> dict[str, float]:
        """Play and learn once, `progress` of the way through a stage. Returns diagnostics."""

    def snapshot(self) -> Snapshot:
        """Everything that the next iteration depends on."""
        snapshot = nest("module", weights_of(self.module)) | nest("games", self.seating.snapshot())
        for index, moments in self.optimizer.state_dict()["state"].items():
            arrays = {name: tensor.cpu().numpy().copy() for name, tensor in moments.items()}
            snapshot |= nest(f"optimizer/{index}", arrays)
        return snapshot

    def restore(self, snapshot: Snapshot) -> None:
        """The inverse of `snapshot`."""
        set_weights(self.module, part("module", snapshot))
        self.seating.restore(part("games", snapshot))
        state: dict[str, Any] = self.optimizer.state_dict() | {"state": {}}
        for key, array in part("optimizer", snapshot).items():
            index, name = key.split("/")
            state["state"].setdefault(int(index), {})[name] = torch.tensor(array)
        self.optimizer.load_state_dict(state)

    def _tensor(self, array: NDArray[Any]) -> torch.Tensor:
        return torch.from_numpy(array).to(next(self.network.parameters()).device)

    def _descend(
        self, loss_on: Callable[[torch.Tensor], torch.Tensor], rows: int, batch_size: int, lr: float
    ) -> dict[str, float]:
        """One pass over the rows, in shuffled minibatches. Returns diagnostics."""
        if not rows:
            return {}
        self.optimizer.param_groups[0]["lr"] = lr
        for minibatch in torch.split(torch.randperm(rows), batch_size):
            loss = loss_on(minibatch)
            self.optimizer.zero_grad()
            loss.backward()  # type: ignore[no-untyped-call]
            self.optimizer.step()
        return {"loss": loss.item(), "learning_rate": lr}


class SB3Learner(Learner):
    """Drives an SB3 model one iteration at a time: `learn` cannot be stopped and resumed."""

    def __init__(self, env: TrainingVecEnv, model: BaseAlgorithm, network: nn.Sequential) -> None:
        super().__init__(env.seating, model.policy, model.policy.optimizer, network)
        self._env = env
        self._model = model
        model.set_logger(Logger(None, []))
        # It would search every game's info, in Python, for episode statistics that we do not keep.
        model._update_info_buffer = lambda *_: None  # type: ignore[method-assign]

    def begin(self) -> None:
        _, self._callback = self._model._setup_learn(total_timesteps=1)

    def iterate(self, lr: float, progress: float) -> dict[str, float]:
        self._model.lr_schedule = lambda _: lr
        self._play_and_learn(self._callback, progress)
        logged = self._model.logger.name_to_value.items()
        return {
            name.removeprefix("train/"): float(value)
            for name, value in logged
            if name.startswith("train/") and name != "train/n_updates" and np.isfinite(value)
        }

    @abstractmethod
    def _play_and_learn(self, callback: BaseCallback, progress: float) -> None: ...

    def restore(self, snapshot: Snapshot) -> None:
        super().restore(snapshot)
        self._model._last_obs = self._env.observe(self.seating.rows)


def anneal(first: float, last: float, progress: float) -> float:
    """A linear schedule."""
    return first + (last - first) * progress


def require_memory(floats: int, remedy: str) -> None:
    """Refuse experience that would not fit in memory, before it is gathered."""
    needed, available = 4 * floats, psutil.virtual_memory().available
    if needed > available:
        raise InputError(
            f"training needs {needed / 1e9:,.0f} GB for experience, and {available / 1e9:,.0f} GB "
            f"is free. Lower {remedy}."
        )

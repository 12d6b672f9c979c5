"""Experience that stays on the network's device, so that no minibatch has to be copied there.

But for `LatestSteps`, each draws the same minibatches as the stock buffer that it stands in for.
"""

from collections.abc import Iterator
from math import ceil
from typing import Any

import numpy as np
import torch
from sb3_contrib.common.maskable.buffers import (
    MaskableRolloutBuffer,
    MaskableRolloutBufferSamples,
)
from stable_baselines3.common.buffers import NStepReplayBuffer, ReplayBuffer
from stable_baselines3.common.type_aliases import ReplayBufferSamples
from torch import Tensor

from ludometer.agents.policies.devices import as_array, upload
from ludometer.support.arrays import Ints


def minibatches(
    columns: list[Tensor], order: Ints, size: int
) -> Iterator[MaskableRolloutBufferSamples]:
    """The rows in `order`, `size` at a time."""
    for rows in torch.split(upload(columns[0].device, order)[0], size):
        yield MaskableRolloutBufferSamples(*(column.index_select(0, rows) for column in columns))


class DeviceRollouts(MaskableRolloutBuffer):
    """Moves an iteration's experience once, for all its epochs."""

    def reset(self) -> None:
        self._columns: list[Tensor] = []
        super().reset()

    def get(self, batch_size: int) -> Iterator[MaskableRolloutBufferSamples]:  # type: ignore[override]
        if not self._columns:
            targets = (self.values, self.log_probs, self.advantages, self.returns)
            columns = (
                self.swap_and_flatten(self.observations),
                self.swap_and_flatten(self.actions),
                *(self.swap_and_flatten(target).flatten() for target in targets),
                self.swap_and_flatten(self.action_masks),
            )
            self._columns = upload(self.device, *columns)
        order = np.random.permutation(self.buffer_size * self.n_envs)  # noqa: NPY002
        return minibatches(self._columns, order, batch_size)


class _DeviceArray:
    """Takes rows as NumPy arrays, and gives them back as tensors.

    What is written waits for the next read, so that all the moves between make one upload.
    """

    def __init__(self, shape: tuple[int, ...], device: torch.device) -> None:
        self._tensor = torch.empty(shape, device=device)
        self._waiting: list[tuple[int | slice, np.ndarray]] = []

    def __setitem__(self, rows: int | slice, values: np.ndarray) -> None:
        self._waiting.append((rows, np.asarray(values, np.float32)))

    def __getitem__(self, rows: int | slice | tuple[Any, ...]) -> Tensor:
        device = self._tensor.device
        if self._waiting:
            places, values = zip(*self._waiting, strict=True)
            for place, tensor in zip(places, upload(device, *values), strict=True):
                self._tensor[place] = tensor
            self._waiting = []
        # Sampling names steps and games, and then perhaps all of an observation.
        return self._tensor[tuple(upload(device, *rows[:2])) if isinstance(rows, tuple) else rows]


class DeviceReplay(ReplayBuffer):
    """Its observations are on the device. A step's other few numbers stay where SB3 sums them."""

    def __init__(self, *arguments: Any, **keywords: Any) -> None:
        super().__init__(*arguments, **keywords)
        for name in ("observations", "next_observations"):
            setattr(self, name, _DeviceArray(getattr(self, name).shape, self.device))

    def to_torch(self, array: Any, copy: bool = True) -> Tensor:
        """What sampling gathers is already a copy."""
        return array if isinstance(array, Tensor) else upload(self.device, array)[0]

    def filled(self, name: str) -> np.ndarray:
        """The part of one of its arrays that is in use."""
        return as_array(torch.as_tensor(getattr(self, name)[: self.size()]))


class DeviceNStepReplay(DeviceReplay, NStepReplayBuffer):
    pass


class LatestSteps(DeviceReplay):
    """Holds one iteration's steps, and deals them out in shuffled passes.

    Replay that draws as many steps as it stores misses a third of them and repeats others, which
    doubles the variance that luck leaves in the weights.
    """

    def add(self, *arguments: Any, **keywords: Any) -> None:
        super().add(*arguments, **keywords)
        self._undealt: list[Ints] = []

    def sample(self, batch_size: int, env: object = None) -> ReplayBufferSamples:
        if not self._undealt:
            order = np.random.permutation(self.size() * self.n_envs)  # noqa: NPY002
            self._undealt = np.array_split(order, ceil(len(order) / batch_size))
        rows = np.divmod(self._undealt.pop(0), self.n_envs)
        seen = (self.observations[rows], self.actions[rows], self.next_observations[rows])
        results = (self.dones[rows][:, None], self.rewards[rows][:, None])
        return ReplayBufferSamples(*map(self.to_torch, (*seen, *results)))

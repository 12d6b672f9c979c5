"""Choosing where a network runs, and moving arrays there and back."""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from itertools import accumulate
from math import ceil
from typing import Any, get_args

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from ludometer.support.errors import InputError, unknown
from ludometer.support.settings import Device
from ludometer.support.threads import fill_rows

CPU = torch.device("cpu")

# Games are stepped on the CPU, so a GPU costs a round trip per move. A forward pass of this many
# weights over 1,000 decisions takes a CPU core a few milliseconds, well above that trip.
_WEIGHTS_WORTH_A_GPU = 100_000
# As torch aligns a tensor of its own on a GPU, whose fastest kernels need that.
_ALIGNMENT = 512


def pick_device(wanted: str, weights: Callable[[], int]) -> torch.device:
    """The device for a network. Its `weights` are counted only if they decide."""
    if wanted not in get_args(Device):
        raise unknown("device", wanted, get_args(Device))
    if wanted == "cuda" and not torch.cuda.is_available():
        raise InputError("device=cuda, but PyTorch finds no CUDA GPU. Use device=cpu or auto.")
    if wanted == "cpu" or not torch.cuda.is_available():
        return CPU
    if wanted == "auto" and weights() < _WEIGHTS_WORTH_A_GPU:
        return CPU
    with _blaming_the_gpu():
        # Without an index, it would mean GPU 0 on every thread but this one.
        return torch.device("cuda", torch.cuda.current_device())


def weight_count(network: nn.Module) -> int:
    return sum(tensor.numel() for tensor in network.state_dict().values())


def placed(network: nn.Module, wanted: str) -> nn.Module:
    """The network, moved to the device that suits it."""
    device = pick_device(wanted, lambda: weight_count(network))
    with _blaming_the_gpu():
        return network.to(device)


def upload(device: torch.device, *arrays: NDArray[Any]) -> list[Tensor]:
    """The arrays on a device, by one copy that nothing waits for. On the CPU they are not copied.

    A GPU reads pinned memory by itself, and torch reuses such a block only once it has been read.
    """
    if device.type == "cpu":
        return list(map(torch.from_numpy, arrays))
    sizes = (ceil(array.nbytes / _ALIGNMENT) * _ALIGNMENT for array in arrays)
    *starts, total = accumulate(sizes, initial=0)

    def pieces(block: Tensor) -> Iterator[Tensor]:
        for array, start in zip(arrays, starts, strict=True):
            kind = torch.from_numpy(np.empty(0, array.dtype)).dtype
            # As `data`, a piece may be changed in place without autograd suspecting the others.
            yield block[start : start + array.nbytes].view(kind).view(array.shape).data

    pinned = torch.empty(total, dtype=torch.uint8, pin_memory=True)
    for piece, array in zip(pieces(pinned), arrays, strict=True):
        fill_rows(piece.numpy(), np.asarray, array)
    return list(pieces(pinned.to(device, non_blocking=True)))


def as_array(tensor: Tensor) -> NDArray[Any]:
    """A tensor from any device. NumPy has no bfloat16, and float32 holds it exactly."""
    tensor = tensor.detach().cpu()
    return (tensor.float() if tensor.dtype == torch.bfloat16 else tensor).numpy()


def keeping_generators(device: torch.device) -> AbstractContextManager[None]:
    """Random draws within it, on the CPU or this device, leave later ones as they would be."""
    return torch.random.fork_rng(devices=[] if device.type == "cpu" else [device])


@contextmanager
def training_on(device: torch.device) -> Iterator[None]:
    """On a GPU, keep to the kernels that add up in a fixed order, so that a run can be repeated."""
    if device.type == "cpu":
        yield
        return
    filling: Any = torch.utils.deterministic
    usual, filled = torch.get_deterministic_debug_mode(), filling.fill_uninitialized_memory
    # A user's learner may need a kernel that has no such form, and torch then warns of it.
    torch.set_deterministic_debug_mode(usual or "warn")
    filling.fill_uninitialized_memory = False
    try:
        yield
    except torch.OutOfMemoryError as error:
        raise InputError(
            "the GPU ran out of memory. Lower agent.envs, agent.n_steps or the size of the "
            "networks, or carry on with device=cpu."
        ) from error
    finally:
        torch.set_deterministic_debug_mode(usual)
        filling.fill_uninitialized_memory = filled


@contextmanager
def _blaming_the_gpu() -> Iterator[None]:
    """It may be full, or this process may be a fork of one that has used it."""
    try:
        yield
    except RuntimeError as error:
        reason = str(error).partition("\n")[0].rstrip(".")
        raise InputError(f"cannot use the GPU: {reason}. Or use device=cpu.") from error

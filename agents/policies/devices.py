"""Choosing where a network runs."""

from typing import get_args

import torch

from ludometer.agents.training.settings import Device
from ludometer.support.errors import InputError, unknown

# Games are stepped on the CPU, so a GPU costs a round trip per move. A forward pass of this many
# weights over 1,000 decisions takes a CPU core a few milliseconds, well above that trip.
_WEIGHTS_WORTH_A_GPU = 100_000


def pick_device(wanted: str, weights: int) -> torch.device:
    """The device for a network of this many weights."""
    if wanted not in get_args(Device):
        raise unknown("device", wanted, get_args(Device))
    if wanted == "cuda" and not torch.cuda.is_available():
        raise InputError("device=cuda, but PyTorch finds no CUDA GPU. Use device=cpu or auto.")
    if wanted == "auto":
        wanted = "cuda" if weights >= _WEIGHTS_WORTH_A_GPU and torch.cuda.is_available() else "cpu"
    return torch.device(wanted)

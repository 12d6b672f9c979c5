"""Training in bfloat16, whose products take half the time. The weights stay in float32."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import cast

import torch
from torch import Tensor, nn

# A CPU compiles each new shape of product, which costs more than some rows of padding.
_ROWS_PER_SHAPE = 128
# Not torch's own switch, which would reach into a user's opponent too.
_HALVED = ContextVar("halved", default=False)


@contextmanager
def half_precision(wanted: bool, device: torch.device) -> Iterator[None]:
    """A context for `run`. A device without bfloat16 would emulate it slowly, and is left be."""
    before = _HALVED.set(wanted and _has_bfloat16(device))
    try:
        yield
    finally:
        _HALVED.reset(before)


def lowered(inputs: Tensor) -> Tensor:
    """Rows as `run` would convert them, for a caller that runs them more than once."""
    padding = -len(inputs) % _ROWS_PER_SHAPE
    if not _HALVED.get() or (inputs.dtype == torch.bfloat16 and not padding):
        return inputs
    padded = inputs.new_empty((len(inputs) + padding, inputs.shape[1]), dtype=torch.bfloat16)
    padded[: len(inputs)], padded[len(inputs) :] = inputs, 0
    return padded


def run(network: nn.Module, inputs: Tensor) -> Tensor:
    """The network's outputs in float32. A stack's last layer is worked out in float32 too."""
    if not _HALVED.get():
        return cast(Tensor, network(inputs))
    body, head = network, nn.Sequential()
    if isinstance(network, nn.Sequential) and len(network) > 1:
        *inner, last = network
        body, head = nn.Sequential(*inner), nn.Sequential(last)
    with torch.autocast(inputs.device.type, torch.bfloat16):
        features = body(lowered(inputs))[: len(inputs)]
    with torch.autocast(inputs.device.type, enabled=False):
        return cast(Tensor, head(features.float()))


def _has_bfloat16(device: torch.device) -> bool:
    if device.type == "cuda":
        with torch.cuda.device(device):
            return bool(torch.cuda.is_bf16_supported(including_emulation=False))
    return bool(torch.cpu._is_avx512_bf16_supported())

"""Training in bfloat16, whose products take half the time. The weights stay in float32."""

import torch
from torch import Tensor, nn

# A CPU compiles each new shape of product, which costs more than some rows of padding.
_ROWS_PER_SHAPE = 128


def half_precision(wanted: bool, device: torch.device) -> torch.autocast:
    """A context for `run`. A device without bfloat16 would emulate it slowly, and is left be."""
    on = wanted and _has_bfloat16(device)
    return torch.autocast(device.type, torch.bfloat16, enabled=on, cache_enabled=False)


def full_precision(device: torch.device) -> torch.autocast:
    return torch.autocast(device.type, enabled=False)


def lowered(inputs: Tensor) -> Tensor:
    """Rows as `run` would convert them, for a caller that runs them more than once."""
    if not torch.is_autocast_enabled(inputs.device.type):
        return inputs
    if inputs.dtype == torch.bfloat16 and not len(inputs) % _ROWS_PER_SHAPE:
        return inputs
    rows = len(inputs) + -len(inputs) % _ROWS_PER_SHAPE
    padded = inputs.new_empty((rows, inputs.shape[1]), dtype=torch.bfloat16)
    padded[: len(inputs)], padded[len(inputs) :] = inputs, 0
    return padded


def run(network: nn.Module, inputs: Tensor) -> Tensor:
    """The network's outputs in float32. A stack's last layer is worked out in float32 too."""
    if not torch.is_autocast_enabled(inputs.device.type):
        outputs: Tensor = network(inputs)
    elif isinstance(network, nn.Sequential) and len(network) > 1:
        features = network[:-1](lowered(inputs))[: len(inputs)]
        with full_precision(inputs.device):
            outputs = network[-1](features.float())
    else:
        outputs = network(lowered(inputs))[: len(inputs)].float()
    return outputs


def _has_bfloat16(device: torch.device) -> bool:
    if device.type == "cuda":
        return bool(torch.cuda.is_bf16_supported(including_emulation=False))
    return bool(torch.cpu._is_avx512_bf16_supported())

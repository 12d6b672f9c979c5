"""A learner's state and weights as plain arrays, so that saving them needs no pickle."""

import json
from collections.abc import Mapping
from typing import Any

import numpy as np
import torch
from torch import nn

from ludometer.agents.learners.protocol import Learner, breach
from ludometer.agents.policies.devices import CPU, as_array
from ludometer.agents.policies.network import set_weights, weights_of
from ludometer.support.arrays import Snapshot, nest, part
from ludometer.support.user_code import blaming

_LAYOUT = "layout"


def save_state(learner: Learner, device: torch.device) -> Snapshot:
    """The arrays in its `state_dict`, and the nesting and small values around them as JSON."""
    arrays: Snapshot = {}

    def describe(value: Any) -> Any:
        if isinstance(value, torch.Tensor):
            # A run on the CPU does not show where a tensor would be kept if there were a GPU.
            place = "tensor" if device == CPU else "on_cpu" if value.is_cpu else "on_device"
            array = describe(as_array(value))
            return {place: {"bfloat16": array} if value.dtype == torch.bfloat16 else array}
        if isinstance(value, np.ndarray) and value.dtype.kind in "biuf":
            arrays[name := str(len(arrays))] = value.copy()
            return {"array": name}
        if isinstance(value, Mapping):
            return {"dict": [[describe(key), describe(inner)] for key, inner in value.items()]}
        if isinstance(value, list | tuple):
            return {"list" if isinstance(value, list) else "tuple": list(map(describe, value))}
        if isinstance(value, np.number | np.bool_):
            return value.item()
        if value is None or isinstance(value, int | float | str):
            return value
        raise breach(
            learner,
            "state_dict",
            f"holds a {type(value).__name__}. Keep to tensors, arrays, numbers, dicts and lists",
        )

    with blaming(type(learner), "`state_dict`"):
        state = learner.state_dict()
    layout = json.dumps(describe(state))
    return arrays | {_LAYOUT: np.frombuffer(layout.encode(), np.uint8)}


def load_state(learner: Learner, arrays: Snapshot, device: torch.device) -> None:
    """The inverse of `save_state`, for a new learner whose arena has this device."""

    def build(described: Any, fresh: Any = None) -> Any:
        """`fresh` is what the new learner's own state has in the same place."""
        if not isinstance(described, dict):
            return described
        ((kind, inner),) = described.items()
        match kind:
            case "tensor":
                return _beside(fresh, torch.as_tensor(build(inner)), device)
            case "on_device" | "on_cpu":
                return torch.as_tensor(build(inner)).to(device if kind == "on_device" else CPU)
            case "bfloat16":
                return torch.as_tensor(build(inner)).bfloat16()
            case "array":
                return arrays[inner].copy()
            case "dict":
                items = ((build(key), value) for key, value in inner)
                return {key: build(value, _member(fresh, key)) for key, value in items}
        members = (build(value, _member(fresh, index)) for index, value in enumerate(inner))
        return (list if kind == "list" else tuple)(members)

    with blaming(type(learner), "`state_dict`"):
        fresh = None if device == CPU else learner.state_dict()
    state = build(json.loads(arrays[_LAYOUT].tobytes()), fresh)
    with blaming(type(learner), "`load_state_dict`"):
        learner.load_state_dict(state)


def _member(container: Any, key: Any) -> Any:
    if isinstance(container, list | tuple):
        container = dict(enumerate(container))
    return container.get(key) if isinstance(container, Mapping) else None


def _beside(fresh: Any, tensor: torch.Tensor, device: torch.device) -> torch.Tensor:
    """Where the new learner keeps its like, or else on the device. A scalar works anywhere."""
    if isinstance(fresh, torch.Tensor):
        return tensor.to(fresh.device)
    return tensor.to(device) if tensor.ndim else tensor


def save_weights(learner: Learner) -> Snapshot:
    """What outlives a stage: the weights of every torch module among the learner's attributes."""
    weights: Snapshot = {}
    for name, module in _modules(learner).items():
        weights |= nest(name, weights_of(module))
    return weights


def load_weights(learner: Learner, weights: Snapshot) -> None:
    """The inverse of `save_weights`."""
    for name, module in _modules(learner).items():
        if own := part(name, weights):
            set_weights(module, own)


def _modules(learner: Learner) -> dict[str, nn.Module]:
    names = (*getattr(learner, "__dict__", ()), *getattr(learner, "__slots__", ()))
    members = {name: getattr(learner, name, None) for name in names}
    if isinstance(learner, nn.Module):
        members = dict(learner.named_children())
    found = {name: value for name, value in members.items() if isinstance(value, nn.Module)}
    return found | {"network": learner.network}

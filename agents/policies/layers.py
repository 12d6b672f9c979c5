"""A plain stack of layers as JSON, so that a stored network needs none of its author's code."""

from collections.abc import Sequence
from pkgutil import resolve_name
from typing import Any

import numpy as np
import torch
from torch import nn

from ludometer.agents.policies.boards import Board
from ludometer.envs.registry import GAMES
from ludometer.support.arrays import Floats, Snapshot

# Each of these is rebuilt from the arguments that torch lists in its `__constants__`.
_KNOWN: dict[str, type[nn.Module]] = {
    kind.__name__: kind
    for kind in (
        *(nn.Linear, nn.LayerNorm, nn.Identity, nn.Dropout, Board, nn.Conv2d, nn.Flatten),
        *(nn.ReLU, nn.LeakyReLU, nn.ELU, nn.GELU, nn.SiLU, nn.Tanh, nn.Hardtanh, nn.Sigmoid),
    )
}

Layer = dict[str, Any]


def describe_layers(network: nn.Module) -> list[Layer] | None:
    """The layers of an `nn.Sequential` of common ones, or None for any other network."""
    if type(network) is not nn.Sequential or any(not _is_known(type(m)) for m in network):
        return None
    layers = []
    for layer in network:
        arguments = {name: getattr(layer, name) for name in getattr(layer, "__constants__", ())}
        arguments.pop("output_padding", None)  # only a transposed convolution takes it
        if hasattr(layer, "bias"):
            arguments["bias"] = layer.bias is not None
        layers.append({"kind": type(layer).__name__, **arguments})
    return layers


def build_layers(layers: Sequence[Layer], weights: Snapshot) -> nn.Sequential:
    """The inverse of `describe_layers`, with its weights."""
    # On no device, a layer takes no memory and draws nothing from the global generator.
    with torch.device("meta"):
        network = nn.Sequential(*(_build(**layer) for layer in layers))
    network.load_state_dict({name: torch.tensor(a) for name, a in weights.items()}, assign=True)
    return network


def _build(kind: str, **arguments: Any) -> nn.Module:
    return (_KNOWN.get(kind) or _our_own()[kind])(**arguments)


def _is_known(kind: type[nn.Module]) -> bool:
    return kind in _KNOWN.values() or kind in _our_own().values()


def _our_own() -> dict[str, type[nn.Module]]:
    """Search's layer and the games', found only when needed, as that imports them."""
    architectures = (resolve_name(entry.architecture) for entry in GAMES.values())
    kinds = [kind for architecture in architectures for kind in architecture.layers]
    kinds.append(resolve_name("ludometer.agents.policies.evaluation_function:EvaluationFunction"))
    return {kind.__name__: kind for kind in kinds}


def fixed_linear(weight: Floats, bias: Floats) -> nn.Module:
    """A linear layer with these weights."""
    layer = {"kind": "Linear", "in_features": weight.shape[1], "out_features": len(weight)}
    weights = {"0.weight": weight.astype(np.float32), "0.bias": bias.astype(np.float32)}
    return build_layers([layer], weights)[0]

"""The boards in a game's observations, with their shapes, for networks that convolve."""

from collections.abc import Iterator, Sequence
from math import prod
from typing import Any

from torch import Tensor, nn

from ludometer.engine import Engine
from ludometer.envs.registry import registration
from ludometer.support.errors import InputError


class Board(nn.Module):
    """A layer without weights, from rows of inputs to rows × `shape`, which has channels first.

    The board begins at the input `first`, and `per_cell` channels of a cell lie side by side.
    """

    __constants__ = ("first", "shape", "per_cell")

    def __init__(self, first: int, shape: Sequence[int], per_cell: int = 1) -> None:
        super().__init__()
        self.first, self.shape, self.per_cell = first, tuple(shape), per_cell

    def forward(self, inputs: Tensor) -> Tensor:
        channels, *cells = self.shape
        own = inputs[:, self.first : self.first + prod(self.shape)]
        stored = own.reshape(len(inputs), channels // self.per_cell, *cells, self.per_cell)
        return stored.movedim(-1, 2).flatten(1, 2)


def boards_of(engine: Engine) -> dict[str, Board]:
    """Each slot of `Rules` that has a shape, or else a game's whole observation if that has one."""
    game = engine.game
    if registration(game).derives_observations:
        return dict(_slots(game))
    if (shape := getattr(game, "observation_shape", None)) is None:
        return {}
    is_shape = isinstance(shape, Sequence) and all(type(n) is int and n > 0 for n in shape)
    if not is_shape or prod(shape) != engine.observation_size:
        raise InputError(
            f"observation_shape is {shape!r}. It should be (channels, rows, columns), and hold the "
            f"{engine.observation_size} numbers that `observe` returns."
        )
    return {"board": Board(0, shape)}


def _slots(game: Any) -> Iterator[tuple[str, Board]]:
    for slot, block in zip(game.program.declarations, game.layout.blocks, strict=True):
        # A board that nobody sees has no features.
        if slot.shape and (per_cell := block.shape[-1]):
            owners = block.shape[0] if slot.per_player else 1
            yield block.name, Board(block.first, (owners * per_cell, *slot.shape), per_cell)

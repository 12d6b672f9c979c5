"""What recurrent policies remember of the games in a batch."""

from collections.abc import Hashable

import numpy as np
from numpy.typing import NDArray

from ludometer.support.arrays import Ints


class Memories:
    """An array for each policy that asks: games × players × its own shape, zero in a new game."""

    def __init__(self, games: int, players: int) -> None:
        self._seats = games, players
        self._arrays: dict[Hashable, NDArray[np.float32]] = {}

    def of(self, policy: Hashable, shape: tuple[int, ...]) -> NDArray[np.float32]:
        if policy not in self._arrays:
            self._arrays[policy] = np.zeros((*self._seats, *shape), np.float32)
        return self._arrays[policy]

    def forget(self, rows: Ints) -> None:
        for array in self._arrays.values():
            array[rows] = 0

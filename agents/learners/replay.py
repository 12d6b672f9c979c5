"""The positions that search has valued lately, to be learnt from again."""

import numpy as np
from numpy.typing import NDArray

from ludometer.support.arrays import Floats, Ints, Observations, Snapshot

_MOST_ROWS, _MOST_INPUTS = 2**14, 2**22
# Older values are those of a weaker network, so only this share of all so far is drawn from.
_RECENT, _FEWEST_RECENT = 0.2, 64
# A correction is passed back until this share of it is left.
_NEGLIGIBLE = 0.05


class Replay:
    """Rows are numbered from the first ever added. Each has some players' views, and all values."""

    def __init__(self, views: int, width: int, players: int) -> None:
        self._size = size = min(_MOST_ROWS, max(_MOST_INPUTS // (views * width), _FEWEST_RECENT))
        self._seen = np.zeros((size, views, width), np.float32)
        self._viewers = np.zeros((size, views), np.int64)
        self._values = np.zeros((size, players))
        # The row before each in its game, or -1.
        self._previous = np.zeros(size, np.int64)
        self.count = 0

    def add(self, seen: Observations, viewers: Ints, values: Floats, previous: Ints) -> Ints:
        """Returns their rows."""
        rows = self.count + np.arange(len(seen))
        for column, new in zip(
            self._columns.values(), (seen, viewers, values, previous), strict=True
        ):
            column[rows % self._size] = new
        self.count += len(rows)
        return rows

    def correct(self, rows: Ints, errors: Floats, share: float) -> None:
        """TD(λ): add `share` of each error to its row, that share of this to the one before, …"""
        weight = share
        while weight > _NEGLIGIBLE and len(rows):
            held = rows >= max(self.count - self._size, 0)
            places, errors = rows[held] % self._size, errors[held]
            self._values[places] += weight * errors
            rows, weight = self._previous[places], weight * share

    def sample(
        self, count: int, rng: np.random.Generator
    ) -> tuple[Observations, NDArray[np.float32]]:
        """The views of this many recent rows, and the value to each viewer."""
        recent = min(int(_RECENT * self.count) + _FEWEST_RECENT, self.count, self._size)
        places = (
            self.count - 1 - rng.integers(recent or 1, size=count * bool(recent))
        ) % self._size
        values = self._values[places[:, None], self._viewers[places]].clip(0, 1)
        return self._seen[places].reshape(-1, self._seen.shape[2]), values.ravel().astype(
            np.float32
        )

    def snapshot(self) -> Snapshot:
        held = {name: column[: self.count].copy() for name, column in self._columns.items()}
        return held | {"count": np.array([self.count])}

    def restore(self, snapshot: Snapshot) -> None:
        self.count = int(snapshot["count"][0])
        for name, column in self._columns.items():
            column[: self.count] = snapshot[name]

    @property
    def _columns(self) -> Snapshot:
        return {
            "seen": self._seen,
            "viewers": self._viewers,
            "values": self._values,
            "previous": self._previous,
        }

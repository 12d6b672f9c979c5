"""The compact arrays of a graph, which has a few numbers for each of very many nodes and edges."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import DTypeLike, NDArray

from ludometer.envs.engines.compiled import compiler
from ludometer.support.arrays import Bools, Floats

# Whole numbers in as few bytes as will do.
Narrow = NDArray[np.signedinteger[Any]]

MOST_CODES = 256

kernel = compiler(_nrt=False)
inline = compiler(_nrt=False, inline="always")


def narrowest(largest: int, least: DTypeLike = np.int8) -> np.dtype[Any]:
    """The type for whole numbers of up to this size."""
    return np.promote_types(np.min_scalar_type(-largest - 1), least)


def narrowed(numbers: Narrow, least: DTypeLike = np.int8) -> Narrow:
    largest = max(int(numbers.max(initial=0)), -1 - int(numbers.min(initial=0)))
    return numbers.astype(narrowest(largest, least), copy=False)


class Coded(NamedTuple):
    """Numbers, or rows of them, in a byte each: entry `n` is `table[codes[n]]`.

    Where too many differ there are no codes, and the table is the entries themselves.
    """

    codes: NDArray[np.uint8]
    table: Floats

    @staticmethod
    def of(entries: Floats) -> "Coded":
        coder = Coder(*entries.shape[1:])
        coder.extend(entries)
        return coder.coded()

    @staticmethod
    def plain(entries: Floats) -> "Coded":
        return Coded(np.empty(0, np.uint8), np.ascontiguousarray(entries, np.float64))

    @staticmethod
    def ones_at(marked: Bools) -> "Coded":
        return Coded(marked.view(np.uint8), np.array([0.0, 1.0]))

    def take(self, places: Any) -> Floats:
        taken: Floats = self.table[self.codes[places] if len(self.codes) else places]
        return taken

    def expanded(self) -> Floats:
        """Every entry. To change them, expand a `copy`."""
        return self.take(slice(None))

    def column(self, column: int) -> "Coded":
        return Coded(self.codes, np.ascontiguousarray(self.table[:, column]))

    def copy(self) -> "Coded":
        return Coded(self.codes.copy(), self.table.copy())


@inline
def entry(coded: Coded, place: Any) -> float:
    """`Coded.take`, for kernels."""
    found: float = coded.table[coded.codes[place]] if len(coded.codes) else coded.table[place]
    return found


class Growing:
    """An array that is added to. Its spare room takes no memory until it is used."""

    def __init__(self, dtype: DTypeLike, *shape: int) -> None:
        self._array, self.count = np.empty((0, *shape), dtype), 0

    @property
    def filled(self) -> NDArray[Any]:
        return self._array[: self.count]

    def room(self, more: int) -> NDArray[Any]:
        """The whole array, with at least this much to spare."""
        if (size := self.count + more) > len(self._array):
            # NumPy gives huge pages to a new array, and not to one that is resized.
            grown = np.empty((size + size // 2, *self._array.shape[1:]), self._array.dtype)
            grown[: self.count] = self.filled
            self._array = grown
        return self._array

    def extend(self, entries: NDArray[Any]) -> None:
        self.room(len(entries))[self.count : self.count + len(entries)] = entries
        self.count += len(entries)

    def widen(self, largest: int) -> None:
        """Make its type hold whole numbers of up to this size."""
        if (dtype := narrowest(largest, self._array.dtype)) != self._array.dtype:
            self._array = self.filled.astype(dtype)


class Coder:
    """A `Coded` that is added to."""

    def __init__(self, *shape: int) -> None:
        self._table, self._used = np.empty((MOST_CODES, *shape)), 0
        self._codes, self._plain = Growing(np.uint8), Growing(np.float64, *shape)

    def extend(self, entries: Floats) -> None:
        if not len(entries):
            return
        if not self._plain.count:
            codes = self._codes.room(len(entries))[self._codes.count :]
            rows, table = entries.reshape(len(entries), -1), self._table.reshape(MOST_CODES, -1)
            if used := _encode(rows, table, self._used, codes):
                self._used, self._codes.count = used, self._codes.count + len(entries)
                return
            self._plain.extend(self._table[self._codes.filled])
            self._codes = Growing(np.uint8)
        self._plain.extend(entries)

    def coded(self) -> Coded:
        if self._plain.count:
            return Coded.plain(self._plain.filled)
        return Coded(self._codes.filled, self._table[: self._used])


@kernel
def _encode(rows: Floats, table: Floats, used: int, codes: NDArray[np.uint8]) -> int:
    """Returns how much of the table is then used, or 0 if it is too small."""
    code = 0
    for row in range(len(rows)):
        if not (used and _is_same(rows, row, table, code)):
            code = 0
            while code < used and not _is_same(rows, row, table, code):
                code += 1
            if code == len(table):
                return 0
            for column in range(rows.shape[1] * (code == used)):
                table[code, column] = rows[row, column]
            used = max(used, code + 1)
        codes[row] = code
    return used


@inline
def _is_same(rows: Floats, row: int, table: Floats, code: int) -> bool:
    same = True
    for column in range(rows.shape[1]):
        same &= rows[row, column] == table[code, column]
    return same

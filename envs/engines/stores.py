"""Numbering distinct states: as Python objects while they are few, and then as packed bytes.

Either way two states are one exactly when `==` says so. A hash only finds what to compare.
"""

import pickle
from array import array
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import is_dataclass
from enum import Enum
from types import BuiltinFunctionType, FunctionType, SimpleNamespace
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ludometer.envs.engines.compiled import compiler
from ludometer.game import State
from ludometer.support.arrays import Ints

# A pickle of protocol 3 is a header, opcodes that push one object, and a full stop. Only the
# middle is kept, so that any run of states loads as one list. These bytes never leave the process
# and its workers.
_PROTOCOL, _OPEN_LIST, _CLOSE_LIST = 3, b"\x80\x03(", b"l."
_LONGEST_MEAN_BYTES = 1024
_RUN = 2**14
# Spreads Python's hashes, which for small numbers are the numbers themselves.
_GOLDEN = 0x9E3779B97F4A7C15
_EMPTY = -1

kernel = compiler(_nrt=False)

Hashes = NDArray[np.uint64]
Nodes = NDArray[np.int32]
Bytes = NDArray[np.uint8]


class UnpackableError(Exception):
    """These states must stay Python objects."""


class Parcel(NamedTuple):
    """States as bytes. State `i` is `data[bounds[i]:bounds[i + 1]]`."""

    data: bytes
    bounds: Ints
    hashes: Hashes
    immutable: bool


class _Packer(pickle.Pickler):
    """Sees every object that is not built in, and refuses those that a copy cannot stand for."""

    built_in = immutable = True

    def reducer_override(self, value: Any) -> Any:
        self.built_in = False
        kind: Any = type(value)
        if isinstance(value, type | Enum | FunctionType | BuiltinFunctionType):
            return NotImplemented
        restores_itself = hasattr(kind, "__setstate__") and not is_dataclass(kind)
        if kind.__eq__ is object.__eq__ or restores_itself:
            raise UnpackableError
        by_items = kind.__hash__ in (tuple.__hash__, frozenset.__hash__)
        self.immutable &= by_items and not hasattr(value, "__dict__")
        return NotImplemented


def pack(states: list[State]) -> Parcel:
    """Raises `UnpackableError` unless the states come back from their bytes as they were."""
    pickles: list[bytes] = []
    packer = _Packer(SimpleNamespace(write=pickles.append), _PROTOCOL)
    # With no memo, the bytes do not depend on which parts of a state are the same object.
    packer.fast = True
    try:
        for state in states:
            packer.dump(state)
        pickles = [whole[2:-1] for whole in pickles]
        data = b"".join(pickles)
        faithful = packer.built_in or unpack(data) == states
    except Exception as error:
        raise UnpackableError from error
    if not faithful or len(pickles) != len(states) or len(data) > _LONGEST_MEAN_BYTES * len(states):
        raise UnpackableError
    bounds = np.zeros(len(states) + 1, np.int64)
    np.cumsum(np.fromiter(map(len, pickles), np.int64, len(states)), out=bounds[1:])
    return Parcel(data, bounds, _hashes(states), packer.immutable)


def unpack(data: bytes | bytearray) -> list[State]:
    """The states in a run of bytes that `pack` made."""
    states: list[State] = pickle.loads(_OPEN_LIST + data + _CLOSE_LIST)
    return states


def rehashed(parcel: Parcel) -> Parcel:
    """A parcel from another process, where text and classes have other hashes."""
    return parcel._replace(hashes=_hashes(unpack(parcel.data)))


def _hashes(states: Sequence[State]) -> Hashes:
    return np.fromiter(map(hash, states), np.int64, len(states)).view(np.uint64) * np.uint64(
        _GOLDEN
    )


class HeldStates:
    """The states themselves, and a dictionary of their numbers."""

    def __init__(self, states: Iterable[State]) -> None:
        self.states = list(states)
        self._nodes = {state: node for node, state in enumerate(self.states)}

    def __len__(self) -> int:
        return len(self.states)

    def __getitem__(self, node: int) -> State:
        return self.states[node]

    def __iter__(self) -> Iterator[State]:
        return iter(self.states)

    def __contains__(self, state: object) -> bool:
        return state in self._nodes

    def nodes_of(self, states: Sequence[State]) -> list[int]:
        """Raises `KeyError` for a state that is not here."""
        return [self._nodes[state] for state in states]

    def add(self, states: list[State]) -> Nodes:
        """The node of each of these distinct states. New ones get the next numbers, in order."""
        known = self._nodes
        first_new = len(known)
        nodes = [known.setdefault(state, len(known)) for state in states]
        self.states += [state for state, n in zip(states, nodes, strict=True) if n >= first_new]
        return np.array(nodes, np.int32)


class PackedStates:
    """States end to end in one buffer, and an open-addressing table of their numbers."""

    def __init__(self, states: list[State]) -> None:
        self._data, self._bounds, self._hashes = bytearray(), array("q", [0]), array("Q")
        self._table = np.full(2, _EMPTY, np.int32)
        self._comparisons = self._lookups = 0
        self.immutable = True
        # The latest parcel's states that equal one here with other bytes, and that one's node.
        self.merged: list[tuple[int, State]] = []
        for first in range(0, len(states), _RUN):
            parcel = pack(run := states[first : first + _RUN])
            if unpack(parcel.data) != run:  # as with NaN, which `pack` takes on trust
                raise UnpackableError
            self.add(parcel)

    def __len__(self) -> int:
        return len(self._hashes)

    def __getitem__(self, node: int) -> State:
        node = range(len(self))[node]
        return unpack(self.run(node, node + 1))[0]

    def __iter__(self) -> Iterator[State]:
        for first in range(0, len(self), _RUN):
            yield from unpack(self.run(first, min(first + _RUN, len(self))))

    def __contains__(self, state: object) -> bool:
        return self._find(state, int(_hashes([state])[0])) != _EMPTY

    def run(self, first: int, end: int) -> bytearray:
        """The bytes of these nodes, for `unpack`."""
        return self._data[self._bounds[first] : self._bounds[end]]

    def take(self, nodes: Iterable[int]) -> list[State]:
        """These nodes' states, far faster than one at a time."""
        data, bounds = self._data, self._bounds
        return unpack(b"".join([data[bounds[node] : bounds[node + 1]] for node in nodes]))

    def nodes_of(self, states: Sequence[State]) -> list[int]:
        """Raises `KeyError` for a state that is not here."""
        nodes = list(map(self._find, states, _hashes(states).tolist()))
        if _EMPTY in nodes:
            raise KeyError(states[nodes.index(_EMPTY)])
        return nodes

    def add(self, parcel: Parcel) -> Nodes:
        """The node of each of these distinct states. New ones get the next numbers, in order."""
        # Where many states share each hash, a dictionary compares them faster.
        if self._comparisons > 4 * self._lookups:
            raise UnpackableError
        count, room = len(self), len(parcel.hashes)
        self._lookups += room
        self.merged = []
        self.immutable &= parcel.immutable
        if 2 * (count + room) > len(self._table):
            self._table = np.full(1 << (2 * (count + room)).bit_length(), _EMPTY, np.int32)
            _refill(self._table, self._shift, np.frombuffer(self._hashes, np.uint64))

        self._data += parcel.data
        self._bounds.frombytes(bytes(8 * room))
        self._hashes.frombytes(bytes(8 * room))
        nodes = np.empty(room, np.int32)
        count = self._insert(parcel, count, nodes)
        del self._data[self._bounds[count] :], self._bounds[count + 1 :], self._hashes[count:]
        return nodes

    def _insert(self, parcel: Parcel, count: int, nodes: Nodes) -> int:
        """Fill in `nodes`, writing new states into the spare room. Returns the new count."""
        own = (np.asarray(self._data), np.asarray(self._bounds), np.asarray(self._hashes))
        given = (np.frombuffer(parcel.data, np.uint8), parcel.bounds, parcel.hashes)
        row, known_new = 0, _EMPTY
        while True:
            row, count = _merge(self._table, self._shift, own, count, given, row, known_new, nodes)
            if row == len(nodes):
                return count
            # The same hash with other bytes: equal, as 1 and 1.0 are, or not, as -1 and -2 are.
            (state,) = unpack(parcel.data[parcel.bounds[row] : parcel.bounds[row + 1]])
            nodes[row] = self._find(state, int(parcel.hashes[row]))
            if nodes[row] != _EMPTY:
                self.merged.append((int(nodes[row]), state))
            row, known_new = (row, row) if nodes[row] == _EMPTY else (row + 1, _EMPTY)

    def _find(self, state: State, digest: int) -> int:
        slot = digest >> self._shift
        while (node := int(self._table[slot])) != _EMPTY:
            if self._hashes[node] == digest:
                self._comparisons += 1
                if self[node] == state:
                    break
            slot = (slot + 1) % len(self._table)
        return node

    @property
    def _shift(self) -> int:
        """A hash's top bits are its first slot."""
        return 65 - len(self._table).bit_length()


# Data, bounds and hashes, as in `Parcel`.
_Arrays = tuple[Bytes, Ints, Hashes]


@kernel
def _refill(table: Nodes, shift: int, hashes: Hashes) -> None:
    for node in range(len(hashes)):
        slot = np.int64(hashes[node] >> np.uint64(shift))
        while table[slot] != _EMPTY:
            slot = (slot + 1) & (len(table) - 1)
        table[slot] = node


@kernel
def _same_bytes(own: _Arrays, node: int, given: _Arrays, row: int) -> bool:
    here, there = own[1][node], given[1][row]
    length = given[1][row + 1] - there
    if own[1][node + 1] - here != length:
        return False
    difference = 0
    for index in range(length):
        difference |= own[0][here + index] ^ given[0][there + index]
    return difference == 0


@kernel
def _merge(
    table: Nodes,
    shift: int,
    own: _Arrays,
    count: int,
    given: _Arrays,
    first: int,
    known_new: int,
    nodes: Nodes,
) -> tuple[int, int]:
    """Number the given states from `first` on, up to one that only `==` can place."""
    data, bounds, hashes = own
    given_data, given_bounds, given_hashes = given
    for row in range(first, len(nodes)):
        digest, doubtful = given_hashes[row], False
        slot = np.int64(digest >> np.uint64(shift))
        while table[slot] != _EMPTY:
            if hashes[table[slot]] == digest:
                if _same_bytes(own, table[slot], given, row):
                    break
                doubtful = True
            slot = (slot + 1) & (len(table) - 1)
        if table[slot] == _EMPTY:
            if doubtful and row != known_new:
                return row, count
            length = given_bounds[row + 1] - given_bounds[row]
            for index in range(length):
                data[bounds[count] + index] = given_data[given_bounds[row] + index]
            table[slot], hashes[count], bounds[count + 1] = count, digest, bounds[count] + length
            count += 1
        nodes[row] = table[slot]
    return len(nodes), count

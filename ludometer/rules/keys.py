"""Rows packed into a few words each, and a table that numbers the distinct ones.

Which bits of which columns a game uses is found as it is listed. A bit that turns up late is added
at the end of the key, so the keys that were packed before stay as they are.
"""

from typing import Any, NamedTuple

import numpy as np
from llvmlite import ir
from numba import void
from numba.core import cgutils
from numba.extending import intrinsic
from numpy.typing import NDArray

from ludometer.rules.declarations import SITE
from ludometer.rules.machine import Row, Rows, inline, kernel, mixed
from ludometer.support.arrays import Ints

Keys = NDArray[np.uint64]

_WORD = 64
# The table is asked for this many keys ahead, so that its memory is fetched meanwhile.
_AHEAD = 12


class Packing(NamedTuple):
    """A key begins with its pause. The fields of pause n are `fields[starts[n]:starts[n + 1]]`."""

    words: int
    site_mask: int
    # Pauses × columns: the bits that fields cover.
    covered: NDArray[np.int32]
    starts: Ints
    # The column, the mask of its bits once shifted down, that shift, the key's word and its shift.
    fields: Ints


class Packer:
    def __init__(self, pauses: int, width: int) -> None:
        self._covered, self._site_bits = np.zeros((pauses, width), np.int32), pauses.bit_length()
        self._covered[:, SITE] = -1
        self._fields: list[list[tuple[int, ...]]] = [[] for _ in range(pauses)]
        self._used = [self._site_bits] * pauses

    def cover(self, rows: Rows) -> Packing:
        """A packing that holds these rows, and all before them."""
        seen = np.zeros_like(self._covered)
        np.bitwise_or.at(seen, rows[:, SITE], rows)
        for site, column in np.argwhere(seen & ~self._covered).tolist():
            held, wanted = (int(own[site, column]) % 2**32 for own in (self._covered, seen))
            shift = held.bit_length()
            bits = wanted.bit_length() - shift
            if self._used[site] % _WORD + bits > _WORD:
                self._used[site] += -self._used[site] % _WORD
            self._fields[site].append(
                (column, 2**bits - 1, shift, *divmod(self._used[site], _WORD))
            )
            self._used[site] += bits
            self._covered[site, column] = np.uint32(2 ** (shift + bits) - 1).view(np.int32)
        return Packing(
            -(-max(self._used) // _WORD),
            2**self._site_bits - 1,
            self._covered.copy(),
            np.cumsum([0, *map(len, self._fields)]),
            np.array([own for fields in self._fields for own in fields], np.int64).reshape(-1, 5),
        )


@inline
def pack(packing: Packing, row: Row, key: Keys) -> bool:
    """False if the row has a bit that the packing does not cover. `key` must be 0."""
    site, fields, stray = row[SITE], packing.fields, np.int32(0)
    for column in range(len(row)):
        stray |= row[column] & ~packing.covered[site, column]
    word, bits = 0, np.uint64(site)
    for at in range(packing.starts[site], packing.starts[site + 1]):
        if fields[at, 3] != word:
            key[word], word, bits = bits, fields[at, 3], np.uint64(0)
        bits |= np.uint64(row[fields[at, 0]] >> fields[at, 2] & fields[at, 1]) << np.uint64(
            fields[at, 4]
        )
    key[word] = bits
    return not stray


@inline
def unpack(packing: Packing, key: Keys, row: Row) -> None:
    for column in range(len(row)):
        row[column] = 0
    site, fields = np.int64(key[0]) & packing.site_mask, packing.fields
    row[SITE] = site
    for at in range(packing.starts[site], packing.starts[site + 1]):
        row[fields[at, 0]] |= (
            np.int64(key[fields[at, 3]]) >> fields[at, 4] & fields[at, 1]
        ) << fields[at, 2]


@kernel
def unpack_nodes(packing: Packing, keys: Keys, nodes: Ints, rows: Rows) -> None:
    for at in range(len(nodes)):
        unpack(packing, keys[nodes[at]], rows[at])


@inline
def _home(key: Keys, table: NDArray[np.int32]) -> int:
    """Words of 0 do not count, so that a key has the same home once keys have grown longer."""
    digest = np.uint64(0)
    for word in range(len(key)):
        if key[word]:
            digest = mixed(digest + np.uint64(word), key[word])
    return int(np.int64((digest >> np.uint64(32)) * np.uint64(len(table)) >> np.uint64(32)))


@inline
def _slot(keys: Keys, table: NDArray[np.int32], key: Keys, slot: int) -> int:
    """From its home on: the slot that has a key's node plus 1, or else the empty one for it."""
    while table[slot]:
        differs = np.uint64(0)
        for word in range(len(key)):
            differs |= keys[table[slot] - 1, word] ^ key[word]
        if not differs:
            break
        slot = slot + 1 if slot + 1 < len(table) else 0
    return slot


@intrinsic  # type: ignore[untyped-decorator]
def prefetch(context: Any, array: Any, index: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, given: Any) -> None:
        data, number = context.make_array(array)(context, builder, given[0]).data, ir.IntType(32)
        kind = ir.FunctionType(ir.VoidType(), [cgutils.voidptr_t, number, number, number])
        fetch = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        address = builder.bitcast(builder.gep(data, [given[1]]), cgutils.voidptr_t)
        builder.call(fetch, [address, number(0), number(3), number(1)])

    return void(array, index), generate


@kernel
def number(
    keys: Keys, count: int, table: NDArray[np.int32], given: Keys, nodes: NDArray[np.int32]
) -> int:
    """Give each key its node. New ones follow the first `count` keys. Returns the new count."""
    for at in range(len(given)):
        nodes[at] = _home(given[at], table)
    for at in range(len(given)):
        if at + 2 * _AHEAD < len(given):
            prefetch(table, np.int64(nodes[at + 2 * _AHEAD]))
            prefetch(keys, np.int64(table[nodes[at + _AHEAD]] - 1) * keys.shape[1])
        slot = _slot(keys, table, given[at], nodes[at] + 0)
        if not table[slot]:
            for word in range(keys.shape[1]):
                keys[count, word] = given[at, word]
            count += 1
            table[slot] = count
        nodes[at] = table[slot] - 1
    return count


@kernel
def refill(keys: Keys, table: NDArray[np.int32]) -> None:
    for node in range(len(keys)):
        if node + _AHEAD < len(keys):
            prefetch(table, _home(keys[node + _AHEAD], table))
        slot = _home(keys[node], table)
        while table[slot]:
            slot = slot + 1 if slot + 1 < len(table) else 0
        table[slot] = node + 1


@kernel
def find(
    packing: Packing, keys: Keys, table: NDArray[np.int32], rows: Rows, given: Keys, nodes: Ints
) -> None:
    """Each row's node, or -1. `given` is room for their keys, and must be 0."""
    for at in range(len(rows)):
        fits = pack(packing, rows[at], given[at])
        nodes[at] = table[_slot(keys, table, given[at], _home(given[at], table))] * fits - 1

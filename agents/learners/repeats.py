"""Finding the decisions that look alike, so that a network runs once for each kind.

In a small game a batch of thousands of decisions holds a few hundred different inputs.
"""

import numpy as np
from numpy.typing import NDArray

from ludometer.envs.engines.compiled import compiler
from ludometer.support.arrays import Bools, Floats, Ints, Observations

kernel = compiler()


def find_repeats(seen: Observations, masks: Bools) -> tuple[Ints, Ints]:
    """The first row of each kind, and each row's kind. A kind is one input with one mask."""
    return _find_repeats(np.ascontiguousarray(seen).view(np.uint32), np.ascontiguousarray(masks))


@kernel
def draw_by_kind(chances: Observations, kinds: Ints, draws: Floats) -> Ints:
    """An action for each row, from its kind's `chances` and its own uniform draw."""
    actions = np.zeros(len(kinds), np.int64)
    for row, kind in enumerate(kinds):
        left = draws[row]
        for action in range(chances.shape[1]):
            if chances[kind, action] > 0:
                actions[row] = action
                left -= chances[kind, action]
                if left < 0:
                    break
    return actions


@kernel
def _find_repeats(words: NDArray[np.uint32], masks: Bools) -> tuple[Ints, Ints]:
    bits = int(np.log2(len(words) + 1)) + 2
    table = np.full(1 << bits, -1, np.int32)
    firsts, kinds = np.empty(len(words), np.int64), np.empty(len(words), np.int64)
    salts = np.array([_mix(np.uint64(column + 1)) for column in range(words.shape[1])])
    found = 0
    for row in range(len(words)):
        key = np.uint64(0)
        for column in range(words.shape[1]):
            key += salts[column] * np.uint64(words[row, column])
        slot = np.int64(_mix(key) >> np.uint64(64 - bits))
        while table[slot] >= 0 and not _alike(words, masks, row, firsts[table[slot]]):
            slot = (slot + 1) & (len(table) - 1)
        if table[slot] < 0:
            table[slot], firsts[found] = found, row
            found += 1
        kinds[row] = table[slot]
    return firsts[:found], kinds


@kernel
def _mix(key: np.uint64) -> np.uint64:
    """SplitMix64's finaliser (Steele, Lea and Flood)."""
    key = (key ^ (key >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    key = (key ^ (key >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return key ^ (key >> np.uint64(31))


@kernel
def _alike(words: NDArray[np.uint32], masks: Bools, row: int, other: int) -> bool:
    # With no early exit, these loops are vectorised.
    differs = False
    for column in range(words.shape[1]):
        differs |= words[row, column] != words[other, column]
    for action in range(masks.shape[1]):
        differs |= masks[row, action] != masks[other, action]
    return not differs

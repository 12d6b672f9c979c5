"""Names for the array types used throughout."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Bools = NDArray[np.bool_]
Ints = NDArray[np.int64]
Floats = NDArray[np.float64]
Observations = NDArray[np.float32]

# Game states in an engine's own encoding, one along the first axis.
Codes = NDArray[Any]

# What a resumable object saves: plain numeric arrays, so that loading never needs pickle.
Snapshot = dict[str, NDArray[Any]]


def nest(prefix: str, snapshot: Snapshot) -> Snapshot:
    """File a part's snapshot under `prefix`, to merge it into its owner's."""
    return {f"{prefix}/{key}": array for key, array in snapshot.items()}


def part(prefix: str, snapshot: Snapshot) -> Snapshot:
    """Take back what `nest` filed under `prefix`."""
    start = f"{prefix}/"
    return {key[len(start) :]: array for key, array in snapshot.items() if key.startswith(start)}


def numbered(*keys: Ints) -> Ints:
    """A number from 0 for each distinct combination of these keys, in their sorted order."""
    combined = np.zeros(len(keys[0]), np.int64)
    for key in keys:
        shifted = key - key.min(initial=0)
        combined = np.unique(
            combined * (shifted.max(initial=0) + 1) + shifted, return_inverse=True
        )[1]
    return combined


def firsts(groups: Ints) -> Ints:
    """For each entry, the first entry of its group. Groups are numbered from 0."""
    return np.unique(groups, return_index=True)[1][groups]

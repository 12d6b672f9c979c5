"""Independent, resumable random streams from one seed."""

import json
import zlib

import numpy as np
from numpy.typing import NDArray


def generator(seed: int, *purpose: str | int) -> np.random.Generator:
    """The stream for one purpose. It does not depend on which other streams were used before."""
    key = [zlib.crc32(str(word).encode()) for word in purpose]
    return np.random.default_rng(np.random.SeedSequence(seed, spawn_key=key))


def save_generator(rng: np.random.Generator) -> NDArray[np.uint8]:
    """A generator's state as bytes. It holds 128-bit integers, which no array type does."""
    return np.frombuffer(json.dumps(rng.bit_generator.state).encode(), np.uint8).copy()


def restore_generator(rng: np.random.Generator, saved: NDArray[np.uint8]) -> None:
    """The inverse of `save_generator`."""
    rng.bit_generator.state = json.loads(saved.tobytes())

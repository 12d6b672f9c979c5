"""PyTorch's threads. Left alone it takes one for each core, and they spin while they wait."""

from collections.abc import Iterator
from contextlib import contextmanager

import torch


@contextmanager
def torch_threads(count: int) -> Iterator[None]:
    """Use this many for a while, and then as many as the host program had."""
    usual = _use(count)
    try:
        yield
    finally:
        _use(usual)


def _use(count: int) -> int:
    if (usual := torch.get_num_threads()) != count:  # a change empties oneDNN's caches
        torch.set_num_threads(count)
    return usual

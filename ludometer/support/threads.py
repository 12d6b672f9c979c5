"""Sharing an array's rows among threads. Our kernels and NumPy's copies let go of the GIL.

It is for work in which each row's result depends on that row alone, and so not on the threads.
"""

from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import contextmanager
from contextvars import ContextVar
from itertools import pairwise
from typing import Any, NamedTuple, TypeVar, cast

import numpy as np
from numpy.typing import NDArray

Array = TypeVar("Array", bound=NDArray[Any])

# A share must read or write this much to repay waking a thread.
_LEAST_BYTES = 2**17


class _Team(NamedTuple):
    size: int
    helpers: ThreadPoolExecutor


# A helper thread does not inherit it, and so never waits for another.
_TEAM: ContextVar[_Team | None] = ContextVar("team", default=None)


@contextmanager
def row_threads(count: int) -> Iterator[None]:
    """Within it, this thread shares rows with `count` - 1 others."""
    with ThreadPoolExecutor(max(count - 1, 1)) as helpers:
        before = _TEAM.set(_Team(count, helpers) if count > 1 else None)
        try:
            yield
        finally:
            _TEAM.reset(before)


def row_thread_count() -> int:
    return team.size if (team := _TEAM.get()) else 1


def by_rows(function: Callable[..., Array], *arrays: NDArray[Any]) -> Array:
    """`function(*arrays)`, which has a row for each of theirs."""
    if _TEAM.get() is None:
        return function(*arrays)
    empty = function(*(array[:0] for array in arrays))
    result = np.empty((len(arrays[0]), *empty.shape[1:]), empty.dtype)
    if _shares(result, *arrays) == 1:
        return function(*arrays)
    fill_rows(result, function, *arrays)
    return cast(Array, result)


def fill_rows(result: NDArray[Any], function: Callable[..., Any], *arrays: NDArray[Any]) -> None:
    """`result[:] = function(*arrays)`. Of several errors, the earliest rows' is raised."""

    def fill(start: int, stop: int) -> None:
        result[start:stop] = function(*(array[start:stop] for array in arrays))

    team, shares = _TEAM.get(), _shares(result, *arrays)
    own, *rest = pairwise(len(result) * share // shares for share in range(shares + 1))
    others = [team.helpers.submit(fill, *bounds) for bounds in rest] if team else []
    try:
        fill(*own)
    finally:
        wait(others)
    for other in others:
        other.result()


def _shares(*arrays: NDArray[Any]) -> int:
    worthwhile = sum(array.nbytes for array in arrays) // _LEAST_BYTES
    return max(min(row_thread_count(), worthwhile, len(arrays[0])), 1)

"""Sets of small numbers as the bits of an integer, for use in kernels."""

from typing import Any, Final

import numpy as np
from numba import types
from numba.extending import intrinsic
from numpy.typing import DTypeLike, NDArray

from ludometer.envs.engines.compiled import compiler
from ludometer.support.arrays import Ints

kernel = compiler()

MAX_WIDTH: Final = 32


def _count(typing: Any, members: Any) -> Any:
    """The size of the set."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.ctpop(arguments[0])

    return types.int64(types.int64), generate


def _lowest(typing: Any, members: Any) -> Any:
    """The least member of a set that is not empty."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.cttz(arguments[0], context.get_constant(types.boolean, False))

    return types.int64(types.int64), generate


count = intrinsic(_count)
lowest = intrinsic(_lowest)


def span(first: int, last: int) -> int:
    """The set of the numbers from `first` to `last`. For constants: it is not compiled."""
    return (2 << last) - (1 << first)


def spread(words: Ints, widths: tuple[int, ...], dtype: DTypeLike) -> NDArray[Any]:
    """For each row of `words`, the lowest `widths` bits of each of its words, side by side."""
    flat = np.empty(len(words) * sum(widths) + MAX_WIDTH, dtype)
    _fill(words, widths, flat, MAX_WIDTH)
    return flat[:-MAX_WIDTH].reshape(len(words), sum(widths))


@kernel
def _fill(words: Ints, widths: tuple[int, ...], flat: NDArray[Any], burst: int) -> None:
    """Write a whole `burst` per word, which takes a few vector stores; the next covers the excess.

    Given a constant in place of the argument, Numba would unroll the loop and not vectorise it.
    """
    start = 0
    for row in range(len(words)):
        for column, width in enumerate(widths):
            word = words[row, column]
            for bit in range(burst):
                flat[np.uint64(start + bit)] = np.int32(word >> bit & 1)
            start += width

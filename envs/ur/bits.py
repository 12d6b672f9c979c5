"""Sets of small numbers as the bits of an integer, for use in kernels."""

from typing import Any

from numba import types
from numba.extending import intrinsic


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

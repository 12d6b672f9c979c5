"""Sixteen floats as one value, for use in kernels.

Numba does not vectorise the solver's loops by itself. These are LLVM's portable vector operations,
which become AVX-512, AVX2 or NEON instructions to suit the machine. `+`, `-`, `*` and `/` work
lane by lane. A set of lanes is a bit mask. Arrays of rows must come from `blank_rows`.
"""

import operator
from collections.abc import Callable
from typing import Any, Final

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, lower_builtin, models, register_model, type_callable
from numpy.typing import NDArray

LANES: Final = 16
HALF: Final = LANES // 2
ROW_BYTES: Final = 4 * LANES

Rows = NDArray[np.float32]
# Such values exist only inside kernels.
Lanes = Any

_FLOATS = ir.VectorType(ir.FloatType(), LANES)
_INDEX = ir.IntType(32)


class _LanesType(types.Type):  # type: ignore[misc]
    def __init__(self) -> None:
        super().__init__("Lanes")


@register_model(_LanesType)
class _LanesModel(models.PrimitiveModel):  # type: ignore[misc]
    def __init__(self, manager: Any, numba_type: Any) -> None:
        super().__init__(manager, numba_type, _FLOATS)


_lanes = _LanesType()
_rows = types.float32[:, ::1]


def blank_rows(count: int) -> Rows:
    """Rows of zeros, each on a cache line of its own."""
    spacious = np.zeros((count + 1) * LANES, np.float32)
    skip = -spacious.ctypes.data % ROW_BYTES // spacious.itemsize
    return spacious[skip : skip + count * LANES].reshape(count, LANES)


def _operation(signature: Any) -> Callable[[Callable[..., Any]], Any]:
    """Make a function for kernels from `emit(builder, *arguments)`, which writes its LLVM code.

    An array of rows reaches `emit` as a pointer to its first row.
    """

    def define(emit: Callable[..., Any]) -> Any:
        def generate(context: Any, builder: Any, _: Any, values: Any) -> Any:
            def lower(kind: Any, value: Any) -> Any:
                if kind != _rows:
                    return value
                data = context.make_array(kind)(context, builder, value).data
                return builder.bitcast(data, _FLOATS.as_pointer())

            result = emit(builder, *map(lower, signature.args, values))
            return context.get_dummy_value() if result is None else result

        # Numba reads the number of arguments from the typing function.
        typers = {
            1: lambda typing, a: (signature, generate),
            2: lambda typing, a, b: (signature, generate),
            3: lambda typing, a, b, c: (signature, generate),
            4: lambda typing, a, b, c, d: (signature, generate),
        }
        return intrinsic(typers[len(signature.args)])

    return define


def _shuffle(builder: Any, left: Any, right: Any, picks: list[int]) -> Any:
    return builder.shuffle_vector(left, right, ir.Constant(ir.VectorType(_INDEX, LANES), picks))


@_operation(_lanes(_rows, types.int64))
def load(builder: Any, rows: Any, row: Any) -> Any:
    """One row."""
    return builder.load(builder.gep(rows, [row]), align=ROW_BYTES)


@_operation(types.float32(_rows, types.int64, types.int64))
def number_at(builder: Any, rows: Any, row: Any, lane: Any) -> Any:
    """One lane of one row."""
    numbers = builder.bitcast(builder.gep(rows, [row]), ir.FloatType().as_pointer())
    return builder.load(builder.gep(numbers, [lane]))


@_operation(types.void(_rows, types.int64, _lanes))
def store(builder: Any, rows: Any, row: Any, lanes: Any) -> None:
    """Overwrite one row."""
    builder.store(lanes, builder.gep(rows, [row]), align=ROW_BYTES)


@_operation(types.void(_rows, types.int64))
def prefetch(builder: Any, rows: Any, row: Any) -> None:
    """Start fetching a row that will be needed soon."""
    address = builder.bitcast(builder.gep(rows, [row]), cgutils.voidptr_t)
    kind = ir.FunctionType(ir.VoidType(), [address.type, _INDEX, _INDEX, _INDEX])
    function = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
    for_reading, into_second_level, as_data = _INDEX(0), _INDEX(2), _INDEX(1)
    builder.call(function, [address, for_reading, into_second_level, as_data])


@_operation(_lanes(types.float32))
def splat(builder: Any, number: Any) -> Any:
    """The number in every lane."""
    first = builder.insert_element(_FLOATS(ir.Undefined), number, _INDEX(0))
    return _shuffle(builder, first, first, [0] * LANES)


@_operation(_lanes(_lanes, _lanes))
def maximum(builder: Any, left: Any, right: Any) -> Any:
    """The larger in each lane."""
    return builder.select(builder.fcmp_ordered(">", left, right), left, right)


@_operation(_lanes(_lanes, types.uint16))
def only(builder: Any, lanes: Any, chosen: Any) -> Any:
    """The chosen lanes, and zero in the others."""
    flags = builder.bitcast(chosen, ir.VectorType(ir.IntType(1), LANES))
    return builder.select(flags, lanes, _FLOATS(None))


@_operation(types.uint16(_lanes, _lanes))
def at_least(builder: Any, left: Any, right: Any) -> Any:
    """The set of lanes in which `left` is no less than `right`."""
    return builder.bitcast(builder.fcmp_ordered(">=", left, right), ir.IntType(LANES))


def _transposer(first_lane: int) -> Any:
    """Make `f(source, start, target, to)`, for the squares of rows at `start` and at `to`.

    It negates half of the source's columns, and writes them as those rows of the target. Half a
    square fits in AVX2's registers, and a small tile needs only the first.
    """

    @_operation(types.void(_rows, types.int64, _rows, types.int64))
    def transpose(builder: Any, source: Any, start: Any, target: Any, to: Any) -> None:
        def address(rows: Any, first: Any, row: int) -> Any:
            return builder.gep(rows, [builder.add(first, first.type(row))])

        rows = [builder.load(address(source, start, row), align=ROW_BYTES) for row in range(LANES)]
        # Each round swaps one bit of the row number with the same bit of the lane number.
        for bit in (HALF, 1, 2, 4):
            low = [lane ^ bit | LANES if lane & bit else lane for lane in range(LANES)]
            high = [lane | LANES if lane & bit else lane | bit for lane in range(LANES)]
            rows = [
                _shuffle(
                    builder,
                    rows[row & ~bit],
                    rows[row | bit],
                    high if (first_lane + row) & bit else low,
                )
                for row in range(HALF)
            ]
        for row, lanes in enumerate(rows, first_lane):
            builder.store(builder.fneg(lanes), address(target, to, row), align=ROW_BYTES)

    return transpose


transpose_first_half, transpose_second_half = _transposer(0), _transposer(HALF)


def _define_operator(symbol: Callable[..., Any], instruction: Callable[..., Any]) -> None:
    def result_type(left: Any, right: Any) -> Any:
        return _lanes if left == right == _lanes else None

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return instruction(builder, *values)

    type_callable(symbol)(lambda typing: result_type)
    lower_builtin(symbol, _LanesType, _LanesType)(generate)


_define_operator(operator.add, ir.IRBuilder.fadd)
_define_operator(operator.iadd, ir.IRBuilder.fadd)
_define_operator(operator.sub, ir.IRBuilder.fsub)
_define_operator(operator.mul, ir.IRBuilder.fmul)
_define_operator(operator.truediv, ir.IRBuilder.fdiv)

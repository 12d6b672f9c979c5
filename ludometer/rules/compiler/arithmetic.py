"""Python's arithmetic on numbers, with the bounds of each result."""

import operator
from collections.abc import Callable
from dataclasses import replace
from math import inf, isnan
from typing import Any

from ludometer.rules.compiler import library
from ludometer.rules.compiler.code import LARGEST
from ludometer.rules.compiler.flow import Const, Flow, Value, Word
from ludometer.rules.compiler.types import BOOL, NUMBER, Type, whole
from ludometer.rules.compiler.words import Scalar, Tuple, alike, split, tabulate

Operator = Callable[..., Any]

_OVERFLOW = "a number grows past 2**50"
_EXACT: dict[Operator, str] = {operator.add: "add", operator.sub: "sub", operator.mul: "mul"}
_BITWISE: dict[Operator, str] = {operator.and_: "and", operator.or_: "or", operator.xor: "xor"}
_FRACTIONAL: dict[Operator, str] = {op: f"f{name}" for op, name in _EXACT.items()}
_FRACTIONAL[operator.truediv] = "fdiv"
_DIVIDING = (operator.truediv, operator.floordiv, operator.mod)


def number(flow: Flow, value: Value, what: str = "a number") -> Scalar:
    """The value, which is a bug in the rules unless it is a number."""

    def checked(own: Scalar) -> Value | None:
        if flow.type_of(own).only_numbers:
            return own
        # A member of an IntEnum is a number too.
        found = None if flow.type_of(own).on_heap else tabulate(flow, _index, own)
        return found or flow.fail(f"this needs {what}")

    return split(flow, value.boxed(flow), checked, alike).boxed(flow)


def _index(value: Any) -> int:
    return int(operator.index(value))


def integer(flow: Flow, value: Value) -> Scalar:
    found = number(flow, value, "a whole number")
    if not (type := flow.type_of(found)).fractions:
        return found
    fitted = flow.emit("fit", found, flow.fault("this needs a whole number"))
    assert isinstance(fitted, Word)
    numbers = type.numbers and frozenset(n for n in type.numbers if not isinstance(n, float))
    return flow.typed(fitted.register, replace(type, fractions=False, numbers=numbers))


def bounded(flow: Flow, value: Value, low: float, high: float, message: str) -> Scalar:
    """A whole number that is a bug in the rules unless it lies within these bounds."""
    found = integer(flow, value)
    if low > -inf:
        flow.check(less(flow, Const(int(low)), found, or_equal=True), message)
    if high < inf:
        flow.check(less(flow, found, Const(int(high)), or_equal=True), message)
    return narrowed(flow, found, flow.type_of(found).within(low, high))


def narrowed(flow: Flow, value: Scalar, type: Type) -> Scalar:
    """A register is kept across a pause by its own type, so a loose one is copied."""
    if isinstance(value, Const) or type == value.type:
        return value
    if value.register.type.high - value.register.type.low == inf and type.only_whole:
        return flow.emit("copy", value, type=type)
    return flow.typed(value.register, type)


def less(flow: Flow, left: Scalar, right: Scalar, or_equal: bool = False) -> Scalar:
    one, other = flow.type_of(left), flow.type_of(right)
    if one.fractions or other.fractions:
        return flow.emit("ole" if or_equal else "olt", left, right, type=BOOL)
    if one.high < other.low + or_equal or one.low >= other.high + or_equal:
        return Const(one.high < other.low + or_equal)
    return flow.emit("sle" if or_equal else "slt", left, right, type=BOOL)


def calculate(flow: Flow, op: Operator, left: Scalar, right: Scalar) -> Scalar:
    one, other = flow.type_of(left), flow.type_of(right)
    if op is operator.pow or (isinstance(left, Const) and isinstance(right, Const)):
        found = tabulate(flow, _checked, Const(op), left, right)
        return found or flow.call(library.power, left, integer(flow, right)).boxed(flow)
    if op in _DIVIDING and (other.fractions or other.low <= 0 <= other.high):
        flow.check(right, "this divides by 0")
    if op is operator.truediv or one.fractions or other.fractions:
        return _with_fractions(flow, op, left, right)
    if op in _EXACT:
        return _exactly(flow, op, left, right)
    if op in _BITWISE:
        return flow.emit(_BITWISE[op], left, right, type=_bitwise_type(op, one, other))
    return (_divided if op in _DIVIDING else _shifted)(flow, op, left, right)


def _with_fractions(flow: Flow, op: Operator, left: Scalar, right: Scalar) -> Scalar:
    if op in _FRACTIONAL:
        result = flow.emit(_FRACTIONAL[op], left, right, type=NUMBER)
        flow.check(flow.emit("ole", result, result, type=BOOL), "this gives no number")
        return result
    if op not in _DIVIDING:
        return calculate(flow, op, integer(flow, left), integer(flow, right))
    both = flow.call(library.floored, left, right, flow.emit("frem", left, right, type=NUMBER))
    assert isinstance(both, Tuple)
    return both.items[op is operator.mod].boxed(flow)


def _shifted(flow: Flow, op: Operator, left: Scalar, right: Scalar) -> Scalar:
    count = bounded(flow, right, 0, 49, "a shift must be by 0 to 49 bits")
    one, bits = flow.type_of(left), flow.type_of(count)
    if op is operator.rshift:
        return flow.emit("ashr", left, count, type=whole(min(one.low, 0), max(one.high, 0)))
    power = flow.emit("shl", 1, count, type=whole(2**bits.low, 2**bits.high))
    return _exactly(flow, operator.mul, left, power)


def _checked(op: Operator, left: Any, right: Any) -> Any:
    if op in (operator.pow, operator.lshift) and abs(right) > 1024:
        raise OverflowError(_OVERFLOW)
    result = op(left, right)
    if isinstance(result, complex) or (isinstance(result, int) and abs(result) >= LARGEST):
        raise OverflowError(_OVERFLOW)
    return result


def _exactly(flow: Flow, op: Operator, left: Scalar, right: Scalar) -> Scalar:
    one, other = flow.type_of(left), flow.type_of(right)
    corners = [op(a, b) for a in (one.low, one.high) for b in (other.low, other.high)]
    corners = [0 if op is operator.mul and isnan(own) else own for own in corners]
    low, high = min(c for c in corners if not isnan(c)), max(c for c in corners if not isnan(c))
    if low > -LARGEST and high < LARGEST:
        return flow.emit(_EXACT[op], left, right, type=whole(low, high))
    # A product could pass even 64 bits, and wrap round into range.
    result = flow.emit("fmul" if op is operator.mul else _EXACT[op], left, right)
    type = whole(low if abs(low) < LARGEST else -inf, high if abs(high) < LARGEST else inf)
    return flow.emit("fit", result, flow.fault(_OVERFLOW), type=type)


def _bitwise_type(op: Operator, one: Type, other: Type) -> Type:
    if one.boolean and other.boolean:
        return BOOL
    highs = [own.high for own in (one, other) if own.low >= 0]
    if op is operator.and_ and highs:
        return whole(0, min(highs))
    if len(highs) < 2:
        return whole()
    return whole(0, inf if inf in highs else 2 ** int(max(highs)).bit_length() - 1)


def _divided(flow: Flow, op: Operator, left: Scalar, right: Scalar) -> Scalar:
    """The machine rounds towards 0, and Python rounds down."""
    one, other = flow.type_of(left), flow.type_of(right)
    size = max(-one.low, one.high, 1)
    if op is operator.mod:
        type = whole(min(other.low + 1, 0), max(other.high - 1, 0))
    elif other.low >= 0 and one.low >= 0:
        low = 0 if other.high in (0, inf) else one.low // other.high
        type = whole(low, inf if one.high == inf else one.high // max(other.low, 1))
    else:
        type = whole(-size, size)
    machine = "srem" if op is operator.mod else "sdiv"
    if one.low >= 0 and other.low >= 0:
        return flow.emit(machine, left, right, type=type)
    rest = flow.emit("srem", left, right)
    signs_differ = flow.emit("slt", flow.emit("xor", rest, right), 0)
    off = flow.emit("and", flow.emit("ne", rest, 0), signs_differ)
    if op is operator.mod:
        return flow.emit("add", rest, flow.emit("mul", off, right), type=type)
    return flow.emit("sub", flow.emit("sdiv", left, right), off, type=type)


def rounded(flow: Flow, value: Value, how: str) -> Scalar:
    """To a whole number, by "floor" or by "rint"."""
    found = number(flow, value)
    if flow.type_of(found).only_whole:
        return calculate(flow, operator.add, found, Const(0))
    return flow.emit("fit", flow.emit(how, found), flow.fault(_OVERFLOW))

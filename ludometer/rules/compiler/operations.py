"""Python's operators and protocols on any value: length, items, iteration, truth and comparison."""

import operator
from collections.abc import Callable, Iterable, Mapping, Sequence, Sized
from dataclasses import dataclass
from functools import partial
from itertools import accumulate, chain
from math import inf
from typing import Any

from ludometer.rules.compiler import library
from ludometer.rules.compiler.arithmetic import Operator, bounded, calculate, integer, less
from ludometer.rules.compiler.constants import in_order
from ludometer.rules.compiler.flow import FALSE, TRUE, Const, Flow, Loops, Value, Word
from ludometer.rules.compiler.piles import pile_size
from ludometer.rules.compiler.types import BOOL, RefusalError, Type, whole
from ludometer.rules.compiler.words import (
    Part,
    Scalar,
    Tuple,
    address,
    cell_of,
    gather,
    heap_item,
    heap_length,
    holds_lists,
    kind_of,
    position,
    split,
    tabulate,
)
from ludometer.rules.declarations import Place, Slots

Body = Callable[[Value], object]

_OUT_OF_RANGE = "an index is out of range"
_UNROLLED = 4
_COLLECTIONS = (Mapping, range, tuple, list, set, frozenset)
_FAMILIES = {"slots": "list"} | dict.fromkeys(library.DICTS, "dict")


@dataclass(frozen=True, eq=False)
class Range(Value):
    """A range whose ends are known only in play."""

    start: Scalar
    stop: Scalar
    step: int

    def boxed(self, flow: Flow) -> Scalar:
        return flow.call(list, self).boxed(flow)


@dataclass(eq=False)
class Stream(Value):
    """A generator. Its code is inlined around that of the one loop that reads it."""

    run: Callable[[Body], object]
    loops: Loops
    used: bool = False

    def boxed(self, flow: Flow) -> Scalar:
        raise RefusalError("a generator cannot be kept. Make it a list, with list(...) or [ ].")


def length(flow: Flow, value: Value) -> Scalar:
    def of(own: Value) -> Value | None:
        if isinstance(own, Part):
            return pile_size(flow, own) if kind_of(flow, own) == "pile" else Const(own.axes[0])
        if isinstance(own, Tuple):
            return Const(len(own.items))
        if isinstance(own, Word) and own.type.on_heap:
            return heap_length(flow, own)
        if isinstance(own, Range):
            return length(flow, own.boxed(flow))
        return tabulate(flow, len, own) or flow.fail("this has no length")

    return split(flow, value, of).boxed(flow)


def nth(flow: Flow, value: Value, at: Scalar) -> Value:
    """An item that is known to be there. A dict on the heap gives a pair, and a constant a key."""

    def of(own: Value) -> Value:
        if isinstance(own, Tuple) and isinstance(at, Const):
            return own.items[int(at.value)]
        if isinstance(own, Part):
            size = own.axes[0]
            scaled = calculate(flow, operator.mul, own.index, Const(size)) if own.depth else None
            index = calculate(flow, operator.add, scaled, at) if scaled else at
            return read(flow, Part(own.declaration, own.depth + 1, index))
        word = own.boxed(flow)
        if isinstance(word, Word) and word.type.on_heap:
            return heap_item(flow, word, at)
        return _nth_of_constant(flow, word, at)

    return split(flow, value, of)


def _nth_of_constant(flow: Flow, word: Scalar, at: Scalar) -> Value:
    objects = flow.constants.objects_of(flow.type_of(word))
    if not objects or not all(
        isinstance(own, Iterable) and isinstance(own, Sized) for own in objects
    ):
        flow.fail("this has no items")
    if isinstance(word, Const) and isinstance(word.value, range):
        return gather(flow, at, word.value)
    low, high = max(flow.type_of(at).low, 0), flow.type_of(at).high
    # Only the places that `at` can be, or a pair's first field would get the type of its second.
    parts = [in_order(own)[int(low) : None if high == inf else int(high) + 1] for own in objects]
    starts = [start - int(low) for start in accumulate(map(len, parts), initial=0)]
    start, items = gather(flow, position(flow, word, objects), starts), [*chain(*parts)]
    flow.check(Const(bool(items)), _OUT_OF_RANGE)
    return gather(flow, flow.emit("add", start, at, type=whole(0, len(items) - 1)), items)


def read(flow: Flow, part: Part) -> Value:
    """What a slot holds, once it has all its indices."""
    if part.axes:
        return part
    values = part.declaration.values.listed
    return gather(
        flow, flow.emit("load", part.offset(flow), type=whole(0, len(values) - 1)), values
    )


def write(flow: Flow, part: Part, value: Value) -> None:
    own = part.declaration
    if own.is_pile:
        raise RefusalError(
            f"a pile is not assigned. Change {own.name} with clear, add or move_all."
        )
    if part.axes:
        flow.call(library.fill, part, value)
        return
    place = position(flow, value, own.values.listed)
    flow.check(
        less(flow, Const(-1), place), f"{own.name} is given a value that is not {own.values}"
    )
    flow.do("store", part.offset(flow), place)


def _checked_index(flow: Flow, sequence: Value, key: Value) -> Scalar:
    at, size = integer(flow, key), length(flow, sequence)
    if (type := flow.type_of(at)).low < 0:
        wrapped = calculate(flow, operator.add, at, size)
        high = max(type.high, flow.type_of(size).high - 1)
        negative = less(flow, at, Const(0))
        at = (
            wrapped
            if type.high < 0
            else flow.emit("select", negative, wrapped, at, type=whole(-inf, high))
        )
    flow.check(less(flow, at, size), _OUT_OF_RANGE)
    return bounded(flow, at, 0, flow.type_of(size).high - 1, _OUT_OF_RANGE)


def _all_but_last_index(flow: Flow, part: Part, key: Value) -> tuple[Part, Value]:
    """`board[x, y]` is `board[x][y]`."""
    if kind_of(flow, key) != "tuple":
        return part, key
    *firsts, last = unpack(flow, key, None)
    for first in firsts:
        inner = item(flow, part, first)
        message = f"{part.declaration.name} has fewer indices"
        part = inner if isinstance(inner, Part) else flow.fail(message)
    return part, last


def item(flow: Flow, value: Value, key: Value) -> Value:
    """`value[key]`."""

    def of(own: Value, key: Value) -> Value:
        kind = kind_of(flow, own)
        if kind == "slots":
            assert isinstance(own, Part)
            own, key = _all_but_last_index(flow, own, key)
        elif kind in ("pile", "lazy"):
            own = as_sequence(flow, own)
        elif kind not in ("list", "tuple") or (isinstance(key, Const) and isinstance(own, Scalar)):
            if found := tabulate(flow, operator.getitem, own, key):
                return found
            if kind in (*library.DICTS, "dict of slots"):
                return _value_of(flow, own, key)
            if kind in ("set", "number"):
                flow.fail(f"a {kind} has no order to index")
        return nth(flow, own, _checked_index(flow, own, key))

    return _split_both(flow, value, key, of)


def _value_of(flow: Flow, mapping: Value, key: Value) -> Value:
    """A constant dict is looked up in a table, and any other is searched."""
    if (
        not (isinstance(mapping, Const) and type(mapping.value) is dict)
        or kind_of(flow, mapping) != "dict"
    ):
        return method(flow, mapping, "__getitem__", key)
    place = position(flow, key, list(mapping.value))
    flow.check(less(flow, Const(-1), place), "a key is not in the dict")
    return gather(flow, place, list(mapping.value.values()))


def set_item(flow: Flow, value: Value, key: Value, given: Value) -> None:
    """`value[key] = given`."""

    def of(own: Value, key: Value) -> None:
        if isinstance(own, Part):
            own, key = _all_but_last_index(flow, own, key)
            at = _checked_index(flow, own, key)
            index = calculate(flow, operator.mul, own.index, Const(own.axes[0]))
            index = calculate(flow, operator.add, index, at)
            write(flow, Part(own.declaration, own.depth + 1, index), given)
        elif kind_of(flow, own) == "list":
            put(flow, own, _checked_index(flow, own, key), given)
        else:
            if kind_of(flow, own) != "dict of slots":
                cell_of(flow, own)
            method(flow, own, "__setitem__", key, given)

    _split_both(flow, value, key, of)


def put(flow: Flow, into: Value, at: Value, given: Value) -> None:
    """Replace an item that is known to be there."""
    cell, word = cell_of(flow, into), given.boxed(flow)
    flow.types.store(cell, flow.type_of(word))
    flow.do("poke", address(flow, into, at), word)


def method(flow: Flow, value: Value, name: str, *arguments: Value, **keywords: Value) -> Value:
    """One of the library's, for a value that `split` has given."""
    kind = kind_of(flow, value)
    function = getattr(library.CLASSES.get(kind), name, None)
    if not hasattr(function, "__code__"):
        if name.startswith("_") or kind in ("number", "object"):
            flow.fail(
                f"this cannot be done with {'this value' if kind == 'object' else _named(kind)}"
            )
        known = (own for own in dir(library.CLASSES.get(kind)) if not own.startswith("_"))
        raise RefusalError(f"{_named(kind)} has no method {name} here. It has {', '.join(known)}.")
    return flow.call(function, value, *arguments, **keywords)


def _named(kind: str) -> str:
    return {"slots": "a slot with a shape", "lazy": "a generator or a range"}.get(kind, f"a {kind}")


def as_sequence(flow: Flow, value: Value) -> Value:
    """Something with the same items, which `length` and `nth` take."""

    def of(own: Value) -> Value:
        kind = kind_of(flow, own)
        if kind == "pile":
            return flow.call(library.cards, own)
        is_lazy = kind == "lazy" or (kind in library.DICTS and flow.type_of(own).cell)
        return flow.call(list, own) if is_lazy else own

    return split(flow, value, of)


def iterate(flow: Flow, value: Value, body: Body) -> None:
    if isinstance(value, Stream):
        if value.used or flow.trips_since(value.loops) > 1:
            raise RefusalError(
                "a generator can be read only once, in one place. Loop over it with for, "
                "or make it a list, with list(...)."
            )
        value.used = True
        value.run(body)
    elif isinstance(value, Const) and isinstance(known := value.value, range):
        flow.count(Const(known.start), lambda: Const(known.stop), body, known.step)
    elif isinstance(value, Range):
        flow.count(value.start, lambda: value.stop, body, value.step)
    elif (
        isinstance(value, Word)
        and value.type == Type(cell=value.type.cell)
        and kind_of(flow, value) in library.DICTS
    ):
        flow.count(
            Const(0),
            lambda: length(flow, value),
            lambda at: body(nth(flow, nth(flow, value, at), Const(0))),
        )
    elif not isinstance(value, Scalar | Tuple | Part):
        flow.fail("this has no items")
    else:
        items = as_sequence(flow, value.boxed(flow) if isinstance(value, Tuple) else value)
        flow.count(Const(0), lambda: length(flow, items), lambda at: body(nth(flow, items, at)))


def unpack(flow: Flow, value: Value, count: int | None) -> list[Value]:
    """Exactly `count` items, or as many as it is known to have."""
    items = as_sequence(flow, value)
    size = length(flow, items)
    if count is None and not isinstance(size, Const):
        raise RefusalError(
            "the number of items here must always be the same. Unpack them first, as in "
            "`x, y = place`, or pass the list itself, without *."
        )
    count = int(flow.type_of(size).low) if count is None else count
    flow.check(equals(flow, size, Const(count)), f"this needs exactly {count} values")
    return [nth(flow, items, Const(at)) for at in range(count)]


def truth(flow: Flow, value: Value) -> Scalar:
    def of(own: Value) -> Value | None:
        kind = kind_of(flow, own)
        if kind == "number" and isinstance(own, Word):
            return own if own.type.boolean else negated(flow, equals(flow, own, Const(0)))
        if isinstance(own, Scalar) and not flow.type_of(own).on_heap:
            return tabulate(flow, bool, own)
        if isinstance(own, Scalar | Part | Tuple | Range):
            return less(flow, Const(0), length(flow, own))
        return TRUE

    return split(flow, value, of).boxed(flow)


def negated(flow: Flow, flag: Scalar) -> Scalar:
    return (
        Const(not flag.value) if isinstance(flag, Const) else flow.emit("xor", flag, 1, type=BOOL)
    )


def identical(flow: Flow, left: Value, right: Value) -> Scalar:
    """Whether the two are the same word."""
    left, right = left.boxed(flow), right.boxed(flow)
    if isinstance(left, Const) and isinstance(right, Const):
        return Const(flow.operand(left) == flow.operand(right))
    one, other = flow.type_of(left), flow.type_of(right)
    numbers = max(one.low, other.low) <= min(one.high, other.high) or (
        one.fractions and other.fractions
    )
    if numbers or one.objects & other.objects or (one.on_heap and other.on_heap):
        return flow.emit("eq", left, right, type=BOOL)
    return FALSE


def _split_both(
    flow: Flow, left: Value, right: Value, each: Callable[[Value, Value], Any]
) -> Value:
    return split(flow, left, lambda one: split(flow, right, partial(each, one)))


def equals(flow: Flow, left: Value, right: Value) -> Scalar:
    if isinstance(left, Scalar) and isinstance(right, Scalar):
        types = flow.type_of(left), flow.type_of(right)
        if flow.constants.remembered(("plain", *types), lambda: _are_plain(flow, *types)):
            return identical(flow, left, right)
    return _split_both(flow, left, right, partial(_variants_equal, flow)).boxed(flow)


def _variants_equal(flow: Flow, one: Value, other: Value) -> Value:
    kinds = [_FAMILIES.get(kind, kind) for kind in (kind_of(flow, one), kind_of(flow, other))]
    if sorted(kinds) == ["number", "object"]:
        number, constant = (one, other) if kinds[0] == "number" else (other, one)
        return identical(flow, number, tabulate(flow, _as_compared, constant) or constant)
    if "dict of slots" in kinds:
        raise RefusalError("a dict of slots cannot be compared. Copy it first, with dict(...).")
    if isinstance(one, Range) or isinstance(other, Range):
        raise RefusalError("a range cannot be compared. Make it a list, with list(...).")
    if kinds[0] != kinds[1]:
        return FALSE
    if kinds[0] in ("number", "pile"):
        return identical(flow, one, other)
    in_registers = isinstance(one, Tuple) or isinstance(other, Tuple)
    if not in_registers and (found := tabulate(flow, operator.eq, one, other)):
        return found
    if kinds[0] == "object":
        return identical(flow, one, other)
    sizes = [length(flow, own) for own in (one, other) if kinds[0] in ("tuple", "list")]
    if not (sizes and all(isinstance(own, Const) and own.value <= _UNROLLED for own in sizes)):
        return method(flow, one, "__eq__", other)
    same = identical(flow, *sizes)
    for pair in zip(unpack(flow, one, None), unpack(flow, other, None), strict=False):
        same = calculate(flow, operator.and_, same, equals(flow, *pair))
    return same


def _as_compared(value: Any) -> Any:
    return int(value) if isinstance(value, int) else value


def _are_plain(flow: Flow, one: Type, other: Type) -> bool:
    """Whether values of these types are equal only if they are the same word."""
    objects = flow.constants.objects_of(Type(objects=one.objects | other.objects))
    if one.on_heap or other.on_heap or any(isinstance(own, int | Place) for own in objects):
        return False
    try:
        return len(set(objects)) == len(objects)
    except TypeError:
        return False


def before(flow: Flow, left: Value, right: Value, or_equal: bool = False) -> Scalar:
    """`left < right`, or `left <= right`."""

    def of(one: Value, other: Value) -> Value:
        if kind_of(flow, one) == kind_of(flow, other) == "number":
            return less(flow, one.boxed(flow), other.boxed(flow), or_equal)
        if kind_of(flow, one) in ("number", "object") or (
            isinstance(one, Const) and isinstance(other, Const)
        ):
            found = tabulate(flow, operator.le if or_equal else operator.lt, one, other)
            return found or less(flow, integer(flow, one), integer(flow, other), or_equal)
        return method(flow, one, "_before", other, Const(or_equal))

    return _split_both(flow, left, right, of).boxed(flow)


def contains(flow: Flow, container: Value, member: Value) -> Scalar:
    def of(own: Value) -> Value:
        if isinstance(own, Const) and isinstance(own.value, _COLLECTIONS):
            options = own.value if isinstance(own.value, range) else in_order(own.value)
            if not _has_lists(flow, member, options):
                return less(flow, Const(-1), position(flow, member, options))
        if isinstance(own, Range) and own.step == 1 and flow.type_of(member).only_whole:
            return flow.call(library.between, own.start, member, own.stop)
        found = tabulate(flow, operator.contains, own, member)
        return found or method(flow, own, "__contains__", member)

    return split(flow, container, of).boxed(flow)


def _has_lists(flow: Flow, member: Value, options: Sequence[Any]) -> bool:
    """`position` takes a list for the tuple of its items, and `in` does not."""
    type = flow.type_of(member)
    constants = [*flow.constants.objects_of(type), *(() if isinstance(options, range) else options)]
    return holds_lists(type) or any(isinstance(own, list | Slots) for own in constants)


def binary(flow: Flow, op: Operator, left: Value, right: Value) -> Value:
    def of(one: Value, other: Value) -> Value:
        kinds = kind_of(flow, one), kind_of(flow, other)
        if kinds == ("number", "number"):
            return calculate(flow, op, one.boxed(flow), other.boxed(flow))
        # A new list or set may be changed, so it cannot be a constant.
        if not {*kinds} & {"list", "set", *library.DICTS} and (
            found := tabulate(flow, op, one, other)
        ):
            return found
        if {*kinds} <= {"number", "object"}:
            return calculate(flow, op, integer(flow, one), integer(flow, other))
        one, other = (other, one) if kinds[0] == "number" and op is operator.mul else (one, other)
        return method(flow, one, f"__{op.__name__.strip('_')}__", other)

    return _split_both(flow, left, right, of)

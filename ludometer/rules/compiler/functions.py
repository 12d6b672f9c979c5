"""The built-in functions that the library cannot express, and what it is itself built on."""

import itertools
import math
import operator
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial, reduce
from math import inf
from typing import Any

from ludometer.rules.compiler import library, operations, piles
from ludometer.rules.compiler.arithmetic import bounded, calculate, integer, less, number, rounded
from ludometer.rules.compiler.code import LENGTH, TAG_SHIFT, TUPLE
from ludometer.rules.compiler.flow import NONE, Const, Flow, Value, Word
from ludometer.rules.compiler.operations import Body, Range, Stream, as_sequence, length, nth
from ludometer.rules.compiler.types import NUMBER, RefusalError, Type
from ludometer.rules.compiler.words import (
    Part,
    Scalar,
    append,
    cell_of,
    header,
    kind_of,
    new_list,
    position,
    split,
    tabulate,
    tuple_of,
)

_LONGEST_TUPLE = 64


def constant(value: Value, what: str) -> Any:
    if not isinstance(value, Const):
        raise RefusalError(f"{what} must be a constant.")
    return value.value


def _range(flow: Flow, *ends: Value) -> Value:
    start, stop, step = (Const(0), *ends, Const(1))[len(ends) > 1 :][:3]
    if not isinstance(step, Const) or not step.value:
        raise RefusalError("a range's step must be a constant other than 0. Use a while loop.")
    return Range(integer(flow, start), integer(flow, stop), int(step.value))


def _tuple(flow: Flow, items: Value) -> Value:
    listed = flow.call(list, items)
    cell = cell_of(flow, listed)
    message = f"a tuple has more than {_LONGEST_TUPLE} items. Use a list"
    longest = flow.type_of(bounded(flow, length(flow, listed), 0, _LONGEST_TUPLE, message)).high
    place = flow.emit("and", listed, (1 << TAG_SHIFT) - 1)
    return flow.emit("or", place, TUPLE, type=Type(fields=(cell.element,) * int(longest)))


def _sum(flow: Flow, items: Value, start: Value = Const(0)) -> Value:  # noqa: B008
    """The library could add up, but would not know the bounds of the total."""
    total, outside, low, high = ("sum", flow.key("sum")), flow.loops, 0.0, 0.0
    flow.variables[total] = start
    flow.memory.counters.add(total)

    def add(item: Value) -> None:
        nonlocal low, high
        type, trips = flow.type_of(item := item.boxed(flow)), flow.trips_since(outside)
        type = type if type.only_whole else NUMBER
        low += trips * type.low if type.low < 0 else 0
        high += trips * type.high if type.high > 0 else 0
        flow.variables[total] = operations.binary(
            flow, operator.add, flow.read(flow.variables[total]), item
        )

    operations.iterate(flow, items, add)
    result, first = flow.read(flow.variables.pop(total)), flow.type_of(start)
    if not (isinstance(result, Word) and result.type.only_whole):
        return result
    low, high = (
        end if abs(end) == inf else int(end) for end in (low + first.low, high + first.high)
    )
    return flow.emit("copy", result, type=replace(result.type.within(low, high), boolean=False))


def _zip(flow: Flow, *lists: Value, strict: Value = NONE) -> Value:
    is_strict = constant(strict, "strict")
    # A generator may never end, as in zip(cycle(players), cards).
    match lists:
        case Stream() as first, second if not is_strict:
            return flow.call(library.zip_from_generator, first, as_sequence(flow, second))
        case first, Stream() as second if not is_strict:
            return flow.call(library.zip_with_generator, as_sequence(flow, first), second)
    listed = [as_sequence(flow, own) for own in lists]

    def shortest() -> Value:
        sizes: list[Value] = [length(flow, own) for own in listed]
        return reduce(partial(flow.call, min), sizes)

    def run(body: Body) -> None:
        for own in listed[1:] if is_strict else ():
            same = operations.equals(flow, length(flow, listed[0]), length(flow, own))
            flow.check(same, "zip is given lists of unequal lengths")
        flow.count(Const(0), shortest, lambda at: body(_items_at(flow, listed, [at] * len(listed))))

    return Stream(run, flow.loops)


def _items_at(flow: Flow, lists: Sequence[Value], places: Sequence[Scalar]) -> Value:
    return tuple_of([_nth(flow, own, at) for own, at in zip(lists, places, strict=True)])


def _places(flow: Flow, items: Value) -> Value:
    """Like `range(len(items))`, but it follows a list that grows or shrinks meanwhile."""
    return Stream(partial(flow.count, Const(0), partial(length, flow, items)), flow.loops)


def _refuse(flow: Flow, message: Const) -> None:
    raise RefusalError(message.value)


def _picks(
    flow: Flow,
    lists: Sequence[Value],
    first: Callable[[list[Scalar]], Scalar],
    distinct: bool = False,
) -> Value:
    """An item from each list, by nested loops that begin where `first` says."""

    def run(body: Body, places: list[Scalar]) -> None:
        if len(places) == len(lists):
            body(_items_at(flow, lists, places))
            return

        def deeper(at: Any) -> None:
            taken = operations.contains(flow, tuple_of(places if distinct else []), at)
            flow.branch(taken, lambda: None, lambda: run(body, [*places, at]))

        flow.count(first(places), lambda: length(flow, lists[len(places)]), deeper)

    return Stream(lambda body: run(body, []), flow.loops)


def _product(flow: Flow, *lists: Value, repeat: Value = Const(1)) -> Value:  # noqa: B008
    listed = [flow.call(library.snapshot, own) for own in lists] * constant(repeat, "repeat")
    return _picks(flow, listed, lambda _: Const(0))


def _combinations(gap: int | None) -> Callable[..., Value]:
    """Each place comes at least `gap` after the last, or with None anywhere that is not taken."""

    def combinations(flow: Flow, items: Value, size: Value = NONE) -> Value:
        listed = flow.call(library.snapshot, items)
        size = length(flow, listed) if size is NONE and gap is None else size

        def first(places: list[Scalar]) -> Scalar:
            if gap is None or not places:
                return Const(0)
            return calculate(flow, operator.add, places[-1], Const(gap))

        def of_size(own: Value, body: Body) -> None:
            picks = _picks(flow, [listed] * constant(own, "the size"), first, distinct=gap is None)
            operations.iterate(flow, picks, body)

        return Stream(
            lambda body: each_value(flow, size, lambda own: of_size(own, body)), flow.loops
        )

    return combinations


def each_value(flow: Flow, value: Value, each: Callable[[Any], Value | None]) -> Value:
    """Do `each` in a branch of its own for every constant that the value may be."""
    if isinstance(value, Const):
        return each(value) or NONE
    value, paths = value.boxed(flow), list[Any]()
    values = flow.constants.values_of(flow.type_of(value), 256)
    if values is None:
        raise RefusalError("this must be one of a few constants. Write a branch for each.")
    for own in values:
        yes, no = flow.fork(operations.identical(flow, value, Const(own)))
        paths += flow.follow(yes, lambda own=own: each(Const(own)))  # type: ignore[misc]
        if not no:
            return flow.join(paths)
        flow.join(no)
    flow.follow([flow.leave()], lambda: flow.fail("play should never get here"))
    return flow.join(paths)


def _isinstance(flow: Flow, value: Value, types: Value) -> Value:
    def of(own: Value) -> Value | None:
        if found := tabulate(flow, isinstance, own, types):
            return found
        python = library.PYTHON_TYPES.get(kind_of(flow, own), object)
        python = range if isinstance(own, Range) else python
        return Const(issubclass(python, constant(types, "the type")))

    return split(flow, value, of)


def _sqrt(flow: Flow, value: Value) -> Value:
    value = number(flow, value)
    flow.check(less(flow, Const(0), value, or_equal=True), "a root of less than 0")
    return flow.emit("sqrt", value, type=NUMBER)


def _shorten(flow: Flow, items: Value, size: Value) -> None:
    cell_of(flow, items)
    flow.do("poke", header(flow, items, LENGTH), size)


def _pairs(flow: Flow, mapping: Value) -> Value:
    return tabulate(flow, _items_of, mapping) or mapping


def _items_of(mapping: Any) -> Any:
    return mapping.items()


def _nth(flow: Flow, items: Value, at: Value) -> Value:
    """The library knows that the place is in range, though its type may not show it."""
    at, size = at.boxed(flow), flow.type_of(length(flow, items)).high
    return nth(flow, items, bounded(flow, at, 0, size - 1, "an index is out of range"))


def _of_pile(work: Callable[..., Value | None]) -> Callable[..., Value]:
    def with_pile(flow: Flow, pile: Value, *arguments: Value) -> Value:
        return on_pile(flow, pile, lambda own: work(flow, own, *arguments))

    return with_pile


def on_pile(flow: Flow, value: Value, each: Callable[[Part], Value | None]) -> Value:
    """Do `each` for every declaration of a pile that the value may be."""
    message = "this needs a pile. Where each player has one, say whose, as in self.hand[player]"
    return split(
        flow, value, lambda own: each(own) if kind_of(flow, own) == "pile" else flow.fail(message)
    )


# Each takes the flow, and then the function's own arguments.
FUNCTIONS: dict[Any, Callable[..., Value | None]] = {
    len: length,
    bool: operations.truth,
    range: _range,
    tuple: _tuple,
    sum: _sum,
    zip: _zip,
    isinstance: _isinstance,
    itertools.product: _product,
    itertools.combinations: _combinations(1),
    itertools.combinations_with_replacement: _combinations(0),
    itertools.permutations: _combinations(None),
    math.sqrt: _sqrt,
}
INTRINSICS: dict[Any, Callable[..., Value | None]] = {
    library.new: lambda flow, kind: new_list(flow, kind.value),
    library.size: length,
    library.nth: _nth,
    library.put: operations.put,
    library.push: append,
    library.shorten: _shorten,
    library.indexable: as_sequence,
    library.pairs: _pairs,
    library.places: _places,
    library.refuse: _refuse,
    library.read: lambda flow, slot: split(flow, slot, partial(operations.read, flow)),
    library.write: lambda flow, slot, value: split(
        flow, slot, lambda part: operations.write(flow, part, value)
    ),
    library.kind: lambda flow, value: split(flow, value, lambda own: Const(kind_of(flow, own))),
    library.rounded: lambda flow, value, how: rounded(flow, value, how.value),
    library.kinds: _of_pile(lambda flow, pile: Const(pile.declaration.values.listed)),
    library.place_of: _of_pile(
        lambda flow, pile, kind: position(flow, kind, pile.declaration.values.listed)
    ),
    library.held: _of_pile(piles.held),
    library.change: _of_pile(
        lambda flow, pile, at, more: piles.change(flow, pile, at, integer(flow, more))
    ),
    library.mint: _of_pile(piles.mint),
}

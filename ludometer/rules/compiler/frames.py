"""Keeping local variables in the row across a pause.

Only those that are still to be read are kept. All else is 0, so equal positions have equal rows.
"""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from ludometer.rules.compiler.arithmetic import bounded
from ludometer.rules.compiler.code import RESTORED, ROOM
from ludometer.rules.compiler.flow import Const, Flow, Value, Word
from ludometer.rules.compiler.functions import each_value
from ludometer.rules.compiler.types import BOOL, NUMBER, Type, whole
from ludometer.rules.compiler.words import (
    Scalar,
    alike,
    empty_on_heap,
    gather,
    header,
    heap_item,
    heap_length,
    position,
    push,
    split,
    variants,
)

_WIDEST = 2**30
# A list that is known to be no longer than the first is kept whole. Any other must fit the second.
_LONGEST_KNOWN, _LONGEST_OTHER = 256, 64


class Column(NamedTuple):
    """It holds a place among `values`, or any number if they are None.

    A fraction takes two columns, of which the second has no values at all.
    An item of a list is there only while the column `length` places earlier is above `place`.
    """

    values: Sequence[Any] | None
    length: int = 0
    place: int = 0


def _variants(flow: Flow, type: Type) -> list[Type]:
    return variants(flow, type, alike)


def _items(type: Type) -> list[Type]:
    """The types of a list's or a tuple's items, as many as are kept."""
    if not type.cell:
        return list(type.fields or ())
    cell = type.cell.root
    return [cell.element] * int(cell.longest if cell.longest <= _LONGEST_KNOWN else _LONGEST_OTHER)


def columns(flow: Flow, type: Type) -> list[Column]:
    """If a value may be of several kinds, the first column says which."""
    parts = _variants(flow, type)
    if len(parts) != 1:
        kinds = [Column(tuple(map(str, range(len(parts)))))] if parts else []
        return kinds + [column for part in parts for column in columns(flow, part)]
    if not type.on_heap:
        values = flow.constants.values_of(type, _WIDEST)
        return [Column(values), *[Column(())] * (values is None and type.fractions)]
    kept = [Column(range(len(_items(type)) + 1))]
    for place, item in enumerate(_items(type)):
        inner = enumerate(columns(flow, item), len(kept))
        kept += [own if own.length else Column(own.values, back, place) for back, own in inner]
    return kept + [Column(None)] * _may_be_shared(type)


def _may_be_shared(type: Type) -> bool:
    """A list that changes must come back as one list, however many names it has.

    It is kept once. Under its other names, a last column says where that is.
    """
    return bool(type.cell and type.cell.root.mutated)


def save(flow: Flow, value: Scalar, type: Type, at: Value) -> None:
    parts = _variants(flow, type)
    if len(parts) > 1:
        starts = _starts(flow, parts)

        def of(own: Scalar) -> None:
            number = [_kind(part) for part in parts].index(_kind(flow.type_of(own)))
            flow.do("store", at, number)
            save(flow, own, parts[number], flow.emit("add", at, starts[number]))

        split(flow, value, of, alike)
    elif type.on_heap:
        assert isinstance(value, Word)
        (_save_once if _may_be_shared(type) else _save_items)(flow, value, type, at)
    elif (values := flow.constants.values_of(type, _WIDEST)) is not None:
        flow.do("store", at, position(flow, value, values))
    elif type.fractions:
        flow.do("store", at, value)
        flow.do("store", flow.emit("add", at, 1), flow.emit("ashr", value, 32))
    else:
        flow.do("store", at, bounded(flow, value, -_WIDEST, _WIDEST, "a variable grows past 2**30"))


def _kind(type: Type) -> tuple[bool, ...]:
    return bool(type.objects), type.cell is not None, type.fields is not None


def _starts(flow: Flow, types: Sequence[Type]) -> list[int]:
    """Where each begins, after one column that says which it is or how many there are."""
    starts = [1]
    for type in types:
        starts.append(starts[-1] + len(columns(flow, type)))
    return starts


def _save_once(flow: Flow, word: Word, type: Type, at: Value) -> None:
    """The heap is done with, so a list's room can be overwritten to say where it was kept."""
    field, last = header(flow, word, ROOM), flow.emit("add", at, len(columns(flow, type)) - 1)
    room = flow.emit("peek", field)

    def first_time() -> None:
        flow.do("poke", field, flow.emit("sub", 0, at))
        _save_items(flow, word, type, at)

    is_kept = flow.emit("slt", room, 0, type=BOOL)
    flow.branch(is_kept, lambda: flow.do("store", last, flow.emit("sub", 0, room)), first_time)


def _save_items(flow: Flow, word: Word, type: Type, at: Value) -> None:
    def save_item(place: Scalar, own: Type, column: Value) -> None:
        save(flow, heap_item(flow, word, place), own, column)

    most = len(_items(type))
    message = f"a list of over {most} items is kept across this pause. Use a pile or a slot"
    flow.do("store", at, length := bounded(flow, heap_length(flow, word), 0, most, message))
    _each_item(flow, type, length, at, save_item)


def _restore_once(flow: Flow, type: Type, at: Value) -> Value:
    def first_time() -> Value:
        word = _restore_items(flow, type, at)
        flow.do("poke", flow.emit("add", at, RESTORED), word)
        return word

    def again() -> Value:
        return flow.emit("peek", flow.emit("add", kept_at, RESTORED), type=type)

    kept_at = flow.emit("load", flow.emit("add", at, len(columns(flow, type)) - 1))
    return flow.branch(flow.emit("ne", kept_at, 0, type=BOOL), again, first_time)


def _restore_items(flow: Flow, type: Type, at: Value) -> Value:
    def restore_item(place: Scalar, own: Type, column: Value) -> None:
        push(flow, word, restore(flow, own, column))

    word = empty_on_heap(flow, type)
    length = flow.emit("load", at, type=whole(0, len(_items(type))))
    _each_item(flow, type, length, at, restore_item)
    return word


def _each_item(
    flow: Flow, type: Type, length: Scalar, at: Value, work: Callable[[Scalar, Type, Value], None]
) -> None:
    """Give `work` each item's place, its type and its first column."""
    items = _items(type)
    if type.cell and items:
        width, first = len(columns(flow, items[0])), flow.emit("add", at, 1)
        flow.count(
            Const(0),
            lambda: length,
            lambda place: work(
                place, items[0], flow.emit("add", first, flow.emit("mul", place, width))
            ),
        )
        return
    for place, (own, start) in enumerate(zip(items, _starts(flow, items), strict=False)):
        there = flow.emit("slt", place, length, type=BOOL)
        flow.branch(there, lambda: work(Const(place), own, flow.emit("add", at, start)))  # noqa: B023


def restore(flow: Flow, type: Type, at: Value) -> Value:
    parts = _variants(flow, type)
    if len(parts) > 1:
        which, starts = flow.emit("load", at, type=whole(0, len(parts) - 1)), _starts(flow, parts)
        return each_value(
            flow,
            which,
            lambda own: restore(flow, parts[own.value], flow.emit("add", at, starts[own.value])),
        )
    if type.on_heap:
        return (_restore_once if _may_be_shared(type) else _restore_items)(flow, type, at)
    if (values := flow.constants.values_of(type, _WIDEST)) is not None:
        return gather(flow, flow.emit("load", at, type=whole(0, len(values) - 1)), values)
    if not type.fractions:
        return flow.emit("load", at)
    low, high = flow.emit("load", at), flow.emit("load", flow.emit("add", at, 1))
    return flow.emit(
        "or", flow.emit("and", low, 2**32 - 1), flow.emit("shl", high, 32), type=NUMBER
    )

"""The constants that play can meet, each known by one word."""

import struct
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from dataclasses import replace
from itertools import product
from math import prod
from typing import Any

import numpy as np

from ludometer.rules.compiler.code import LARGEST, OBJECT
from ludometer.rules.compiler.types import NOTHING, RefusalError, Type
from ludometer.rules.declarations import Place


def as_number(value: Any) -> float | None:
    """The plain number that a constant is, if it is one. 2.0 is 2, as it is in play."""
    value = value.item() if isinstance(value, np.generic) else value
    if type(value) is float and value.is_integer() and abs(value) < LARGEST:
        return int(value)
    return value if type(value) in (int, bool, float) else None


def in_order(values: Iterable[Any]) -> list[Any]:
    """The items of a constant. A set's own order would differ from one process to the next."""
    if not isinstance(values, set | frozenset):
        return list(values)
    return sorted(values, key=lambda v: (0, v, "") if as_number(v) is not None else (1, 0, repr(v)))


class Constants:
    def __init__(self) -> None:
        self.objects: list[Any] = []
        self._numbers: dict[Hashable, int] = {}
        # By `id`, with the object itself so that no other can take that id.
        self._known: dict[int, tuple[Any, int]] = {}
        self._answers: dict[Hashable, Any] = {}

    def number(self, value: Any) -> int:
        """An object's number. Equal constants of one type share it."""
        if id(value) not in self._known:
            number = self._numbers.setdefault(self._key(value), len(self.objects))
            if number == len(self.objects):
                self.objects.append(value)
            self._known[id(value)] = value, number
        return self._known[id(value)][1]

    def _key(self, value: Any) -> Any:
        if isinstance(value, Place):
            return type(value), value.declaration, value.indices
        if isinstance(value, Mapping):
            return type(value), self._key(list(value.items()))
        if isinstance(value, list | tuple | set | frozenset | np.ndarray):
            return type(value), *map(self._key, in_order(value))
        try:
            return type(value), value, hash(value)
        except TypeError:
            return id(value)

    def word(self, value: Any) -> int:
        if (number := as_number(value)) is None:
            return OBJECT + self.number(value)
        if isinstance(number, float):
            return int(struct.unpack("q", struct.pack("d", number))[0])
        if abs(number) >= LARGEST:
            raise RefusalError(f"{number} is too large. Whole numbers go up to 2**50.")
        return int(number)

    def type_of(self, value: Any) -> Type:
        if (number := as_number(value)) is None:
            return Type(objects=frozenset({self.number(value)}))
        if isinstance(number, float):
            return Type(fractions=True, numbers=frozenset({number}), boolean=False)
        whole = int(number)
        return Type(whole, whole, False, frozenset({whole}), isinstance(number, bool))

    def type_of_any(self, values: Iterable[Any]) -> Type:
        if isinstance(values, range) and values and (abs(values.step) == 1 or len(values) > 4096):
            low, high = sorted((values[0], values[-1]))
            return Type(low, high, numbers=None, boolean=False)
        pairs = [(value, as_number(value)) for value in values]
        numbers = [number for _, number in pairs if number is not None]
        whole = [int(number) for number in numbers if not isinstance(number, float)]
        return replace(
            Type(min(whole), max(whole)) if whole else NOTHING,
            fractions=len(whole) < len(numbers),
            numbers=frozenset(n if isinstance(n, float) else int(n) for n in numbers),
            boolean=all(isinstance(number, bool) for number in numbers),
            objects=frozenset(self.number(value) for value, number in pairs if number is None),
        )

    def only_value(self, type: Type) -> list[Any]:
        """The one value of a type that has only one, or else nothing."""
        if type.low < type.high or len(type.objects) > 1 or type.on_heap:
            return []
        values = self.values_of(type, most=1)
        return list(values) if values else []

    def objects_of(self, type: Type) -> list[Any]:
        return [self.objects[number] for number in sorted(type.objects)]

    def values_of(self, type: Type, most: int) -> Sequence[Any] | None:
        """All that a type may be, unless that is more than `most`. A list is given as a tuple."""
        numbers: Sequence[Any]
        if type.numbers is not None:
            numbers = sorted(type.numbers)
        elif type.fractions or type.high - type.low >= most:
            return None
        else:
            numbers = range(int(type.low), int(type.high) + 1) if type.has_numbers else ()
        numbers = list(map(bool, numbers)) if type.boolean else numbers
        if type.only_numbers:
            return numbers if len(numbers) <= most else None
        values = [*numbers, *self.objects_of(type)]
        shapes = [] if type.fields is None else [(type.fields, type.shortest)]
        if type.cell:
            cell = type.cell.root
            if cell.kind != "list" or cell.longest > 16:
                return None
            shapes.append(((cell.element,) * int(cell.longest), 0))
        for fields, shortest in shapes:
            parts = [self.values_of(own, most) for own in fields]
            known = [part for part in parts if part is not None]
            if len(known) < len(parts) or prod(map(len, known)) > most:
                return None
            values += [
                v for size in range(shortest, len(known) + 1) for v in product(*known[:size])
            ]
        return values if len(values) <= most else None

    def remembered(self, key: Hashable, work: Callable[[], Any]) -> Any:
        """Tables are asked for again in every walk."""
        if key not in self._answers:
            self._answers[key] = work()
        return self._answers[key]

"""Noticing that a rule changed a state in place, at any depth inside it."""

from array import array
from collections import deque
from dataclasses import fields, is_dataclass
from enum import Enum
from functools import cached_property, lru_cache
from types import FunctionType, MemberDescriptorType, ModuleType
from typing import Any

import numpy as np

from ludometer.game import State

_ATOMS: frozenset[type] = frozenset({int, bool, float, str, bytes, type(None)})
_FIXED = (tuple, frozenset)


class Unchanging:
    """A base for the states of our own adapters, which need no watching."""

    __slots__ = ()


_CONSTANTS = (int, float, str, bytes, Enum, type, FunctionType, ModuleType, np.generic, Unchanging)


class _Attributes(dict[str, Any]):
    """What an object held."""


class Imprint:
    """What a state held at one moment."""

    __slots__ = ("_contents", "_hash", "_state")

    def __init__(self, state: State) -> None:
        self._state, self._hash = state, hash(state)
        self._contents = _contents(state, ())

    def is_outdated(self) -> bool:
        """Whether the state has changed since. Filling a private cache is no change."""
        now = _contents(self._state, ())
        return hash(self._state) != self._hash or _differs(self._contents, now)


def can_change(value: State) -> bool:
    """False for numbers, text and enums, and tuples, frozensets and frozen dataclasses of those."""
    if type(value) is tuple and _ATOMS.issuperset(map(type, value)):
        return False
    parts: list[Any] = [value]
    opened = set()
    for part in parts:
        kind: type = type(part)
        if kind in _ATOMS:
            continue
        if kind is tuple or (isinstance(part, _FIXED) and not getattr(part, "__dict__", None)):
            if not _ATOMS.issuperset(map(type, part)):
                parts += part
        elif not (isinstance(part, _CONSTANTS) or id(part) in opened):
            if not (names := _frozen_fields(kind)):
                return True
            opened.add(id(part))
            parts += [getattr(part, name, None) for name in names]
    return False


@lru_cache(256)
def _frozen_fields(kind: type) -> list[str]:
    frozen = is_dataclass(kind) and kind.__dataclass_params__.frozen  # type: ignore[attr-defined]
    return [field.name for field in fields(kind)] if frozen else []


def _contents(value: Any, outer: tuple[int, ...]) -> Any:
    """A deep copy as plain data. `outer` holds the ids of the values that contain this one."""
    if not can_change(value):
        return value
    # A state may point back to itself, or to its game, whose own caches are no part of it.
    if id(value) in outer or hasattr(value, "num_actions"):
        return id(value)
    outer = (*outer, id(value))
    if isinstance(value, np.ndarray | bytearray | array):
        return np.asarray(value).tobytes()
    if isinstance(value, dict):
        return {key: _contents(item, outer) for key, item in value.items()}
    held = _Attributes()
    if isinstance(value, tuple | list | deque | set | frozenset):
        flat = _ATOMS.issuperset(map(type, value))
        items = list(value) if flat else [_contents(item, outer) for item in value]
        if not getattr(value, "__dict__", None):
            return items
        held[""] = items
    slots, cached = _layout(value.__class__)
    for name in (*slots, *getattr(value, "__dict__", ())):
        if name not in cached:
            held[name] = _contents(getattr(value, name, None), outer)
    return held


@lru_cache(256)
def _layout(kind: type) -> tuple[list[str], set[str]]:
    """A class's slots and its cached properties."""
    members = [member for base in kind.__mro__ for member in vars(base).items()]
    return (
        [name for name, member in members if isinstance(member, MemberDescriptorType)],
        {name for name, member in members if isinstance(member, cached_property)},
    )


def _differs(before: Any, now: Any) -> bool:
    if before is now or before == now:
        return False
    if isinstance(before, _Attributes) and isinstance(now, _Attributes):
        return any(
            _differs(before.get(name), now.get(name))
            and not (name.startswith("_") and _is_filled(before.get(name), now.get(name)))
            for name in before | now
        )
    if isinstance(before, list) and isinstance(now, list) and len(before) == len(now):
        return any(map(_differs, before, now))
    return True


def _is_filled(before: Any, now: Any) -> bool:
    return before is None or (type(before) is type(now) is dict and before.items() <= now.items())

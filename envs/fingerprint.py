"""Noticing that a user's game object has changed since it was solved."""

import hashlib
from collections.abc import Iterator
from inspect import getattr_static, isroutine
from types import MemberDescriptorType, ModuleType

import numpy as np


def fingerprint(game: object) -> bytes:
    """A digest of all that the game's attributes hold, its class's included, at any depth.

    `repr` would not do: it shows no more of a plain object than its address, and abridges arrays.
    """
    digest = hashlib.sha256()
    waiting = [game]
    # By id: when each was opened, and the object, held so that no other can take its id.
    opened: dict[int, tuple[int, object]] = {}
    while waiting:
        value = waiting.pop()
        if isinstance(value, np.ndarray):
            digest.update(repr(value.shape).encode() + value.tobytes())
        elif not _has_parts(value):
            digest.update(f"{value!r},".encode())
        elif id(value) in opened:
            digest.update(f"again {opened[id(value)][0]},".encode())
        else:
            opened[id(value)] = len(opened), value
            parts = list(_parts(value))
            digest.update(f"{id(type(value))} of {len(parts)},".encode())
            waiting += parts
    return digest.digest()


def _has_parts(value: object) -> bool:
    if isinstance(value, dict | list | tuple):
        return True
    if isinstance(value, int | float | str | type | ModuleType) or isroutine(value):
        return False
    return hasattr(value, "__dict__") or hasattr(value, "__slots__")


def _parts(value: object) -> Iterator[object]:
    if isinstance(value, dict):
        yield from (*value, *value.values())
    elif isinstance(value, list | tuple):
        yield from value
    else:
        for name in dir(value):
            if not name.startswith("__"):
                # Statically, so that no property is run.
                member = getattr_static(value, name, None)
                is_slot = isinstance(member, MemberDescriptorType)
                yield from (name, getattr(value, name, None) if is_slot else member)

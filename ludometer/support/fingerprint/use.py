"""What an object's work reaches: which of its values are only caches, and which files it names."""

import re
from collections.abc import Collection, MutableMapping, MutableSequence, MutableSet
from pathlib import Path, PurePath
from types import FunctionType, ModuleType

import numpy as np

from ludometer.support.fingerprint.data_files import Mentions, is_spelt, only_writes
from ludometer.support.fingerprint.functions import Change, facts_of
from ludometer.support.fingerprint.objects import ATOMS, Reader

_CONSTRUCTORS = ("__init__", "__post_init__", "__new__")
_CACHE_NAME = re.compile(r"^_|cache|memo", re.IGNORECASE)
_REFLECTION = frozenset(
    ("getattr", "attrgetter", "vars", "__dict__", "asdict", "astuple", "format")
)
_CONTAINERS = (MutableMapping, MutableSequence, MutableSet, np.ndarray)
_ANY_CLASS = ""


class Use:
    """Follows `root` from the members called `entries`, through each name that its code mentions.

    A constructor or a setter is not reached, so a table that one fills is not taken for a cache.
    """

    def __init__(self, reader: Reader, root: object, entries: Collection[str]) -> None:
        self._reader, self._root = reader, root
        self._kinds = (root if isinstance(root, type) else type(root)).__mro__
        # Whether each changed name is assigned. Its scope is an object's id, or a class's name.
        self._changes: dict[tuple[int | str, str], bool] = {}
        # The ids of the containers that are filled, which may have other names elsewhere.
        self._filled: set[int] = set()
        # Once to find the caches, and again without what play has put in them.
        for _ in range(2):
            self._names, self._strings, self._folders = set(entries), set[str](), set[Path]()
            self._walk()

    def _walk(self) -> None:
        waiting, seen = [self._root], set()
        members: dict[str, list[object]] = {}  # the owners of each name that is not yet reached
        while waiting:
            value = waiting.pop()
            if isinstance(value, str | PurePath):
                self._strings.add(str(value))
            if type(value) is tuple and id(value) not in seen:  # most of a large table
                seen.add(id(value))
                waiting += value
            elif type(value) not in ATOMS and id(value) not in seen:
                seen.add(id(value))
                parts = self._reader.parts(value)
                waiting += (*parts.ordered, *parts.unordered)
                if isinstance(value, FunctionType) and self._reader.is_users(value):
                    waiting += self._follow(value)
                else:
                    for name in parts.named:
                        members.setdefault(name, []).append(value)
            if not waiting:
                waiting = [
                    self._reader.parts(owner).named[name]
                    for name in [name for name in members if self._is_reached(name)]
                    for owner in members.pop(name)
                    if not self._is_cache(owner, name) and not self._is_setup(owner, name)
                ]

    def _is_reached(self, name: str) -> bool:
        # As in `getattr(self, card.effect)` and `getattr(self, f"play_{card}")`.
        spelt = "getattr" in self._names and is_spelt(name, self._strings)
        return spelt or name in self._names or name.startswith("__")

    def _is_setup(self, owner: object, name: str) -> bool:
        is_made = not isinstance(self._root, type)
        return is_made and name in _CONSTRUCTORS and any(owner is kind for kind in self._kinds)

    def _follow(self, function: FunctionType) -> list[object]:
        """Note what the function does, and return what it leads to."""
        facts, named = facts_of(function.__code__), self._reader.parts(function).named
        for change in facts.changes:
            self._note(function, change)
        self._names |= facts.names
        reached = [value for name, value in named.items() if not self._is_cache(function, name)]
        if only_writes(facts):  # so its file is a log
            return [value for value in reached if not isinstance(value, str | PurePath)]
        self._strings |= facts.strings
        if facts.names & {"__file__", "files"} and "__file__" in function.__globals__:
            self._folders.add(Path(function.__globals__["__file__"]).absolute().parent)
        return reached

    def _note(self, function: FunctionType, change: Change) -> None:
        code, named = function.__code__, self._reader.parts(function).named
        first, name = change.chain[0], change.chain[-1]
        scope: int | str
        if len(change.chain) == 1:
            is_local = name in code.co_freevars + code.co_varnames
            scope = id(function if is_local else function.__globals__)
            if isinstance(named.get(name), _CONTAINERS):
                self._filled.add(id(named[name]))
        elif first in named:
            owner, name = named[first], change.chain[1]
            scope = id(vars(owner) if isinstance(owner, ModuleType) else owner)
            if len(change.chain) > 2:
                scope, name = _ANY_CLASS, change.chain[-1]
        elif (first,) == code.co_varnames[:1] and (
            code.co_name not in _CONSTRUCTORS or isinstance(self._root, type)
        ):
            scope = code.co_qualname.rpartition(".")[0] if len(change.chain) == 2 else _ANY_CLASS
        else:
            return
        self._changes[scope, name] = change.assigned or self._changes.get((scope, name), False)

    def counts(self, owner: object, name: str) -> bool:
        """Whether a member bears on the work. A cache does not, nor an attribute never read."""
        if owner is self._root and not isinstance(owner, type | FunctionType):
            all_seen = all(kind is object or self._reader.is_users(kind) for kind in self._kinds)
            if all_seen and not self._names & _REFLECTION and name not in self._names:
                return False
        return not self._is_cache(owner, name)

    def _is_cache(self, owner: object, name: str) -> bool:
        """Whether the work changes this member, which then tells only how much has been done."""
        value = self._reader.parts(owner).named[name]
        scopes: list[int | str] = [id(owner)]
        if isinstance(owner, FunctionType):
            scopes += [id(owner.__globals__)]
        elif isinstance(owner, ModuleType):
            scopes += [id(vars(owner))]
        else:
            kinds = (owner if isinstance(owner, type) else type(owner)).__mro__
            scopes += [_ANY_CLASS]
            # Another object may be a card that is copied and then damaged. Only a name can tell.
            if _CACHE_NAME.search(name) or any(owner is own for own in (self._root, *self._kinds)):
                scopes += [kind.__qualname__ for kind in kinds]
        assigned = [
            self._changes[scope, name] for scope in scopes if (scope, name) in self._changes
        ]
        # An object's own `add` or `update` need not change it.
        changed = any(assigned) or (bool(assigned) and isinstance(value, _CONTAINERS))
        # A list that is made from an argument and then filled has most likely only its size.
        is_given = (any(assigned) or isinstance(value, dict)) and self._is_argument(owner, name)
        return id(value) in self._filled or (changed and not is_given)

    def _is_argument(self, owner: object, name: str) -> bool:
        """Whether a constructor takes it from its caller, as it may a table that has a default."""
        makers = (vars(kind).get("__init__") for kind in type(owner).__mro__)
        return not _CACHE_NAME.search(name.lstrip("_")) and any(
            name in facts_of(maker.__code__).given
            for maker in makers
            if isinstance(maker, FunctionType) and self._reader.is_users(maker)
        )

    @property
    def mentions(self) -> Mentions:
        """What it holds that may name a data file, whether or not that has been read yet."""
        return Mentions(self._strings, self._folders, self._names)

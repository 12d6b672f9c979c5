"""What a live object holds, and which of it is the user's own code."""

import copyreg
import dataclasses
import logging
import os
import random
import site
import sqlite3
import sys
import sysconfig
from collections import defaultdict, deque
from collections.abc import Iterator, Mapping
from contextlib import suppress
from enum import Enum
from functools import cached_property, lru_cache, partial, partialmethod
from importlib import import_module
from importlib.util import find_spec, resolve_name
from pathlib import Path, PurePath
from types import (
    BuiltinFunctionType,
    FunctionType,
    MappingProxyType,
    MemberDescriptorType,
    MethodType,
    ModuleType,
)
from typing import Any, NamedTuple

import numpy as np
from pydantic import BaseModel

from ludometer.support.fingerprint.functions import facts_of, text_of

ATOMS = (type(None), bool, int, float, complex, str, bytes, range, type(...))
# These change as they are used, and hold no rules.
_RESTLESS = (Iterator, random.Random, np.random.Generator, np.random.RandomState, logging.Logger)
_LOOKUPS = frozenset(("globals", "eval"))
_PACKAGE_FOLDERS = frozenset(("site-packages", "dist-packages"))


class Parts(NamedTuple):
    """An object's own `label`, and what it holds: by name, in order, and in no order."""

    label: str
    named: Mapping[str, object] = MappingProxyType({})
    ordered: tuple[object, ...] = ()
    unordered: tuple[object, ...] = ()


@lru_cache(maxsize=4096)
def is_library(module: str, file: str | None) -> bool:
    """Whether a module is Python's, ours or an installed one. A notebook has no file."""
    if file is None:
        return module.partition(".")[0] in sys.stdlib_module_names
    path = Path(file).resolve()
    homes = [sysconfig.get_path("stdlib"), *site.getsitepackages(), site.getusersitepackages()]
    installed = any(path.is_relative_to(Path(home).resolve()) for home in homes)
    # A cluster's modules, or a `.pth` file, lend the packages of another Python.
    lent = not _PACKAGE_FOLDERS.isdisjoint(path.parts)
    return installed or lent or module.partition(".")[0] == "ludometer"


class Reader:
    """Takes objects apart. The `package` that a game comes from is the user's, even installed."""

    def __init__(self, package: str) -> None:
        self._package = None if package == "ludometer" else package
        # Keeping each object also keeps its id from being used again.
        self._read: dict[int, tuple[object, Parts]] = {}

    def is_users(self, value: type | FunctionType | ModuleType) -> bool:
        if isinstance(value, type):
            module = sys.modules.get(value.__module__)
            return self._is_users(value.__module__, getattr(module, "__file__", None))
        if isinstance(value, FunctionType) and "__create_fn__" in value.__code__.co_qualname:
            return False  # a dataclass wrote it
        names = value.__globals__ if isinstance(value, FunctionType) else vars(value)
        name = str(names.get("__name__"))
        return not name.startswith("namedtuple_") and self._is_users(name, names.get("__file__"))

    def _is_users(self, module: str, file: str | None) -> bool:
        return module.partition(".")[0] == self._package or not is_library(module, file)

    def parts(self, value: object) -> Parts:
        if id(value) not in self._read:
            self._read[id(value)] = value, self._parts(value)
        return self._read[id(value)][1]

    def _parts(self, value: Any) -> Parts:
        if type(value) in (list, dict, set, frozenset) and (items := _items(value)):
            return items
        match value:
            case type():
                return self._class(value)
            case ModuleType():
                members = vars(value) if self.is_users(value) else {}
                label = "module" if members else value.__name__
                return Parts(label, {k: v for k, v in members.items() if _is_content(k, v)})
            case FunctionType() if self.is_users(value):
                return self._function(value)
        if special := _special(value):
            return special
        if self.is_users(type(value)) or isinstance(value, BaseModel):
            items = _items(value) or Parts("object")
            return items._replace(named=_attributes(value), ordered=(type(value), *items.ordered))
        return _items(value) or _library_object(value)

    def _class(self, kind: type) -> Parts:
        if not self.is_users(kind):
            versions = (getattr(kind, "rules_version", None),) * issubclass(kind, BaseModel)
            return Parts(kind.__qualname__, ordered=versions)
        members = {
            name: member
            for name, member in vars(kind).items()
            if not _is_pythons(name) or (isinstance(member, FunctionType) and self.is_users(member))
        }
        declared: list[object] = []
        if issubclass(kind, Enum):
            members |= kind.__members__
        if dataclasses.is_dataclass(kind):
            fields = dataclasses.fields(kind)
            declared = [(f.name, f.default, f.default_factory, f.compare) for f in fields]
        defaults = getattr(kind, "_field_defaults", None)
        return Parts(f"class {kind.__name__}", members, (*kind.__bases__, *declared, defaults))

    def _function(self, function: FunctionType) -> Parts:
        code, facts, scope = function.__code__, facts_of(function.__code__), function.__globals__
        wanted = set(facts.globals)
        if wanted & _LOOKUPS:
            wanted |= {k for k, v in scope.items() if k.isupper() or isinstance(v, FunctionType)}
        named = {name: scope[name] for name in wanted if name in scope and not _is_pythons(name)}
        for name, cell in zip(code.co_freevars, function.__closure__ or (), strict=True):
            with suppress(ValueError):
                named[name] = cell.cell_contents
        arguments = reversed(code.co_varnames[: code.co_argcount])
        named |= zip(arguments, reversed(function.__defaults__ or ()), strict=False)
        named |= function.__kwdefaults__ or {}
        named = {name: value for name, value in vars(function).items() if name[0] != "_"} | named
        modules = {name: module for name, module in named.items() if isinstance(module, ModuleType)}
        for name, taken in sorted(facts.imports):
            for each in (name, *(f"{name}{'.' * (name[-1] != '.')}{part}" for part in taken)):
                modules |= self._imported(each, scope.get("__package__"))
        while modules:
            name, module = modules.popitem()
            named[name] = module
            # Only the inner modules that it names: which others are loaded varies.
            inner = vars(module) if name.count(" ") < 4 and self.is_users(module) else {}
            modules |= {
                f"{name} {key}": inner[key]
                for key in facts.attributes
                if isinstance(inner.get(key), ModuleType)
            }
        return Parts(text_of(function), named)

    def _imported(self, name: str, package: str | None) -> dict[str, ModuleType]:
        """A user's module that a function imports as it runs, which it may not have done yet."""
        # If it cannot be imported, the game says so when it gets there.
        with suppress(Exception, SystemExit):
            top = (full := resolve_name(name, package)).partition(".")[0]
            if (spec := find_spec(top)) and self._is_users(top, spec.origin):
                return {f"import {name}": import_module(full)}
        return {}


def _special(value: Any) -> Parts | None:
    match value:
        case MethodType():
            return Parts("method", ordered=(value.__func__, value.__self__))
        case property():
            return Parts("property", ordered=(value.fget,))
        case cached_property():
            return Parts("property", ordered=(value.func,))
        case partial() | partialmethod():
            return Parts("partial", ordered=(value.func, value.args, value.keywords))
        case np.vectorize():
            return Parts("wrapper", ordered=(value.pyfunc,))
        case Enum():
            return Parts(f"member {value.name}", ordered=(type(value), value.value))
        case PurePath():
            return Parts("path" if value.is_absolute() else value.as_posix())
        case np.ndarray() | np.generic():
            return Parts("array", ordered=(value.tolist(),))
        case sqlite3.Connection():
            with suppress(sqlite3.Error):
                return Parts("database", ordered=tuple(value.iterdump()))
    return None


def _is_pythons(name: object) -> bool:
    return isinstance(name, str) and name[:1] == name[-1:] == "_"


def _is_content(name: str, member: object) -> bool:
    return not _is_pythons(name) and not isinstance(member, ModuleType)


def _items(value: object) -> Parts | None:
    match value:
        case defaultdict() if value.default_factory:
            # Merely looking up a key adds it.
            blank = None
            with suppress(Exception):
                blank = value.default_factory()
            kept = (item for item in value.items() if not _is_blank(item[1], blank))
            return Parts("dict", ordered=(value.default_factory,), unordered=tuple(kept))
        case dict() | MappingProxyType():
            # One that was built from a set has another order in each process.
            return Parts("dict", unordered=tuple(value.items()))
        case set() | frozenset():
            return Parts("set", unordered=tuple(value))
        case list() | tuple() | deque():
            return Parts("list", ordered=tuple(value))
        case int() | float() | str():
            return Parts("value", ordered=value.__getnewargs__())
    return None


def _is_blank(value: object, blank: object) -> bool:
    comparable = type(value) is type(blank) and isinstance(blank, (*ATOMS, list, set, dict, tuple))
    return comparable and value == blank


def _attributes(value: object) -> dict[str, object]:
    found = dict(getattr(value, "__dict__", {})) | (
        getattr(value, "__pydantic_private__", None) or {}
    )
    for kind in type(value).__mro__:
        for name, member in vars(kind).items():
            if isinstance(member, cached_property):
                found.pop(name, None)
            elif isinstance(member, MemberDescriptorType) and not _is_pythons(name):
                with suppress(AttributeError):
                    found[name] = member.__get__(value)
    return found


def _library_object(value: Any) -> Parts:
    kind = type(value).__name__
    if isinstance(value, BuiltinFunctionType):
        owner = value.__self__  # as in `COSTS.get`
        return Parts(value.__name__, ordered=(None if isinstance(owner, ModuleType) else owner,))
    if value is not os.environ and not isinstance(value, _RESTLESS):
        with suppress(Exception):  # what will not be read, such as a lock, goes by its kind alone
            return _contents(value, kind)
    return Parts(kind)


def _contents(value: Any, kind: str) -> Parts:
    # What `functools.cache`, `staticmethod` and Numba were given.
    wraps = callable(value) or isinstance(value, classmethod)
    if wraps and (inner := getattr(value, "__wrapped__", None)):
        return Parts("wrapper", ordered=(inner,))
    if isinstance(value, FunctionType):
        return Parts(value.__name__)
    # The copy of a tensor, or of a policy that has some, would hold addresses.
    if hasattr(type(value), "data_ptr"):
        return Parts("array", ordered=(value.tolist(),))
    if type(value).__module__ == "ludometer.agents.policies.network":
        return Parts(kind, vars(value))
    # How it would be copied. Nothing is pickled.
    reduce = copyreg.dispatch_table.get(type(value))
    if isinstance(recipe := reduce(value) if reduce else value.__reduce_ex__(2), str):
        return Parts(recipe)
    rest = (list(part) if isinstance(part, Iterator) else part for part in recipe[1:])
    return Parts(kind, ordered=tuple(rest))

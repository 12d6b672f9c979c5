"""Attributes and calls. A designer's functions are inlined, and any other is tabulated."""

import ast
import builtins
import inspect
import operator
import random
from abc import abstractmethod
from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from types import (
    BuiltinMethodType,
    FunctionType,
    MethodDescriptorType,
    MethodType,
    WrapperDescriptorType,
)
from typing import Any

import numpy as np

from ludometer.rules.compiler import functions, library, operations
from ludometer.rules.compiler.flow import (
    NONE,
    UNBOUND,
    Const,
    Flow,
    Loop,
    Memory,
    Path,
    UnreachableError,
    Value,
)
from ludometer.rules.compiler.functions import each_value
from ludometer.rules.compiler.operations import Body, Stream
from ludometer.rules.compiler.pauses import Pauses
from ludometer.rules.compiler.sources import (
    Definition,
    definition_of,
    is_generator,
    is_installed,
    local_names,
)
from ludometer.rules.compiler.types import RefusalError
from ludometer.rules.compiler.words import (
    Scalar,
    Tuple,
    cell_of,
    kind_of,
    split,
    tabulate,
    tuple_of,
)
from ludometer.rules.declarations import HEADER, Place, Rules, SlotDict, Slots
from ludometer.scale import scale_of

# A function may be within itself this often. The library's go as deep as the lists that they read.
_NESTING, _LIBRARY_NESTING = 3, 8
_MOST_BLOCKS = 100_000
_METHOD_TYPES = (FunctionType, MethodDescriptorType, WrapperDescriptorType)
# Modules, with or without an underscore.
_UNREPEATABLE = {"random", "secrets", "time", "datetime", "uuid", "os", "posix", "io"}


@dataclass(eq=False)
class Frame:
    """One inlined call, or one comprehension. A variable is known by its `key` and a name."""

    key: int
    node: ast.AST
    function: FunctionType
    # The frame that it is written within, and the one that it is called from.
    outer: "Frame | None"
    caller: "Frame | None"
    returns: list[Path] = field(default_factory=list)
    loop: Loop | None = None
    yields: Body | None = None

    @property
    def is_library(self) -> bool:
        return self.function.__module__ == library.__name__

    def variable(self, name: str) -> Hashable | None:
        if name in local_names(self.node):
            return self.key, name
        return self.outer and self.outer.variable(name)


@dataclass(frozen=True, eq=False)
class Closure(Value):
    """A function that is defined during play."""

    node: Definition
    frame: Frame
    defaults: Mapping[str, Value]

    def boxed(self, flow: Flow) -> Scalar:
        raise RefusalError(
            "a function defined here cannot be stored. Make it a method, or call it in an if."
        )


@dataclass(frozen=True, eq=False)
class Method(Value):
    """A method of something that is known only in play."""

    receiver: Value
    name: str

    def boxed(self, flow: Flow) -> Scalar:
        raise RefusalError(f"{self.name} is a method. Call it, as in {self.name}(...).")


class Calls(Flow):
    def __init__(self, memory: Memory, rules: Rules) -> None:
        super().__init__(memory)
        self.rules, self.frame = rules, Frame(-1, ast.Pass(), library.new, None, None)  # type: ignore[arg-type]
        menu = HEADER + sum(own.width for own in memory.declarations)
        self.pauses = Pauses(self, len(rules.players), menu, scale_of(rules))

    @abstractmethod
    def run(self, node: Definition) -> Value | None:
        """Walk a function's body in the current frame."""

    def within(self, frame: Frame, walk: Callable[[], Any]) -> Any:
        outside = self.frame, self.line, self.place
        self.frame = frame
        try:
            result = walk()
        except UnreachableError:  # any other keeps the line at which it was raised
            self.frame, self.line, self.place = outside
            raise
        self.frame, self.line, self.place = outside
        return result

    def new_frame(self, node: ast.AST, function: FunctionType, outer: Frame | None) -> Frame:
        return Frame(self.key("frame"), node, function, outer, self.frame)

    def constant_named(self, name: str) -> Value:
        function = self.frame.function
        if name in function.__code__.co_freevars and function.__closure__:
            found = function.__closure__[function.__code__.co_freevars.index(name)].cell_contents
        else:
            found = function.__globals__.get(name, getattr(builtins, name, UNBOUND))
        if found is UNBOUND:
            hint = f" Did you mean self.{name}?" if name in dir(self.rules) else ""
            raise RefusalError(f"the name {name} is not defined.{hint}")
        _require_lasting(found, name)
        return Const(found)

    # Attributes

    def attribute(self, value: Value, name: str) -> Value:
        if isinstance(value, Const) and value.value is self.rules:
            return self._own_attribute(name)
        if name in library.CHANGING:
            self.changes(value)
        objects = self._objects(value)
        if not objects or _has_method(objects, name) or self.type_of(value).on_heap:
            return Method(value, name)

        def field_of(own: Value) -> Value:
            return tabulate(self, getattr, own, Const(name)) or self.fail(f"this has no {name}")

        return split(self, value, field_of)

    def _objects(self, value: Value) -> list[Any]:
        return self.constants.objects_of(self.type_of(value)) if isinstance(value, Scalar) else []

    def _own_attribute(self, name: str) -> Value:
        found = inspect.getattr_static(self.rules, name, UNBOUND)
        if found is UNBOUND:
            raise RefusalError(
                f"self.{name} is not set in __init__. To keep something that changes, declare it "
                "there with slot(...) or pile(...)."
            )
        _require_lasting(found, f"self.{name}")
        if isinstance(found, property):
            return self.call(found.fget, Const(self.rules))
        if isinstance(found, Slots):
            return self.call(library.read, Const(found))
        return tabulate(self, getattr, Const(self.rules), Const(name)) or self.fail(
            f"self.{name} cannot be read"
        )

    def set_attribute(self, value: Value, name: str, given: Value) -> None:
        if not (isinstance(value, Const) and value.value is self.rules):
            raise RefusalError(f"cards and other constants never change. Keep {name} in a slot.")
        found = inspect.getattr_static(self.rules, name, None)
        if isinstance(found, property) and found.fset:
            self.call(found.fset, value, given)
            return
        if isinstance(found, SlotDict):
            raise RefusalError(f"self.{name} is a dict of slots. Assign its keys in a loop.")
        if not isinstance(found, Place):
            raise RefusalError(
                f"self.{name} changes during play, so declare it in __init__ as a slot, such as "
                f"self.{name} = slot(range(10)), or as a pile. Or make it a local variable."
            )
        self.call(library.write, Const(found), given)

    # Calls

    def call(self, function: Any, *arguments: Value, **keywords: Value) -> Value:
        callee = function if isinstance(function, Value) else Const(function)
        if isinstance(callee, Closure):
            frame = callee.frame
            return self._inline(
                callee.node, frame.function, frame, callee.defaults, arguments, keywords
            )
        if isinstance(callee, Method):
            call = partial(self._call_method, callee.name, arguments, keywords)
            return split(self, callee.receiver, call)
        return each_value(self, callee, lambda own: self._call(own.value, arguments, keywords))

    def _call_method(
        self, name: str, arguments: Sequence[Value], keywords: Mapping[str, Value], receiver: Value
    ) -> Value:
        found = [getattr(type(own), name, None) for own in self._objects(receiver)]
        for own in self._objects(receiver):
            _require_repeatable(getattr(own, name, None))
        if any(map(_is_designers, found)):

            def of_one_class(own: Value) -> Value:
                function = getattr(type(self._objects(own)[0]), name)
                return self.call(function, own, *arguments, **keywords)

            return split(self, receiver, of_one_class, type)
        if name in library.CHANGING and kind_of(self, receiver) not in ("pile", "tuple", "slots"):
            if any(found):  # a constant has this method
                cell_of(self, receiver)
        elif name != "copy" and (
            result := self._tabulated(_call_named, [receiver, Const(name), *arguments], keywords)
        ):
            return result
        kind = kind_of(self, receiver)
        if (kind == "object" and any(found)) or (kind == "number" and hasattr(int, name)):
            raise _untabulated(name)
        return operations.method(self, receiver, name, *arguments, **keywords)

    def changes(self, value: Value) -> None:
        """Note that the rules change this list after making it."""
        if not isinstance(value, Scalar):
            return
        if (cell := self.type_of(value).cell) and not self.frame.is_library:
            cell.root.mutated = True

    def _call(
        self, function: Any, arguments: Sequence[Value], keywords: Mapping[str, Value]
    ) -> Value | None:
        _require_repeatable(function)
        if isinstance(function, MethodType) and (
            _is_designers(function.__func__) or function.__self__ is self.rules
        ):
            function, arguments = function.__func__, [Const(function.__self__), *arguments]
        elif isinstance(function, BuiltinMethodType) and _changes_its_argument(function):
            raise RefusalError(
                f"{function.__name__} is not compiled. Keep a local list, and use its own methods."
            )
        if not callable(function):
            self.fail("this cannot be called")
        if function in self.pauses.methods:
            return _invoke(
                self.pauses.methods[function], function.__name__, arguments[1:], keywords
            )
        if function in functions.INTRINSICS:
            return functions.INTRINSICS[function](self, *arguments)
        if found := self._call_special(function, arguments, keywords):
            return found
        # A cache changes nothing, unlike a decorator of the designer's.
        uncached = function.__wrapped__ if hasattr(function, "cache_info") else function
        if _is_designers(own := library.MAKERS.get(function, uncached)):
            return self._inline_function(own, arguments, keywords)
        return self._call_built_in(function, arguments, keywords)

    def _call_special(
        self, function: Any, arguments: Sequence[Value], keywords: Mapping[str, Value]
    ) -> Value | None:
        """The built-in functions that are another way to write an attribute, a call or a dict."""
        if function is dict and keywords and not arguments:
            pairs = [tuple_of([Const(name), own]) for name, own in keywords.items()]
            return self.call(dict, tuple_of(pairs))
        if function is getattr and isinstance(arguments[0], Const) and len(arguments) == 2:
            return each_value(
                self, arguments[1], lambda name: self.attribute(arguments[0], name.value)
            )
        if function is setattr and len(arguments) == 3:
            owner, name, given = arguments
            return each_value(self, name, lambda own: self.set_attribute(owner, own.value, given))
        if isinstance(function, partial):
            first = map(Const, function.args)
            named = {name: Const(own) for name, own in function.keywords.items()}
            return self.call(function.func, *first, *arguments, **{**named, **keywords})
        if function is super and not arguments:
            return Const(super(self.constant_named("__class__").value, self.rules))  # type: ignore[attr-defined]
        return None

    def _call_built_in(
        self, function: Any, arguments: Sequence[Value], keywords: Mapping[str, Value]
    ) -> Value | None:
        compiled = function in functions.FUNCTIONS or function in library.FUNCTIONS
        given = [*arguments, *keywords.values()]
        known = all(
            isinstance(own, Const) and not _is_designers(getattr(own.value, "__func__", own.value))
            for own in given
        )
        if (known or not compiled or function is int) and (
            result := self._tabulated(function, arguments, keywords)
        ):
            return result
        if function in functions.FUNCTIONS:
            return _invoke(
                partial(functions.FUNCTIONS[function], self), function.__name__, arguments, keywords
            )
        if function in library.FUNCTIONS:
            return self._inline_function(library.FUNCTIONS[function], arguments, keywords)
        raise _untabulated(getattr(function, "__name__", str(function)))

    def _tabulated(
        self, function: Any, arguments: Sequence[Value], keywords: Mapping[str, Value]
    ) -> Value | None:
        names, count = tuple(keywords), len(arguments)

        def called(*values: Any) -> Any:
            return function(*values[:count], **dict(zip(names, values[count:], strict=True)))

        return tabulate(self, called, *arguments, *keywords.values(), key=(function, names))

    def _inline_function(
        self, function: FunctionType, arguments: Sequence[Value], keywords: Mapping[str, Value]
    ) -> Value:
        node = self.constants.remembered(function, lambda: definition_of(function))
        names = [own.arg for own in (*node.args.posonlyargs, *node.args.args)]
        defaults = dict(zip(names[::-1], (function.__defaults__ or ())[::-1], strict=False))
        given = {
            name: Const(own) for name, own in (defaults | (function.__kwdefaults__ or {})).items()
        }
        return self._inline(node, function, None, given, arguments, keywords)

    def _inline(
        self,
        node: Definition,
        function: FunctionType,
        outer: Frame | None,
        defaults: Mapping[str, Value],
        arguments: Sequence[Value],
        keywords: Mapping[str, Value],
    ) -> Value:
        frame = self.new_frame(node, function, outer)
        bound = _bind(node, defaults, arguments, keywords)
        _require_an_end(frame, len(self.blocks))

        def run(body: Body | None = None) -> Value:
            frame.yields = body
            self.variables |= {(frame.key, name): value for name, value in bound.items()}
            ends = self.follow([self.leave()], lambda: self.within(frame, lambda: self.run(node)))
            result = self.join(ends + frame.returns)
            if isinstance(result, Scalar | Tuple):  # anything else may still read them
                for name in local_names(node):
                    self.variables.pop((frame.key, name), None)
            return result

        return Stream(run, self.loops) if is_generator(node) else run()


def _untabulated(name: str) -> RefusalError:
    return RefusalError(
        f"{name} can be given only values with few possibilities, such as cards and what slots "
        "hold, and no list or pile. Write it out with loops, or work out a table in __init__."
    )


def _has_method(objects: Sequence[Any], name: str) -> bool:
    """Not a static method, nor a field that holds a function: those are given no `self`."""
    return any(isinstance(own, Place) for own in objects) or any(
        isinstance(inspect.getattr_static(type(own), name, None), _METHOD_TYPES)
        and name not in getattr(own, "__dict__", ())
        for own in objects
    )


def _changes_its_argument(function: BuiltinMethodType) -> bool:
    return function.__name__ in library.CHANGING and function is not operator.add


def _require_lasting(constant: Any, name: str) -> None:
    if isinstance(constant, Iterator):
        raise RefusalError(f"{name} is used up as it is read. Make it a list, with list(...).")


def _call_named(receiver: Any, name: str, *arguments: Any, **keywords: Any) -> Any:
    return getattr(receiver, name)(*arguments, **keywords)


def _is_designers(function: Any) -> bool:
    """Whether it is to be inlined: the designer's own function, or the library's."""
    if not isinstance(function, FunctionType):
        return False
    return function.__module__ == library.__name__ or not is_installed(
        function.__code__.co_filename
    )


def _require_repeatable(function: Any) -> None:
    owner = getattr(function, "__self__", None)
    module = str(getattr(function, "__module__", "") or "")
    if (
        isinstance(owner, random.Random | np.random.Generator | np.random.RandomState)
        or "numpy.random" in module
        or module.lstrip("_") in _UNREPEATABLE
        or function in (input, open, id, hash)
    ):
        raise RefusalError(
            "rules must play the same way every time. For chance use self.roll or self.draw: a "
            "pile has no order, so it needs no shuffle. For a decision use self.choose, and read "
            "files in __init__."
        )


def _require_an_end(frame: Frame, blocks: int) -> None:
    depth, caller = 0, frame.caller
    while caller:
        depth, caller = depth + (caller.node is frame.node), caller.caller
    if depth >= (_LIBRARY_NESTING if frame.is_library else _NESTING):
        raise RefusalError(
            "a function may not call itself. Use a while loop and, to search, a list of what is "
            "still to do: `todo = [start]`, then `while todo: here = todo.pop()`."
        )
    if blocks > _MOST_BLOCKS:
        raise RefusalError(
            "these rules are too long once every call is written out. Call long functions "
            "from fewer places, as in a loop."
        )


def _invoke(
    work: Callable[..., Any], name: str, arguments: Sequence[Value], keywords: Mapping[str, Value]
) -> Value:
    try:
        inspect.signature(work).bind(*arguments, **keywords)
    except TypeError as error:
        raise RefusalError(f"in this call of {name}: {error}.") from None
    return work(*arguments, **keywords) or NONE


def _bind(
    node: Definition,
    defaults: Mapping[str, Value],
    arguments: Sequence[Value],
    keywords: Mapping[str, Value],
) -> dict[str, Value]:
    spec, called = node.args, getattr(node, "name", "the lambda").lstrip("_")
    names = [own.arg for own in (*spec.posonlyargs, *spec.args)]
    every = names + [own.arg for own in spec.kwonlyargs]
    given = dict(zip(names, arguments, strict=False))
    if spec.kwarg:
        raise RefusalError(f"**{spec.kwarg.arg} is not compiled. Name the arguments of {called}.")
    if len(arguments) > len(names) and not spec.vararg:
        raise RefusalError(f"{called} is given too many arguments.")
    if wrong := [name for name in keywords if name not in every or name in given]:
        raise RefusalError(f"{called} cannot take {wrong[0]}= here.")
    bound = {**defaults, **given, **keywords}
    if missing := [name for name in every if name not in bound]:
        raise RefusalError(f"{called} needs its argument {missing[0]}.")
    return bound | ({spec.vararg.arg: tuple_of(arguments[len(names) :])} if spec.vararg else {})

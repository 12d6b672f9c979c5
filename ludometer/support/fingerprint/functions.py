"""What one function's code says, whatever its comments, its layout and its place in a file."""

import ast
import dis
import linecache
import re
import warnings
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise
from types import CodeType, FunctionType
from typing import NamedTuple

_PADDING = ("NOP", "EXTENDED_ARG", "PUSH_NULL")
_ATTRIBUTES = ("LOAD_ATTR", "LOAD_METHOD", "LOAD_SUPER_ATTR", "IMPORT_FROM")
_MUTATORS = frozenset(
    ("add", "append", "appendleft", "clear", "extend", "pop", "popitem", "setdefault", "update")
)
_SETTERS = frozenset(("setattr", "__setattr__", "__dict__"))
# Fields of a syntax tree that do nothing, or whose values are taken from the function itself.
_IDLE_FIELDS = frozenset(("annotation", "returns", "type_comment", "kind", "ctx"))
_EVALUATED_FIELDS = frozenset(("decorator_list", "defaults", "kw_defaults"))

# A variable and the attributes after it: `self.table` is `("self", "table")`.
Chain = tuple[str, ...]


class Change(NamedTuple):
    """Something other than a local variable that is assigned, or else filled in place."""

    chain: Chain
    assigned: bool


@dataclass(frozen=True)
class Facts:
    """About a function, with those defined inside it."""

    globals: frozenset[str]
    attributes: frozenset[str]
    strings: frozenset[str]
    # Each module that it imports, with a dot for each relative level, and what it takes from it.
    imports: frozenset[tuple[str, Chain]]
    changes: frozenset[Change]
    # The attributes that it makes from its arguments.
    given: frozenset[str]

    @property
    def names(self) -> frozenset[str]:
        return self.globals | self.attributes


@lru_cache(maxsize=4096)
def facts_of(code: CodeType) -> Facts:
    """Read from bytecode, which a function has even where it has no source."""
    steps = [step for inner in _nested(code) for step in _steps(inner)]
    strings = frozenset(
        text for s in steps if s.opcode in dis.hasconst for text in _texts(s.argval)
    )
    names = {name for inner in _nested(code) for name in inner.co_names}
    changes = {
        change for inner in _nested(code) for change in _Stack(inner).changes if change.chain
    }
    if names & _SETTERS:
        private = (text for text in strings if text.startswith("_"))
        changes |= {Change((*code.co_varnames[:1], text), assigned=True) for text in private}
    return Facts(
        frozenset(s.argval for s in steps if s.opname in ("LOAD_GLOBAL", "LOAD_NAME")),
        frozenset(s.argval for s in steps if s.opname in _ATTRIBUTES),
        strings,
        frozenset(
            ("." * steps[at - 2].argval + step.argval, steps[at - 1].argval or ())
            for at, step in enumerate(steps)
            if step.opname == "IMPORT_NAME"
        ),
        frozenset(changes),
        frozenset(_given(code)),
    )


def _given(code: CodeType) -> Iterator[str]:
    arguments, used = code.co_varnames[1 : code.co_argcount + code.co_kwonlyargcount], False
    for before, step in pairwise(_steps(code)):
        if before.opname.startswith(("STORE_", "POP_TOP")) and step.starts_line:
            used = False
        used |= step.opname.startswith(("LOAD_FAST", "LOAD_DEREF")) and step.argval in arguments
        if used and step.opname == "STORE_ATTR":
            yield step.argval


def _nested(code: CodeType) -> Iterator[CodeType]:
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _nested(constant)


def _steps(code: CodeType) -> list[dis.Instruction]:
    steps = []
    for step in dis.get_instructions(code):
        if len(kinds := re.findall("(?:LOAD|STORE)_FAST", step.opname)) == 2:  # fused since 3.13
            pairs = zip(kinds, step.argval, strict=True)
            steps += [step._replace(opname=kind, argval=name) for kind, name in pairs]
        elif step.opname not in _PADDING:
            steps.append(step)
    return steps


def _texts(constant: object) -> Iterator[str]:
    if isinstance(constant, str):
        yield constant
    elif isinstance(constant, tuple | frozenset):
        for inner in constant:
            yield from _texts(inner)


class _Stack:
    """Python's own, but each value is the chain that it came from, or else empty."""

    def __init__(self, code: CodeType) -> None:
        self._values: list[Chain] = []
        self._aliases: dict[str, Chain] = {}
        self._outer = code.co_freevars
        self.changes: list[Change] = []
        for before, step in pairwise(_steps(code)):
            if step.opname.startswith("STORE_"):
                self._store(step.opname, step.argval)
            elif step.opname == "BINARY_SUBSCR" and before.opname != "BUILD_SLICE":
                self._pop()  # an item goes by its container's name, but a slice is a copy
            elif step.opname != "PRECALL":
                self._run(step)

    def _pop(self) -> Chain:
        return self._values.pop() if self._values else ()

    def _store(self, kind: str, name: str) -> None:
        top = self._pop()
        if kind == "STORE_GLOBAL" or (kind == "STORE_DEREF" and name in self._outer):
            self.changes.append(Change((name,), assigned=True))
        elif kind == "STORE_ATTR":
            self._pop()
            self.changes.append(Change(top and (*top, name), assigned=True))
        elif kind == "STORE_SUBSCR":
            self.changes.append(Change(self._pop(), assigned=False))
            self._pop()
        else:
            self._aliases[name] = top

    def _run(self, step: dis.Instruction) -> None:
        kind, name, depth, values = step.opname, step.argval, step.arg or 0, self._values
        if kind.startswith("LOAD_FAST") or kind in ("LOAD_GLOBAL", "LOAD_DEREF"):
            values.append(self._aliases.get(name, (name,)))
        elif kind in ("LOAD_ATTR", "LOAD_METHOD"):
            owner = self._pop()
            if name in _MUTATORS:
                self.changes.append(Change(owner, assigned=False))
            values.append(owner and (*owner, name))
        elif kind == "CALL" and depth == 1 and values[-2:-1] == [("type",)]:
            values[-2:] = [values[-1] and (*values[-1], "__class__")]
        elif kind == "COPY" and len(values) >= depth:
            values.append(values[-depth])
        elif kind == "SWAP" and len(values) >= depth:
            values[-1], values[-depth] = values[-depth], values[-1]
        else:
            growth = _growth(step)
            del values[max(len(values) + growth, 0) :]
            values += [()] * growth
            if values and not kind.startswith(("POP_", "JUMP", "KW_", "RETURN")):
                values[-1] = ()


def _growth(step: dis.Instruction) -> int:
    if step.opname in ("CALL", "CALL_KW"):  # with no NULL beside the function: `_steps` drops it
        return -(step.arg or 0) - (step.opname == "CALL_KW")
    if step.opname == "JUMP_FORWARD":  # the other arm of `a if b else c` fills the same place
        return -1
    return dis.stack_effect(step.opcode, step.arg, jump=False)


def text_of(function: FunctionType) -> str:
    """Its syntax tree, which every version of Python agrees on, or else its instructions.

    The source counts only if it compiles to the code that runs: it may have been edited since.
    """
    code = function.__code__
    linecache.checkcache(code.co_filename)
    source = "".join(linecache.getlines(code.co_filename, function.__globals__))
    instructions = _instructions(code)
    trees, first_values = _trees(source)
    # What it changes is later left out as a cache, but not what that starts from.
    changed = sorted({change.chain[-1] for change in facts_of(code).changes} & first_values.keys())
    return repr((trees.get(instructions, instructions), [first_values[name] for name in changed]))


def _instructions(code: CodeType) -> str:
    steps = [step for step in dis.get_instructions(code) if step.opname not in _PADDING]
    listing: list[object] = [code.co_name, code.co_argcount, code.co_varnames]
    for step in steps:
        value = step.argval
        if step.opcode in dis.hasjrel:
            value = sum(other.offset < value for other in steps)
        elif isinstance(value, CodeType):
            value = _instructions(value)
        elif isinstance(value, frozenset):
            value = sorted(map(repr, value))
        # Which of the two is compiled depends on the imports in the same file or cell.
        listing.append((step.opname.replace("LOAD_METHOD", "LOAD_ATTR"), value))
    return repr(listing)


@lru_cache(maxsize=64)
def _trees(source: str) -> tuple[dict[str, str], dict[str, object]]:
    """Each function in the source by its instructions, and each variable's first value by name."""
    with suppress(SyntaxError, ValueError), warnings.catch_warnings(action="ignore"):
        tree = ast.parse(source)
        starts: dict[tuple[str, int], list[str]] = {}
        for node in ast.walk(tree):
            if isinstance(node, ast.FunctionDef | ast.Lambda):
                first = [*getattr(node, "decorator_list", []), node][0]
                start = getattr(node, "name", "<lambda>"), first.lineno
                starts.setdefault(start, []).append(repr(_plain(node, _EVALUATED_FIELDS)))
        found: dict[str, str] = {}
        for code in _nested(compile(tree, "", "exec", dont_inherit=True)):
            # Lambdas that share a line cannot be matched with their trees.
            if len(trees := starts.get((code.co_name, code.co_firstlineno), [])) == 1:
                found.setdefault(_instructions(code), trees[0])
        classes = (node for node in tree.body if isinstance(node, ast.ClassDef))
        first_values = {
            ast.unparse(node.targets[0] if isinstance(node, ast.Assign) else node.target): _plain(
                node.value
            )
            for body in (tree.body, *(kind.body for kind in classes))
            for node in body
            if isinstance(node, ast.Assign | ast.AnnAssign)
        }
        return found, first_values
    return {}, {}


def _plain(node: object, left_out: frozenset[str] = frozenset()) -> object:
    """Unlike `ast.dump`, it has no docstrings, and no empty fields for a version to add to."""
    match node:
        case ast.Constant():
            return repr(node.value)
        case ast.AST():
            fields = {
                name: _plain(value, left_out if name == "args" else frozenset())
                for name, value in ast.iter_fields(node)
                if name not in _IDLE_FIELDS and name not in left_out
            }
            return type(node).__name__, {name: value for name, value in fields.items() if value}
        case list():
            return [
                _plain(item)
                for item in node
                if not (isinstance(item, ast.Expr) and isinstance(item.value, ast.Constant))
            ]
    return node

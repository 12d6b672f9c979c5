"""Finding a function's syntax, and what its names refer to."""

import ast
import linecache
import sysconfig
from collections.abc import Iterator
from functools import cache, lru_cache
from pathlib import Path
from types import FunctionType

from ludometer.rules.compiler.flow import Line
from ludometer.rules.compiler.types import RefusalError

Definition = ast.FunctionDef | ast.Lambda
COMPREHENSIONS = (ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp)

_OWN_FOLDER = Path(__file__).parents[1]


def quoted(line: Line, message: str) -> list[str]:
    """The lines of a message about a line of the rules."""
    source = linecache.getline(line.file, line.number).strip()
    return [f"{line.file}, line {line.number}: {message}", f"    {source}"]


@cache
def is_installed(file: str) -> bool:
    """Whether code is Python's own, NumPy's or this compiler's, and so not a designer's."""
    path = Path(file)
    if {"site-packages", "dist-packages"} & {*path.parts}:
        return bool({"numpy", "scipy"} & {*path.parts}) or path.is_relative_to(_OWN_FOLDER)
    folders = (Path(sysconfig.get_path("stdlib")), _OWN_FOLDER)
    return file.startswith(("<frozen", "<string>")) or any(
        path.is_relative_to(own) for own in folders
    )


def file_of(function: FunctionType) -> str:
    """cloudpickle sends a script's functions to other processes without their file's name."""
    name = function.__code__.co_filename
    return str(function.__globals__.get("__file__", name)) if name == "<dynamic-code>" else name


def definition_of(function: FunctionType) -> Definition:
    code, file = function.__code__, file_of(function)
    linecache.checkcache(file)
    text = "".join(linecache.getlines(file))
    found = _definitions(text).get((code.co_firstlineno, code.co_name), [])
    # Of several lambdas on a line, it is the innermost that holds all its instructions.
    places = [(line, column) for line, _, column, end in code.co_positions() if line and end]
    for node in reversed(found):
        first, last = (node.lineno, node.col_offset), (node.end_lineno, node.end_col_offset)
        if len(found) == 1 or all(first <= place <= last for place in places):
            return node
    raise RefusalError(
        f"the source of {code.co_name} cannot be found, or has changed since it was loaded. Rules "
        "are compiled from their source, so keep them in a file or a notebook's cell."
    )


@lru_cache(64)
def _definitions(text: str) -> dict[tuple[int, str], list[Definition]]:
    found: dict[tuple[int, str], list[Definition]] = {}
    try:
        tree = ast.parse(text)
    except SyntaxError:
        return found
    for node in ast.walk(tree):
        if isinstance(node, ast.Lambda):
            found.setdefault((node.lineno, "<lambda>"), []).append(node)
        elif isinstance(node, ast.FunctionDef):
            first = min([node.lineno, *(own.lineno for own in node.decorator_list)])
            found.setdefault((first, node.name), []).append(node)
    return found


def _own_nodes(node: ast.AST) -> Iterator[ast.AST]:
    """Those inside a function, but not inside the functions within it."""
    for child in ast.iter_child_nodes(node):
        yield child
        if not isinstance(child, Definition):
            yield from _own_nodes(child)


@cache
def is_generator(node: Definition) -> bool:
    return any(isinstance(own, ast.Yield | ast.YieldFrom) for own in _own_nodes(node))


@cache
def local_names(node: ast.AST) -> frozenset[str]:
    """The names that a function or a comprehension binds."""
    if isinstance(node, COMPREHENSIONS):
        targets = (own for loop in node.generators for own in ast.walk(loop.target))
        return frozenset(own.id for own in targets if isinstance(own, ast.Name))
    nodes = list(_own_nodes(node))
    inner = {
        own
        for loop in nodes
        if isinstance(loop, ast.comprehension)
        for own in ast.walk(loop.target)
    }
    names, outer = set[str](), set[str]()
    for own in nodes:
        match own:
            case ast.Name(name, ast.Store()) if own not in inner:
                names.add(name)
            case ast.arg(name) | ast.FunctionDef(name) | ast.MatchAs(_, str(name)):
                names.add(name)
            case ast.Nonlocal(declared):
                outer.update(declared)
    return frozenset(names - outer)

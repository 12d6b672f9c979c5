"""One short digest of the code and data that an object holds, the same in every process."""

import hashlib
import os
from collections.abc import Collection
from contextlib import suppress
from pathlib import Path
from types import FunctionType
from typing import Any

from ludometer.support.fingerprint.data_files import data_files
from ludometer.support.fingerprint.objects import ATOMS, Reader
from ludometer.support.fingerprint.use import Use

# An object's digest takes in what lies this many steps below it. All lower ones count as well.
_DEPTH = 12


def fingerprint(root: object, entries: Collection[str] = (), observed: object = None) -> str:
    """`entries` name the members that will be called. `observed` is any more that should count.

    Comments, docstrings, caches, the order of sets and the places of files make no difference.
    """
    origin = root if isinstance(root, type | FunctionType) else type(root)
    reader = Reader(str(origin.__module__).partition(".")[0])
    use = Use(reader, root, entries)
    files = sorted({_file_digest(path) for path in data_files(use.mentions)} - {""})
    return short_digest(repr((_graph_digests(reader, use, (root, observed)), files)).encode())


def short_digest(content: bytes) -> str:
    """Sixteen hexadecimal digits."""
    return hashlib.sha256(content).hexdigest()[:16]


def _graph_digests(reader: Reader, use: Use, root: object) -> list[str]:
    """Weisfeiler-Lehman hashing, which needs no order to visit objects in, and allows cycles."""
    digests: dict[int, str] = {}
    links: dict[int, tuple[str, list[int], list[int]]] = {}
    waiting = [root]
    while waiting:
        if id(value := waiting.pop()) in digests:
            continue
        if (text := _flat(value)) is not None:
            digests[id(value)] = short_digest(text.encode())
            continue
        parts = reader.parts(value)
        names = sorted((name for name in parts.named if use.counts(value, name)), key=str)
        ordered = [*(parts.named[name] for name in names), *parts.ordered]
        digests[id(value)] = label = short_digest(ascii((parts.label, names)).encode())
        links[id(value)] = label, [*map(id, ordered)], [*map(id, parts.unordered)]
        waiting += (*ordered, *parts.unordered)
    for _ in range(_DEPTH):
        look_up = digests.__getitem__
        digests |= {
            node: short_digest(
                " ".join((label, *map(look_up, first), "", *sorted(map(look_up, rest)))).encode()
            )
            for node, (label, first, rest) in links.items()
        }
    return sorted(set(digests.values()))


def _flat(value: Any, depth: int = 3) -> str | None:
    """The text of a plain value or a table of them, which is far quicker to hash whole."""
    kind = type(value)
    if kind is float:
        return f"{value:.14g}"  # a sum's last bits depend on its order
    if kind is str and os.path.isabs(value) and os.path.exists(value):  # noqa: PTH110, PTH117
        return "path"
    if kind in ATOMS:
        return hex(value) if kind is int else ascii(value)
    if depth and kind in (list, tuple):
        texts = [_flat(item, depth - 1) for item in value]
        return None if None in texts else f"[{','.join(map(str, texts))}]"
    return None


def _file_digest(path: Path) -> str:
    """Empty for a file with nothing in it. Blank lines and kinds of line ending do not count."""
    digest, empty = hashlib.sha256(), True
    with suppress(OSError), path.open("rb") as file:
        for line in filter(bytes.strip, file):
            digest.update(line.rstrip(b"\r\n") + b"\n")
            empty = False
    return "" if empty else digest.hexdigest()

"""The data files that code names. A table that is read lazily may not have been opened yet."""

import os
import re
from collections.abc import Collection, Iterable, Iterator
from contextlib import suppress
from fnmatch import fnmatch
from pathlib import Path
from typing import NamedTuple

from ludometer.support.fingerprint.functions import Facts

_WRITERS = frozenset(("write", "write_text", "write_bytes", "writer", "dump", "save", "to_csv"))
_READERS = re.compile(r"read.*|load.*|DictReader|safe_load|genfromtxt")
_GLOBBERS = frozenset(("glob", "iglob", "rglob"))
_LISTERS = frozenset(("iterdir", "listdir", "scandir"))
_LONGEST_PATH = 1000
_DEEPEST = 4


class Mentions(NamedTuple):
    """The code's `strings`, its `names`, and the `folders` of modules that use `__file__`."""

    strings: set[str]
    folders: set[Path]
    names: set[str]


def only_writes(facts: Facts) -> bool:
    """Whether a function writes a file and reads none."""
    prints = {"open", "print"} <= facts.names and facts.strings & {"a", "w"}
    return bool(prints or facts.names & _WRITERS) and not any(map(_READERS.fullmatch, facts.names))


def data_files(mentions: Mentions) -> set[Path]:
    """Those in the folders that the code names. Any other name is looked for further off."""
    texts = {os.path.expanduser(text) for text in mentions.strings if len(text) < _LONGEST_PATH}  # noqa: PTH111
    pieces = {piece for text in texts for piece in re.split(r"[/\\]|{\w*}|%\w", text)}
    patterns = [piece for piece in pieces if "*" in piece and mentions.names & _GLOBBERS]
    patterns += ["*"] if mentions.names & _LISTERS else []
    places = {Path(text) for text in texts if os.path.isabs(text) and text.strip("/")}  # noqa: PTH117
    found = {place for place in places if os.path.isfile(place)}  # noqa: PTH113
    homes = mentions.folders | {p if os.path.isdir(p) else p.parent for p in places - found}  # noqa: PTH112

    above = {home.parent for home in homes} | ({Path.cwd().parent} if ".." in pieces else set())
    for folders in (homes, {Path.cwd()}, above):
        listed = [entry for folder in folders for entry in _files_below(folder, pieces)]
        if matched := _deepest_matches(listed, patterns):
            patterns = []
        named = {path for path, _ in listed if _is_named(path, pieces)}
        known = {path.name for path in found}
        found |= {path for path in named | matched if path.name not in known}
    return {path for path in found if path.suffix not in (".py", ".pyc")}


def _files_below(
    folder: Path, pieces: Collection[str], depth: int = 0
) -> Iterator[tuple[Path, int]]:
    """Each file in the folder and in the inner ones that are named, with how far down it is."""
    with suppress(OSError), os.scandir(folder) as entries:
        for entry in entries:
            if entry.is_file():
                yield Path(entry), depth
            elif depth < _DEEPEST and is_spelt(entry.name, pieces):
                yield from _files_below(Path(entry), pieces, depth + 1)


def _deepest_matches(listed: Iterable[tuple[Path, int]], patterns: Collection[str]) -> set[Path]:
    """`decks/*.csv` is not about a report that lies beside `decks`."""
    matches = [(p, depth) for p, depth in listed if any(fnmatch(p.name, each) for each in patterns)]
    return {path for path, depth in matches if depth} or {path for path, _ in matches}


def _is_named(path: Path, pieces: Collection[str]) -> bool:
    # With its ending in one piece, or a game's letters would spell any name.
    spelt = path.suffix and is_spelt(path.name, pieces)
    return bool(spelt) and any(piece.endswith(path.suffix) for piece in pieces)


def is_spelt(name: str, pieces: Collection[str]) -> bool:
    """Whether these pieces, and digits between them, can be put together into the name."""
    ends = {0}
    for end in range(1, len(name) + 1):
        numbered = end > 1 and end - 1 in ends and name[end - 1].isdigit()
        if numbered or any(name[start:end] in pieces for start in ends):
            ends.add(end)
    return len(name) in ends

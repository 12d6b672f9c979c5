"""Writing files so that nothing is lost: neither half of a new one, nor what was in its way."""

import csv
import filecmp
import hashlib
import io
import os
import tempfile
import uuid
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from itertools import count
from pathlib import Path
from typing import Protocol

from platformdirs import user_cache_path

from ludometer.support.errors import InputError
from ludometer.support.terminal import notify
from ludometer.support.text import spreadsheet_text


class Ledger(Protocol):
    """Remembers which files we wrote. Only those are ever replaced."""

    def covers(self, path: Path) -> bool: ...

    def is_ours(self, path: Path) -> bool: ...

    def record(self, path: Path, content: Path) -> None:
        """Note that the file `content` is about to become `path`."""

    def forget(self, path: Path) -> None:
        """Note that the file is gone."""


class _Receipts:
    """For a file outside any run: a digest of what we last wrote there, kept in the cache.

    So a file that has been edited since is the user's. Losing a receipt costs a needless backup.
    """

    def covers(self, path: Path) -> bool:
        return True

    def is_ours(self, path: Path) -> bool:
        with suppress(OSError):
            return self._receipt(path).read_bytes() == checksum(path)
        return False

    def record(self, path: Path, content: Path) -> None:
        with suppress(OSError):
            receipt = self._receipt(path)
            receipt.parent.mkdir(parents=True, exist_ok=True)
            receipt.write_bytes(checksum(content))

    def forget(self, path: Path) -> None:
        with suppress(OSError):
            self._receipt(path).unlink()

    def _receipt(self, path: Path) -> Path:
        place = os.fsencode(path.parent.resolve() / path.name)
        return cache_folder() / "written" / hashlib.sha256(place).hexdigest()[:32]


def checksum(path: Path) -> bytes:
    """The file's SHA-256."""
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").digest()


_ledgers: ContextVar[tuple[Ledger, ...]] = ContextVar("ledgers", default=(_Receipts(),))


@contextmanager
def keeping(ledger: Ledger) -> Iterator[None]:
    """Within the block, `ledger` answers for the files that it covers."""
    token = _ledgers.set((ledger, *_ledgers.get()))
    try:
        yield
    finally:
        _ledgers.reset(token)


@contextmanager
def writing(path: Path) -> Iterator[None]:
    """Report a failure to write to `path` as the user's to fix."""
    try:
        yield
    except OSError as error:
        reason = error.strerror or error
        raise InputError(f"cannot write to {path}: {reason}. Choose another place.") from error


@contextmanager
def atomic_path(path: Path, *, ours: bool = False) -> Iterator[Path]:
    """A temporary path to write, which becomes `path` only if the block succeeds.

    A file in the way that we did not write is set aside, unless the place is known to be `ours`.
    """
    with writing(path):
        path.parent.mkdir(parents=True, exist_ok=True)
        partial = path.parent / f".{uuid.uuid4().hex}.partial"
        try:
            yield partial
            with partial.open("rb+") as written:
                os.fsync(written.fileno())
            if not ours:
                _make_way(path, partial)
            partial.replace(path)
        finally:
            with suppress(OSError):
                partial.unlink()


def _ledger_of(path: Path) -> Ledger:
    return next(ledger for ledger in _ledgers.get() if ledger.covers(path))


def remove_own(path: Path) -> None:
    """Delete a file, if we wrote it."""
    if path.is_file() and (ledger := _ledger_of(path)).is_ours(path):
        with writing(path):
            path.unlink()
        ledger.forget(path)


def _make_way(path: Path, content: Path) -> None:
    ledger = _ledger_of(path)
    if path.exists():
        if not path.is_file():
            raise OSError("Is a directory" if path.is_dir() else "Is a device or a pipe")
        # Scripts often reserve a name with an empty file.
        if path.stat().st_size and not (ledger.is_ours(path) or _same(path, content)):
            set_aside(path)
    ledger.record(path, content)


def _same(one: Path, other: Path) -> bool:
    return os.access(one, os.R_OK) and filecmp.cmp(one, other, shallow=False)


def set_aside(path: Path) -> None:
    """Give a user's file another name, and say so."""
    names = (path.with_name(f"{path.stem}.backup-{number}{path.suffix}") for number in count(1))
    backup = next(name for name in names if not os.path.lexists(name))
    with writing(path):
        path.rename(backup)
    notify(f"note: {path} was in the way, and is kept as {backup.name}.")


def write_text(path: Path, text: str, *, ours: bool = False) -> None:
    """Write UTF-8 text atomically."""
    with atomic_path(path, ours=ours) as partial:
        partial.write_text(text, encoding="utf-8", newline="")


def write_csv(path: Path, header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Write a table atomically. `None` is an empty cell, and no text can become a formula."""
    buffer = io.StringIO()
    csv.writer(buffer).writerows(
        [spreadsheet_text(cell) if isinstance(cell, str) else cell for cell in row]
        for row in (header, *rows)
    )
    write_text(path, buffer.getvalue())


def write_sheet(path: Path, header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """A CSV file for a spreadsheet. Excel garbles accents unless a byte-order mark comes first."""
    body = list(rows)
    plain = all(cell.isascii() for row in body for cell in row if isinstance(cell, str))
    write_csv(path, header if plain else [f"\ufeff{header[0]}", *header[1:]], body)


def writable_folder(path: Path) -> Path:
    """Create a folder and prove that it takes files, before any long work depends on it."""
    with writing(path):
        path.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=path).close()
    return path


def cache_folder() -> Path:
    """Where solved tables, and whatever else can be lost without harm, are kept."""
    return Path(os.environ.get("LUDOMETER_CACHE") or user_cache_path("ludometer")).expanduser()


def remove_partial_files(folder: Path) -> None:
    """Clear what a killed writer left in a folder that nobody else is writing to."""
    for partial in folder.glob(f".{'[0-9a-f]' * 32}.partial"):
        partial.unlink(missing_ok=True)

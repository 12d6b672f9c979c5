"""Writing files so that a crash or a full disk never leaves half of one."""

import csv
import io
import os
import tempfile
import uuid
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

from platformdirs import user_cache_path

from ludometer.errors import InputError
from ludometer.text import spreadsheet_text


@contextmanager
def writing(path: Path) -> Iterator[None]:
    """Report a failure to write to `path` as the user's to fix."""
    try:
        yield
    except OSError as error:
        reason = error.strerror or error
        raise InputError(f"cannot write to {path}: {reason}. Choose another place.") from error


@contextmanager
def atomic_path(path: Path) -> Iterator[Path]:
    """A temporary path to write, which replaces `path` only if the block succeeds."""
    with writing(path):
        path.parent.mkdir(parents=True, exist_ok=True)
        partial = path.parent / f".{uuid.uuid4().hex}.partial"
        try:
            yield partial
            with partial.open("rb+") as written:
                os.fsync(written.fileno())
            partial.replace(path)
        finally:
            with suppress(OSError):
                partial.unlink()


def write_text(path: Path, text: str) -> None:
    """Write UTF-8 text atomically."""
    with atomic_path(path) as partial:
        partial.write_text(text, encoding="utf-8", newline="")


def write_csv(path: Path, header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Write a table atomically. `None` is an empty cell, and no text can become a formula."""
    buffer = io.StringIO()
    csv.writer(buffer).writerows(
        [spreadsheet_text(cell) if isinstance(cell, str) else cell for cell in row]
        for row in (header, *rows)
    )
    write_text(path, buffer.getvalue())


def writable_folder(path: Path) -> Path:
    """Create a folder and prove that it takes files, before any long work depends on it."""
    with writing(path):
        path.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=path).close()
    return path


def cache_folder() -> Path:
    """Where solved tables are kept."""
    return Path(os.environ.get("LUDOMETER_CACHE") or user_cache_path("ludometer")).expanduser()


def remove_partial_files(folder: Path) -> None:
    """Clear what a killed writer left in a folder that nobody else is writing to."""
    for partial in folder.glob(f".{'[0-9a-f]' * 32}.partial"):
        partial.unlink(missing_ok=True)

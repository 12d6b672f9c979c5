"""A file as grids of text: one for each sheet of a workbook, or each likely separator."""

import csv
import io
import re
import warnings
import zipfile
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any

from ludometer.analysis.tables.cells import fold
from ludometer.analysis.tables.decoding import decode
from ludometer.errors import InputError, unknown

MAX_FILE_MB = 100
MAX_UNPACKED_MB = 250
MAX_CELLS = 50_000_000

_MB = 1_000_000
_SEPARATORS = ",;\t|"
_ZIP, _OLD_OFFICE = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"
_SAVE_AS = "Open it in your spreadsheet program and save it as xlsx or CSV."
# The rule under a Markdown table's header, and a code fence around the table.
_DECORATION = re.compile(r"[:+=-]*(---|===|:-|-:)[:+=-]*|```\w*")

# A row's number as a spreadsheet shows it, and its cells without their outer spaces.
Row = tuple[int, list[str]]


@dataclass(frozen=True)
class Source:
    """A user's file and their choices on how to read it."""

    path: Path
    sheet: str | None = None
    encoding: str | None = None
    skip_bad_rows: bool = False


@dataclass(frozen=True)
class Sheet:
    """One reading of a file. `rows(n)` reads the first n lines, and `rows(None)` all of them."""

    rows: Callable[[int | None], list[Row]]
    # A workbook's sheets have titles. The readings of a text file have none.
    title: str | None = None
    notes: list[str] = field(default_factory=list)


def open_sheets(source: Source) -> list[Sheet]:
    """Every grid in which the table might be. The content decides the format, not the name."""
    name = str(source.path)
    data = _read_bytes(source.path)
    if data.startswith(_OLD_OFFICE):
        raise InputError(f"{name} is an old xls workbook, or has a password. {_SAVE_AS}")
    if data.startswith(_ZIP):
        return _workbook_sheets(data, source.sheet, name)
    if source.sheet is not None:
        raise InputError(f"{name} is a text file, which has no sheets. Leave out --sheet.")
    text, notes = decode(data, source.encoding, name)
    if not text.strip():
        raise InputError(f"{name} is empty. Save or export the table again.")
    return [Sheet(partial(_text_rows, text, mark, name), notes=notes) for mark in _SEPARATORS]


def _read_bytes(path: Path) -> bytes:
    limit = MAX_FILE_MB * _MB
    try:
        with path.open("rb") as file:
            # A pipe has no size, so the read is bounded too.
            if path.stat().st_size <= limit and len(data := file.read(limit + 1)) <= limit:
                return data
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}. Check the file's name.") from error
    raise InputError(f"{path} is larger than the limit of {MAX_FILE_MB} MB. Split it.")


def _filled(records: Iterable[Sequence[str]]) -> list[Row]:
    rows = []
    for number, record in enumerate(records, start=1):
        cells = list(map(str.strip, record))
        first = next(filter(None, cells), None)
        if first is not None and not (first[0] in ":+=-`" and _is_decoration(cells)):
            rows.append((number, cells))
    return rows


def _is_decoration(cells: list[str]) -> bool:
    return all(map(_DECORATION.fullmatch, filter(None, cells)))


def _text_rows(text: str, separator: str, name: str, limit: int | None) -> list[Row]:
    reader = partial(csv.reader, delimiter=separator, skipinitialspace=True)

    def lines() -> Iterator[str]:
        return islice(io.StringIO(text[:_MB] if limit else text, newline=None), limit)

    try:
        records = reader(lines(), strict=True)
        return _filled(map(partial(_unswallowed, separator), records) if '"' in text else records)
    except csv.Error:
        pass
    # A stray quotation mark would swallow the rows after it, so each line is read by itself.
    try:
        return _filled(next(reader([line.rstrip("\n")]), []) for line in lines())
    except csv.Error:
        raise InputError(f"{name} is not a table: one cell is longer than a page.") from None


def _unswallowed(separator: str, cells: list[str]) -> list[str]:
    """Object to a cell that runs on into a line with as many separators as a whole row."""
    later_lines = (line for cell in cells if "\n" in cell for line in cell.split("\n")[1:])
    if any(line.count(separator) >= max(len(cells) - 1, 2) for line in later_lines):
        raise csv.Error
    return cells


def _workbook_sheets(data: bytes, wanted: str | None, name: str) -> list[Sheet]:
    from openpyxl import load_workbook

    def load() -> Any:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            if sum(part.file_size for part in archive.infolist()) > MAX_UNPACKED_MB * _MB:
                raise InputError(
                    f"{name} unpacks to more than the limit of {MAX_UNPACKED_MB} MB. "
                    "Save the table as CSV."
                )
        return load_workbook(io.BytesIO(data), read_only=True, data_only=True)

    sheets = _guarded(load, name).worksheets
    if wanted is not None:
        titles = [sheet.title for sheet in sheets]
        sheets = [sheet for sheet in sheets if fold(sheet.title) == fold(wanted)]
        if not sheets:
            raise unknown("sheet", wanted, titles)
    return [Sheet(partial(_workbook_rows, sheet, name), sheet.title) for sheet in sheets]


def _workbook_rows(sheet: Any, name: str, limit: int | None) -> list[Row]:
    def records() -> Iterator[list[str]]:
        # Some programs record a wrong size, which would hide rows.
        sheet.reset_dimensions()
        cells = 0
        for values in islice(sheet.iter_rows(values_only=True), limit):
            cells += len(values) + 1
            if cells > MAX_CELLS:
                raise InputError(f"{name} has more than the limit of {MAX_CELLS:,} cells.")
            yield list(map(_cell_text, values))

    rows: list[Row] = _guarded(lambda: _filled(records()), name)
    return rows


def _cell_text(value: object) -> str:
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    return "" if value is None else str(value)


def _guarded(read: Callable[[], Any], name: str) -> Any:
    try:
        with warnings.catch_warnings():
            # They concern styles and extensions, which are not read.
            warnings.simplefilter("ignore")
            return read()
    except InputError:
        raise
    except Exception as error:  # openpyxl has no error of its own for a damaged file.
        raise InputError(f"{name} is damaged, or is not an xlsx workbook. {_SAVE_AS}") from error

"""A file as grids of text: one for each sheet of a workbook, or each likely separator."""

import csv
import io
import re
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any
from zipfile import ZipFile

import xlrd  # type: ignore[import-untyped]
from charset_normalizer import from_bytes
from python_calamine import load_workbook

from ludometer.records.tables.cells import UNSAVED, fold
from ludometer.support.errors import InputError, unknown

MAX_FILE_MB, MAX_UNPACKED_MB = 100, 250
# A few names often read as well in several of these, and then the earlier one is taken.
ENCODINGS = ["utf_8", *(f"cp{page}" for page in (1252, 1250, 1251, *range(1253, 1258), 874))]
ENCODINGS += ["cp932", "gbk", "cp949", "cp950", "utf_16", "utf_16_le", "utf_16_be", "utf_32"]

_MB, _SNIFFED_BYTES = 1_000_000, 1000
_ZIP, _OLD_OFFICE = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"
# The rule under a Markdown table's header, and a code fence around the table.
_DECORATION = re.compile(r"[:+=-]*(---|===|:-|-:)[:+=-]*|```\w*")
# A cell with a formula and no value, unless that value is empty text.
_XLSX_UNSAVED = re.compile(
    rb'(<c(?: (?!t=)\w+="[^"]*")*)(?: t="n")?>\s*<f\b[^<]*(?:</f>\s*)?(?:<v ?/>|<v></v>)?\s*</c>'
)
_ODS_CELL = re.compile(rb'<table:table-cell((?:\s+[\w:-]+="[^"]*")*)\s*(/?>)(?=(\s*<text:p)?)')
_XLS_BLANK_FORMULA = re.compile(rb"(?s)\x06\x00.{8}\x03.{5}\xff\xff.{6}(..)")
# How other kinds of record begin, and how to get a table from each.
_NOT_TABLES = {
    r'\[\w+ +"[^\n]*"\]\s': "PGN. Export a CSV file with the columns White, Black and Result",
    r"\(\s*;\s*[A-Z]{2}\[": "SGF. Export a CSV file with the columns Black, White and Result",
    r'(\[\s*)*\{\s*"|(\[\s*)+("[^\n"]*"\s*[,\]]|\d+\s*,)': "JSON. Export or convert it to CSV",
    r"(?i:<(\?xml|!doctype|html|table))": "XML or HTML. Export it as CSV, or save it as xlsx",
}

# A row's number as a spreadsheet shows it, and its cells without their outer spaces.
Row = tuple[int, tuple[str, ...]]


@dataclass(frozen=True)
class Source:
    """A user's file and their choices on how to read it. `columns` are (role, column's name)."""

    path: Path
    sheet: str | None = None
    encoding: str | None = None
    skip_bad_rows: bool = False
    columns: Sequence[tuple[str, str]] = ()


@dataclass(frozen=True)
class Sheet:
    """One reading of a file. `rows(n)` reads the first n lines, and `rows(None)` all of them."""

    rows: Callable[[int | None], list[Row]]
    # A workbook's sheets have titles. The readings of a text file have none.
    title: str | None = None
    notes: tuple[str, ...] = ()


def open_sheets(source: Source) -> list[Sheet]:
    """Every grid in which the table might be. The content decides the format, not the name."""
    try:
        with source.path.open("rb") as file:
            data = file.read(MAX_FILE_MB * _MB + 1)
    except OSError as error:
        raise InputError(f"cannot read {source.path}: {error.strerror}.") from error
    if len(data) > MAX_FILE_MB * _MB:
        raise InputError(f"{source.path} is larger than the limit of {MAX_FILE_MB} MB. Split it.")
    if data.startswith((_ZIP, _OLD_OFFICE)):
        return _workbook_sheets(data, source)
    if source.sheet is not None:
        raise InputError(f"{source.path} is a text file, which has no sheets. Leave out --sheet.")
    try:
        encoding = source.encoding or _encoding(data)
        text = data.decode(encoding).removeprefix("\ufeff").encode()
    except (LookupError, ValueError) as error:
        advice = 'Save it as "CSV UTF-8", or give its --encoding, such as cp1252'
        raise InputError(f"{source.path} is not a table of text ({error}). {advice}.") from None
    for start, kind in _NOT_TABLES.items():
        if re.match(rf"\s*(?:{start})", text[:_SNIFFED_BYTES].decode(errors="ignore")):
            raise InputError(f"{source.path} is not a table, but {kind}. --help lists the layouts.")
    guess = f"Read as {encoding}, not UTF-8. If names look wrong, use --encoding, such as cp1250."
    notes = () if source.encoding or encoding.startswith("utf") else (guess,)
    return [Sheet(partial(_text_rows, text, mark, source), notes=notes) for mark in ",;\t|"]


def _encoding(data: bytes) -> str:
    """The library's own `best()` expects prose: it misreads UTF-8 ticks, and French as Czech."""
    # UTF-8 with emoji or colour codes scores under this threshold, and UTF-16 read as UTF-8 over.
    matches = from_bytes(data, cp_isolation=ENCODINGS, threshold=3, preemptive_behaviour=False)
    chaos = {encoding: match.chaos for match in matches for encoding in match.could_be_from_charset}
    return min(chaos, key=lambda e: (e != "utf_8", chaos[e], ENCODINGS.index(e)), default="utf_8")


def _filled(records: Iterable[Iterable[str]]) -> list[Row]:
    # A long log repeats a few names, which interning stores once.
    rows = enumerate((tuple(map(sys.intern, map(str.strip, cells))) for cells in records), start=1)
    return [row for row in rows if not all(map(_DECORATION.fullmatch, filter(None, row[1])))]


def _text_rows(text: bytes, separator: str, source: Source, limit: int | None) -> list[Row]:
    reader = partial(csv.reader, delimiter=separator, skipinitialspace=True)

    def lines() -> Iterator[str]:
        return islice(io.TextIOWrapper(io.BytesIO(text), "utf-8"), limit)

    with suppress(csv.Error):
        return _filled(map(partial(_unswallowed, separator), reader(lines(), strict=True)))
    # A stray quotation mark would swallow the rows after it, so each line is read by itself.
    with suppress(csv.Error):
        return _filled(next(reader([line.rstrip("\n")]), []) for line in lines())
    raise InputError(f"{source.path} is not a table: one cell is longer than a page.")


def _unswallowed(separator: str, cells: list[str]) -> list[str]:
    """Object to a cell that runs on into a line with as many separators as a whole row."""
    later_lines = (line for cell in cells if "\n" in cell for line in cell.split("\n")[1:])
    if any(line.count(separator) >= max(len(cells) - 1, 2) for line in later_lines):
        raise csv.Error
    return cells


def _workbook_sheets(data: bytes, source: Source) -> list[Sheet]:
    try:
        book = load_workbook(_errors_as_text(data) if data.startswith(_ZIP) else io.BytesIO(data))
        wanted = [t for t in book.sheet_names if fold(source.sheet or t) == fold(t)]
        grids = {title: book.get_sheet_by_name(title).to_python(False) for title in wanted}
        if data.startswith(_OLD_OFFICE):
            _restore_xls_errors(data, grids)
    except Exception as error:  # Unpacking a damaged file raises errors of many kinds.
        advice = "If it is damaged or has a password, save it again as xlsx or CSV"
        raise InputError(f"cannot read the workbook {source.path}: {error}. {advice}.") from error
    if not grids:
        raise unknown("sheet", source.sheet, book.sheet_names)
    return [Sheet(partial(_workbook_rows, grid), title) for title, grid in grids.items()]


def _errors_as_text(data: bytes) -> io.BytesIO:
    """Calamine gives a formula with no value as an empty cell, which would drop a player."""
    copy = io.BytesIO()
    with ZipFile(io.BytesIO(data)) as old, ZipFile(copy, "w") as new:
        if sum(part.file_size for part in old.infolist()) > MAX_UNPACKED_MB * _MB:
            raise InputError(f"it unpacks to more than the limit of {MAX_UNPACKED_MB} MB")
        for name in old.namelist():
            part = old.read(name)
            if name == "content.xml":
                part = _ODS_CELL.sub(_ods_error_as_text, part)
            elif name.startswith("xl/worksheets/"):
                part = _XLSX_UNSAVED.sub(rb'\1 t="str"><v>%b</v></c>' % UNSAVED.encode(), part)
                part = part.replace(b' t="e"', b' t="str"')
            new.writestr(name, part)
    return io.BytesIO(copy.getvalue())


def _ods_error_as_text(cell: re.Match[bytes]) -> bytes:
    """A formula whose value is empty text has no type either, but it has a paragraph."""
    attributes, close, paragraph = cell.groups()
    unsaved = b"table:formula=" in attributes and b"value-type=" not in attributes and not paragraph
    if not unsaved and b'value-type="error"' not in attributes:
        return cell[0]
    repeats = b"".join(re.findall(rb' table:number-columns-repeated="\d+"', attributes))
    text = UNSAVED.encode() if unsaved else b"#ERROR!"
    typed = b'office:value-type="string" office:string-value="%b"' % text
    return b"<table:table-cell%b %b%b" % (repeats, typed, close)


def _restore_xls_errors(data: bytes, grids: dict[str, list[list[Any]]]) -> None:
    """The same for the binary format, whose errors xlrd can see."""
    book = xlrd.open_workbook(file_contents=data, logfile=io.StringIO(), ragged_rows=True)
    # This format cannot leave a value out, so programs write empty text. A formula that really
    # gives that has "" among its tokens, or shares another cell's tokens.
    blank = [data[m.end() : m.end() + m[1][0]] for m in _XLS_BLANK_FORMULA.finditer(data)]
    unsaved = blank and not any(b"\x17\x00" in tokens or tokens[:1] == b"\x01" for tokens in blank)
    for title, grid in grids.items():
        for row, cells in enumerate(book.sheet_by_name(title).get_rows()):
            for at, cell in enumerate(cells):
                if cell.ctype == xlrd.XL_CELL_ERROR:
                    grid[row][at] = xlrd.error_text_from_code[cell.value]
                elif unsaved and (cell.ctype, cell.value) == (xlrd.XL_CELL_TEXT, ""):
                    grid[row][at] = UNSAVED


def _workbook_rows(grid: Sequence[Sequence[object]], limit: int | None) -> list[Row]:
    def text(value: object) -> str:
        return str(value).removesuffix(".0") if isinstance(value, float) else str(value)

    return _filled(map(text, values) for values in grid[:limit])

"""What the commands with ordinary flags share."""

import argparse
import io
import sys
from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, NoReturn

from ludometer.errors import InputError
from ludometer.files import write_csv
from ludometer.terminal import notify, say

if TYPE_CHECKING:
    from ludometer.analysis.tables import Source

# Under one of these endings, a file in another format would not open.
_FORMATS = (".csv", ".html", ".jpeg", ".jpg", ".ods", ".pdf", ".png", ".svg", ".xls", ".xlsx")


class Parser(argparse.ArgumentParser):
    """A parser whose errors are one short message, like every other bad input."""

    def __init__(self, command: str, description: str | None) -> None:
        super().__init__(
            prog=f"ludometer {command}",
            description=description,
            formatter_class=argparse.RawDescriptionHelpFormatter,
            # An abbreviation would stop working when a later flag shares its start.
            allow_abbrev=False,
        )

    def error(self, message: str) -> NoReturn:
        raise InputError(f"{message}. See `{self.prog} --help`.")

    def add_json(self) -> None:
        """The flag that every reporting command has."""
        self.add_argument("--json", action="store_true", help="print JSON instead of tables")

    def add_output(self, flag: str, suffix: str, what: str) -> None:
        """A flag that names a file to write."""
        self.add_argument(flag, type=output(suffix), metavar=f"FILE{suffix}", help=f"write {what}")

    def add_table(self, what: str) -> None:
        """The file to read and the flags on how to read it; `source` collects them."""
        self.add_argument("file", type=Path, metavar="FILE", help=f"{what}, as CSV, TSV or xlsx")
        reading = self.add_argument_group("reading the file")
        reading.add_argument("--sheet", metavar="NAME", help="the sheet, if several have a table")
        reading.add_argument(
            "--encoding", metavar="NAME", help="such as cp1251, if names look wrong"
        )
        reading.add_argument(
            "--skip-bad-rows", action="store_true", help="list faulty rows and go on without them"
        )


def output(suffix: str) -> Callable[[str], Path]:
    """The type of a flag that names a file to write in this format."""

    def parse(text: str) -> Path:
        ending = Path(text).suffix.lower()
        if ending != suffix and ending in _FORMATS:
            raise argparse.ArgumentTypeError(
                f"this is written as {suffix[1:].upper()}, so end {text!r} with {suffix} instead"
            )
        return Path(text)

    return parse


def whole_number(low: int, high: int) -> Callable[[str], int]:
    """A flag's type."""

    def parse(text: str) -> int:
        try:
            if low <= (value := int(text)) <= high:
                return value
        except ValueError:
            pass
        raise argparse.ArgumentTypeError(f"{text!r} is not a whole number from {low:,} to {high:,}")

    return parse


def source(flags: argparse.Namespace, *outputs: Path | None) -> "Source":
    """The table to read, once it is clear that no output would overwrite it or another output."""
    from ludometer.analysis.tables import Source

    taken = {flags.file.resolve(): "is the file being read"}
    for path in filter(None, outputs):
        if clash := taken.get(path.resolve()):
            raise InputError(f"{path} {clash}. Choose another name for the output.")
        taken[path.resolve()] = "is named for two outputs"
    return Source(flags.file, flags.sheet, flags.encoding, flags.skip_bad_rows)


def write_sheet(path: Path, header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """A CSV file for a spreadsheet. Excel garbles accents unless a byte-order mark comes first."""
    body = list(rows)
    plain = all(cell.isascii() for row in body for cell in row if isinstance(cell, str))
    write_csv(path, header if plain else [f"\ufeff{header[0]}", *header[1:]], body)


def conclude(
    command: str, body: Mapping[str, Any], notes: Iterable[str], show: Callable[[], None] | None
) -> None:
    """Show the tables and then the notes, or without `show` print everything as JSON."""
    if show is None:
        from ludometer.results import result_document, to_json

        say(to_json(result_document(command, {"notes": list(notes), **body})).rstrip())
        return
    if isinstance(sys.stdout, io.TextIOWrapper):
        # A name that the terminal's encoding lacks is spelled out.
        sys.stdout.reconfigure(errors="backslashreplace")
    show()
    for note in notes:
        notify(f"note: {note}")

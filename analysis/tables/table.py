"""A table under its header, and everything that is wrong with its rows."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from itertools import groupby
from string import ascii_uppercase

import numpy as np

from ludometer.analysis.tables.cells import CellError, counted, listed, quoted, tidy
from ludometer.analysis.tables.sheets import Row, Sheet, Source, open_sheets
from ludometer.arrays import Bools, Ints
from ludometer.errors import InputError

# Codes beside a parser's own, which start at 0.
EMPTY, BAD = -1, -2

_PREVIEW_LINES = 200
# Past this many problems, rows with the same one share a line.
_LISTED_SINGLY = 100

# Given a sheet's first rows, the header's place among them.
HeaderFinder = Callable[[list[Row]], int | None]


class Table:
    """Rows are known by their index here, and reported by the number that a spreadsheet shows."""

    def __init__(self, source: Source, sheet: Sheet, header: Row, rows: list[Row]) -> None:
        self.source = source
        self.name = str(source.path) + (f" (sheet {quoted(sheet.title)})" if sheet.title else "")
        self.notes = list(sheet.notes)
        self.header_number, self.header = header[0], [tidy(cell) for cell in header[1]]
        # Logs that were pasted together repeat their header.
        body = [row for row in rows if row[0] > self.header_number and row[1] != header[1]]
        self.numbers = [number for number, _ in body]
        self._rows = [cells for _, cells in body]
        self._is_text = sheet.title is None
        self._problems: set[tuple[int, int, str]] = set()
        if not body:
            raise InputError(f"{self.name} has column names but no rows under them.")

    def __len__(self) -> int:
        return len(self._rows)

    def cells(self, column: int) -> list[str]:
        """One column's text. A row that stops short is blank there."""
        return [cells[column] if column < len(cells) else "" for cells in self._rows]

    def codes(self, column: int | None, parse: Callable[[str], int]) -> Ints:
        """A column as numbers: `BAD` where `parse` objects, and `EMPTY` if there is no column."""
        if column is None:
            return np.full(len(self), EMPTY)
        cells = self.cells(column)
        known, objections = {}, {}
        for text in dict.fromkeys(cells):
            try:
                known[text] = parse(text)
            except CellError as error:
                known[text], objections[text] = BAD, str(error)
        codes = np.fromiter(map(known.__getitem__, cells), np.int64, len(cells))
        for index in np.flatnonzero(codes == BAD):
            self.complain(index, column, objections[cells[index]])
        return codes

    def complain(self, index: int | np.integer, column: int | np.integer, problem: str) -> None:
        """Record a problem, to be reported with all the others by `settle`."""
        self._problems.add((int(index), int(column), problem))

    def require_width(self, used: Sequence[int]) -> None:
        """Complain of rows that an unquoted separator has pushed past a last column in use."""
        width = len(self.header)
        if self._is_text and width - 1 in used:
            problem = (
                "the row has more cells than there are column names. Name the extra column, or "
                "put quotation marks around a cell that holds a comma."
            )
            for index, cells in enumerate(self._rows):
                if len(cells) > width and any(cells[width:]):
                    self.complain(index, width, problem)

    def settle(self, units: Ints | None = None) -> Bools:
        """Report every problem at once, or return the rows to keep if the user asked to skip.

        Rows with the same number in `units` are kept or left out together.
        """
        faulty = np.zeros(len(self), np.bool_)
        faulty[[index for index, _, _ in self._problems]] = True
        kept = ~faulty if units is None else ~np.isin(units, units[faulty])
        if not self._problems:
            return kept
        lines = self._problem_lines()
        if self.source.skip_bad_rows and kept.any():
            self.notes.append(f"Left out {counted(int((~kept).sum()), 'row')}, as asked:\n{lines}")
            return kept
        advice = "Correct the file and run again"
        if kept.any():
            advice += ", or add --skip-bad-rows to go on without these rows"
        rows = counted(int(faulty.sum()), "row")
        raise InputError(f"{self.name} has {rows} to correct:\n{lines}\n{advice}.")

    def column_error(self, column: int, problem: str) -> InputError:
        """The error for a column's name."""
        return InputError(
            f"{self.name}, row {self.header_number}, column {self.label(column)}: {problem}"
        )

    def label(self, column: int) -> str:
        """A column as its owner would find it: `C (Deputy 1)`."""
        name = self.header[column] if column < len(self.header) else ""
        return column_letters(column) + (f" ({name})" if name else "")

    def _problem_lines(self) -> str:
        singly = len(self._problems) <= _LISTED_SINGLY
        alike: dict[tuple[int, int, str], list[int]] = defaultdict(list)
        for index, column, problem in sorted(self._problems):
            alike[index if singly else 0, column, problem].append(self.numbers[index])
        return "\n".join(
            f"  {_row_list(numbers)}, column {self.label(column)}: {problem}"
            for (_, column, problem), numbers in alike.items()
        )


def column_letters(column: int) -> str:
    """A, B, … Z, AA, as a spreadsheet names its columns."""
    before, last = divmod(column, len(ascii_uppercase))
    return (column_letters(before - 1) if before else "") + ascii_uppercase[last]


def _row_list(numbers: list[int]) -> str:
    runs = [[n for _, n in run] for _, run in groupby(enumerate(numbers), lambda p: p[1] - p[0])]
    spans = ", ".join(f"{run[0]}-{run[-1]}" if len(run) > 1 else str(run[0]) for run in runs)
    return f"rows {spans}" if len(numbers) > 1 else f"row {spans}"


def read_table(
    source: Source, find_header: HeaderFinder, explain: Callable[[list[Row]], str]
) -> Table:
    """The table in whichever sheet has a header. If none has, `explain` says what is missing."""
    previews = [(sheet, sheet.rows(_PREVIEW_LINES)) for sheet in open_sheets(source)]
    found = [(sheet, rows[at]) for sheet, rows in previews if (at := find_header(rows)) is not None]
    if not found:
        raise InputError(f"{source.path} {explain([row for _, rows in previews for row in rows])}")
    titles = [quoted(sheet.title) for sheet, _ in found if sheet.title is not None]
    if len(titles) > 1:
        raise InputError(
            f"{source.path} has such a table on the sheets {listed(titles)}. Choose one with "
            "--sheet, or copy them into one."
        )
    sheet, header = max(found, key=lambda candidate: len(candidate[1][1]))
    return Table(source, sheet, header, sheet.rows(None))

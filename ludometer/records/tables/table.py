"""A table under its header, and everything that is wrong with its rows."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable
from itertools import groupby
from string import ascii_uppercase
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ludometer.records.tables.cells import (
    BAD,
    CellError,
    fold,
    is_blank,
    is_bookkeeping,
    is_empty,
    is_void,
    keyword,
    refuse_failed,
    tidy,
    truth,
)
from ludometer.records.tables.sheets import Row, Sheet, Source
from ludometer.support.arrays import Bools, Ints
from ludometer.support.errors import InputError
from ludometer.support.text import counted, listed, printable, quoted

# The title of a column that --column has set aside. No keyword is like it.
IGNORED = "-"
# Leaving out more of a table than this is no repair, so it is not suggested.
_SHARE_TO_SKIP = 0.05

# A column's place, or its role. A role that the table lacks is a column of empty cells.
Column = int | np.integer | str
Parser = Callable[[str], float]


class Table:
    """Rows are known by their index here, and reported by the number that a spreadsheet shows."""

    def __init__(self, source: Source, sheet: Sheet, header: Row) -> None:
        self.source = source
        self.name = str(source.path) + (f" (sheet {quoted(sheet.title)})" if sheet.title else "")
        self.header_number, self.header = header[0], [tidy(cell) for cell in header[1]]
        # The header after --column has renamed it, the places that it chose, and each role's.
        self.titles, self.chosen, self.roles = self.header, set[int](), dict[str, list[int]]()
        self.layout, self.others, self.notes = "", "", list(sheet.notes)
        # Logs that were pasted together repeat their header.
        body = [row for row in sheet.rows(None) if row[0] > header[0] and row[1] != header[1]]
        body = [row for row in body if not all(map(is_empty, row[1]))]
        for name in (fold(name) for role, name in source.columns if keyword(role) == "void"):
            at, size = handles(self.header).index(name), len(body)
            body = [row for row in body if not _voids(keyword(name), "".join(row[1][at : at + 1]))]
            self.notes.append(f"Left out {counted(size - len(body), 'void row')}, as asked.")
        if not body:
            raise InputError(f"{self.name} has column names but no rows under them.")
        self.numbers, self._rows = zip(*body, strict=True)
        self._rewritten: dict[int, list[str]] = {}
        self._typed: dict[int, set[str]] = {}
        self._is_text = sheet.title is None
        # The numbers of the rows at fault, by column and problem.
        self._problems: dict[tuple[int, str], set[int]] = defaultdict(set)

    def __len__(self) -> int:
        return len(self._rows)

    def place(self, column: Column) -> int:
        """A column's place, counted from 0."""
        return self.roles[column][0] if isinstance(column, str) else int(column)

    def unused(self) -> list[int]:
        """The places of the columns that have no role."""
        return sorted(set(range(len(self.header))).difference(*self.roles.values()))

    def spare(self) -> list[int]:
        """The unused columns that the user has not set aside."""
        return [at for at in self.unused() if self.titles[at] != IGNORED]

    def word(self, column: Column) -> str:
        """The keyword of a column's title."""
        return keyword(self.titles[self.place(column)])

    def cells(self, column: Column) -> list[str]:
        """One column's text. A row that stops short is blank there."""
        if isinstance(column, str) and column not in self.roles:
            return [""] * len(self)
        at = self.place(column)
        if at in self._rewritten:
            return self._rewritten[at]
        return [cells[at] if at < len(cells) else "" for cells in self._rows]

    def rewrite(self, column: Column, cells: list[str]) -> None:
        """Read a column as this text from here on, such as a name joined from two columns."""
        self._rewritten[self.place(column)] = cells
        self._typed.pop(self.place(column), None)

    def typed(self, at: int) -> set[str]:
        """The distinct values in a column."""
        if at not in self._typed:
            self._typed[at] = {text for text in set(self.cells(at)) if not is_blank(text)}
        return self._typed[at]

    def marks(self, at: int, test: Callable[[str], object]) -> Bools:
        """The rows whose value in a column passes the test."""
        if passing := set(filter(test, self.typed(at))):
            return np.array([text in passing for text in self.cells(at)])
        return np.zeros(len(self), np.bool_)

    def claim(
        self, role: str, names: str = "", test: Callable[[int], object] = lambda _: True
    ) -> list[int]:
        """Give a role to the columns that the user did, and to those so named that pass a test."""
        for at in self.spare():
            given = at in self.chosen and self.word(at) == keyword(role)
            if given or (names and re.fullmatch(names, self.word(at)) and test(at)):
                self.roles.setdefault(role, []).append(at)
        return self.roles.get(role, [])

    def codes(
        self, column: Column, parse: Parser, blank: float | None = None, rows: Ints | None = None
    ) -> NDArray[Any]:
        """A column as numbers, with `BAD` where `parse` objects. Empty cells may be `blank`."""
        cells = self.cells(column) if rows is None else self._cells_at(column, rows)
        known, objections = {}, {}
        for text in dict.fromkeys(cells):
            try:
                refuse_failed(text)
                known[text] = blank if blank is not None and is_empty(text) else parse(text)
            except CellError as error:
                known[text], objections[text] = BAD, str(error)
        for index, text in enumerate(cells if objections else ()):
            if text in objections:
                self.complain([index if rows is None else rows[index]], column, objections[text])
        return np.array([known[text] for text in cells])

    def _cells_at(self, column: Column, rows: Ints) -> list[str]:
        at = self.place(column)
        return ["".join(self._rows[row][at : at + 1]) for row in rows.tolist()]

    def faulty(self) -> Bools:
        """The rows that have a problem so far."""
        return np.isin(self.numbers, [row for rows in self._problems.values() for row in rows])

    def complain(self, rows: Iterable[int | np.integer], column: Column, problem: str) -> None:
        """Record a problem in these rows, to be reported with all the others by `settle`."""
        for row in rows:
            self._problems[self.place(column), problem].add(self.numbers[row])

    def settle(self, units: Ints | None = None) -> Bools:
        """Report every problem at once, or return the rows to keep if the user asked to skip.

        Rows with the same number in `units` are kept or left out together.
        """
        width = len(self.header)
        # An unquoted separator pushes cells along, which may show only past the last column.
        if self._is_text and width - 1 not in self.unused():
            self.complain(
                (index for index, cells in enumerate(self._rows) if any(cells[width:])),
                width,
                "the row has more cells than there are column names. Name the extra column, or "
                "put quotation marks around a cell that holds a comma.",
            )
        titled = (at for at in self.spare() if self.header[at])
        if unused := [self.label(at) for at in titled if not is_bookkeeping(self.header[at])]:
            self.notes.append(f"Columns not used: {listed(unused)}.")
        faulty = self.faulty()
        kept = ~faulty if units is None else ~np.isin(units, units[faulty])
        if not self._problems:
            return kept
        found = sorted((sorted(rows), *problem) for problem, rows in self._problems.items())
        lines = [
            f"  {_row_list(rows)}, column {self.label(at)}: {what}" for rows, at, what in found
        ]
        if self.source.skip_bad_rows and kept.any():
            heading = f"Left out {counted(int((~kept).sum()), 'row')}, as asked:"
            self.notes.append("\n".join([heading, *map(printable, lines)]))
            return kept
        # Rows that a flag would explain are no slips, and to drop them would bias the rest.
        slips = not any("--" in what for *_, what in found)
        lost = (~kept).sum() if units is None else len(np.unique(units[~kept]))
        few = kept.any() and (lost == 1 or (~kept).mean() <= _SHARE_TO_SKIP)
        skip = ", or add --skip-bad-rows to go on without these rows" if slips and few else ""
        raise InputError(
            f"{self.name} has {counted(int(faulty.sum()), 'row')} to correct:",
            *lines,
            f"{self.read_as} If that is wrong, use --column ROLE=NAME.",
            f"Correct the file and run again{skip}.",
        )

    @property
    def read_as(self) -> str:
        """How the file was read, in a line."""
        uses = (
            f"{role} = {listed([self.header[at] or self.label(at) for at in places], most=6)}"
            for role, places in self.roles.items()
        )
        return f"Read {self.name} as {self.layout}: {'; '.join(uses)}."

    def column_error(self, column: Column, problem: str) -> InputError:
        """The error for a column's name."""
        where = f"row {self.header_number}, column {self.label(column)}"
        return InputError(f"{self.name}, {where}: {problem}")

    def flag(self, role: str, column: Column) -> str:
        """The flag that gives a column this role, ready to paste."""
        at = self.place(column)
        return f'--column "{role}={self.header[at] or column_letters(at)}"'

    def question(self, column: Column, what: str, *roles: str) -> InputError:
        """The error for a column that may do `what`, with the flags that would settle it."""
        flags = " or ".join(self.flag(role, column) for role in roles)
        advice = f"If so, add {flags}" if roles else "If so, the file needs another layout"
        ignore = self.flag("ignore", column)
        return self.column_error(column, f"does it {what}? {advice}. If not, add {ignore}.")

    def label(self, column: Column) -> str:
        """A column as its owner would find it: `C (Deputy 1)`."""
        at = self.place(column)
        name = self.header[at] if at < len(self.header) else ""
        return column_letters(at) + (f" ({name})" if name else "")


def _voids(title: str, text: str) -> bool:
    """Under a name that does not say which way round it is, a yes voids the row."""
    return is_void(title, text) or (truth(text) == 1 and not is_void(title, "no"))


def column_letters(column: int) -> str:
    """A, B, … Z, AA, as a spreadsheet names its columns."""
    before, last = divmod(column, len(ascii_uppercase))
    return (column_letters(before - 1) if before else "") + ascii_uppercase[last]


def handles(header: Iterable[str]) -> list[str]:
    """What --column calls each column: its name or, if it has none, its letters."""
    return [fold(name or column_letters(at)) for at, name in enumerate(header)]


def _row_list(numbers: list[int]) -> str:
    runs = [[n for _, n in run] for _, run in groupby(enumerate(numbers), lambda p: p[1] - p[0])]
    spans = ", ".join(f"{run[0]}-{run[-1]}" if len(run) > 1 else str(run[0]) for run in runs)
    return f"rows {spans}" if len(numbers) > 1 else f"row {spans}"

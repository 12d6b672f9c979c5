"""Cells picked from anywhere in a table, so that wide and long layouts are checked alike."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache, partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ludometer.records.tables.cells import EMPTY
from ludometer.records.tables.names import Names
from ludometer.records.tables.table import Column, Parser, Table
from ludometer.support.arrays import Bools, Ints, firsts, numbered
from ludometer.support.text import quoted


@dataclass(frozen=True)
class Field:
    """A code for each entry, the cell that it came from, and its names if the user chose them."""

    table: Table
    row: Ints
    column: Ints
    codes: NDArray[Any]
    names: Names

    def complain(self, faulty: Bools, problem: Callable[[int], str]) -> None:
        """Record a problem in the cells of these entries."""
        for entry in np.flatnonzero(faulty).tolist():
            self.table.complain([self.row[entry]], self.column[entry], problem(entry))

    def refuse_repeats(self, groups: Ints, wording: str = "{} is in this game twice") -> None:
        """Complain of a code that comes again in its group."""
        first = firsts(numbered(groups, self.codes))

        def problem(entry: int) -> str:
            code, row, column = self.codes[entry], self.row[first[entry]], self.column[first[entry]]
            where = f"row {self.table.numbers[row]}"
            if row == self.row[entry]:
                where = f"column {self.table.label(column)}"
            what = wording.format(quoted(self.names.shown[code]) if self.names.shown else code)
            return f"{what}: also in {where}."

        self.complain((first != np.arange(len(first))) & (self.codes >= 0), problem)

    def beside(self, columns: Mapping[int, str], parse: Parser | None = None) -> "Field":
        """For each entry, the cell in the column that goes with its own: a name, unless parsed."""
        roles = {own: role for own, role in columns.items() if role in self.table.roles}
        names = Names(
            text for role in roles.values() if not parse for text in self.table.cells(role)
        )
        codes, column = np.full(len(self.row), EMPTY), self.column.copy()
        for own, role in roles.items():
            values = self.table.codes(role, parse or names.optional)[self.row]
            codes = np.where(self.column == own, values, codes)
            column[self.column == own] = self.table.place(role)
        return Field(self.table, self.row, column, codes, names)


def read_names(
    table: Table,
    columns: Sequence[Column],
    *,
    required: int = 0,
    split: Callable[[str], list[str]] = lambda text: [text],
) -> Field:
    """An entry for each name in these columns, row by row. The first few may be `required`."""
    split, places = cache(split), [table.place(column) for column in columns]
    names = Names(name for at in places for text in table.cells(at) for name in split(text))

    def parse(at: int, nth: int, text: str) -> int:
        name = "".join(split(text)[nth : nth + 1])
        return names.required(name) if not nth and at in places[:required] else names.optional(name)

    most = {at: max(1, *(len(split(text)) for text in set(table.cells(at)))) for at in places}
    slots = np.array([(at, nth) for at in places for nth in range(most[at])])
    grid = np.stack([table.codes(at, partial(parse, at, nth)) for at, nth in slots], axis=1)
    row, slot = np.nonzero(grid != EMPTY)
    return Field(table, row, slots[slot, 0], grid[row, slot], names)

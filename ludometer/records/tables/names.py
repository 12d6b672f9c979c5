"""Players' names: their spellings, those that nearly match, and the cells that they stand in."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache, partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ludometer.records.tables.cells import BAD, EMPTY, CellError, fold, is_empty, tidy
from ludometer.records.tables.table import Column, Parser, Table
from ludometer.support.arrays import Bools, Ints, firsts, numbered
from ludometer.support.text import listed, quoted

MAX_NAME_LENGTH = 200

# Shorter names, such as initials, are all one letter from each other.
_SHORTEST_SLIP = 3


class Names:
    """Names as they were typed, numbered alphabetically so that their order does not matter.

    Spellings that differ only in case, spacing or Unicode form are one name. The commonest shows.
    """

    def __init__(self, typed: Iterable[str]) -> None:
        uses, spellings = Counter[str](), defaultdict(list)
        for text, times in Counter(typed).items():
            uses[tidy(text)] += times
        for text in sorted(uses, key=lambda text: (-uses[text], not text.istitle(), text)):
            spellings[fold(text)].append(text)
        self._spellings = [spellings[key] for key in sorted(spellings)]
        self._codes = {key: code for code, key in enumerate(sorted(spellings))}
        self.shown = [each[0] for each in self._spellings]

    def __contains__(self, text: str) -> bool:
        return self.find(text) != BAD

    def find(self, text: str) -> int:
        """The name's code, or `BAD` if it is none of these."""
        return BAD if is_empty(text) else self._codes.get(fold(text), BAD)

    def optional(self, text: str) -> int:
        """A cell's name, or `EMPTY`."""
        if len(text) > MAX_NAME_LENGTH:
            raise CellError(f"{quoted(text)} is longer than {MAX_NAME_LENGTH} letters.")
        if not text.isascii() and (twin := text.encode().decode("cp1252", "replace")) in self:
            raise CellError(f"{quoted(text)} is also here as {quoted(twin)}. Use one encoding.")
        return EMPTY if is_empty(text) else self._codes[fold(text)]

    def required(self, text: str) -> int:
        """A cell's name, which must be there."""
        if is_empty(text):
            raise CellError("it is empty. Every row needs a name here.")
        return self.optional(text)

    def renumber(self, codes: Ints) -> tuple[list[str], Ints]:
        """The names that these codes use, and the codes as places in that list. `EMPTY` stays."""
        used = np.unique(codes[codes >= 0])
        return [self.shown[n] for n in used], np.where(codes < 0, EMPTY, used.searchsorted(codes))

    def notes(self, codes: Ints) -> list[str]:
        """Which of these names had several spellings, and which may be slips for each other."""
        used = [self._spellings[code] for code in np.unique(codes[codes >= 0])]
        merged = [" = ".join(map(quoted, spellings)) for spellings in used if len(spellings) > 1]
        alike = [" / ".join(map(quoted, group)) for group in near_misses([s[0] for s in used])]
        notes = [f"Read as the same name: {listed(merged)}."] if merged else []
        if alike:
            notes.append(
                f"These names are nearly the same, and were kept apart: {listed(alike, most=50)}. "
                "If one is a slip, correct it in the file."
            )
        return notes


def near_misses(names: Sequence[str]) -> list[tuple[str, ...]]:
    """Groups of names that differ by accents, punctuation or one slip of the hand.

    Names are filed under the patterns that they fit, so the time grows with their number and not
    with the number of pairs. `Player 1` and `Player 2` are meant to differ, and are left alone.
    """
    fitting: dict[tuple[str, str], dict[str, None]] = defaultdict(dict)
    for name in names:
        # `Ash (Merlin)` may be Ash, with a role.
        bare = re.sub(r"(?<=.)\(\D*\)$|[\W_]", "", unicodedata.normalize("NFKD", fold(name)))
        digits = re.sub(r"\D", "", bare)
        for pattern in _patterns(bare):
            fitting[digits, pattern][name] = None
    return sorted({tuple(group) for group in fitting.values() if len(group) > 1})


def _patterns(word: str) -> Iterator[str]:
    if word:
        yield word
    if len(word) < _SHORTEST_SLIP:
        return
    for at in range(len(word) + 1):
        yield f"{word[:at]}?{word[at:]}"
        yield f"{word[:at]}?{word[at + 1 :]}"
        yield f"{word[:at]}({''.join(sorted(word[at : at + 2]))}){word[at + 2 :]}"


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

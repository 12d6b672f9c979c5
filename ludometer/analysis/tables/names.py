"""Names as people type them: the same name in several spellings, and names that nearly match."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence

import numpy as np

from ludometer.analysis.tables.cells import (
    CellError,
    fold,
    is_empty,
    is_spreadsheet_error,
    listed,
    quoted,
    tidy,
)
from ludometer.analysis.tables.table import EMPTY, Table
from ludometer.arrays import Ints

MAX_NAME_LENGTH = 200

# Shorter names, such as initials, are all one letter from each other.
_SHORTEST_SLIP = 3


class Names:
    """The names in some columns, numbered alphabetically so that their order does not matter.

    Spellings that differ only in case, spacing or Unicode form are one name. The commonest shows.
    """

    def __init__(self, table: Table, columns: Iterable[int | None]) -> None:
        typed = Counter[str]()
        for column in columns:
            if column is not None:
                typed.update(table.cells(column))
        spellings: dict[str, Counter[str]] = defaultdict(Counter)
        for text, times in typed.items():
            spellings[fold(text)][tidy(text)] += times
        self._spellings = [_commonest_first(spellings[key]) for key in sorted(spellings)]
        self._codes = {key: code for code, key in enumerate(sorted(spellings))}

    def __getitem__(self, code: int | np.integer) -> str:
        return self._spellings[code][0]

    def __contains__(self, text: str) -> bool:
        return not is_empty(text) and fold(text) in self._codes

    def optional(self, text: str) -> int:
        """A cell's name, or `EMPTY`."""
        if is_spreadsheet_error(text):
            raise CellError(f"{quoted(text)} is a formula's error, not a name.")
        if len(text) > MAX_NAME_LENGTH:
            raise CellError(
                f"{quoted(text)} is too long: a name has up to {MAX_NAME_LENGTH} letters."
            )
        return EMPTY if is_empty(text) else self._codes[fold(text)]

    def required(self, text: str) -> int:
        """A cell's name, which must be there."""
        code = self.optional(text)
        if code == EMPTY:
            raise CellError("it is empty. Every row needs a name here.")
        return code

    def renumber(self, codes: Ints) -> tuple[list[str], Ints]:
        """The names that these codes use, and the codes as places in that list. `EMPTY` stays."""
        used = np.unique(codes[codes >= 0])
        return [self[code] for code in used], np.where(codes < 0, EMPTY, used.searchsorted(codes))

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


def _commonest_first(spellings: Counter[str]) -> list[str]:
    return sorted(spellings, key=lambda text: (-spellings[text], not text.istitle(), text))


def near_misses(names: Sequence[str]) -> list[tuple[str, ...]]:
    """Groups of names that differ by accents, punctuation or one slip of the hand.

    Names are filed under the patterns that they fit, so the time grows with their number and not
    with the number of pairs. `Player 1` and `Player 2` are meant to differ, and are left alone.
    """
    fitting: dict[tuple[str, str], dict[str, None]] = defaultdict(dict)
    for name in names:
        bare = "".join(filter(str.isalnum, unicodedata.normalize("NFKD", fold(name))))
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

"""Tables whose columns have known names, however they are spelled and ordered."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from difflib import get_close_matches
from functools import cached_property

from ludometer.analysis.tables.cells import keyword, listed, quoted
from ludometer.analysis.tables.sheets import Row, Source
from ludometer.analysis.tables.table import Table, read_table

# How alike two column names must be for one to be taken as a slip for the other.
_SLIP_LIKENESS = 0.88

# Where each of a form's columns is.
Columns = dict[str, int]


@dataclass(frozen=True)
class Form:
    """A layout: its columns, and other names that people give them, best first."""

    description: str
    required: Sequence[str]
    optional: Sequence[str]
    synonyms: Mapping[str, Sequence[str]]

    @cached_property
    def spellings(self) -> dict[str, list[str]]:
        """Each column's accepted keywords."""
        return {
            name: [keyword(word) for word in (name, *self.synonyms.get(name, ()))]
            for name in (*self.required, *self.optional)
        }

    def locate(self, header: Sequence[str]) -> Columns:
        """The columns that this header has."""
        places = {word: place for place, word in enumerate(_numbered(header))}
        matches = {
            name: [places[word] for word in words if word in places]
            for name, words in self.spellings.items()
        }
        return {name: found[0] for name, found in matches.items() if found}

    def missing(self, header: Sequence[str]) -> list[str]:
        """The required columns that this header lacks."""
        columns = self.locate(header)
        return [name for name in self.required if name not in columns]


def _numbered(header: Sequence[str]) -> list[str]:
    """Keywords, with repeats numbered: `Outlaw, Outlaw` is `outlaw, outlaw2`."""
    seen: Counter[str] = Counter()
    words = []
    for word in map(keyword, header):
        seen[word] += 1
        words.append(word if seen[word] == 1 else f"{word}{seen[word]}")
    return words


def read_form(source: Source, forms: Sequence[Form]) -> tuple[Table, Form, Columns]:
    """Read a table in the first of these forms that fits it."""

    def find_header(rows: list[Row]) -> int | None:
        fits = (at for at, (_, cells) in enumerate(rows) for f in forms if not f.missing(cells))
        return next(fits, None)

    table = read_table(source, find_header, lambda rows: _explain(rows, forms))
    form = next(form for form in forms if not form.missing(table.header))
    columns = form.locate(table.header)
    _refuse_doubtful_columns(table, form, columns)
    table.require_width(list(columns.values()))
    # The owner may have meant one of these to count, under a name that no form knows.
    ignored = [at for at, name in enumerate(table.header) if name and at not in columns.values()]
    if ignored:
        table.notes.append(f"Columns not used: {listed([table.label(at) for at in ignored])}.")
    return table, form, columns


def _refuse_doubtful_columns(table: Table, form: Form, columns: Columns) -> None:
    """Ignoring a repeated or misspelt column would give a wrong result without a word."""
    used = {keyword(table.header[place]): place for place in columns.values()}
    absent = {form.spellings[name][0]: name for name in form.optional if name not in columns}
    for place, word in enumerate(map(keyword, table.header)):
        if place in columns.values():
            continue
        if word in used:
            twin = table.label(used[word])
            raise table.column_error(place, f"column {twin} has the same name. Rename one.")
        if slip := get_close_matches(word, absent, n=1, cutoff=_SLIP_LIKENESS):
            raise table.column_error(
                place,
                f"is this {quoted(absent[slip[0]])}? Spell it that way, or give it a quite "
                "different name to have it ignored.",
            )


def _explain(rows: list[Row], forms: Sequence[Form]) -> str:
    layouts = "".join(f"\n  {form.description}" for form in forms)
    candidates = [(number, cells, form) for number, cells in rows for form in forms]
    nearest = max(
        candidates, key=lambda c: len(c[2].required) - len(c[2].missing(c[1])), default=None
    )
    if nearest and nearest[2].locate(nearest[1]):
        number, cells, form = nearest
        lacking = listed([quoted(name) for name in form.missing(cells)])
        present = listed([quoted(cell) for cell in cells if cell])
        return (
            f"has no column for {lacking}. Row {number} names {present}. "
            f"Name the columns in one of these ways:{layouts}"
        )
    return f"has no row of column names that fits. Put one of these above the rows:{layouts}"

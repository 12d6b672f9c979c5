"""Reading a table of answers: a person a row, an item a column."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cache
from itertools import compress

import numpy as np
from numpy.typing import NDArray

from ludometer.analysis.tables import EMPTY, Source, Table, read_table
from ludometer.analysis.tables.cells import (
    CellError,
    count,
    fold,
    is_empty,
    keyword,
    listed,
    quoted,
    tidy,
    truth,
)
from ludometer.analysis.tables.sheets import MAX_CELLS, Row
from ludometer.analysis.tables.table import column_letters
from ludometer.errors import InputError

MAX_ITEMS = 500
RIGHT, WRONG, MISSING = 1, 0, EMPTY

_COUNT = ("count", "counts", "frequency", "freq")
_PERSON = ("person", "name", "player", "student", "respondent", "participant", "subject", "id")
# These may hold nothing but 0 and 1, or yes and no, and still not be items.
_NEVER_ITEMS = frozenset(
    (*_COUNT, *_PERSON, "total", "score", "sum", "group", "gender", "sex", "note", "notes")
)
_UNANSWERED = ("na", "nan", "null", ".", "?")
_WORDS = {"right": RIGHT, "correct": RIGHT, "pass": RIGHT} | dict.fromkeys(
    ["wrong", "incorrect", "fail"], WRONG
)


@dataclass(frozen=True)
class Answers:
    """`marks` is rows × items: `RIGHT`, `WRONG` or `MISSING`. A row stands for `counts` people."""

    items: list[str]
    marks: NDArray[np.int8]
    counts: NDArray[np.int64]
    people: list[str] | None = None
    notes: list[str] = field(default_factory=list)
    # Each row's number in the file, as a spreadsheet shows it.
    rows: list[int] = field(default_factory=list)


def read_answers(source: Source) -> Answers:
    """Every column that mostly holds answers is an item. The others are named in a note."""
    table = read_table(source, _find_header, _explain)
    words = [keyword(name) for name in table.header]
    if len(words) > 2 * MAX_ITEMS or len(words) * len(table) > MAX_CELLS:
        raise _too_large(table)
    tallies = [Counter(table.cells(column)) for column in range(len(words))]
    items, others = [], []
    for column, tally in enumerate(tallies):
        named_but_blank = bool(words[column]) and all(_meaning(text) == MISSING for text in tally)
        # R and pandas write row numbers first, under no name.
        excluded = words[column] in _NEVER_ITEMS or (column == 0 and not table.header[0])
        if not excluded and (named_but_blank or _holds_answers(tally)):
            items.append(column)
        elif table.header[column] or any(tally):
            others.append(column)
    if len(items) > MAX_ITEMS:
        raise _too_large(table)
    if not items:
        raise InputError(f"{table.name} {_explain([])}")

    count_column = next((column for column in others if words[column] in _COUNT), None)
    person_column = _person_column(others, words, count_column)
    names = _item_names(table, items)
    table.require_width(items if count_column is None else [*items, count_column])
    marks = np.stack([table.codes(column, _mark).astype(np.int8) for column in items], axis=1)
    counts = np.ones(len(table), np.int64)
    if count_column is not None:
        counts = table.codes(count_column, count)
    kept = table.settle()

    people = None
    if person_column is not None:
        people = list(map(tidy, compress(table.cells(person_column), kept)))
    ignored = [table.label(c) for c in others if c not in (count_column, person_column)]
    if ignored:
        table.notes.append(f"Ignored, as not being items marked 0 or 1: {listed(ignored)}.")
    rows = list(compress(table.numbers, kept))
    return Answers(names, marks[kept], counts[kept], people, table.notes, rows)


def _too_large(table: Table) -> InputError:
    return InputError(
        f"{table.name} is above the limit of {MAX_ITEMS} items and {MAX_CELLS:,} cells. "
        "Check that each row is a person and each column an item."
    )


def _meaning(text: str) -> int | None:
    word = fold(text)
    if is_empty(text) or word in _UNANSWERED:
        return MISSING
    return _WORDS.get(word, truth(text))


def _mark(text: str) -> int:
    mark = _meaning(text)
    if mark is None:
        raise CellError(f"{quoted(text)} is not an answer. Write 1 or 0, or leave it empty.")
    return mark


def _holds_answers(tally: Counter[str]) -> bool:
    meanings = Counter[int | None]()
    for text, times in tally.items():
        meanings[_meaning(text)] += times
    return meanings[RIGHT] + meanings[WRONG] > meanings[None]


def _find_header(rows: list[Row]) -> int | None:
    """Of the rows above the first answers, the one that names the most columns with answers."""
    meaning = cache(_meaning)
    answered = [
        {at for at, text in enumerate(cells) if meaning(text) in (RIGHT, WRONG)}
        for _, cells in rows
    ]
    per_column = Counter(column for columns in answered for column in columns)
    busiest = max(per_column.values(), default=0)
    columns = {column for column, times in per_column.items() if 4 * times >= busiest}
    best, most_names = None, min(len(columns), 2) - 1
    for at, (_, cells) in enumerate(rows):
        filled = [cells[column] for column in columns if column < len(cells)]
        names = {text for text in filled if meaning(text) is None}
        if len(answered[at] & columns) > max(len(names), 1):
            break
        if names and len(set(filled) - {""}) > most_names:
            best, most_names = at, len(set(filled) - {""})
    return best


def _explain(_: Iterable[Row]) -> str:
    return (
        "has no table of answers. It needs a row that names the items, and under it a row for each "
        "person with 1 for right and 0 for wrong."
    )


def _person_column(others: list[int], words: list[str], count_column: int | None) -> int | None:
    named = [column for word in _PERSON for column in others if words[column] == word]
    leftmost = [0] if others[:1] == [0] and count_column != 0 else []
    return next(iter(named + leftmost), None)


def _item_names(table: Table, items: list[int]) -> list[str]:
    first_use: dict[str, int] = {}
    names = [table.header[column] or f"column {column_letters(column)}" for column in items]
    for column, name in zip(items, names, strict=True):
        if (first := first_use.setdefault(fold(name), column)) != column:
            raise table.column_error(
                column, f"column {table.label(first)} has the same name. Rename one."
            )
    return names

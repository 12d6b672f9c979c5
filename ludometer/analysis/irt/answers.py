"""Reading a table of answers, with a row for each person or for each response."""

from collections import Counter
from dataclasses import dataclass, field
from functools import cache
from itertools import compress

import numpy as np
from numpy.typing import NDArray

from ludometer.analysis.tables import EMPTY, Field, Form, Source, Table, read_form, read_names
from ludometer.analysis.tables.cells import (
    CellError,
    count,
    fold,
    is_empty,
    readings,
    tidy,
    truth,
)
from ludometer.analysis.tables.sheets import Row
from ludometer.analysis.tables.table import column_letters
from ludometer.arrays import Bools, Ints, firsts, numbered
from ludometer.errors import InputError
from ludometer.text import listed, quoted

MAX_ITEMS, MAX_CELLS = 500, 50_000_000
RIGHT, WRONG, MISSING = 1, 0, EMPTY

_COUNT, _PERSON = "counts frequency freq", "name player student respondent participant subject id"
# These may hold nothing but 0 and 1, or yes and no, and still not be items.
_NEVER_ITEMS = (
    f"count {_COUNT} person {_PERSON} total score sum group gender sex note notes".split()
)
_UNMARKED = "resp response answer"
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
    read_as: str = ""


def read_answers(source: Source) -> Answers:
    """The answers, in either form."""
    who = "(person|student|user|participant|respondent|subject|examinee|player|learner|model)"
    responses = Form(
        "a response a row: person, item, correct (1 or 0)",
        {
            "person": f"{who} {who}name name {who}id id",
            "item": "question problem task (item|question|problem|task)(id|name|no|number)",
            "correct": f"(is|answered)correct(ly)? right solved passed score result {_UNMARKED}",
        },
        {"key": "answerkey (correct|right)(answer|response)"},
    )
    layout = "a person a row: a row that names the items, and 1 or 0 under each"
    people = Form(layout, {}, {"person": _PERSON, "count": _COUNT}, "item", _find_header)
    table = read_form(source, [responses, people])
    if "correct" in table.roles:
        if len(set(table.cells("person"))) < len(table):
            return _read_responses(table)
        # Nobody has a second row, so `task` and `score` are just two of a person's columns.
        table = read_form(source, [people])
    return _read_people(table)


def _read_responses(table: Table) -> Answers:
    person, item = (read_names(table, [role], required=1) for role in ("person", "item"))
    item.refuse_repeats(person.codes, "this person answered {} twice")
    if "key" in table.roles and table.word("correct") in _UNMARKED.split():
        advice = 'Add a column "correct" with 1 where the answer is right, and 0 where it is not'
        raise table.column_error("key", f"the answers have yet to be marked. {advice}.")
    given = table.codes("correct", _mark)
    kept = table.settle()
    # In order of appearance, as in a table with a person a row.
    (people, rows, row), (items, _, column) = (_in_order(each, kept) for each in (person, item))
    _check_size(table, len(people), len(items))
    marks = np.full((len(people), len(items)), MISSING, np.int8)
    marks[row, column] = given[kept]
    return Answers(
        items, marks, np.ones(len(people), np.int64), people, table.notes, rows, table.read_as
    )


def _in_order(each: Field, kept: Bools) -> tuple[list[str], list[int], Ints]:
    """The names, the row that each is first in, and each row's place among them."""
    codes, numbers = each.codes[kept], np.array(each.table.numbers)[kept]
    first, place = np.unique(firsts(numbered(codes)), return_inverse=True)
    return [each.names.shown[code] for code in codes[first]], numbers[first].tolist(), place


def _read_people(table: Table) -> Answers:
    """Every column that mostly holds answers is an item."""
    _check_size(table, len(table), len(table.header) // 2)
    items = table.roles["items"] = [at for at in table.spare() if _is_item(table, at)]
    _check_size(table, len(table), len(items))
    if len(items) < 2:
        columns = listed([table.label(at) for at in range(len(table.header))])
        raise InputError(
            f"{table.name} needs at least two items, with 1 for right and 0 for wrong. Its columns "
            f"are {columns}. If each row is one response, say which are person, item and correct "
            "with --column ROLE=NAME."
        )
    if "person" not in table.roles and 0 in table.spare():
        table.roles["person"] = [0]
    names = [table.header[at] or f"column {column_letters(at)}" for at in items]
    first: dict[str, int] = {}
    for at, name in zip(items, names, strict=True):
        if (twin := first.setdefault(fold(name), at)) != at:
            problem = f"column {table.label(twin)} has the same name. Rename one."
            raise table.column_error(at, problem)
    marks = np.stack([table.codes(at, _mark).astype(np.int8) for at in items], axis=1)
    counts = table.codes("count", count, blank=None if "count" in table.roles else 1)
    kept = table.settle()
    named = [*map(tidy, compress(table.cells("person"), kept))]
    people = named if "person" in table.roles else None
    if people and table.word("person") in ("item", "question"):
        table.notes.append("Each row was read as a person. If rows are items, transpose the table.")
    rows = list(compress(table.numbers, kept))
    return Answers(names, marks[kept], counts[kept], people, table.notes, rows, table.read_as)


def _check_size(table: Table, people: int, items: int) -> None:
    if items > MAX_ITEMS or people * items > MAX_CELLS:
        limit = f"the limit of {MAX_ITEMS} items and {MAX_CELLS:,} answers"
        raise InputError(f"{table.name} is above {limit}. {table.read_as}")


def _is_item(table: Table, at: int) -> bool:
    word, tally = table.word(at), Counter(table.cells(at))
    # R and pandas write row numbers first, under no name.
    if word in _NEVER_ITEMS or (at == 0 and not table.titles[at]):
        return False
    meanings = Counter[int | None]()
    for text, times in tally.items():
        meanings[_meaning(text)] += times
    named_but_blank = bool(word) and set(meanings) == {MISSING}
    # Groups are coded 1, 2, 3, with no 0.
    group = not meanings[WRONG] and any(2 in readings(text) for text in tally)
    mostly_answers = meanings[RIGHT] + meanings[WRONG] > meanings[None]
    return at in table.chosen or named_but_blank or (mostly_answers and not group)


def _meaning(text: str) -> int | None:
    word = fold(text)
    if is_empty(text) or word in _UNANSWERED:
        return MISSING
    return _WORDS.get(word, truth(text))


def _mark(text: str) -> int:
    mark = _meaning(text)
    if mark is None:
        advice = "Write 1 or 0, or add --column ignore=NAME if the column is not an item"
        raise CellError(f"{quoted(text)} is not an answer. {advice}.")
    return mark


def _find_header(rows: list[Row]) -> list[Row]:
    """Of the rows above the first answers, the one that names the most columns with answers."""
    meaning = cache(_meaning)
    answered = [
        {at for at, text in enumerate(cells) if meaning(text) in (RIGHT, WRONG)}
        for _, cells in rows
    ]
    per_column = Counter(column for columns in answered for column in columns)
    busiest = max(per_column.values(), default=0)
    columns = {column for column, times in per_column.items() if 4 * times >= busiest}
    best, most_names = [], min(len(columns), 2) - 1
    for at, (_, cells) in enumerate(rows):
        filled = [cells[column] for column in columns if column < len(cells)]
        names = {text for text in filled if meaning(text) is None}
        if len(answered[at] & columns) > max(len(names), 1):
            break
        if names and len(set(filled) - {""}) > most_names:
            best, most_names = [rows[at]], len(set(filled) - {""})
    return best

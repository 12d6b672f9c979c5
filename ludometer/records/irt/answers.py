"""Reading a table of answers, with a row for each person or for each response."""

import re
from collections import Counter
from dataclasses import dataclass, field
from functools import cache
from itertools import compress

import numpy as np
from numpy.typing import NDArray

from ludometer.records.irt.items import (
    ANY,
    FULL,
    MISSING,
    RIGHT,
    SURNAME,
    WHO,
    find_items,
    marker,
    name_people,
    points,
)
from ludometer.records.tables import BAD, Field, Form, Source, Table, read_form, read_names
from ludometer.records.tables.ambiguities import ask, refuse_summaries
from ludometer.records.tables.cells import count, fold, is_blank, tidy
from ludometer.records.tables.sheets import Row
from ludometer.records.tables.table import column_letters
from ludometer.support.arrays import Bools, Ints, firsts, numbered
from ludometer.support.errors import InputError
from ludometer.support.text import listed

MAX_ITEMS, MAX_CELLS = 500, 50_000_000

_COUNT, _PERSON = "counts frequency freq", "name player student respondent participant subject id"
_UNMARKED = "resp response answer"
_CREDIT = f"{FULL}|{ANY}"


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
    who = f"({WHO}|model)"
    responses = Form(
        "a response a row: person, item, correct (1 or 0)",
        {
            "person": f"{who} {who}name name {who}id id {SURNAME} email(address)?",
            "item": "question problem task (item|question|problem|task)(id|name|no|number)",
            "correct": f"{_CREDIT} (is|answered)correct(ly)? right solved passed score result "
            f"points marks? {_UNMARKED}",
        },
        {"key": "answerkey (correct|right)(answer|response)"},
    )
    layout = "a person a row: a row that names the items, and 1 or 0 under each"
    people = Form(
        layout,
        {},
        {"person": _PERSON, "count": _COUNT},
        f"item|count|{_CREDIT}",
        True,
        _find_header,
    )
    table = read_form(source, [responses, people])
    if "correct" in table.roles:
        if len(set(table.cells("person"))) < len(table):
            return _read_responses(table)
        # Nobody has a second row, so `task` and `score` are just two of a person's columns.
        table = read_form(source, [people])
    return _read_people(table)


def _read_responses(table: Table) -> Answers:
    name_people(table)
    person, item = (read_names(table, [role], required=1) for role in ("person", "item"))
    item.refuse_repeats(person.codes, "this person answered {} twice")
    if "key" in table.roles and table.word("correct") in _UNMARKED.split():
        advice = 'Add a column "correct" with 1 where the answer is right, and 0 where it is not'
        raise table.column_error("key", f"the answers have yet to be marked. {advice}.")
    given = _mark_responses(table, item)
    ask(table, given != MISSING)
    kept = table.settle()
    # In order of appearance, as in a table with a person a row.
    (people, rows, row), (items, _, column) = (_in_order(each, kept) for each in (person, item))
    _check_size(table, len(people), len(items))
    marks = np.full((len(people), len(items)), MISSING, np.int8)
    marks[row, column] = given[kept]
    return Answers(
        items, marks, np.ones(len(people), np.int64), people, table.notes, rows, table.read_as
    )


def _mark_responses(table: Table, item: Field) -> Ints:
    """Each item may be worth its own points."""
    at, cells = table.place("correct"), np.array(table.cells("correct"), object)
    # An answer that nobody has marked may be the number of a choice.
    marked = table.word(at) not in _UNMARKED.split() or all(
        points(text) in (0, 1, None) for text in table.typed(at)
    )
    if not marked:
        raise table.question(at, "hold the points that answers earned", "correct")
    given, codes = np.full(len(table), BAD), np.full(len(table), BAD)
    codes[item.row] = item.codes
    _check_size(table, 1, len(item.names.shown))
    for code in np.unique(codes):
        rows = np.flatnonzero(codes == code)
        given[rows] = table.codes(at, marker(table, at, set(cells[rows])), rows=rows)
    return given


def _in_order(each: Field, kept: Bools) -> tuple[list[str], list[int], Ints]:
    """The names, the row that each is first in, and each row's place among them."""
    codes, numbers = each.codes[kept], np.array(each.table.numbers)[kept]
    first, place = np.unique(firsts(numbered(codes)), return_inverse=True)
    return [each.names.shown[code] for code in codes[first]], numbers[first].tolist(), place


def _read_people(table: Table) -> Answers:
    _check_size(table, len(table), len(table.header) // 2)
    items, ambiguities = find_items(table)
    table.roles["items"] = items
    _check_size(table, len(table), len(items))
    name_people(table)
    answered = np.any([table.marks(at, bool) for at in items], axis=0)
    ask(table, answered, *ambiguities)
    if len(items) < 2:
        columns = listed([table.label(at) for at in range(len(table.header))])
        raise InputError(
            f"{table.name} needs at least two items, with 1 for right and 0 for wrong. Its columns "
            f"are {columns}. If each row is one response, say which are person, item and correct "
            "with --column ROLE=NAME."
        )
    refuse_summaries(table, items)
    _refuse_retakes(table)
    names = [table.header[at] or f"column {column_letters(at)}" for at in items]
    first: dict[str, int] = {}
    for at, name in zip(items, names, strict=True):
        if (twin := first.setdefault(fold(name), at)) != at:
            problem = f"column {table.label(twin)} has the same name. Rename one."
            raise table.column_error(at, problem)
    # A row that is faulty as a whole, such as one of averages, says nothing of the items' worth.
    sound = ~table.faulty()
    marks = np.full((len(table), len(items)), MISSING, np.int8)
    for nth, at in enumerate(items):
        mark = marker(table, at, set(compress(table.cells(at), sound)))
        marks[sound, nth] = table.codes(at, mark, rows=np.flatnonzero(sound))
    counts = table.codes("count", count, blank=None if "count" in table.roles else 1)
    guessed = set(table.roles.get("count", ())) - table.chosen
    if guessed and (counts == (marks == RIGHT).sum(axis=1)).all():
        raise table.question("count", "count people, though it equals each row's total", "count")
    kept = table.settle()
    named = [*map(tidy, compress(table.cells("person"), kept))]
    people = named if "person" in table.roles else None
    if people and table.word("person") in ("item", "question"):
        table.notes.append("Each row was read as a person. If rows are items, transpose the table.")
    rows = list(compress(table.numbers, kept))
    return Answers(names, marks[kept], counts[kept], people, table.notes, rows, table.read_as)


def _refuse_retakes(table: Table) -> None:
    """A second attempt is not a second person."""
    people = [text for text in map(fold, table.cells("person")) if text]
    for at in table.spare() if len(set(people)) < len(people) else ():
        if re.fullmatch("(attempt|try)(number|no)?", table.word(at)) and len(table.typed(at)) > 1:
            advice = f"Keep one row each, or add {table.flag('ignore', at)} to count every row"
            raise table.column_error(at, f"some people have several attempts. {advice}.")
    if len(set(people)) < len(people):
        table.notes.append("Some rows have the same name. Each was counted as a person.")


def _check_size(table: Table, people: int, items: int) -> None:
    if items > MAX_ITEMS or people * items > MAX_CELLS:
        limit = f"the limit of {MAX_ITEMS} items and {MAX_CELLS:,} answers"
        raise InputError(f"{table.name} is above {limit}. {table.read_as}")


def _find_header(rows: list[Row]) -> list[Row]:
    """Of the rows above the first answers, the one that names the most columns with answers."""
    meaning = cache(points)
    answered = [
        {at for at, text in enumerate(cells) if meaning(text) in (0, 1)} for _, cells in rows
    ]
    per_column = Counter(column for columns in answered for column in columns)
    busiest = max(per_column.values(), default=0)
    columns = {column for column, times in per_column.items() if 4 * times >= busiest}
    best, most_names = [], min(len(columns), 2) - 1
    for at, (_, cells) in enumerate(rows):
        filled = [cells[column] for column in columns if column < len(cells)]
        names = {text for text in filled if not is_blank(text) and meaning(text) not in (0, 1)}
        if len(answered[at] & columns) > max(len(names), 1):
            break
        if names and len(set(filled) - {""}) > most_names:
            best, most_names = [rows[at]], len(set(filled) - {""})
    return best

"""Reading a table with one figure for each game."""

import re
import unicodedata
from dataclasses import dataclass

import numpy as np

from ludometer.analysis.tables import Form, Names, Source, Table, read_form
from ludometer.analysis.tables.cells import is_empty, listed, quoted, tidy
from ludometer.errors import InputError

_FORM = Form(
    "game, and a column of numbers: the only other column, or one named popularity",
    required=["game"],
    optional=["popularity"],
    synonyms={"game": ["games", "game name", "name", "title"]},
)
# A decimal mark, and the marks that may group thousands beside it.
_CONVENTIONS = ((".", ", '\u2019"), (",", ". '\u2019"))


@dataclass(frozen=True)
class Ratings:
    """`name` is the column's, and `figures` has each game as the user wrote it."""

    file: str
    name: str
    figures: list[tuple[str, float]]
    notes: list[str]


def read_ratings(source: Source) -> Ratings:
    """The games that have a figure."""
    table, _, columns = read_form(source, [_FORM])
    game_column = columns["game"]
    column = columns["popularity"] if "popularity" in columns else _only_other(table, game_column)
    table.require_width([column])
    table.codes(game_column, Names(table, [game_column]).required)
    numbers = _numbers(table, column)
    figures = [
        (tidy(game), number)
        for game, number, kept in zip(
            table.cells(game_column), numbers, table.settle(), strict=True
        )
        if kept and number is not None
    ]
    if not figures:
        raise table.column_error(column, "it has no numbers.")
    return Ratings(source.path.name, table.header[column], figures, table.notes)


def _only_other(table: Table, game_column: int) -> int:
    others = [place for place, name in enumerate(table.header) if name and place != game_column]
    if len(others) != 1:
        found = f"the columns {listed([table.label(c) for c in others])}" if others else "no column"
        raise InputError(
            f'{table.name} has {found} beside the games. Name the one to plot "popularity".'
        )
    return others[0]


def _numbers(table: Table, column: int) -> list[float | None]:
    """A column has one way of writing numbers, which its cells usually give away between them."""
    cells = table.cells(column)
    point, comma = ([_number(cell, *marks) for cell in cells] for marks in _CONVENTIONS)
    numbers = min(point, comma, key=lambda reading: reading.count(None))
    undecided = point.count(None) == comma.count(None) and _order(point) != _order(comma)
    for index, cell in enumerate(cells):
        if undecided and point[index] != comma[index]:
            problem = "could be read two ways. Group no thousands, and use one decimal mark."
            table.complain(index, column, f"{quoted(cell)} {problem}")
        elif numbers[index] is None and not is_empty(cell):
            table.complain(index, column, f"{quoted(cell)} is not a number like the others.")
    return numbers


def _order(numbers: list[float | None]) -> list[int]:
    values = [-np.inf if number is None else number for number in numbers]
    return list(np.unique(values, return_inverse=True)[1])


def _number(cell: str, decimal: str, grouping: str) -> float | None:
    text = unicodedata.normalize("NFKC", tidy(cell)).replace("\u2212", "-").lower()
    # The unit is the same all down the column, and cannot change the ranks.
    text = "".join(char for char in text if unicodedata.category(char) != "Sc").strip("% ")
    whole = rf"[1-9]\d{{0,2}}([{grouping}]\d{{3}}){{1,9}}|\d{{0,30}}"
    if not re.fullmatch(rf"[+-]?(?=[{decimal}]?\d)({whole})([{decimal}]\d*)?(e[+-]?\d\d?)?", text):
        return None
    return float(re.sub(f"[{grouping}]", "", text).replace(decimal, "."))

"""Reading a table with one figure for each game."""

import unicodedata
from dataclasses import dataclass

import numpy as np

from ludometer.records.tables import Form, Source, Table, read_form, read_names
from ludometer.records.tables.cells import is_empty, readings, tidy
from ludometer.support.errors import InputError
from ludometer.support.text import listed, quoted

_FORM = Form(
    "a game a row: game, and popularity or just one other column",
    {"game": "games gamename name title"},
    {"popularity": ""},
)


@dataclass(frozen=True)
class Ratings:
    """`name` is the column's, and `figures` has each game as the user wrote it, by row number."""

    file: str
    name: str
    figures: dict[int, tuple[str, float]]
    read_as: str
    notes: list[str]


def read_ratings(source: Source) -> Ratings:
    """The games that have a figure."""
    table = read_form(source, [_FORM])
    others = table.roles.setdefault("popularity", [at for at in table.unused() if table.header[at]])
    if len(others) != 1:
        found = listed([table.label(at) for at in others]) or "no column"
        advice = "Choose the one to plot with --column popularity=NAME"
        raise InputError(f"{table.name} has {found} beside the games. {advice}.")
    read_names(table, ["game"], required=1)
    rows = zip(table.numbers, table.cells("game"), _numbers(table), table.settle(), strict=True)
    figures = {row: (tidy(game), n) for row, game, n, kept in rows if kept and n is not None}
    if not figures:
        raise table.column_error("popularity", "it has no numbers.")
    return Ratings(source.path.name, table.header[others[0]], figures, table.read_as, table.notes)


def _numbers(table: Table) -> tuple[float | None, ...]:
    """A column has one way of writing numbers, which its cells usually give away between them."""
    cells = table.cells("popularity")
    # The unit is the same all down the column, and cannot change the ranks.
    bare = ("".join(c for c in cell if unicodedata.category(c) != "Sc") for cell in cells)
    point, comma = zip(*(readings(text.strip("% ")) for text in bare), strict=True)
    numbers = min(point, comma, key=lambda reading: reading.count(None))
    ranks = {tuple(np.unique_inverse(np.array(each, float))[1]) for each in (point, comma)}
    undecided = point.count(None) == comma.count(None) and len(ranks) > 1
    for index, cell in enumerate(cells):
        if undecided and point[index] != comma[index]:
            problem = "could be read two ways. Group no thousands, and use one decimal mark."
            table.complain([index], "popularity", f"{quoted(cell)} {problem}")
        elif numbers[index] is None and not is_empty(cell):
            table.complain([index], "popularity", f"{quoted(cell)} is not a number like the rest.")
    return numbers

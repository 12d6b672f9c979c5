"""Reading a file of match results."""

from collections import Counter

import numpy as np

from ludometer.analysis.ratings import Match
from ludometer.analysis.tables import EMPTY, Form, Names, Source, Table, read_form
from ludometer.analysis.tables.cells import count, is_empty, keyword, quoted, yes_or_no
from ludometer.analysis.tables.forms import Columns
from ludometer.arrays import Ints
from ludometer.errors import InputError

_TOTALS = Form(
    "a pairing a row: player_a, player_b, wins_a, wins_b, and optionally draws",
    required=["player_a", "player_b", "wins_a", "wins_b"],
    optional=["draws"],
    synonyms={
        "player_a": ["player 1", "team a", "home", "home team"],
        "player_b": ["player 2", "team b", "away", "away team"],
        "wins_a": ["a wins", "wins 1", "home wins"],
        "wins_b": ["b wins", "wins 2", "away wins"],
        "draws": ["draw", "drawn", "ties", "tied"],
    },
)
_GAMES = Form(
    "a game a row: winner, loser, and optionally draw (yes or no) and first (who moved first)",
    required=["winner", "loser"],
    optional=["draw", "first"],
    synonyms={
        "winner": ["won", "winning player", "winning team"],
        "loser": ["lost", "losing player", "losing team"],
        "draw": ["draws", "drawn", "tie", "tied"],
        "first": ["first mover", "first player", "moved first", "home"],
    },
)


def read_matches(source: Source, *, first_mover: bool = False) -> tuple[list[Match], list[str]]:
    """The matches in either form, and notes on how they were read."""
    table, form, columns = read_form(source, [_TOTALS, _GAMES])
    column_a, column_b = (columns[name] for name in form.required[:2])
    names = Names(table, [column_a, column_b, columns.get("first") if first_mover else None])
    a, b = table.codes(column_a, names.required), table.codes(column_b, names.required)
    for index in np.flatnonzero((a == b) & (a >= 0)):
        table.complain(index, column_b, f"{quoted(names[a[index]])} is on both sides.")

    if form is _TOTALS:
        wins_a, wins_b = (table.codes(columns[name], count) for name in ("wins_a", "wins_b"))
        draws = table.codes(columns.get("draws"), lambda text: 0 if is_empty(text) else count(text))
        rows = np.stack([a, b, wins_a, wins_b, np.maximum(draws, 0), np.ones_like(a)], axis=1)
    else:
        _check_winners(table, column_a, names, a, b)
        first = (
            _first_movers(table, columns, names, a, b) if first_mover else np.full(len(a), EMPTY)
        )
        drawn = table.codes(columns.get("draw"), lambda t: 0 if is_empty(t) else yes_or_no(t)) == 1
        swap = first == b
        sides = [np.where(swap, b, a), np.where(swap, a, b)]
        rows = np.stack([*sides, ~drawn & ~swap, ~drawn & swap, drawn, first >= 0], axis=1)

    rows = rows[table.settle()]
    matches = [
        Match(names[a], names[b], wins_a * times, wins_b * times, draws * times, bool(known))
        for (a, b, wins_a, wins_b, draws, known), times in Counter(
            map(tuple, rows.tolist())
        ).items()
    ]
    return matches, table.notes + names.notes(rows[:, :2].ravel())


def _check_winners(table: Table, column: int, names: Names, winner: Ints, loser: Ints) -> None:
    """A winner called `Draw` or `Tie` is a result and not a player, unless they also lose."""
    for code in np.setdiff1d(winner[winner >= 0], loser):
        if keyword(names[code]) in _GAMES.spellings["draw"]:
            problem = (
                f"{quoted(names[code])} is not a player. For a draw, name both players and write "
                'yes in a column "draw".'
            )
            for index in np.flatnonzero(winner == code):
                table.complain(index, column, problem)


def _first_movers(table: Table, columns: Columns, names: Names, a: Ints, b: Ints) -> Ints:
    if "first" not in columns:
        raise InputError(
            f'{table.name} does not say who moved first. Add a column "first" with that '
            "player's name, or leave out --first-mover."
        )
    first = table.codes(columns["first"], names.optional)
    for index in np.flatnonzero((first >= 0) & (first != a) & (first != b)):
        problem = f"{quoted(names[first[index]])} is neither the winner nor the loser."
        table.complain(index, columns["first"], problem)
    return first

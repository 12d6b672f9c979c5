"""Reading a file of match results."""

import re
from collections import Counter
from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array, triu

from ludometer.analysis import player_rows
from ludometer.analysis.rating.layouts import FORMS, OPPONENT
from ludometer.analysis.rating.standings import read_standings
from ludometer.analysis.tables import EMPTY, Field, Names, Source, Table, read_form, read_names
from ludometer.analysis.tables.cells import count, keyword, yes_or_no
from ludometer.arrays import Bools, Ints
from ludometer.errors import InputError
from ludometer.measure.ratings import Match, pair_weights
from ludometer.text import counted, listed, quoted

MAX_PAIRS = 3_000_000

_STAND_IN = re.compile(r"(?i:bye|tb[ad]|none|null|nobody|unknown|winner|loser|\?+)|NA|NaN|x")


@dataclass(frozen=True)
class Results:
    """The matches, and what their owner should know of how they were read."""

    matches: list[Match]
    read_as: str
    notes: list[str]


def read_matches(source: Source, *, first_mover: bool = False) -> Results:
    """A match for each two players who met in a game."""
    table = read_form(source, FORMS)
    seats = [role for role in table.roles if re.fullmatch("player.*|place_.*|loser.*", role)]
    players = read_names(table, ["winner", *seats] if "loser" in seats else seats, required=2)
    game = player_rows.read_games(table)[0] if "game" in table.roles else players.row
    players.refuse_repeats(game)
    standing, size = read_standings(players, game), np.bincount(game)[game]
    players.complain(size == 1, lambda _: "nobody else is in this game.")
    if (size - 1).sum() > 2 * MAX_PAIRS:
        raise InputError(f"{table.name} has more than the limit of {MAX_PAIRS:,} pairs of players.")
    first = _first_movers(players, size) if first_mover else np.zeros(len(game), np.bool_)
    draws = table.codes("draws", count, blank=0)
    kept = table.settle(game if "game" in table.roles else None)[players.row]
    if unplayed := len(np.unique(game[kept & np.isnan(standing)])):
        table.notes.append(f"Left out {counted(unplayed, 'game')} with no result.")
    kept &= ~np.isin(game, game[np.isnan(standing)])

    in_game = csr_array((kept.astype(np.int8), (np.arange(len(game)), game)))
    a, b = triu(in_game @ in_game.T, 1).nonzero()
    a, b = np.where(first[b], b, a), np.where(first[b], a, b)
    results = [standing[a], standing[b], draws[players.row[a]]]
    if "wins_a" not in table.roles:
        results = [standing[a] > standing[b], standing[a] < standing[b], standing[a] == standing[b]]
    # To know only who won says nothing of how two losers compare.
    winner_only = not {"winner", "won"}.isdisjoint(table.roles)
    telling = ~(winner_only & (size[a] > 2) & (standing[a] + standing[b] == 0))
    names = np.array(players.names.shown, object)
    columns = [names[players.codes[a]], names[players.codes[b]], *results, first[a]]
    columns.append(pair_weights(size[a], winner_only=winner_only))
    matches = list(map(Match, *(column[telling].tolist() for column in columns)))
    if several := [quoted(name) for name in names if _is_several(name, players.names)]:
        table.notes.append(
            f"Rated as one player each, though they look like several: {listed(several)}. To rate "
            "them apart, give each a column, such as loser_2."
        )
    if nobodies := [quoted(name) for name in names if _STAND_IN.fullmatch(name)]:
        table.notes.append(f"Rated as players, though they may be nobody: {listed(nobodies)}.")
    if size.max() > 2:
        table.notes.append("In games of several players, wins and losses count pairs of players.")
    if _is_one_sides_log(table):
        matches = _once_each(matches, table)
    return Results(matches, table.read_as, table.notes + players.names.notes(players.codes[kept]))


def _is_several(name: str, names: Names) -> bool:
    return sum(part in names for part in player_rows.split_names(name)) > 1


def _is_one_sides_log(table: Table) -> bool:
    """Whether the second side is just the opponent, whoever moved first or played at home."""
    headers = [keyword(table.header[at]) for at in table.roles.get("player_b", ())]
    return any(re.fullmatch(OPPONENT, header) for header in headers)


def _first_movers(players: Field, size: Ints) -> Bools:
    """Whether each entry moved first. Where sides are listed, that is the first of them."""
    table, row = players.table, players.row
    listed_first = "player_a" in table.roles and not _is_one_sides_log(table)
    if size.max() > 2 or not (listed_first or "first" in table.roles):
        raise InputError(
            f"{table.name} does not say who moved first in games of two. Add a column "
            '"first" with that player\'s name, or leave out --first-mover.'
        )
    if "first" in table.roles:
        mover = table.codes("first", players.names.find, blank=EMPTY)
        first = mover[row] == players.codes
        strangers = np.setdiff1d(np.flatnonzero(mover != EMPTY), row[first])
        table.complain(strangers, "first", "this is neither of the game's players.")
    else:
        a, b = table.place("player_a"), table.place("player_b")
        if b < a and table.word(b).startswith("black"):
            advice = "Give the first mover as --column player_a=NAME, and the other as player_b"
            raise table.column_error(b, f"Black starts in Go, but not in chess. {advice}.")
        first = players.column == a
    neutral = table.codes("neutral", yes_or_no, blank=0)
    return np.asarray(first & (neutral[row] != 1))


def _once_each(matches: list[Match], table: Table) -> list[Match]:
    """A log of each side's results may have every game twice."""
    forward = [match for match in matches if match.player_a < match.player_b]
    backward = Counter((b, a, y, x) for a, b, x, y, *_ in matches if a > b)
    onward = Counter(match[:4] for match in forward)
    if onward == backward:
        table.notes.append("Each game is listed for both of its sides, and was counted once.")
        return forward
    if twice := (onward & backward).total():
        table.notes.append(
            f"Every row was counted, though {counted(twice, 'game')} may be listed for both sides. "
            "If so, list all the games twice, or all once."
        )
    return matches

"""Reading a file of match results."""

import re
from collections import Counter
from dataclasses import dataclass
from functools import cache

import numpy as np
from scipy.sparse import csr_array, triu

from ludometer.measure.ratings import Match, pair_weights
from ludometer.records import player_rows
from ludometer.records.draws import speaks_of_draws, unread_draws
from ludometer.records.rating.layouts import FORMS, OPPONENT, PARTNERS, SIDES, side_won
from ludometer.records.rating.standings import read_standings
from ludometer.records.tables import EMPTY, Field, Names, Source, Table, read_form, read_names
from ludometer.records.tables.ambiguities import Ambiguity, ask
from ludometer.records.tables.cells import (
    count,
    fold,
    is_blank,
    is_failed,
    is_unknown,
    keyword,
    numeric,
    truth,
    yes_or_no,
)
from ludometer.support.arrays import Bools, Floats, Ints
from ludometer.support.errors import InputError
from ludometer.support.text import counted, listed, quoted

MAX_PAIRS = 3_000_000

_GAMES = "(total|n|num)?(games|matches|meetings)(played)?|played|total|[gm]p|pld|[ngp]"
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
    _join_partners(table)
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
    if "wins_a" in table.roles and table.claim("games", _GAMES):
        counted_games = np.bincount(players.row, standing, len(table)) + draws
        more = np.flatnonzero(table.codes("games", count, blank=0) > counted_games)
        advice = f"Give the draws a column, or add {table.flag('ignore', 'games')}"
        table.complain(more, "games", f"it is more than the wins and draws. {advice}.")
    counts = table.claim("count", "" if "game" in table.roles else "count|freq(uency)?")
    times = table.codes("count", count, blank=None if counts else 1)
    _ask_about_the_rest(players, game, standing)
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
    if counts:
        results = [result * times[players.row[a]] for result in results]
    # To know only who won says nothing of how two losers compare.
    winner_only = not {"winner", "won"}.isdisjoint(table.roles)
    telling = ~(winner_only & (size[a] > 2) & (standing[a] + standing[b] == 0))
    # Nor of how two winners do. The weight of the other pairs holds for any number of winners.
    shared = player_rows.has_any_winners(table, game)[a] & (standing[a] + standing[b] == 2)
    telling &= ~(winner_only & (size[a] > 2) & shared)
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


def _join_partners(table: Table) -> None:
    """A team is one side, whether its players share a cell or not, and in whichever order."""
    sides = ("winner", "loser") if "loser" in table.roles else ("player_a", "player_b")
    if sides[1] not in table.roles:
        return

    def names(at: int) -> bool:
        return any(numeric(text) is None for text in table.typed(at))

    # Without a second winner, a second loser is one more opponent.
    if table.claim(*PARTNERS[sides[0]], names):
        for role in [role for role in table.roles if role.startswith("loser_")]:
            table.roles.setdefault("partner_b", []).extend(table.roles.pop(role))
    if "partner_a" in table.roles or sides[1] == "player_b":
        table.claim(*PARTNERS[sides[1]], names)
    if {"partner_a", "partner_b"} & table.roles.keys():
        table.notes.append("Each team was rated as one. `grade` judges its players.")
    spellings: dict[frozenset[str], str] = {}

    @cache
    def team(own: str, *partners: str) -> str:
        partners = tuple(name for name in partners if not is_blank(name))
        whole = " & ".join(sorted([own, *partners], key=fold)) if own and partners else own
        whole = next(filter(is_failed, (own, *partners)), whole)
        members = frozenset(map(fold, player_rows.split_names(whole)))
        return spellings.setdefault(members, whole) if len(members) > 1 else whole

    for side in sides:
        places = [side, *table.roles.get(PARTNERS[side][0], ())]
        table.rewrite(side, [*map(team, *map(table.cells, places))])
    if sides[0] == "player_a" and "winner" in table.roles:
        table.rewrite("winner", [*map(team, table.cells("winner"))])


def _ask_about_the_rest(players: Field, game: Ints, standing: Floats) -> None:
    table, best = players.table, player_rows.best(game, standing)
    played, won = (
        np.bincount(players.row, which, len(table)) > 0
        for which in (~np.isnan(standing), np.bincount(game, best)[game] == 1)
    )
    # Scores speak for themselves.
    won &= {"score_a", "wins_a", "finish_a", "points", "place"}.isdisjoint(table.roles)
    ambiguities = [*unread_draws(table, won), *player_rows.ambiguities(players, game, best)]

    def says_a_loser_won(at: int) -> bool:
        own = [f"player_{side}" for side in SIDES if re.fullmatch(side_won(side), table.word(at))]
        seats = [place for role in own for place in table.roles.get(role, ())]
        lost = np.isin(players.column, seats) & ~best & ~np.isnan(standing)
        return bool(seats and table.marks(at, truth)[players.row[lost]].any())

    def counts_draws(at: int) -> bool:
        unknown = is_unknown(table.titles[at]) and {"draws", "games"}.isdisjoint(table.roles)
        counts = table.marks(at, lambda text: (numeric(text) or 0) >= 1).any()
        return (unknown or speaks_of_draws(table.titles[at])) and bool(counts)

    if "wins_a" in table.roles:
        ambiguities.append(Ambiguity("count drawn games", ["draws"], counts_draws))
    if "score_a" in table.roles:
        ambiguities.append(Ambiguity("overrule the scores", ["a_won"], says_a_loser_won))
    ask(table, played, *ambiguities)


def _is_several(name: str, names: Names) -> bool:
    return sum(part in names for part in player_rows.split_names(name)) > 1


def _is_one_sides_log(table: Table) -> bool:
    """Whether the second side is just the opponent, whoever moved first or played at home."""
    headers = [keyword(table.header[at]) for at in table.roles.get("player_b", ())]
    return any(re.fullmatch(f"{OPPONENT}1?", header) for header in headers)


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

"""How well each player did in a game, from whichever columns say so."""

import re
from functools import cache, partial

import numpy as np

from ludometer.records import player_rows
from ludometer.records.draws import is_draw, margin, read_draws
from ludometer.records.rating.layouts import PLACE, SIDES, side_won
from ludometer.records.tables import BAD, EMPTY, Field, Names, Table
from ludometer.records.tables.cells import (
    SCORE,
    UNPLAYED,
    CellError,
    count,
    fold,
    is_empty,
    keyword,
    truth,
    words,
)
from ludometer.support.arrays import Floats, Ints, firsts, numbered
from ludometer.support.text import quoted

# What a cell of results says, from the first side's point of view. A winner's name comes after.
_LOST, _DREW, _WON, _NAMED = range(4)
_UNPLAYED = re.compile(f"na|{UNPLAYED.pattern}")
_DISCS = 64
_TEAMS = "Use `grade` for players in teams, or --column player=NAME here with a row for each team"
# Headers that only chess has, where a result is White's whichever column comes first.
_CHESS = re.compile("eco|fen|pgn|(white|black)(elo|fideid)")


def read_standings(players: Field, game: Ints) -> Floats:
    """More is better, and NaN is a game without a result. In a pairing it is the number of wins."""
    table, roles = players.table, players.table.roles
    standing = _read_results(players, game)
    if {"winner", "a_won", "place_1", "won"}.isdisjoint(roles):
        return standing
    level = np.bincount(game, standing != standing[firsts(numbered(game))])[game] == 0
    marked = read_draws(table, players.names, decisive="won" not in roles and not level.any())
    for at in table.claim("b_won", side_won("b") if "a_won" in roles else ""):
        marked |= np.all([table.marks(table.place(c), _is_no) for c in ("a_won", at)], axis=0)
    drawn = np.isin(game, game[marked[players.row]])
    if "loser" not in roles:
        unclear = drawn & ~level & (np.bincount(game)[game] > 2)
        players.complain(unclear, lambda _: "who shared this draw? Give places or points.")
    if "won" in roles:
        unclear = ~drawn & (np.bincount(game, standing)[game] != 1)
        unclear &= ~np.isin(game, game[standing == BAD]) & ~player_rows.has_any_winners(table, game)
        players.complain(unclear, lambda _: "this game needs one winner. Give places or points.")
    if "winner" in roles and "loser" not in roles and "win" in table.word("winner"):
        unnamed = np.array([*map(is_empty, table.cells("winner"))])[players.row] & ~drawn
        problem = "it is empty. Write the winner, draw, or * for no result."
        table.complain(players.row[unnamed], "winner", problem)
    return np.where(drawn, 1.0, standing)


def _is_no(text: str) -> bool:
    return truth(text) == 0


def _read_results(players: Field, game: Ints) -> Floats:
    table, roles = players.table, players.table.roles
    if "game" in roles:
        standing = player_rows.read_standings(table, game)
        if "place" in roles and table.place("place") not in table.chosen:
            tie = numbered(game, np.unique(standing, return_inverse=True)[1])
            doubled = np.bincount(game, np.bincount(tie)[tie] == 1)[game] == 0
            doubled &= np.isin(game, game[standing == -1]) & np.isin(game, game[standing == -2])
            problem = "every place is here twice. Give each game its own label, or use `grade`."
            players.complain(doubled, lambda _: problem)
        team = table.codes("team", Names(table.cells("team")).optional)
        leader = firsts(numbered(game, team))
        mates = (team >= 0) & (leader != np.arange(len(team)))
        mates &= ~player_rows.has_any_winners(table, game)
        if mates.any() and (standing == standing[leader])[mates].all():
            raise table.column_error("team", f"teammates share every result. {_TEAMS}.")
        return standing
    if "place_1" in roles:
        return np.asarray(-np.argmax([players.column == at for (at,) in roles.values()], 0), float)
    if "loser" in roles:
        _refuse_false_winners(table)
        return np.asarray(players.column == table.place("winner"), float)
    if "winner" in roles or "a_won" in roles:
        return _read_winners(players)
    return _read_numbers(players)


def _read_numbers(players: Field) -> Floats:
    """Each side's own column of wins, of scores or of places."""
    table, roles = players.table, players.table.roles
    parsers = {"wins": count, "score": player_rows.parse_score, "finish": player_rows.parse_finish}
    kind = next(kind for kind in parsers if f"{kind}_a" in roles)
    columns = {table.place(f"player_{s}"): f"{kind}_{s}" for s in SIDES if f"player_{s}" in roles}
    if re.fullmatch(f"{SCORE}|{PLACE}", table.word(f"{kind}_a")):
        # `Visitor, Points, Home, Points`: the numbers come in the same order as the sides.
        own = [columns[at] for at in sorted(columns) if columns[at] in roles]
        roles.update(zip(own, sorted(roles[role] for role in own), strict=True))
    _refuse_crossed_sides(table, kind)
    numbers = players.beside(columns, parsers[kind])
    standing = np.where(numbers.column == players.column, np.nan, numbers.codes)
    partly = np.isnan(standing) & np.isin(players.row, players.row[~np.isnan(standing)])
    numbers.complain(partly, lambda _: "this player has no result, though another has.")
    return standing


def _refuse_crossed_sides(table: Table, kind: str) -> None:
    """In `Black, White, Score 1, Score 2`, the names say one thing and the order another."""
    a, b, own, other = (table.place(f"{k}_{side}") for k in ("player", kind) for side in "ab")
    sides = [{w for w in words(table.header[at]) if re.fullmatch(SIDES["a"], w)} for at in (a, own)]
    unlike = all(sides) and sides[0].isdisjoint(sides[1])
    if unlike and (a < b) != (own < other) and own not in table.chosen:
        same = f"{table.flag(f'{kind}_a', own)} {table.flag(f'{kind}_b', other)}"
        advice = f"If so, add {same}. If not, add them with the names swapped"
        raise table.column_error(own, f"does it go with column {table.label(a)}? {advice}.")


def _refuse_false_winners(table: Table) -> None:
    """Counts under `Won` are not names. Nor is `Draw`, unless somebody of that name also loses."""
    at, typed = table.place("winner"), set(table.cells("winner"))
    counts = sum(not any(map(str.isalpha, text)) for text in typed)
    if not re.search("winn(er|ing)", table.word(at)) and 2 * counts > len(typed):
        raise table.column_error(
            at,
            "it holds counts, and standings do not say who played whom. Ratings need a row for "
            "each game (winner, loser) or pairing (player_a, player_b, wins_a, wins_b). If these "
            f"numbers are players, add {table.flag('winner', at)}.",
        )
    for text in typed - set(table.cells("loser")):
        if re.fullmatch("draws?|drawn|tie[sd]?", keyword(text)):
            problem = f'{quoted(text)} is not a player. Name both, and write yes under "draw".'
            table.complain(np.flatnonzero(np.array(table.cells(at)) == text), at, problem)


def _a_comes_first(table: Table, at: int) -> bool:
    """Whether a result's first number is `player_a`'s, or a question if two customs disagree."""
    a, b = table.place("player_a"), table.place("player_b")
    if table.word(at) in ("leftfirst", "rightfirst"):
        return (a < b) == (table.word(at) == "leftfirst")
    white = "white" in keyword(table.header[a])
    # Othello's 64 discs are counted from Black's, whichever column comes first.
    totals = [sum(map(int, re.findall(r"\d{1,3}", text))) for text in table.typed(at)]
    if a < b and not (white and 2 * totals.count(_DISCS) > len(totals)):
        return True
    if b < a and white:
        # Discs and points follow the columns. Chess's 1-0 does not.
        points = any(abs(margin(text)) > 1 for text in table.typed(at))
        chess = any(_CHESS.fullmatch(keyword(title)) for title in table.header)
        if points != (a in table.chosen) or (chess and not points):
            return not points
    left, right = (
        f"column {table.label(side)}'s, add {table.flag(role, at)}"
        for side, role in zip(sorted([a, b]), ("left_first", "right_first"), strict=True)
    )
    raise table.column_error(at, f"whose score comes first? If it is {left}. If it is {right}.")


def _read_winners(players: Field) -> Floats:
    """From one column that names the winner, or says how the first side did."""
    table, names, row = players.table, players.names, players.row
    role = "winner" if "winner" in table.roles else "a_won"
    at, typed = table.place(role), set(table.cells(role))
    said, by_name = set(map(fold, typed)), role == "winner" and any(t in names for t in typed)
    a, b = table.place("player_a"), table.place("player_b")
    sides = [re.sub("(name|id)$", "", keyword(table.header[side])) for side in (b, a)]
    sides = ["away", "home"] if said & {"h", "home"} else sides
    in_points = "0" in said and any(is_draw(w) and w[0].isdigit() for w in said)

    a_first = cache(partial(_a_comes_first, table, at))

    def for_a(lead: float) -> int:
        """The result of a game in which the side that the cell puts first had this lead."""
        return _DREW if lead == 0 else _WON if (lead > 0) == a_first() else _LOST

    def parse(text: str) -> int:
        if by_name and text in names:
            return _NAMED + names.optional(text)
        # `W 3-1` is a win, and Go's `B+2.5` is Black's.
        word = re.sub(r"(?<=^[wldb])(\+.*|\d+-\d+)", "", fold(text))
        if _UNPLAYED.fullmatch(word) or is_empty(text):
            return EMPTY
        # Among names, a letter may be somebody's initial.
        if is_draw(word) or (word in ("d", "t", "x") and not by_name and "f" not in said):
            return _DREW
        if not np.isnan(lead := margin(word)):
            return for_a(lead)
        if (role == "a_won" or in_points) and (won := truth(word)) is not None:
            return for_a(won - 0.5) if role == "winner" else _WON if won else _LOST
        if role == "winner" and word in ("1", "2") and sides[0].startswith(("black", "blue")):
            return for_a(1.5 - int(word))
        side = re.sub("(?<=.)(wins?|won)$", "", keyword(word)) or "?"
        # `B` is `Player B`, but `E` (empate) is not `Home`.
        ending = side in ("a", "b") or len(side) > 1
        meant = [title.startswith(side) or (ending and title.endswith(side)) for title in sides]
        if role == "winner" and (word in ("1", "2") or sum(meant) == 1):
            return _WON if word == "1" or (meant[1] and word != "2") else _LOST
        raise CellError(
            f"{quoted(text)} does not say who won. Write a player's name, a score such as 1-0, "
            "draw, or * for no result. If the column says whether the first side won, add "
            f"{table.flag('a_won', at)}."
        )

    result, size = table.codes(at, parse)[row], np.bincount(row)[row]
    won = (result - _NAMED == players.codes) & (players.codes != BAD)
    unnamed = (result >= _NAMED) | ((size > 2) & np.isin(result, [_LOST, _WON]))
    problem = "the winner must be named, and be one of this game's players."
    table.complain(row[unnamed & ~np.isin(row, row[won])], at, problem)
    by_side = np.where(players.column == a, result, _WON - result)
    return np.select([result == EMPTY, result >= _NAMED], [np.nan, won], by_side)

"""How well each player did in a game, from whichever columns say so."""

import re

import numpy as np

from ludometer.analysis import player_rows
from ludometer.analysis.rating.layouts import PLACE, SCORE, SIDES
from ludometer.analysis.tables import BAD, EMPTY, Field, Names, Table
from ludometer.analysis.tables.cells import (
    CellError,
    count,
    fold,
    is_empty,
    keyword,
    number,
    truth,
    yes_or_no,
)
from ludometer.arrays import Floats, Ints, firsts, numbered
from ludometer.text import quoted

# What a cell of results says, from the first side's point of view. A winner's name comes after.
_LOST, _DREW, _WON, _NAMED = range(4)
_UNPLAYED = re.compile(r"\*|na|noresult|abandoned|postponed|cancell?ed|void|unfinished")
_SCORELINE = re.compile(r"(\d{0,3}\.5|\d{1,3})[-:](\d{0,3}\.5|\d{1,3})")


def read_standings(players: Field, game: Ints) -> Floats:
    """More is better, and NaN is a game without a result. In a pairing it is the number of wins."""
    table, roles = players.table, players.table.roles
    if "game" in roles:
        standing = player_rows.read_standings(table, game)
        unclear = ("won" in roles) & (np.bincount(game, standing)[game] != 1)
        unclear &= ~np.isin(game, game[standing == BAD])
        players.complain(unclear, lambda _: "this game needs one winner. Give places or points.")
        team = table.codes("team", Names(table.cells("team")).optional)
        leader = firsts(numbered(game, team))
        mates = (team >= 0) & (leader != np.arange(len(team)))
        if mates.any() and (standing == standing[leader])[mates].all():
            raise table.column_error("team", "teammates share every result. Use `grade`.")
        return standing
    if "place_1" in roles:
        _refuse_unplaced(table, players.names)
        return np.asarray(-np.argmax([players.column == at for (at,) in roles.values()], 0), float)
    if "loser" in roles:
        _refuse_false_winners(table)
        drawn = table.codes("draw", yes_or_no, blank=0)
        drawn |= table.codes("result", player_rows.is_draw)
        return np.where(players.column == table.place("winner"), 1.0, drawn[players.row])
    if "winner" in roles or "a_won" in roles:
        return _read_winners(players)
    return _read_numbers(players)


def _read_numbers(players: Field) -> Floats:
    """Each side's own column of wins, of scores or of places."""
    table, roles = players.table, players.table.roles
    parsers = {"wins": count, "score": _score, "finish": lambda text: -_finish(text)}
    kind = next(kind for kind in parsers if f"{kind}_a" in roles)
    columns = {table.place(f"player_{s}"): f"{kind}_{s}" for s in SIDES if f"player_{s}" in roles}
    if re.fullmatch(f"{SCORE}|{PLACE}", table.word(f"{kind}_a")):
        # `Visitor, Points, Home, Points`: the numbers come in the same order as the sides.
        own = [columns[at] for at in sorted(columns) if columns[at] in roles]
        roles.update(zip(own, sorted(roles[role] for role in own), strict=True))
    numbers = players.beside(columns, parsers[kind])
    standing = np.where(numbers.column == players.column, np.nan, numbers.codes)
    partly = np.isnan(standing) & np.isin(players.row, players.row[~np.isnan(standing)])
    numbers.complain(partly, lambda _: "this player has no result, though another has.")
    return standing


def _score(text: str) -> float:
    unplayed = is_empty(text) or _UNPLAYED.fullmatch(fold(text))
    return np.nan if unplayed else number(text.replace("½", ".5"))


def _finish(text: str) -> float:
    return np.nan if is_empty(text) else player_rows.parse_place(text)


def _refuse_unplaced(table: Table, names: Names) -> None:
    """More names may be a `Last` who would be lost, or the winner of `First` and `Second`."""
    for at in table.spare():
        typed = set(table.cells(at)) - {""}
        if 2 * sum(text in names for text in typed) > len(typed):
            advice = "Give it a role, such as place_4, winner or ignore, with --column ROLE=NAME"
            raise table.column_error(at, f"it names players, but not their place. {advice}.")


def _refuse_false_winners(table: Table) -> None:
    """Counts under `Won` are not names. Nor is `Draw`, unless somebody of that name also loses."""
    at, typed = table.place("winner"), set(table.cells("winner"))
    counts = sum(not any(map(str.isalpha, text)) for text in typed)
    if not re.search("winn(er|ing)", table.word(at)) and 2 * counts > len(typed):
        raise table.column_error(
            at,
            "it holds counts, and standings do not say who played whom. Ratings need a row for "
            "each game (winner, loser) or pairing (player_a, player_b, wins_a, wins_b). If these "
            f"numbers are players, add --column {quoted(f'winner={table.header[at]}')}.",
        )
    if "winner_2" in table.roles:
        raise table.column_error(
            "winner_2", "`rate` takes one winner a game. For teams, use `grade`."
        )
    for text in typed - set(table.cells("loser")):
        if re.fullmatch("draws?|drawn|tie[sd]?", keyword(text)):
            problem = f'{quoted(text)} is not a player. Name both, and write yes under "draw".'
            table.complain(np.flatnonzero(np.array(table.cells(at)) == text), at, problem)


def _read_winners(players: Field) -> Floats:
    """From one column that names the winner, or says how the first side did."""
    table, names, row = players.table, players.names, players.row
    role = "winner" if "winner" in table.roles else "a_won"
    at, typed = table.place(role), set(table.cells(role))
    words, by_name = set(map(fold, typed)), role == "winner" and any(t in names for t in typed)
    a, b = table.place("player_a"), table.place("player_b")
    sides = [re.sub("(name|id)$", "", keyword(table.header[side])) for side in (b, a)]
    sides = ["away", "home"] if words & {"h", "home"} else sides
    in_points = "0" in words and any(player_rows.is_draw(w) and w[0].isdigit() for w in words)

    def parse(text: str) -> int:
        if by_name and text in names:
            return _NAMED + names.optional(text)
        # `W 3-1` is a win, and Go's `B+2.5` is Black's.
        word = re.sub(r"(?<=^[wldb])(\+.*|\d+-\d+)", "", fold(text))
        # An empty cell under `Winner` may as well be a draw.
        if _UNPLAYED.fullmatch(word) or (is_empty(text) and "win" not in table.word(at)):
            return EMPTY
        # Among names, a letter may be somebody's initial.
        if player_rows.is_draw(word) or (word in ("d", "t", "x") and not by_name):
            return _DREW
        if score := _SCORELINE.fullmatch(re.sub(r"1[/\u2044]2", ".5", word)):
            if b < a and "white" not in sides[1]:
                raise CellError(
                    f"whose score comes first? If it is column {table.label(b)}'s, make that "
                    "player_a with --column. Otherwise move it to the right of the other side."
                )
            return _DREW + int(np.sign(float(score[1]) - float(score[2])))
        if (role == "a_won" or in_points) and (won := truth(word)) is not None:
            return _WON if won else _LOST
        side = re.sub("(?<=.)(wins?|won)$", "", keyword(word)) or "?"
        # `B` is `Player B`, but `E` (empate) is not `Home`.
        ending = side in ("a", "b") or len(side) > 1
        meant = [title.startswith(side) or (ending and title.endswith(side)) for title in sides]
        if role == "winner" and (word in ("1", "2") or sum(meant) == 1):
            return _WON if word == "1" or (meant[1] and word != "2") else _LOST
        raise CellError(
            f"{quoted(text)} does not say who won. Write a player's name, a score such as 1-0, "
            "draw, or * for no result. If the column says whether the first side won, add "
            f"--column {quoted(f'a_won={table.header[at]}')}."
        )

    result, size = table.codes(at, parse)[row], np.bincount(row)[row]
    won = (result - _NAMED == players.codes) & (players.codes != BAD)
    unnamed = (result >= _NAMED) | ((size > 2) & np.isin(result, [_LOST, _WON]))
    problem = "the winner must be named, and be one of this game's players."
    table.complain(row[unnamed & ~np.isin(row, row[won])], at, problem)
    by_side = np.where(players.column == a, result, _WON - result)
    return np.select([result == EMPTY, result >= _NAMED], [np.nan, won], by_side)

"""The log of a game without teams, with a game in each row and a column for each player."""

import re
from dataclasses import replace
from itertools import pairwise

import numpy as np

from ludometer.records.draws import margin
from ludometer.records.grading.log import Entries, unknown_winners
from ludometer.records.grading.score_rows import is_bare_score, is_result, members, side_of
from ludometer.records.player_rows import parse_finish, split_names
from ludometer.records.tables import BAD, Field, Form, Names, Table
from ludometer.records.tables.ambiguities import Ambiguity, ask, refuse_summaries
from ludometer.records.tables.cells import (
    SCORE,
    fold,
    is_blank,
    is_bookkeeping,
    is_failed,
    keyword,
    number,
    readings,
    truth,
    words,
)
from ludometer.records.tables.sheets import Row
from ludometer.support.arrays import Bools, Floats

_NOT_A_NAME = re.compile(
    f"{SCORE}|team|side|red|blue|home|away|good|evil|wins?|won|winner|lost|loss(es)?|place"
    "|draws?|ties?|result|position|elo|for|against"
)
_ORDINAL = re.compile(r"\d+(st|nd|rd|th)")
# So many zeros, and no empty cell, may be how a sheet shows who was absent.
_SHARE_OF_ZEROS = 0.15
# Over so many games, a column that is never empty and never or always wins is suspect.
_GAMES_TO_TELL = 6


def _name(title: str) -> str:
    """The player in `Ash` or `Ash's score`, or nothing if it is nobody's name."""
    name = re.sub(rf"(?i)(['\u2019]s)?[ _]{SCORE}$", "", title)
    # These are names before they are anything else.
    other = is_bookkeeping(name) and not re.fullmatch(r"max|min|sid|link|player\d+", keyword(name))
    other |= not any(map(str.isalpha, name))
    return "" if other or any(map(_NOT_A_NAME.fullmatch, words(name))) else name


def _is_entry(text: str) -> bool:
    worded = _ORDINAL.fullmatch(text) or fold(text) in ("x", "dnf") or is_failed(text)
    return bool(worded) or truth(text) is not None or set(readings(text)) != {None}


def _find_header(rows: list[Row]) -> list[Row]:
    """The row above the first numbers, if it has two sides' results or two players' names."""
    for above, (_, cells) in pairwise(rows):
        scored = [title for title, text in zip(above[1], cells, strict=False) if _is_entry(text)]
        # With a column of names, a row is one player's.
        by_player = {"player", "name", "playername", "who", "team"} & set(map(keyword, above[1]))
        sides = {side_of(title) for title in above[1] if is_result(title)}
        bare = [text for title, text in zip(above[1], cells, strict=False) if is_bare_score(title)]
        if len(bare) > 1 or not np.isnan([*map(margin, bare)]).all():
            return [above]
        if len(sides) > 1 or (len([*filter(_name, scored)]) > 1 and not by_player):
            return [above]
        if len(scored) > 1:
            break
    return []


FORM = Form(
    "scores a row, of which the highest wins: Red 1, Red 2, Red score and so on for each side, or "
    "a column of scores under each player's name",
    {},
    others=".+",
    reads_rest=True,
    find_header=_find_header,
)


def is_score_sheet(table: Table) -> bool:
    """Whether players' names head columns of scores, and any column of winners names them."""
    names = {fold(_player(table, at)) for at in _places(table)}
    if "winner" not in table.roles:
        sides = {side_of(title) for title in table.titles if is_result(title)}
        text = [at for own in members(table).values() for at in own if _name(table.titles[at])]
        return len(names) > 1 and (
            len(sides) < 2 or (sides.isdisjoint(members(table)) and not text)
        )
    winners = {fold(n) for text in table.typed(table.place("winner")) for n in split_names(text)}
    return len(names) > 1 and not names.isdisjoint(winners)


def read_score_sheet(table: Table, any_winners: bool) -> Entries:
    """Whoever has something in their column played. A named winner overrules the scores."""
    places, given = _places(table), {table.word(at) for at in table.chosen}
    ordinals = any(_ORDINAL.fullmatch(text) for at in places for text in table.typed(at))
    by_place = ordinals or "places" in given
    table.roles["places" if by_place else "scores"] = places
    table.layout = "a column for each player"
    refuse_summaries(table, places)
    names = Names(_player(table, at) for at in places)
    codes = np.array([names.find(_player(table, at)) for at in places])
    parse = parse_finish if by_place else _score
    grid = np.stack([table.codes(at, parse, blank=np.nan) for at in places], axis=1).astype(float)
    ticks = np.isin(grid[~np.isnan(grid)], (0, 1)).all()
    won = grid == (1 if ticks else np.fmax.reduce(grid, axis=1, keepdims=True))
    if "winner" in table.roles:
        named = [[*map(names.find, split_names(text))] for text in table.cells("winner")]
        ticked, won = won, np.array([np.isin(codes, each) for each in named])
        if ticks and (ticked != won).any():  # They tell who was there.
            grid[grid == 0] = np.nan
        found = (won & ~np.isnan(grid)).sum(axis=1)
        unknown = unknown_winners(table, table.place("winner"), found < [*map(len, named)])
        won = np.where(unknown[:, None], BAD, won)
    sound = ~table.faulty()
    numbers = sound.any() and not ticks
    odd = _odd_numbers(table, places, grid[sound], won[sound] == 1) if numbers else []
    table.roles["places" if by_place else "scores"] = [at for at in places if at not in odd]
    ask(table, sound, *_ambiguities(table, places))
    row, nth = np.nonzero(~np.isnan(grid))
    player = Field(table, row, np.array(places)[nth], codes[nth], names)
    column = np.full(len(row), table.roles.get("winner", places)[0])
    result = replace(player, column=column, codes=won[row, nth].astype(np.int64))
    return Entries.of_rows(player, result, player.beside({})).checked(any_winners)


def _player(table: Table, at: int) -> str:
    return _name(table.header[at]) or table.header[at]


def _places(table: Table) -> list[int]:
    """The columns that mostly hold scores, under somebody's name."""

    def is_player(at: int) -> bool:
        if at in table.chosen:
            return table.word(at) in ("scores", "places")
        typed = table.typed(at)
        return bool(_name(table.titles[at])) and 2 * sum(map(_is_entry, typed)) >= len(typed) > 0

    return [*filter(is_player, table.spare())]


def _score(text: str) -> float:
    """A number, 1 for a tick or a win, and less than any for those who did not finish."""
    if is_blank(text):
        return np.nan
    answer = {"x": 1, "dnf": -np.inf}.get(fold(text), truth(text))
    return number(text) if answer is None else answer


def _odd_numbers(table: Table, places: list[int], grid: Floats, won: Bools) -> list[int]:
    """The columns that may be no player's. Places, and zeros for the absent, are asked about."""
    named, played = "winner" in table.roles, ~np.isnan(grid)
    scores = f"If they are scores, add {table.flag('scores', places[0])}."
    if table.chosen.isdisjoint(places):
        low, high = np.fmin.reduce(grid, axis=1), np.fmax.reduce(grid, axis=1)
        if not named and 2 * ((low == 1) & (high <= len(places))).sum() > len(grid):
            advice = f"If so, add {table.flag('places', places[0])}. {scores}"
            raise table.column_error(places[0], f"are the players' numbers places? {advice}")
        if played.all() and len(places) > 2 and (grid == 0).mean() > _SHARE_OF_ZEROS:
            advice = f"If so, empty those cells. {scores}"
            raise table.column_error(places[0], f"is a player with 0 absent? {advice}")
    odd = []
    for nth, at in enumerate(places):
        if at in table.chosen or (named and won[:, nth].any()):
            continue
        own, rest = grid[:, nth], np.delete(grid, nth, axis=1)
        low, high = np.fmin.reduce(rest, None), np.fmax.reduce(rest, None)
        apart = (
            min(low, np.nanmin(own, initial=0)) >= 0
            and not ((2 * own >= low) & (own <= 2 * high)).any()
        )
        fixture = played[:, nth].all() and not played.all() and len(set(won[:, nth])) == 1
        fixture &= len(grid) >= _GAMES_TO_TELL
        derived = any((own == pick.reduce(rest, axis=1)).all() for pick in (np.fmax, np.fmin))
        derived |= at == 0 and len(own) > 2 and bool((np.diff(own) == 1).all())
        if derived or fixture or (apart and len(places) > 2):
            odd.append(at)
    return odd


def _ambiguities(table: Table, places: list[int]) -> list[Ambiguity]:
    def may_be_a_player(at: int) -> bool:
        among = min(places) < at < max(places) and not table.marks(at, bool).all()
        named = not is_bookkeeping(table.titles[at]) and bool(at or table.titles[at])
        return at in places or (any(map(_is_entry, table.typed(at))) and (among or named))

    def shares_names(at: int) -> bool:
        """Beside `North` and `South`, the scores under `NS` are a team's."""
        texts = [other for other in table.spare() if _name(table.titles[other])]
        shared = sum(bool(table.typed(at) & table.typed(other)) for other in texts)
        return at in texts and shared > 1 and len(texts) >= 2 * len(places)

    return [
        Ambiguity("hold a player's scores", ["scores"], may_be_a_player),
        Ambiguity("name the players", [], shares_names),
    ]

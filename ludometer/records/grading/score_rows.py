"""The log of any game, with a game in each row, and each side's players beside its result."""

import re
from collections import defaultdict
from dataclasses import replace

import numpy as np

from ludometer.records.draws import margin
from ludometer.records.grading.log import Entries
from ludometer.records.grading.team_rows import refuse_unread_players
from ludometer.records.player_rows import best, parse_finish, parse_score, split_names
from ludometer.records.tables import BAD, EMPTY, Names, Table, read_names
from ludometer.records.tables.cells import SCORE, is_blank, keyword, numeric, words, yes_or_no
from ludometer.records.tables.table import Column, Parser


def _won(text: str) -> int:
    return 0 if is_blank(text) else yes_or_no(text)


# The words for a side's result, the surest first, and how to read it so that more is better.
_RESULTS: dict[str, Parser] = {"win|won|winner": _won, "place": parse_finish, SCORE: parse_score}
_FILLER = re.compile(
    f"{'|'.join(_RESULTS)}|t|p|team|side|players?|name|final|partner|front|back|goalie|keeper"
    "|striker|(de|of)fen[cs]e|defender|attack(er)?"
)
# The sides whose order nobody doubts in a score such as 10-6.
_IN_ORDER = (["1", "2"], ["a", "b"], ["home", "away"], ["red", "blue"], ["blue", "red"])
_ADVICE = 'Give each column its side, as in --column "Red=NAME" and --column "Red score=NAME"'


def side_of(title: str) -> str:
    """The side in `Red 2`, `Player 1 Team B` or `score_1`."""
    own = [word for word in words(title) if not _FILLER.fullmatch(word)]
    named = " ".join(word for word in own if len(word) > 1 and not word.isdigit())
    after_team = re.search(r"\b(?:team|side) (\w)\b", " ".join(words(title)))
    return named or (after_team[1] if after_team else "".join(own[:1]))


def is_result(title: str, kinds: str = "|".join(_RESULTS)) -> bool:
    """Whether this heads a side's wins, places or scores."""
    return bool(side_of(title)) and any(re.fullmatch(kinds, word) for word in words(title))


def members(table: Table) -> dict[str, list[int]]:
    """The columns of text, by the side that their names give."""
    found = defaultdict(list)
    for at in table.spare():
        if not is_result(table.titles[at]) and None in map(numeric, table.typed(at)):
            found[side_of(table.titles[at])].append(at)
    for side, places in found.items():
        # Beside its players, `Team 1` is what the team calls itself.
        own = f"(team{keyword(side)}|{keyword(side)}team)(name)?"
        found[side] = [at for at in places if not re.fullmatch(own, table.word(at))] or places
    return dict(found)


def is_bare_score(title: str) -> bool:
    """Whether this heads scores without saying whose."""
    return re.fullmatch(SCORE, keyword(title)) is not None


def has_scorelines(table: Table, column: Column) -> bool:
    """Whether a column holds scores such as 10-6."""
    typed = table.typed(table.place(column))
    return 2 * sum(not np.isnan(margin(text)) for text in typed) > len(typed)


def read_scored_sides(table: Table, any_winners: bool) -> Entries:
    """A side's players and its result share a word or a number in their columns' names."""
    bare = [at for at in table.spare() if is_bare_score(table.titles[at])]
    if len(bare) == 1 and "winner" not in table.roles and has_scorelines(table, bare[0]):
        table.roles["winner"] = bare
    for at in bare if len(bare) > 1 else ():  # `Player 1, Score, Player 2, Score`
        table.titles[at] = f"{table.titles[at - 1]} score"
    sides = members(table)
    results, parse = _results(table, sides)
    titles = {side: side.title() if len(side) > 1 else f"Team {side.upper()}" for side in results}
    label = {at: titles[side] for side in results for at in sides.get(side, ())}
    for side in filter(sides.get, results):
        table.roles |= {titles[side]: sides[side], f"{titles[side]} result": [results[side]]}
    strays = [at for at in table.spare() if re.fullmatch(r"(player|p)\d+", table.word(at))]
    if (strays := [*filter(table.typed, strays)]) or len(set(label.values())) < 2:
        column = [*strays, *results.values(), 0][0]
        raise table.column_error(column, f"which side is it on? {_ADVICE}.")
    player = read_names(table, list(label), split=split_names)
    refuse_unread_players(player, label)
    score = player.beside({at: f"{title} result" for at, title in label.items()}, parse)
    if "winner" in table.roles:  # The second side's lead is the first's, turned round.
        score.codes[np.isin(player.column, sides[[*results][1]])] *= -1
    score.complain(np.isnan(score.codes), lambda _: "this side has players, but no result.")
    for side, at in results.items():
        manned = np.isin(
            np.arange(len(table)), player.row[np.isin(player.column, sides.get(side, ()))]
        )
        unmanned = np.flatnonzero(table.marks(at, lambda text: numeric(text) != 0) & ~manned)
        table.complain(unmanned, at, "this side has a result, but no players.")
    names = Names(label.values())
    team = np.array([names.optional(label.get(at, "")) for at in range(len(table.header))])
    seats = all(re.fullmatch(r"(player|p|name)(\d+|[a-z])(name)?", table.word(at)) for at in label)
    if seats and len(label) == len(names.shown):
        team[:] = EMPTY
    won = score.codes == 1 if parse is _won else best(player.row, score.codes)
    result = replace(score, codes=np.where(np.isnan(score.codes), BAD, won))
    teams = replace(player, codes=team[player.column], names=names)
    return Entries.of_rows(player, result, teams).checked(any_winners)


def _results(table: Table, sides: dict[str, list[int]]) -> tuple[dict[str, int], Parser]:
    """Each side's column of results, and how to read them."""
    if "winner" in table.roles:
        two = [side for side in sides if any(side in pair for pair in _IN_ORDER)]
        if two not in _IN_ORDER:
            advice = "Give each side a column for its score, such as Red score"
            raise table.column_error("winner", f"whose score comes first? {advice}.")
        return dict.fromkeys(two, table.place("winner")), margin
    for kind, parse in _RESULTS.items():
        found: dict[str, int] = {}
        for at in (at for at in table.spare() if is_result(table.titles[at], kind)):
            if (rival := found.setdefault(side_of(table.titles[at]), at)) != at:
                raise table.question(at, f"add to the result in column {table.label(rival)}")
        found = {side: at for side, at in found.items() if side in sides or len(side) == 1}
        if len(found) > 1 and any(map(table.typed, found.values())):
            return found, parse
    return {}, parse_score

"""Draws that are marked beside a game's winner, in whichever layout that is."""

import re
from collections import defaultdict
from functools import cache, partial

import numpy as np

from ludometer.analysis.tables import Names, Table
from ludometer.analysis.tables.cells import (
    CellError,
    fold,
    is_blank,
    keyword,
    numeric,
    truth,
)
from ludometer.analysis.tables.doubts import Doubt
from ludometer.analysis.tables.titles import SCORE, words
from ludometer.arrays import Bools, Floats
from ludometer.text import counted, quoted

_DRAWN = re.compile(r"=|(draw|drawn|tie|tied|jigo)(\(.*)?|0?[.,]50*|1[/\u2044]2(-1[/\u2044]2)?")
_SCORELINE = re.compile(r"(\d{0,3}\.5|\d{1,3})[-:](\d{0,3}\.5|\d{1,3})")
_TITLE = "(is|was|winner)?a?(draws?|drawn|drew|ties?|tied)(game|match|flag)?"
_RESULT = "(game|match|final)?(result|outcome|res|score)(type|code)?|w[ldt]{1,2}"
_HINT = re.compile(
    r"\b(draw[ns]?|tie[ds]?(?!.?break)|stalemate|halved|jigo|remis|empate|unentschieden)\b"
)
_TIE_BREAK = re.compile(r"\b(pens?|penalt|pso|so\b|shoot.?out|tie.?break|ret|walkover|w/o|forfeit)")
_NOT_THE_RESULT = re.compile("^ht|half|period|quarter|toss|pred|odds|prev|last|form|opening")
_OUTCOME_WORD = re.compile("w|l|win(ners?|ning)?|won|los(ers?|ing|[est])")
_SIDE_WORD = re.compile(r"[12abp]|home|away|visitor|white|black|red|blue|player|team|final|total")


def is_draw(text: str) -> bool:
    """Whether the cell says that nobody won."""
    return _DRAWN.fullmatch(fold(text)) is not None


def speaks_of_draws(title: str) -> bool:
    """Whether a column's name has a word for a draw in it."""
    return _HINT.search(" ".join(words(title))) is not None


def margin(text: str) -> float:
    """By how much the first number of a score such as `3-1` leads, or NaN."""
    score = _SCORELINE.fullmatch(re.sub(r"1[/\u2044]2", ".5", fold(text)))
    return float(score[1]) - float(score[2]) if score else np.nan


def read_draws(table: Table, names: Names, *, decisive: bool) -> Bools:
    """The rows that another column marks as drawn.

    `decisive` says that the result as read names a winner every time, so that it may have no way
    to show a draw. Only then do a second result and level scores count.
    """

    def may_mark(at: int) -> bool:
        """`Draw` also heads odds, starting stalls and the parts of a tournament."""
        typed = table.typed(at)
        numbers = any(numeric(text) not in (None, 0, 1) for text in typed)
        return not numbers and (len(typed) <= 2 or any(_marks(names, text) for text in typed))

    def parse(text: str) -> int:
        if (mark := _marks(names, text)) is None:
            advice = "Write yes or no, or add --column ignore=NAME"
            raise CellError(f"{quoted(text)} does not say whether the game was drawn. {advice}.")
        return mark

    drawn = np.zeros(len(table), np.bool_)
    for at in table.claim("draw", _TITLE, may_mark):
        # Where draws are named, any other word is a way of winning.
        named = at in table.chosen and _has_draws(table, at)
        drawn |= table.marks(at, _says_draw) if named else table.codes(at, parse) == 1
    for at in table.claim("result", _RESULT if decisive else "", partial(_has_draws, table)):
        drawn |= table.marks(at, _says_draw)
    if table.claim("level") or (decisive and not {"draw", "result"} & table.roles.keys()):
        drawn |= _level_scores(table)
    return drawn


def unread_draws(table: Table, won: Bools) -> Doubt:
    """A column that speaks of a draw in one of the rows that were read as `won`."""

    def applies(at: int) -> bool:
        title, typed = table.word(at), set(map(fold, table.typed(at)))
        codes = {"d", "t"} if typed <= set("wdlt") else set()
        if re.fullmatch(_RESULT, title) and "loser" in table.roles and "score" not in title:
            usual = any(typed <= set(letters) for letters in ("wb", "ha", "12"))
            codes = {text for text in typed if len(text) == 1 and text != "w" and not usual}
        find = _HINT.search if re.search("method|type|status|termination", title) else _HINT.match
        said = table.marks(at, lambda text: find(text.lower()) or fold(text) in codes)
        if speaks_of_draws(table.titles[at]) and None not in map(truth, typed):
            said = table.marks(at, truth)
        return bool((said & won).any()) and not _NOT_THE_RESULT.search(title)

    return Doubt("mark draws among games that were read as won", ["draw"], applies)


def _marks(names: Names, text: str) -> int | None:
    """A column for draws holds a yes, a cross or the player who drew."""
    if is_blank(text):
        return 0
    answer = truth(text)
    return 1 if answer is None and (_says_draw(text) or text in names) else answer


def _says_draw(text: str) -> bool:
    lettered = re.fullmatch(r"[dtx](\d+-\d+)?", fold(text))
    return bool(is_draw(text) or lettered or _HINT.search(text.lower()))


def _has_draws(table: Table, at: int) -> bool:
    return any(map(_says_draw, table.typed(at)))


def _level_scores(table: Table) -> Bools:
    """Level scores are a draw where somebody had to be put down as the winner, unless broken."""
    drawn, given = np.zeros(len(table), np.bool_), table.roles.get("level", [])
    unnamed = np.array([*map(is_blank, table.cells("winner"))]) & ("winner" in table.roles)
    for places, lead, by_outcome in _leads(table, [*given, *table.spare()]):
        level, said = lead == 0, not set(given).isdisjoint(places)
        # Tennis lists the winner's and the loser's points in the rankings.
        mixed = min((lead > 0).sum(), (lead < 0).sum()) > len(lead) / 10
        unrelated = by_outcome and not said and (mixed or table.word(places[0]) in ("wpts", "lpts"))
        for at in table.spare() if level.any() and not said else ():
            titled = _TIE_BREAK.search(" ".join(words(table.titles[at])))
            breaks = (lambda t: truth(t) != 0) if titled else lambda t: _TIE_BREAK.search(t.lower())
            level &= ~table.marks(at, breaks)
        if unrelated or not level.any():
            continue
        if (level & unnamed).any() and not said:  # Then a winner who is named won a tie-break.
            level &= unnamed
        elif not (said or by_outcome or "loser" in table.roles):
            raise table.question(places[0], "make draws of games with level scores", "level")
        table.roles["level"], drawn = places, drawn | level
    if drawn.any():
        table.notes.append(
            f"Level scores made a draw of {counted(int(drawn.sum()), 'game')}. If a tie-break "
            f"decided them, add {table.flag('ignore', 'level')}."
        )
    return drawn


def _numbers(table: Table, at: int) -> Floats:
    return np.array([numeric(text.replace("½", ".5")) for text in table.cells(at)], float)


def _leads(table: Table, places: list[int]) -> list[tuple[list[int], Floats, bool]]:
    """Each score's columns, one side's lead in it, and whether the sides are winner and loser."""
    leads, pairs = [], defaultdict(list)
    for at in places:
        title = words(table.header[at])
        rest = [w for w in title if not _OUTCOME_WORD.fullmatch(w) and not _SIDE_WORD.fullmatch(w)]
        kind = re.fullmatch(
            f"[wl]?({SCORE}|result|ft|sets|legs|frames|games|discs|margin)", "".join(rest)
        )
        if kind or table.word(at) == "level":
            lead = np.array([*map(cache(margin), table.cells(at))])
            if kind and kind[1] == "margin":
                lead = _numbers(table, at)
            if np.isnan(lead).all():
                pairs[kind and kind[1]].append(at)
            else:
                leads.append(([at], lead, False))
    for pair in (pair for pair in pairs.values() if len(pair) == 2):
        a, b = (_numbers(table, at) for at in pair)
        by_outcome = all(re.search("^[wl]|win|los|[wl]$", keyword(table.header[at])) for at in pair)
        leads.append((pair, a - b, by_outcome))
    return leads

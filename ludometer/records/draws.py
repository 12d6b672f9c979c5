"""Draws that are marked beside a game's winner, in whichever layout that is."""

import re
from collections import defaultdict
from collections.abc import Iterator
from functools import partial
from operator import eq

import numpy as np

from ludometer.records.tables import Names, Table
from ludometer.records.tables.ambiguities import Ambiguity, ticks
from ludometer.records.tables.cells import (
    SCORE,
    CellError,
    fold,
    is_blank,
    is_partial,
    is_unknown,
    keyword,
    numeric,
    truth,
    words,
)
from ludometer.support.arrays import Bools, Floats
from ludometer.support.text import counted, quoted

_DRAWN = re.compile(r"=|(draw|drawn|tie|tied|jigo)(\(.*)?|0?[.,]50*|1[/\u2044]2(-1[/\u2044]2)?")
_SCORELINE = re.compile(r"(\d{0,3}\.5|\d{1,3})[-:](\d{0,3}\.5|\d{1,3})")
_LEVEL = re.compile(r"(\d*\.5|\d*1\u20442|\d{1,3})(-|:|to)\1(\(\D*\))?|1/2-1/2")
_TITLE = "(is|was|winner)?a?(draws?|drawn|drew|ties?|tied)(game|match|flag)?"
_RESULT = "(game|match|final)?(result(at|ado)?|ergebnis|outcome|res|score)(type|code)?|w[ldt]{1,2}"
_HINT = re.compile(
    r"(?<!main )\b(draw[ns]?|tie[ds]?(?!.?break)|stalemate|halved|jigo|remis|empate"
    r"|unentschieden)\b"
)
_TIE_BREAK = re.compile(r"\b(pens?|penalt|pso|so\b|shoot.?out|tie.?break|ret|walkover|w/o|forfeit)")
_SCORES = re.compile(f"[wl]?({SCORE}|result|ft|sets|legs|frames|games|discs)")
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


def unread_draws(table: Table, won: Bools) -> list[Ambiguity]:
    """How a column may show a draw in one of the rows that were read as `won`."""
    # A file that has shown no draw so far may do so under any name.
    drawless = won.all() and "game" not in table.roles

    def denies_wins(at: int) -> bool:
        typed = set(map(fold, table.typed(at)))
        if table.word(at) in ("decisive", "decided"):
            return 0 in map(truth, typed)
        usual = any(typed <= set(letters) for letters in ("wb", "ha", "12"))
        unread = {text for text in typed if len(text) == 1} - set("wdt=")
        of_result = re.fullmatch(_RESULT, table.word(at)) and "score" not in table.word(at)
        return bool("loser" in table.roles and of_result and unread and not usual)

    def marks_draws(at: int) -> bool:
        title, typed = table.titles[at], set(map(fold, table.typed(at)))
        codes = {"d", "t"} if typed <= set("wdlt") else {"=", fold("½-½")}
        codes |= {"0.5", fold("½")} if "1" in typed and len(typed) <= 3 else set()
        said = table.marks(at, lambda text: _HINT.search(text.lower()) or fold(text) in codes)
        ticked = ticks(table, at)
        if speaks_of_draws(title) or (drawless and is_unknown(title) and ticked.mean() <= 0.5):
            said |= ticked
        elsewhere = is_partial(title) or re.match("event|tourn", table.word(at))
        return bool((said & won).any()) and not elsewhere

    return [
        Ambiguity("say that some of the winners did not win", [], denies_wins),
        Ambiguity("mark draws among games that were read as won", ["draw"], marks_draws),
    ]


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
    drawn = np.zeros(len(table), np.bool_)
    unnamed = np.array([*map(is_blank, table.cells("winner"))]) & ("winner" in table.roles)
    for places, equal, certain in _scores(table):
        level = equal.copy()
        if table.word(places[0]) != "level" and level.any():
            level &= ~_tie_breaks(table)
            if (level & unnamed).any():  # Then a winner who is named won a tie-break.
                level &= unnamed
            elif level.any() and not certain:
                raise table.question(places[0], "make draws of games with level scores", "level")
        if level.any():
            table.roles["level"], drawn = places, drawn | level
    if drawn.any():
        table.notes.append(
            f"Level scores made a draw of {counted(int(drawn.sum()), 'game')}. If a tie-break "
            f"decided them, add {table.flag('ignore', 'level')}."
        )
    return drawn


def _tie_breaks(table: Table) -> Bools:
    broken = np.zeros(len(table), np.bool_)
    for at in table.spare():
        titled = _TIE_BREAK.search(" ".join(words(table.titles[at])))
        breaks = (lambda t: truth(t) != 0) if titled else lambda t: _TIE_BREAK.search(t.lower())
        broken |= table.marks(at, breaks)
    return broken


def _scores(table: Table) -> Iterator[tuple[list[int], Bools, bool]]:
    """Each score's columns, the rows in which it is level, and whether those are surely draws."""
    given, by_outcome = table.roles.get("level", []), "loser" in table.roles
    first_won = np.array([*map(eq, table.cells("winner"), table.cells("player_a"))])
    pairs = defaultdict(list)
    for at in [*given, *table.spare()]:
        title = words(table.header[at])
        rest = [w for w in title if not _OUTCOME_WORD.fullmatch(w) and not _SIDE_WORD.fullmatch(w)]
        kind = _SCORES.fullmatch("".join(rest))
        scores = kind or at in given or is_unknown(table.titles[at])
        if rest == ["margin"]:
            yield [at], _numbers(table, at) == 0, by_outcome
        elif scores and (level := table.marks(at, lambda t: _LEVEL.fullmatch(fold(t)))).any():
            yield [at], level, by_outcome and bool(kind)
        elif (kind or at in given) and table.marks(at, lambda t: numeric(t) is not None).any():
            pairs[kind and kind[1]].append(at)
        elif at + 1 in table.spare() and _may_be_scores(table, at, at + 1):
            lead = _numbers(table, at) - _numbers(table, at + 1)
            lead *= np.where(by_outcome | first_won, 1, -1)
            if (lead >= 0).all() and np.median(lead) > 0:
                yield [at, at + 1], lead == 0, False
    if len(pairs[None]) == 1 and pairs[None][0] + 1 in table.spare():
        pairs[None].append(pairs[None][0] + 1)  # Under an unknown name, the other score is next.
    for a, b in (pair for pair in pairs.values() if len(pair) == 2):
        lead = _numbers(table, a) - _numbers(table, b)
        own = all(re.search("^[wl]|win|los|[wl]$", keyword(table.header[at])) for at in (a, b))
        # Tennis lists the winner's and the loser's points in the rankings.
        mixed = min((lead > 0).sum(), (lead < 0).sum()) > len(lead) / 10
        if a in given or not (own and (mixed or table.word(a) in ("wpts", "lpts"))):
            yield [a, b], lead == 0, own or by_outcome


def _numbers(table: Table, at: int) -> Floats:
    return np.array([numeric(text.replace("½", ".5")) for text in table.cells(at)], float)


def _may_be_scores(table: Table, a: int, b: int) -> bool:
    """Two unknown columns of numbers, unless they are one side's, like `w_serves` and `w_aces`."""
    shared = set(words(table.titles[a])).intersection(words(table.titles[b]))
    return not any(map(_OUTCOME_WORD.fullmatch, shared)) and all(
        is_unknown(table.titles[at]) and None not in map(numeric, table.typed(at)) for at in (a, b)
    )

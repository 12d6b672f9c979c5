"""What `rate` and `grade` both read: games with a row for each player, and cells of results."""

import re

import numpy as np

from ludometer.analysis.tables import BAD, Form, Names, Table
from ludometer.analysis.tables.cells import CellError, fold, is_empty, number, yes_or_no
from ludometer.arrays import Floats, Ints, numbered
from ludometer.text import quoted

_GAME = "gameid gamenumber gameno match matchid (match|race)(number|no)? raceid playid"
_RESULTS = {
    "won": "win winner result outcome iswinner winning(team|side)",
    "place": "(final|finish|finishing)?(place|placement|placing|position) finish pos rank",
    "points": "score pts vp (final|total|victory)(score|points) goals",
}
_DRAWN = re.compile(r"=|(draw|drawn|tie|tied)(\(.*)?|0?[.,]50*|1[/\u2044]2(-1[/\u2044]2)?")
_DID_NOT_FINISH, _LAST = ("dnf", "dsq", "dq", "ret"), 1e9


def forms(player: str, optional: dict[str, str]) -> list[Form]:
    """A form for each way of giving the result. `player` has the other names for that column."""
    layout = f"a player a row: game, player, and one of {', '.join(_RESULTS)}, and optionally "
    return [
        Form(
            layout + ", ".join(optional),
            {"game": _GAME, "player": player, role: names},
            # Under one title, two evenings' scores would pass for a single game. Winners would not.
            optional if role == "won" else optional | {"date": "day dateplayed"},
        )
        for role, names in _RESULTS.items()
    ]


def read_games(table: Table) -> tuple[Ints, Ints]:
    """Each row's game, numbered in order of appearance, and the same with `BAD` where unnamed."""
    names, seen = Names(table.cells("game")), dict[str, int]()

    def parse(text: str) -> int:
        names.required(text)
        # Unlike in a name, a space counts here: `1 12` is not `11 2`.
        return seen.setdefault(" ".join(map(fold, text.split())), len(seen))

    codes = table.codes("game", parse)
    date = table.codes("date", Names(table.cells("date")).optional)
    return numbered(np.where(codes == BAD, -1 - np.arange(len(table)), codes), date), codes


def read_standings(table: Table, game: Ints) -> Floats:
    """How well each row's player did. More is better."""
    if "won" in table.roles:
        return table.codes("won", lambda text: 0.5 if is_draw(text) else yes_or_no(text))
    if "points" in table.roles:
        return table.codes("points", number)
    places = table.codes("place", parse_place if table.place("place") in table.chosen else _from_1)
    if table.word("place") == "rank" and not (places == 1)[game == 0].any():
        advice = "If these are places in the game, add --column place=NAME, and if not, ignore=NAME"
        raise table.column_error("place", f"nobody is ranked 1 in the first game. {advice}.")
    return -places


def parse_place(text: str) -> float:
    """`2`, `2nd`, or `T2` for a tie. Those who did not finish share the last place."""
    if fold(text) in _DID_NOT_FINISH:
        return _LAST
    return number(re.sub(r"(?i)^[t=]-?(?=\d)|(?<=\d)(st|nd|rd|th|=)$", "", text))


def _from_1(text: str) -> float:
    """Many records give place 0 to those who did not finish."""
    if (place := parse_place(text)) <= 0:
        advice = "Write DNF for no finish, or add --column place=NAME if the lowest number wins"
        raise CellError(f"{quoted(text)} is not a place. {advice}.")
    return place


def is_draw(text: str) -> bool:
    """Whether the cell says that nobody won."""
    return _DRAWN.fullmatch(fold(text)) is not None


def split_names(text: str) -> list[str]:
    """The names in a cell. Semicolons leave room for a name with a comma."""
    marks = "[;\n]" if ";" in text else r"[,&+/|\n]|\sand\s"
    parts = [] if is_empty(text) else re.split(rf"(?i)(?:{marks})(?![^()]*\))", text)
    return [name.strip() for name in parts if name.strip()]

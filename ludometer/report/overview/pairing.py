"""Which row of a popularity file is about which game of the runs."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence

from ludometer.envs.registry import GAMES
from ludometer.records.tables.cells import fold, keyword
from ludometer.report.overview.groups import Typed
from ludometer.report.overview.popularity_file import Ratings
from ludometer.support.errors import InputError
from ludometer.support.text import listed, quoted

_SETTING = re.compile(r"(?:game\.)?(?:args\.)?([\w.]+)\s*=\s*([^\s,;()]+)")
# Catalogues add an article or a year to a title.
_TRIMMINGS = re.compile(r"^the\s|,\s*the$|\(-?\d{3,4}\)$", re.IGNORECASE)

# Each game's label, with its title and its own settings.
Games = Mapping[str, tuple[str, Typed]]


def pair_rows(ratings: Ratings, games: Games, chosen: Sequence[str]) -> dict[str, int]:
    """Each game's row. Where several could be meant, the user must have `chosen` one."""
    settled = dict(_choice(each, ratings, games) for each in chosen)
    candidates = defaultdict(list, {game: [row] for game, row in settled.items()})
    for row, (text, _) in ratings.figures.items():
        matches = [] if row in settled.values() else _matches(text, games)
        matches = [game for game in matches if game not in settled]
        if len(matches) > 1:
            raise InputError(
                f"in {ratings.file}, {quoted(text)} could be any of {listed(matches)}. Write one "
                f'of those, or add --pair "{matches[0]}={row}".'
            )
        for game in matches:
            candidates[game].append(row)
    for game, rows in candidates.items():
        if len(rows) > 1:
            flags = " or ".join(f'--pair "{game}={row}"' for row in rows)
            raise InputError(
                f"in {ratings.file}, {listed([describe_row(ratings, row) for row in rows])} "
                f"could be {game}. Which is it? Add {flags}."
            )
    if not candidates:
        raise InputError(
            f"{ratings.file} names none of the games in these runs: {listed(list(games))}. "
            "If one is there under another name, add --pair GAME=ROW."
        )
    return {game: row for game, (row,) in candidates.items()}


def describe_row(ratings: Ratings, row: int) -> str:
    """`row 3 ("Ur")`."""
    return f"row {row} ({quoted(ratings.figures[row][0])})"


def _choice(pair: str, ratings: Ratings, games: Games) -> tuple[str, int]:
    """GAME=ROW, where the row is given by its number or its name. A game's label may hold `=`."""
    game = max((game for game in games if pair.startswith(f"{game}=")), key=len, default=None)
    if game is None:
        raise InputError(f"--pair needs GAME=ROW, with one of the games {listed(list(games))}.")
    wanted = fold(pair[len(game) + 1 :])
    rows = [row for row, (text, _) in ratings.figures.items() if wanted in (str(row), fold(text))]
    if len(rows) != 1:
        raise InputError(
            f"--pair {quoted(pair)} fits {len(rows)} of the rows with a figure in {ratings.file}. "
            "Give one row's number, or its name."
        )
    return game, rows[0]


def _matches(text: str, games: Games) -> list[str]:
    """The games with this label, or with this title and any settings that follow it."""
    if text in games:
        return [text]
    title, wanted = _bare(_SETTING.sub("", text)), _SETTING.findall(text)
    return [game for game in games if fold(game) == fold(text)] or [
        game
        for game, (name, own) in games.items()
        if title in map(_bare, (name, *(GAMES[name].titles if name in GAMES else ())))
        and all(fold(own.get(key.lower(), "")) == fold(value) for key, value in wanted)
    ]


def _bare(title: str) -> str:
    return keyword(_TRIMMINGS.sub("", title))

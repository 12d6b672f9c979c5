"""A user's own figure for each game, such as its rating or its sales, beside the skill score."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from difflib import get_close_matches
from typing import get_args

import numpy as np

from ludometer.envs.registry import GAMES
from ludometer.figure import Figure
from ludometer.measure.aggregates import FEWEST_TO_CORRELATE, averaged, rank_correlation
from ludometer.records.tables import Form, Source, Table, read_form, read_names
from ludometer.records.tables.cells import fold, is_empty, keyword, readings, tidy
from ludometer.report.overview.games import Kind, Measurement, Standing
from ludometer.report.overview.groups import Typed, gather
from ludometer.support.errors import InputError
from ludometer.support.text import listed, quoted

_FORM = Form(
    "a game a row: game, and popularity or just one other column",
    {"game": "games gamename name title"},
    {"popularity": ""},
)

_SETTING = re.compile(r"(?:game\.)?(?:args\.)?([\w.]+)\s*=\s*([^\s,;()]+)")
# Catalogues add an article or a year to a title.
_TRIMMINGS = re.compile(r"^the\s|,\s*the$|\(-?\d{3,4}\)$", re.IGNORECASE)

# Each game's label, with its title and its own settings.
Games = Mapping[str, tuple[str, Typed]]


@dataclass(frozen=True)
class PopularityFile:
    """`name` is the column's, and `figures` has each game as the user wrote it, by row number."""

    label: str
    name: str
    figures: dict[int, tuple[str, float]]
    read_as: str
    notes: list[str]


def read_ratings(source: Source) -> PopularityFile:
    """The games that have a figure."""
    table = read_form(source, [_FORM])
    others = table.roles.setdefault("popularity", [at for at in table.unused() if table.header[at]])
    if len(others) != 1:
        found = listed([table.label(at) for at in others]) or "no column"
        advice = "Choose the one to plot with --column popularity=NAME"
        raise InputError(f"{table.name} has {found} beside the games. {advice}.")
    read_names(table, ["game"], required=1)
    rows = zip(table.numbers, table.cells("game"), _numbers(table), table.settle(), strict=True)
    figures = {row: (tidy(game), n) for row, game, n, kept in rows if kept and n is not None}
    if not figures:
        raise table.column_error("popularity", "it has no numbers.")
    return PopularityFile(
        source.path.name, table.header[others[0]], figures, table.read_as, table.notes
    )


def _numbers(table: Table) -> tuple[float | None, ...]:
    """A column has one way of writing numbers, which its cells usually give away between them."""
    cells = table.cells("popularity")
    # The unit is the same all down the column, and cannot change the ranks.
    bare = ("".join(c for c in cell if unicodedata.category(c) != "Sc") for cell in cells)
    point, comma = zip(*(readings(text.strip("% ")) for text in bare), strict=True)
    numbers = min(point, comma, key=lambda parsed: parsed.count(None))
    ranks = {tuple(np.unique_inverse(np.array(each, float))[1]) for each in (point, comma)}
    undecided = point.count(None) == comma.count(None) and len(ranks) > 1
    for index, cell in enumerate(cells):
        if undecided and point[index] != comma[index]:
            problem = "could be read two ways. Group no thousands, and use one decimal mark."
            table.complain([index], "popularity", f"{quoted(cell)} {problem}")
        elif numbers[index] is None and not is_empty(cell):
            table.complain([index], "popularity", f"{quoted(cell)} is not a number like the rest.")
    return numbers


@dataclass(frozen=True)
class Point:
    """A game has one point, as its roles share one popularity: the mean of their scores."""

    game: str
    skill: Measurement
    figure: float


@dataclass(frozen=True)
class Popularity:
    name: str
    points: list[Point]
    correlation: Figure | None
    read_as: str
    notes: list[str]

    def __str__(self) -> str:
        start = f"Rank correlation of skill score and {self.name}, over {len(self.points)} games"
        if self.correlation:
            return f"{start}: {self.correlation:+.2f}"
        return f"{start}: undefined. It needs {FEWEST_TO_CORRELATE} games that differ in both."


def relate(
    file: PopularityFile, standings: Sequence[Standing], chosen: Sequence[str]
) -> Popularity:
    """Pair the file's games with those of the runs. `chosen` overrides that, as GAME=ROW."""
    games = gather(standings, lambda standing: standing.game)
    rows = pair_rows(file, {game: roles[0].identity for game, roles in games.items()}, chosen)
    figures = {game: file.figures[row][1] for game, row in rows.items()}
    strangers = [
        quoted(text) + "".join(f" (is it {g}?)" for g in get_close_matches(text.lower(), games, 1))
        for row, (text, _) in file.figures.items()
        if row not in rows.values()
    ]
    scores = {game: _score(roles) for game, roles in games.items() if game in figures}
    points = [Point(game, score, figures[game]) for game, score in scores.items() if score]
    left_out = {
        f"In {file.label} but not in the runs": strangers,
        f"Without a figure in {file.label}": [game for game in games if game not in figures],
        "Without a known skill score for each role": [game for game in scores if not scores[game]],
    }
    notes = [f"Paired {game} with {describe_row(file, row)}." for game, row in rows.items()]
    notes += [f"{why}, so left out: {listed(names)}." for why, names in left_out.items() if names]
    if in_points := [point.game for point in points if games[point.game][0].scale.in_points]:
        notes.append(f"In points, so the score moves with the lowest outcome: {listed(in_points)}.")
    # Rounding error must not break a tie.
    skills = [round(point.skill.figure.value, 9) for point in points]
    correlation = rank_correlation(skills, [point.figure for point in points])
    return Popularity(file.name, points, correlation, file.read_as, file.notes + notes)


def _score(roles: list[Standing]) -> Measurement | None:
    skills = [role.measurements["skill"] for role in roles if "skill" in role.measurements]
    if len(skills) < len(roles) or any(skill.kind == "range" for skill in skills):
        return None
    kind = max((skill.kind for skill in skills), key=get_args(Kind).index)
    # The roles' errors may go together, so they are not taken to cancel.
    return Measurement(averaged([skill.figure for skill in skills]), kind)


def pair_rows(file: PopularityFile, games: Games, chosen: Sequence[str]) -> dict[str, int]:
    """Each game's row. Where several could be meant, the user must have `chosen` one."""
    settled = dict(_choice(each, file, games) for each in chosen)
    candidates = defaultdict(list, {game: [row] for game, row in settled.items()})
    for row, (text, _) in file.figures.items():
        matches = [] if row in settled.values() else _matches(text, games)
        matches = [game for game in matches if game not in settled]
        if len(matches) > 1:
            raise InputError(
                f"in {file.label}, {quoted(text)} could be any of {listed(matches)}. Write one "
                f'of those, or add --pair "{matches[0]}={row}".'
            )
        for game in matches:
            candidates[game].append(row)
    for game, rows in candidates.items():
        if len(rows) > 1:
            flags = " or ".join(f'--pair "{game}={row}"' for row in rows)
            raise InputError(
                f"in {file.label}, {listed([describe_row(file, row) for row in rows])} "
                f"could be {game}. Which is it? Add {flags}."
            )
    if not candidates:
        raise InputError(
            f"{file.label} names none of the games in these runs: {listed(list(games))}. "
            "If one is there under another name, add --pair GAME=ROW."
        )
    return {game: row for game, (row,) in candidates.items()}


def describe_row(file: PopularityFile, row: int) -> str:
    """`row 3 ("Ur")`."""
    return f"row {row} ({quoted(file.figures[row][0])})"


def _choice(pair: str, file: PopularityFile, games: Games) -> tuple[str, int]:
    """GAME=ROW, where the row is given by its number or its name. A game's label may hold `=`."""
    game = max((game for game in games if pair.startswith(f"{game}=")), key=len, default=None)
    if game is None:
        raise InputError(f"--pair needs GAME=ROW, with one of the games {listed(list(games))}.")
    wanted = fold(pair[len(game) + 1 :])
    rows = [row for row, (text, _) in file.figures.items() if wanted in (str(row), fold(text))]
    if len(rows) != 1:
        raise InputError(
            f"--pair {quoted(pair)} fits {len(rows)} of the rows with a figure in {file.label}. "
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

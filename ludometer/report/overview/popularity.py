"""A user's own figure for each game, such as its rating or its sales, beside the skill score."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from difflib import get_close_matches
from statistics import fmean

from ludometer.analysis.report.games import Reading, Standing
from ludometer.analysis.report.groups import gather
from ludometer.analysis.report.popularity_file import Ratings
from ludometer.analysis.report.statistics import FEWEST_TO_CORRELATE, rank_correlation
from ludometer.analysis.tables.cells import fold, keyword, listed, quoted
from ludometer.errors import InputError
from ludometer.figure import Figure

_SETTING = re.compile(r"(?:game\.)?(?:args\.)?([\w.]+)\s*=\s*([^\s,;()]+)")


@dataclass(frozen=True)
class Point:
    """A game has one point, as its roles share one popularity: the mean of their scores."""

    game: str
    skill: Reading
    figure: float


@dataclass(frozen=True)
class Popularity:
    name: str
    points: list[Point]
    correlation: Figure | None
    notes: list[str]

    def __str__(self) -> str:
        start = f"Rank correlation of skill score and {self.name}, over {len(self.points)} games"
        if self.correlation:
            return f"{start}: {self.correlation:+.2f}"
        return f"{start}: undefined. It needs {FEWEST_TO_CORRELATE} games that differ in both."


def relate(ratings: Ratings, standings: Sequence[Standing]) -> Popularity:
    """Pair the file's games with those of the runs."""
    games = gather(standings, lambda standing: standing.game)
    figures: dict[str, float] = {}
    strangers = []
    for text, figure in ratings.figures:
        if (game := _match(text, games, ratings.file)) is None:
            close = get_close_matches(text.lower(), games, n=1)
            strangers.append(quoted(text) + (f" (is it {close[0]}?)" if close else ""))
        elif game in figures:
            raise InputError(f"{ratings.file} has two rows for {game}. Keep one.")
        else:
            figures[game] = figure
    if not figures:
        raise InputError(
            f"{ratings.file} names none of the games in these runs: {listed(list(games))}."
        )

    scores = {game: _score(roles) for game, roles in games.items() if game in figures}
    points = [Point(game, score, figures[game]) for game, score in scores.items() if score]
    left_out = {
        f"In {ratings.file} but not in the runs": strangers,
        f"Without a figure in {ratings.file}": [game for game in games if game not in figures],
        "Without a skill score for each role": [game for game in scores if not scores[game]],
    }
    notes = [f"{why}, so left out: {listed(names)}." for why, names in left_out.items() if names]
    # Rounding error must not break a tie.
    skills = [round(point.skill.figure.value, 9) for point in points]
    correlation = rank_correlation(skills, [point.figure for point in points])
    return Popularity(ratings.name, points, correlation, ratings.notes + notes)


def _match(text: str, games: dict[str, list[Standing]], file: str) -> str | None:
    """The game with this label, or with this title and any settings that follow it."""
    if text in games:
        return text
    title, wanted = keyword(_SETTING.sub("", text)), _SETTING.findall(text)
    matches = [game for game in games if fold(game) == fold(text)]
    for game, (standing, *_) in games.items() if not matches else ():
        own_title, own = standing.identity
        if keyword(own_title) == title and all(
            fold(own.get(key.lower(), "")) == fold(value) for key, value in wanted
        ):
            matches.append(game)
    if len(matches) > 1:
        raise InputError(
            f"in {file}, {quoted(text)} could be any of {listed(matches)}. Write one of those."
        )
    return matches[0] if matches else None


def _score(roles: list[Standing]) -> Reading | None:
    if not all("skill" in role.readings for role in roles):
        return None
    readings = [role.readings["skill"] for role in roles]
    # The roles' errors may go together, so they are not taken to cancel.
    value, low, high = (
        fmean(getattr(reading.figure, end) for reading in readings)
        for end in ("value", "low", "high")
    )
    exact = all(reading.exact for reading in readings)
    return Reading(Figure(value, low, high, "exact" if exact else "sampled"), exact)

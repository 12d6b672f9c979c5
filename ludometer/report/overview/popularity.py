"""A user's own figure for each game, such as its rating or its sales, beside the skill score."""

from collections.abc import Sequence
from dataclasses import dataclass
from difflib import get_close_matches
from statistics import fmean
from typing import get_args

from ludometer.figure import Figure
from ludometer.report.overview.games import Kind, Reading, Standing
from ludometer.report.overview.groups import gather
from ludometer.report.overview.pairing import describe_row, pair_rows
from ludometer.report.overview.popularity_file import Ratings
from ludometer.report.overview.statistics import FEWEST_TO_CORRELATE, rank_correlation
from ludometer.support.text import listed, quoted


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
    read_as: str
    notes: list[str]

    def __str__(self) -> str:
        start = f"Rank correlation of skill score and {self.name}, over {len(self.points)} games"
        if self.correlation:
            return f"{start}: {self.correlation:+.2f}"
        return f"{start}: undefined. It needs {FEWEST_TO_CORRELATE} games that differ in both."


def relate(ratings: Ratings, standings: Sequence[Standing], chosen: Sequence[str]) -> Popularity:
    """Pair the file's games with those of the runs. `chosen` settles doubts, as GAME=ROW."""
    games = gather(standings, lambda standing: standing.game)
    rows = pair_rows(ratings, {game: roles[0].identity for game, roles in games.items()}, chosen)
    figures = {game: ratings.figures[row][1] for game, row in rows.items()}
    strangers = [
        quoted(text) + "".join(f" (is it {g}?)" for g in get_close_matches(text.lower(), games, 1))
        for row, (text, _) in ratings.figures.items()
        if row not in rows.values()
    ]
    scores = {game: _score(roles) for game, roles in games.items() if game in figures}
    points = [Point(game, score, figures[game]) for game, score in scores.items() if score]
    left_out = {
        f"In {ratings.file} but not in the runs": strangers,
        f"Without a figure in {ratings.file}": [game for game in games if game not in figures],
        "Without a known skill score for each role": [game for game in scores if not scores[game]],
    }
    notes = [f"Paired {game} with {describe_row(ratings, row)}." for game, row in rows.items()]
    notes += [f"{why}, so left out: {listed(names)}." for why, names in left_out.items() if names]
    if in_points := [point.game for point in points if games[point.game][0].scale.in_points]:
        notes.append(f"In points, so the score moves with the lowest outcome: {listed(in_points)}.")
    # Rounding error must not break a tie.
    skills = [round(point.skill.figure.value, 9) for point in points]
    correlation = rank_correlation(skills, [point.figure for point in points])
    return Popularity(ratings.name, points, correlation, ratings.read_as, ratings.notes + notes)


def _score(roles: list[Standing]) -> Reading | None:
    readings = [role.readings["skill"] for role in roles if "skill" in role.readings]
    if len(readings) < len(roles) or any(reading.kind == "range" for reading in readings):
        return None
    # The roles' errors may go together, so they are not taken to cancel.
    value, low, high = (
        fmean(getattr(reading.figure, end) for reading in readings)
        for end in ("value", "low", "high")
    )
    kind = max((reading.kind for reading in readings), key=get_args(Kind).index)
    return Reading(Figure(value, low, high, "exact" if kind == "exact" else "sampled"), kind)

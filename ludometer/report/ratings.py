"""Elo ratings, of a tournament or of a file of matches, in the terminal and as JSON."""

from collections import Counter
from typing import Any

from ludometer.measure.ratings import Match, Ratings
from ludometer.measure.tournament import Standings
from ludometer.support.terminal import say, show_table

_RESULTS = ("wins", "draws", "losses")


def show_ratings(title: str, standings: Standings) -> None:
    """The players, best first."""
    ranked = enumerate(standings.ratings.items(), start=1)
    rows = ([f"{place:>2}  {name}", f"{rating:.0f}"] for place, (name, rating) in ranked)
    show_table(title, [" #  player", "Elo [95% interval]"], rows)


def show_matches(title: str, standings: Standings) -> None:
    """A row for each match."""
    rows = (
        [
            f"{a} v {b}",
            *(f"{games:,}" for games in (score.wins_a, score.draws, score.wins_b)),
            f"{score.win_rate:.2%}",
        ]
        for (a, b), score in standings.scores.items()
    )
    show_table(title, ["match", "won", "drawn", "lost", "win rate [95% interval]"], rows)


def ratings_document(fit: Ratings, matches: list[Match]) -> dict[str, Any]:
    """What `--json` says."""
    records = _records(matches)
    return {
        "ratings": fit.ratings,
        "first_mover": fit.first_mover,
        "groups": fit.groups,
        "records": {name: {key: records[name, key] for key in _RESULTS} for name in fit.ratings},
    }


def _records(matches: list[Match]) -> Counter[tuple[str, str]]:
    records: Counter[tuple[str, str]] = Counter()
    for a, b, wins_a, wins_b, draws, *_ in matches:
        for one, other, wins in ((a, b, wins_a), (b, a, wins_b)):
            if wins:
                records[one, "wins"] += int(wins)
                records[other, "losses"] += int(wins)
            if draws:
                records[one, "draws"] += int(draws)
    return records


def show_rated_groups(fit: Ratings, records: dict[str, dict[str, int]]) -> None:
    """A table for each group of players that matches connect."""
    for number, group in enumerate(fit.groups, start=1):
        show_table(
            "Ratings" if len(fit.groups) == 1 else f"Ratings within group {number}",
            ["player", "Elo [95% interval]", *_RESULTS],
            (
                [name, f"{fit.ratings[name]:.0f}", *(f"{records[name][key]:,}" for key in _RESULTS)]
                for name in group
            ),
        )
    if fit.first_mover:
        say(f"Moving first is worth {fit.first_mover:+.0f} Elo.")

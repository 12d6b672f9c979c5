"""The tables that close `tournament` and `evolve`."""

from ludometer.measure.tournament import Standings
from ludometer.support.terminal import show_table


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

"""Round robins between policies, with Elo ratings.

Every match is between two policies. In a game of three sides or more, they share out the table.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import combinations
from typing import Any

import numpy as np

from ludometer.envs.prepared import PreparedGame
from ludometer.envs.registry import identify
from ludometer.figure import Figure
from ludometer.game import Game
from ludometer.interests import sides_of
from ludometer.measure.intervals import win_rate
from ludometer.measure.matches import Playouts, play
from ludometer.measure.ratings import Match, fit_ratings, pair_weights
from ludometer.policy import Policy, random_policy
from ludometer.scale import Scale, scale_of
from ludometer.support.arrays import Bools, Floats, Ints
from ludometer.support.errors import InputError
from ludometer.support.seeding import generator
from ludometer.support.terminal import progress

_MARGINS = (
    "The higher outcome wins a game, whatever the margin, so the player who scores most on average "
    "may not rate highest. `evaluate` gives mean outcomes."
)
_PAIRS = (
    "With three sides or more, the two players of a match share out the table. Wins, draws and "
    "losses then count pairs of sides, one of each player's, and not games."
)
_GAMES_TO_FIND_SIDES = 256


@dataclass(frozen=True)
class Score:
    """A match's result. The draws include the games that the game's `max_moves` cut off.

    With three sides or more it counts pairs of sides, each of which is worth `weight` games.
    """

    wins_a: int
    wins_b: int
    draws: int
    capped: int
    weight: float = 1

    @property
    def win_rate(self) -> Figure:
        """The first player's. A draw is half a win."""
        won, played = self.wins_a + self.draws / 2, self.wins_a + self.wins_b + self.draws
        return win_rate(self.weight * won, self.weight * played)

    def between(self, a: str, b: str) -> Match:
        return Match(a, b, self.wins_a, self.wins_b, self.draws, weight=self.weight)


@dataclass(frozen=True)
class Standings:
    """Every match played, and the ratings that fit them, best first."""

    scores: dict[tuple[str, str], Score]
    ratings: dict[str, Figure]
    notes: list[str]

    def win_rate(self, player: str, other: str) -> Figure | None:
        """How `player` did against `other`, if they met."""
        if score := self.scores.get((other, player)):
            return replace(score, wins_a=score.wins_b, wins_b=score.wins_a).win_rate
        return score.win_rate if (score := self.scores.get((player, other))) else None

    def as_result(self) -> dict[str, Any]:
        """The standings as `result.json` lays them out."""
        matches = [
            {
                "player_a": a,
                "player_b": b,
                "wins_a": score.wins_a,
                "wins_b": score.wins_b,
                "draws": score.draws,
                "win_rate": score.win_rate,
            }
            for (a, b), score in self.scores.items()
        ]
        return {"notes": self.notes, "ratings": self.ratings, "matches": matches}


def require_rivals(game: Game) -> None:
    """Refuse a game for one, before its policies take time to load."""
    if len(game.roles) < 2:
        raise InputError(
            f"a tournament needs a game for two players or more, and {identify(game).name} is for "
            "one. Use `evaluate` to measure a policy in it, or `analyse` with players= to rate "
            "several."
        )


def seatings(sides: Ints) -> Bools:
    """The seats that a match's first policy takes, tables × players. The second takes the rest.

    Each has about half of the sides, and over all the tables has every side equally often.
    """
    count = int(sides.max()) + 1
    tables = (sides - np.arange(count)[:, None]) % count < count // 2
    return np.vstack([tables, ~tables]) if count % 2 else tables


def leads(outcomes: Floats, seated: Bools, sides: Ints, scale: Scale) -> tuple[Floats, float]:
    """Each `seated` side's lead over each other side, and what such a pair is worth in games.

    Outside games of points, two sides that lost alike say nothing of each other, and are left out.
    """
    firsts = np.unique(sides, return_index=True)[1]
    results, own = outcomes[:, firsts], seated[:, firsts]
    gaps, paired = results[:, :, None] - results[:, None], own[:, :, None] & ~own[:, None]
    if not scale.in_points:
        paired &= (gaps != 0) | (results == results.max(axis=1, keepdims=True))[:, :, None]
    return gaps[paired], float(pair_weights(np.array(len(firsts)), winner_only=not scale.in_points))


def play_match(
    prepared: PreparedGame,
    a: Policy,
    b: Policy,
    games: int,
    rng: np.random.Generator,
    sides: Ints | None = None,
) -> Score:
    """The games are shared evenly among the `seatings`. The higher outcome wins."""
    sides = np.arange(len(prepared.game.roles)) if sides is None else sides
    tables = seatings(sides)[:games]
    counts = [len(part) for part in np.array_split(np.arange(games), len(tables))]
    played = Playouts.join(
        [
            play(prepared, [a if own else b for own in table], count, rng)
            for table, count in zip(tables, counts, strict=True)
        ]
    )
    seated = tables.repeat(counts, axis=0)
    gaps, weight = leads(played.outcomes, seated, sides, scale_of(prepared.game))
    wins, losses, draws = (int(one.sum()) for one in (gaps > 0, gaps < 0, gaps == 0))
    return Score(wins, losses, draws, int(played.capped.sum()), weight)


def _sides(prepared: PreparedGame) -> Ints:
    """Partners are those who shared every result of some random games, unless all did."""
    alone = np.arange(players := len(prepared.game.roles))
    if players == 2:
        return alone
    played = play(prepared, [random_policy] * players, _GAMES_TO_FIND_SIDES, generator(0, "sides"))
    sides = sides_of(played.outcomes, scale_of(prepared.game).rounding)
    return sides if sides.any() else alone


def run_tournament(
    prepared: PreparedGame,
    players: Mapping[str, Policy],
    games: int,
    seed: int,
    pairs: Sequence[tuple[str, str]] | None = None,
) -> Standings:
    """Play `games` games between every two players, or between the given pairs only."""
    require_rivals(prepared.game)
    pairs = list(combinations(players, 2)) if pairs is None else pairs
    scores, sides = {}, _sides(prepared)
    with progress("Matches", len(pairs)) as advance:
        for a, b in pairs:
            # A stream for each pair, so that one more player changes no other match.
            rng = generator(seed, "match", a, b)
            scores[a, b] = play_match(prepared, players[a], players[b], games, rng, sides)
            advance(1)
    fit = fit_ratings(score.between(*pair) for pair, score in scores.items())
    notes = [*fit.notes, *[_PAIRS] * int(sides.max() > 1)]
    if scale_of(prepared.game).in_points:
        notes.append(_MARGINS)
    if capped := sum(score.capped for score in scores.values()):
        notes.append(
            f"{capped:,} of the {games * len(pairs):,} games reached the cap on moves, and count "
            "as draws."
        )
    return Standings(scores, fit.ratings, notes)

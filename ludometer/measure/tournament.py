"""Round robins between the policies of a two-player game, with Elo ratings."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations
from typing import Any

import numpy as np

from ludometer.envs.prepared import PreparedGame
from ludometer.envs.registry import identify
from ludometer.figure import Figure
from ludometer.game import Game
from ludometer.measure.intervals import win_rate
from ludometer.measure.matches import play
from ludometer.measure.ratings import Match, fit_ratings
from ludometer.policy import Policy
from ludometer.scale import scale_of
from ludometer.support.errors import InputError
from ludometer.support.seeding import generator
from ludometer.support.terminal import progress

_MARGINS = (
    "The higher outcome wins a game, whatever the margin, so the player who scores most on average "
    "may not rate highest. `evaluate` gives mean outcomes."
)


@dataclass(frozen=True)
class Score:
    """A match's result. The draws include the games that the game's `max_moves` cut off."""

    wins_a: int
    wins_b: int
    draws: int
    capped: int

    @property
    def win_rate(self) -> Figure:
        """The first player's. A draw is half a win."""
        return win_rate(self.wins_a + self.draws / 2, self.wins_a + self.wins_b + self.draws)


@dataclass(frozen=True)
class Standings:
    """Every match played, and the ratings that fit them, best first."""

    scores: dict[tuple[str, str], Score]
    ratings: dict[str, Figure]
    notes: list[str]

    def win_rate(self, player: str, other: str) -> Figure | None:
        """How `player` did against `other`, if they met."""
        if score := self.scores.get((other, player)):
            return Score(score.wins_b, score.wins_a, score.draws, score.capped).win_rate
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


def require_two_players(game: Game) -> None:
    """Refuse any other game, before its policies take time to load."""
    if (players := len(game.roles)) != 2:
        raise InputError(
            f"a tournament needs a game for two players, and {identify(game).name} is for "
            f"{players}. Use `evaluate` to measure a policy in it."
        )


def play_match(
    prepared: PreparedGame, a: Policy, b: Policy, games: int, rng: np.random.Generator
) -> Score:
    """Half of the games with each player in the first seat. The higher outcome wins a game."""
    home = play(prepared, [a, b], games - games // 2, rng)
    away = play(prepared, [b, a], games // 2, rng)
    outcomes = np.concatenate([home.outcomes, away.outcomes[:, ::-1]])
    leads = outcomes[:, 0] - outcomes[:, 1]
    capped = int(home.capped.sum() + away.capped.sum())
    return Score(int((leads > 0).sum()), int((leads < 0).sum()), int((leads == 0).sum()), capped)


def run_tournament(
    prepared: PreparedGame,
    players: Mapping[str, Policy],
    games: int,
    seed: int,
    pairs: Sequence[tuple[str, str]] | None = None,
) -> Standings:
    """Play `games` games between every two players, or between the given pairs only."""
    require_two_players(prepared.game)
    pairs = list(combinations(players, 2)) if pairs is None else pairs
    scores = {}
    with progress("Matches", len(pairs)) as advance:
        for a, b in pairs:
            # A stream for each pair, so that one more player changes no other match.
            rng = generator(seed, "match", a, b)
            scores[a, b] = play_match(prepared, players[a], players[b], games, rng)
            advance(1)
    fit = fit_ratings(Match(a, b, s.wins_a, s.wins_b, s.draws) for (a, b), s in scores.items())
    notes = list(fit.notes)
    if scale_of(prepared.game).in_points:
        notes.append(_MARGINS)
    if capped := sum(score.capped for score in scores.values()):
        notes.append(
            f"{capped:,} of the {games * len(pairs):,} games reached the cap on moves, and count "
            "as draws."
        )
    return Standings(scores, fit.ratings, notes)

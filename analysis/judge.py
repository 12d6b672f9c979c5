"""Measuring a win rate by the best method that the game allows."""

import numpy as np

from ludometer.analysis.intervals import Rate, mean, win_rate
from ludometer.analysis.matches import play
from ludometer.figure import Figure, exact
from ludometer.game import Game
from ludometer.oracle.base import Oracle
from ludometer.policy import Lineup, random_policy

# Below this, too few errors may have been seen for the adjusted mean to be normal.
_FEWEST_GAMES_TO_ADJUST = 100


class Judge:
    """Exact where the oracle can be, else oracle-adjusted, else by counting wins in fresh games."""

    def __init__(
        self, game: Game, oracle: Oracle | None, games: int, rng: np.random.Generator
    ) -> None:
        self.game = game
        self.oracle = oracle
        self._games = games
        self._rng = rng

    def rate(self, lineup: Lineup, player: int) -> Rate:
        """One player's win rate."""
        if (value := self._exact(lineup, player)) is not None:
            return Rate.exact(value)
        return self._sample(lineup, player)[0]

    def rate_and_count(self, lineup: Lineup, player: int) -> tuple[Rate, Rate]:
        """One player's win rate, and the same by counting wins."""
        if (value := self._exact(lineup, player)) is not None:
            return Rate.exact(value), self._count(lineup, player)
        return self._sample(lineup, player)

    def _count(self, lineup: Lineup, player: int) -> Rate:
        return Rate.counted(play(self.game, lineup, self._games, self._rng).outcomes[:, player])

    def _sample(self, lineup: Lineup, player: int) -> tuple[Rate, Rate]:
        oracle = self.oracle if self._games >= _FEWEST_GAMES_TO_ADJUST else None
        played = play(self.game, lineup, self._games, self._rng, oracle)
        outcomes = played.outcomes[:, player]
        counted = Rate.counted(outcomes)
        if played.adjusted is None:
            return counted, counted
        scores = played.adjusted[:, player]
        adjusted = Rate.adjusted(scores)
        # Near a win rate of 0 or 1 the dice hardly matter, and plain counting is the more precise.
        usable = 0 <= adjusted.figure.low < adjusted.figure.high <= 1
        return adjusted if usable and scores.std() < outcomes.std() else counted, counted

    def game_length(self, lineup: Lineup) -> Figure:
        """The mean number of moves by players, forced ones included."""
        oracle = self.oracle
        optimal = oracle is not None and all(policy is oracle for policy in lineup)
        if oracle and optimal and (length := oracle.game_length()) is not None:
            return exact(length)
        lengths = play(self.game, lineup, self._games, self._rng).lengths
        return mean(lengths.astype(np.float64), "sampled")

    def capped_rate(self, lineup: Lineup) -> Figure:
        """The share of games that the game's `max_moves` ends."""
        if self.oracle and (share := self.oracle.capped_rate(lineup)) is not None:
            return exact(share)
        capped = play(self.game, lineup, self._games, self._rng).capped
        return win_rate(int(capped.sum()), self._games)

    def _exact(self, lineup: Lineup, player: int) -> float | None:
        if (oracle := self.oracle) is None:
            return None
        if all(policy is oracle for other, policy in enumerate(lineup) if other != player):
            if lineup[player] is oracle:
                return float(oracle.optimal()[player])
            if lineup[player] is random_policy and (floor := oracle.known_floor(player)):
                return floor.random
        rates = oracle.win_rates(lineup)
        return None if rates is None else float(rates[player])

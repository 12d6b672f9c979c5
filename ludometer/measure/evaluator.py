"""Measuring a win rate by the best method that the game allows."""

import numpy as np

from ludometer.arrays import Floats
from ludometer.envs.prepared import PreparedGame
from ludometer.figure import Figure, exact
from ludometer.game import move_cap
from ludometer.measure.intervals import Rate, mean, win_rate
from ludometer.measure.matches import Playouts, play
from ludometer.measure.turns import turns_per_game
from ludometer.oracle.base import Oracle
from ludometer.policy import (
    Decisions,
    Lineup,
    Policy,
    probabilities,
    random_policy,
    samples,
    substitute,
    with_noise,
)
from ludometer.scale import scale_of

# Below this, too few errors may have been seen for the adjusted mean to be normal.
_FEWEST_GAMES_TO_ADJUST = 100
_GAMES_TO_VET = 1000


class Evaluator:
    """Exact where the oracle can be, else oracle-adjusted, else by counting wins in fresh games."""

    def __init__(self, prepared: PreparedGame, games: int, rng: np.random.Generator) -> None:
        self.prepared, self.game, self.oracle = prepared, prepared.game, prepared.oracle
        self.scale = scale_of(self.game)
        self._erratic: list[Policy] = []
        self.saw_endless_play = False
        self._games = games
        self._rng = rng

    def vet(self, lineup: Lineup) -> None:
        """Find any policy that answers one decision in two ways, as one that samples does.

        Asking it once would give a wrong "exact" figure, so its games are sampled instead.
        """

        def asked_twice(policy: Policy) -> Policy:
            def ask(decisions: Decisions) -> Floats:
                answer = probabilities(policy, decisions)
                if not np.array_equal(answer, probabilities(policy, decisions)):
                    self._erratic.append(policy)
                return answer

            return ask

        if self.oracle:
            # One that declares it need not be asked, and may be slow to answer.
            watched = [
                random_policy if samples(policy) else with_noise(asked_twice(policy), 0.2)
                for policy in lineup
            ]
            play(self.prepared, watched, _GAMES_TO_VET, np.random.default_rng(0))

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
        return Rate.counted(self._play(lineup).outcomes[:, player], self.scale)

    def _sample(self, lineup: Lineup, player: int) -> tuple[Rate, Rate]:
        oracle = self.oracle if self._games >= _FEWEST_GAMES_TO_ADJUST else None
        played = self._play(lineup, oracle)
        outcomes = played.outcomes[:, player]
        counted = Rate.counted(outcomes, self.scale)
        if played.adjusted is None:
            return counted, counted
        scores = played.adjusted[:, player]
        adjusted = Rate.adjusted(scores, self.scale)
        # Near a win rate of 0 or 1 the dice hardly matter, and plain counting is the more precise.
        usable = 0 <= adjusted.figure.low < adjusted.figure.high <= 1
        return adjusted if usable and scores.std() < outcomes.std() else counted, counted

    def best_reply(self, lineup: Lineup, player: int) -> Rate | None:
        """The most that `player` could win against the rest, if that can be exact."""
        oracle = self.exact_oracle(substitute(lineup, player, random_policy))
        value = oracle.best_reply(lineup, player) if oracle else None
        return None if value is None else Rate.exact(value)

    def worst_case(self, policy: Policy, player: int) -> Rate | None:
        """What a policy wins against a best response, if that can be exact."""
        oracle = self.exact_oracle([policy]) if len(self.game.roles) <= 2 else None
        value = oracle.worst_case(policy, player) if oracle else None
        return None if value is None else Rate.exact(value)

    def game_length(self, lineup: Lineup) -> Figure:
        """The mean number of moves by players, forced ones included."""
        oracle = self.oracle
        optimal = oracle is not None and all(policy is oracle for policy in lineup)
        if oracle and optimal and (length := oracle.game_length()) is not None:
            return exact(length)
        lengths = self._play(lineup).lengths
        return mean(lengths.astype(np.float64), "sampled")

    def game_turns(self, lineup: Lineup, length: Figure) -> Figure | None:
        """The mean number of turns, where that is known and is not the `length` in moves."""
        if self.saw_endless_play:
            return None
        return turns_per_game(self.prepared.engine, lineup, self._games, length.value, self._rng)

    def capped_rate(self, lineup: Lineup) -> Figure:
        """The share of games that the game's `max_moves` ends."""
        oracle = self.exact_oracle(lineup)
        if oracle and (share := oracle.capped_rate(lineup)) is not None:
            return exact(share)
        capped = self._play(lineup).capped
        return win_rate(int(capped.sum()), self._games)

    def _play(self, lineup: Lineup, adjuster: Oracle | None = None) -> Playouts:
        played = play(self.prepared, lineup, self._games, self._rng, adjuster)
        self.saw_endless_play |= bool(played.capped.any()) and not move_cap(self.game)
        return played

    def exact_oracle(self, lineup: Lineup) -> Oracle | None:
        """The oracle, unless one of these policies can only be sampled."""
        sampled = any(samples(policy) or policy in self._erratic for policy in lineup)
        return None if sampled else self.oracle

    def _exact(self, lineup: Lineup, player: int) -> float | None:
        if (oracle := self.exact_oracle(lineup)) is None:
            return None
        if all(policy is oracle for other, policy in enumerate(lineup) if other != player):
            if lineup[player] is oracle:
                return float(oracle.optimal()[player])
            if lineup[player] is random_policy and (floor := oracle.known_floor(player)):
                return floor.random
        rates = oracle.win_rates(lineup)
        return None if rates is None else float(rates[player])

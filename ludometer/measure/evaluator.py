"""Measuring a win rate by the best method that the game allows."""

from collections.abc import Callable
from itertools import cycle, islice, starmap

import numpy as np

from ludometer.envs.prepared import PreparedGame
from ludometer.figure import Figure, exact
from ludometer.game import horizon_of, move_cap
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
from ludometer.support.arrays import Floats

# Below this, too few errors may have been seen for the adjusted mean to be normal.
_FEWEST_GAMES_TO_ADJUST = 100
_GAMES_TO_VET = 1000
# A policy's game length needs few long games, each of which has a slow player in every seat.
_MOVES_FOR_LENGTH, _FEWEST_FOR_LENGTH = 100_000, 500
# A chance of endless play that is more than rounding.
_UNENDING = 1e-9
# A policy that tosses one coin for a whole batch often gives the same answer twice.
_ASKS_TO_VET, _BATCHES_TO_KEEP = 40, 4


class _Listener:
    """A policy that is asked everything twice, and about its first decisions again at the end."""

    def __init__(self, policy: Policy) -> None:
        self.policy, self._wavered = policy, False
        self._earliest: list[tuple[Decisions, Floats]] = []

    def __call__(self, decisions: Decisions) -> Floats:
        answer = probabilities(self.policy, decisions)
        self._wavered = self._wavered or self._differs(decisions, answer)
        if len(self._earliest) < _BATCHES_TO_KEEP:
            self._earliest.append((decisions, answer))
        return answer

    def wavers(self) -> bool:
        again = islice(cycle(self._earliest), _ASKS_TO_VET)
        return self._wavered or any(starmap(self._differs, again))

    def _differs(self, decisions: Decisions, answer: Floats) -> bool:
        return not np.array_equal(answer, probabilities(self.policy, decisions))


class Evaluator:
    """Exact where the oracle can be, else oracle-adjusted, else by counting wins in fresh games."""

    def __init__(self, prepared: PreparedGame, games: int, rng: np.random.Generator) -> None:
        self.prepared, self.game, self.oracle = prepared, prepared.game, prepared.oracle
        self.scale = scale_of(self.game)
        self._vetted: list[tuple[Policy, int]] = []
        self._erratic: list[Policy] = []
        self.saw_endless_play = False
        self._games = games
        # The mean length of the games last played.
        self._length = 1.0
        self._rng = rng

    def _vet(self, lineup: Lineup) -> None:
        """Find any policy that answers one decision in two ways, as a random or stateful one does.

        Asking it once would give a wrong "exact" figure, so its games are sampled instead. Every
        exact figure waits for this, which tries each policy once in each of its seats.
        """
        watched, heard = list(lineup), []
        for player, policy in enumerate(lineup):
            if samples(policy):  # it need not be asked, and may be slow to answer
                watched[player] = random_policy
            elif not self._is_steady(policy) and (policy, player) not in self._vetted:
                self._vetted.append((policy, player))
                heard.append(listener := _Listener(policy))
                watched[player] = with_noise(listener, 0.2)
        if heard:
            play(self.prepared, watched, _GAMES_TO_VET, np.random.default_rng(0))
            self._erratic += [listener.policy for listener in heard if listener.wavers()]

    def _is_steady(self, policy: Policy) -> bool:
        return policy in (self.oracle, random_policy) or getattr(policy, "is_steady", False) is True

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
        if played.adjusted is None or self._reaches_horizon(played):
            return counted, counted
        scores = played.adjusted[:, player]
        adjusted = Rate.adjusted(scores, self.scale)
        # Near a win rate of 0 or 1 the dice hardly matter, and plain counting is the more precise.
        usable = 0 <= adjusted.figure.low < adjusted.figure.high <= 1
        return adjusted if usable and scores.std() < outcomes.std() else counted, counted

    def against_optimal(self, policy: Policy, player: int, rate: Rate) -> Rate:
        """A policy's `rate` against the oracle, widened to hold against any other equilibrium."""
        oracle = self.oracle
        if oracle is None or oracle.has_one_value:
            return rate
        if rate.figure.method == "exact":
            return Rate.within(oracle.against_any_equilibrium(policy, player))
        # Nobody gains by leaving an equilibrium, and of a sampled policy no more is known.
        most = max(oracle.ceiling(player).high, rate.figure.value)
        return Rate.within(Figure(rate.figure.value, 0, most, "estimated"))

    def best_reply(self, lineup: Lineup, player: int) -> Rate | None:
        """The most that `player` could win against the rest, if that can be exact."""
        asked = substitute(lineup, player, random_policy)
        value = self._exactly(asked, lambda oracle: oracle.best_reply(lineup, player))
        rival = len(lineup) - 1 - player
        return (
            None
            if value is None or self._may_be_stalled(lineup[rival], rival)
            else Rate.exact(value)
        )

    def worst_case(self, policy: Policy, player: int) -> Rate | None:
        """What a policy wins against a best response, if that can be exact."""
        if len(self.game.roles) > 2:
            return None
        asked = substitute([random_policy] * len(self.game.roles), player, policy)
        value = self._exactly(asked, lambda oracle: oracle.worst_case(policy, player))
        return None if value is None or self._may_be_stalled(policy, player) else Rate.exact(value)

    def game_length(self, lineup: Lineup) -> Figure:
        """The mean number of moves by players, forced ones included."""
        oracle = self.oracle
        optimal = oracle is not None and all(policy is oracle for policy in lineup)
        if oracle and optimal and (length := oracle.game_length()) is not None:
            return exact(length)
        enough = max(int(_MOVES_FOR_LENGTH / self._length), _FEWEST_FOR_LENGTH)
        games = self._games if optimal or self.saw_endless_play else min(self._games, enough)
        lengths = self._play(lineup, games=games).lengths
        return mean(lengths.astype(np.float64), "sampled")

    def game_turns(self, lineup: Lineup, length: Figure) -> Figure | None:
        """The mean number of turns, where that is known and is not the `length` in moves."""
        if self.saw_endless_play:
            return None
        return turns_per_game(self.prepared.engine, lineup, self._games, length.value, self._rng)

    def capped_rate(self, lineup: Lineup) -> Figure:
        """The share of games that the game's `max_moves` ends."""
        if (share := self._exactly(lineup, lambda oracle: oracle.capped_rate(lineup))) is not None:
            return exact(share)
        capped = self._play(lineup).capped
        return win_rate(int(capped.sum()), self._games)

    def _play(self, lineup: Lineup, adjuster: Oracle | None = None, games: int = 0) -> Playouts:
        played = play(self.prepared, lineup, games or self._games, self._rng, adjuster)
        self._length = max(float(played.lengths.mean()), 1)
        self.saw_endless_play |= bool(played.capped.any()) and not move_cap(self.game)
        return played

    def exact_oracle(self, lineup: Lineup) -> Oracle | None:
        """The oracle, unless one of these policies can only be sampled."""
        if self.oracle is None or self._is_sampled(lineup):
            return None
        self._vet(lineup)
        return None if self._is_sampled(lineup) or self._may_stall(lineup) else self.oracle

    def _may_stall(self, lineup: Lineup) -> bool:
        """Whether these players may come to a horizon, of which the oracle knows nothing."""
        oracle = self.oracle
        if not (oracle and horizon_of(self.game)) or all(policy is oracle for policy in lineup):
            return False
        rates = oracle.win_rates(lineup)
        if rates is not None and rates.sum() < 1 - _UNENDING:
            return True
        pilot = play(self.prepared, lineup, _GAMES_TO_VET, np.random.default_rng(0))
        return self._reaches_horizon(pilot)

    def _may_be_stalled(self, policy: Policy, player: int) -> bool:
        """Whether a rival could gain by drawing at a horizon. The oracle counts that as a loss."""
        if not (self.oracle and horizon_of(self.game)):
            return False
        worst = self.oracle.worst_case(policy, player) or 0
        best = self.oracle.best_reply([policy, policy], 1 - player) or 0
        return worst + best < 1 - _UNENDING

    def _reaches_horizon(self, played: Playouts) -> bool:
        horizon = horizon_of(self.game)
        return bool(horizon and played.lengths.max() >= horizon.moves)

    def _is_sampled(self, lineup: Lineup) -> bool:
        return any(samples(policy) or policy in self._erratic for policy in lineup)

    def _exactly(self, lineup: Lineup, ask: Callable[[Oracle], float | None]) -> float | None:
        """The oracle's answer. It is asked first, as vetting is wasted where it has none."""
        if self.oracle is None or self._is_sampled(lineup):
            return None
        value = ask(self.oracle)
        return value if value is not None and self.exact_oracle(lineup) else None

    def _exact(self, lineup: Lineup, player: int) -> float | None:
        def ask(oracle: Oracle) -> float | None:
            if all(policy is oracle for other, policy in enumerate(lineup) if other != player):
                if lineup[player] is oracle:
                    return float(oracle.optimal()[player])
                floor = oracle.known_floor(player) if lineup[player] is random_policy else None
                if floor and floor.outcomes is None:
                    return floor.random
            rates = oracle.win_rates(lineup)
            return None if rates is None else float(rates[player])

        return self._exactly(lineup, ask)

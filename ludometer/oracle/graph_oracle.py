"""The oracle for any game of perfect information that is small enough to list."""

from collections.abc import Callable, Collection
from functools import cache

import numpy as np

from ludometer.arrays import Bools, Codes, Floats
from ludometer.envs.engines import graph_engine_of
from ludometer.errors import NoOracleError
from ludometer.game import OVER, Game
from ludometer.oracle.backups import MAX, MEAN, MIN, TIE_TOLERANCE, Backups
from ludometer.oracle.base import Floor, Oracle
from ludometer.policy import (
    Decisions,
    Lineup,
    codes_in,
    combine,
    decisions_at,
    probabilities,
    random_policy,
)

# Bounds the memory that observations take. A smaller game is one call of each policy.
_DECISIONS_PER_CALL = 2**18
_AGREEMENT = 1e-9

_ONE_EQUILIBRIUM = (
    "This game is neither two-player constant-sum nor cooperative, so it may have several "
    "equilibria. These figures are for the one that backward induction finds."
)


class GraphOracle(Oracle):
    """Solves the state graph. A way of playing is a weight on each of its edges."""

    def __init__(self, game: Game) -> None:
        engine = graph_engine_of(game)
        self._graph = graph = engine.graph
        self._backups = Backups(graph)
        self._players = range(len(game.roles))
        self._floors: dict[int, Floor] = {}

        endings = graph.outcomes[graph.degrees == 0]
        if not len(endings):
            raise NoOracleError("it can never end.")
        self._cooperative = bool(np.ptp(endings, axis=1).max() <= TIE_TOLERANCE)
        self._duel = len(game.roles) == 2 and bool(np.ptp(endings.sum(axis=1)) <= TIE_TOLERANCE)

        self._optimal, self._values = self._optimise(graph.weights, self._players)
        notes = () if self._cooperative or self._duel else (_ONE_EQUILIBRIUM,)
        super().__init__(engine, TIE_TOLERANCE, self._backups.residual, notes)

    def values(self, codes: Codes) -> Floats:
        return self._values.take(codes, axis=0)

    def win_rates(self, lineup: Lineup) -> Floats:
        rates: Floats = self._evaluate(self._weights(lineup))[0]
        return rates

    def best_response(self, lineup: Lineup, responders: Collection[int]) -> Floats:
        """Each player's win rate when `responders` play their best against the rest."""
        rates: Floats = self._optimise(self._weights(lineup), responders)[1][0]
        return rates

    def floor(self, player: int) -> Floor:
        if player not in self._floors:
            lineup = [random_policy if p == player else self for p in self._players]
            others = [p for p in self._players if p != player]
            exploited = None if self._cooperative else self.best_response(lineup, others)[player]
            self._floors[player] = Floor(self.win_rates(lineup)[player], exploited)
        return self._floors[player]

    def game_length(self) -> float:
        moves = (self._graph.movers >= 0) & (self._graph.degrees > 0)
        return float(self._backups.values(moves.astype(np.float64), self._optimal)[0])

    def capped_rate(self, lineup: Lineup) -> float:
        at_cap = (self._graph.movers != OVER) & (self._graph.degrees == 0)
        return float(self._backups.values(at_cap.astype(np.float64), self._weights(lineup))[0])

    def endless(self, lineup: Lineup) -> Callable[[Decisions], Bools]:
        # Found on first use, which for most games never comes.
        never = cache(lambda: self._chances_of_ending(self._weights(lineup)) == 0)
        return lambda decisions: never()[codes_in(self.engine, decisions)]

    def _chances_of_ending(self, weights: Floats) -> Floats:
        return self._backups.values((self._graph.degrees == 0).astype(np.float64), weights)

    def _choices_of(self, players: Collection[int]) -> Bools:
        return np.isin(self._graph.movers, list(players)) & (self._graph.degrees > 1)

    def _weights(self, lineup: Lineup) -> Floats:
        graph, weights = self._graph, self._optimal.copy()
        asked = [p for p in self._players if lineup[p] is not self]
        all_nodes = np.flatnonzero(self._choices_of(asked))
        for first in range(0, len(all_nodes), _DECISIONS_PER_CALL):
            nodes = all_nodes[first : first + _DECISIONS_PER_CALL]
            answer = probabilities(combine(lineup), decisions_at(self.engine, nodes))
            degrees = graph.degrees[nodes]
            rows = np.arange(len(nodes)).repeat(degrees)
            edges = np.arange(len(rows)) + (graph.offsets[nodes + 1] - degrees.cumsum())[rows]
            weights[edges] = answer[rows, graph.moves[edges]]
        return weights

    def _evaluate(self, weights: Floats, guesses: dict[int, Floats] | None = None) -> Floats:
        columns = [
            self._backups.values(outcomes, weights, guess=(guesses or {}).get(player))
            for player, outcomes in enumerate(self._graph.outcomes.T)
        ]
        return np.column_stack(columns)

    def _optimise(self, weights: Floats, players: Collection[int]) -> tuple[Floats, Floats]:
        """The weights and values once `players` each play to win, uniformly over ties."""
        if not self._backups.has_cycles:
            weights = self._backups.induct(weights, self._choices_of(players))
            return weights, self._evaluate(weights)
        if len(players) > 1 and not (self._cooperative or self._duel):
            raise NoOracleError(
                "it has cycles and is neither two-player constant-sum nor cooperative, "
                "so no solution is sure to be an equilibrium."
            )
        assured = {player: self._assured(player, weights, players) for player in players}
        for player, values in assured.items():
            weights = self._backups.greedy(values, weights, self._choices_of([player]))
        self._require_ending(weights)
        if self._duel and len(players) == 2:
            self._require_one_value(assured[0] + assured[1])
        return weights, self._evaluate(weights, assured)

    def _assured(self, player: int, weights: Floats, players: Collection[int]) -> Floats:
        """What `player` can win from each node, whatever its rival among `players` does."""
        goals = np.full(len(self._graph.states), MEAN, np.int8)
        goals[self._choices_of(players)] = MAX if self._cooperative else MIN
        goals[self._choices_of([player])] = MAX
        return self._backups.values(self._graph.outcomes[:, player], weights, goals)

    def _require_ending(self, weights: Floats) -> None:
        self._refuse_stalling(1 - self._chances_of_ending(weights))

    def _require_one_value(self, both_assured: Floats) -> None:
        """The two sides' guarantees are lower bounds. If they meet, the solution is proven."""
        self._refuse_stalling(both_assured.max() - both_assured)

    def _refuse_stalling(self, shortfall: Floats) -> None:
        # Endless play scores 0 for all, so a game where it pays is not what its endings suggest.
        if shortfall.max() > _AGREEMENT:
            route = self._graph.route_to(int(shortfall.argmax()))
            raise NoOracleError(
                f"after the moves {route}, a player can keep it from ever ending. Give it a "
                "`max_moves`, or a rule that draws a repeated position."
            )

"""The oracle for any game of perfect information that is small enough to list."""

from collections.abc import Collection

import numpy as np

from ludometer.arrays import Bools, Codes, Floats, Ints
from ludometer.envs.engines.graph import GraphEngine
from ludometer.errors import NoOracleError
from ludometer.game import OVER
from ludometer.oracle.backups import MAX, MEAN, MIN, TIE_TOLERANCE, Backups
from ludometer.oracle.base import Floor, MoveCounts, Oracle
from ludometer.oracle.visits import visits_by_phase
from ludometer.policy import (
    Lineup,
    Policy,
    combine,
    decisions_at,
    probabilities,
    random_policy,
    substitute,
)
from ludometer.scale import ROUNDING

# Bounds the memory that observations take. A smaller game is one call of each policy.
_DECISIONS_PER_CALL = 2**18
_AGREEMENT = 1e-9

_ONE_EQUILIBRIUM = (
    "This game is neither two-player constant-sum nor cooperative, so it may have several "
    "equilibria. These figures are for the one that backward induction finds."
)


class GraphOracle(Oracle):
    """Solves the state graph. A way of playing is a weight on each of its edges."""

    def __init__(self, engine: GraphEngine) -> None:
        game = engine.game
        self._graph = graph = engine.graph
        self._backups = Backups(graph)
        self._players = range(len(game.roles))
        self._floors: dict[int, Floor] = {}

        endings = graph.outcomes[graph.degrees == 0]
        if not len(endings):
            raise NoOracleError("it can never end.")
        self._cooperative = bool(np.ptp(endings, axis=1).max() <= TIE_TOLERANCE)
        self._duel = len(game.roles) == 2 and bool(np.ptp(endings.sum(axis=1)) <= TIE_TOLERANCE)
        self._total = float(endings[0].sum())

        self._optimal = graph.weights.copy()
        self._values = self._optimise(self._optimal, self._players)
        notes = () if self._cooperative or self._duel else (_ONE_EQUILIBRIUM,)
        super().__init__(engine, TIE_TOLERANCE, self._backups.residual, notes)

    def values(self, codes: Codes) -> Floats:
        return self._values.take(codes, axis=0)

    def win_rates(self, lineup: Lineup) -> Floats:
        rates: Floats = self._evaluate(self._weights(lineup))[0].copy()
        return rates

    def best_response(self, lineup: Lineup, responders: Collection[int]) -> Floats:
        """Each player's win rate when `responders` play their best against the rest."""
        rates: Floats = self._optimise(self._weights(lineup), responders)[0].copy()
        return rates

    def best_reply(self, lineup: Lineup, player: int) -> float:
        weights = self._weights(substitute(lineup, player, self))
        return float(self._assured(player, weights, [player])[0])

    def worst_case(self, policy: Policy, player: int) -> float | None:
        lineup = substitute([self] * len(self._players), player, policy)
        rivals = [p for p in self._players if p != player]
        if self._duel or not rivals:
            return float(self._assured(player, self._weights(lineup), rivals)[0])
        try:
            return float(self.best_response(lineup, rivals)[player])
        except NoOracleError:  # the rival's best is to stall, at no cost to itself
            return None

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

    def move_counts(self, lineup: Lineup, player: int, cuts: Ints) -> MoveCounts | None:
        graph, weights = self._graph, self._weights(lineup)
        stuck = np.zeros(len(graph.movers), np.bool_)
        try:
            if not self._backups.always_ends:
                stuck = self._chances_of_ending(weights) <= ROUNDING
                weights[stuck.repeat(graph.degrees)] = 0
            visits = visits_by_phase(graph, self._backups, weights, cuts)
        except NoOracleError:
            return None
        choosing = self._choices_of([player]) & visits.any(axis=0)
        edges = np.flatnonzero(choosing.repeat(graph.degrees) & (weights > 0))
        nodes = graph.offsets.searchsorted(edges, side="right") - 1
        endless = float((visits[:, stuck] * self._values[stuck, player]).sum())
        actions = graph.moves[edges].astype(np.int64)
        return MoveCounts(nodes, actions, visits[:, nodes] * weights[edges], endless)

    def _chances_of_ending(self, weights: Floats) -> Floats:
        return self._backups.values((self._graph.degrees == 0).astype(np.float64), weights)

    def _choices_of(self, players: Collection[int]) -> Bools:
        choosing = np.zeros(len(self._graph.movers), np.bool_)
        for player in players:
            choosing |= self._graph.movers == player
        return choosing & (self._graph.degrees > 1)

    def _weights(self, lineup: Lineup) -> Floats:
        graph, weights = self._graph, self._optimal.copy()
        if at_random := [p for p in self._players if lineup[p] is random_policy]:
            np.copyto(
                weights, graph.weights, where=self._choices_of(at_random).repeat(graph.degrees)
            )
        asked = [p for p in self._players if lineup[p] is not self and p not in at_random]
        all_nodes = np.flatnonzero(self._choices_of(asked))
        for first in range(0, len(all_nodes), _DECISIONS_PER_CALL):
            nodes = all_nodes[first : first + _DECISIONS_PER_CALL]
            answer = probabilities(combine(lineup), decisions_at(self.engine, nodes))
            degrees = graph.degrees[nodes]
            rows = np.arange(len(nodes)).repeat(degrees)
            edges = np.arange(len(rows)) + (graph.offsets[nodes + 1] - degrees.cumsum())[rows]
            weights[edges] = answer[rows, graph.moves[edges]]
        return weights

    @property
    def _one_value_tells_all(self) -> bool:
        return self._backups.always_ends and (self._duel or self._cooperative)

    def _for_all(self, player: int, own: Floats) -> Floats:
        """Every player's values from one's, where that one tells all."""
        values = own[:, None].repeat(len(self._players), axis=1)
        if not self._cooperative:
            np.maximum(self._total - own, 0, out=values[:, 1 - player])
        return values

    def _evaluate(self, weights: Floats, guesses: dict[int, Floats] | None = None) -> Floats:
        outcomes = self._graph.outcomes
        if self._one_value_tells_all:
            return self._for_all(0, self._backups.values(outcomes[:, 0], weights))
        values = np.empty_like(outcomes)
        for player in self._players:
            guess = (guesses or {}).get(player)
            values[:, player] = self._backups.values(outcomes[:, player], weights, guess=guess)
        return values

    def _optimise(self, weights: Floats, players: Collection[int]) -> Floats:
        """Change `weights` so that `players` play to win, uniformly over ties. Returns values."""
        if not self._backups.has_cycles:
            return self._backups.induct(weights, self._choices_of(players))
        if self._one_value_tells_all:
            values = self._for_all(0, self._assured(0, weights, players))
            for player in players:
                self._backups.favour_best(values[:, player], weights, self._choices_of([player]))
            return values
        if len(players) > 1 and not (self._cooperative or self._duel):
            raise NoOracleError(
                "it has cycles and is neither two-player constant-sum nor cooperative, "
                "so no solution is sure to be an equilibrium."
            )
        assured = {player: self._assured(player, weights, players) for player in players}
        for player, values in assured.items():
            self._backups.favour_best(values, weights, self._choices_of([player]))
        if not self._backups.always_ends:
            self._require_ending(weights)
        if self._duel and len(players) == 2:
            self._require_one_value(assured[0] + assured[1])
        return self._evaluate(weights, assured)

    def _assured(self, player: int, weights: Floats, players: Collection[int]) -> Floats:
        """What `player` can win from each node, if all but `players` keep to `weights`."""
        goals = np.full(len(self._graph.states), MEAN, np.int8)
        goals[self._choices_of(players)] = MAX if self._cooperative else MIN
        goals[self._choices_of({player} & set(players))] = MAX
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

"""The oracle for any game of perfect information that is small enough to list."""

from collections.abc import Callable, Collection
from functools import cached_property

import numpy as np

from ludometer.envs.engines.graph import GraphEngine
from ludometer.figure import Figure, exact
from ludometer.game import OVER
from ludometer.oracle.backups import MAX, MEAN, MIN, SMALLEST, Backups
from ludometer.oracle.base import Floor, MoveCounts, Oracle, ranged
from ludometer.oracle.interests import is_duel, is_team
from ludometer.oracle.ties import Ties
from ludometer.oracle.visits import visits_by_phase
from ludometer.policy import (
    Decisions,
    Lineup,
    Policy,
    codes_in,
    combine,
    decisions_at,
    decisions_at_once,
    probabilities,
    random_policy,
    substitute,
)
from ludometer.scale import ROUNDING, magnitude, scale_of
from ludometer.support.arrays import Bools, Codes, Floats, Ints
from ludometer.support.errors import NoOracleError

# Bounds the memory that observations take. A smaller game is one call of each policy.
_DECISIONS_PER_CALL = 2**18
_AGREEMENT = 1e-9
# A share of a duel's total that is too small to be found by subtracting the rival's.
_LONG_SHOT = 1e-4

_SEVERAL = (
    "How a player breaks a tie can decide what others get, so this game has several equilibria. A "
    "figure that is not proven to be the same in all is only a range, which holds them all. "
    "`oracle` plays the one in which ties are broken at random."
)


class GraphOracle(Oracle):
    """Solves the state graph. A way of playing is a weight on each of its edges."""

    def __init__(self, engine: GraphEngine) -> None:
        game = engine.game
        self._graph = graph = engine.graph
        self._backups = Backups(graph, tolerance := scale_of(game).rounding)
        self._players = range(len(game.roles))
        self._floors: dict[int, Floor] = {}

        endings = graph.outcomes[graph.degrees == 0]
        if not len(endings):
            raise NoOracleError("it can never end.")
        self._highest = float(endings.max())
        self._cooperative, self._duel = is_team(endings, tolerance), is_duel(endings, tolerance)
        self._total = float(endings[0].sum())

        self._optimal = graph.weights.copy()
        self._values = self._optimise(self._optimal, self._players)
        self._require_no_underflow()
        self.has_one_value = self._cooperative or self._duel or not self._ties.matter
        notes = () if self.has_one_value else (_SEVERAL,)
        super().__init__(engine, tolerance, self._backups.residual, notes)

    def values(self, codes: Codes) -> Floats:
        return self._values.take(codes, axis=0)

    def tie_margin(self, best: Floats) -> Floats:
        margin: Floats = self.tolerance * magnitude(best)
        return margin

    def __call__(self, decisions: Decisions) -> Floats:
        rows, edges = self._edges_from(codes_in(self.engine, decisions))
        shares = np.zeros(decisions.masks.shape)
        shares[rows, self._graph.moves[edges]] = self._optimal[edges]
        return shares

    def ceiling(self, player: int) -> Figure:
        found = self.optimal()[player]
        if self.has_one_value:
            return exact(found)
        return self._ranged(found, self._ties.lows[player], self._ties.highs[player])

    def against_any_equilibrium(self, policy: Policy, player: int) -> Figure:
        weights = self._weights(substitute([self] * len(self._players), player, policy))
        found = self._backups.values(self._graph.outcomes[:, player], weights)[0]
        return self._ranged(found, *self._ties.against(weights, player))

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
            return self._against_replies(lineup, player)
        except NoOracleError:  # the rival's best is to stall, at no cost to itself
            return None

    def floor(self, player: int) -> Floor:
        if player not in self._floors:
            lineup = [random_policy if p == player else self for p in self._players]
            exploited = None if self._cooperative else self._against_replies(lineup, player)
            over_all = (
                None if self.has_one_value else self.against_any_equilibrium(random_policy, player)
            )
            self._floors[player] = Floor(self.win_rates(lineup)[player], exploited, over_all)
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

    def _against_replies(self, lineup: Lineup, player: int) -> float | None:
        """What `player` gets once the others respond: the least, if one rival's ties decide.

        If the ties of several decide, it is not known.
        """
        others = [p for p in self._players if p != player]
        if self._cooperative or self._duel:
            return float(self.best_response(lineup, others)[player])
        ties = self._ties_among(self._weights(lineup), others)
        low, high = float(ties.lows[player]), float(ties.highs[player])
        return low if len(others) == 1 or self._ranged(low, low, high).method == "exact" else None

    @cached_property
    def _ties(self) -> Ties:
        return self._ties_among(self._optimal, self._players)

    def _ties_among(self, weights: Floats, players: Collection[int]) -> Ties:
        backups, choosing = self._backups, self._choices_of(players)
        return Ties(self._graph, backups.order, weights, choosing, backups.tolerance)

    def _ranged(self, found: float, low: float, high: float) -> Figure:
        return ranged(found, low, high, self.tolerance * magnitude(high))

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
        at_once = min(_DECISIONS_PER_CALL, decisions_at_once(self.engine.game))
        for first in range(0, len(all_nodes), at_once):
            nodes = all_nodes[first : first + at_once]
            answer = probabilities(combine(lineup), decisions_at(self.engine, nodes))
            rows, edges = self._edges_from(nodes)
            weights[edges] = answer[rows, graph.moves[edges]]
        return weights

    def _edges_from(self, nodes: Ints) -> tuple[Ints, Ints]:
        """For every edge from these nodes: its node's row, and its own number."""
        degrees = self._graph.degrees[nodes]
        rows = np.arange(len(nodes)).repeat(degrees)
        firsts = self._graph.offsets[nodes + 1] - degrees.cumsum()
        return rows, np.arange(len(rows)) + firsts[rows]

    @property
    def _one_value_tells_all(self) -> bool:
        return self._backups.always_ends and (self._duel or self._cooperative)

    def _telling(self, values_of: Callable[[int], Floats]) -> dict[int, Floats]:
        """The first player's values, and its rival's too if it has only a long shot."""
        found = {0: values_of(0)}
        if not self._cooperative and self._total - found[0][0] < _LONG_SHOT * self._total:
            found[1] = values_of(1)
        return found

    def _for_all(self, telling: dict[int, Floats]) -> Floats:
        """Every player's values from those that tell all."""
        values = telling[0][:, None].repeat(len(self._players), axis=1)
        if not self._cooperative:
            values[:, 1] = telling[1] if 1 in telling else (self._total - telling[0]).clip(min=0)
        return values

    def _evaluate(self, weights: Floats, guesses: dict[int, Floats] | None = None) -> Floats:
        outcomes = self._graph.outcomes
        if self._one_value_tells_all:
            return self._for_all(
                self._telling(lambda player: self._backups.values(outcomes[:, player], weights))
            )
        values = np.empty_like(outcomes)
        for player in self._players:
            guess = (guesses or {}).get(player)
            values[:, player] = self._backups.values(outcomes[:, player], weights, guess=guess)
        return values

    def _optimise(self, weights: Floats, players: Collection[int]) -> Floats:
        """Change `weights` so that `players` play to win, uniformly over ties. Returns values."""
        if not self._backups.has_cycles:
            rivals = self._duel and not self._cooperative
            return self._backups.induct(weights, self._choices_of(players), rivals)
        if self._one_value_tells_all:
            telling = self._telling(lambda player: self._assured(player, weights, players))
            self._favour_best(telling, weights, players)
            return self._for_all(telling)
        if len(players) > 1 and not (self._cooperative or self._duel):
            raise NoOracleError(
                "it has cycles and is neither two-player constant-sum nor cooperative, "
                "so no solution is sure to be an equilibrium."
            )
        assured = {player: self._assured(player, weights, players) for player in players}
        self._favour_best(assured, weights, players)
        if not self._backups.always_ends:
            self._require_ending(weights)
        if self._duel and len(players) == 2:
            self._require_one_value(assured[0] + assured[1])
        return self._evaluate(weights, assured)

    def _favour_best(
        self, values: dict[int, Floats], weights: Floats, players: Collection[int]
    ) -> None:
        """Each of `players` seeks its own value and denies its rival's, as far as each is given."""
        for player in players:
            aims = {
                MAX if owner == player or self._cooperative else MIN: values[owner]
                for owner in sorted(values, key=player.__ne__)
            }
            self._backups.favour_best(aims, weights, self._choices_of([player]))

    def _assured(self, player: int, weights: Floats, players: Collection[int]) -> Floats:
        """What `player` can win from each node, if all but `players` keep to `weights`."""
        goals = np.full(len(self._graph.states), MEAN, np.int8)
        goals[self._choices_of(players)] = MAX if self._cooperative else MIN
        goals[self._choices_of({player} & set(players))] = MAX
        return self._backups.values(self._graph.outcomes[:, player], weights, goals)

    def _require_no_underflow(self) -> None:
        """A chance that dwindles away on the way back to the start must not pass for 0."""
        for own in self._values.T:
            if own[0] < SMALLEST and ((own > 0) & (own < SMALLEST**0.5)).any():
                raise NoOracleError(f"a player's chance is under {SMALLEST}, too small to compute.")

    def _require_ending(self, weights: Floats) -> None:
        self._refuse_stalling(1 - self._chances_of_ending(weights))

    def _require_one_value(self, both_assured: Floats) -> None:
        """The two sides' guarantees are lower bounds. If they meet, the solution is proven."""
        self._refuse_stalling((both_assured.max() - both_assured) / (self._highest or 1))

    def _refuse_stalling(self, shortfall: Floats) -> None:
        # Endless play scores 0 for all, so a game where it pays is not what its endings suggest.
        if shortfall.max() > _AGREEMENT:
            route = self._graph.route_to(int(shortfall.argmax()))
            raise NoOracleError(
                f"after the moves {route}, a player can keep it from ever ending. Give it a "
                "`max_moves`, or a rule that draws a repeated position."
            )

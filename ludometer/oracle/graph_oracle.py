"""The oracle for any game of perfect information that is small enough to list."""

from collections.abc import Callable, Collection
from concurrent.futures import ThreadPoolExecutor
from functools import cached_property

import numpy as np

from ludometer.envs.engines.columns import Coded
from ludometer.envs.engines.graph import GraphEngine
from ludometer.figure import Figure, exact
from ludometer.game import OVER
from ludometer.interests import is_duel, is_team
from ludometer.oracle.backups import MAX, MEAN, MIN, SMALLEST, Backups
from ludometer.oracle.base import Floor, MoveCounts, Oracle, ranged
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
from ludometer.support.resources import available_memory, cpu_share

# Bounds the memory that observations take. A smaller game is one call of each policy.
_DECISIONS_PER_CALL = 2**18
_AGREEMENT = 1e-9
# A share of a duel's total that is too small to be found by subtracting the rival's.
_LONG_SHOT = 1e-4
# With this many free bytes for each node, two passes may run at once.
_ROOM_FOR_TWO = 32
# Past this many states, memory is dearer than the time that two passes at once would save.
_MOST_FOR_TWO = 2**25

# The values of each node for some players, from which those of the others follow.
_Values = dict[int, Floats]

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

        endings = graph.coded_outcomes.take(graph.degrees == 0)
        if not len(endings):
            raise NoOracleError("it can never end.")
        self._highest = float(endings.max())
        self._cooperative, self._duel = is_team(endings, tolerance), is_duel(endings, tolerance)
        self._total = float(endings[0].sum())

        self._optimal = self._backups.random_play()
        self._values = self._optimise(self._optimal, self._players)
        self._require_no_underflow()
        self.has_one_value = self._cooperative or self._duel or not self._ties.matter
        notes = () if self.has_one_value else (_SEVERAL,)
        super().__init__(engine, tolerance, self._backups.residual, notes)

    def values(self, codes: Codes) -> Floats:
        return self._for_all(self._values, codes)

    def tie_margin(self, best: Floats) -> Floats:
        margin: Floats = self.tolerance * magnitude(best)
        return margin

    def __call__(self, decisions: Decisions) -> Floats:
        rows, edges = self._edges_from(codes_in(self.engine, decisions))
        shares = np.zeros(decisions.masks.shape)
        shares[rows, self._graph.moves[edges]] = self._optimal.take(edges)
        return shares

    def ceiling(self, player: int) -> Figure:
        found = self.optimal()[player]
        if self.has_one_value:
            return exact(found)
        return self._ranged(found, self._ties.lows[player], self._ties.highs[player])

    def against_any_equilibrium(self, policy: Policy, player: int) -> Figure:
        weights = self._weights(substitute([self] * len(self._players), player, policy))
        found = self._expected(player, weights)[0]
        return self._ranged(found, *self._ties.against(weights, player))

    def win_rates(self, lineup: Lineup) -> Floats:
        return self._at_start(self._evaluate(self._weights(lineup)))

    def best_response(self, lineup: Lineup, responders: Collection[int]) -> Floats:
        """Each player's win rate when `responders` play their best against the rest."""
        return self._at_start(self._optimise(self._weights(lineup), responders))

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
            if self._one_value_tells_all and not self._cooperative:
                random, exploited = self._floors_in_duel(self._weights(lineup), player)
            else:
                random = float(self._expected(player, self._weights(lineup))[0])
                exploited = None if self._cooperative else self._against_replies(lineup, player)
            over_all = (
                None if self.has_one_value else self.against_any_equilibrium(random_policy, player)
            )
            self._floors[player] = Floor(random, exploited, over_all)
        return self._floors[player]

    def game_length(self) -> float:
        moves = (self._graph.movers >= 0) & (self._graph.degrees > 0)
        return float(self._backups.values(Coded.ones_at(moves), self._optimal)[0])

    def capped_rate(self, lineup: Lineup) -> float:
        at_cap = (self._graph.movers != OVER) & (self._graph.degrees == 0)
        return float(self._backups.values(Coded.ones_at(at_cap), self._weights(lineup))[0])

    def move_counts(self, lineup: Lineup, player: int, cuts: Ints) -> MoveCounts | None:
        graph, weights = self._graph, self._weights(lineup).expanded()
        stuck = np.zeros(len(graph.movers), np.bool_)
        try:
            if not self._backups.always_ends:
                stuck = self._chances_of_ending(Coded.plain(weights)) <= ROUNDING
                weights[stuck.repeat(graph.degrees)] = 0
            visits = visits_by_phase(graph, self._backups, weights, cuts)
        except NoOracleError:
            return None
        choosing = self._choices_of([player]) & visits.any(axis=0)
        edges = np.flatnonzero(choosing.repeat(graph.degrees) & (weights > 0))
        nodes = graph.offsets.searchsorted(edges, side="right") - 1
        endless = float((visits[:, stuck] * self.values(np.flatnonzero(stuck))[:, player]).sum())
        actions = graph.moves[edges].astype(np.int64)
        return MoveCounts(nodes, actions, visits[:, nodes] * weights[edges], endless)

    def _floors_in_duel(self, weights: Coded, player: int) -> tuple[float, float | None]:
        """What `player` gets by `weights`, and once its rival responds, on a core each."""
        rival, states = [1 - player], len(self._graph.movers)
        has_room = states <= _MOST_FOR_TWO and available_memory() > _ROOM_FOR_TWO * states
        with ThreadPoolExecutor(min(2, cpu_share()) if has_room else 1) as pool:
            as_given = pool.submit(lambda: float(self._expected(player, weights)[0]))
            assured = pool.submit(self._assured, player, weights, rival).result()
        if self._backups.has_cycles:  # for its check that the sweeps did not settle short
            self._favour_best({player: assured}, weights, rival)
        return as_given.result(), float(assured[0])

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

    def _ties_among(self, weights: Coded, players: Collection[int]) -> Ties:
        backups, choosing = self._backups, self._choices_of(players)
        return Ties(self._graph, backups.order, weights, choosing, backups.tolerance)

    def _ranged(self, found: float, low: float, high: float) -> Figure:
        return ranged(found, low, high, self.tolerance * magnitude(high))

    def _chances_of_ending(self, weights: Coded) -> Floats:
        return self._backups.values(Coded.ones_at(self._graph.degrees == 0), weights)

    def _choices_of(self, players: Collection[int]) -> Bools:
        choosing = np.zeros(len(self._graph.movers), np.bool_)
        for player in players:
            choosing |= self._graph.movers == player
        return choosing & (self._graph.degrees > 1)

    def _weights(self, lineup: Lineup) -> Coded:
        graph, weights = self._graph, self._optimal.copy()
        if at_random := [p for p in self._players if lineup[p] is random_policy]:
            self._backups.favour_none(weights, self._choices_of(at_random))
        asked = [p for p in self._players if lineup[p] is not self and p not in at_random]
        if not asked:
            return weights
        all_nodes, shares = np.flatnonzero(self._choices_of(asked)), weights.expanded()
        at_once = min(_DECISIONS_PER_CALL, decisions_at_once(self.engine.game))
        for first in range(0, len(all_nodes), at_once):
            nodes = all_nodes[first : first + at_once]
            answer = probabilities(combine(lineup), decisions_at(self.engine, nodes))
            rows, edges = self._edges_from(nodes)
            shares[edges] = answer[rows, graph.moves[edges]]
        return Coded.plain(shares)

    def _edges_from(self, nodes: Ints) -> tuple[Ints, Ints]:
        """For every edge from these nodes: its node's row, and its own number."""
        degrees = self._graph.degrees[nodes]
        rows = np.arange(len(nodes)).repeat(degrees)
        firsts = self._graph.offsets[nodes + 1] - degrees.cumsum()
        return rows, np.arange(len(rows)) + firsts[rows]

    @property
    def _one_value_tells_all(self) -> bool:
        return self._backups.always_ends and (self._duel or self._cooperative)

    def _telling(self, values_of: Callable[[int], Floats]) -> _Values:
        """The first player's values, and its rival's too if it has only a long shot."""
        found = {0: values_of(0)}
        if not self._cooperative and self._total - found[0][0] < _LONG_SHOT * self._total:
            found[1] = values_of(1)
        return found

    def _for_all(self, values: _Values, nodes: Ints) -> Floats:
        """Every player's values at these nodes."""
        first = values[0][nodes]
        implied = first if self._cooperative else (self._total - first).clip(min=0)
        return np.column_stack(
            [values[p][nodes] if p in values else implied for p in self._players]
        )

    def _at_start(self, values: _Values) -> Floats:
        start: Floats = self._for_all(values, np.zeros(1, np.int64))[0]
        return start

    def _expected(self, player: int, weights: Coded, guess: Floats | None = None) -> Floats:
        return self._backups.values(self._graph.coded_outcomes.column(player), weights, guess=guess)

    def _evaluate(self, weights: Coded, guesses: _Values | None = None) -> _Values:
        if self._one_value_tells_all:
            return self._telling(lambda player: self._expected(player, weights))
        return {p: self._expected(p, weights, (guesses or {}).get(p)) for p in self._players}

    def _optimise(self, weights: Coded, players: Collection[int]) -> _Values:
        """Change `weights` so that `players` play to win, uniformly over ties. Returns values."""
        if not self._backups.has_cycles:
            rivals = self._duel and not self._cooperative
            values = self._backups.induct(weights, self._choices_of(players), rivals)
            return dict(enumerate(values.T))
        if self._one_value_tells_all:
            telling = self._telling(lambda player: self._assured(player, weights, players))
            self._favour_best(telling, weights, players)
            return telling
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

    def _favour_best(self, values: _Values, weights: Coded, players: Collection[int]) -> None:
        """Each of `players` seeks its own value and denies its rival's, as far as each is given."""
        for player in players:
            aims = {
                MAX if owner == player or self._cooperative else MIN: values[owner]
                for owner in sorted(values, key=player.__ne__)
            }
            self._backups.favour_best(aims, weights, self._choices_of([player]))

    def _assured(self, player: int, weights: Coded, players: Collection[int]) -> Floats:
        """What `player` can win from each node, if all but `players` keep to `weights`."""
        goals = np.full(len(self._graph.states), MEAN, np.int8)
        goals[self._choices_of(players)] = MAX if self._cooperative else MIN
        goals[self._choices_of({player} & set(players))] = MAX
        return self._backups.values(self._graph.coded_outcomes.column(player), weights, goals)

    def _require_no_underflow(self) -> None:
        """A chance that dwindles away on the way back to the start must not pass for 0."""
        for own in self._values.values():
            if own[0] < SMALLEST and ((own > 0) & (own < SMALLEST**0.5)).any():
                raise NoOracleError(f"a player's chance is under {SMALLEST}, too small to compute.")

    def _require_ending(self, weights: Coded) -> None:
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

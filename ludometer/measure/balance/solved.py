"""Exact ban costs: the listed game is solved again without the option."""

from contextlib import suppress

import numpy as np

from ludometer.envs.engines.graph import GraphEngine
from ludometer.figure import Figure, exact
from ludometer.measure.balance.bans import Menu, PrunedEngine
from ludometer.oracle.base import Oracle
from ludometer.oracle.components import components_of
from ludometer.oracle.graph_oracle import GraphOracle
from ludometer.oracle.hidden.oracle import HiddenOracle
from ludometer.oracle.hidden.tree import HistoryEngine
from ludometer.support.arrays import Bools
from ludometer.support.errors import NoOracleError

# What solving takes on one usual core. Plans go by these, so that a seed gives one result anywhere.
_SECONDS_TO_BEGIN, _SECONDS_PER_EDGE, _SLOWER_WITH_CYCLES = 0.002, 2e-7, 4
_SECONDS_PER_HISTORY, _SECONDS_PER_SEQUENCE, _SECONDS_TO_ITERATE = 2e-6, 2e-4, 2
_SECONDS_PER_NAME = 1e-5
# A copy of a larger graph might not fit in memory.
_MOST_EDGES = 50_000_000


class RestrictedGames:
    """The games in which one seat lacks one option. `oracle` is of a listed game."""

    def __init__(self, oracle: Oracle, listed: GraphEngine, menu: Menu) -> None:
        self.oracle, self._listed, self._menu, graph = oracle, listed, menu, listed.graph
        self._movers = graph.movers.repeat(graph.degrees)
        acting, nodes = self._movers >= 0, np.flatnonzero(graph.movers >= 0)
        rows = np.arange(len(nodes)).repeat(graph.degrees[nodes])
        self._options = np.full(len(acting), -1, np.int32)
        self._options[acting] = menu.options(listed, nodes, rows, graph.moves[acting])
        # Options × seats, with a last row for the moves that are no option.
        offered = np.zeros((len(menu) + 1, len(listed.game.roles)), np.bool_)
        offered[self._options[acting], self._movers[acting]] = True
        self.offered: Bools = offered[:-1]
        self.seconds = offered[:-1].sum(axis=1) * _seconds_to_solve(oracle, listed)

    @classmethod
    def within(cls, seconds: float, oracle: Oracle, menu: Menu) -> "RestrictedGames | None":
        """None if the game is not listed, or is too large to be solved again in that time."""
        engine = oracle.engine
        listed = engine.listed if isinstance(engine, HistoryEngine) else engine
        if not isinstance(listed, GraphEngine) or len(listed.graph.moves) > _MOST_EDGES:
            return None
        graph = listed.graph
        actions = graph.moves[(graph.movers >= 0).repeat(graph.degrees)]
        naming = menu.is_ambiguous[actions].sum() * _SECONDS_PER_NAME
        return cls(oracle, listed, menu) if naming < seconds else None

    def cost(self, option: int) -> Figure | None:
        """None if some restricted game has no solution, as when a player can then stall it."""
        with suppress(NoOracleError):
            seats = np.flatnonzero(self.offered[option]).tolist()
            return _mean([self._cost_to(seat, option) for seat in seats] or [exact(0)])
        return None

    def without(self, option: int) -> "RestrictedGames | None":
        """Those of the game in which nobody may take an option. None if that has no solution."""
        pruned = PrunedEngine(self._listed, self._options == option)
        with suppress(NoOracleError):
            if oracle := _solve(pruned):
                return RestrictedGames(oracle, pruned, self._menu)
        return None

    def _cost_to(self, seat: int, option: int) -> Figure:
        pruned = PrunedEngine(self._listed, (self._options == option) & (self._movers == seat))
        oracle = _solve(pruned)
        free, banned = self.oracle.ceiling(seat), oracle.ceiling(seat) if oracle else exact(0)
        loss = free.value - banned.value
        if free.method == banned.method == "exact":
            return exact(loss if abs(loss) > self.oracle.tolerance else 0)
        is_range = "estimated" in (free.method, banned.method)
        low, high = free.low - banned.high, free.high - banned.low
        return Figure(loss, low, high, "estimated" if is_range else "bounded")


def _solve(engine: GraphEngine) -> Oracle | None:
    """None for a game that never ends, which is a loss for all."""
    if engine.graph.degrees.all():
        return None
    if engine.game.perfect_information:
        return GraphOracle(engine)
    return HiddenOracle(HistoryEngine(engine))


def _mean(costs: list[Figure]) -> Figure:
    methods = {cost.method for cost in costs}
    value, low, high = np.mean([(cost.value, cost.low, cost.high) for cost in costs], axis=0)
    if methods == {"exact"}:
        return exact(value)
    return Figure(value, low, high, "estimated" if "estimated" in methods else "bounded")


def _seconds_to_solve(oracle: Oracle, listed: GraphEngine) -> float:
    if isinstance(oracle, HiddenOracle):
        histories = len(oracle.form.sets.of_history) * _SECONDS_PER_HISTORY
        by_cfr = not oracle.has_one_value or oracle.ceiling(0).method != "exact"
        return histories + oracle.form.size * _SECONDS_PER_SEQUENCE + by_cfr * _SECONDS_TO_ITERATE
    slower = _SLOWER_WITH_CYCLES if components_of(listed.graph).kinds.any() else 1
    return _SECONDS_TO_BEGIN + len(listed.graph.moves) * _SECONDS_PER_EDGE * slower

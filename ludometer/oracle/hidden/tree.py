"""A game as a tree of histories. One state may be reached in ways that a player can tell apart."""

from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ludometer.engine import Engine
from ludometer.envs.engines.columns import Coded, Narrow
from ludometer.envs.engines.compiled import compiler
from ludometer.envs.engines.graph import GraphEngine
from ludometer.envs.engines.tabulation import Graph, States
from ludometer.game import State
from ludometer.oracle.hidden.limit import HISTORY_LIMIT, too_many_histories
from ludometer.support.arrays import Codes, Floats, Ints, Observations, Snapshot
from ludometer.support.errors import InputError

kernel = compiler()


class HistoryEngine(GraphEngine):
    """A listed game, unrolled: a code is a whole history, and edge `e` leads to node `e + 1`."""

    def __init__(self, listed: GraphEngine) -> None:
        graph, self.listed = listed.graph, listed
        nodes, edges = _unroll(graph.offsets, graph.targets, HISTORY_LIMIT)
        if len(nodes) > HISTORY_LIMIT:
            raise too_many_histories(
                f"its {len(graph.movers):,} states make more, or go round in cycles"
            )
        # Each history's state in the listed game.
        self.nodes: Ints = nodes
        tree = Graph(
            SomeStates(graph.states, nodes),
            graph.movers[nodes],
            Coded.plain(graph.coded_outcomes.take(nodes)),
            np.concatenate([[0], graph.degrees[nodes].cumsum()]),
            np.arange(1, len(nodes), dtype=np.int32),
            graph.moves[edges],
            Coded.plain(graph.coded_weights.take(edges)),
        )
        super().__init__(listed.game, tree)

    def observe(self, codes: Codes, players: Ints) -> Observations:
        return self.listed.observe(self.nodes[codes], players)

    def adopt(self, source: Engine, codes: Codes) -> Codes:
        if (routes := source.routes(codes)) is not None:
            return np.array([self.graph.follow(moves) for moves in routes], np.int64)
        if isinstance(source, GraphEngine) and source.graph.digest == self.graph.digest:
            return codes
        raise InputError(
            "this oracle must see its own earlier moves, which these games did not record. "
            "Use ludometer.prepare(game), load the oracle from that, and then deal the games."
        )

    def pack(self, codes: Codes) -> Snapshot:
        return {"histories": codes.copy()}

    def unpack(self, snapshot: Snapshot) -> Codes:
        if "histories" in snapshot:
            return snapshot["histories"].copy()
        # From before this game had an oracle. No player then could tell one history from another.
        return self._first_histories[self.listed.unpack(snapshot)]

    def back_up(self, payoffs: Floats, weights: Floats) -> Floats:
        """Each history's expected total of the `payoffs` (histories × any) from there on."""
        values = payoffs.astype(np.float64)
        _back_up(self.graph.offsets, weights, values)
        return values

    def reach(self, weights: Floats) -> Floats:
        """The chance of each history."""
        return _reach(self.graph.offsets, weights)

    def best_case(self, payoffs: Floats) -> float:
        """The most of each ending's `payoffs` that players who see everything can expect."""
        tree, values = self.graph, np.zeros(len(self.nodes))
        values[tree.degrees == 0] = payoffs
        return _best_case(tree.offsets, tree.movers, tree.weights, values)

    @cached_property
    def endings(self) -> Floats:
        """The outcomes of the histories that end the game, in their order."""
        outcomes: Floats = self.graph.outcomes[self.graph.degrees == 0]
        return outcomes

    @cached_property
    def _first_histories(self) -> Ints:
        return np.unique(self.nodes, return_index=True)[1]


class SomeStates:
    """The states of these `nodes` of another graph."""

    def __init__(self, states: States, nodes: Ints) -> None:
        self._states, self._nodes = states, nodes

    def __len__(self) -> int:
        return len(self._nodes)

    def __getitem__(self, history: int) -> State:
        return self._states[int(self._nodes[history])]


@kernel
def _unroll(offsets: Narrow, targets: NDArray[Any], limit: int) -> tuple[Ints, Ints]:
    """Breadth first: each history's node, and the edges to them. It stops just past `limit`."""
    nodes, edges = np.empty(limit + 1, np.int64), np.empty(limit, np.int64)
    nodes[0], found, history = 0, 1, 0
    while history < found:
        for edge in range(offsets[nodes[history]], offsets[nodes[history] + 1]):
            if found > limit:
                return nodes, edges
            nodes[found], edges[found - 1] = targets[edge], edge
            found += 1
        history += 1
    return nodes[:found].copy(), edges[: found - 1].copy()


@kernel
def _back_up(offsets: Narrow, weights: Floats, values: Floats) -> None:
    for node in range(len(values) - 1, -1, -1):
        for edge in range(offsets[node], offsets[node + 1]):
            for column in range(values.shape[1]):
                values[node, column] += weights[edge] * values[edge + 1, column]


@kernel
def _best_case(offsets: Narrow, movers: NDArray[Any], weights: Floats, values: Floats) -> float:
    for node in range(len(values) - 1, -1, -1):
        for edge in range(offsets[node], offsets[node + 1]):
            if movers[node] >= 0:
                values[node] = max(values[node], values[edge + 1])
            else:
                values[node] += weights[edge] * values[edge + 1]
    return float(values[0])


@kernel
def _reach(offsets: Narrow, weights: Floats) -> Floats:
    reach = np.ones(len(offsets) - 1)
    for node in range(len(reach)):
        for edge in range(offsets[node], offsets[node + 1]):
            reach[edge + 1] = reach[node] * weights[edge]
    return reach

"""Dynamic programming on a state graph, successors first, iterating only within cycles."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array
from scipy.sparse.csgraph import connected_components

from ludometer.arrays import Bools, Floats, Ints
from ludometer.envs.compiled import compiler
from ludometer.envs.tabulation import Graph
from ludometer.errors import NoOracleError

# How a node's value follows from its successors'.
MEAN, MAX, MIN = 0, 1, -1

TIE_TOLERANCE = 1e-12
_CONVERGED = 1e-15
# A cycle gets this many node updates to converge, or this many sweeps if that is more.
_UPDATE_LIMIT, _SWEEP_LIMIT = 10**9, 10**4

# The kernels allocate nothing, and counting references would cost more than their arithmetic.
kernel = compiler(_nrt=False)


class Backups:
    """A graph's strongly connected components in solving order, and the passes over them."""

    def __init__(self, graph: Graph) -> None:
        self._graph = graph
        count = len(graph.states)
        links = csr_array((graph.weights, graph.targets, graph.offsets), (count, count), copy=True)
        links.sum_duplicates()
        _, labels = connected_components(links, connection="strong")
        sources, targets = labels.repeat(graph.degrees), labels[graph.targets]
        # SciPy numbers components successors first, but does not promise to.
        assert (sources >= targets).all(), "components are not in reverse topological order"

        # Within a component, later nodes tend to lie nearer its exits, so they go first.
        self._order = np.lexsort((-np.arange(count), labels))
        self._starts = np.concatenate([[0], np.bincount(labels).cumsum()])
        self._cyclic = np.zeros(len(self._starts) - 1, np.bool_)
        self._cyclic[sources[sources == targets]] = True
        self.has_cycles = bool(self._cyclic.any())
        self.residual = 0.0

    def values(
        self,
        payoffs: Floats,
        weights: Floats,
        goals: NDArray[np.int8] | None = None,
        guess: Floats | None = None,
    ) -> Floats:
        """Each node's expected total of the `payoffs` met from there on. Endless play adds none.

        A node takes the mean of its successors by edge `weights`, unless its goal says otherwise.
        A `guess` saves sweeps, but is sound only where play is sure to end.
        """
        graph = self._graph
        if goals is None:
            goals = np.full(len(payoffs), MEAN, np.int8)
        edges = (graph.offsets, graph.targets, weights)
        components = (self._order, self._starts, self._cyclic)
        values = np.zeros(len(payoffs)) if guess is None else guess.copy()
        residual = _iterate(edges, components, goals, np.ascontiguousarray(payoffs), values)
        if residual > _CONVERGED:
            raise NoOracleError("its cycles are so rarely left that its values never settle.")
        self.residual = max(self.residual, residual)
        return values

    def greedy(self, values: Floats, weights: Floats, choosing: Bools) -> Floats:
        """The weights with the `choosing` nodes made uniform over their best successors."""
        weights = weights.copy()
        edges = (self._graph.offsets, self._graph.targets, weights)
        _favour_best_everywhere(edges, np.flatnonzero(choosing), values)
        return weights

    def induct(self, weights: Floats, choosing: Bools) -> Floats:
        """Backward induction without cycles: the weights when each chooser seeks its own win."""
        graph, weights = self._graph, weights.copy()
        edges = (graph.offsets, graph.targets, weights)
        _induct(edges, self._order, graph.movers, choosing, graph.outcomes.T.copy())
        return weights


# Offsets, targets and weights, as in `Graph`.
Edges = tuple[Ints, NDArray[np.int32], Floats]


@kernel
def _back_up(edges: Edges, node: int, goal: Any, values: Floats) -> float:
    offsets, targets, weights = edges
    first, end = offsets[node], offsets[node + 1]
    total = 0.0
    if goal == MEAN:
        for edge in range(first, end):
            total += weights[edge] * values[targets[edge]]
    elif first < end:
        total = values[targets[first]]
        for edge in range(first + 1, end):
            if goal * values[targets[edge]] > goal * total:
                total = values[targets[edge]]
    return total


@kernel
def _iterate(
    edges: Edges,
    components: tuple[Ints, Ints, Bools],
    goals: NDArray[np.int8],
    payoffs: Floats,
    values: Floats,
) -> float:
    order, starts, cyclic = components
    residual = 0.0
    for component in range(len(cyclic)):
        first, end = starts[component], starts[component + 1]
        change = 0.0
        for _ in range(max(_SWEEP_LIMIT, _UPDATE_LIMIT // (end - first))):
            change = 0.0
            for index in range(first, end):
                node = order[index]
                value = payoffs[node] + _back_up(edges, node, goals[node], values)
                if cyclic[component]:
                    change = max(change, abs(value - values[node]) / max(1.0, value))
                values[node] = value
            if change <= _CONVERGED:
                break
        residual = max(residual, change)
        if residual > _CONVERGED:
            break
    return residual


@kernel
def _favour_best(edges: Edges, node: int, values: Floats) -> None:
    offsets, targets, weights = edges
    good_enough = _back_up(edges, node, MAX, values) - TIE_TOLERANCE
    tied = 0.0
    for edge in range(offsets[node], offsets[node + 1]):
        weights[edge] = values[targets[edge]] >= good_enough
        tied += weights[edge]
    for edge in range(offsets[node], offsets[node + 1]):
        weights[edge] /= tied


@kernel
def _favour_best_everywhere(edges: Edges, nodes: Ints, values: Floats) -> None:
    for node in nodes:
        _favour_best(edges, node, values)


@kernel
def _induct(edges: Edges, order: Ints, movers: Ints, choosing: Bools, values: Floats) -> None:
    for node in order:
        if choosing[node]:
            _favour_best(edges, node, values[movers[node]])
        for player in range(len(values)):
            values[player, node] += _back_up(edges, node, MEAN, values[player])

"""Dynamic programming on a state graph, successors first, iterating only within cycles."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from ludometer.arrays import Bools, Floats, Ints
from ludometer.envs.engines.compiled import compiler
from ludometer.envs.engines.tabulation import Graph, Narrow
from ludometer.errors import NoOracleError
from ludometer.oracle.components import (
    CYCLIC,
    MAY_TRAP,
    ONE_HEAD,
    Components,
    backwards,
    components_of,
)

# How a node's value follows from its successors'.
MEAN, MAX, MIN = 0, 1, -1

TIE_TOLERANCE = 1e-12
_CONVERGED = 1e-15
# A cycle gets this many node updates to converge, or this many sweeps if that is more.
_UPDATE_LIMIT, _SWEEP_LIMIT = 10**9, 10**4
# Extrapolation gets this many sweeps, in cycles that are left at least this often.
_SECANT_SWEEPS, _LEAST_LEAK = 30, 1e-6
_SHORT_OF_IT = 0.999

# The kernels allocate nothing, and counting references would cost more than their arithmetic.
kernel = compiler("ludometer.oracle.components", _nrt=False)
inline = compiler(_nrt=False, inline="always")


class Backups:
    """A graph's strongly connected components in solving order, and the passes over them."""

    def __init__(self, graph: Graph) -> None:
        self._graph = graph
        self._components = components_of(graph)
        self.has_cycles = bool(self._components.kinds.any())
        # Whether play ends with certainty, whatever the players choose.
        self.always_ends = not (self._components.kinds & MAY_TRAP).any()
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
        values = np.zeros(len(payoffs)) if guess is None else guess.copy()
        residual = _converge(edges, self._components, goals, payoffs, values)
        self.residual = max(self.residual, residual)
        return values

    def visits(self, weights: Floats) -> Floats:
        """How often play that is sure to stop passes each node, going by the edges' `weights`.

        A node's visits are the weighted sum of its predecessors': a value, on the reversed graph.
        """
        graph, count = self._graph, len(self._graph.movers)
        back = csr_array((weights, graph.targets, graph.offsets), (count, count)).tocsc()
        edges = (back.indptr.astype(np.int64), back.indices.astype(np.int32), back.data)
        start, visits = np.zeros(count), np.zeros(count)
        start[0] = 1
        _converge(edges, backwards(self._components), np.full(count, MEAN, np.int8), start, visits)
        return visits

    def favour_best(self, values: Floats, weights: Floats, choosing: Bools) -> None:
        """Change `weights` so that the `choosing` nodes are uniform over their best successors."""
        edges = (self._graph.offsets, self._graph.targets, weights)
        _favour_best_everywhere(edges, np.flatnonzero(choosing), values)

    def induct(self, weights: Floats, choosing: Bools) -> Floats:
        """Backward induction without cycles. Returns the values, nodes × players.

        It changes `weights` so that each chooser seeks its own win.
        """
        graph, values = self._graph, self._graph.outcomes.copy()
        edges = (graph.offsets, graph.targets, weights)
        _induct(edges, self._components.order, graph.movers, choosing, values)
        return values


# Offsets, targets and weights, as in `Graph`.
Edges = tuple[Ints, NDArray[np.int32], Floats]


def _converge(
    edges: Edges, components: Components, goals: NDArray[np.int8], payoffs: Floats, values: Floats
) -> float:
    residual = _iterate(edges, components, goals, np.ascontiguousarray(payoffs), values)
    if residual > _CONVERGED:
        raise NoOracleError("its cycles are so rarely left that its values never settle.")
    return residual


@inline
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
def _sweep(
    edges: Edges, nodes: Narrow, goals: NDArray[np.int8], payoffs: Floats, values: Floats
) -> float:
    """Back up each node in turn. Returns the largest change."""
    change = 0.0
    for node in nodes:
        value = payoffs[node] + _back_up(edges, node, goals[node], values)
        if abs(value - values[node]) > change * max(1.0, value):
            change = abs(value - values[node]) / max(1.0, value)
        values[node] = value
    return change


@kernel
def _extrapolate(
    edges: Edges,
    nodes: Narrow,
    goals: NDArray[np.int8],
    payoffs: Floats,
    values: Floats,
    may_trap: bool,
) -> float:
    """Solve a component with one head by the secant method. Returns the head's last change.

    A sweep maps the head's value to a new one, and the gain falls as that value rises. Where play
    may never end, the gain may be 0 over a whole range, of which the answer is the lowest point.
    So there a leap aims short, and is taken back unless it lands where there is still a gain.
    """
    head = nodes[-1]
    earlier = earlier_gain = 0.0
    leapt = False
    for sweep in range(_SECANT_SWEEPS):
        before = values[head]
        _sweep(edges, nodes, goals, payoffs, values)
        gain = values[head] - before
        change: float = abs(gain) / max(1.0, values[head])
        if may_trap and leapt and (gain < 0 or change <= _CONVERGED):
            values[head], leapt = earlier + earlier_gain, False
            continue
        if change <= _CONVERGED:
            return change
        leak = (earlier_gain - gain) / (before - earlier) if sweep and before != earlier else 1.0
        leapt = _LEAST_LEAK < leak < 1
        if leapt:
            values[head] = before + gain / leak * (_SHORT_OF_IT if may_trap else 1.0)
        earlier, earlier_gain = before, gain
    values[head] = earlier + earlier_gain
    return np.inf


@kernel
def _iterate(
    edges: Edges, components: Components, goals: NDArray[np.int8], payoffs: Floats, values: Floats
) -> float:
    order, starts, kinds = components
    residual = 0.0
    for component, kind in enumerate(kinds):
        nodes, change = order[starts[component] : starts[component + 1]], np.inf
        if not kind & CYCLIC:
            _sweep(edges, nodes, goals, payoffs, values)
            continue
        if kind & ONE_HEAD:
            change = _extrapolate(edges, nodes, goals, payoffs, values, kind & MAY_TRAP > 0)
        for _ in range(max(_SWEEP_LIMIT, _UPDATE_LIMIT // len(nodes))):
            if change <= _CONVERGED:
                break
            change = _sweep(edges, nodes, goals, payoffs, values)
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
def _induct(edges: Edges, order: Narrow, movers: Narrow, choosing: Bools, values: Floats) -> None:
    for node in order:
        if choosing[node]:
            _favour_best(edges, node, values[:, movers[node]])
        for player in range(values.shape[1]):
            values[node, player] += _back_up(edges, node, MEAN, values[:, player])

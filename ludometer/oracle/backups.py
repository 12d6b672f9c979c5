"""Dynamic programming on a state graph, successors first, iterating only within cycles."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from ludometer.envs.engines.columns import MOST_CODES, Coded, Narrow, entry
from ludometer.envs.engines.compiled import compiler
from ludometer.envs.engines.tabulation import Graph
from ludometer.oracle.components import (
    CYCLIC,
    MAY_TRAP,
    ONE_HEAD,
    Components,
    backwards,
    components_of,
)
from ludometer.scale import ROUNDING, magnitude
from ludometer.support.arrays import Bools, Floats
from ludometer.support.errors import NoOracleError

# How a node's value follows from its successors'.
MEAN, MAX, MIN = 0, 1, -1

TIE_TOLERANCE = ROUNDING
_CONVERGED = 1e-15
# Floats have fewer digits from about here down.
SMALLEST = 1e-290
# A cycle gets this many node updates to converge, or this many sweeps if that is more.
_UPDATE_LIMIT, _SWEEP_LIMIT = 10**9, 10**4
# Extrapolation gets this many sweeps, in cycles that are left at least this often.
_SECANT_SWEEPS, _LEAST_LEAK = 30, 1e-6
_SHORT_OF_IT = 0.999
# Play lingers in a cycle if it has less than this chance of leaving in `_SWEEP_LIMIT` sweeps.
_LEAST_ESCAPE = 1e-7
_RARELY_LEFT = "its cycles are so rarely left that its values never settle."

# The kernels allocate nothing, and counting references would cost more than their arithmetic.
kernel = compiler(
    "ludometer.envs.engines.columns", "ludometer.oracle.components", "ludometer.scale", _nrt=False
)
inline = compiler(_nrt=False, inline="always")
_magnitude = inline(magnitude)


class Backups:
    """A graph's strongly connected components in solving order, and the passes over them.

    Values are tied within `tolerance` times their magnitude.
    """

    def __init__(self, graph: Graph, tolerance: float = TIE_TOLERANCE) -> None:
        self._graph, self.tolerance = graph, tolerance
        self._components = components_of(graph)
        self.order = self._components.order
        self.has_cycles = bool(self._components.kinds.any())
        # Whether play ends with certainty, whatever the players choose.
        self.always_ends = not (self._components.kinds & MAY_TRAP).any()
        self.residual = 0.0

    def values(
        self,
        payoffs: Floats | Coded,
        weights: Floats | Coded,
        goals: NDArray[np.int8] | None = None,
        guess: Floats | None = None,
    ) -> Floats:
        """Each node's expected total of the `payoffs` met from there on. Endless play adds none.

        A node takes the mean of its successors by edge `weights`, unless its goal says otherwise.
        A `guess` saves sweeps, but is sound only where play is sure to end.
        """
        graph, count = self._graph, len(self.order)
        if goals is None:
            goals = np.full(count, MEAN, np.int8)
        edges = (graph.offsets, graph.targets, _as_coded(weights))
        values = np.zeros(count) if guess is None else guess.copy()
        residual = _converge(edges, self._components, goals, _as_coded(payoffs), values)
        self.residual = max(self.residual, residual)
        return values

    def visits(self, weights: Floats) -> Floats:
        """How often play that is sure to stop passes each node, going by the edges' `weights`.

        A node's visits are the weighted sum of its predecessors': a value, on the reversed graph.
        """
        graph, count = self._graph, len(self._graph.movers)
        back = csr_array((weights, graph.targets, graph.offsets), (count, count)).tocsc()
        offsets, sources = back.indptr.astype(graph.offsets.dtype), back.indices.astype(np.int32)
        edges, goals = (offsets, sources, Coded.plain(back.data)), np.full(count, MEAN, np.int8)
        start, visits = Coded.ones_at(np.eye(1, count, dtype=np.bool_)[0]), np.zeros(count)
        _converge(edges, backwards(self._components), goals, start, visits)
        return visits

    def random_play(self) -> Coded:
        """The graph's weights, in the form that the methods below can change.

        Its table begins with each share that an action can have: code `n` is 1 in `n`, and 0 is 0.
        """
        graph, own = self._graph, self._graph.coded_weights
        most_actions = int(graph.degrees.max(initial=0, where=graph.movers >= 0))
        table = np.concatenate([[0], 1 / np.arange(1, most_actions + 1), own.table[:MOST_CODES]])
        if len(own.codes) and len(table) <= MOST_CODES:
            return Coded(own.codes + np.uint8(most_actions + 1), table)
        return Coded.plain(own.copy().expanded())

    def favour_none(self, weights: Coded, choosing: Bools) -> None:
        """Change `weights` so that the `choosing` nodes are uniform over all their actions."""
        _favour_none((self._graph.offsets, self._graph.targets, weights), choosing)

    def favour_best(self, aims: Mapping[int, Floats], weights: Coded, choosing: Bools) -> None:
        """Change `weights` so that the `choosing` nodes are uniform over their best successors.

        `aims` has the values to `MAX` or to `MIN`. A second aim breaks the ties of the first.
        """
        edges = (self._graph.offsets, self._graph.targets, weights)
        for rank, (goal, values) in enumerate(aims.items()):
            _favour_best_everywhere(edges, choosing, values, goal, self.tolerance, rank > 0)
        tied, (goal, values) = np.zeros_like(choosing), next(iter(aims.items()))
        _mark_ties(edges, choosing, tied)
        room = np.ones_like(tied), np.empty(len(tied))
        if tied.any() and _may_linger(edges, self._components, tied, values, goal, room):
            raise NoOracleError(_RARELY_LEFT)

    def induct(self, weights: Coded, choosing: Bools, duel: bool = False) -> Floats:
        """Backward induction without cycles. Returns the values, nodes × players.

        It changes `weights` so that each chooser seeks its own win. In a `duel` it also denies its
        rival's, whose tiny chances are lost to rounding in its own.
        """
        graph, values = self._graph, self._graph.coded_outcomes.copy().expanded()
        edges = (graph.offsets, graph.targets, weights)
        _induct(edges, self._components.order, graph.movers, choosing, values, self.tolerance, duel)
        return values


# Offsets, targets and weights, as in `Graph`.
Edges = tuple[Narrow, NDArray[np.int32], Coded]


def _as_coded(numbers: Floats | Coded) -> Coded:
    return numbers if isinstance(numbers, Coded) else Coded.plain(numbers)


def _converge(
    edges: Edges, components: Components, goals: NDArray[np.int8], payoffs: Coded, values: Floats
) -> float:
    residual = _iterate(edges, components, goals, payoffs, values)
    if residual > _CONVERGED:
        raise NoOracleError(_RARELY_LEFT)
    return residual


@inline
def _size(value: float) -> float:
    size: float = _magnitude(max(abs(value), SMALLEST))
    return size


@inline
def _back_up(edges: Edges, node: Any, goal: Any, values: Floats) -> float:
    offsets, targets, weights = edges
    # An unsigned index is not tested for counting from the end.
    first, end = np.uint64(offsets[np.uint32(node)]), np.uint64(offsets[np.uint32(node + 1)])
    total = 0.0
    if goal == MEAN:
        for edge in range(first, end):
            total += entry(weights, edge) * values[np.uint32(targets[edge])]
    elif first < end:
        total = -np.inf
        for edge in range(first, end):
            total = max(total, goal * values[np.uint32(targets[edge])])
        total *= goal
    return total


@kernel
def _sweep(
    edges: Edges, nodes: Narrow, goals: NDArray[np.int8], payoffs: Coded, values: Floats
) -> float:
    """Back up each node in turn. Returns the largest change."""
    change = 0.0
    for place in range(len(nodes)):
        node = np.uint32(nodes[place])
        value = entry(payoffs, node) + _back_up(edges, node, goals[node], values)
        size = _size(value)
        if abs(value - values[node]) > change * size:
            change = abs(value - values[node]) / size
        values[node] = value
    return change


@kernel
def _extrapolate(
    edges: Edges,
    nodes: Narrow,
    goals: NDArray[np.int8],
    payoffs: Coded,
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
        change: float = abs(gain) / _size(values[head])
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
    edges: Edges, components: Components, goals: NDArray[np.int8], payoffs: Coded, values: Floats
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


@inline
def _give_share(weights: Coded, edge: int, among: int) -> None:
    """One in `among`, or none for 0."""
    if len(weights.codes):
        weights.codes[edge] = among
    else:
        weights.table[edge] = 1 / among if among else 0


@kernel
def _favour_none(edges: Edges, choosing: Bools) -> None:
    offsets, _, weights = edges
    for node in range(len(choosing)):
        if choosing[node]:
            for edge in range(offsets[node], offsets[node + 1]):
                _give_share(weights, edge, offsets[node + 1] - offsets[node])


@kernel
def _favour_best(
    edges: Edges, node: int, values: Floats, goal: int, tolerance: float, among_tied: bool
) -> None:
    offsets, targets, weights = edges
    own, best, tied = range(offsets[node], offsets[node + 1]), -np.inf, 0
    for edge in own:
        if not among_tied or entry(weights, edge):
            best = max(best, goal * values[targets[edge]])
    good_enough = best - tolerance * _size(best)
    for edge in own:
        is_open = not among_tied or entry(weights, edge) > 0
        is_best = int(is_open and goal * values[targets[edge]] >= good_enough)
        _give_share(weights, edge, is_best)
        tied += is_best
    if tied > 1:
        for edge in own:
            _give_share(weights, edge, tied if entry(weights, edge) else 0)


@kernel
def _favour_best_everywhere(
    edges: Edges, choosing: Bools, values: Floats, goal: int, tolerance: float, among_tied: bool
) -> None:
    for node in range(len(choosing)):
        if choosing[node]:
            _favour_best(edges, node, values, goal, tolerance, among_tied)


@kernel
def _mark_ties(edges: Edges, choosing: Bools, tied: Bools) -> None:
    offsets, _, weights = edges
    for node in range(len(choosing)):
        if choosing[node]:
            for edge in range(offsets[node], offsets[node + 1]):
                tied[node] |= 0 < entry(weights, edge) < 1


@kernel
def _may_linger(
    edges: Edges,
    components: Components,
    tied: Bools,
    values: Floats,
    goal: int,
    room: tuple[Bools, Floats],
) -> bool:
    """Whether tied actions can keep play in a cycle for an age, waiting for a better way out.

    What one more round gains is then lost to rounding, so sweeps settle short of the true value.
    `room` is all true, and then floats that take no memory until a component is suspected.
    """
    (order, starts, kinds), (outside, escapes) = components, room
    for component, kind in enumerate(kinds):
        if not kind & CYCLIC:
            continue
        nodes = order[starts[component] : starts[component + 1]]
        for node in nodes:
            outside[node] = False
        creeping = _has_better_exit(edges, nodes, tied, values, goal, outside)
        if creeping:
            _begin_escapes(edges, nodes, outside, escapes)
        for _ in range(_SWEEP_LIMIT + len(nodes)):
            if not creeping:
                break
            creeping = _sweep_escapes(edges, nodes, tied, escapes)
        if creeping:
            return True
        for node in nodes:
            outside[node] = True
    return False


@kernel
def _has_better_exit(
    edges: Edges, nodes: Narrow, tied: Bools, values: Floats, goal: int, outside: Bools
) -> bool:
    """Whether best play can leave a component for more than one of its ties is worth."""
    offsets, targets, weights = edges
    worst_tie, best_exit = np.inf, -np.inf
    for node in nodes:
        if tied[node]:
            worst_tie = min(worst_tie, goal * values[node])
    if worst_tie == np.inf:
        return False
    for node in nodes:
        for edge in range(offsets[node], offsets[node + 1]):
            if entry(weights, edge) and outside[targets[edge]]:
                best_exit = max(best_exit, goal * values[targets[edge]])
    return best_exit - worst_tie > _LEAST_ESCAPE * _size(best_exit)


@kernel
def _begin_escapes(edges: Edges, nodes: Narrow, outside: Bools, escapes: Floats) -> None:
    offsets, targets, _ = edges
    for node in nodes:
        escapes[node] = 0
        for edge in range(offsets[node], offsets[node + 1]):
            escapes[targets[edge]] = outside[targets[edge]]


@kernel
def _sweep_escapes(edges: Edges, nodes: Narrow, tied: Bools, escapes: Floats) -> bool:
    """Raise each node's least chance of having left. Returns whether a tiny one is still rising."""
    offsets, targets, weights = edges
    creeping = False
    for node in nodes:
        escape = 1.0 if tied[node] else _back_up(edges, node, MEAN, escapes)
        for edge in range(offsets[node], offsets[node + 1]):
            if tied[node] and entry(weights, edge):
                escape = min(escape, escapes[targets[edge]])
        creeping |= escapes[node] < _LEAST_ESCAPE and escape > escapes[node] * (1 + _LEAST_LEAK)
        escapes[node] = escape
    return creeping


@kernel
def _induct(
    edges: Edges,
    order: Narrow,
    movers: Narrow,
    choosing: Bools,
    values: Floats,
    tolerance: float,
    duel: bool,
) -> None:
    for node in order:
        if choosing[node]:
            _favour_best(edges, node, values[:, movers[node]], MAX, tolerance, False)
            if duel:
                _favour_best(edges, node, values[:, 1 - movers[node]], MIN, tolerance, True)
        for player in range(values.shape[1]):
            values[node, player] += _back_up(edges, node, MEAN, values[:, player])

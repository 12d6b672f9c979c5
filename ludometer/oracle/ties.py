"""What holds in every subgame-perfect equilibrium of a game without cycles.

Backward induction is unique but for ties. A tie is harmless if it is the same to everybody, as in
any duel. Otherwise the mover settles other players' fates, and each way of doing so is an
equilibrium. So a range is backed up in place of each value.
"""

import numpy as np

from ludometer.envs.engines.columns import Coded, Narrow, entry
from ludometer.envs.engines.compiled import compiler
from ludometer.envs.engines.tabulation import Graph
from ludometer.oracle.backups import MAX, MIN, Edges
from ludometer.scale import magnitude
from ludometer.support.arrays import Bools, Floats

kernel = compiler(
    "ludometer.envs.engines.columns", "ludometer.oracle.backups", "ludometer.scale", _nrt=False
)
_magnitude = compiler(_nrt=False, inline="always")(magnitude)


class Ties:
    """The `choosing` nodes seek their own wins, and the rest keep to `weights`.

    `order` has each node after its successors. `lows` and `highs` are each player's, at the start.
    """

    def __init__(
        self, graph: Graph, order: Narrow, weights: Coded, choosing: Bools, tolerance: float
    ) -> None:
        self._graph, self._order = graph, order
        # The actions that may be best, and the nodes at which it matters which of them is taken.
        self._open = np.zeros(len(graph.targets), np.bool_)
        self._disputed = np.zeros(len(order), np.bool_)
        lows, highs = (graph.coded_outcomes.copy().expanded() for _ in range(2))
        edges, marks = (graph.offsets, graph.targets, weights), (self._open, self._disputed)
        _back_up_ranges(edges, order, graph.movers, choosing, tolerance, lows, highs, marks)
        self.lows, self.highs = lows[0].copy(), highs[0].copy()
        self.matter = bool(self._disputed.any())

    def against(self, weights: Coded, player: int) -> tuple[float, float]:
        """The least and the most that `player` gets by `weights`, however the others break ties."""
        graph, ends = self._graph, []
        edges, free = (graph.offsets, graph.targets, weights), graph.movers != player
        for goal in (MIN, MAX):
            values = graph.coded_outcomes.column(player).copy().expanded()
            _back_up_extreme(edges, self._order, self._open, self._disputed & free, goal, values)
            ends.append(float(values[0]))
        return ends[0], ends[1]


@kernel
def _back_up_ranges(
    edges: Edges,
    order: Narrow,
    movers: Narrow,
    choosing: Bools,
    tolerance: float,
    lows: Floats,
    highs: Floats,
    marks: tuple[Bools, Bools],
) -> None:
    offsets, targets, weights = edges
    for node in order:
        if choosing[node]:
            _choose(edges, node, movers[node], tolerance, lows, highs, marks)
            continue
        for edge in range(offsets[node], offsets[node + 1]):
            for player in range(lows.shape[1]):
                lows[node, player] += entry(weights, edge) * lows[targets[edge], player]
                highs[node, player] += entry(weights, edge) * highs[targets[edge], player]


@kernel
def _choose(
    edges: Edges,
    node: int,
    mover: int,
    tolerance: float,
    lows: Floats,
    highs: Floats,
    marks: tuple[Bools, Bools],
) -> None:
    """An action may be best if its most is no less than what another assures."""
    (offsets, targets, _), (is_open, disputed) = edges, marks
    own, assured, options = range(offsets[node], offsets[node + 1]), 0.0, 0
    for edge in own:
        assured = max(assured, lows[targets[edge], mover])
    for edge in own:
        is_open[edge] = highs[targets[edge], mover] >= assured - tolerance * _magnitude(assured)
        options += is_open[edge]
    for player in range(lows.shape[1]):
        low, high = np.inf, 0.0
        for edge in own:
            if is_open[edge]:
                low = min(low, lows[targets[edge], player])
                high = max(high, highs[targets[edge], player])
        disputed[node] |= options > 1 and high - low > tolerance * _magnitude(high)
        lows[node, player], highs[node, player] = assured if player == mover else low, high


@kernel
def _back_up_extreme(
    edges: Edges, order: Narrow, is_open: Bools, free: Bools, goal: int, values: Floats
) -> None:
    offsets, targets, weights = edges
    for node in order:
        best, mean = -np.inf, values[node]
        for edge in range(offsets[node], offsets[node + 1]):
            mean += entry(weights, edge) * values[targets[edge]]
            if is_open[edge]:
                best = max(best, goal * values[targets[edge]])
        values[node] = goal * best if free[node] else mean

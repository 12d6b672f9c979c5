"""How often play passes through each node of a state graph, phase by phase."""

import numpy as np

from ludometer.envs.engines.columns import Coded, Narrow, entry
from ludometer.envs.engines.compiled import compiler
from ludometer.envs.engines.tabulation import Graph
from ludometer.game import CHANCE
from ludometer.oracle.backups import Backups, Edges
from ludometer.support.arrays import Floats, Ints
from ludometer.support.errors import NoOracleError

# A chance that is not worth following. What it would have added falls to the last phase.
_NEGLIGIBLE = 1e-18
# Chance moves followed between two moves by players, beyond a number for each node.
_PATIENCE, _PATIENCE_PER_NODE = 10**7, 100

kernel = compiler("ludometer.game", "ludometer.envs.engines.columns", _nrt=False)


def visits_by_phase(graph: Graph, backups: Backups, weights: Floats, cuts: Ints) -> Floats:
    """Expected visits to players' nodes, phases × nodes, for play that is sure to stop.

    A new phase begins once the players have made as many moves as each of the rising `cuts`.
    """
    count, edges = len(graph.movers), (graph.offsets, graph.targets, Coded.plain(weights))
    chances, after, so_far = np.zeros((3, count))
    queue, by_cut = np.empty(count + 1, np.int64), []
    chances[0] = 1
    for moves in range(1, cuts[-1] + 1):
        if not _settle(edges, graph.movers, chances, queue):
            raise NoOracleError("its chance moves go on too long to be followed.")
        _move(edges, chances, after, so_far)
        chances, after = after, chances
        if moves in cuts:
            by_cut.append(so_far.copy())
    visits: Floats = np.diff([*by_cut, backups.visits(weights)], axis=0, prepend=0).clip(min=0)
    return visits


@kernel
def _settle(edges: Edges, movers: Narrow, chances: Floats, queue: Ints) -> bool:
    """Play chance moves until none is left, and say if that came about.

    The queue is a ring that holds each chance node whose chance is not negligible, once.
    """
    offsets, targets, weights = edges
    head = tail = 0
    for node in range(len(movers)):
        if movers[node] == CHANCE and chances[node] > _NEGLIGIBLE:
            queue[tail] = node
            tail += 1
    for _ in range(_PATIENCE + _PATIENCE_PER_NODE * len(movers)):
        if head == tail:
            return True
        node, head = queue[head], (head + 1) % len(queue)
        chance, chances[node] = chances[node], 0
        for edge in range(offsets[node], offsets[node + 1]):
            target = targets[edge]
            before = chances[target]
            chances[target] += chance * entry(weights, edge)
            if movers[target] == CHANCE and before <= _NEGLIGIBLE < chances[target]:
                queue[tail], tail = target, (tail + 1) % len(queue)
    return False


@kernel
def _move(edges: Edges, chances: Floats, after: Floats, visits: Floats) -> None:
    """Play one move, from `chances` into `after`. The first is left empty."""
    offsets, targets, weights = edges
    for node in range(len(chances)):
        chance, chances[node] = chances[node], 0
        if chance > _NEGLIGIBLE:
            visits[node] += chance
            for edge in range(offsets[node], offsets[node + 1]):
                after[targets[edge]] += chance * entry(weights, edge)

"""A state graph's strongly connected components, successors first, and what kind each one is."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ludometer.envs.engines.columns import Narrow
from ludometer.envs.engines.compiled import compiler
from ludometer.envs.engines.tabulation import Graph
from ludometer.game import CHANCE
from ludometer.support.arrays import Bools

# A component's kind is a sum of these flags. It has none if it is one node with no edge to itself.
CYCLIC = 1
# All its cycles pass through its last node, the head. Push-your-luck games are like this: a bust
# returns to the start of a turn.
ONE_HEAD = 2
# Players can choose to stay in it for ever.
MAY_TRAP = 4

_SMALL = 8

Nodes = NDArray[np.int32]

kernel = compiler("ludometer.game", _nrt=False)


class Components(NamedTuple):
    """Component `c` is the nodes `order[starts[c]:starts[c + 1]]`, in the order to sweep them."""

    order: Nodes
    starts: Nodes
    kinds: NDArray[np.int8]


def components_of(graph: Graph) -> Components:
    """Every node must be reachable from node 0."""
    count = len(graph.movers)
    order, starts = np.empty(count, np.int32), np.zeros(count + 1, np.int32)
    # Only the pages that a stack reaches take memory.
    stacks = tuple(np.empty(count, np.int32) for _ in range(4))
    ranks = np.zeros(count, np.int32)
    found = _search(graph.offsets, graph.targets, ranks, stacks, order, starts)
    del stacks
    components = Components(order, starts[: found + 1].copy(), np.empty(found, np.int8))

    places, escapes = ranks, np.zeros(count, np.bool_)
    _classify(graph.offsets, graph.targets, graph.movers, components, places, escapes)
    # With several heads, later nodes tend to lie nearer the exits, and in order they stay cached.
    several_heads = components.kinds & (CYCLIC | ONE_HEAD) == CYCLIC
    for component in np.flatnonzero(several_heads & (np.diff(components.starts) > _SMALL)):
        order[starts[component] : starts[component + 1]][::-1].sort()
    return components


def backwards(components: Components) -> Components:
    """The same components for the graph with its edges reversed, where play is sure to stop."""
    order, starts = components.order[::-1], len(components.order) - components.starts[::-1]
    # Reversing put each head first, and it must come last.
    rotated = np.roll(order, -1)
    rotated[starts[1:] - 1] = order[starts[:-1]]
    return Components(rotated, starts, components.kinds[::-1] & ~MAY_TRAP)


@kernel
def _search(
    offsets: Narrow,
    targets: Nodes,
    ranks: Nodes,
    stacks: tuple[Nodes, ...],
    order: Nodes,
    starts: Nodes,
) -> int:
    """Tarjan's algorithm, with one number a node as Pearce has it. Returns how many it found.

    A node's rank is 0 until it is met, then the earliest rank that it is known to reach, and
    `done` once it has its component. Each component's nodes come out in postorder.
    """
    path, own_ranks, tried, finished = stacks
    done = len(ranks) + 1
    path[0], own_ranks[0], tried[0], ranks[0] = 0, 1, 0, 1
    depth, met, waiting, placed, found = 0, 1, 0, 0, 0
    while depth >= 0:
        node = path[depth]
        edge, end = offsets[node] + tried[depth], offsets[node + 1]
        while edge < end and ranks[targets[edge]]:
            ranks[node] = min(ranks[node], ranks[targets[edge]])
            edge += 1
        if edge < end:
            tried[depth] = edge - offsets[node]
            depth, met = depth + 1, met + 1
            path[depth], own_ranks[depth], tried[depth] = targets[edge], met, 0
            ranks[targets[edge]] = met
            continue
        finished[waiting] = node
        waiting += 1
        if ranks[node] == own_ranks[depth]:
            first = waiting - 1
            while first and ranks[finished[first - 1]] >= ranks[node]:
                first -= 1
            for index in range(first, waiting):
                order[placed], ranks[finished[index]] = finished[index], done
                placed += 1
            waiting, found = first, found + 1
            starts[found] = placed
        depth -= 1
    return found


@kernel
def _classify(
    offsets: Narrow,
    targets: Nodes,
    movers: Narrow,
    components: Components,
    places: Nodes,
    escapes: Bools,
) -> None:
    """A node escapes if some chance move from it does, or every action, or it is outside."""
    order, starts, kinds = components
    for component in range(len(kinds)):
        first, end = starts[component], starts[component + 1]
        for place in range(first, end):
            places[order[place]] = place
        cyclic, one_head, trapped, progress = False, True, end - first, True
        while trapped and progress:
            progress = False
            for place in range(first, end):
                node = order[place]
                if escapes[place]:
                    continue
                some, every = False, True
                for edge in range(offsets[node], offsets[node + 1]):
                    onward = places[targets[edge]]
                    cyclic |= onward >= first
                    one_head &= onward < place or onward == end - 1
                    leaves = onward < first or escapes[onward]
                    some, every = some or leaves, every and leaves
                if every or (some and movers[node] == CHANCE):
                    escapes[place], progress = True, True
                    trapped -= 1
        kinds[component] = cyclic * (CYCLIC + ONE_HEAD * one_head + MAY_TRAP * (trapped > 0))

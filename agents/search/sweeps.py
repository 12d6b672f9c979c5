"""The kernels of a search graph: numbering its states, and passes up and down its edges."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from ludometer.envs.engines.compiled import compiler
from ludometer.game import CHANCE
from ludometer.support.arrays import Floats, Ints

NODE = np.dtype(
    [
        ("search", np.int32),
        # The moves that players have made since the root, and who made the last. -1 is chance.
        ("depth", np.int32),
        ("last_mover", np.int32),
        ("mover", np.int32),
        # Its edges, of which a leaf has none.
        ("first", np.int32),
        ("degree", np.int32),
        ("is_valued", np.bool_),
        # No further search can change its value.
        ("is_finished", np.bool_),
    ],
    align=True,
)
EDGE = np.dtype([("child", np.int32), ("action", np.int32), ("chance", np.float64)])
Records = NDArray[Any]

TIE_TOLERANCE = 1e-10
# Where states repeat, values are swept until they change by less than this.
_CONVERGED = 1e-12
# A long shot that is retried needs many sweeps, so a small graph may have more, up to these edges.
_SWEEPS, _SWEPT_EDGES = 200, 2**18

kernel = compiler("ludometer.agents.search.sweeps")


@kernel
def mixed_keys(states: Ints, contexts: Ints) -> Ints:
    """One well-mixed key for each pair, which is never 0."""
    keys = np.empty(len(states), np.int64)
    for at in range(len(states)):
        key = np.uint64(states[at]) * np.uint64(0x9E3779B97F4A7C15)
        key = (key ^ key >> np.uint64(29)) + np.uint64(contexts[at])
        key *= np.uint64(0xBF58476D1CE4E5B9)
        keys[at] = np.int64(key ^ key >> np.uint64(32)) or 1
    return keys


@kernel
def _slot(table: Ints, key: int) -> int:
    slot = key & len(table) - 1
    while table[slot, 0] and table[slot, 0] != key:
        slot = slot + 1 & len(table) - 1
    return slot


@kernel
def find(table: Ints, keys: Ints) -> Ints:
    """Each key's node, or -1. A row of `table` is a key and its node, and their count is 2ⁿ."""
    nodes = np.empty(len(keys), np.int64)
    for at in range(len(keys)):
        slot = _slot(table, keys[at])
        nodes[at] = table[slot, 1] if table[slot, 0] else -1
    return nodes


@kernel
def intern(table: Ints, keys: Ints, count: int) -> tuple[Ints, Ints, Ints]:
    """Number new keys from `count` on. Returns the table, each key's node, and the new rows."""
    nodes, firsts, known = np.empty(len(keys), np.int64), np.empty(len(keys), np.int64), count
    for at in range(len(keys)):
        if 2 * count >= len(table):
            table = _enlarged(table)
        slot = _slot(table, keys[at])
        if not table[slot, 0]:
            table[slot, 0], table[slot, 1], firsts[count - known] = keys[at], count, at
            count += 1
        nodes[at] = table[slot, 1]
    return table, nodes, firsts[: count - known]


@kernel
def _enlarged(table: Ints) -> Ints:
    larger = np.zeros((4 * len(table), 2), np.int64)
    for row in range(len(table)):
        if table[row, 0]:
            slot = _slot(larger, table[row, 0])
            larger[slot, 0], larger[slot, 1] = table[row, 0], table[row, 1]
    return larger


@kernel
def back_up(nodes: Records, edges: Records, values: Floats, roots: int) -> Ints:
    """Give every inner node its value. Returns those nodes, each after what it leads to."""
    order, path, count = np.empty(len(nodes), np.int64), np.empty(len(nodes), np.int64), 0
    # How many of a node's edges have been followed, plus 1. It is -1 once all have.
    followed = np.zeros(len(nodes), np.int32)
    for root in range(roots):
        begin, has_cycle, length = count, False, 1 if nodes[root]["degree"] else 0
        path[0], followed[root] = root, 1
        while length:
            node = path[length - 1]
            if followed[node] > nodes[node]["degree"]:
                order[count], followed[node] = node, -1
                count, length = count + 1, length - 1
                continue
            child = edges[nodes[node]["first"] + followed[node] - 1]["child"]
            followed[node] += 1
            has_cycle |= followed[child] > 0
            if not followed[child] and nodes[child]["degree"]:
                path[length], followed[child] = child, 1
                length += 1
        if has_cycle:
            _converge(nodes, edges, values, order[begin:count])
        else:
            _sweep(nodes, edges, values, order[begin:count])
    return order[:count]


@kernel
def _converge(nodes: Records, edges: Records, values: Floats, order: Ints) -> None:
    """Play that never ends is worth nothing, and leaves nothing to search."""
    size = 0
    for node in order:
        values[node], nodes[node]["is_finished"] = 0, True
        size += nodes[node]["degree"]
    for _ in range(max(_SWEEPS, _SWEPT_EDGES // size)):
        if _sweep(nodes, edges, values, order) < _CONVERGED:
            return
    for node in order:
        nodes[node]["is_finished"] = False


@kernel
def _sweep(nodes: Records, edges: Records, values: Floats, order: Ints) -> float:
    """Chance is averaged, and so are the moves that tie as best for their mover."""
    change = 0.0
    for node in order:
        mover, first = nodes[node]["mover"], nodes[node]["first"]
        end, best, is_finished, is_won = first + nodes[node]["degree"], -np.inf, True, False
        for edge in range(first, end):
            child = edges[edge]["child"]
            is_finished &= nodes[child]["is_finished"]
            if mover != CHANCE:
                best = max(best, values[child, mover])
                is_won |= nodes[child]["is_finished"] and values[child, mover] >= 1
        for player in range(values.shape[1]):
            total = weight = 0.0
            for edge in range(first, end):
                child, share = edges[edge]["child"], edges[edge]["chance"]
                if mover == CHANCE or values[child, mover] >= best - TIE_TOLERANCE:
                    total, weight = total + share * values[child, player], weight + share
            change = max(change, abs(total / weight - values[node, player]))
            values[node, player] = total / weight
        if nodes[node]["is_finished"] != (is_finished or is_won):
            nodes[node]["is_finished"], change = is_finished or is_won, 1.0
    return change


@kernel
def interest(nodes: Records, edges: Records, values: Floats, order: Ints, roots: int) -> Floats:
    """How much of each root's attention reaches each node.

    A player's unfinished moves share it in proportion to 1 / rank². That needs no scale of values,
    and leaves enough for a move that the network wrongly scorns.
    """
    shares = np.zeros(len(nodes))
    shares[:roots] = 1
    for node in order[::-1]:
        if nodes[node]["is_finished"] or not shares[node]:
            continue
        mover, first = nodes[node]["mover"], nodes[node]["first"]
        own = edges[first : first + nodes[node]["degree"]]
        if mover == CHANCE:
            for edge in own:
                shares[edge["child"]] += shares[node] * edge["chance"]
            continue
        open_ = np.array([e["child"] for e in own if not nodes[e["child"]]["is_finished"]])
        ranked = open_[np.argsort(-values[open_, mover], kind="mergesort")]
        weights = 1 / np.arange(1, len(ranked) + 1) ** 2
        each = shares[node] / weights.sum() if len(ranked) else 0.0
        for rank in range(len(ranked)):
            shares[ranked[rank]] += each * weights[rank]
    return shares


@kernel
def follow(
    nodes: Records, edges: Records, values: Floats, starts: Ints, epsilon: float, draws: Floats
) -> Ints:
    """Where one ε-greedy move from each node leads, given two uniform numbers for each."""
    reached = starts.copy()
    for at in range(len(starts)):
        mover, first = nodes[starts[at]]["mover"], nodes[starts[at]]["first"]
        own = edges[first : first + nodes[starts[at]]["degree"]]
        least = -np.inf
        if mover != CHANCE and draws[at, 0] >= epsilon:
            least = values[starts[at], mover] - 2 * TIE_TOLERANCE
        left = 0.0
        for edge in own:
            left += edge["chance"] * (values[edge["child"], max(mover, 0)] >= least)
        left *= draws[at, 1]
        for edge in own:
            if left >= 0 and values[edge["child"], max(mover, 0)] >= least:
                reached[at], left = edge["child"], left - edge["chance"]
    return reached


@kernel
def select(nodes: Records, edges: Records, tallies: Floats, starts: Ints, draws: Floats) -> Ints:
    """An edge from each node: by chance, or by UCB1 with untried ones first, and it is counted.

    A row of `tallies` has an edge's visits and what they won.
    """
    taken = np.empty(len(starts), np.int64)
    for at in range(len(starts)):
        first, degree = nodes[starts[at]]["first"], nodes[starts[at]]["degree"]
        if nodes[starts[at]]["mover"] == CHANCE:
            edge, left = first, draws[at] - edges[first]["chance"]
            while left >= 0 and edge < first + degree - 1:
                edge += 1
                left -= edges[edge]["chance"]
        else:
            visits, won = tallies[first : first + degree, 0], tallies[first : first + degree, 1]
            tries = np.maximum(visits, 1)
            bounds = won / tries + np.sqrt(np.log1p(visits.sum()) / tries) + 1e9 * (visits == 0)
            best = np.flatnonzero(bounds >= bounds.max() - TIE_TOLERANCE)
            edge = first + best[int(draws[at] * len(best))]
        taken[at] = edge
        tallies[edge, 0] += 1
    return taken

"""What follows from some positions, as arrays of nodes and edges with equal states merged.

Every search is a way to grow this graph: to a depth (lookahead.py), best first (searcher.py) or by
random playouts (mcts.py). It holds one search for each root, and they grow in step, so that the
engine and the network always get whole arrays.
"""

import gc
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ludometer.agents.search import sweeps
from ludometer.agents.search.sweeps import EDGE, NODE, TIE_TOLERANCE, Records
from ludometer.engine import Engine
from ludometer.envs.engines.chance import DRAWS
from ludometer.game import CHANCE, OVER, move_cap
from ludometer.policy import Policy, choose, decisions_at, uniform
from ludometer.support.arrays import Bools, Codes, Floats, Ints

# Every player's expected result, states × players, given the player who has just moved in each.
# It is asked only about unfinished positions just after a move, before any chance.
LeafValues = Callable[[Codes, Ints], Floats]

# Five dice thrown one at a time have 1,260 edges.
WIDEST = 2048
# Searches are grown together until they have about this many edges, which the CPU's cache holds.
_EDGES_AT_ONCE, _FIRST_ROOTS = 2**17, 4
_LEAVES_AT_ONCE = 2048
# A walk that goes round in circles stops wherever it has got to.
LONGEST_WALK = 128


class FixedPlay(NamedTuple):
    """Players who do not search. Each makes one move by `policy`, as if chance had."""

    players: Bools
    policy: Policy


@contextmanager
def _without_collection() -> Iterator[None]:
    """Rules in Python make states by the thousand, and garbage collection doubles their cost."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


class _Growing:
    def __init__(self, rows: NDArray[Any]) -> None:
        self._room, self.rows = rows[:0], rows[:0]
        self.extend(rows)

    def extend(self, rows: NDArray[Any]) -> None:
        held, count = len(self.rows), len(self.rows) + len(rows)
        if count > len(self._room):
            self._room = np.empty((4 * count, *rows.shape[1:]), self._room.dtype)
            self._room[:held] = self.rows
        self._room[held:count] = rows
        self.rows = self._room[:count]


class Graph:
    """Nodes are numbered from the roots on. A leaf is an afterstate: a position just after a move.

    The chance that follows a leaf is listed up to `widest` edges, and drawn from there on: from
    `rng` or, without one, in a way that depends on the root alone. With `by_depth`, only states
    that are as many moves from the root are merged.
    """

    def __init__(
        self,
        engine: Engine,
        roots: Codes,
        *,
        widest: int = WIDEST,
        rng: np.random.Generator | None = None,
        by_depth: bool = False,
        fixed: FixedPlay | None = None,
    ) -> None:
        self.engine, self.roots = engine, np.arange(len(roots))
        self._widest, self._rng, self._by_depth, self._fixed = widest, rng, by_depth, fixed
        self._number, self._table = engine.numbering(), np.zeros((4096, 2), np.int64)
        self._nodes, self._edges = _Growing(np.empty(0, NODE)), _Growing(np.empty(0, EDGE))
        self._codes = _Growing(roots[:0])
        self._values = _Growing(np.empty((0, len(engine.game.roles))))
        self._order = self.roots[:0]
        self._add(roots, self.roots, np.zeros_like(self.roots), np.full(len(roots), CHANCE))

    @property
    def nodes(self) -> Records:
        return self._nodes.rows

    @property
    def edges(self) -> Records:
        return self._edges.rows

    @property
    def codes(self) -> Codes:
        return self._codes.rows

    @property
    def values(self) -> Floats:
        """Nodes × players, as of the last `back_up`."""
        return self._values.rows

    @property
    def steps(self) -> int:
        """Its cost: the choices that it has weighed, and one for each root at least."""
        weighed = (self.nodes["degree"] > 0) & (self.nodes["mover"] != CHANCE)
        return max(int(weighed.sum()), len(self.roots))

    def leaves(self) -> Ints:
        """The nodes that search could still go on from."""
        return np.flatnonzero(self.are_leaves(slice(None)))

    def are_leaves(self, nodes: Ints | slice) -> Bools:
        leaves: Bools = (self.nodes["degree"][nodes] == 0) & (self.nodes["mover"][nodes] != OVER)
        return leaves

    @_without_collection()
    def open(self, leaves: Ints) -> None:
        """Search one move further from these: through any chance, and then every legal move."""
        frontier, origins = leaves, np.arange(len(leaves))
        room = np.full(len(leaves), self._widest)
        while True:
            pending = self.are_leaves(frontier)
            frontier, origins = frontier[pending], origins[pending]
            by_chance = self.nodes["mover"][frontier] == CHANCE
            self._expand_choices(frontier[~by_chance])
            frontier, origins = frontier[by_chance], origins[by_chance]
            if not len(frontier):
                return
            sharing = np.bincount(origins)[origins]
            rows, children = self._expand_chance(
                frontier, room[origins] // sharing, min(self._widest, DRAWS) // sharing
            )
            room -= np.bincount(origins[rows], minlength=len(room))
            claimed = np.full(len(self.nodes), -1)
            claimed[children] = origins[rows]
            frontier = np.flatnonzero(claimed >= 0)
            origins = claimed[frontier]

    def expand(self, leaves: Ints) -> None:
        """Give these their edges, whether a player or chance is to move."""
        by_chance = self.nodes["mover"][leaves] == CHANCE
        self._expand_choices(leaves[~by_chance])
        limits = np.full(by_chance.sum(), self._widest)
        self._expand_chance(leaves[by_chance], limits, limits)

    def back_up(self, leaf_values: LeafValues) -> None:
        """Value the new leaves, and then all above them, each player moving for its own result."""
        nodes, leaves = self.nodes, self.leaves()
        new = leaves[~nodes["is_valued"][leaves]]
        for first in range(0, len(new), _LEAVES_AT_ONCE):
            own = new[first : first + _LEAVES_AT_ONCE]
            self.values[own] = leaf_values(self.codes[own], nodes["last_mover"][own].astype(int))
        nodes["is_valued"][new] = True
        self._order = sweeps.back_up(nodes, self.edges, self.values, len(self.roots))

    def revalue(self, leaf_values: LeafValues) -> None:
        """`back_up` with other values for all the leaves."""
        self.nodes["is_valued"] = False
        self.back_up(leaf_values)

    def interest(self) -> Floats:
        """For each node, about how likely good play is to reach it."""
        return sweeps.interest(self.nodes, self.edges, self.values, self._order, len(self.roots))

    def follow(self, nodes: Ints, epsilon: float, rng: np.random.Generator) -> Ints:
        """One move on from each: chance's, or the mover's best but for a share `epsilon`."""
        draws = rng.random((len(nodes), 2))
        return sweeps.follow(self.nodes, self.edges, self.values, nodes, epsilon, draws)

    def walk(self, nodes: Ints, epsilon: float, rng: np.random.Generator) -> Ints:
        """`follow` as far as the graph goes."""
        for _ in range(LONGEST_WALK):
            if not self.nodes["degree"][nodes].any():
                break
            nodes = self.follow(nodes, epsilon, rng)
        return nodes

    def root_edges(self) -> tuple[Ints, Ints]:
        """For each edge from a root: that root, and the edge."""
        roots = self.nodes[self.roots]
        rows = self.roots.repeat(roots["degree"])
        shifts = roots["first"] + roots["degree"] - roots["degree"].cumsum()
        return rows, np.arange(len(rows)) + shifts[rows]

    def action_values(self) -> Floats:
        """The mover's value of each action, roots × actions; -inf where illegal."""
        rows, edges = self.root_edges()
        values = np.full((len(self.roots), self.engine.game.num_actions), -np.inf)
        own = self.values[self.edges["child"][edges], self.nodes["mover"][rows]]
        values[rows, self.edges["action"][edges]] = own
        return values

    def keys(self, codes: Codes, searches: Ints, depths: Ints | int = 0) -> Ints:
        """Numbers that are equal where states would be merged."""
        contexts = searches.astype(np.int64) + len(self.roots) * self._by_depth * np.int64(depths)
        return sweeps.mixed_keys(np.asarray(self._number(codes), np.int64), contexts)

    def holds(self, keys: Ints) -> Bools:
        return sweeps.find(self._table, keys) >= 0

    def _expand_choices(self, parents: Ints) -> None:
        if not len(parents):
            return
        codes, movers = self.codes[parents], self.nodes["mover"][parents]
        masks = self.engine.masks(codes)
        if self._fixed and len(fixed := np.flatnonzero(self._fixed.players[movers])):
            assert self._rng
            chosen = choose(self._fixed.policy, decisions_at(self.engine, codes[fixed]), self._rng)
            masks[fixed] = np.arange(masks.shape[1]) == chosen[:, None]
        rows, actions = np.divmod(np.flatnonzero(masks), masks.shape[1])
        after = self.engine.step_over(codes.take(rows, axis=0), actions)
        self._link(parents, rows, after, movers[rows], actions, 1.0)

    def _expand_chance(self, parents: Ints, limits: Ints, draws: Ints) -> tuple[Ints, Ints]:
        """Returns each new edge's row among `parents`, and its child."""
        rows, chances, after = self.engine.branch(self.codes[parents], limits)
        children = self._link(parents, rows, after, CHANCE, 0, chances)
        if len(unlisted := np.flatnonzero(self.nodes["degree"][parents] == 0)):
            counts = draws.clip(min=1)
            drawn = unlisted.repeat(counts[unlisted])
            after = self._settled(parents[drawn])
            reached = self._link(parents, drawn, after, CHANCE, 0, 1 / counts[drawn])
            rows, children = np.append(rows, drawn), np.append(children, reached)
        return rows, children

    def _settled(self, nodes: Ints) -> Codes:
        codes = self.codes[nodes]
        if self._rng:
            return self.engine.settle(codes, self._rng)
        searches = self.nodes["search"][nodes]
        order = np.argsort(searches, kind="stable")
        for rows in np.split(order, np.flatnonzero(np.diff(searches[order])) + 1):
            codes[rows] = self.engine.settle(codes[rows], np.random.default_rng(0))
        return codes

    def _link(
        self,
        parents: Ints,
        rows: Ints,
        after: Codes,
        movers: Ints | int,
        actions: Ints | int,
        chances: Floats | float,
    ) -> Ints:
        """Add an edge from `parents[rows]`, which are in order, to each state. Returns its node."""
        own = self.nodes[parents]
        last_movers = np.broadcast_to(movers, len(rows))
        depths = (own["depth"] + (own["mover"] != CHANCE))[rows]
        edges = np.empty(len(rows), EDGE)
        children = self._add(after, own["search"][rows], depths, last_movers)
        edges["child"], edges["action"], edges["chance"] = children, actions, chances
        degrees = np.bincount(rows, minlength=len(parents))
        linked, firsts = degrees > 0, len(self.edges) + degrees.cumsum() - degrees
        self.nodes["first"][parents[linked]] = firsts[linked]
        self.nodes["degree"][parents[linked]] = degrees[linked]
        self._edges.extend(edges)
        return children

    def _add(self, codes: Codes, searches: Ints, depths: Ints, last_movers: Ints) -> Ints:
        """Each state's node, which is new unless its search has met the state."""
        keys = self.keys(codes, searches, depths)
        self._table, found, new = sweeps.intern(self._table, keys, len(self.nodes))
        codes, nodes = codes.take(new, axis=0), np.zeros(len(new), NODE)
        movers = self.engine.movers(codes)
        if move_cap(self.engine.game):  # which may leave a mover no action
            movers = np.where((movers == CHANCE) | self.engine.masks(codes).any(1), movers, OVER)
        nodes["search"], nodes["depth"] = searches[new], depths[new]
        nodes["last_mover"], nodes["mover"] = last_movers[new], movers
        nodes["is_finished"] = over = movers == OVER
        values = np.zeros((len(new), self.values.shape[1]))
        values[over] = self.engine.outcomes(codes[over])
        self._nodes.extend(nodes)
        self._codes.extend(codes)
        self._values.extend(values)
        return found


def in_chunks(count: int, grow: Callable[[slice], Graph]) -> Iterator[tuple[slice, Graph]]:
    """Graphs for consecutive slices of `count` roots, each of a size that suits those before it."""
    first, size = 0, _FIRST_ROOTS
    while first < count:
        rows = slice(first, min(first + size, count))
        yield rows, (graph := grow(rows))
        first, size = rows.stop, roots_at_once(graph)


def roots_at_once(graph: Graph) -> int:
    """How many searches like these to grow together."""
    roots = len(graph.roots)
    return max(min(_EDGES_AT_ONCE * roots // max(len(graph.edges), 1), 64 * roots), 1)


def best_of(action_values: Floats, tolerance: float = 0) -> Floats:
    """Equal probabilities over each row's best actions."""
    best = action_values.max(axis=1, keepdims=True)
    return uniform(action_values >= best - max(tolerance, TIE_TOLERANCE))

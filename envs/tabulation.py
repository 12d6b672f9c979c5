"""Listing every state of a game, once, as a graph."""

import gc
from array import array
from bisect import bisect_right
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import psutil
from numpy.typing import NDArray

from ludometer.arrays import Floats, Ints
from ludometer.envs.contract import checked_outcome, rules_error, weighted_moves
from ludometer.errors import NoOracleError
from ludometer.game import CHANCE, OVER, Game, State, move_cap
from ludometer.terminal import progress

STATE_LIMIT = 4_000_000
_EDGES_PER_STATE = 16
_MEMORY_RESERVE = 500 * 2**20
_CHECK_EVERY = 2048


@dataclass(frozen=True, eq=False)
class Graph:
    """States as nodes, numbered breadth first from the start, and moves as edges.

    Node `n` owns the edges `offsets[n]:offsets[n + 1]`. Under `max_moves` a state has a node for
    each number of moves that reaches it, and a decision at the cap has no edges and scores 0.
    """

    states: list[State]
    movers: Ints
    outcomes: Floats
    offsets: Ints
    targets: NDArray[np.int32]
    moves: Ints
    # Per edge: a chance move's probability, or an action's under uniformly random play.
    weights: Floats

    @cached_property
    def degrees(self) -> Ints:
        """Each node's number of edges."""
        return np.diff(self.offsets)

    def route_to(self, node: int) -> list[int]:
        """The fewest moves that reach a node."""
        _, first_edges = np.unique(self.targets, return_index=True)
        # The start may be no edge's target.
        arrivals = first_edges[len(first_edges) - self.targets.max(initial=0) :]
        route = []
        while node:
            edge = arrivals[node - 1]
            route.append(int(self.moves[edge]))
            node = bisect_right(self.offsets, edge) - 1
        return route[::-1]


def tabulate(game: Game, limit: int = STATE_LIMIT) -> Graph:
    """Walk the whole game. Raises `NoOracleError` as soon as it proves to be past `limit`."""
    if hasattr(game, "draw"):
        raise NoOracleError("it draws its chance moves rather than listing them.")
    # A game that can count some of its states spares us the walk to the limit.
    _require_room(getattr(game, "_fewest_states", 0), 0, limit)

    walk = _Walk(game)
    with _no_garbage_collection(), progress("Listing states, toward the limit", limit) as advance:
        while (found := len(walk.states)) > len(walk.movers):
            walk.expand(_CHECK_EVERY, limit)
            _require_room(len(walk.states), len(walk.targets), limit)
            advance(len(walk.states) - found)
    return walk.graph()


class _Walk:
    """A breadth-first search, in compact arrays that grow."""

    def __init__(self, game: Game) -> None:
        self._game, self._cap = game, move_cap(game)
        self.states = [game.start()]
        self._depths = array("q", [0])
        self._nodes = {(self.states[0], 0) if self._cap else self.states[0]: 0}
        self._endings: dict[int, list[float]] = {}
        self.movers, self._offsets = array("q"), array("q", [0])
        self.targets, self._moves, self._weights = array("i"), array("q"), array("d")

    def expand(self, count: int, limit: int) -> None:
        """Follow the moves of the next `count` states, or until `limit` states are passed."""
        for node in range(len(self.movers), len(self.movers) + count):
            if not node < len(self.states) <= limit:
                return
            try:
                self._expand(node)
            except Exception as error:
                raise rules_error(error, self.states[node], self.graph().route_to(node)) from error

    def _expand(self, node: int) -> None:
        game, states, cap = self._game, self.states, self._cap
        state = states[node]
        mover = game.mover(state)
        if mover == OVER:
            self._endings[node] = checked_outcome(game, state)
        elif mover == CHANCE or self._depths[node] != cap:
            depth = self._depths[node] + (mover != CHANCE)
            for move, weight in weighted_moves(game, state, mover):
                after, fresh = game.step(state, move), len(states)
                target = self._nodes.setdefault((after, depth) if cap else after, fresh)
                if target == fresh:
                    states.append(after)
                    self._depths.append(depth)
                self._moves.append(move)
                self._weights.append(weight)
                self.targets.append(target)
        self.movers.append(mover)
        self._offsets.append(len(self.targets))

    def graph(self) -> Graph:
        outcomes = np.zeros((len(self.states), len(self._game.roles)))
        for node, outcome in self._endings.items():
            outcomes[node] = outcome
        edges = map(np.asarray, (self._offsets, self.targets, self._moves, self._weights))
        return Graph(self.states, np.asarray(self.movers), outcomes, *edges)


@contextmanager
def _no_garbage_collection() -> Iterator[None]:
    """The collector would scan millions of states, again and again, and free none."""
    enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if enabled:
            gc.enable()


def _require_room(states: int, edges: int, limit: int) -> None:
    if states > limit:
        raise NoOracleError(f"it has more than {limit:,} states, the solver's limit.")
    if edges > (most := limit * _EDGES_PER_STATE):
        raise NoOracleError(f"it has more than {most:,} moves, the solver's limit.")
    if psutil.virtual_memory().available < _MEMORY_RESERVE:
        raise NoOracleError(f"memory is nearly full after listing {states:,} of its states.")

"""Refusing a listed game whose observations would make its exact figures those of another game."""

from collections import defaultdict
from collections.abc import Hashable, Iterator
from functools import cache
from itertools import compress
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ludometer.envs.engines.graph import GraphEngine
from ludometer.envs.validation.contract import BreachError, rules_error, shown
from ludometer.envs.validation.rounding import as_given, require_told_apart
from ludometer.oracle.base import Oracle
from ludometer.support.arrays import Ints

_NUMBERS_AT_ONCE = 2**22
# Whole numbers from here up are rounded in float64 too.
_HUGE = 2.0**53
# In a large game the first decisions are compared, and stretches of the rest. States that differ
# in one hidden move tend to be listed side by side.
_FIRST_DECISIONS, _STRETCHES, _STRETCH = 20_000, 40, 250
# How many states are visited to show that a player's memory makes up for its observations.
_MOST_VISITS = 500_000
# An action is worse only if it falls short by this many margins, which rounding cannot explain.
_MARGINS = 1000


def require_nothing_rounded(engine: GraphEngine) -> None:
    """Refuse a game in which float32 hides something from a player."""
    graph = engine.graph
    nodes = np.flatnonzero((graph.movers >= 0) & (graph.degrees > 0))
    rounded, exact = np.empty((2, len(nodes)), np.uint64)
    for rows in _portions(engine, len(nodes)):
        seen = engine.observe_unrounded(nodes[rows], engine.movers(nodes[rows]))
        rounded[rows] = _digests(seen.astype(np.float32))
        huge = (np.abs(seen) >= _HUGE).any(axis=1)
        exact[rows] = np.where(huge, rows.astype(np.uint64), _digests(seen))
    _, firsts, looks = np.unique(rounded, return_index=True, return_inverse=True)
    suspects = nodes[np.isin(looks, looks[exact != exact[firsts][looks]])]
    states = map(graph.states.__getitem__, suspects.tolist())
    require_told_apart(engine.game, states, lambda row: graph.route_to(suspects[row]))


def require_nothing_hidden(engine: GraphEngine, oracle: Oracle) -> None:
    """Refuse a game of perfect information in which best play needs more than `observe` shows.

    Observations may merge states that share a best action, or that the player can tell apart by
    what it has seen and done before.
    """
    graph, seen = engine.graph, _Seen(engine, oracle)
    alike: dict[Hashable, list[int]] = defaultdict(list)
    for node in _suspects(engine).tolist():
        alike[seen.look(node)].append(node)
    clashes = {seen.mover(nodes[0]): nodes for nodes in alike.values() if seen.clash(nodes)}
    for player, nodes in clashes.items():
        if pair := seen.clash(seen.despite_memory(player, nodes)):
            breach = BreachError(
                f"observe() shows player {player} the same here as in state "
                f"{shown(graph.states[pair[0]])}, where other actions are best, yet "
                "perfect_information is True. Set it to False if the difference is hidden, or "
                "else show it in observe()"
            )
            raise rules_error(breach, graph.states[pair[1]], graph.route_to(pair[1]))


def _suspects(engine: GraphEngine) -> Ints:
    """Choices whose observation is also another's."""
    graph = engine.graph
    nodes = np.flatnonzero((graph.movers >= 0) & (graph.degrees > 1))
    if len(nodes) > _FIRST_DECISIONS + _STRETCHES * _STRETCH:
        starts = np.linspace(_FIRST_DECISIONS, len(nodes) - _STRETCH, _STRETCHES, dtype=np.int64)
        later = (starts[:, None] + np.arange(_STRETCH)).ravel()
        nodes = np.union1d(nodes[:_FIRST_DECISIONS], nodes[later])
    digests = np.empty(len(nodes), np.uint64)
    for rows in _portions(engine, len(nodes)):
        movers = engine.movers(nodes[rows])
        digests[rows] = _digests(np.column_stack([engine.observe(nodes[rows], movers), movers]))
    _, looks, counts = np.unique(digests, return_inverse=True, return_counts=True)
    suspects: Ints = nodes[counts[looks] > 1]
    return suspects


class _Seen:
    """A solved game as its movers see it."""

    def __init__(self, engine: GraphEngine, oracle: Oracle) -> None:
        self._game, self._graph, self._oracle = engine.game, engine.graph, oracle
        self.look = cache(self._look)

    def mover(self, node: int) -> int:
        return int(self._graph.movers[node])

    def clash(self, nodes: list[int]) -> tuple[int, int] | None:
        """Two of these nodes whose best actions differ, if no action is best in them all."""
        best = [self._best_actions(node) for node in nodes] if len(nodes) > 1 else []
        if not best or set.intersection(*best):
            return None
        unlike = min(range(len(nodes)), key=lambda row: len(best[row] & best[0]))
        return nodes[0], nodes[unlike]

    def despite_memory(self, player: int, otherwise: list[int]) -> list[int]:
        """Clashing nodes that `player` reaches by the same looks and actions, if there are any.

        Returns `otherwise` if it would take too long to tell.
        """
        waiting, visits = [frozenset({0})], 0
        met = set(waiting)
        while waiting and visits < _MOST_VISITS:
            alike: dict[Hashable, list[int]] = defaultdict(list)
            for node in self._onward(waiting.pop(), player):
                visits += 1
                if self.mover(node) == player and self._graph.degrees[node]:
                    alike[self.look(node)].append(node)
            for nodes in alike.values():
                if self.clash(nodes):
                    return nodes
                edges = [self._edges(node) for node in nodes]
                fresh = {frozenset(own[action] for own in edges) for action in edges[0]} - met
                met |= fresh
                waiting += fresh
        return otherwise if waiting else []

    def _onward(self, nodes: frozenset[int], player: int) -> Iterator[int]:
        """These nodes, and all that play can pass before `player` has moved again."""
        queue, met = sorted(nodes), set(nodes)
        for node in queue:
            yield node
            if self.mover(node) != player:
                first, end = self._graph.offsets[node : node + 2]
                fresh = set(self._graph.targets[first:end].tolist()) - met
                met |= fresh
                queue += sorted(fresh)

    def _best_actions(self, node: int) -> set[int]:
        edges = self._edges(node)
        values = self._oracle.values(np.array([*edges.values()]))[:, self.mover(node)]
        best = values.max(keepdims=True)
        return set(compress(edges, values >= best - _MARGINS * self._oracle.tie_margin(best)))

    def _edges(self, node: int) -> dict[int, int]:
        own = slice(*self._graph.offsets[node : node + 2])
        moves, targets = self._graph.moves[own].tolist(), self._graph.targets[own].tolist()
        return dict(zip(moves, targets, strict=True))

    def _look(self, node: int) -> Hashable:
        """Everybody knows the legal actions, and how many of `max_moves` have been made."""
        graph, player = self._graph, self.mover(node)
        seen = tuple(as_given(self._game, graph.states[node], player))
        return player, seen, frozenset(self._edges(node)), graph.moves_made(node)


def _portions(engine: GraphEngine, count: int) -> list[Ints]:
    portions = 1 + count * engine.observation_size // _NUMBERS_AT_ONCE
    return np.array_split(np.arange(count), portions)


def _digests(seen: NDArray[Any]) -> NDArray[np.uint64]:
    """A number for each row, the same for equal rows and seldom for others."""
    bits = (seen.astype(np.float64) + 0).view(np.uint64)  # adding 0 turns -0.0 into 0.0
    factors = np.random.default_rng(0).integers(2**64, size=seen.shape[1], dtype=np.uint64) | 1
    digests: NDArray[np.uint64] = (bits ^ bits >> np.uint64(32)) @ factors
    return digests

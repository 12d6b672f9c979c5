"""The engine for a tabulated game: a state is its node's number."""

from collections.abc import Callable, Sequence
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ludometer.engine import Engine, NumberedEngine
from ludometer.envs.engines.columns import Coded, Narrow, entry
from ludometer.envs.engines.compiled import compiler
from ludometer.envs.engines.loop import unpack_routes
from ludometer.envs.engines.stores import PackedStates
from ludometer.envs.engines.tabulation import Graph, tabulate
from ludometer.envs.validation.contract import checked_observations
from ludometer.game import CHANCE, Game, State, move_cap
from ludometer.support.arrays import Bools, Codes, Floats, Ints, Observations, Snapshot
from ludometer.support.errors import InputError
from ludometer.support.threads import Array

_OBSERVATION_CACHE_BYTES = 2**30

kernel = compiler("ludometer.game", "ludometer.envs.engines.columns")


class GraphEngine(NumberedEngine):
    """Steps by looking up edges, so plain-Python rules run at the speed of compiled ones."""

    def __init__(self, game: Game, graph: Graph) -> None:
        super().__init__(game)
        self.graph = graph
        slots = len(graph.states) * len(game.roles)
        kept = slots if slots * self.observation_size * 4 <= _OBSERVATION_CACHE_BYTES else 0
        self._observations = np.zeros((kept, self.observation_size), np.float32)
        self._observed = np.zeros(kept, np.bool_)

    @cached_property
    def _nodes(self) -> dict[State, int]:
        states = self.graph.states
        return {states[node]: node for node in reversed(range(len(states)))}

    def by_rows(self, function: Callable[..., Array], *arrays: NDArray[Any]) -> Array:
        """On one thread, as `observe` may ask the game's own rules."""
        return function(*arrays)

    def start(self, count: int) -> Codes:
        return np.zeros(count, np.int64)

    def encode(self, states: Sequence[State]) -> Codes:
        if isinstance(self.graph.states, PackedStates):
            return np.array(self.graph.states.nodes_of(states), np.int64)
        return np.array([self._nodes[state] for state in states], np.int64)

    def decode(self, codes: Codes) -> list[State]:
        if isinstance(self.graph.states, PackedStates):
            return self.graph.states.take(codes.tolist())
        return [self.graph.states[node] for node in codes.tolist()]

    def adopt(self, source: Engine, codes: Codes) -> Codes:
        if not move_cap(self.game):
            return super().adopt(source, codes)
        # A state does not say how many moves are left, and its node depends on that.
        if (routes := source.routes(codes)) is not None:
            return np.array([self.graph.follow(moves) for moves in routes], np.int64)
        if isinstance(source, GraphEngine) and source.graph.digest == self.graph.digest:
            return codes
        raise InputError("this oracle was solved for other rules. Load it again for this game.")

    def unpack(self, snapshot: Snapshot) -> Codes:
        if "codes" in snapshot:
            return super().unpack(snapshot)
        # Saved while the game was looped rather than listed.
        return np.array([self.graph.follow(moves) for moves in unpack_routes(snapshot)], np.int64)

    def movers(self, codes: Codes) -> Ints:
        return self.graph.movers.take(codes).astype(np.int64)

    def masks(self, codes: Codes) -> Bools:
        graph = self.graph
        return _masks(graph.movers, graph.offsets, graph.moves, codes, self.game.num_actions)

    def step(self, codes: Codes, actions: Ints) -> Codes:
        graph = self.graph
        return _step(graph.offsets, graph.moves, graph.targets, codes, actions)

    def settle(self, codes: Codes, rng: np.random.Generator) -> Codes:
        return self._play_chance(codes, rng, True)

    def roll(self, codes: Codes, rng: np.random.Generator) -> Codes:
        """Play one chance move in each state."""
        return self._play_chance(codes, rng, False)

    def _play_chance(self, codes: Codes, rng: np.random.Generator, settle: bool) -> Codes:
        graph = self.graph
        return _play_chance(
            graph.movers, graph.offsets, graph.coded_weights, graph.targets, codes, rng, settle
        )

    def branch(self, codes: Codes, limits: Ints) -> tuple[Ints, Floats, Codes]:
        graph, degrees = self.graph, self.graph.degrees[codes]
        counts = degrees * (degrees <= limits)
        rows = np.arange(len(codes)).repeat(counts)
        edges = np.arange(len(rows)) + (graph.offsets[codes + 1] - counts.cumsum())[rows]
        return rows, graph.coded_weights.take(edges), graph.targets[edges].astype(np.int64)

    def outcomes(self, codes: Codes) -> Floats:
        return self.graph.coded_outcomes.take(codes)

    def observe(self, codes: Codes, players: Ints) -> Observations:
        slots = players * len(self.graph.states) + codes
        if not len(self._observed):
            return self._ask_rules(slots)
        self._ask_rules(np.unique(slots[~self._observed[slots]]))
        return self._observations.take(slots, axis=0)

    def observe_unrounded(self, codes: Codes, players: Ints) -> NDArray[Any]:
        """`observe`, in float64."""
        return self._ask_rules(players * len(self.graph.states) + codes, np.float64)

    def knowledge(self, codes: Codes) -> NDArray[Any]:
        """A row for each decision, which is equal only where the mover is told the same."""
        told = np.hstack([self.observe(codes, self.movers(codes)), self.masks(codes)])
        told += 0  # turns -0.0 into 0.0
        return told

    def _ask_rules(self, slots: Ints, dtype: type[np.floating[Any]] = np.float32) -> Observations:
        players, nodes = np.divmod(slots, len(self.graph.states))
        seen = checked_observations(
            self.game,
            self.decode(nodes),
            players.tolist(),
            self.observation_size,
            lambda row: self.graph.route_to(nodes[row]),
            dtype,
        )
        if len(self._observed):
            self._observations[slots], self._observed[slots] = seen, True
        return seen


def list_game(game: Game, limit: int, fewest: int, optional: bool) -> GraphEngine:
    """Any game, listed by asking its rules about every state."""
    return GraphEngine(game, tabulate(game, limit, fewest, optional))


@kernel
def _masks(movers: Narrow, offsets: Narrow, moves: Narrow, nodes: Ints, num_actions: int) -> Bools:
    masks = np.zeros((len(nodes), num_actions), np.bool_)
    for row, node in enumerate(nodes):
        if movers[node] >= 0:
            for edge in range(offsets[node], offsets[node + 1]):
                masks[row, moves[edge]] = True
    return masks


@kernel
def _step(
    offsets: Narrow, moves: Narrow, targets: NDArray[np.int32], nodes: Ints, actions: Ints
) -> Ints:
    after = np.empty(len(nodes), np.int64)
    for row, node in enumerate(nodes):
        edge = offsets[node]
        while moves[edge] != actions[row]:
            edge += 1
        after[row] = targets[edge]
    return after


@kernel
def _play_chance(
    movers: Narrow,
    offsets: Narrow,
    weights: Coded,
    targets: NDArray[np.int32],
    nodes: Ints,
    rng: np.random.Generator,
    settle: bool,
) -> Ints:
    settled = np.empty(len(nodes), np.int64)
    for row in range(len(nodes)):
        node = nodes[row]
        while movers[node] == CHANCE:
            edge = offsets[node]
            remaining = rng.random() - entry(weights, edge)
            while remaining >= 0 and edge + 1 < offsets[node + 1]:
                edge += 1
                remaining -= entry(weights, edge)
            node = targets[edge]
            if not settle:
                break
        settled[row] = node
    return settled

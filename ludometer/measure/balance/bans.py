"""One seat may not take one option: as a mask, and as a policy, an engine and a graph."""

from collections import Counter
from collections.abc import Callable, Hashable, Sequence
from copy import copy
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.sparse import csr_array
from scipy.sparse.csgraph import breadth_first_order

from ludometer.engine import Engine
from ludometer.envs.engines.columns import Coded, Narrow
from ludometer.envs.engines.graph import GraphEngine
from ludometer.envs.engines.tabulation import Graph
from ludometer.envs.validation.commentary import ask_each
from ludometer.game import State, describe
from ludometer.measure.play_statistics.records import Action
from ludometer.oracle.hidden.tree import SomeStates
from ludometer.policy import Decisions, Policy, codes_in, game_rows
from ludometer.support.arrays import Bools, Codes, Floats, Ints, Observations, Snapshot


class Menu:
    """Tells which of a game's `Action`s a move is: by its number, or if need be by its name."""

    def __init__(self, actions: Sequence[Action], num_actions: int) -> None:
        self._by_name = {action.name: option for option, action in enumerate(actions)}
        self.numbers = [list(action.numbers) for action in actions]
        self._by_number = np.full(num_actions, -1)
        for option, numbers in enumerate(self.numbers):
            self._by_number[numbers] = option
        uses = Counter(number for numbers in self.numbers for number in numbers)
        self.is_ambiguous = np.array([uses[number] > 1 for number in range(num_actions)])

    def __len__(self) -> int:
        return len(self.numbers)

    def options(self, engine: Engine, codes: Codes, rows: Ints, actions: Ints) -> Ints:
        """The option that each action is in the state of its row, or -1 if it is none of them."""
        options: Ints = self._by_number[actions]
        asked = np.flatnonzero(self.is_ambiguous[actions])

        def option(place: int, state: State) -> int:
            return self._by_name.get(describe(engine.game, state, int(actions[asked[place]])), -1)

        options[asked] = ask_each(engine, codes[rows[asked]], option)
        return options

    def without(self, engine: Engine, codes: Codes, masks: Bools, banned: Ints) -> Bools:
        """The masks less each row's `banned` option (-1 for none), unless that leaves nothing."""
        suspect = self.is_ambiguous | (self._by_number == banned[:, None])
        rows, actions = (masks & suspect & (banned >= 0)[:, None]).nonzero()
        hit = self.options(engine, codes, rows, actions) == banned[rows]
        left = masks.copy()
        left[rows[hit], actions[hit]] = False
        return np.where(left.any(axis=1, keepdims=True), left, masks)


class BannedEngine(Engine):
    """Another engine's codes and observations, with masks that deny an option to one seat."""

    def __init__(self, engine: Engine, menu: Menu, seat: int, option: int) -> None:
        super().__init__(engine.game)
        self._engine, self._menu, self._seat, self._option = engine, menu, seat, option
        self.compiled, self.chance_follows_moves = engine.compiled, engine.chance_follows_moves

    def masks(self, codes: Codes) -> Bools:
        banned = np.where(self.movers(codes) == self._seat, self._option, -1)
        return self._menu.without(self._engine, codes, self._engine.masks(codes), banned)

    def adopt(self, source: Engine, codes: Codes) -> Codes:
        return codes if source is self._engine else self._engine.adopt(source, codes)

    def encode(self, states: Sequence[State]) -> Codes:
        return self._engine.encode(states)

    def decode(self, codes: Codes) -> list[State]:
        return self._engine.decode(codes)

    def movers(self, codes: Codes) -> Ints:
        return self._engine.movers(codes)

    def step(self, codes: Codes, actions: Ints) -> Codes:
        return self._engine.step(codes, actions)

    def step_over(self, codes: Codes, actions: Ints) -> Codes:
        return self._engine.step_over(codes, actions)

    def settle(self, codes: Codes, rng: np.random.Generator) -> Codes:
        return self._engine.settle(codes, rng)

    def branch(self, codes: Codes, limits: Ints) -> tuple[Ints, Floats, Codes]:
        return self._engine.branch(codes, limits)

    def outcomes(self, codes: Codes) -> Floats:
        return self._engine.outcomes(codes)

    def observe(self, codes: Codes, players: Ints) -> Observations:
        return self._engine.observe(codes, players)

    def keys(self, codes: Codes) -> Sequence[Hashable]:
        return self._engine.keys(codes)

    def numbering(self) -> Callable[[Codes], Ints]:
        return self._engine.numbering()

    def routes(self, codes: Codes) -> list[Sequence[int]] | None:
        return self._engine.routes(codes)

    def turns(self, codes: Codes) -> Ints | None:
        return self._engine.turns(codes)

    def start(self, count: int) -> Codes:
        return self._engine.start(count)

    def pack(self, codes: Codes) -> Snapshot:
        return self._engine.pack(codes)

    def unpack(self, snapshot: Snapshot) -> Codes:
        return self._engine.unpack(snapshot)


def obeying(policy: Policy, engine: Engine, menu: Menu, seats: Ints, options: Ints) -> Policy:
    """The policy, shown masks that keep to a ban for each game of a batch."""

    def restricted(decisions: Decisions) -> ArrayLike:
        games = game_rows(decisions)
        banned = np.where(decisions.players == seats[games], options[games], -1)
        return ask_without(policy, engine, menu, decisions, banned)

    return restricted


def ask_without(
    policy: Policy, engine: Engine, menu: Menu, decisions: Decisions, banned: Ints
) -> ArrayLike:
    """The policy's answer, when each decision's `banned` option is hidden from it."""
    shown = copy(decisions)
    shown.masks = menu.without(engine, codes_in(engine, decisions), decisions.masks, banned)
    return policy(shown)


class PrunedEngine(GraphEngine):
    """A listed game without its `banned` edges, unless a node has no other.

    A player still sees, and knows, all that it does in the whole game.
    """

    def __init__(self, whole: GraphEngine, banned: Bools) -> None:
        graph, self._whole = whole.graph, whole
        has_other = np.diff(_offsets(graph, ~banned)) > 0
        nodes, offsets, edges = _reached(graph, ~(banned & has_other.repeat(graph.degrees)))
        numbers = np.empty(len(graph.movers), np.int32)
        numbers[nodes] = np.arange(len(nodes))
        movers, degrees = graph.movers[nodes], np.diff(offsets)
        # An action's weight is its chance in random play, among those that are left.
        weights, actions = graph.coded_weights.take(edges), degrees[movers >= 0]
        weights[(movers >= 0).repeat(degrees)] = 1 / actions.repeat(actions)
        pruned = Graph(
            SomeStates(graph.states, nodes),
            movers,
            Coded.of(graph.coded_outcomes.take(nodes)),
            offsets,
            numbers[graph.targets[edges]],
            graph.moves[edges],
            Coded.of(weights),
        )
        self._originals = nodes
        super().__init__(whole.game, pruned)

    def observe(self, codes: Codes, players: Ints) -> Observations:
        return self._whole.observe(self._originals[codes], players)

    def knowledge(self, codes: Codes) -> NDArray[Any]:
        return self._whole.knowledge(self._originals[codes])


def _offsets(graph: Graph, kept: Bools) -> Narrow:
    """Each node's first edge, among those that are kept."""
    before = np.zeros(len(kept) + 1, graph.offsets.dtype)
    np.cumsum(kept, out=before[1:])
    offsets: Narrow = before[graph.offsets]
    return offsets


def _reached(graph: Graph, kept: Bools) -> tuple[Ints, Narrow, Ints]:
    """The nodes that the kept edges reach, breadth first, with their offsets and their edges."""
    count, edges, firsts = len(graph.movers), np.flatnonzero(kept), _offsets(graph, kept)
    steps = csr_array((np.ones(len(edges)), graph.targets[edges], firsts), (count, count))
    nodes = breadth_first_order(steps, 0, return_predecessors=False).astype(np.int64)
    degrees = np.diff(firsts)[nodes]
    offsets = np.append(0, degrees.cumsum()).astype(firsts.dtype)
    places = np.arange(offsets[-1]) + (firsts[nodes] - offsets[:-1]).repeat(degrees)
    return nodes, offsets, edges[places]

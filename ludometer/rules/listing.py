"""Listing every state of compiled rules, breadth first, on every core."""

from collections import deque
from collections.abc import Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ludometer.engine import Engine
from ludometer.envs.engines.graph import GraphEngine
from ludometer.envs.engines.limits import EndlessError, Limits
from ludometer.envs.engines.tabulation import Graph
from ludometer.game import OVER, State
from ludometer.rules import keys, machine
from ludometer.rules.declarations import MOVER
from ludometer.rules.game import RulesGame, rows_of, scratch
from ludometer.rules.keys import Keys, Packer, Packing, pack, unpack
from ludometer.rules.machine import (
    DIGEST,
    Machine,
    Rows,
    advance,
    kernel,
    move_range,
    outcome,
    weight,
)
from ludometer.scale import scale_of
from ludometer.support.arrays import Codes, Floats, Ints, Observations, Snapshot
from ludometer.support.resources import usable_cpus
from ludometer.support.terminal import activity

_EDGES_PER_JOB, _FEWEST_NODES_PER_JOB = 2**17, 1024
_FULLEST = 0.6
_DEEPEST = 150_000
# Random games show the packing its bits. Once a listing is this large, more tell its least size.
_SAMPLED_GAMES, _SAMPLED_MOVES = 64, 256
_WORTH_A_SURVEY, _SURVEYED_GAMES, _SURVEYED_MOVES = 2**22, 2**14, 256
_SPEED_UP = 8
_UNCOVERED = -3


class _Expansion(NamedTuple):
    """Of a run of nodes: first what each node has, and then what each edge has."""

    movers: NDArray[np.int8]
    outcomes: Floats
    degrees: NDArray[np.int32]
    moves: NDArray[np.int32]
    weights: Floats
    keys: Keys


@kernel
def _expand(
    machine: Machine, packing: Packing, nodes: Keys, found: _Expansion, rows: Rows, scratch: Ints
) -> tuple[int, int, int, int]:
    """Returns how many nodes and edges it has done, and a fault with its move, or 0.

    It stops early once there is no more room. After a fault, `rows[1]` is the row at fault.
    """
    row, after, edges = rows[0], rows[1], 0
    for node in range(len(nodes)):
        unpack(packing, nodes[node], row)
        first, end = move_range(machine, row)
        if edges + end - first > len(found.moves):
            return node, edges, 0, 0
        found.movers[node], own = row[MOVER], edges
        for player in range(machine.players * (row[MOVER] == OVER)):
            found.outcomes[node, player] = outcome(machine, row, player)
        is_capped = (
            machine.counter and row[MOVER] >= 0 and row[machine.counter] >= machine.max_moves
        )
        for move in range(first, first if is_capped else end):
            chance = weight(machine, row, move)
            if chance:
                for column in range(len(row)):
                    after[column] = row[column]
                fault = advance(machine, after, move, scratch)
                if fault or not pack(packing, after, found.keys[edges]):
                    return node, own, fault or _UNCOVERED, move
                found.moves[edges], found.weights[edges] = move, chance
                edges += 1
        found.degrees[node] = edges - own
        for edge in range(own, edges if row[MOVER] >= 0 else own):
            found.weights[edge] = 1 / (edges - own)
    return len(nodes), edges, 0, 0


class _Growing:
    """An array that is added to. The allocator moves a large block without copying it."""

    def __init__(self, dtype: Any, *shape: int) -> None:
        self._array, self.count = np.empty((0, *shape), dtype), 0

    def room(self, more: int) -> NDArray[Any]:
        """The whole array, with at least this much to spare."""
        if (size := self.count + more) > len(self._array):
            self._resize(size + size // 16)
        return self._array

    def extend(self, values: NDArray[Any]) -> None:
        self.room(len(values))[self.count : self.count + len(values)] = values
        self.count += len(values)

    def finished(self) -> NDArray[Any]:
        self._resize(self.count)
        return self._array

    def _resize(self, size: int) -> None:
        self._array.resize((size, *self._array.shape[1:]), refcheck=False)


class RowStates:
    """Each node's row, packed, and the table that finds a row's node."""

    def __init__(self, game: RulesGame) -> None:
        self._width, self._packer = game.width, Packer(len(game.program.pauses), game.width)
        self.packing = self._packer.cover(game.first_row[None])
        self._keys, self._table = _Growing(np.uint64, self.packing.words), np.zeros(1024, np.int32)

    def __len__(self) -> int:
        return self._keys.count

    def __getitem__(self, node: int) -> State:
        return self.rows(np.array([node])).tobytes()

    def keys(self, first: int, end: int) -> Keys:
        return self._keys.room(0)[first:end].copy()

    def rows(self, nodes: Ints) -> Rows:
        rows = np.empty((len(nodes), self._width), np.int32)
        keys.unpack_nodes(
            self.packing, self._keys.room(0), np.ascontiguousarray(nodes, np.int64), rows
        )
        return rows

    def nodes(self, rows: Rows) -> Ints:
        given, nodes = (
            np.zeros((len(rows), self.packing.words), np.uint64),
            np.empty(len(rows), np.int64),
        )
        keys.find(
            self.packing, self._keys.room(0), self._table, np.ascontiguousarray(rows), given, nodes
        )
        if nodes.min(initial=0) < 0:
            raise KeyError("a position that this game cannot reach")
        return nodes

    def cover(self, rows: Rows) -> None:
        words, self.packing = self.packing.words, self._packer.cover(rows)
        if self.packing.words > words:
            held, self._keys = self._keys.finished(), _Growing(np.uint64, self.packing.words)
            self._keys.extend(self._padded(held))

    def number(self, given: Keys) -> NDArray[np.int32]:
        """Each key's node. New ones are added in order."""
        count, nodes = len(self), np.empty(len(given), np.int32)
        held = self._keys.room(len(given))
        if count + len(given) > _FULLEST * len(self._table):
            del self._table
            self._table = np.zeros(min(3 * (count + len(given)), 2**31 - 1), np.int32)
            keys.refill(held[:count], self._table)
        self._keys.count = keys.number(held, count, self._table, self._padded(given), nodes)
        return nodes

    def _padded(self, given: Keys) -> Keys:
        more = self.packing.words - given.shape[1]
        return np.pad(given, ((0, 0), (0, more))) if more else given


class ListedRules(GraphEngine):
    game: RulesGame

    def __init__(self, game: RulesGame, graph: Graph) -> None:
        super().__init__(game, graph)
        assert isinstance(graph.states, RowStates)
        self._states = graph.states

    def encode(self, states: Sequence[State]) -> Codes:
        return self._states.nodes(rows_of(states))

    def decode(self, codes: Codes) -> list[State]:
        return [row.tobytes() for row in self._states.rows(codes)]

    def adopt(self, source: Engine, codes: Codes) -> Codes:
        """A row counts its own moves, so even under `max_moves` it tells its node."""
        return self._states.nodes(codes) if codes.ndim == 2 else self.encode(source.decode(codes))

    def pack(self, codes: Codes) -> Snapshot:
        """As rows, so that a run resumes whether or not its game is listed then."""
        return {"codes": self._states.rows(codes)}

    def unpack(self, snapshot: Snapshot) -> Codes:
        return self._states.nodes(snapshot["codes"])

    def observe(self, codes: Codes, players: Ints) -> Observations:
        return self.game.observations(self._states.rows(codes), np.ascontiguousarray(players))

    def knowledge(self, codes: Codes) -> NDArray[Any]:
        """A digest of all that the mover has seen, in order."""
        rows = self._states.rows(codes)
        first = self.game.machine.own_recall[rows[:, MOVER]] + DIGEST
        return np.take_along_axis(rows, first[:, None] + np.arange(2), axis=1)


def list_rules(game: RulesGame, limit: int, fewest: int = 1, optional: bool = False) -> ListedRules:
    """Raises `TooLargeError` once it shows more states than `limit`, or than memory could solve.

    An `optional` listing may go further than one of plain Python, as it is so much quicker.
    """
    limit *= _SPEED_UP if optional else 1
    limits = Limits(len(game.roles), limit)
    limits.require_room_for(fewest)
    walk, next_check, surveyed = _Walk(game), _EDGES_PER_JOB, False
    with ThreadPoolExecutor(usable_cpus()) as pool, activity() as show:
        while walk.done < len(walk.states):
            walk.advance(pool)
            found, edges = len(walk.states), walk.edges
            if not surveyed and found > _WORTH_A_SURVEY:
                surveyed = True
                limits.require_room_for(fewest_states(game))
            limits.require_within_count(found, edges)
            if edges >= next_check:
                next_check = edges + max(_EDGES_PER_JOB, edges // 64)
                limits.require_memory(found, edges)
                show(f"Listing states: {found:,} so far, with room for about {limits.room:,}")
    return ListedRules(game, walk.graph())


class _Walk:
    """Threads expand runs of nodes ahead of it, and it takes their answers in order."""

    def __init__(self, game: RulesGame) -> None:
        self._game, self.states = game, RowStates(game)
        self.states.cover(np.concatenate([*_random_play(game, _SAMPLED_GAMES, _SAMPLED_MOVES)]))
        start = np.zeros((1, self.states.packing.words), np.uint64)
        keys.find(
            self.states.packing,
            start,
            np.zeros(1, np.int32),
            game.first_row[None],
            start,
            np.empty(1, np.int64),
        )
        self.states.number(start)
        self._most_moves = max((pause.moves for pause in game.program.pauses), default=0)
        self._movers, self._outcomes = _Growing(np.int8), _Growing(np.float64, len(game.roles))
        self._offsets, self._targets = _Growing(np.int64), _Growing(np.int32)
        self._moves, self._weights = _Growing(np.int16), _Growing(np.float64)
        self._offsets.extend(np.zeros(1))
        # The end of each run that is being expanded, and the last node of this depth.
        self._jobs: deque[tuple[int, Future[Any]]] = deque()
        self._depth, self._last_of_depth = 0, 0

    @property
    def done(self) -> int:
        return self._movers.count

    @property
    def edges(self) -> int:
        return self._targets.count

    def advance(self, pool: ThreadPoolExecutor) -> None:
        size = max(_EDGES_PER_JOB * (self.done + 1) // (2 * self.edges + 8), 1)
        first = self._jobs[-1][0] if self._jobs else self.done
        while (
            len(self._jobs) < 2 * usable_cpus()
            and len(self.states) - first >= _FEWEST_NODES_PER_JOB
        ):
            end = first + min(size, max((len(self.states) - first) // 2, _FEWEST_NODES_PER_JOB))
            self._jobs.append(
                (
                    end,
                    pool.submit(self._expanded, self.states.packing, self.states.keys(first, end)),
                )
            )
            first = end
        end, job = self._jobs.popleft() if self._jobs else (len(self.states), None)
        if job:
            self._take(*job.result())
        while self.done < end:
            self._take(*self._expanded(self.states.packing, self.states.keys(self.done, end)))
        if self.done > self._last_of_depth:
            self._depth, self._last_of_depth = self._depth + 1, len(self.states) - 1
        if self._depth > _DEEPEST:
            raise EndlessError(
                f"it has new positions even after {_DEEPEST:,} moves. Does a count grow for ever?"
            )

    def _expanded(self, packing: Packing, nodes: Keys) -> tuple[_Expansion, int, int, Rows]:
        game, count = self._game, len(nodes)
        room = min(max(_EDGES_PER_JOB, self._most_moves), count * self._most_moves)
        found = _Expansion(
            np.empty(count, np.int8),
            np.zeros((count, len(game.roles))),
            np.empty(count, np.int32),
            np.empty(room, np.int32),
            np.empty(room),
            np.zeros((room, packing.words), np.uint64),
        )
        rows = np.empty((2, game.width), np.int32)
        done, edges, fault, move = _expand(game.machine, packing, nodes, found, rows, scratch())
        ends = (done,) * 3 + (edges,) * 3
        kept = _Expansion._make(own[:end] for own, end in zip(found, ends, strict=True))
        return kept, fault, move, rows[1:]

    def _take(self, found: _Expansion, fault: int, move: int, rows: Rows) -> None:
        scale, is_over = scale_of(self._game), found.movers[:, None] == OVER
        self._movers.extend(found.movers)
        self._outcomes.extend((found.outcomes - scale.low) / scale.span * is_over)
        self._offsets.extend(self.edges + found.degrees.cumsum())
        self._targets.extend(self.states.number(found.keys))
        self._moves.extend(found.moves)
        self._weights.extend(found.weights)
        if fault == _UNCOVERED:
            self.states.cover(rows)
        elif fault:
            raise self._game.bug(fault, rows[0], [*self.graph().route_to(self.done), move])

    def graph(self) -> Graph:
        parts = (
            self._movers,
            self._outcomes,
            self._offsets,
            self._targets,
            self._moves,
            self._weights,
        )
        return Graph(self.states, *(own.finished() for own in parts))


def _random_play(game: RulesGame, games: int, moves: int) -> Iterator[Rows]:
    """The rows of some random games after each move, for as long as they last."""
    rows, rng = game.first_row[None].repeat(games, 0), np.random.default_rng(0)
    for _ in range(moves):
        yield rows
        if not len(rows := rows[rows[:, MOVER] != OVER]):
            return
        game.require_no_fault(rows, *machine.step_at_random(game.machine, rows, rng, scratch()))


def fewest_states(game: RulesGame) -> int:
    """From how many positions random games meet only once or twice: half of Chao's lower bound."""
    multipliers = np.random.default_rng(0).integers(2**63, size=game.width)
    played = _random_play(game, _SURVEYED_GAMES, _SURVEYED_MOVES)
    counts = np.unique(np.concatenate([rows @ multipliers for rows in played]), return_counts=True)[
        1
    ]
    once, twice = int((counts == 1).sum()), int((counts == 2).sum())
    return max(len(counts), once * once // (4 * twice + 4 * _SURVEYED_MOVES))

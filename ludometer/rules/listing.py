"""Listing every state of compiled rules, breadth first, on every core."""

from collections import deque
from collections.abc import Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ludometer.engine import Engine
from ludometer.envs.engines.columns import MOST_CODES, Coder, Growing, narrowest
from ludometer.envs.engines.graph import GraphEngine
from ludometer.envs.engines.limits import EndlessError, Limits, Pace
from ludometer.envs.engines.tabulation import Graph
from ludometer.game import OVER, State
from ludometer.rules import keys, machine
from ludometer.rules.declarations import MOVER, TURN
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
from ludometer.rules.sizing import RowSurvey, is_capped, require_an_end
from ludometer.scale import scale_of
from ludometer.support.arrays import Codes, Floats, Ints, Observations, Snapshot
from ludometer.support.resources import cpu_share
from ludometer.support.terminal import activity

_EDGES_PER_JOB, _FEWEST_NODES_PER_JOB = 2**17, 1024
# The table of nodes is never fuller than this, and is made anew with this many slots for each.
_FULLEST, _SLOTS = 0.6, 4
_DEEPEST = 150_000
# Random games show the packing its bits.
_SAMPLED_GAMES, _SAMPLED_MOVES = 64, 256
# The game's size is estimated at this many edges, and each time that they have grown fourfold.
_FIRST_ESTIMATE, _FEWEST_STEPS, _EDGES_PER_STEP = 2**19, 2**12, 512
# It is tried for an end before the first estimate, or once it has taken this many runs.
_RUNS_BEFORE_DIVING, _DIVES = 2**8, 4
# Nanoseconds: for a state, for an edge, and what each column of a row adds to an edge.
_STATE_TIME, _EDGE_TIME, _COLUMN_TIME = 2000, 600, 5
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
        for move in range(first, first if is_capped(machine, row) else end):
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


class RowStates:
    """Each node's row, packed, and the table that finds a row's node."""

    def __init__(self, game: RulesGame) -> None:
        self._width, self._packer = game.width, Packer(len(game.program.pauses), game.width)
        self.packing = self._packer.cover(game.first_row[None])
        self._keys = Growing(np.uint64, self.packing.words)

    def __len__(self) -> int:
        return self._keys.count

    def __getitem__(self, node: int) -> State:
        return self.rows(np.array([node])).tobytes()

    @property
    def keys(self) -> Keys:
        return self._keys.filled

    @cached_property
    def table(self) -> NDArray[np.int32]:
        """Solving has no use for it, so it may be deleted, to be made again when it is needed."""
        return self._table_for(len(self))

    def rows(self, nodes: Ints) -> Rows:
        rows = np.empty((len(nodes), self._width), np.int32)
        keys.unpack_nodes(self.packing, self.keys, np.ascontiguousarray(nodes, np.int64), rows)
        return rows

    def nodes(self, rows: Rows) -> Ints:
        nodes = self._find(rows)[1]
        if nodes.min(initial=0) < 0:
            raise KeyError("a position that this game cannot reach")
        return nodes

    def add(self, rows: Rows) -> None:
        self.cover(rows)
        self.number(self._find(rows)[0])

    def cover(self, rows: Rows) -> None:
        words, self.packing = self.packing.words, self._packer.cover(rows)
        if self.packing.words > words:
            held, self._keys = self.keys, Growing(np.uint64, self.packing.words)
            self._keys.extend(self._padded(held))

    def number(self, given: Keys) -> NDArray[np.int32]:
        """Each key's node. New ones are added in order."""
        count, nodes = len(self), np.empty(len(given), np.int32)
        held = self._keys.room(len(given))
        if count + len(given) > _FULLEST * len(self.table):
            del self.table
            self.table = self._table_for(count + len(given))
        self._keys.count = keys.number(held, count, self.table, self._padded(given), nodes)
        return nodes

    def _find(self, rows: Rows) -> tuple[Keys, Ints]:
        given = np.zeros((len(rows), self.packing.words), np.uint64)
        nodes = np.empty(len(rows), np.int64)
        keys.find(self.packing, self.keys, self.table, np.ascontiguousarray(rows), given, nodes)
        return given, nodes

    def _table_for(self, count: int) -> NDArray[np.int32]:
        table = np.zeros(min(_SLOTS * count + 1, 2**31 - 1), np.int32)
        keys.refill(self.keys, table)
        return table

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

    def turns(self, codes: Codes) -> Ints:
        turns = self._states.rows(codes)[:, TURN].astype(np.int64)
        return np.where(turns, turns, -1)

    def knowledge(self, codes: Codes) -> NDArray[Any]:
        """A digest of all that the mover has seen, in order."""
        rows = self._states.rows(codes)
        first = self.game.machine.own_recall[rows[:, MOVER]] + DIGEST
        return np.take_along_axis(rows, first[:, None] + np.arange(2), axis=1)


def list_rules(game: RulesGame, limit: int, fewest: int = 1, optional: bool = False) -> ListedRules:
    """Raises `TooLargeError` once it shows more states than `limit`, or than memory could solve.

    An `optional` listing is limited by the time that it would take, and not by `limit`.
    """
    pace = Pace(_STATE_TIME / 1e9, (_EDGE_TIME + _COLUMN_TIME * game.width) / 1e9)
    limits, threads = Limits(len(game.roles), limit, optional, pace), cpu_share()
    limits.require_room_for(fewest)
    next_check, next_estimate, runs_to_dive = _EDGES_PER_JOB, _FIRST_ESTIMATE, _RUNS_BEFORE_DIVING
    with ThreadPoolExecutor(threads) as pool, activity() as show:
        walk = _Walk(game, pool, threads)
        while walk.waiting:
            walk.advance()
            found, edges, waiting = len(walk.states), walk.edges, walk.waiting
            limits.require_within_count(found, edges)
            if edges >= next_check:
                next_check = edges + max(_EDGES_PER_JOB, edges // 64)
                walk.require_memory(limits)
                show(f"Listing states: {found:,} so far, with room for about {limits.room:,}")
            runs_to_dive -= 1
            if runs_to_dive >= 0 and (not runs_to_dive or edges >= _FIRST_ESTIMATE):
                runs_to_dive, starts = 0, np.array(waiting[:: len(waiting) // _DIVES + 1], np.int64)
                require_an_end(game, walk.states.rows(starts))
            if edges >= next_estimate and waiting:
                next_estimate, steps = 4 * edges, max(_FEWEST_STEPS, edges // _EDGES_PER_STEP)
                survey = RowSurvey(game, waiting, walk.states.rows)
                limits.require_room_for(survey.fewest_states(steps, limits.worth_proving))
    del walk.states.table
    return ListedRules(game, walk.graph())


class _Walk:
    """Threads expand runs of nodes ahead of it, and it takes their answers in order."""

    def __init__(self, game: RulesGame, pool: ThreadPoolExecutor, threads: int) -> None:
        self._game, self._pool, self._threads = game, pool, threads
        self.states = RowStates(game)
        self.states.cover(np.concatenate([*_random_play(game, _SAMPLED_GAMES, _SAMPLED_MOVES)]))
        self.states.add(game.first_row[None])
        self._most_moves = max((pause.moves for pause in game.program.pauses), default=0)
        self._movers, self._outcomes = Growing(np.int8), Coder(len(game.roles))
        self._offsets, self._targets = Growing(np.int32), Growing(np.int32)
        self._moves = Growing(narrowest(max(self._most_moves, game.num_actions)))
        self._weights = Coder()
        self._offsets.extend(np.zeros(1))
        # The end of each run that is being expanded, and the last node of this depth.
        self._jobs: deque[tuple[int, Future[Any]]] = deque()
        self._depth, self._last_of_depth = 0, 0

    @property
    def done(self) -> int:
        return self._movers.count

    @property
    def waiting(self) -> range:
        """The nodes that have been found, and not yet expanded."""
        return range(self.done, len(self.states))

    @property
    def edges(self) -> int:
        return self._targets.count

    def advance(self) -> None:
        """Take the next run of nodes."""
        self._delegate()
        end, job = self._jobs.popleft() if self._jobs else (len(self.states), None)
        if job:
            self._take(*job.result())
        while self.done < end:
            self._take(*self._expanded(self.states.packing, self.states.keys[self.done : end]))
        if self.done > self._last_of_depth:
            self._depth, self._last_of_depth = self._depth + 1, len(self.states) - 1
        if self._depth > _DEEPEST:
            raise EndlessError(
                f"it has new positions even after {_DEEPEST:,} moves. Does a count grow for ever?"
            )

    def require_memory(self, limits: Limits) -> None:
        outcomes, weights = self._outcomes.coded(), self._weights.coded()
        # Nodes where play goes on have outcomes of 0. Too many distinct ones are slow to look at.
        endings = outcomes.table[:MOST_CODES]
        endings = endings[endings.any(axis=1)]
        totals = endings.sum(axis=1)
        is_duel = len(self._game.roles) == 2 and np.allclose(totals, totals[:1])
        one_value = is_duel or np.allclose(endings, endings[:, :1])
        weight = 1 if len(weights.codes) else weights.table.itemsize
        limits.require_memory(
            len(self.states), self.edges, weight, one_value, self.states.table.nbytes
        )

    def graph(self) -> Graph:
        return Graph(
            self.states,
            self._movers.filled,
            self._outcomes.coded(),
            self._offsets.filled,
            self._targets.filled,
            self._moves.filled,
            self._weights.coded(),
        )

    def _delegate(self) -> None:
        most = max(_EDGES_PER_JOB * (self.done + 1) // (2 * self.edges + 8), 1)
        first = self._jobs[-1][0] if self._jobs else self.done
        while len(self._jobs) < 2 * self._threads:
            if (left := len(self.states) - first) < _FEWEST_NODES_PER_JOB:
                return
            end = first + min(most, max(left // 2, _FEWEST_NODES_PER_JOB))
            run = self.states.packing, self.states.keys[first:end]
            self._jobs.append((end, self._pool.submit(self._expanded, *run)))
            first = end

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
        rows, scale = np.empty((2, game.width), np.int32), scale_of(game)
        done, edges, fault, move = _expand(game.machine, packing, nodes, found, rows, scratch())
        ends = (done,) * 3 + (edges,) * 3
        parts: Sequence[NDArray[Any]] = found
        kept = _Expansion._make(own[:end] for own, end in zip(parts, ends, strict=True))
        is_over = np.flatnonzero(kept.movers == OVER)
        kept.outcomes[is_over] = (kept.outcomes[is_over] - scale.low) / scale.span
        return kept, fault, move, rows[1:]

    def _take(self, found: _Expansion, fault: int, move: int, rows: Rows) -> None:
        self._movers.extend(found.movers)
        self._outcomes.extend(found.outcomes)
        self._offsets.widen(self.edges + len(found.moves))
        self._offsets.extend(self.edges + found.degrees.cumsum())
        self._targets.extend(self.states.number(found.keys))
        self._moves.extend(found.moves)
        self._weights.extend(found.weights)
        if fault == _UNCOVERED:
            self.states.cover(rows)
        elif fault:
            raise self._game.bug(fault, rows[0], [*self.graph().route_to(self.done), move])


def _random_play(game: RulesGame, games: int, moves: int) -> Iterator[Rows]:
    """The rows of some random games after each move, for as long as they last."""
    rows, rng = game.first_row[None].repeat(games, 0), np.random.default_rng(0)
    for _ in range(moves):
        yield rows
        if not len(rows := rows[rows[:, MOVER] != OVER]):
            return
        game.require_no_fault(rows, *machine.step_at_random(game.machine, rows, rng, scratch()))

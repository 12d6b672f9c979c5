"""Listing every state of a game, once, as a graph."""

import gc
import pickle
from array import array
from bisect import bisect_right
from collections import deque
from collections.abc import Iterable, Iterator
from concurrent.futures import Future
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass
from functools import cached_property
from typing import Protocol
from zlib import crc32

import numpy as np
from numpy.typing import NDArray

from ludometer.envs.engines.columns import Coded, Narrow, narrowed
from ludometer.envs.engines.endless import require_an_end
from ludometer.envs.engines.expansion import Expander, Expansion, Key, NodeError, most_lookalikes
from ludometer.envs.engines.limits import MOST_STATES, Limits
from ludometer.envs.engines.lookalikes import Comparer, Pair, lookalikes
from ludometer.envs.engines.sizing import Survey
from ludometer.envs.engines.stores import (
    HeldStates,
    PackedStates,
    Parcel,
    UnpackableError,
    pack,
    rehashed,
    unpack,
)
from ludometer.envs.validation.contract import FAULTS, rules_error
from ludometer.envs.validation.stalls import patience, watch_for_stalls
from ludometer.envs.validation.transcript import plays_as_now
from ludometer.game import OVER, Game, State
from ludometer.support.arrays import Floats
from ludometer.support.errors import NoOracleError
from ludometer.support.pool import Pool
from ludometer.support.resources import cpu_share
from ludometer.support.terminal import activity, notify

# Work is counted in states and edges. From this much, states are packed.
_LARGE = 2**17
# Workers take a second or two to start. They are started at this much, and used from twice as much.
_WORTH_WORKERS = 2**19
# Past this many, they would wait for the parent to take their answers.
_MOST_WORKERS, _RUNS_PER_WORKER = 8, 2
_WORTH_A_NOTICE = 10**6
# The game's size is estimated after this much work, and each time that it has grown fourfold.
_FIRST_ESTIMATE = 2**16
_FEWEST_STEPS, _WORK_PER_STEP = 2**12, 256
_CHECK_EVERY = 2**13
# A game is tried for an end before the first estimate, or once it has taken this many runs.
_RUNS_BEFORE_DIVING = 2**8
# An optional listing looks ahead at these shares of its limit. It trusts what it sees if it has
# gone this many moves deep, and is still widening.
_FORECASTS = (1 / 16, 1 / 4, 3 / 8, 1 / 2, 1)
_FORECAST_STEPS, _STEADY_DEPTH = 2**14, 12
_EDGES_PER_JOB, _FEWEST_NODES_PER_JOB = 2**15, 64


class States(Protocol):
    """Each node's state."""

    def __len__(self) -> int: ...

    def __getitem__(self, node: int, /) -> State: ...


@dataclass(frozen=True, eq=False)
class Graph:
    """States as nodes, numbered breadth first from the start, and moves as edges.

    Node `n` owns the edges `offsets[n]:offsets[n + 1]`. Under `max_moves` a state has a node for
    each number of moves that reaches it, and a decision at the cap has no edges and scores 0.
    """

    states: States
    movers: Narrow
    coded_outcomes: Coded
    offsets: Narrow
    targets: NDArray[np.int32]
    moves: Narrow
    # Per edge: a chance move's probability, or an action's under uniformly random play.
    coded_weights: Coded

    @cached_property
    def outcomes(self) -> Floats:
        """Nodes × players. Like `weights` it takes much memory, so solving goes by the codes."""
        return self.coded_outcomes.expanded()

    @cached_property
    def weights(self) -> Floats:
        return self.coded_weights.expanded()

    @cached_property
    def degrees(self) -> Narrow:
        """Each node's number of edges."""
        return narrowed(np.diff(self.offsets))

    @cached_property
    def digest(self) -> int:
        """The same for graphs whose nodes and edges are numbered alike."""
        return crc32(self.targets.data, crc32(self.offsets.data))

    def follow(self, moves: Iterable[int]) -> int:
        """The node that these moves reach."""
        node = 0
        for move in moves:
            first, end = self.offsets[node : node + 2]
            node = self.targets[first + self.moves[first:end].tolist().index(move)]
        return int(node)

    def moves_made(self, node: int) -> int:
        """How many moves by players reach a node, under `max_moves`. Otherwise 0."""
        return int(self.states.keys[node][1]) if isinstance(self.states, _Uncounted) else 0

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


def tabulate(
    game: Game, limit: int = MOST_STATES, fewest: int = 1, optional: bool = False
) -> Graph:
    """Walk the whole game, checking its rules in every state.

    Raises `TooLargeError` once it shows more states than `limit`, or than memory could solve.
    Knowing that it has at least the `fewest` may spare the walk. An `optional` listing is given up
    as soon as it is heading far past the limit, and finished if it passes it by little.
    """
    if hasattr(game, "draw"):
        raise NoOracleError("it draws its chance moves rather than listing them.")
    limits = Limits(len(game.roles), limit, optional)
    limits.require_room_for(fewest)

    watch_for_stalls()
    walk = _Walk(game)
    forecasts = [share * limit for share in _FORECASTS] if optional else []
    next_check, next_estimate, runs_to_dive = _CHECK_EVERY, _FIRST_ESTIMATE, _RUNS_BEFORE_DIVING
    with _no_garbage_collection(), closing(walk), activity() as show:
        while len(walk.movers) < len(walk.keys):
            walk.advance()
            found, edges = len(walk.keys), len(walk.targets)
            if forecasts and found > forecasts[0]:
                forecasts = [states for states in forecasts if states >= found]
                walk.look_ahead(limits)
            limits.require_within_count(found, edges)
            if walk.work >= next_check:
                next_check = walk.work + max(_CHECK_EVERY, walk.work // 64)
                limits.require_memory(found, edges)
                show(f"Listing states: {found:,} so far, with room for about {limits.room:,}")
            runs_to_dive -= 1
            if runs_to_dive >= 0 and (not runs_to_dive or walk.work >= _FIRST_ESTIMATE):
                runs_to_dive = 0
                walk.require_an_end()
            if walk.work >= next_estimate and len(walk.movers) < found:
                next_estimate = 4 * walk.work
                limits.require_room_for(walk.fewest_states(limits.worth_proving))
    if found >= _WORTH_A_NOTICE:
        notify(f"Listed all {found:,} states.")
    return walk.graph()


class _Walk:
    """A breadth-first search, in compact arrays that grow.

    Workers expand runs of nodes ahead of it, and it takes their answers in order. So nodes are
    numbered alike however many workers there are. They only save time: when one fails in any way
    they all stop, and the failure is met again here, where it can be reported.
    """

    def __init__(self, game: Game) -> None:
        self._game, self._expander = game, Expander(game)
        self._comparer, start = Comparer(game), game.start()
        self.keys: HeldStates | PackedStates = HeldStates([(start, 0) if self._capped else start])
        self._pool: Pool | None = None
        self._may_pack = self._may_start_workers = True
        # At each look ahead: the states, the share of play that they cover, and those that wait.
        self._looks: list[tuple[int, float, int]] = []
        # Each run that the workers have: where it ends, and its pickled `Expansion`.
        self._runs: deque[tuple[int, Future[bytes]]] = deque()
        self.movers, self._offsets, self._outcomes = array("h"), array("q", [0]), array("d")
        self.targets, self._moves, self._weights = array("i"), array("h"), array("d")

    @property
    def _capped(self) -> bool:
        return bool(self._expander.cap)

    @property
    def work(self) -> int:
        return len(self.keys) + len(self.targets)

    def advance(self) -> None:
        """Expand the next run of nodes."""
        if self._may_pack and self.work >= _LARGE:
            self._may_pack = False
            with suppress(UnpackableError):
                self.keys = PackedStates(list(self.keys))
        expansion = None
        end = min(len(self.keys), len(self.movers) + self._run_length())
        try:
            self._delegate()
            if self._runs:
                end, answer = self._runs.popleft()
                expansion = pickle.loads(answer.result(min(patience(), 3600)))
                expansion.reached = rehashed(expansion.reached)
                self._delegate(end)
        except Exception:  # noqa: BLE001
            expansion = None
            self.close()
        if not expansion:
            self._expand_here(end)
            return
        self._absorb(expansion)
        while len(self.movers) < end:  # the run had too many edges to finish
            self._expand_here(end)

    def close(self) -> None:
        """End the workers, and forget their runs."""
        if self._pool:
            self._pool.close()
        self._pool = None
        self._runs.clear()

    def require_an_end(self) -> None:
        """Refuse a game that grows for ever beyond the states that wait."""
        if self._capped or not isinstance(self.keys, HeldStates):
            return
        waiting = self.keys.states[len(self.movers) :]
        require_an_end(self._expander, waiting, self.keys)

    def look_ahead(self, limits: Limits) -> None:
        """Tell `limits` how the listing has grown since it was a quarter of its size, or so."""
        survey = Survey(self._expander, range(1), self.keys.__getitem__, self._route_to)
        found, share = len(self.keys), survey.share_among(self.keys, _FORECAST_STEPS)
        self._looks.append((found, share, waiting := found - len(self.movers)))
        if earlier := [look for look in self._looks if 3 * look[0] <= found]:
            fewer, less, waited = earlier[-1]
            steady = waiting > waited and self._depth() >= _STEADY_DEPTH
            limits.foresee((fewer, less), (found, share), steady)

    def _depth(self) -> int:
        """How many whole levels have been expanded."""
        depth, end, targets = 0, 1, np.asarray(self.targets)
        while end <= len(self.movers) and depth < _STEADY_DEPTH:
            depth, end = depth + 1, int(targets[: self._offsets[end]].max(initial=0)) + 1
        return depth

    def fewest_states(self, limit: int) -> int:
        """A number that the game is all but sure to have, and past `limit` if that can be shown."""
        frontier = range(len(self.movers), len(self.keys))
        survey = Survey(self._expander, frontier, self.keys.__getitem__, self._route_to)
        return survey.fewest_states(max(_FEWEST_STEPS, self.work // _WORK_PER_STEP), limit)

    def graph(self) -> Graph:
        """What has been listed. The arrays cannot grow while it lives."""
        movers = np.asarray(self.movers)
        outcomes = np.zeros((len(movers), len(self._game.roles)))
        outcomes[movers == OVER] = np.asarray(self._outcomes).reshape(-1, outcomes.shape[1])
        keys = self.keys.states if isinstance(self.keys, HeldStates) else self.keys
        return Graph(
            _Uncounted(keys) if self._capped else keys,
            narrowed(movers),
            Coded.of(outcomes),
            narrowed(np.asarray(self._offsets), np.int32),
            np.asarray(self.targets),
            narrowed(np.asarray(self._moves)),
            Coded.of(np.asarray(self._weights)),
        )

    def _route_to(self, node: int) -> list[int]:
        return self.graph().route_to(node)

    def _run_length(self) -> int:
        degree = (len(self.targets) + 1) / (len(self.movers) + 1)
        return max(1, int(_EDGES_PER_JOB / max(degree, 2)))

    def _delegate(self, collected: int = 0) -> None:
        """Share the nodes that wait, beyond those just `collected`, among the workers."""
        if not isinstance(keys := self.keys, PackedStates):
            return
        if self._may_start_workers and self.work >= _WORTH_WORKERS:
            self._may_start_workers = False
            self._start_workers()
        if not self._pool or self.work < 2 * _WORTH_WORKERS:
            return
        while wanted := _RUNS_PER_WORKER * self._pool.size - len(self._runs):
            first = self._runs[-1][0] if self._runs else max(collected, len(self.movers))
            if (share := (len(keys) - first) // wanted) < _FEWEST_NODES_PER_JOB:
                return
            end = first + min(share, self._run_length())
            job = self._expander, first, keys.run(first, end), keys.immutable
            self._runs.append((end, self._pool.submit(_expand_packed, *job)))

    def _start_workers(self) -> None:
        size = min(cpu_share(), _MOST_WORKERS)
        pool = Pool(self._expander, size=size, is_true_copy=plays_as_now(self._game))
        if pool.size > 1:
            self._pool = pool
            for _ in range(pool.size):
                pool.submit(int)  # to have it load the game meanwhile

    def _expand_here(self, end: int) -> None:
        first, keys = len(self.movers), self.keys
        try:
            if isinstance(keys, HeldStates):
                expansion = self._expander.expand(first, keys.states[first:end])
            else:
                run = unpack(keys.run(first, end))
                expansion = self._expander.expand(first, run, keys.immutable)
        except NodeError as failure:
            key: Key = keys[failure.node]
            state, cause = key[0] if self._capped else key, failure.__cause__ or failure
            raise rules_error(cause, state, self._route_to(failure.node)) from cause
        self._absorb(expansion)

    def _absorb(self, expansion: Expansion) -> None:
        most = most_lookalikes(len(self.movers))
        nodes = self._number(expansion.reached)
        self.targets.frombytes(nodes.take(expansion.links).tobytes())
        offsets = np.cumsum(expansion.degrees, dtype=np.int64) + self._offsets[-1]
        self._offsets.frombytes(offsets.tobytes())
        self.movers += expansion.movers
        self._outcomes += expansion.outcomes
        self._weights.frombytes(expansion.weight_bytes)
        moves = np.frombuffer(expansion.move_bytes, np.int64)
        if (moves.astype(self._moves.typecode) != moves).any():
            self._moves = array("q", self._moves)
        self._moves.frombytes(moves.astype(self._moves.typecode).tobytes())
        if self._comparer.steps_left(len(self.targets)) > 0:
            self._compare([*expansion.lookalikes, *self._merged(expansion.reached, nodes, most)])

    def _merged(self, reached: list[Key] | Parcel, nodes: Narrow, most: int) -> list[Pair]:
        """The lookalikes among keys that have just been numbered, and those of earlier runs."""
        keys = self.keys
        if isinstance(keys, PackedStates):
            return [(keys[node], other) for node, other in keys.merged[:most]]
        others = unpack(reached.data) if isinstance(reached, Parcel) else reached
        return lookalikes([*map(keys.states.__getitem__, nodes.tolist())], others, most)

    def _compare(self, pairs: list[Pair]) -> None:
        for pair in pairs:
            kept, other = (key[0] for key in pair) if self._capped else pair
            if self._comparer.steps_left(len(self.targets)) <= 0:
                return
            try:
                self._comparer.require_alike(kept, other, len(self.targets))
            except FAULTS as error:
                (node,) = self.keys.nodes_of(pair[:1])
                raise rules_error(error, kept, self._route_to(node)) from error

    def _number(self, reached: list[Key] | Parcel) -> NDArray[np.int32]:
        if isinstance(self.keys, PackedStates):
            with suppress(UnpackableError):
                return self.keys.add(reached if isinstance(reached, Parcel) else pack(reached))
            self.keys = HeldStates(self.keys)
        return self.keys.add(unpack(reached.data) if isinstance(reached, Parcel) else reached)


def _expand_packed(expander: Expander, first: int, data: bytes, immutable: bool) -> bytes:
    """By plain pickle, so that states come back in the parent's own classes and not in copies."""
    with _no_garbage_collection():
        expansion = expander.expand(first, unpack(data), immutable)
        expansion.reached = pack(expansion.reached)
        return pickle.dumps(expansion)


@dataclass(frozen=True)
class _Uncounted:
    """The states of a capped game, whose keys also count the moves made."""

    keys: States

    def __len__(self) -> int:
        return len(self.keys)

    def __getitem__(self, node: int) -> State:
        return self.keys[node][0]


@contextmanager
def _no_garbage_collection() -> Iterator[None]:
    """The collector would scan millions of states again and again. `Expander` scans each once."""
    enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if enabled:
            gc.enable()

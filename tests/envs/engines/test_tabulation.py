import multiprocessing
import os
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from enum import Enum
from types import ModuleType
from typing import NamedTuple

import numpy as np
import pytest

from ludometer import CHANCE, OVER, Batch, InputError, make_game, prepare, solve
from ludometer.envs import prepared
from ludometer.envs.engines import expansion, limits, tabulation
from ludometer.envs.engines.graph import GraphEngine
from ludometer.envs.engines.loop import LoopEngine
from ludometer.envs.engines.stores import PackedStates
from ludometer.envs.engines.tabulation import tabulate
from support.games import PIG


class Threads(ThreadPoolExecutor):
    """Stands in for the pool, whose processes take seconds to start."""

    def __init__(self, *shared, size, is_true_copy):
        super().__init__(1)
        self.size, self.close = size, self.shutdown


@pytest.fixture
def small_runs(monkeypatch):
    monkeypatch.setattr(tabulation, "_LARGE", 20)
    monkeypatch.setattr(tabulation, "_WORTH_WORKERS", 10)
    monkeypatch.setattr(tabulation, "_EDGES_PER_JOB", 40)
    monkeypatch.setattr(tabulation, "_FEWEST_NODES_PER_JOB", 2)
    monkeypatch.setattr(tabulation, "cpu_share", lambda: 2)


@pytest.fixture(params=[1, 3], ids=["alone", "with workers"])
def as_if_large(request, small_runs, monkeypatch):
    monkeypatch.setattr(expansion, "_MOST_EDGES", 25)
    monkeypatch.setattr(tabulation, "cpu_share", lambda: request.param)
    monkeypatch.setattr(tabulation, "Pool", Threads)


class Grid:
    """A walk across a grid, which a coin sometimes sends back. States are `dress(x, y, move)`."""

    roles, num_actions, perfect_information = ("walker",), 2, True

    def __init__(self, dress=lambda x, y, move: (x, y), undress=tuple, **attributes):
        self.dress, self.undress = dress, undress
        vars(self).update(attributes)

    def start(self):
        return self.dress(0, 0, 0)

    def mover(self, state):
        x, y = self.undress(state)
        return OVER if x + y == 24 else CHANCE if (x + y) % 3 == 1 else 0

    def chances(self, state):
        return [(1, 0.25), (-5, 0.75)] if self.undress(state)[0] < 15 else [(2**40, 1.0)]

    def actions(self, state):
        return [1, 0]

    def step(self, state, move):
        x, y = self.undress(state)
        if move < 0:
            return self.dress(x // 2, y, move)
        return self.dress(x + (move == 0), y + (move != 0), move)

    def outcome(self, state):
        return [self.undress(state)[0] / 24]

    def observe(self, state, player):
        return self.undress(state)


class Colour(Enum):
    RED = 0


class Named(NamedTuple):
    x: int
    y: int
    colour: Colour = Colour.RED


@dataclass(frozen=True, slots=True)
class Frozen:
    x: int
    y: int


def local_class():
    class Local(Named):
        __slots__ = ()

    return Local


def in_signs(x, y, move):
    """Python hashes -1 and -2 alike."""
    return (-1 - x % 2, x // 2, -1 - y % 2, y // 2)


def first_two(state):
    return int(state[0]), int(state[1])


TOKEN, Local = object(), local_class()
PACKED = {
    "tuples": Grid(),
    "named": Grid(lambda x, y, _: Named(x, y), first_two),
    "dataclass": Grid(lambda x, y, _: Frozen(x, y), lambda s: (s.x, s.y)),
    "1 == 1.0 == True": Grid(lambda x, y, m: (x, y, True) if m else (float(x), y, 1), first_two),
    "equal hashes": Grid(in_signs, lambda s: (2 * s[1] - 1 - s[0], 2 * s[3] - 1 - s[2])),
}
OTHERS = {
    "capped": Grid(max_moves=9),
    "local class": Grid(lambda x, y, _: Local(x, y), first_two),
    "late token": Grid(lambda x, y, _: (x, y, TOKEN if y > 15 else None), first_two),
    "one hash": Grid(
        lambda *xy: tuple(-1 - (n >> bit & 1) for n in xy[:2] for bit in range(5)),
        lambda s: [sum((-1 - v) << bit for bit, v in enumerate(h)) for h in (s[:5], s[5:])],
    ),
}


def by_plain_search(game):
    cap = getattr(game, "max_moves", None)
    nodes, edges = {(game.start(), 0): 0}, []
    queue = list(nodes)
    for state, made in queue:
        mover = game.mover(state)
        if mover == CHANCE:
            moves = game.chances(state)
        else:
            moves = [] if mover == OVER or made == cap else [(a, 0.5) for a in game.actions(state)]
        for move, weight in moves:
            key = (game.step(state, move), made + (mover != CHANCE) if cap else 0)
            if key not in nodes:
                nodes[key] = len(queue)
                queue.append(key)
            edges.append((nodes[state, made], move, weight, nodes[key]))
    return [state for state, _ in queue], edges


@pytest.mark.parametrize("name", PACKED | OTHERS)
def test_nodes_are_numbered_breadth_first_however_they_are_kept(name, as_if_large):
    game = (PACKED | OTHERS)[name]
    graph, (states, edges) = tabulate(game), by_plain_search(game)
    assert [graph.states[node] for node in range(len(graph.states))] == states
    sources = np.arange(len(states)).repeat(graph.degrees)
    assert list(zip(sources, graph.moves, graph.weights, graph.targets, strict=True)) == edges
    assert graph.movers.tolist() == [game.mover(state) for state in states]
    results = [game.outcome(s) if game.mover(s) == OVER else [0] for s in states]
    assert graph.outcomes.tolist() == results
    assert isinstance(graph.states, PackedStates) == (name in PACKED)
    assert GraphEngine(game, graph).decode(np.arange(len(states))[::-3]) == states[::-3]
    if name != "capped":
        assert GraphEngine(game, graph).encode(states).tolist() == list(range(len(states)))


class Faulty(Grid):
    def actions(self, state):
        return self.fault() if state == (9, 9) else [1, 0]


@pytest.mark.parametrize(
    ("fault", "message"), [(list, "no legal action"), (sys.exit, r"actions\(\) .* called sys.exit")]
)
def test_a_bug_that_a_worker_meets_is_named_with_its_moves(fault, message, as_if_large):
    route = (graph := tabulate(Grid())).route_to(list(graph.states).index((9, 9)))
    with pytest.raises(InputError, match=message) as refusal:
        tabulate(Faulty(fault=fault))
    assert f"after the moves {route}, in state (9, 9)" in str(refusal.value)


WORDS = """
import os
from pathlib import Path
from typing import NamedTuple

LENGTH = 9

class Word(NamedTuple):
    letters: str
    last: object = None

class Words:
    roles, num_actions, perfect_information = ("speller",), 3, True

    def __init__(self, folder, parent, deadly=False):
        self.folder, self.parent, self.deadly = folder, parent, deadly

    def start(self): return Word("")
    def mover(self, state): return 0 if len(state.letters) < LENGTH else -2
    def chances(self, state): return []
    def outcome(self, state): return [state.letters.count("a") / 20]
    def observe(self, state, player): return [len(state.letters)]
    def actions(self, state): return [0, 1, 2]

    def step(self, state, move):
        if state.letters == "bbbbcccc" and os.getpid() != self.parent:
            Path(self.folder, "worked").touch()
            if self.deadly:
                os._exit(9)
        # A word may also shrink, and so meet those that were listed before workers began.
        letters = "".join(sorted(state.letters + "abc"[move]))
        return Word("a" if letters == "aaabbb" else letters)
""".replace("-2", str(OVER))


def words_in(place, tmp_path, monkeypatch, **settings):
    settings |= {"folder": str(tmp_path), "parent": os.getpid()}
    (tmp_path / "spelling.py").write_text(WORDS)
    if place == "path":
        return make_game("custom", path=f"{tmp_path}/spelling.py:Words", args=settings)
    module = ModuleType("__main__" if place == "notebook" else "spelling")
    monkeypatch.setitem(sys.modules, module.__name__, module)
    monkeypatch.syspath_prepend(tmp_path)
    exec(WORDS, vars(module))
    return module.Words(**settings)


@pytest.mark.medium
@pytest.mark.parametrize(
    ("place", "deadly"), [("path", False), ("notebook", False), ("path", True)]
)
def test_spawned_workers_list_alike_and_a_dead_one_costs_only_time(
    place, deadly, small_runs, tmp_path, monkeypatch
):
    game = words_in(place, tmp_path, monkeypatch, deadly=deadly)
    monkeypatch.setenv("LUDOMETER_RULE_SECONDS", "600")
    monkeypatch.setattr(tabulation, "_FEWEST_NODES_PER_JOB", 1)
    graph, (states, edges) = tabulate(game), by_plain_search(game)
    assert list(graph.states) == states
    assert graph.targets.tolist() == [edge[-1] for edge in edges]
    assert (tmp_path / "worked").exists()
    assert not multiprocessing.active_children()


def test_workers_whose_module_differs_from_ours_are_not_used(small_runs, tmp_path, monkeypatch):
    game = words_in("module", tmp_path, monkeypatch)
    sys.modules["spelling"].LENGTH = 10
    assert list(tabulate(game).states) == by_plain_search(game)[0]


def test_a_batch_that_was_looped_resumes_on_the_graph():
    game, rows = Grid(), np.arange(5)
    looped = Batch(LoopEngine(game), 5, np.random.default_rng(0))
    for _ in range(4):
        looped.step(rows, rows % 2)
    listed = Batch(prepare(game).listed(), 5, np.random.default_rng(1))
    listed.restore(looped.snapshot())
    assert [listed.state(row) for row in rows] == [looped.state(row) for row in rows]


def test_solve_counts_the_states():
    assert solve(Grid())["solver"]["states"] == len(by_plain_search(Grid())[0])


def test_only_work_that_needs_the_oracle_waits_for_a_long_listing(monkeypatch):
    monkeypatch.setattr(prepared, "OPTIONAL_STATE_LIMIT", 50)
    game = prepare(Grid())
    assert game.oracle is None
    assert "more than 50 states" in game.solution
    assert game.require_oracle() is game.oracle


def test_listing_stops_while_there_is_still_memory(monkeypatch):
    monkeypatch.setattr(limits, "available_memory", lambda: limits._RESERVE + 10**6)
    with pytest.raises(InputError, match=r"more than [\d,]+ states.* 0\.1 GB of free memory"):
        solve(make_game("custom", path=PIG, args={"goal": 29}))


def digest_with_workers():
    tabulation._LARGE, tabulation._WORTH_WORKERS, tabulation._FEWEST_NODES_PER_JOB = 20, 10, 2
    return tabulate(Grid()).digest


@pytest.mark.parametrize("method", ["fork", pytest.param("spawn", marks=pytest.mark.slow)])
def test_listing_works_inside_a_pools_worker(method, monkeypatch, pytestconfig):
    monkeypatch.syspath_prepend(pytestconfig.rootpath)  # a spawned worker imports this module
    # A pool's workers are daemons, to which multiprocessing itself allows no children.
    with multiprocessing.get_context(method).Pool(1) as pool:
        digest = pool.apply_async(digest_with_workers).get(timeout=120)
    assert digest == tabulate(Grid()).digest


def test_a_game_kept_from_its_oracle_stays_so(monkeypatch):
    monkeypatch.setattr(prepared, "OPTIONAL_STATE_LIMIT", 50)
    game = prepare(Grid())
    assert game.oracle is None
    with pytest.raises(InputError, match="oracle=false"):
        game.without_oracle().require_oracle()

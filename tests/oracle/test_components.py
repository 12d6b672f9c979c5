import numpy as np
import pytest
from scipy.sparse import csr_array
from scipy.sparse.csgraph import connected_components

from ludometer import CHANCE, OVER, make_game, solve
from ludometer.envs.engines.graph import GraphEngine
from ludometer.envs.engines.tabulation import tabulate
from ludometer.oracle import backups
from ludometer.oracle.components import CYCLIC, MAY_TRAP, ONE_HEAD, components_of
from ludometer.oracle.graph_oracle import GraphOracle
from support.games import DUEL_ENDS, FORMS, PIG, Drawn, shootout


def random_graph(seed):
    rng, graph = np.random.default_rng(seed), dict.fromkeys(range(40, 46), (OVER, (1, 0)))
    for node in range(40):
        after = rng.integers(max(0, node - 3), node + 7, rng.integers(1, 4)).tolist()
        chances = [(target, 1 / len(after)) for target in after]
        graph[node] = (CHANCE, chances) if rng.random() < 0.6 else (0, after)
    return tabulate(Drawn(dict(sorted(graph.items()))))


def can_be_trapped(graph, nodes):
    """Whether some of these nodes keep every chance move, and some action, among them."""
    while True:
        kept = set()
        for node in nodes:
            inside = [
                n in nodes for n in graph.targets[graph.offsets[node] : graph.offsets[node + 1]]
            ]
            if (all if graph.movers[node] == CHANCE else any)(inside):
                kept.add(node)
        if kept == nodes:
            return bool(kept)
        nodes = kept


def test_components_agree_with_scipys_and_come_successors_first():
    seen = set()
    for seed in range(150):
        graph = random_graph(seed)
        order, starts, kinds = components_of(graph)
        sources = np.arange(len(order)).repeat(graph.degrees)
        links = csr_array((graph.weights, (sources, graph.targets)), (len(order),) * 2)
        count, theirs = connected_components(links, connection="strong")
        ours = np.empty_like(theirs)
        ours[order] = np.arange(len(kinds)).repeat(np.diff(starts))
        assert len(kinds) == count == len(set(zip(ours, theirs, strict=True)))
        assert (ours[sources] >= ours[graph.targets]).all()
        for component, kind in enumerate(kinds):
            nodes = set(np.flatnonzero(ours == component))
            assert bool(kind & MAY_TRAP) == can_be_trapped(graph, nodes)
        seen |= set(kinds)
    assert len(seen) == 5


@pytest.mark.medium
@pytest.mark.parametrize(
    "arguments",
    [
        {"path": PIG, "args": {"goal": 15}},
        {
            "path": f"{FORMS}/cant_stop.py:CantStop",
            "args": {"lengths": [2, 2, 2], "sides": 2, "goal": 2},
        },
    ],
)
def test_the_shortcuts_give_what_plain_sweeps_give(arguments, monkeypatch):
    def as_if_trapping(graph):
        components = components_of(graph)
        assert (components.kinds & ONE_HEAD).any()
        components.kinds[components.kinds > 0] = CYCLIC | MAY_TRAP
        return components

    game = make_game("custom", **arguments)._rules
    quick = solve(game)
    monkeypatch.setattr(backups, "components_of", as_if_trapping)
    plain = solve(game)
    assert quick["game_length"].value == pytest.approx(plain["game_length"].value, abs=1e-10)
    for role, figures in plain["roles"].items():
        for name in ("optimal", "random", "random_exploited"):
            assert quick["roles"][role][name].value == pytest.approx(figures[name].value, abs=1e-12)


def test_a_cycle_that_is_seldom_left():
    graph = shootout().graph
    for me, other in [("first", "second"), ("second", "first")]:
        for shot, hit in [("well", 2e-5), ("badly", 1e-5)]:
            graph[f"{me} {shot}"] = (CHANCE, [(f"{me} wins", hit), (other, 1 - hit)])
    game = Drawn(graph)
    oracle = GraphOracle(GraphEngine(game, tabulate(game)))
    assert oracle.optimal()[0] == pytest.approx(1 / (2 - 2e-5), abs=1e-10)


def test_with_any_goals_extrapolation_finds_the_least_fixed_point():
    for seed in range(300):
        graph, rng = random_graph(seed), np.random.default_rng(seed)
        payoffs = rng.random(len(graph.movers)) * (graph.movers == OVER)
        goals = rng.integers(-1, 2, len(payoffs), np.int8) * (graph.movers == 0)
        quick, plain = backups.Backups(graph), backups.Backups(graph)
        plain._components.kinds[:] &= ~ONE_HEAD
        wanted = plain.values(payoffs, graph.weights, goals)
        assert quick.values(payoffs, graph.weights, goals) == pytest.approx(wanted, abs=1e-11)


def test_a_leap_does_not_overshoot_into_values_that_only_stalling_supports():
    graph = {
        "head": (1, ["drift", "stall"]),
        "drift": (CHANCE, [("first wins", 0.1), ("head", 0.9)]),
        "stall": (0, ["head", "draw"]),
        "draw": (OVER, (0.5, 0.5)),
    }
    graph = tabulate(Drawn(graph | DUEL_ENDS))
    goals = np.select([graph.movers == 0, graph.movers == 1], [1, -1]).astype(np.int8)
    values = backups.Backups(graph).values(graph.outcomes[:, 0], graph.weights, goals)
    assert values[0] == pytest.approx(0.5, abs=1e-14)

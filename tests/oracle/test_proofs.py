"""Proofs by search, against the solver that lists every state."""

import random

import numpy as np
import pytest

import ludometer
from ludometer import CHANCE, OVER, Figure, prepare
from ludometer.envs.engines.limits import UnprovenError
from ludometer.envs.engines.loop import LoopEngine
from ludometer.estimate.findings import within_proof
from ludometer.oracle import generic
from ludometer.oracle.proof import prover, rows, states
from ludometer.oracle.proof.oracle import ProofOracle
from ludometer.oracle.proof.prover import Prover, Sides, find_sides
from ludometer.policy import decisions_at
from ludometer.rules import Rules, slot
from ludometer.support.errors import NoOracleError, RulesError
from support.games import example

DUEL = Sides(np.array([0.0, 1.0]), np.array([1.0, -1.0]))
PAYS = {
    "wins": lambda rng: (won := rng.choice([0, 0.5, 1]), 1 - won),
    "points": lambda rng: (share := rng.random() * 0.8, 0.8 - share),
    "solo": lambda rng: (rng.random(),),
    "team": lambda rng: (rng.randrange(5) / 5,) * 3,
    "partners": lambda rng: (share := rng.randrange(9) / 8, 1 - share, share, 1 - share),
}


class Web:
    """A random graph, whose nodes lead only to later ones. Anybody may move twice running."""

    num_actions, perfect_information = 4, True

    def __init__(self, seed, pays="wins", size=80):
        rng, inner = random.Random(seed), size * 3 // 4
        self.pays = [PAYS[pays](rng) for _ in range(size)]
        self.roles = tuple(f"seat {seat}" for seat in range(len(self.pays[0])))
        self.movers = [rng.randrange(len(self.roles)) for _ in range(inner)] + [OVER] * size
        self.links = [
            [
                rng.randrange(
                    node + 1,
                    min(node + 12, inner) if rng.random() < 0.8 < inner - node - 1 else size,
                )
                for _ in range(rng.randint(1 if node else 3, 4))
            ]
            for node in range(inner)
        ]

    def start(self):
        return 0

    def mover(self, state):
        return self.movers[state]

    def actions(self, state):
        return range(len(self.links[state]))

    def chances(self, state):
        return [(move, 1 / len(self.links[state])) for move in self.actions(state)]

    def step(self, state, move):
        return self.links[state][move]

    def outcome(self, state):
        return self.pays[state]

    def observe(self, state, player):
        return [state]


def web(links, movers, pays, **attributes):
    game = Web(0)
    vars(game).update(links=links, movers=movers, pays=pays, **attributes)
    return game


class Coins(Rules):
    """Take coins from near the ends of a row. Every third coin earns another turn."""

    def __init__(self, seed, max_moves=None, players=2):
        super().__init__(players=players, outcome_bounds=(-90, 90), max_moves=max_moves)
        self.worth = random.Random(seed).choices(range(1, 10), k=9)
        self.taken = slot([False, True], shape=9)
        self.lead = slot(range(-90, 91), start=0)

    def play(self):
        player = 0
        while not all(self.taken):
            free = [coin for coin in range(9) if not self.taken[coin]]
            coin = self.choose(player, "coin", free[:2] + free[2:][-1:], among=range(9))
            self.taken[coin] = True
            self.lead += self.worth[coin] * (-1 if player else 1) * (1 + len(free) % 2)
            if coin % 3:
                player = (player + 1) % len(self.players)
            if abs(self.lead) > 20:
                break
        return [-self.lead if seat else self.lead for seat in self.players]


def proof_of(engine, effort=1e-3):
    return ProofOracle(engine, find_sides(engine), effort)


def assert_agree(game, engine, proof=None):
    """At every state, in a random order, so that each finds another table."""
    listed = prepare(game).require_oracle()
    proof = proof or proof_of(engine)
    nodes = np.random.default_rng(0).permutation(len(listed.engine.graph.states))
    choices = nodes[listed.engine.graph.degrees[nodes] > 0]
    decisions = decisions_at(engine, engine.adopt(listed.engine, choices))
    assert proof(decisions) == pytest.approx(listed(decisions_at(listed.engine, choices)))
    found = proof.values(engine.adopt(listed.engine, nodes))
    assert found == pytest.approx(listed.values(nodes), abs=1e-12)


@pytest.mark.medium
@pytest.mark.parametrize("pays", PAYS)
def test_random_games_have_the_listed_values_and_best_actions(pays):
    compared = 0
    for seed in range(12):
        engine = LoopEngine(game := Web(seed, pays))
        if len({tuple(game.pays[node]) for node in engine_endings(game)}) > 1:
            assert_agree(game, engine)
            compared += 1
    assert compared > 8


def engine_endings(game):
    graph = prepare(game).listed().graph
    return [graph.states[node] for node in np.flatnonzero(graph.movers == OVER)]


@pytest.mark.medium
@pytest.mark.parametrize("game", [Coins(0), Coins(1, players=1)], ids=["duel", "solo"])
def test_compiled_points_have_the_listed_values_and_best_actions(game):
    assert_agree(game, prepare(game).engine)


@pytest.mark.medium
def test_a_table_that_overflows_and_keys_that_grow_change_no_answer(monkeypatch):
    monkeypatch.setattr(prover, "_BYTES_PER_EFFORT", 4000)
    monkeypatch.setattr(rows, "_FEWEST_BUCKETS", 2)
    for game in (example("connect_four.py:ConnectFour", width=4, height=3), Web(1, "points", 24)):
        engine = LoopEngine(game) if isinstance(game, Web) else prepare(game).engine
        sides = find_sides(engine)
        with monkeypatch.context() as patch:
            patch.setattr(prover, "_TRIAL_MOVES", 1)  # so the packing starts with no bits
            patch.setattr(states.StateSearch, "steps_per_pause", 5)
            assert_agree(game, engine, ProofOracle(engine, sides, 1e-3))


@pytest.mark.medium
def test_max_moves_is_a_loss_for_a_lone_player():
    game = Coins(1, max_moves=3, players=1)
    assert_agree(game, prepare(game).engine)


def test_a_state_is_worth_less_with_fewer_moves_left():
    # State 2 is two moves from the prize, and may be reached in one move or in two.
    links, pays = [[1, 2], [2], [3], [4]], [(1,)] * 5
    game = web(links, [0, 0, 0, 0, OVER], pays, roles=("player",), max_moves=3)
    proof = proof_of(engine := LoopEngine(game))
    assert proof.optimal().tolist() == [1]
    assert proof(decisions_at(engine, engine.start(1))).tolist() == [[0, 1, 0, 0]]


@pytest.mark.parametrize(
    ("game", "reason"),
    [
        (web([[1], [2]], [0, CHANCE, OVER], [(1, 0)] * 3), "chance"),
        (web([[1, 2]], [0, OVER, OVER], [(0.5, 0.5), (0.5, 0.5), (1, 1)]), "do not add up"),
        (web([[1], [2]], [0, 1, OVER], [(1, 0)] * 3, max_moves=1), "max_moves"),
        (web([[1, 2], [0, 3]], [0, 1, OVER, OVER], [(0, 1)] * 3 + [(1, 0)]), "repeat"),
    ],
)
def test_a_game_of_another_kind_is_given_up_with_nothing_proven(game, reason):
    with pytest.raises(UnprovenError, match=reason) as refusal:
        ProofOracle(LoopEngine(game), DUEL, 1)
    assert refusal.value.proven == {}


def test_random_games_show_which_games_are_worth_a_search():
    assert find_sides(LoopEngine(web([[1], [2]], [0, CHANCE, OVER], [(1, 0)] * 3))) is None
    bargain = web([[1, 2, 3]], [0, OVER, OVER, OVER], [(), (1, 0), (0, 1), (1, 1)])
    assert find_sides(LoopEngine(bargain)) is None
    drawn = web([[1]], [0, OVER], [(0.5, 0.5)] * 2)
    assert find_sides(LoopEngine(drawn)).signs.tolist() == [1, -1]


def test_a_bug_that_the_search_meets_is_told_with_its_moves():
    game = web([[1, 1], [2, 3]], [0, 1, OVER, OVER], [(1, 0)] * 3 + [(7, 0)])
    with pytest.raises(RulesError, match=r"(?s)\[0, 1\].*the outcome is \[7, 0\]"):
        ProofOracle(LoopEngine(game), DUEL, 1)


@pytest.mark.medium
def test_an_unfinished_search_has_bounds_that_hold(monkeypatch):
    monkeypatch.setattr(states.StateSearch, "steps_per_pause", 4)
    narrowed = 0
    engine = LoopEngine(game := Web(0, "points"))
    truth, sides = prepare(game).require_oracle().optimal(), find_sides(engine)
    for steps in range(10, 300, 20):
        search = Prover(engine, sides, steps / states.StateSearch.steps_per_effort)
        search.limit = search.effort
        try:
            search.values(engine.start(1))
        except UnprovenError as error:
            for player, (low, high) in enumerate(error.proven.values()):
                assert low - 1e-12 <= truth[player] <= high + 1e-12
                narrowed += 1
    assert narrowed


@pytest.mark.parametrize(
    ("estimated", "bounds", "due"),
    [
        ((0.6, 0.4, 0.8), (0.5, 1), (0.6, 0.5, 0.8, "estimated")),
        ((0.2, 0, 1), (0.5, 0.7), (0.5, 0.5, 0.7, "bounded")),
        ((0.2, 0.1, 0.3), (0.5, 1), (0.5, 0.5, 1, "bounded")),
        ((0.9, 0.8, 1), (0, 0), (0, 0, 0, "exact")),
    ],
)
def test_an_estimate_is_cut_to_what_is_proven(estimated, bounds, due):
    assert within_proof(Figure(*estimated, "estimated"), *bounds) == Figure(*due)


@pytest.fixture
def unlistable(monkeypatch):
    """Connect Four on 4 by 4, as if it were too large to list at first. It is a draw."""
    monkeypatch.setattr(generic, "OPTIONAL_STATE_LIMIT", 1000)
    made = example("connect_four.py:ConnectFour", width=4, height=4)
    return ludometer.envs.prepared.PreparedGame(made)


@pytest.mark.medium
def test_solve_samples_the_floor_that_a_listing_finds(unlistable):
    proven = ludometer.solve(unlistable, effort=0.01)
    regret = ludometer.evaluate(unlistable, "random", games=200).roles["first"]["regret"]
    listed = ludometer.solve(unlistable, effort=0)
    for role, figures in proven.roles.items():
        assert figures["optimal"] == listed.roles[role]["optimal"] == ludometer.figure.exact(0.5)
        for name in ("random", "skill"):
            assert (figures[name].method, listed.roles[role][name].method) == ("sampled", "exact")
            assert figures[name].low < listed.roles[role][name].value < figures[name].high
    assert regret.method != "exact"
    assert regret.low < listed.roles["first"]["edge"].value < regret.high


@pytest.mark.medium
def test_analyse_watches_proven_play(unlistable, tmp_path):
    result = ludometer.analyse(unlistable, effort=0.01, out=tmp_path)
    assert unlistable.oracle.searches
    assert result["settled"]
    assert result.roles["first"]["optimal"] == ludometer.figure.exact(0.5)
    assert result["play"]["draws"]["value"] == 1


@pytest.mark.medium
def test_a_failed_proof_leaves_the_game_to_the_listing(unlistable, monkeypatch):
    monkeypatch.setattr(rows.RowSearch, "steps_per_pause", 100)
    assert ludometer.solve(unlistable, effort=1e-6).roles["first"]["random"].method == "exact"


@pytest.mark.slow
def test_a_hopeless_game_is_refused_with_both_reasons():
    with pytest.raises(NoOracleError, match=r"states.*proof stopped after .* `effort`"):
        ludometer.solve(example("connect_four.py:ConnectFour"), effort=1e-3)


@pytest.mark.slow
@pytest.mark.parametrize(("width", "height", "value"), [(5, 5, 0.5), (6, 4, 0), (6, 5, 0.5)])
def test_connect_four_has_tromps_values(width, height, value):
    game = example("connect_four.py:ConnectFour", width=width, height=height)
    result = ludometer.solve(game, effort=4)
    assert result.roles["first"]["optimal"] == ludometer.figure.exact(value)

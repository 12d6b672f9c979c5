import zlib
from copy import deepcopy
from functools import cache

import numpy as np
import pytest
from torch import nn

from ludometer import CHANCE, OVER, evaluate, make_game, prepare
from ludometer.agents.policies.evaluation_function import EvaluationFunction
from ludometer.agents.policies.network import NetworkPolicy, input_size
from ludometer.agents.search import graph
from ludometer.agents.search.graph import FixedPlay
from ludometer.agents.search.networks import at_a_glance
from ludometer.agents.search.searcher import BestFirst, Lookahead
from ludometer.agents.search.traits import traits_of
from ludometer.envs.engines.loop import LoopEngine
from ludometer.policy import decisions_at, random_policy
from ludometer.rules import Rules, pile, slot
from support.games import DUEL_ENDS, Drawn, engine_of, shootout
from support.running import ROOT
from support.search import DrawnLottery, Lottery, Race, at, choices, pig

UR = make_game("ur", pieces=2)


def arbitrary(state, player):
    return zlib.crc32(repr((state, player)).encode()) / 2**32


def arbitrary_values(engine):
    players = range(len(engine.game.roles))
    return lambda codes, _: np.array(
        [[arbitrary(s, p) for p in players] for s in engine.decode(codes)]
    )


@cache
def expectimax(game, state, depth, reach=1.0):
    """Every player's value, with `depth` more moves to make, by the rules alone."""
    mover = game.mover(state)
    if mover == OVER:
        return np.array(game.outcome(state), float)
    if depth == 0 or reach < 1e-12:
        return np.array([arbitrary(state, player) for player in range(len(game.roles))])
    if mover == CHANCE:
        moves = game.chances(state)
        return sum(p * expectimax(game, game.step(state, m), depth, reach * p) for m, p in moves)
    options = [expectimax(game, game.step(state, a), depth - 1) for a in game.actions(state)]
    best = max(option[mover] for option in options)
    return np.mean([option for option in options if option[mover] > best - 1e-10], axis=0)


@pytest.mark.parametrize("make_engine", [engine_of, LoopEngine])
@pytest.mark.parametrize("depth", [0, 1, 2])
@pytest.mark.parametrize("game", [pig(8), Race(), UR], ids=["pig", "race", "ur"])
def test_it_agrees_with_brute_force(game, depth, make_engine, monkeypatch):
    monkeypatch.setattr(graph, "_LEAVES_AT_ONCE", 7)
    engine = make_engine(game)
    decisions = choices(engine, 8)[::-2][:6]
    expected = np.full(decisions.masks.shape, -np.inf)
    for row, state in enumerate(decisions.states):
        for action in game.actions(state):
            after = game.step(state, action)
            expected[row, action] = expectimax(game, after, depth)[game.mover(state)]
    found = Lookahead(engine, arbitrary_values(engine), depth).action_values(decisions)
    assert found == pytest.approx(expected, abs=1e-9)


@pytest.mark.medium
@pytest.mark.parametrize("depth", [1, 2])
@pytest.mark.parametrize(
    "game", [pig(10), Race(), shootout(max_moves=3)], ids=["pig", "race", "capped"]
)
def test_with_the_oracles_values_it_is_exactly_optimal(game, depth):
    prepared = prepare(game)
    oracle = prepared.require_oracle()

    player = Lookahead(oracle.engine, lambda codes, _: oracle.values(codes), depth)
    decisions = choices(oracle.engine, 50)
    assert player.action_values(decisions) == pytest.approx(oracle.action_values(decisions))
    for figures in evaluate(prepared, player, games=10)["roles"].values():
        assert figures["regret"].method == ("exact" if oracle.has_one_value else "estimated")
        assert figures["regret"].value == pytest.approx(0, abs=1e-9)


@pytest.mark.parametrize("depth", [0, 1, 2])
def test_it_sees_that_max_moves_ends_a_listed_game(depth):
    graph = {"start": (0, ["start", "half"]), "half": (OVER, (0.5,))}
    engine = engine_of(Drawn(graph, roles=("player",), max_moves=1))
    hopeful = Lookahead(engine, lambda codes, _: np.ones((len(codes), 1)), depth)
    assert hopeful.action_values(at(engine, engine.start(1)))[0, :2].tolist() == [0, 0.5]


@pytest.mark.parametrize("make_engine", [engine_of, LoopEngine])
@pytest.mark.parametrize("game", [pig(8), Race(rounds=2)], ids=["cycles", "three players"])
def test_best_first_search_with_room_enough_solves_the_game(game, make_engine):
    oracle, engine = prepare(game).require_oracle(), make_engine(game)
    decisions = choices(engine, 4)[::5][:4]
    searcher = BestFirst(engine, arbitrary_values(engine), 10**5, merges=False)
    assert searcher.action_values(decisions) == pytest.approx(oracle.action_values(decisions))
    assert searcher.search(engine.encode(decisions.states)).nodes["is_finished"][0]


def test_it_finishes_a_long_narrow_line_that_its_values_scorn():
    """Beside it is an endless tree, every position of which looks better."""

    class Dials:
        roles, num_actions, perfect_information = ("player",), 3, True

        def start(self):
            return "door"

        def mover(self, state):
            return OVER if state[0] == 20 else 0

        def actions(self, state):
            return range(2 if state == "door" else 3)

        def step(self, state, move):
            if state == "door":
                return ("maze", (0, True))[move]
            if isinstance(state, str):
                return f"{state}{move}"
            return state[0] + 1, state[1] and move == state[0] % 3

        def outcome(self, state):
            return [state[1]]

        def observe(self, state, player):
            return [0]

    engine = LoopEngine(Dials())

    def values(codes, _):
        return np.array([[0.5 * isinstance(state, str)] for state in engine.decode(codes)])

    found = BestFirst(engine, values, 20_000, False).action_values(at(engine, engine.start(1)))
    assert found[0, :2].tolist() == [0.5, 1]


@pytest.mark.medium
def test_merging_lines_are_searched_to_the_end_of_a_turn():
    """Five dice, thrown up to three times for their pips, average 23⅓."""
    game = make_game("custom", path=f"{ROOT}/examples/yahtzee.py:Yahtzee")
    engine = prepare(game).without_oracle().engine
    assert traits_of(engine).merges
    assert not traits_of(engine_of(UR)).merges
    offset = {own.name: own.offset for own in engine.game.program.declarations}

    def pips_in_chance(codes, _):
        return (codes[:, offset["total"]] * (codes[:, offset["empty"] + 13] == 0))[:, None] / 375

    found = BestFirst(engine, pips_in_chance, 0, merges=True).values(engine.start(1))
    assert 375 * found.item() == pytest.approx(70 / 3)


class KeptInTwoParts(Rules):
    """Three dice, thrown twice for their pips. First say whether to keep any, and then how many."""

    def __init__(self):
        super().__init__(players=1, outcome_bounds=(0, 18))
        self.dice = pile(range(1, 7))

    def play(self):
        for is_last in (False, True):
            while len(self.dice) < 3:
                self.dice.add(self.roll(6))
            if self.choose(0, "next", ["stop"] if is_last else ["stop", "throw"]) == "stop":
                break
            for _ in range(self.choose(0, "lowest", [1, 2, 3])):
                self.dice.remove(min(self.dice))
        return [sum(self.dice)]


@pytest.mark.medium
def test_merges_are_followed_through_a_move_that_has_parts():
    """A die that may be thrown again averages 4¼."""
    engine = prepare(KeptInTwoParts()).engine
    found = BestFirst(engine, arbitrary_values(engine), 0, merges=True).values(engine.start(1))
    assert 18 * found.item() == pytest.approx(3 * 4.25)


@pytest.mark.medium
def test_the_running_score_is_found_with_its_worth():
    engine = prepare(make_game("custom", path=f"{ROOT}/examples/yahtzee.py:Yahtzee")).engine
    (total,) = (own.offset for own in engine.game.program.declarations if own.name == "total")
    codes = engine.start(2)
    codes[:, total] = 250, 260
    scores = engine.observe(codes, np.zeros(2, int)) @ traits_of(engine).score
    assert 375 * scores == pytest.approx([250, 260], abs=0.01)
    assert not traits_of(engine_of(UR)).score.any()


def test_one_toss_of_a_coin_does_not_give_a_game_luck():
    tree = {"start": (CHANCE, [("heads", 0.5), ("tails", 0.5)]), **DUEL_ENDS}
    tree |= {side: (0, [*DUEL_ENDS]) for side in ("heads", "tails")}
    assert not traits_of(engine_of(Drawn(tree))).has_luck
    assert traits_of(engine_of(UR)).has_luck


def test_a_bare_network_takes_endings_from_the_rules():
    """It is never taught them, and this one thinks every position an even game."""
    tree = {"start": (0, ["second wins", "reply"]), "reply": (1, [*DUEL_ENDS]), **DUEL_ENDS}
    engine = LoopEngine(Drawn(tree))
    network = nn.Sequential(EvaluationFunction([input_size(engine), 4], in_points=False))
    network[0].shrink(0)
    decisions = decisions_at(engine, engine.encode(["start", "reply"]))
    assert NetworkPolicy(engine.game, network, "afterstate")(decisions).tolist() == [1, 1]


def test_seats_are_alike_if_they_have_the_same_actions():
    tree = {"start": (0, ["reply"] * 2), "reply": (1, [*DUEL_ENDS] * 2), **DUEL_ENDS}
    assert not traits_of(engine_of(Drawn(tree))).seats_are_alike
    assert traits_of(engine_of(UR)).seats_are_alike


@pytest.mark.parametrize(("chance", "is_known"), [(0.004, True), (1e-7, False)])
def test_a_long_shot_that_may_be_retried_for_ever_is_a_sure_win(chance, is_known):
    tree = {
        "start": (0, ["safe", "try"]),
        "try": (CHANCE, [("won", chance), ("start", 1 - chance)]),
    }
    engine = LoopEngine(Drawn(tree | {"safe": (OVER, [0.8]), "won": (OVER, [1])}, roles=("one",)))
    found = BestFirst(engine, arbitrary_values(engine), 100, merges=False).search(engine.start(1))
    assert found.nodes["is_finished"][0] == is_known
    assert not is_known or found.values[0, 0] == pytest.approx(1)


@pytest.mark.parametrize("cap", range(1, 6))
def test_it_sees_max_moves_coming_in_a_game_that_is_not_listed(cap):
    """With the moves that are left, and not those of a game that has just begun."""
    game = prepare(shootout(max_moves=cap))
    engine = LoopEngine(game.game)
    decisions = deepcopy(choices(engine, 30))
    found = BestFirst(engine, arbitrary_values(engine), 1000, merges=False).action_values(decisions)
    assert found == pytest.approx(game.oracle.action_values(decisions))


class Auction(Lottery):
    """Name one of 1,024 prices, twice, with a throw of 1,000 sides between."""

    num_actions = 1024

    def start(self):
        return ()

    def mover(self, state):
        return (0, CHANCE, 0, OVER)[len(state)]

    def actions(self, state):
        return range(self.num_actions)

    def step(self, state, move):
        return (*state, move)

    def outcome(self, state):
        return [state[0] / self.num_actions]


@pytest.mark.medium
def test_wide_chance_is_drawn_where_many_moves_follow_it():
    engine = LoopEngine(Auction(1, 1000))
    searcher = at_a_glance(engine, [])  # every line ends, so no network is asked
    assert len(searcher.search(engine.encode([(0,)])).edges) < 100_000  # and not a million


class Ascent(Rules):
    """Three sure steps win, and so does a leap, one time in three. There is time for two moves."""

    def __init__(self):
        super().__init__(players=1, max_moves=2)
        self.height = slot(range(4))

    def play(self):
        while self.height < 3:
            if self.choose(0, "next", ["step", "leap"]) == "step":
                self.height += 1
            elif self.roll(3) == 3:
                self.height = 3
        return [1]


@pytest.mark.medium
def test_it_sees_max_moves_coming_in_compiled_rules():
    engine = prepare(Ascent()).engine
    searcher = BestFirst(engine, arbitrary_values(engine), 100, merges=False)
    assert searcher.values(engine.start(1))[0, 0] == pytest.approx(1 - (2 / 3) ** 2)


def test_drawn_chance_gives_a_position_one_answer_in_any_company():
    engine = LoopEngine(DrawnLottery(2, 1000))
    searcher = BestFirst(engine, arbitrary_values(engine), 100, merges=False)
    alone = searcher.values(engine.encode([(0, 0)]))
    assert searcher.values(engine.encode([(1, 7), (0, 0), "choose"]))[1] == alone[0]
    assert alone.item() == pytest.approx(0.5, abs=0.1)


def test_a_fixed_player_moves_by_its_policy():
    engine, rng = engine_of(Race(rounds=1)), np.random.default_rng(0)
    fixed = FixedPlay(np.array([False, True, True]), random_policy)
    searcher = BestFirst(engine, arbitrary_values(engine), 1000, merges=False)
    grown = searcher.search(engine.start(1), rng=rng, fixed=fixed)
    assert set(grown.nodes["degree"][grown.nodes["mover"] > 0].tolist()) == {1}
    assert grown.nodes["degree"][0] == decisions_at(engine, engine.start(1)).masks.sum()

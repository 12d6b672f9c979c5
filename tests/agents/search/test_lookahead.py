import zlib
from functools import cache

import numpy as np
import pytest

from ludometer import CHANCE, OVER, evaluate, make_game, prepare
from ludometer.agents.search import lookahead
from ludometer.agents.search.lookahead import Lookahead
from ludometer.envs.engines.loop import LoopEngine
from support.games import Drawn, engine_of, shootout
from support.search import Race, at, choices, pig

UR = make_game("ur", pieces=2)


def arbitrary(state, player):
    return zlib.crc32(repr((state, player)).encode()) / 2**32


def arbitrary_values(engine):
    return lambda codes, players: np.array(
        list(map(arbitrary, engine.decode(codes), players.tolist()))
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
    monkeypatch.setattr(lookahead, "_LARGEST_CHUNK", 7)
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

    def true_values(codes, players):
        return oracle.values(codes)[np.arange(len(codes)), players]

    player = Lookahead(oracle.engine, true_values, depth)
    decisions = choices(oracle.engine, 50)
    assert player.action_values(decisions) == pytest.approx(oracle.action_values(decisions))
    for figures in evaluate(prepared, player, games=10)["roles"].values():
        assert figures["regret"].method == ("exact" if oracle.has_one_value else "estimated")
        assert figures["regret"].value == pytest.approx(0, abs=1e-9)


@pytest.mark.parametrize("depth", [0, 1, 2])
def test_it_sees_that_max_moves_ends_a_listed_game(depth):
    graph = {"start": (0, ["start", "half"]), "half": (OVER, (0.5,))}
    engine = engine_of(Drawn(graph, roles=("player",), max_moves=1))
    hopeful = Lookahead(engine, lambda codes, players: np.ones(len(codes)), depth)
    assert hopeful.action_values(at(engine, engine.start(1)))[0, :2].tolist() == [0, 0.5]


def test_no_call_of_the_value_function_outgrows_a_chunk(monkeypatch):
    monkeypatch.setattr(lookahead, "_LARGEST_CHUNK", 50)
    engine, sizes = engine_of(UR), []

    def value(codes, players):
        sizes.append(len(codes))
        return np.zeros(len(codes))

    Lookahead(engine, value, 2)(choices(engine, 10))
    assert max(sizes) == 50

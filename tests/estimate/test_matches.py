import numpy as np
import pytest

from ludometer import OVER, prepare
from ludometer.agents.policies.value_network import ValueNetwork
from ludometer.estimate.budget import EstimateSettings
from ludometer.estimate.matches import Sampling
from ludometer.policy import random_policy
from support.games import Drawn, engine_of, small_game

BLACKJACK_AT_RANDOM, BLACKJACK_AT_BEST = 127 / 672, 89 / 210


def score(engine, policy, network, seed, games=2000):
    sampling = Sampling(engine, seed, "test", games, moves=np.inf, longest=1000)
    return sampling.play([policy] * len(engine.game.roles), network, lambda _: None)[0]


def unfitted(prepared):
    settings = EstimateSettings.of(prepared).values
    return ValueNetwork(prepared.engine, settings, np.random.default_rng(0))


@pytest.fixture(scope="module")
def blackjack():
    prepared = prepare(small_game("blackjack"))
    network = unfitted(prepared)
    network.fit(prepared.require_oracle(), 10_000, np.random.default_rng(0))
    return prepared, network


def test_a_fitted_value_network_takes_out_much_of_the_luck(blackjack):
    prepared, network = blackjack
    plain, adjusted = (score(prepared.engine, prepared.solution, g, 0) for g in (None, network))
    assert adjusted.high - adjusted.low < 0.7 * (plain.high - plain.low)
    assert adjusted.value == pytest.approx(BLACKJACK_AT_BEST, abs=adjusted.high - adjusted.low)


def test_a_value_network_to_another_policy_leaves_the_interval_honest(blackjack):
    prepared, network = blackjack
    scores = [score(prepared.engine, random_policy, network, seed, 500) for seed in range(200)]
    assert np.mean([s.low <= BLACKJACK_AT_RANDOM <= s.high for s in scores]) >= 0.91
    assert np.mean([s.value for s in scores]) == pytest.approx(BLACKJACK_AT_RANDOM, abs=0.004)


def test_a_stopped_game_is_a_loss_that_might_have_been_a_win():
    engine = engine_of(Drawn({"here": (0, ["here", "won"]), "won": (OVER, [1])}, roles=("player",)))

    def circling(decisions):
        return np.eye(4)[np.zeros(len(decisions), int)]

    stopped = score(engine, circling, None, 0, games=10)
    assert (stopped.value, stopped.low, stopped.high) == (0, 0, 1)


@pytest.mark.parametrize("first_deal", [50, 400])
def test_a_match_without_moves_to_spare_plays_its_first_deal(first_deal):
    tree = {"here": (0, ["won", "lost"]), "won": (OVER, [1]), "lost": (OVER, [0])}
    engine = engine_of(Drawn(tree, roles=("player",)))
    sampling, games = Sampling(engine, 0, "test", 1000, 0, 1000, first_deal), []

    def counting(decisions):
        games.append(len(decisions))
        return random_policy(decisions)

    sampling.play([counting], None, lambda _: None)
    assert sum(games) == first_deal


def test_the_value_network_is_not_asked_where_no_chance_follows_a_move():
    engine = engine_of(Drawn({"here": (0, ["won"]), "won": (OVER, [1])}, roles=("player",)))
    network = unfitted(prepare(engine.game))
    network.values = lambda codes: pytest.fail("asked")
    assert score(engine, random_policy, network, 0, games=10).value == 1

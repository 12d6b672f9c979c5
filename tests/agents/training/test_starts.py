"""Training games that begin from positions of random play."""

import numpy as np
import pytest

from ludometer import make_game
from ludometer.agents.training.starts import random_starts
from support.games import DUEL_ENDS, Drawn, coin_toss, engine_of

GAMES = 4000
# Random play reaches "rare" a quarter as often as "start", after one move.
FORK = {
    "start": (0, ["rare", "first wins", "first wins", "first wins"]),
    "rare": (1, ["first wins", "second wins"]),
    **DUEL_ENDS,
}


def deal(game, share):
    engine, rng = engine_of(game), np.random.default_rng(0)
    return random_starts(engine, share, 2000, rng)(engine, GAMES, rng)


@pytest.mark.parametrize("share", [0, 0.4, 1])
def test_a_share_of_games_begin_anywhere_with_the_moves_that_led_there(share):
    batch = deal(Drawn(FORK), share)
    rare = np.array([batch.state(row) == "rare" for row in range(GAMES)])
    assert rare.mean() == pytest.approx(share / 2, abs=0.03)
    assert (batch.lengths == rare).all()
    assert (batch.movers == rare).all()


def test_a_game_of_hidden_information_always_begins_at_its_start():
    assert not deal(Drawn(FORK, perfect_information=False), 1).lengths.any()
    assert not deal(make_game("openspiel", id="kuhn_poker"), 1).lengths.any()


def test_a_game_with_no_decision_is_dealt_as_usual():
    outcomes = deal(coin_toss(), 1).outcomes(np.arange(GAMES))
    assert outcomes.mean(axis=0) == pytest.approx([0.5, 0.5], abs=0.03)

"""Training games that begin from positions of random play."""

import numpy as np
import pytest

from ludometer import OVER, make_game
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


class Climb:
    """Each wrong step of 24 ends the climb, so random play reaches the top once in 2²⁴ games."""

    roles, num_actions, perfect_information = ("player",), 2, True

    def start(self):
        return 0

    def mover(self, state):
        return 0 if 0 <= state < 24 else OVER

    def actions(self, state):
        return (0, 1)

    def step(self, state, move):
        return state + 1 if move == state % 2 else -1

    def outcome(self, state):
        return [state == 24]

    def observe(self, state, player):
        return [state / 24]


def test_rare_starts_reach_what_random_play_never_does():
    engine, rng = engine_of(Climb()), np.random.default_rng(0)
    batch = random_starts(engine, 1, 20_000, rng, rare=True)(engine, GAMES, rng)
    heights = [batch.state(row) for row in range(GAMES)]
    assert max(heights) == 23
    assert (batch.lengths == heights).all()

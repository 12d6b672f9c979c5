import numpy as np
import pytest

from ludometer import CHANCE, OVER, InputError, load_policy, prepare
from ludometer.envs import make_batch
from support.games import DUEL_ENDS, Drawn
from support.raffle import Raffle


def mean_answer(game, name, count=4000):
    batch = make_batch(game, count, seed=0)
    return load_policy(game, name)(batch.decisions(np.arange(count))), batch


def test_one_playout_each_picks_as_often_as_the_odds_say():
    """The safe move wins half its games and the other a quarter, and a tie is a toss."""
    odds = {"half": 1 / 2, "quarter": 1 / 4}
    tosses = {
        name: (CHANCE, [("first wins", p), ("second wins", 1 - p)]) for name, p in odds.items()
    }
    game = prepare(Drawn({"start": (0, list(odds)), **tosses, **DUEL_ENDS}))
    assert mean_answer(game, "playouts:1")[0][:, 0].mean() == pytest.approx(0.625, abs=0.02)
    assert mean_answer(game, "playouts:200", 50)[0][:, 0].min() == 1


def test_each_player_plays_for_itself():
    batch, policy = (
        make_batch(game := prepare(Raffle((0, 1, 2))), 1),
        load_policy(game, "playouts:400"),
    )
    for _ in range(3):
        assert policy(batch.decisions(np.arange(1))).tolist() == [[0, 1]]
        batch.step(np.arange(1), [1])


class Guess:
    """Guess a hidden coin. The hint that is shown is right with some chance."""

    perfect_information, roles, num_actions = False, ("guesser",), 2

    def __init__(self, right):
        self.right = right

    def start(self):
        return ()

    def mover(self, state):
        return (CHANCE, CHANCE, 0, OVER)[len(state)]

    def chances(self, state):
        return (
            [(state[0], self.right), (1 - state[0], 1 - self.right)]
            if state
            else [(0, 0.5), (1, 0.5)]
        )

    def actions(self, state):
        return [0, 1]

    def step(self, state, move):
        return (*state, move)

    def outcome(self, state):
        return [state[0] == state[2]]

    def observe(self, state, player):
        return [state[1] if len(state) > 1 else 0]


@pytest.mark.parametrize("right", [0.5, 0.8])
def test_it_uses_what_it_sees_and_nothing_that_is_hidden(right):
    answers, batch = mean_answer(prepare(Guess(right)), "playouts:100")
    coins = [batch.state(row)[0] for row in range(len(batch))]
    assert answers[np.arange(len(batch)), coins].mean() == pytest.approx(right, abs=0.025)


@pytest.mark.parametrize("name", ["playouts:0", "playouts:x", "playouts", "playouts:99999999"])
def test_a_bad_count_is_refused(name):
    with pytest.raises(InputError, match="playouts:N needs a number"):
        load_policy("blackjack", name)

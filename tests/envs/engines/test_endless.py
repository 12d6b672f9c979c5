import pytest

from ludometer import CHANCE, OVER, InputError, prepare, solve
from ludometer.envs import make_batch
from ludometer.envs.engines import endless


@pytest.fixture(autouse=True)
def shallow(monkeypatch):
    monkeypatch.setattr(endless, "DEEPEST", 6000)


class Stake:
    """Stop, or toss a coin. A state is who moves, and a stake that `after` changes."""

    roles, num_actions, perfect_information = ("solo",), 2, True

    def __init__(self, first, after):
        self.first, self.after, self.steps = first, after, 0

    def start(self):
        return (0, self.first)

    def mover(self, state):
        return state[0]

    def actions(self, state):
        return (0, 1)

    def chances(self, state):
        return [(0, 0.5), (1, 0.5)]

    def step(self, state, move):
        self.steps += 1
        if state[0] == CHANCE:
            return (0, self.after(state[1], move))
        return (CHANCE, state[1]) if move else (OVER, None)

    def outcome(self, state):
        return [1]

    def observe(self, state, player):
        return [0]


ENDLESS = {
    "a pot that may be lost": Stake(0, lambda pot, heads: (pot + 1) * heads),
    "a debt": Stake(10**9, lambda purse, heads: purse - 1 - heads),
    "a doubled stake": Stake(1, lambda stake, heads: 2 * stake if heads else 1),
    "two scores": Stake((0, 0), lambda scores, heads: (scores[0] + heads, scores[1] + 1 - heads)),
    "a history": Stake("", lambda tosses, heads: tosses + "x"),
}


@pytest.mark.parametrize("name", ENDLESS)
def test_states_without_end_are_refused_after_one_dive(name):
    game = prepare(ENDLESS[name])
    with pytest.raises(InputError, match=r"seem to have no end.*max_moves"):
        solve(game)
    steps = game.game.steps
    make_batch(game, 1)
    assert game.game.steps == steps < 200_000


@pytest.mark.parametrize(
    ("after", "stakes"),
    [
        (lambda pot, heads: min(pot + 1, 600), 601),
        # Play can go on and on to new states, but nothing in them keeps growing.
        (lambda place, heads: (5 * place + heads) % 20_011, 20_011),
    ],
)
def test_long_games_that_have_an_end_are_listed(after, stakes):
    assert len(prepare(Stake(0, after)).listed().graph.states) == 2 * stakes + 1

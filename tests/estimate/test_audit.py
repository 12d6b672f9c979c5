import numpy as np
import pytest

from ludometer import CHANCE, OVER
from ludometer.envs.engines.loop import LoopEngine
from ludometer.estimate.audit import Audit


def first_action(decisions):
    return decisions.masks.argmax(axis=1)


def search(game, moves=50_000):
    return Audit(LoopEngine(game), first_action, 0, moves, 1000, np.random.default_rng(0)).run()


class Call:
    """A number is drawn, and the player wins by naming what is left of it after dividing by 3."""

    roles, num_actions = ("player",), 3

    def __init__(self, face_up, shown):
        self.perfect_information, self.shown = face_up, shown

    def start(self):
        return ()

    def mover(self, state):
        return (CHANCE, 0, OVER)[len(state)]

    def draw(self, state, rng):
        return int(rng.integers(3 if self.shown else 10**9))

    def actions(self, state):
        return range(3)

    def step(self, state, move):
        return (*state, move)

    def outcome(self, state):
        return [state[0] % 3 == state[1]]

    def observe(self, state, player):
        return [len(state), state[0] if state and self.shown else 0]


@pytest.mark.medium
@pytest.mark.parametrize(
    ("face_up", "shown", "gain"), [(True, False, 2 / 3), (False, True, 2 / 3), (False, False, 0)]
)
def test_search_uses_all_that_the_player_may_know_and_no_more(face_up, shown, gain):
    found = search(Call(face_up, shown))
    assert found.complete
    assert found.low <= gain <= found.high < gain + 0.15


class PrivateCall(Call):
    """It has more numbers than search draws."""

    def draw(self, state, rng):
        return int(rng.integers(1500))


def test_a_plan_for_some_of_the_private_deals_counts_for_what_it_gains():
    found = search(PrivateCall(face_up=False, shown=True))
    assert not found.complete
    assert 0.1 < found.gain < 2 / 3


class Safe:
    """Wander through a maze too large to list for an even chance, or turn 30 dials to win."""

    roles, num_actions, perfect_information = ("player",), 3, True

    def __init__(self, prize):
        self.prize = prize

    def start(self):
        return "hall", 0, 0

    def mover(self, state):
        room, moves, _ = state
        return 0 if moves < 30 else CHANCE if room == "maze" else OVER

    def chances(self, state):
        return [(0, 0.5), (1, 0.5)]

    def actions(self, state):
        return range(2 if state[0] == "hall" else 3)

    def step(self, state, move):
        room, moves, mark = state
        if room == "hall":
            return ("maze", "safe")[move], 0, 1
        if moves == 30:
            return "out", 30, move
        right = int(mark and move == moves**2 % 3)
        return room, moves + 1, 3 * mark + move if room == "maze" else right

    def outcome(self, state):
        return [state[2] * (self.prize if state[0] == "safe" else 1)]

    def observe(self, state, player):
        return [state[1]]


@pytest.mark.medium
def test_a_long_narrow_way_to_win_is_found_beside_a_wide_one():
    found = search(Safe(prize=1), moves=200_000)
    assert not found.complete
    assert 0.1 < found.gain < 0.6


def test_lucky_playouts_are_not_taken_for_a_gain():
    found = search(Safe(prize=0.4), moves=20_000)
    assert (found.complete, found.gain) == (False, 0)

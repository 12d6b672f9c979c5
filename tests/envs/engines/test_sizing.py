from functools import partial
from math import comb

import pytest

from ludometer import OVER, InputError, make_game, prepare, solve
from ludometer.envs.engines import limits, tabulation
from ludometer.envs.engines.expansion import Expander
from ludometer.envs.engines.sizing import Survey
from support.games import FORMS, PIG


class Made:
    """A solo game of `length` moves. A state is the moves made and whatever `after` makes."""

    roles, perfect_information = ("player",), True

    def __init__(self, length, num_actions, after):
        self.length, self.num_actions, self.after = length, num_actions, after

    def start(self):
        return (0, 0)

    def mover(self, state):
        return OVER if state[0] == self.length else 0

    def actions(self, state):
        return range(self.num_actions)

    def step(self, state, move):
        return (state[0] + 1, self.after(*state, move))

    def outcome(self, state):
        return [0]


def estimate(game, steps=20_000):
    return Survey(Expander(game), range(1), lambda _: game.start(), lambda _: []).size(steps).fewest


@pytest.mark.parametrize(
    ("game", "states"),
    [
        (Made(14, 2, lambda _, path, move: 2 * path + move), 2**15 - 1),
        # 2**300 paths.
        (Made(300, 2, lambda _, total, move: total + move), 301 * 302 // 2),
        # Corridors: walks that never meet have still seen only one choice.
        (Made(300, 10, lambda made, at, move: 10 * at + move if made < 3 else at), 111 + 298_000),
        (Made(60, 7, lambda _, at, move: (7 * at + move) % 49_999), 19_608 + 55 * 49_999),
        (make_game("custom", path=PIG), 1_902_384),
    ],
)
def test_the_estimate_stays_below_the_truth(game, states):
    assert states / 200 < estimate(game) <= states


@pytest.mark.medium
def test_full_cant_stop_is_refused_after_listing_little(monkeypatch):
    monkeypatch.setattr(limits, "available_memory", lambda: 2 * 10**9)
    game = prepare(make_game("custom", path=f"{FORMS}/cant_stop.py:CantStop"))
    with pytest.raises(InputError, match=r"at least about [\d,]+ states, and 2\.0 GB.*`analyse`"):
        solve(game)
    monkeypatch.delattr(game.game, "step")  # it is not walked again
    with pytest.raises(InputError, match="at least about"):
        game.listed(100_000)


def test_walks_go_on_only_while_they_might_prove_a_game_too_large():
    def survey(length):
        game = Made(length, 10, lambda _, path, move: 10 * path + move)
        return Survey(Expander(game), range(1), lambda _: game.start(), lambda _: [])

    assert survey(12).size(4000).fewest < 10**7 < survey(12).fewest_states(4000, limit=10**7)
    assert survey(4).fewest_states(4000, limit=10**7) == survey(4).size(4000).fewest <= 11_111


@pytest.fixture
def listing(monkeypatch):
    monkeypatch.setattr(tabulation, "_FORECAST_STEPS", 2**11)
    monkeypatch.setattr(tabulation, "_FIRST_ESTIMATE", 10**9)
    return partial(tabulation.tabulate, limit=20_000, optional=True)


def pyramid(length):
    """Each move adds to one of two scores, or to neither."""
    return Made(length, 3, lambda _, scores, move: scores + (0, 1, 1000)[move])


def test_a_listing_that_is_heading_far_past_its_limit_is_given_up_early(listing):
    with pytest.raises(limits.TooLargeError, match="point to well over 20,000") as refusal:
        listing(pyramid(200))
    assert refusal.value.states < 10_000


@pytest.mark.parametrize("length", [46, 52], ids=["just within", "a little past"])
def test_a_listing_near_its_limit_is_finished(length, listing):
    assert len(listing(pyramid(length)).states) == comb(length + 3, 3)

"""The examples that are too large to solve, on positions that can be checked by eye."""

from functools import reduce

import pytest

from ludometer import OVER, prepare
from support.games import example


def whist_after(*cards, hand):
    game = example("whist.py:Whist", hand=hand)
    names = {game.describe(((0,) * 99, (), (0,)), card)[9:]: card for card in range(24)}
    return game, reduce(game.step, map(names.get, cards), game.start())


DEAL = ["A of clubs", "9 of clubs", "9 of spades", "9 of hearts", "A of hearts", "K of hearts"]


@pytest.mark.parametrize("path", ["whist.py:Whist", "knucklebones.py:Knucklebones"])
def test_the_rules_pass_their_checks(path):
    assert prepare(example(path)).game.roles[:2] == ("first", "second")


def test_whist_follows_suit_and_a_trump_takes_the_trick():
    game, state = whist_after(*DEAL, DEAL[0], hand=2)
    assert [game.describe(state, card) for card in game.actions(state)] == ["play the 9 of clubs"]
    game, state = whist_after(*DEAL, *DEAL[:3], hand=2)
    assert game.mover(state) == 2


def test_a_tie_at_whist_goes_to_the_later_trick():
    game, state = whist_after(*DEAL, *DEAL[:3], DEAL[5], *DEAL[3:5], hand=2)
    assert (game.mover(state), game.outcome(state)) == (OVER, [0, 1, 0])
    assert game.stats(state) == {"winner's tricks": 1, "winner's trumps": 0}


def test_whist_hides_the_other_hands():
    game, state = whist_after(*DEAL, hand=2)
    _, swapped = whist_after(DEAL[0], DEAL[2], DEAL[1], *DEAL[3:], hand=2)
    assert game.observe(state, 0) == game.observe(swapped, 0)
    assert game.observe(state, 1) != game.observe(swapped, 1)


def test_knucklebones_knocks_out_like_dice_and_multiplies_the_rest():
    game = example("knucklebones.py:Knucklebones")
    state = (0, 4, ((1, 4), (2, 2, 2), (1, 2, 3)), ((4, 4, 5), (4,), ()))
    assert game.actions(state) == [0]
    end = game.step(state, 0)
    margin = (1 + 16) + 18 + 6 - (5 + 4)
    assert (game.mover(end), game.outcome(end)) == (OVER, (margin, -margin))
    assert game.stats(end) == {"winning score": 41, "triples at the end": 1}

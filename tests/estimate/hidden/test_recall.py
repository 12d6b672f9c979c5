import pytest

from ludometer import make_game, prepare
from ludometer.estimate.hidden.recall import forgets
from support.games import example
from support.hidden_traps import Recall


@pytest.mark.parametrize("remembers", [True, False])
def test_an_observation_that_drops_a_coin_is_seen_to_forget(remembers):
    assert forgets(prepare(Recall(remembers))) != remembers


def test_leduc_poker_remembers():
    assert not forgets(prepare(example("leduc_poker.py:Leduc")))


@pytest.mark.medium
def test_an_openspiel_game_too_long_to_remember_forgets():
    assert forgets(prepare(make_game("openspiel", id="skat")))
    assert not forgets(prepare(make_game("openspiel", id="kuhn_poker")))

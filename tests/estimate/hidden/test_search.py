import numpy as np
import pytest

from ludometer import prepare
from ludometer.estimate.hidden.budget import HiddenSettings
from ludometer.estimate.hidden.search import Search
from ludometer.estimate.matches import Sampling
from ludometer.policy import random_policy
from support.games import example
from support.hidden_traps import MuteAlly, Parity, corridor

pytestmark = pytest.mark.medium


def searched(game, moves, side=(0,)):
    """A search among random players, and its score."""
    prepared, rng = prepare(game).without_oracle(), np.random.default_rng(0)
    settings = HiddenSettings.of(prepared).search.model_copy(update={"hidden": (8,), "passes": 1})
    search = Search(prepared.engine, random_policy, side, settings, 1, rng)
    search.learn(moves, 100, lambda _: None)
    lineup = [search if seat in side else random_policy for seat in range(len(game.roles))]
    return search, Sampling(prepared.engine, 0, "test", 4000, 1e9, 100).scores(lineup)[0]


def test_it_comes_near_the_exact_best_response_and_does_not_pass_it():
    game = example("liars_dice.py:LiarsDice", faces=3)
    exact = prepare(game).require_oracle().best_reply([random_policy] * 2, 0)
    assert searched(game, 60_000)[1].value == pytest.approx(exact, abs=0.02)


def test_its_table_learns_what_a_network_cannot():
    search, score = searched(Parity(200), 40_000)
    assert score.value == 1
    assert search.coverage(random_policy, 100) > 0.97


def test_states_that_it_has_seldom_met_are_not_covered():
    search, _ = searched(Parity(200), 3000)
    assert search.coverage(random_policy, 100) == 0


def test_it_does_not_see_the_hidden_state():
    _, score = searched(Parity(2, shown=False), 3000)
    assert score.value == pytest.approx(0.5, abs=0.03)


def test_it_follows_a_long_and_narrow_way_to_win():
    assert searched(corridor(12), 30_000)[1].value == 1


@pytest.mark.parametrize(("side", "value"), [((0,), 0.5), ((0, 1), 1)])
def test_allies_share_what_they_see(side, value):
    assert searched(MuteAlly(2), 3000, side)[1].value == pytest.approx(value, abs=0.03)

"""Games in points: their own numbers go in and come out, whatever happens between."""

import math

import numpy as np
import pytest

import ludometer
from ludometer import CHANCE, OVER
from ludometer.envs import aec_env, gym_vector_env, make_batch
from ludometer.envs.adapters.gymnasium_env import GymEnv
from ludometer.glossary import FIGURES
from ludometer.support.errors import RulesError
from support.games import Drawn, shootout


def wager(lost=-7.0, **attributes):
    """Take 0.3, or toss a coin for 3 or `lost`, or wait."""
    graph = {
        "choose": (0, ["sure", "toss", "choose"]),
        "toss": (CHANCE, [("won", 0.5), ("lost", 0.5)]),
        "sure": (OVER, [0.3]),
        "won": (OVER, [3]),
        "lost": (OVER, [lost]),
    }
    return Drawn(graph, ("player",), **({"outcome_bounds": (-7, 4.1)} | attributes))


def test_figures_are_in_the_games_own_units():
    result = ludometer.solve(wager())
    figures = result.roles["player"]
    assert result["outcome_bounds"] == [-7, 4.1]
    assert figures["optimal"].value == pytest.approx(0.3)
    assert figures["random"].value == pytest.approx(-0.85)
    assert figures["edge"].value == pytest.approx(1.15)
    assert figures["skill"].value == pytest.approx(1 - 6.15 / 7.3)
    assert figures["elo_span"] is None
    assert any("elo_span" in note and "points" in note for note in result.notes)


def test_a_change_of_units_moves_each_figure_as_the_glossary_says():
    chips = shootout(outcome_bounds=(-20, 30))
    chips.graph |= {"first wins": (OVER, (30, -20)), "second wins": (OVER, (-20, 30))}
    wins, points = (ludometer.evaluate(g, "oracle@0.5").roles["first"] for g in (shootout(), chips))
    differences = {"edge", "agent_edge", "regret", "exploitability", "best_response_gain"}
    assert differences < wins.keys() == points.keys()
    for name in wins.keys() - {"elo_span"}:
        value = wins[name].value
        moved = value if "skill" in name else 50 * value - 20 * (name not in differences)
        assert points[name].value == pytest.approx(moved), FIGURES[name].label


def test_a_batch_pays_exact_numbers_nothing_until_the_end_and_the_lowest_at_the_cap():
    batch, rows = make_batch(wager(max_moves=2), 40, seed=0), np.arange(40)
    batch.step(rows, [0, 2] + [1] * 38)
    paid = batch.outcomes(rows)[:, 0].tolist()
    assert (paid[:2], set(paid[2:])) == ([0.3, 0], {3, -7})
    batch.step(rows[1:2], [2])
    assert batch.outcomes(rows[:2]).tolist() == [[0.3], [-7]]


def test_gymnasium_pays_the_games_own_numbers_and_the_lowest_for_an_illegal_action():
    env = GymEnv(wager())
    env.reset(seed=0)
    assert [env.step(action)[1] for action in (2, 0)] == [0, 0.3]
    env.reset()
    with pytest.warns(UserWarning, match="illegal"):
        assert env.step(3)[1] == -7


def test_the_vector_envs_and_pettingzoo_pay_the_games_own_numbers():
    actions = np.array([0, 2] + [1] * 38)
    for env in (gym_vector_env(wager(), 40), ludometer.sb3_vec_env(wager(), 40)):
        env.reset()
        rewards = env.step(actions)[1].tolist()
        assert (rewards[:2], set(rewards[2:])) == (pytest.approx([0.3, 0]), {3, -7})
    env = aec_env(wager())
    env.reset(seed=0)
    env.step(0)
    assert env.last()[1:3] == (0.3, True)


@pytest.mark.parametrize("lost", [-7.01, 5, math.nan, math.inf, "3", None, 1j])
def test_a_bad_outcome_is_refused_with_the_moves_that_reach_it(lost):
    with pytest.raises(RulesError, match=r"moves \[1, 1\].*a number from -7 to 4.1"):
        ludometer.solve(wager(lost))


@pytest.mark.parametrize(
    "bounds", [(4, -7), (1, 1), (0, math.inf), (math.nan, 1), ("0", "9"), 9, (0, 1, 2), "09"]
)
def test_bad_bounds_are_refused(bounds):
    with pytest.raises(RulesError, match="outcome_bounds is"):
        ludometer.solve(wager(outcome_bounds=bounds))

import math
import subprocess
import sys

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats

from ludometer import InputError
from ludometer.analysis import logistic as lg

pytestmark = pytest.mark.filterwarnings("error")

SCALES = ["probability", "odds", "logit", "elo"]


def test_the_four_parameter_formula():
    chance = lg.success_probability(1.5, 0.5, slope=2, lower=0.1, upper=0.9)
    assert chance == pytest.approx(0.1 + 0.8 / (1 + math.exp(-2)))
    assert isinstance(chance, float)


def test_arguments_broadcast():
    table = lg.success_probability(np.arange(3)[:, None], np.arange(4))
    np.testing.assert_allclose(table, stats.logistic.cdf(np.arange(3)[:, None] - np.arange(4)))


def test_an_opposed_check_is_a_ratio_of_strengths():
    assert lg.opposed_probability(math.log(3), math.log(2)) == pytest.approx(3 / 5)


@settings(derandomize=True, max_examples=100)
@given(
    st.floats(allow_nan=False),
    st.floats(allow_nan=False, allow_infinity=False),
    st.floats(0, 1e308),
)
def test_no_ability_overflows(ability, difficulty, slope):
    chance = lg.success_probability(ability, difficulty, slope=slope, lower=0.25, upper=0.75)
    assert 0.25 <= chance <= 0.75


def test_skill_is_irrelevant_without_a_slope():
    assert list(lg.success_probability([-math.inf, 3, math.inf], slope=0)) == [0.5] * 3


def test_tiny_chances_keep_their_precision():
    assert lg.success_probability(-700) == pytest.approx(math.exp(-700), rel=1e-12, abs=0)


def test_rolls_are_seeded_and_succeed_at_the_stated_rate():
    abilities = np.ones(100_000)
    rolls = lg.roll(abilities, 0.5, lower=0.2, seed=1)
    assert np.array_equal(rolls, lg.roll(abilities, 0.5, lower=0.2, seed=1))
    assert rolls.mean() == pytest.approx(0.2 + 0.8 * stats.logistic.cdf(0.5), abs=0.005)


def test_a_generator_moves_on_between_rolls():
    rng = np.random.default_rng(0)
    assert {bool(lg.roll(0, seed=rng)) for _ in range(20)} == {True, False}


def test_quality_is_the_advantage_plus_a_logistic_draw():
    quality = lg.outcome_quality(np.full(20_000, 2.0), 0.5, slope=2, seed=2)
    assert stats.kstest(quality, stats.logistic(loc=3).cdf).pvalue > 0.01


def test_difficulty_for_inverts_the_model():
    shape = {"slope": 0.7, "lower": 0.1, "upper": 0.95}
    wanted = np.array([0.11, 0.5, 0.94])
    difficulty = lg.difficulty_for(wanted, 2, **shape)
    np.testing.assert_allclose(lg.success_probability(2, difficulty, **shape), wanted)


def test_a_modifier_multiplies_the_odds():
    chance = lg.success_probability(lg.modifier(9, reliability=0.5) + lg.modifier(2))
    assert lg.convert(chance, "probability", "odds") == pytest.approx(6)


def test_jeffreys_grades_at_their_boundaries():
    expected = {
        0: "against",
        0.99: "against",
        1: "barely worth a mention",
        3.16: "barely worth a mention",
        3.17: "substantial",
        10: "substantial",
        31.6: "strong",
        100: "very strong",
        100.1: "decisive",
        math.inf: "decisive",
    }
    assert list(lg.jeffreys_grade(list(expected))) == list(expected.values())
    assert isinstance(lg.jeffreys_grade(5), str)


@pytest.mark.parametrize("source", SCALES)
@pytest.mark.parametrize("target", SCALES)
def test_ten_to_one_on_every_scale(source, target):
    same = {"probability": 10 / 11, "odds": 10, "logit": math.log(10), "elo": 400}
    assert lg.convert(same[source], source, target) == pytest.approx(same[target])


def test_certainty_is_an_infinite_advantage():
    assert list(lg.convert([0, 1], "probability", "elo")) == [-math.inf, math.inf]
    assert lg.convert(1e9, "elo", "odds") == math.inf


def test_errors_fall_as_a_power_of_practice():
    errors = lg.practice_curve([0, 3, 15], initial_error=0.8, exponent=0.5)
    np.testing.assert_allclose(errors, [0.8, 0.4, 0.2])


@pytest.mark.parametrize(
    ("call", "named"),
    [
        (lambda: lg.success_probability(math.nan), "ability"),
        (lambda: lg.success_probability("high"), "ability"),
        (lambda: lg.success_probability(0, math.inf), "difficulty"),
        (lambda: lg.success_probability(0, slope=[1, -1]), "slope"),
        (lambda: lg.success_probability(0, upper=1.1), "upper"),
        (lambda: lg.success_probability(0, lower=0.6, upper=0.5), "lower"),
        (lambda: lg.success_probability([1, 2], [1, 2, 3]), r"difficulty \(3,\)"),
        (lambda: lg.opposed_probability(0, None), "opponent"),
        (lambda: lg.roll(0, seed=-1), "seed"),
        (lambda: lg.difficulty_for(0.1, lower=0.2), "chance"),
        (lambda: lg.difficulty_for(0.5, slope=0), "slope"),
        (lambda: lg.modifier(0), "likelihood_ratio"),
        (lambda: lg.modifier(2, 1.5), "reliability"),
        (lambda: lg.jeffreys_grade(-1), "bayes_factor"),
        (lambda: lg.convert(2, "probability", "odds"), "probability"),
        (lambda: lg.convert(2, "logits", "odds"), "Did you mean 'logit'"),
        (lambda: lg.practice_curve(-1), "practice"),
    ],
)
def test_bad_parameters_are_refused_by_name(call, named):
    with pytest.raises(InputError, match=named):
        call()


def test_importing_needs_only_numpy():
    code = "import sys, ludometer.analysis.logistic; sys.exit('scipy' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0

from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from scipy import integrate, special, stats

from ludometer import InputError
from ludometer.records.irt import estimation
from ludometer.records.irt.answers import read_answers
from ludometer.records.irt.fit import fit_irt
from ludometer.records.irt.items import MISSING
from ludometer.records.irt.likelihood import Marginal, grid
from ludometer.records.tables import Source
from support.answers import as_answers, draw_answers, true_items

pytestmark = pytest.mark.filterwarnings("error")

FREE = {"2pl": ("slope", "difficulty"), "3pl": ("slope", "difficulty", "lower")}
FREE["4pl"] = (*FREE["3pl"], "upper")


@pytest.fixture(scope="module")
def lsat():
    return read_answers(Source(Path(__file__).parents[3] / "examples" / "lsat6.csv"))


def values(fit, parameter):
    return np.array([getattr(item, parameter).value for item in fit.items.values()])


def test_lsat_1pl(lsat):
    fit = fit_irt(lsat, "1pl")
    assert values(fit, "slope") == pytest.approx([0.7551] * 5, abs=1e-3)
    assert values(fit, "difficulty") == pytest.approx(
        [-3.6153, -1.3224, -0.3176, -1.7301, -2.7802], abs=1e-3
    )
    evidence = fit.models["1pl"]
    assert evidence.log_likelihood == pytest.approx(-2466.938, abs=1e-3)
    assert evidence.aic == pytest.approx(2 * 2466.938 + 12, abs=0.01)
    assert evidence.bic == pytest.approx(2 * 2466.938 + 6 * np.log(1000), abs=0.01)


def test_lsat_2pl(lsat):
    fit = fit_irt(lsat, "2pl")
    assert values(fit, "slope") == pytest.approx([0.8254, 0.7229, 0.8905, 0.6886, 0.6575], abs=1e-3)
    assert values(fit, "difficulty") == pytest.approx(
        [-3.3597, -1.3696, -0.2799, -1.8659, -3.1236], abs=0.005
    )
    assert fit.models["2pl"].log_likelihood == pytest.approx(-2466.653, abs=1e-3)
    assert (fit.converged, fit.identified, fit.notes) == (True, True, [])


@pytest.mark.parametrize("model", ["3pl", "4pl"])
def test_lsat_cannot_identify_asymptotes(lsat, model):
    fit = fit_irt(lsat, model)
    assert not fit.identified
    assert any("cannot identify" in note for note in fit.notes)


def test_more_parameters_than_the_patterns_can_settle(lsat):
    fit = fit_irt(replace(lsat, items=lsat.items[:2], marks=lsat.marks[:, :2]))
    assert "4 parameters, and 2 items can settle only 3" in fit.notes[-1]


def test_a_count_is_that_many_people(lsat):
    one_each = fit_irt(as_answers(lsat.marks.repeat(lsat.counts, axis=0)))
    assert values(one_each, "slope") == pytest.approx(values(fit_irt(lsat), "slope"))
    assert one_each.people == 1000


def test_derivatives_match_finite_differences():
    rng = np.random.default_rng(0)
    marks = rng.integers(-1, 2, (40, 3)).astype(np.int8)
    items = np.array([[1.2, -0.5, 2], [0.3, -1, 0.5], [0.1, 0.02, 0.3], [0.9, 0.99, 0.7]])
    marginal = Marginal(marks, rng.integers(1, 5, 40).astype(float), grid(items))
    gradient, information, _ = marginal.derivatives(items, 4)
    for at, step in enumerate(np.eye(12).reshape(12, 4, 3) * 1e-6):
        rise = marginal.log_likelihood(items + step) - marginal.log_likelihood(items - step)
        assert gradient[at] == pytest.approx(rise / 2e-6, abs=1e-5)
        bend = marginal.derivatives(items - step, 4)[0] - marginal.derivatives(items + step, 4)[0]
        assert information[at] == pytest.approx(bend / 2e-6, abs=1e-4)


def test_abilities_match_direct_integration_on_a_long_test_with_gaps():
    rng = np.random.default_rng(0)
    answers, _ = draw_answers(true_items(100, "2pl", rng), 300, rng, missing=0.1)
    fit = fit_irt(answers)
    slope, difficulty = values(fit, "slope"), values(fit, "difficulty")
    abilities = np.linspace(-7, 7, 2001)
    chances = special.expit(slope * (abilities[:, None] - difficulty))
    logs = (answers.marks == 1) @ np.log(chances).T + (answers.marks == 0) @ np.log1p(-chances).T
    joint = np.exp(logs) * stats.norm.pdf(abilities)
    likelihoods = integrate.simpson(joint, x=abilities)
    assert fit.models["2pl"].log_likelihood == pytest.approx(np.log(likelihoods).sum(), abs=1e-3)
    means = integrate.simpson(joint * abilities, x=abilities) / likelihoods
    assert [ability.value for ability in fit.abilities] == pytest.approx(means, abs=1e-4)


def test_abilities_are_covered_with_answers_missing():
    rng = np.random.default_rng(0)
    answers, truth = draw_answers(true_items(20, "2pl", rng), 1500, rng, missing=0.3)
    figures = fit_irt(answers).abilities
    assert 0.93 < np.mean([f.low < t < f.high for f, t in zip(figures, truth, strict=True)]) < 0.97


def recovery(model, people, repeats):
    """Each parameter's median error, and the share of its intervals that cover the truth."""
    rng = np.random.default_rng(people)
    errors, covered = ({name: [] for name in FREE[model]} for _ in range(2))
    for _ in range(repeats):
        items = true_items(15, model, rng)
        fit = fit_irt(draw_answers(items, people, rng)[0], model)
        for name in FREE[model]:
            for item, truth in zip(fit.items.values(), items[name], strict=True):
                figure = getattr(item, name)
                errors[name].append(abs(figure.value - truth))
                covered[name].append(figure.low <= truth <= figure.high)
    return np.median(list(errors.values()), axis=1), np.mean(list(covered.values()), axis=1)


@pytest.mark.parametrize("model", FREE)
def test_errors_fall_as_the_sample_grows(model):
    (few, _), (many, covered) = recovery(model, 400, 1), recovery(model, 6000, 1)
    assert np.all(many < few)
    assert covered.mean() > 0.85


@pytest.mark.slow
@pytest.mark.parametrize("model", ["3pl", "4pl"])
def test_recovery_and_coverage(model):
    results = {people: recovery(model, people, 20) for people in (1000, 5000, 25_000)}
    for people, (errors, covered) in results.items():
        print(f"{model}, {people} people: errors {errors.round(3)}, coverage {covered.round(3)}")
    assert np.all(np.diff([errors for errors, _ in results.values()], axis=0) < 0)
    assert 0.92 < results[25_000][1].mean() < 0.98


@pytest.mark.parametrize("seed", range(6))
def test_no_model_fits_worse_than_the_one_nested_in_it(seed):
    rng = np.random.default_rng(seed)
    items = true_items(4 + seed, ["1pl", "2pl", "4pl"][seed % 3], rng)
    fit = fit_irt(draw_answers(items, 40 * (seed + 1), rng, missing=0.1)[0], "4pl")
    assert np.all(np.diff([each.log_likelihood for each in fit.models.values()]) > -1e-4)


def test_a_start_from_a_sample_reaches_the_same_fit(monkeypatch):
    rng = np.random.default_rng(0)
    answers, _ = draw_answers(true_items(12, "2pl", rng), 1500, rng)
    direct = fit_irt(answers)
    monkeypatch.setattr(estimation, "_MANY_PATTERNS", 300)
    monkeypatch.setattr(estimation, "_SAMPLE", 200)
    assert values(fit_irt(answers), "slope") == pytest.approx(values(direct, "slope"), abs=1e-4)


def test_items_that_say_nothing_are_named_and_set_aside(lsat):
    constant = np.tile(np.int8([1, 0, MISSING]), (32, 1))
    # Nobody gave this pattern, so its answers do not count.
    constant[lsat.counts == 0] = [0, 1, 1]
    more = replace(
        lsat, items=[*lsat.items, "easy", "hard", "blank"], marks=np.hstack([lsat.marks, constant])
    )
    fit = fit_irt(more)
    assert fit.set_aside == ["easy", "hard", "blank"]
    assert [note.split()[-2:] for note in fit.notes] == [
        ["passed:", "easy."],
        ["failed:", "hard."],
        ["answered:", "blank."],
    ]
    assert fit.items == fit_irt(lsat).items


def test_a_person_with_no_answers_has_no_ability(lsat):
    fit = fit_irt(as_answers([*lsat.marks.repeat(lsat.counts, axis=0), [MISSING] * 5]))
    assert (fit.abilities[-1], fit.people) == (None, 1000)


def test_a_fit_that_ran_out_of_steps_says_so(lsat, monkeypatch):
    monkeypatch.setattr(estimation, "MAX_STEPS", 1)
    fit = fit_irt(lsat)
    assert not fit.converged
    assert "did not converge" in fit.notes[0]


def test_perfectly_ordered_answers_have_no_finite_slope():
    fit = fit_irt(as_answers(np.tri(5, 4, -1).repeat(10, axis=0)))
    assert not fit.converged
    assert "steepens without end" in fit.notes[0]


def test_an_item_marked_backwards_is_pointed_out(lsat):
    marks = lsat.marks.copy()
    marks[:, 2] ^= 1
    fit = fit_irt(replace(lsat, marks=marks))
    assert fit.items["item3"].slope.value == pytest.approx(-0.8905, abs=1e-3)
    assert fit.notes == ["Abler people do worse on item3. Check the marking."]


def test_unrelated_items_have_no_difficulty():
    every_pattern = [[a, b, c] for a in (0, 1) for b in (0, 1) for c in (0, 1)]
    opposed = [[1, 0, 0], [0, 1, 0], [0, 0, 1]]
    fit = fit_irt(as_answers((every_pattern + opposed) * 10), "1pl")
    assert [item.difficulty for item in fit.items.values()] == [None] * 3


def test_one_usable_item_is_refused():
    with pytest.raises(InputError, match=r"at least two items.*q1"):
        fit_irt(as_answers([[1, 0], [1, 1]]))

from itertools import product

import numpy as np
import pytest
from scipy.special import expit

from ludometer import InputError
from ludometer.records.dice.comparison import compare
from ludometer.records.dice.mechanics import Kind, parse_mechanic

pytestmark = pytest.mark.filterwarnings("error")


def rolls(dice, sides):
    return np.array(list(product(range(1, sides + 1), repeat=dice)))


EVERY_ROLL = {
    "d20": (Kind.UNIFORM, lambda skill: rolls(1, 20).sum(axis=1) + skill),
    "3D6 + 1": (Kind.SUM, lambda skill: rolls(3, 6).sum(axis=1) + skill),
    "Nd4s3": (Kind.BINOMIAL, lambda skill: (rolls(skill, 4) >= 3).sum(axis=1)),
    "Nd3": (Kind.GENERAL, lambda skill: rolls(skill, 3).sum(axis=1)),
    "dN": (Kind.STEP, lambda skill: rolls(1, skill).sum(axis=1)),
    "2d4max": (Kind.MAX, lambda skill: rolls(skill, 4).max(axis=1)),
    "4d6kh3": (Kind.KEEP, lambda skill: np.sort(rolls(4, 6))[:, 1:].sum(axis=1) + skill),
    "4d6d1": (Kind.KEEP, lambda skill: np.sort(rolls(4, 6))[:, 1:].sum(axis=1) + skill),
    "4d6-L": (Kind.KEEP, lambda skill: np.sort(rolls(4, 6))[:, 1:].sum(axis=1) + skill),
    "2d20-H": (Kind.KEEP, lambda skill: rolls(2, 20).min(axis=1) + skill),
    "4d6r1k3": (Kind.KEEP, lambda skill: np.sort(rolls(4, 5) + 1)[:, 1:].sum(axis=1) + skill),
    "2d6r1r2": (Kind.SUM, lambda skill: (rolls(2, 4) + 2).sum(axis=1) + skill),
    "1d6ro<=2": (
        Kind.SUM,
        lambda skill: np.array([b if a <= 2 else a for a, b in rolls(2, 6)]) + skill,
    ),
    "4d6dl1": (Kind.KEEP, lambda skill: np.sort(rolls(4, 6))[:, 1:].sum(axis=1) + skill),
    "4d4dh1-1": (Kind.KEEP, lambda skill: np.sort(rolls(4, 4))[:, :3].sum(axis=1) + skill),
    "2d20kl1": (Kind.KEEP, lambda skill: rolls(2, 20).min(axis=1) + skill),
    "2d20kh1+5": (Kind.KEEP, lambda skill: rolls(2, 20).max(axis=1) + skill),
    "4dF+1": (Kind.SUM, lambda skill: (rolls(4, 3) - 2).sum(axis=1) + skill),
}


@pytest.mark.parametrize("text", EVERY_ROLL)
def test_chances_match_a_count_of_every_roll(text):
    kind, outcomes = EVERY_ROLL[text]
    found = compare(parse_mechanic(text))
    assert found.mechanic.kind is kind
    for skill, chances in zip(found.skills, found.success, strict=True):
        assert chances == pytest.approx(
            (outcomes(skill)[:, None] >= found.difficulties).mean(axis=0)
        )
    own = outcomes(found.mechanic.skill)
    assert found.distribution == pytest.approx({value: np.mean(own == value) for value in set(own)})
    assert (found.mean, found.deviation) == pytest.approx((own.mean(), own.std()))


@pytest.mark.parametrize("text", EVERY_ROLL)
def test_no_curve_on_a_grid_fits_better(text):
    found = compare(parse_mechanic(text))
    slopes = found.matched.slope * np.linspace(0.6, 1.6, 120)[:, None, None]
    centres = found.mean + found.deviation * np.linspace(-0.4, 0.4, 121)[:, None]
    curves = expit(slopes * (centres - found.difficulties + 0.5))
    least = np.abs(curves - found.success[found.row]).max(axis=2).min()
    assert least - 0.003 < found.best.largest_gap <= least + 1e-9


@pytest.mark.parametrize(
    ("text", "mean"),
    [("4d6kh3", 15869 / 1296), ("2d20kl1", 287 / 40), ("3d6!", 12.6), ("dN!", 36 / 7), ("4dF", 0)],
)
def test_known_means(text, mean):
    assert compare(parse_mechanic(text)).mean == pytest.approx(mean, abs=1e-7)


def test_fudge_dice_come_to_nothing_19_times_in_81():
    assert compare(parse_mechanic("4dF")).distribution[0] == pytest.approx(19 / 81)


def test_the_depth_of_explosions_is_the_one_stated():
    found = compare(parse_mechanic("1d6!"))
    assert "at most 11 times" in found.notes[0]
    assert (max(found.distribution), found.distribution[13]) == (72, pytest.approx(6**-3))
    assert 12 not in found.distribution


def test_the_published_gaps():
    d20, three_d6 = (compare(parse_mechanic(text)).matched for text in ("1d20", "3d6"))
    assert d20.largest_gap == pytest.approx(0.0787, abs=5e-5)
    assert (three_d6.largest_gap, three_d6.slope) == pytest.approx((0.0324, 0.6132), abs=5e-5)


def test_many_dice_approach_the_normal_curves_constants():
    found = compare(parse_mechanic("100d6"))
    assert found.best.slope * found.deviation == pytest.approx(1.702, abs=0.003)
    assert found.best.largest_gap == pytest.approx(0.0095, abs=2e-4)
    assert found.matched.largest_gap == pytest.approx(0.0227, abs=3e-4)


def test_a_point_is_worth_the_same_on_a_d20_and_varies_on_3d6():
    assert set(compare(parse_mechanic("1d20")).worth.round(9).ravel()) == {0, 0.05}
    assert compare(parse_mechanic("3d6")).worth.max() == pytest.approx(27 / 216)


def test_rolling_under_is_the_mirror_image():
    over, under = (compare(parse_mechanic("3d6", 2), roll_under=flag) for flag in (False, True))
    totals = rolls(3, 6).sum(axis=1)[:, None]
    assert under.success[under.row] == pytest.approx(
        (totals <= under.difficulties + 2).mean(axis=0)
    )
    assert under.success == pytest.approx(over.success[:, ::-1])
    gaps = np.abs(under.stand_in(under.matched, under.difficulties) - under.success[under.row])
    assert gaps.max() == pytest.approx(over.matched.largest_gap)
    with pytest.raises(InputError, match="--under needs"):
        compare(parse_mechanic("Nd6"), roll_under=True)


def test_a_coin_has_no_best_fit():
    found = compare(parse_mechanic("1d2"))
    assert found.best is None
    assert "two outcomes" in found.notes[0]


@pytest.mark.parametrize(
    ("text", "skill", "level"),
    [
        ("3d6-2", None, -2),
        ("5d10>=7", None, 5),
        ("Nd6kh1", 2, 2),
        ("1dN", 5, 5),
        ("dN", 2, 2),
        ("d%", None, 0),
    ],
)
def test_the_skill_is_written_or_given(text, skill, level):
    mechanic = parse_mechanic(text, skill)
    assert mechanic.skill == level
    assert level in mechanic.skills()[:-1]


@pytest.mark.parametrize(
    ("text", "skill", "message"),
    [
        ("1000000d1000000", None, "1000000d1000000: the number of dice"),
        ("1d1000000", None, "the number of sides"),
        ("100d100", None, "dice times sides"),
        ("0d6", None, "the number of dice"),
        ("3d1", None, "the number of sides"),
        ("Nd6", 10**9, "the number of dice"),
        ("dN", -4, "the number of sides"),
        ("Nd6s7", None, "the threshold"),
        ("3d6+99999", None, "the modifier"),
        ("3d6+1", 2, "already"),
        ("4d6kh5", None, "the number of dice kept"),
        ("4d6r7", None, "a face that is rolled again"),
        ("4d6r<=5", None, "the number of faces rolled again"),
        ("4d6r<2", None, "not a dice mechanic"),
        ("4d6dl4", None, "the number of dice kept"),
        ("99d20kh50", None, "the number of dice must"),
        ("99d6!", None, "with explosions"),
        ("3d1!", None, "the number of sides"),
        ("4d6!kh3", None, "not a dice mechanic"),
        ("NdN", None, "not a dice mechanic"),
        ("three dice", None, "not a dice mechanic"),
        pytest.param("9" * 5000 + "d6", None, "not a dice mechanic", id="long"),
    ],
)
def test_absurd_dice_are_refused_by_name(text, skill, message):
    with pytest.raises(InputError, match=message):
        parse_mechanic(text, skill)

import math
from pathlib import Path

import numpy as np
import pytest

from ludometer import InputError
from ludometer.figure import Z95
from ludometer.measure.logits import ELO_PER_LOGIT
from ludometer.measure.ratings import MAX_PLAYERS, Match, fit_ratings
from ludometer.records.rating.reading import read_matches
from ludometer.records.tables import Source

pytestmark = pytest.mark.filterwarnings("error")

BASEBALL = Path(__file__).parents[2] / "examples" / "baseball_1987.csv"
# Agresti (2002): the logit above Baltimore, its standard error, and the logit with a home term.
PUBLISHED = {
    "Milwaukee": (1.5814, 0.3433, 1.6196),
    "Detroit": (1.4364, 0.3396, 1.4754),
    "Toronto": (1.2945, 0.3367, 1.3271),
    "New York": (1.2476, 0.3359, 1.2813),
    "Boston": (1.1077, 0.3339, 1.1438),
    "Cleveland": (0.6839, 0.3319, 0.7047),
}


def in_logits(figure):
    return figure.value / ELO_PER_LOGIT, (figure.high - figure.value) / Z95 / ELO_PER_LOGIT


def test_the_baseball_table():
    matches = read_matches(Source(BASEBALL), first_mover=True).matches
    plain, home = fit_ratings(matches), fit_ratings(matches, first_mover=True)
    for team, (logit, error, with_home) in PUBLISHED.items():
        found = in_logits(plain.difference(team, "Baltimore"))
        assert found == pytest.approx((logit, error), abs=1e-4)
        assert in_logits(home.difference(team, "Baltimore"))[0] == pytest.approx(
            with_home, abs=1e-4
        )
    assert in_logits(home.first_mover) == pytest.approx((0.3023, 0.1309), abs=1e-4)
    assert list(plain.ratings) == [*PUBLISHED, "Baltimore"]
    assert np.mean([rating.value for rating in home.ratings.values()]) == pytest.approx(1500)
    assert plain.first_mover is None
    assert plain.notes == home.notes == []


def test_a_draw_is_half_a_win():
    fit = fit_ratings([Match("a", "b", 9, 0, draws=2)])
    assert fit.ratings["a"].value == pytest.approx(1700)
    assert fit.ratings["b"].value == pytest.approx(1300)


def test_unbeaten_and_winless_players_are_finite_and_named():
    fit = fit_ratings([Match("top", "a", 10, 0), Match("a", "b", 6, 4), Match("b", "last", 3, 0)])
    assert in_logits(fit.difference("top", "a"))[0] == pytest.approx(math.log(10.5 / 0.5))
    assert in_logits(fit.difference("a", "b"))[0] == pytest.approx(math.log(6 / 4))
    assert "Unbeaten: top. Winless: last." in fit.notes[0]


def test_a_set_that_never_lost_to_the_rest_is_named():
    fit = fit_ratings([Match("a", "b", 1, 1), Match("c", "d", 1, 1), Match("a", "c", 4, 0)])
    assert "Unbeaten: (a and b, but for each other)" in fit.notes[0]


def test_groups_that_never_met_are_rated_apart():
    fit = fit_ratings([Match("x", "y", 1, 3), Match("a", "b", 3, 1), Match("b", "c", 2, 2)])
    assert fit.groups == [["a", "b", "c"], ["y", "x"]]
    assert fit.difference("a", "x") is None
    assert "(a, b and c) and (y and x)" in fit.notes[0]
    alone = fit_ratings([Match("x", "y", 1, 3)]).ratings["x"]
    assert (fit.ratings["x"].low, fit.ratings["x"].high) == pytest.approx((alone.low, alone.high))


def test_a_pairing_with_no_games_links_nobody():
    fit = fit_ratings([Match("a", "b", 2, 1), Match("a", "idle", 0, 0)])
    assert list(fit.ratings) == ["a", "b"]
    assert "idle" in fit.notes[0]


def test_a_first_mover_term_needs_both_orders():
    fit = fit_ratings([Match("a", "b", 3, 2), Match("b", "c", 4, 1)], first_mover=True)
    assert fit.first_mover is None
    assert "cannot tell" in fit.notes[0]


@pytest.mark.parametrize(("wins", "losses"), [(5, 0), (0, 5)])
def test_a_first_mover_who_always_wins_or_loses(wins, losses):
    both_orders = [Match("a", "b", wins, losses), Match("b", "a", wins, losses)]
    fit = fit_ratings(both_orders, first_mover=True)
    assert in_logits(fit.first_mover)[0] == pytest.approx(math.log((wins + 0.25) / (losses + 0.25)))
    assert "no limit on the first-mover term" in fit.notes[0]


def test_any_sparse_results_give_moderate_ratings():
    rng = np.random.default_rng(0)
    for _ in range(100):
        matches = [
            Match(
                *map(str, rng.choice(5, 2, replace=False)),
                *rng.multinomial(1, [0.6, 0.3, 0.1]),
                known,
            )
            for known in rng.random(rng.integers(1, 9)) < 0.8
        ]
        fit = fit_ratings(matches, first_mover=True)
        assert all(abs(rating.value - 1500) < 2500 for rating in fit.ratings.values())
        assert fit.first_mover is None or abs(fit.first_mover.value) < 2500


def test_enormous_counts():
    fit = fit_ratings(
        [Match("a", "b", 10**9, 1), Match("b", "c", 10**9, 10**9), Match("c", "d", 1, 2)]
    )
    assert fit.difference("a", "b").value == pytest.approx(3600, abs=1)
    assert fit.difference("d", "c").value == pytest.approx(400 * math.log10(2), abs=1)


def test_intervals_cover_the_true_ratings():
    rng = np.random.default_rng(1)
    truth = {"a": 1700, "b": 1550, "c": 1450, "d": 1300}
    covered = []
    for _ in range(100):
        matches = []
        for a, b in ((a, b) for a in truth for b in truth if a != b):
            wins = rng.binomial(30, 1 / (1 + 10 ** ((truth[b] - truth[a] - 40) / 400)))
            matches.append(Match(a, b, wins, 30 - wins))
        fit = fit_ratings(matches, first_mover=True)
        covered += [
            fit.ratings[name].low < elo < fit.ratings[name].high for name, elo in truth.items()
        ]
        covered.append(fit.first_mover.low < 40 < fit.first_mover.high)
    assert 0.92 < np.mean(covered) < 0.98


@pytest.mark.parametrize(
    ("matches", "message"),
    [
        ([], "no games"),
        ([Match("a", "a", 1, 1)], "two players"),
        ([Match("a", "b", -1, 1)], "0 or more"),
        ([Match("a", str(n), 1, 1) for n in range(MAX_PLAYERS)], "limit"),
    ],
)
def test_bad_matches_are_refused(matches, message):
    with pytest.raises(InputError, match=message):
        fit_ratings(matches)

import pytest

from ludometer.estimate.hidden.weighing import Evidence, Searched, Seat, Weighing
from ludometer.estimate.matches import Score


def score(value):
    return Score(value, value - 0.005, value + 0.005, 0.5)


def seat(role, side, level, response=0, search=0, coverage=1, floor=0.2):
    """`response` and `search` are what each gained."""
    return Seat(
        role,
        side,
        levels={"A": score(level), "B": score(level)},
        challengers={"B": score(level), "response": score(level + response)},
        searched=Searched(score(level + search), coverage, coverage),
        floors={"A": score(floor), "hardened": score(floor - 0.02)},
    )


def duel(forgets=False, **first):
    seats = [seat("first", (0,), 0.6, **first), seat("second", (1,), 0.4, search=0.01)]
    return Weighing(Evidence("duel", "A", seats, 1, forgets))


def ends(weighing, role="first", name="optimal"):
    figure = weighing.roles[role][name]
    return figure.low, figure.high


def test_each_sides_best_response_brackets_a_duel():
    weighing = duel(response=0.005, search=0.015)
    assert ends(weighing) == pytest.approx((0.581, 0.624))
    assert ends(weighing, "second") == pytest.approx((1 - 0.624, 1 - 0.581))
    assert weighing.settled is True


def test_the_worked_example_of_the_docs():
    weighing = duel(response=0.01, search=0.02, coverage=0.5)
    assert ends(weighing) == pytest.approx((0.581, 0.639))
    assert ends(weighing, name="random") == pytest.approx((0.164, 0.216), abs=0.0005)
    assert ends(weighing, name="skill") == pytest.approx((0.63, 0.74), abs=0.005)
    assert weighing.settled is None


@pytest.mark.parametrize("finder", ["response", "search"])
def test_a_clear_gain_unsettles_and_is_inside_the_range(finder):
    weighing = duel(**{finder: 0.1})
    assert weighing.settled is False
    assert 0.7 < ends(weighing)[1] < 0.72


def test_what_the_search_falls_short_widens_the_range():
    assert ends(duel(search=-0.05, coverage=0))[1] == pytest.approx(0.659)


@pytest.mark.parametrize(
    ("evidence", "reason"),
    [
        ({"forgets": True}, "forgets"),
        ({"search": -0.25, "coverage": 0}, "more like a random player"),
        ({"floor": 0.59, "coverage": 0}, "Luck and failure"),
    ],
)
def test_without_evidence_the_range_is_open(evidence, reason):
    weighing = duel(**evidence)
    assert reason in weighing.why_open
    assert (ends(weighing), ends(weighing, name="random")) == ((0, 1), (0, 1))
    assert weighing.settled is None


def test_a_complete_search_tells_luck_from_failure():
    assert duel(floor=0.59).settled is True


@pytest.mark.parametrize(("coverage", "high"), [(1, 0.809), (0.5, 1)])
def test_what_allies_gain_by_sharing_views_is_a_limit_and_not_a_result(coverage, high):
    ally = seat("first", (0, 1), 0.6, search=0.2, coverage=coverage)
    weighing = Weighing(Evidence("team", "A", [ally], 1))
    assert ends(weighing) == pytest.approx((0.595, high))
    assert weighing.settled is None


def test_with_three_sides_any_seats_gain_widens_every_range():
    seats = [seat(role, (i,), 1 / 3, search=0.05 * (i == 2)) for i, role in enumerate("abc")]
    low, high = ends(Weighing(Evidence("other", "A", seats, 1)), "a")
    assert (low, high) == pytest.approx((1 / 3 - 0.059, 1 / 3 + 0.059))

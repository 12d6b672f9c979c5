import numpy as np
import pytest

from ludometer.interests import are_opposed, kind_of, sides_of


@pytest.mark.parametrize(
    ("outcomes", "kind"),
    [
        ([[0.5], [0.5]], "team"),
        ([[1, 1], [0, 0]], "team"),
        ([[0.1 + 0.2, 0.3], [1, 1]], "team"),
        ([[1, 0], [0.5, 0.5]], "duel"),
        ([[0.5, 0.5]], "duel"),
        ([[1e-15, 0], [0, 1e-15]], "duel"),
        ([[1, 0], [0, 0]], "other"),
        ([[1, 0, 0], [0, 1, 0]], "other"),
        ([[0.5, 0.5, 0.5]], "other"),
    ],
)
def test_the_kind_of_a_game(outcomes, kind):
    assert kind_of(np.array(outcomes, float)) == kind


def test_partners_share_a_side_whatever_their_seats():
    assert sides_of(np.array([[1, 0, 1, 0], [0, 1, 0, 0.0]])).tolist() == [0, 1, 0, 2]


def test_rivals_may_count_in_different_units():
    outcomes = np.array([[0, 0.5], [0.5, 0.25], [1, 0]])
    assert (are_opposed(outcomes), kind_of(outcomes)) == (True, "other")
    assert not are_opposed(np.array([[0, 0.5], [0.5, 0.4], [1, 0]]))

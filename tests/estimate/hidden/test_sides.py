import numpy as np
import pytest

from ludometer.estimate.hidden.sides import find_sides


@pytest.mark.parametrize(
    ("endings", "kind", "sides"),
    [
        ([(1,), (0,)], "team", "0"),
        ([(1, 1), (0, 0)], "team", "01 01"),
        ([(1, 0), (0, 1)], "duel", "0 1"),
        ([(0.5, 0.5), (0.5, 0.5)], "duel", "0 1"),
        ([(1, 1, 0), (0, 0, 1)], "duel", "01 01 2"),
        ([(1, 0, 1, 0), (0, 1, 0, 1)], "duel", "02 13 02 13"),
        ([(1, 1, 0), (0, 0, 1), (0, 0, 0)], "other", "01 01 2"),
        ([(1, 0.9, 0), (0, 0, 1)], "other", "01 01 2"),
        ([(1, 0, 0), (0, 1, 0), (0, 0, 1), (0.5, 0.5, 0)], "other", "0 1 2"),
        ([(1, 1), (1, 0), (0, 0)], "other", "01 01"),
    ],
)
def test_allies_are_those_not_seen_to_be_opposed(endings, kind, sides):
    found = find_sides(np.array(endings, float))
    assert found.kind == kind
    assert found.of == [tuple(map(int, side)) for side in sides.split()]

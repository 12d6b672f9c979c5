"""Hidden games whose choices turn on a tiny part of the range of outcomes."""

import sys

import pytest

from ludometer import CHANCE, OVER, solve
from support.games import Drawn


def hidden(graph, roles=("first", "second"), **members):
    return Drawn(graph, roles, perfect_information=False, observe=lambda *_: [0], **members)


def pennies(table):
    """Both choose blind, and `table` has the state that follows."""
    return {"row": (0, ["top", "bottom"]), "top": (1, table[0]), "bottom": (1, table[1])}


def paying(*sums):
    return {won: (OVER, (won, -won)) for won in sums}


def assert_figures(figures, **wanted):
    for name, value in wanted.items():
        assert figures[name].method == "exact", name
        assert figures[name].value == pytest.approx(value, rel=1e-6, abs=0), name


# The first player gets 7/5 by the best mixture, and 1 by an even one.
TABLE = [(3, -1), (-1, 5)]


@pytest.mark.parametrize("bound", [10, 1e9, sys.maxsize])
def test_loose_bounds(bound):
    game = hidden(pennies(TABLE) | paying(3, -1, 5), outcome_bounds=(-bound, bound))
    assert_figures(solve(game).roles["first"], optimal=7 / 5, random_exploited=1)


def test_loose_bounds_do_not_make_a_general_sum_a_duel():
    ends = {"both": (OVER, (3, 3)), "tempted": (OVER, (5, 0)), "duped": (OVER, (0, 5))}
    graph = pennies([("both", "duped"), ("tempted", "neither")]) | ends
    game = hidden(graph | {"neither": (OVER, (1, 1))}, outcome_bounds=(0, 1e5))
    assert_figures(solve(game).roles["second"], optimal=1, skill=1 / 2)


def test_a_rare_jackpot_does_not_drown_the_usual_stakes():
    graph = {"draw": (CHANCE, [(10**9, 1e-9), ("row", 1 - 1e-9)])} | pennies(TABLE)
    game = hidden(graph | paying(3, -1, 5, 10**9), outcome_bounds=(-1e9, 1e9))
    assert_figures(solve(game).roles["first"], optimal=1 + 7 / 5, random_exploited=2)


def test_a_ruinous_blunder_does_not_drown_them():
    graph = pennies(TABLE) | {"row": (0, ["top", "bottom", -(10**9)])}
    game = hidden(graph | paying(3, -1, 5, -(10**9)), outcome_bounds=(-1e9, 1e9))
    assert_figures(solve(game).roles["first"], optimal=7 / 5)


def long_odds(chances):
    """The first player's chance of winning, in units of 2**-50, from the state of that number."""
    odds = {n: (CHANCE, [("won", n * 2.0**-50), ("lost", 1 - n * 2.0**-50)]) for n in chances}
    return odds | {"won": (OVER, (1, 0)), "lost": (OVER, (0, 1))}


@pytest.mark.parametrize("second_can_resign", [False, True])
def test_a_duel_that_one_side_almost_never_wins(second_can_resign):
    extra = ("won",) * second_can_resign
    graph = pennies([(4, 1, *extra), (2, 3, *extra)]) | {"row": (0, ["top", "bottom", "lost"])}
    own = solve(hidden(graph | long_odds(range(1, 5)))).roles["first"]
    assert_figures(own, optimal=2.5 * 2**-50, skill=1 / 3)


def test_a_solo_game_that_is_almost_never_won():
    graph = {"pick": (0, [1, 3])} | long_odds([1, 3]) | {"won": (OVER, [1]), "lost": (OVER, [0])}
    assert_figures(solve(hidden(graph, ("solo",))).roles["solo"], optimal=3 * 2**-50, skill=1 / 3)


def test_partners_who_almost_never_win():
    ends = {"won": (OVER, (1, 1)), "lost": (OVER, (0, 0))}
    game = hidden(pennies([(4, 1), (1, 2)]) | long_odds([1, 2, 4]) | ends)
    assert_figures(solve(game).roles["first"], optimal=4 * 2**-50, skill=3 / 8)

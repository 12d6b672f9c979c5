"""Loose bounds and tiny chances: differences that are small beside the range still count."""

import pickle
import sys

import pytest

from ludometer import CHANCE, OVER, InputError, evaluate, prepare, solve
from ludometer.oracle import backups
from ludometer.support.errors import RulesError
from support.games import DUEL_ENDS, Drawn, shootout

SOLO_ENDS = {"won": (OVER, [1]), "lost": (OVER, [0])}


def figures(result, role="solo"):
    return {name: figure and figure.value for name, figure in result.roles[role].items()}


def near(value):
    return pytest.approx(value, rel=1e-9, abs=0)


def prizes(amounts, **attributes):
    graph = {"pick": (0, list(amounts))} | {amount: (OVER, [amount]) for amount in amounts}
    return Drawn(graph, ("solo",), **attributes)


@pytest.mark.parametrize(
    "bounds", [(0, sys.maxsize), (-1e18, 1e18), (-1e9, 10), (-1e300, 1e300), (-1e5, 1e6)]
)
def test_loose_bounds_change_no_outcome(bounds):
    game = prizes([4, 4.5, 8], outcome_bounds=bounds)
    found = figures(solve(game))
    assert [found[name] for name in ("optimal", "random", "edge")] == near([8, 5.5, 2.5])
    copy = pickle.loads(pickle.dumps(prepare(game)))
    assert figures(evaluate(copy, lambda rows: [1] * len(rows)))["regret"] == near(3.5)


def test_narrowed_bounds_are_the_ones_reported():
    result = solve(prizes([-2, 6], outcome_bounds=(-1e18, 1e18)))
    assert (result["outcome_bounds"], figures(result)["skill"]) == ([-2, 6], 0.5)
    assert "are for (-2, 6)" in result.notes[0]


def test_loose_bounds_on_a_duel_with_cycles():
    game = shootout(outcome_bounds=(-1e15, 1e15))
    game.graph |= {"first wins": (OVER, (3, -3)), "second wins": (OVER, (-3, 3))}
    first = figures(solve(game), "first")
    assert (first["optimal"], first["random"]) == near((1, 3 / 11))


@pytest.mark.parametrize(
    ("amounts", "best"), [([-1e9, 0.0002, 0.0001], 0.0002), ([1e13 + 1, 1e13, 0], 1e13 + 1)]
)
def test_an_outcome_that_is_really_huge_ties_no_others(amounts, best):
    game = prizes(amounts, outcome_bounds=(min(amounts), max(amounts)))
    assert figures(solve(game))["optimal"] == pytest.approx(best, abs=2e-7, rel=1e-15)


def test_a_penalty_that_swamps_the_other_outcomes_is_refused():
    with pytest.raises(RulesError, match="an outcome of 1 is lost to rounding"):
        solve(prizes([-1e18, 1, 2], outcome_bounds=(-1e18, 2)))


def hurdles(count, player, passed, failed, retry=0.0):
    """Each is cleared with a chance of 1 in 10 or 1 in 20, unless a `retry` comes first."""
    graph = {}
    for place in range(count):
        graph[place] = (player, [(place, 0.05), (place, 0.1)])
        for chance in (0.05, 0.1):
            after = [(place + 1 if place + 1 < count else passed, chance), (failed, 1 - chance)]
            after = [(state, share * (1 - retry)) for state, share in after]
            graph[place, chance] = (CHANCE, [*after, (place, retry)])
    return graph


@pytest.mark.parametrize("retry", [0, 0.5], ids=["straight", "with cycles"])
@pytest.mark.parametrize("role", ["solo", "first", "second"])
def test_a_tiny_chance_is_still_played_for(role, retry):
    if role == "solo":
        game = Drawn(hurdles(20, 0, "won", "lost", retry) | SOLO_ENDS, ("solo",))
    else:
        rival = {"first": "second", "second": "first"}[role]
        graph = hurdles(20, role == "second", f"{role} wins", f"{rival} wins", retry)
        game = Drawn(graph | DUEL_ENDS)
    found = figures(solve(game), role)
    assert (found["optimal"], found["skill"]) == near((1e-20, 1 - 0.75**20))
    assert figures(evaluate(game, "random"), role)["regret"] == near(1e-20 - 0.075**20)


def test_the_favourite_still_makes_a_long_shot_longer():
    found = figures(solve(Drawn(hurdles(20, 0, "second wins", "first wins") | DUEL_ENDS)), "second")
    assert found["optimal"] == near(0.05**20)


def test_a_chance_too_small_for_floats_is_not_called_none():
    game = Drawn(hurdles(330, 0, "won", "lost") | SOLO_ENDS, ("solo",), observe=lambda *_: [0])
    with pytest.raises(InputError, match="too small to compute"):
        solve(game)


def test_patience_that_sweeps_cannot_see_is_not_valued_at_nothing():
    graph = {
        "choose": (0, ["try", "half"]),
        "try": (CHANCE, [("won", 1e-20), ("choose", 1.0)]),
        "half": (OVER, [0.5]),
    }
    with pytest.raises(InputError, match=backups._RARELY_LEFT):
        solve(Drawn(graph | SOLO_ENDS, ("solo",)))

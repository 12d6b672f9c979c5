"""Play statistics against exact counts over every game that can be played."""

from itertools import pairwise

import numpy as np
import pytest

from ludometer import CHANCE, OVER
from ludometer.figure import Figure
from ludometer.measure.play_statistics.census import Census
from ludometer.measure.play_statistics.distributions import distribution
from ludometer.measure.play_statistics.standings import Sides
from ludometer.measure.play_statistics.study import play_statistics
from support.games import DUEL_ENDS, Drawn, oracle_of
from support.race import LEAP, WALK, Blindfolded, BruteForce, Race

GAME = Race(goal=4, moves=6, head_start=1)
TRUTH = BruteForce(GAME)
GAMES = list(TRUTH.games())


@pytest.fixture(scope="module", params=["solved", "estimated"])
def play(request):
    oracle = oracle_of(GAME)
    guide = oracle if request.param == "solved" else Blindfolded(oracle)
    return play_statistics(guide, oracle, {}, effort=1, seed=0)


def expected(measure, games=GAMES):
    return sum(chance * measure(moves, end) for chance, moves, end in games)


def agrees(figure, truth):
    """Within 3.5 standard errors, as some seventy figures are checked."""
    below, above = figure.value - figure.low, figure.high - figure.value
    assert figure.value - 1.8 * below - 1e-9 <= truth <= figure.value + 1.8 * above + 1e-9
    assert below + above < 0.07


def is_choice(state):
    return len(GAME.actions(state)) > 1


def red_result(_, end):
    return GAME.outcome(end)[0]


def test_seats(play):
    red, blue = play.seats
    assert (red.name, blue.name, red.side, blue.side) == ("red", "blue", 0, 1)
    agrees(red.best, TRUTH.value(GAME.start()))
    agrees(blue.random, 1 - expected(red_result, TRUTH.games((0, 0))))


def test_lengths_and_endings(play):
    agrees(play.moves.mean, expected(lambda moves, _: len(moves)))
    agrees(play.choices.mean, expected(lambda moves, _: sum(is_choice(s) for s, _ in moves)))
    assert play.choices.mean.high < play.moves.mean.low
    assert len(play.moves.bins) > 2
    for one in play.moves.bins:
        agrees(one.share, expected(lambda moves, _, one=one: one.low <= len(moves) <= one.high))
    agrees(play.draws, expected(lambda *game: red_result(*game) == 0.5))
    assert play.capped.value == 0


def test_upsets(play):
    for upset in play.upsets:
        as_red = expected(red_result, TRUTH.games((upset.accuracy, 1)))
        as_blue = 1 - expected(red_result, TRUTH.games((1, upset.accuracy)))
        agrees(upset.rate, (as_red + as_blue) / 2)
    assert play.even.value == 0.5


def test_the_use_of_each_action(play):
    choices = expected(lambda moves, _: sum(is_choice(state) for state, _ in moves))
    assert [action.name for action in play.actions] == ["walk", "leap"]
    for number, action in zip((WALK, LEAP), play.actions, strict=True):
        used = expected(lambda moves, _, n=number: sum(is_choice(s) and a == n for s, a in moves))
        agrees(action.use, used / choices)


def test_the_costliest_mistakes(play):
    costs = {}
    for state in {state for _, moves, _ in GAMES for state, _ in moves if is_choice(state)}:
        walk, leap = (TRUTH.value(GAME.step(state, action)) for action in (WALK, LEAP))
        costs[GAME.render(state, state[0])] = (GAME.words[TRUTH.best(state)[0]], abs(walk - leap))
    assert {mistake.right for mistake in play.mistakes} == {w for w, cost in costs.values() if cost}
    for mistake in play.mistakes:
        right, cost = costs[mistake.position]
        assert mistake.right == right
        assert mistake.cost.low - 0.03 <= cost <= mistake.cost.high + 0.03
        assert cost == max(other for word, other in costs.values() if word == right)


def test_suspense(play):
    def margins(moves, end):
        return [2 * TRUTH.value(state) - 1 for state in [*(state for state, _ in moves), end]]

    def leader_wins(played, moves, end):
        path = np.sign(margins(moves, end))
        return (1 + path[round(played * 10) * len(moves) // 10] * path[-1]) / 2

    def lead_changes(moves, end):
        leads = [margin > 0 for margin in margins(moves, end) if abs(margin) >= 0.1]
        return sum(before != after for before, after in pairwise(leads))

    def comeback(moves, end):
        path = margins(moves, end)
        return any(margin * path[-1] <= -0.5 for margin in path)

    for stage in play.suspense.stages:
        agrees(stage.leader_wins, expected(lambda *game, at=stage.played: leader_wins(at, *game)))
    agrees(play.suspense.lead_changes, expected(lead_changes))
    agrees(play.suspense.comebacks, expected(comeback))
    assert play.suspense.comebacks.low > 0.01


def test_the_games_own_measures(play):
    agrees(play.stats["steps"].mean, expected(lambda _, end: sum(end[2])))


def seats_of_walkers(game, estimate):
    def walking(decisions):
        return np.eye(game.num_actions)[np.full(len(decisions), WALK)]

    guide = Blindfolded(oracle_of(game))
    return play_statistics(guide, walking, {"racer": estimate}, effort=0.1, seed=0).seats


@pytest.mark.parametrize("estimate", [(1, 0.2, 1), (0.5, 0, 1)])
def test_a_rival_in_the_same_role_is_no_surer_than_its_estimate(estimate):
    game = Race(goal=4, moves=6, head_start=1, roles=("racer", "racer"))
    first, second = seats_of_walkers(game, estimate := Figure(*estimate, "estimated"))
    assert first.best == estimate
    assert (second.best.value, second.best.method) == (1 - estimate.value, "estimated")
    assert second.best.high >= estimate.high - estimate.low
    assert second.best.low < 1 - BruteForce(game).value(game.start()) < second.best.high


@pytest.mark.parametrize(
    ("roles", "estimates"),
    [
        ("aaa", {"a": 0.41}),
        ("abb", {"a": 0.41, "b": 0.3}),
        ("abc", {"a": 0.3, "b": 0.3, "c": 0.33}),
    ],
)
def test_estimated_seats_share_out_one_win(roles, estimates):
    ends = {str(winner): (OVER, np.eye(3)[winner].tolist()) for winner in range(3)}
    oracle = oracle_of(Drawn({"lot": (CHANCE, [(end, 1 / 3) for end in ends]), **ends}, [*roles]))
    optimal = {role: Figure(v, v - 0.1, v + 0.1, "estimated") for role, v in estimates.items()}
    seats = play_statistics(Blindfolded(oracle), oracle, optimal, 0.01, seed=0).seats
    assert sum(seat.best.value for seat in seats) == pytest.approx(1)
    assert all(seat.best.low < 1 / 3 < seat.best.high for seat in seats)
    assert (seats[0].best == optimal["a"]) == (roles != "abc")


def census_of(game):
    oracle = oracle_of(game)
    return Census(oracle, oracle.engine.graph)


DUEL = Sides(np.arange(2), None)


@pytest.mark.parametrize("tenths", [0, 3, 7])
def test_a_census_counts_how_often_the_leader_wins(tenths):
    def leader_wins(moves, end):
        path = [TRUTH.value(state) - 0.5 for state in [*(state for state, _ in moves), end]]
        return (1 + np.sign(path[tenths * len(moves) // 10] * path[-1])) / 2

    found = census_of(GAME).leader_wins(DUEL, 0.5, tenths / 10)
    assert (found.value, found.method) == (pytest.approx(expected(leader_wins)), "exact")


def test_a_census_follows_cycles_or_brackets_what_it_has_no_time_for(monkeypatch):
    # The first player leads throughout, and wins three games in four.
    roll = [("first wins", 0.15), ("second wins", 0.05), ("move", 0.4), ("roll", 0.4)]
    census = census_of(Drawn({"move": (0, ["roll"]), "roll": (CHANCE, roll), **DUEL_ENDS}))
    assert census.leader_wins(DUEL, 0.5, 0.3).value == pytest.approx(0.75)
    monkeypatch.setattr("ludometer.measure.play_statistics.census._MOST_WORK", 10**6)
    found = census.leader_wins(DUEL, 0.5, 0.3)
    assert found.method == "bounded"
    assert 0 < found.low < 0.75 < found.high < 1


def test_a_census_has_the_exact_spread_of_points():
    game = Race(goal=4, moves=6, head_start=1, points=True)
    truth = BruteForce(game)
    perfect, random = (
        expected(lambda _, end: game.outcome(end)[0] ** 2, truth.games(accuracies))
        for accuracies in ((1, 1), (0, 0))
    )
    deviation = max(perfect, (perfect + random) / 2) ** 0.5
    assert census_of(game).spread() * 16 == pytest.approx(deviation)


def test_what_is_played_does_not_depend_on_how_fast_the_players_are():
    oracle = oracle_of(GAME)

    def slow(decisions):
        if not calls:  # as a kernel that is not yet cached would
            sum(range(3 * 10**7))
        calls.append(decisions)
        return oracle(decisions)

    calls = []
    first, second = (play_statistics(Blindfolded(oracle), slow, {}, 0.05, 0) for _ in range(2))
    assert first == second


def test_partners_in_one_role_share_its_estimate():
    class Relay(Race):
        def outcome(self, state):
            return [super().outcome(state)[1]] * 2

    estimate = Figure(0.9, 0.89, 1, "estimated")
    seats = seats_of_walkers(Relay(goal=4, moves=6, head_start=1, roles=["racer"] * 2), estimate)
    assert [seat.best for seat in seats] == [estimate] * 2


def test_points_are_in_the_games_own_units():
    game = Race(goal=4, moves=6, head_start=1, points=True)
    oracle, truth = oracle_of(game), BruteForce(game)
    red = play_statistics(oracle, oracle, {}, effort=1, seed=0).seats[0]
    assert red.best.value == pytest.approx(truth.value(game.start()))
    agrees(red.scores.mean, truth.value(game.start()))
    for one in red.scores.bins:
        inside = lambda _, end, one=one: one.low <= game.outcome(end)[0] <= one.high  # noqa: E731
        agrees(one.share, expected(inside, truth.games()))


@pytest.mark.parametrize(
    "values", [[3] * 5, [0, 10, 20, 70], list(range(-7, 300)), [0.25, 0.5, 9.75], [1e20, 3e20]]
)
def test_every_value_is_in_the_one_bin_that_counts_it(values):
    bins = distribution(values).bins
    assert len(bins) <= 28
    for one in bins:
        inside = np.mean([one.low <= value <= one.high for value in values])
        assert one.share.value == pytest.approx(inside)
    assert sum(one.share.value for one in bins) == pytest.approx(1)

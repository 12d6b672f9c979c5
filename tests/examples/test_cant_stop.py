import runpy
from itertools import combinations, product

import pytest

from ludometer import CHANCE, OVER, check_game
from support.games import FORMS

CantStop = runpy.run_path(str(FORMS / "cant_stop.py"))["CantStop"]
GAME = CantStop()
STOP = 0


def heights(by_sum):
    return tuple(by_sum.get(total, 0) for total in range(2, 13))


def rolling(runners, mine=None, theirs=None):
    return (0, (heights(mine or {}), heights(theirs or {})), heights(runners), ())


def offered(state, *dice):
    after = GAME.step(state, GAME.rolls.index(tuple(pips - 1 for pips in dice)))
    return {GAME.describe(after, action) for action in GAME.actions(after)}


@pytest.mark.parametrize("sums", [(6, 7, 8), (2, 3, 12), (4, 6, 8)])
def test_the_odds_of_moving_with_three_runners_out(sums):
    throws = product(range(1, 7), repeat=4)
    ways = sum(any(sum(pair) in sums for pair in combinations(dice, 2)) for dice in throws)
    state = rolling(dict.fromkeys(sums, 1))
    moving = [p for roll, p in GAME.chances(state) if GAME.mover(GAME.step(state, roll)) != CHANCE]
    assert sum(moving) == pytest.approx(ways / 6**4)


def test_both_sums_are_used_if_there_are_runners_for_them():
    assert offered(rolling({}), 1, 2, 3, 4) == {f"advance {n} and {10 - n}" for n in (3, 4, 5)}
    last_runner = {"advance 3 and 7", "advance 4", "advance 6", "advance 5 and 5"}
    assert offered(rolling({7: 1, 8: 1}), 1, 2, 3, 4) == last_runner
    assert offered(rolling({}, theirs={2: 3}), 1, 1, 1, 2) == {"advance 3"}


def test_stopping_at_the_top_claims_a_column_and_the_third_wins():
    turn, markers, runners, _ = rolling({2: 3, 7: 4}, mine={7: 2}, theirs={2: 2, 7: 5})
    after = GAME.step((turn, markers, runners, (0, 1)), STOP)
    assert after == (1, (heights({2: 3, 7: 4}), heights({7: 5})), heights({}), ())
    turn, markers, runners, _ = rolling({2: 3}, mine={3: 5, 12: 3})
    won = GAME.step((turn, markers, runners, (0, 1)), STOP)
    assert (GAME.mover(won), GAME.outcome(won)) == (OVER, [1, 0])


@pytest.mark.filterwarnings("error")
def test_a_tiny_game_passes_every_check():
    check_game(CantStop(lengths=(2, 2, 2), sides=2, goal=2))

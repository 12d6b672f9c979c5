import numpy as np
import pytest

from ludometer import CHANCE, solve
from ludometer.envs.validation import checks
from ludometer.support.errors import RulesError
from support.games import DUEL_ENDS, Drawn

# The second player wins by answering each hand in its own way.
HANDS = {
    "left": (1, ["second wins", "first wins"]),
    "right": (1, ["first wins", "second wins"]),
    **DUEL_ENDS,
}


def guessing(opening, left, right, **attributes):
    def observe(state, player):
        return {"left": left, "right": right}.get(state, [-1] * len(left))

    return Drawn({"start": opening, **HANDS}, observe=observe, **attributes)


DEALT, CHOSEN = (CHANCE, [("left", 0.5), ("right", 0.5)]), (0, ["left", "right"])


def optimal(game, role="second"):
    return solve(game).roles[role]["optimal"].value


@pytest.mark.parametrize("opening", [DEALT, CHOSEN])
@pytest.mark.parametrize("cap", [None, 5])
def test_what_is_hidden_must_be_declared(opening, cap):
    with pytest.raises(RulesError, match=r"'right'.*player 1.*'left'.*perfect_information is True"):
        solve(guessing(opening, [0], [0], max_moves=cap))
    assert optimal(guessing(opening, [0], [0], perfect_information=False)) == pytest.approx(0.5)


def test_states_that_share_a_best_action_may_look_alike():
    game = guessing(DEALT, [0], [0])
    game.graph["right"] = (1, ["second wins", "second wins"])
    assert optimal(game) == 1


def test_a_player_may_be_left_to_remember_its_own_move():
    assert optimal(guessing((1, ["left", "right"]), [0], [0])) == 1


def test_nothing_is_hidden_by_rounding_where_the_whole_state_is_known():
    assert optimal(guessing(DEALT, [2**40], [2**40 + 1])) == 1


@pytest.mark.parametrize("nearest", [1000, 0], ids=["by the first check", "by the solver"])
@pytest.mark.parametrize(
    "pair",
    [(2**24, 2**24 + 1), (2**70, 2**70 + 1), np.array([2**60, 2**60 + 1]), (0.5, 0.5 + 2**-30)],
)
def test_observations_that_float32_merges_are_refused(pair, nearest, monkeypatch):
    monkeypatch.setattr(checks, "_NEAREST_STATES", nearest)
    with pytest.raises(RulesError, match="float32, in which those are one number"):
        solve(guessing(DEALT, pair[:1], pair[1:], perfect_information=False))


@pytest.mark.parametrize(
    ("left", "right", "value"), [([0.1 + 0.2], [0.3], 0.5), ([2**30, 0], [2**30 + 1, 1], 1)]
)
def test_rounding_that_hides_nothing_is_accepted(left, right, value):
    assert optimal(guessing(DEALT, left, right, perfect_information=False)) == pytest.approx(value)

import math
import operator
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ludometer.estimate.weighing import OVER_TIES, Evidence, RoleEvidence, Score, Search
from ludometer.estimate.weighing import weigh as weigh_with_reasons

NOTHING_TO_GAIN = Search(complete=True)


def weigh(evidence, effort, search=NOTHING_TO_GAIN):
    searches = dict.fromkeys(evidence.roles, search)
    return weigh_with_reasons(replace(evidence, searches=searches), effort)[:2]


def score(value, error=0.005, deviation=0.5):
    return Score(value, max(value - error, 0), min(value + error, 1), deviation)


def role(level, floor, rival=None, response=None, exploited=None, ties=None, **noise):
    """The champion is "td". Unless told otherwise, every other player matches it."""
    rival, response = (level if value is None else value for value in (rival, response))
    scores = [
        {"td": level, "ppo": rival},
        {"ppo": rival},
        {"response": response},
        {"td": floor, "ppo": floor},
        {} if exploited is None else {"exploiter": exploited},
    ]
    if ties is not None:
        scores[0][OVER_TIES], scores[3][OVER_TIES] = level, ties
    return RoleEvidence(*({n: score(v, **noise) for n, v in own.items()} for own in scores))


def solo(*evidence, effort=1, search=NOTHING_TO_GAIN, **more):
    alone = Evidence("team", False, "td", {"a": role(*evidence, **more)})
    roles, settled = weigh(alone, effort, search)
    return roles["a"], settled


def duel(first, second, hidden=False, effort=1, search=NOTHING_TO_GAIN):
    return weigh(Evidence("duel", hidden, "td", {"first": first, "second": second}), effort, search)


def width(figure):
    return figure.high - figure.low


def test_runs_that_agree_give_a_sharp_answer_that_effort_sharpens():
    figures, settled = solo(0.4, 0.2)
    assert settled
    assert figures["skill"].value == pytest.approx(0.5)
    assert width(solo(0.4, 0.2, effort=4)[0]["optimal"]) < width(figures["optimal"]) < 0.02


def test_small_errors_add_in_squares_and_large_ones_in_full():
    for response, add, times in ((0.4, math.hypot, 1), (0.45, operator.add, 2)):
        figures, settled = solo(0.4, 0.2, response=response)
        optimal, random, edge = (figures[name] for name in ("optimal", "random", "edge"))
        assert settled == (add is math.hypot)
        reach = add(optimal.high - optimal.value, times * (random.value - random.low))
        assert edge.high - edge.value == pytest.approx(reach, rel=0.01)


def test_a_range_outlasts_a_sample_of_random_play_that_just_misses():
    """Naming a number's parity: search wins every game, and random play truly wins half."""
    figures, _ = solo(0.51, 0.509, error=0.008, search=Search(0.49, 0.42, 0.56, complete=True))
    assert figures["random"].low > 0.5
    assert figures["skill"].low < 0.5 < figures["skill"].high < 0.52


def test_runs_that_disagree_leave_room_far_above_the_best():
    """These are from 2048 on a small board, after too little training. The truth is 0.939."""
    figures, settled = solo(0.078, 0.0005, rival=0.042, response=0.213, deviation=0.27)
    assert not settled
    assert 0.2 < figures["optimal"].low < 0.939 < figures["optimal"].high


def test_a_win_that_nobody_found_is_not_ruled_out():
    figures, settled = solo(0, 0, error=0.0002, deviation=0, search=Search())
    assert not settled
    assert figures["optimal"].high == 1


@pytest.mark.parametrize(("level", "floor", "deviation"), [(2e-6, 1e-6, 1e-6), (0, 0, 0)])
def test_games_that_may_all_have_missed_a_jackpot_settle_nothing(level, floor, deviation):
    _, settled = solo(level, floor, error=0.0002, deviation=deviation)
    assert settled is None


def test_pure_luck_is_settled_with_no_skill():
    figures, settled = solo(0.5, 0.5)
    assert settled
    assert figures["skill"].low == figures["edge"].low == 0
    assert figures["skill"].high < 0.03


def test_without_a_complete_search_luck_and_failure_look_alike():
    figures, settled = solo(0.5, 0.5, search=Search())
    assert settled is None
    assert figures["optimal"].high == 1
    assert figures["skill"].high > 0.5
    even = role(0.5, 0.5, exploited=0.5)
    roles, settled = duel(even, even, search=Search())
    assert settled is None
    assert width(roles["first"]["skill"]) == 1


def test_solo_runs_that_agree_may_all_fall_short():
    """Two runs at Yahtzee can both score 225 of 375, where perfect play scores 245.87."""
    figures, settled = solo(0.6, 0.12, deviation=0.1, search=Search())
    assert settled is None
    assert figures["optimal"].low < figures["best_found"].value < 0.66 < figures["optimal"].high


def test_a_large_duel_keeps_its_range_until_search_or_a_cut_in_effort_undoes_it():
    even = role(0.5, 0.2, exploited=0.2)
    roles, settled = duel(even, even, search=Search())
    assert settled is None
    assert width(roles["first"]["optimal"]) < 0.03
    for undone in ({"search": Search(0.04, 0.04, 0.04)}, {"search": Search(), "effort": 0.1}):
        assert width(duel(even, even, **undone)[0]["first"]["optimal"]) == 1


def test_runs_that_agree_limit_nothing_in_a_large_game_of_hidden_information():
    even = role(0.5, 0.2, exploited=0.2)
    roles, settled = duel(even, even, hidden=True, search=Search())
    assert (settled, width(roles["first"]["optimal"])) == (None, 1)
    assert roles["first"]["best_found"].value == 0.5


def test_training_that_ends_below_random_play_is_not_hidden():
    figures, _ = solo(0.2, 0.4, search=Search())
    assert figures["random"].method == "sampled"
    assert figures["best_found"].high < figures["random"].value == figures["optimal"].value == 0.4


def test_loose_bounds_change_nothing_but_the_units():
    tight, loose = (
        solo(0.4 * k, 0.2 * k, response=0.46 * k, error=0.005 * k, deviation=0.2 * k)
        for k in (1, 0.01)
    )
    assert not tight[1]
    assert not loose[1]
    assert loose[0]["optimal"].high == pytest.approx(tight[0]["optimal"].high * 0.01)


def test_what_one_role_can_gain_the_other_can_lose():
    roles, _ = duel(role(0.6, 0.2, exploited=0.2), role(0.4, 0.1, response=0.42, exploited=0.1))
    first, second = (roles[name]["optimal"] for name in roles)
    assert first.low < 0.58 < 0.6 < first.high < 0.62
    assert (first.low + second.high, first.high + second.low) == pytest.approx((1, 1))


def test_a_role_that_cannot_win_has_no_score():
    roles, settled = duel(role(0, 0, exploited=0), role(1, 0.3, exploited=0.3))
    assert settled
    assert roles["first"]["skill"] is None
    assert roles["second"]["skill"].value == pytest.approx(0.7)


def test_the_floor_is_that_of_uniform_ties():
    even = role(0.5, 0.05, exploited=0.04, ties=0.09)
    floor = duel(even, even)[0]["first"]["random"]
    assert floor.value == 0.09
    assert floor.low < 0.05 < 0.12 < floor.high


def test_with_hidden_cards_the_floor_reaches_down_to_the_exploiters():
    even = role(0.5, 0.3, exploited=0.2)
    hidden, shown = (duel(even, even, hidden)[0]["first"]["random"] for hidden in (True, False))
    assert hidden.low < 0.2 < shown.low


def test_hardened_runs_narrow_the_floor_only_once_training_has_settled():
    """These are from Leduc poker, where the truth is 0.4665."""

    def floor(response):
        even = role(0.5, 0.463, response=response, exploited=0.4, error=0.002)
        even = replace(even, hardened={"ppo": score(0.453, 0.002)})
        return duel(even, even, hidden=True)[0]["first"]["random"]

    assert 0.43 < floor(0.5).low < 0.45 < 0.4665 < floor(0.5).high
    assert floor(0.55).low < 0.4


def test_what_an_ally_has_missed_may_raise_the_floor():
    """These are from Bang!, where a random Outlaw wins 8% beside a partner trained for longer."""
    roles = {
        "outlaw": role(0.374, 0.054, rival=0.364, response=0.375, exploited=0.054, error=0.007),
        "renegade": role(0.16, 0.002, rival=0.16, response=0.174, exploited=0.001, error=0.001),
    }
    alone, together = (
        weigh(Evidence("other", True, "td", roles, allied), 6)[0] for allied in ([], ["outlaw"])
    )
    assert alone["outlaw"]["random"].high < 0.08 < together["outlaw"]["random"].high
    assert together["renegade"]["random"] == alone["renegade"]["random"]


def test_the_gains_of_allies_add_up():
    roles = dict.fromkeys("abc", role(0.5, 0.2, response=0.51, exploited=0.2, error=0))
    alone, together = (
        weigh(Evidence("other", False, "td", roles, allied), 1)[0]["c"]["optimal"]
        for allied in ([], ["a", "b"])
    )
    assert width(together) == pytest.approx(3 * width(alone))


def test_what_one_partner_can_gain_the_whole_team_can():
    roles = {"a": role(0.7, 0.2, response=0.78, exploited=0.2), "b": role(0.7, 0.5, exploited=0.5)}
    found, _ = weigh(Evidence("team", False, "td", roles, ["a", "b"]), 1)
    assert found["b"]["optimal"] == found["a"]["optimal"]
    assert found["b"]["optimal"].low < 0.78 < 0.8 < found["b"]["optimal"].high


def test_a_slow_searchs_few_games_are_not_taken_for_a_gain():
    assert score(0.53, error=0.04).lead_over(score(0.5)) < 0
    assert score(0.53).lead_over(score(0.5)) == pytest.approx(0.03)


rates = st.floats(0, 1)
roles = st.builds(role, rates, rates, rates, rates, rates, rates)


@given(st.sampled_from(["duel", "team", "other"]), st.booleans(), st.booleans(), roles, roles)
def test_any_evidence_gives_figures_in_range(kind, hidden, allied, first, second):
    both = {"first": first, "second": second}
    found, _ = weigh(Evidence(kind, hidden, "td", both, list(both) * allied), 1)
    for figures in found.values():
        for name in ("optimal", "random", "edge", "skill"):
            if figure := figures[name]:
                assert 0 <= figure.low <= figure.value <= figure.high <= 1

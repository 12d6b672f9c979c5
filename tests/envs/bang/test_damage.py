"""Dying, rewards, penalties and the end of the game."""

import pytest

from ludometer.envs.bang import table
from support.bang_scenes import SPARK, Scene


def test_beer_rescues_and_stops_at_one_life():
    s = Scene(hands={0: ["BANG!"], 1: ["Beer", "Beer"]}, life={1: 1}).play("BANG!", 1).decline()
    assert s.asked == (1, table.ASK_RESCUE)
    assert (s.play("Beer").life[1], s.hand(1), s.asked) == (1, ["Beer"], (0, table.ASK_PLAY))


def test_rescue_is_optional():
    s = Scene(hands={0: ["BANG!"], 4: ["Beer"]}, life={4: 1}).play("BANG!", 4).decline().decline()
    assert (s.t.alive[4], s.discards()) == (False, ["BANG!", "Beer"])


@pytest.mark.parametrize(("beers", "life", "next_to_play"), [(2, 1, 1), (1, 0, 2)])
def test_dynamite_at_two_life_takes_two_beers(beers, life, next_to_play):
    s = Scene(hands={1: ["Beer"] * beers}, front={1: ["Dynamite"]}, life={1: 2}, deck=[SPARK])
    s.decline()
    for _ in range(beers):
        s.play("Beer")
    assert (s.life[1], s.asked) == (life, (next_to_play, table.ASK_PLAY))


def test_beer_cannot_rescue_one_of_the_last_two():
    s = Scene(hands={0: ["BANG!"], 4: ["Beer"]}, life={4: 1}, dead=[1, 2, 3])
    assert s.play("BANG!", 4).decline().play("Beer").winners == [0, 3]


def test_the_two_player_rule_counts_those_alive_when_the_card_was_played():
    s = Scene(hands={0: ["Gatling"], 4: ["Beer"]}, life={1: 1, 4: 1}, dead=[2, 3])
    assert s.play("Gatling").decline().play("Beer").life == [5, 0, 0, 0, 1]


def test_everyone_answers_before_anyone_is_rescued():
    s = Scene(hands={0: ["Indians!"], 1: ["Beer"], 4: ["BANG!"]}, life={1: 1})
    assert s.play("Indians!").decline().asked == (4, table.ASK_INDIANS)
    assert s.play("BANG!").asked == (1, table.ASK_RESCUE)


@pytest.mark.parametrize(
    ("killer", "victim", "drawn"), [(0, 1, 3), (2, 1, 3), (0, 4, 0), (2, 3, 0)]
)
def test_only_an_outlaw_carries_a_reward_and_anyone_collects_it(killer, victim, drawn):
    s = Scene(turn=killer, hands={killer: ["BANG!"]}, life={victim: 1}).play("BANG!", victim)
    assert len(s.hand(killer)) == drawn


def test_a_sheriff_who_kills_a_deputy_discards_everything():
    s = Scene("SDOOR", hands={0: ["BANG!", "Beer"]}, front={0: ["Barrel"]}, life={1: 1})
    assert (s.play("BANG!", 1).hand(0), s.front(0)) == ([], [])


def test_a_player_eliminated_in_their_own_turn_ends_it():
    s = Scene(turn=1, hands={1: ["Duel"], 3: ["BANG!"]}, life={1: 1})
    assert s.play("Duel", 3).play("BANG!").asked == (2, table.ASK_PLAY)


@pytest.mark.parametrize(
    ("roles", "dead", "shooter", "victims", "winners"),
    [
        pytest.param("SOODR", [2], 1, [0], [1, 2], id="dead Outlaws share the win"),
        pytest.param("SOODR", [1, 2, 3], 0, [4], [0, 3], id="dead Deputies share the win"),
        pytest.param("SOODR", [1, 2, 3], 4, [0], [4], id="a lone Renegade"),
        pytest.param("SOODR", [1, 2], 4, [0], [1, 2], id="a Deputy outlives the Sheriff"),
        pytest.param("SOODR", [1, 2], 4, [0, 3], [4], id="deaths count together"),
        pytest.param("SOODR", [2, 3], 4, [0, 1], [4], id="the last Outlaw falls with the Sheriff"),
        pytest.param("SOODR", [1, 2], 3, [0, 4], [1, 2], id="a Deputy alone"),
        pytest.param("SOODR", [2], 0, [1], None, id="a Renegade keeps the game going"),
        pytest.param("SOOODDRR", [1, 2, 3, 4, 5], 6, [0], [1, 2, 3], id="two Renegades live"),
        pytest.param("SOOODDRR", [1, 2, 3, 4, 5, 6], 7, [0], [7], id="Renegades play alone"),
    ],
)
def test_winners(roles, dead, shooter, victims, winners):
    life = dict.fromkeys(victims, 1)
    s = Scene(roles, turn=shooter, hands={shooter: ["Gatling"]}, life=life, dead=dead)
    assert s.play("Gatling").winners == winners

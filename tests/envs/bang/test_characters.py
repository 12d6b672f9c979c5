"""Each character's ability."""

import pytest

from ludometer.envs.bang import cards, table
from ludometer.envs.bang.actions import AIM_JESSE, PASS, USE_ABILITY, USE_BARREL
from support.bang_scenes import CLUB, HEART, OTHER_CLUB, OTHER_HEART, SPARK, Scene


def test_only_el_gringo_and_paul_regret_have_three_lives():
    lives = dict(zip(cards.CHARACTER_NAMES, cards.LIFE_OF, strict=False))
    assert {name for name, life in lives.items() if life != 4} == {"El Gringo", "Paul Regret"}
    assert lives["El Gringo"] == lives["Paul Regret"] == 3


def test_bart_cassidy_draws_for_a_wound():
    s = Scene(who={1: cards.BART}, hands={0: ["BANG!"]}, deck=["Duel"]).play("BANG!", 1)
    assert s.hand(1) == ["Duel"]


@pytest.mark.parametrize(("second", "drawn"), [(HEART, 3), ("2♦", 3), (CLUB, 2), (SPARK, 2)])
def test_black_jack_draws_a_third_card_after_a_red_second(second, drawn):
    s = Scene(who={1: cards.BLACK_JACK}, deck=[OTHER_HEART, second, "Duel"]).decline()
    assert len(s.hand(1)) == drawn
    assert f"shows {second}" in s.log
    assert "Duel" not in s.log


def test_calamity_janet_swaps_bang_and_missed():
    s = Scene(who={0: cards.JANET}, hands={0: ["Missed!"]})
    assert s.play("Missed!", 1).life[1] == 3
    s = Scene(who={1: cards.JANET}, hands={0: ["BANG!"], 1: ["BANG!"]})
    assert s.play("BANG!", 1).play("BANG!").life[1] == 4


@pytest.mark.parametrize("spare", [["Beer"], []])
def test_el_gringo_takes_a_card_from_his_attacker_if_there_is_one(spare):
    s = Scene(who={1: cards.EL_GRINGO}, hands={0: ["BANG!", *spare]}).play("BANG!", 1)
    assert (s.hand(0), s.hand(1)) == ([], spare)


def test_jesse_jones_may_draw_first_from_any_hand():
    def scene():
        return Scene(who={1: cards.JESSE}, hands={3: ["Duel"]}, deck=["Beer", "Jail"]).decline()

    s = scene()
    assert s.game.actions(s.state) == [PASS, s.aim(AIM_JESSE, 3)]
    assert (s.do(s.aim(AIM_JESSE, 3)).hand(1), s.hand(3)) == (["Beer", "Duel"], [])
    assert scene().decline().hand(1) == ["Beer", "Jail"]


def test_jourdonnais_has_a_barrel():
    s = Scene(who={1: cards.JOURDONNAIS}, hands={0: ["BANG!"]}, deck=[HEART])
    assert s.play("BANG!", 1).do(USE_BARREL).life[1] == 4


def test_kit_carlson_keeps_two_of_three_and_returns_one_to_the_top():
    s = Scene(who={1: cards.KIT}, deck=["Beer", "Duel", "Jail", "Scope"]).decline()
    assert s.give_up("Duel").hand(1) == ["Beer", "Jail"]
    assert s.decline().hand(2) == ["Duel", "Scope"]


def test_kit_carlson_keeps_what_there_is_of_a_short_deck():
    s = Scene(who={1: cards.KIT}, deck=["Beer", "Duel"], rest=table.HAND + 4).decline()
    assert (s.asked, s.hand(1)) == ((1, table.ASK_PLAY), ["Beer", "Duel"])


@pytest.mark.parametrize(("choice", "life"), [(USE_ABILITY, 4), (PASS, 3)])
def test_lucky_duke_picks_between_two_flips_for_a_barrel(choice, life):
    s = Scene(
        who={1: cards.LUCKY_DUKE}, hands={0: ["BANG!"]}, front={1: ["Barrel"]}, deck=[CLUB, HEART]
    )
    s.play("BANG!", 1).do(USE_BARREL, choice)
    assert (s.life[1], len(s.discards())) == (life, 3)


def test_lucky_duke_flips_two_for_dynamite_and_two_for_jail():
    deck = [SPARK, OTHER_CLUB, CLUB, HEART]
    s = Scene(who={1: cards.LUCKY_DUKE}, front={1: ["Dynamite", "Jail"]}, deck=deck)
    s.decline().do(USE_ABILITY, USE_ABILITY)
    assert (s.life[1], s.asked) == (4, (1, table.ASK_PLAY))


def test_lucky_duke_is_not_asked_when_both_flips_agree():
    s = Scene(who={1: cards.LUCKY_DUKE}, front={1: ["Jail"]}, deck=[CLUB, OTHER_CLUB])
    assert s.decline().asked == (2, table.ASK_PLAY)


def test_paul_regret_has_a_mustang():
    assert Scene(who={1: cards.PAUL}, hands={0: ["BANG!"]}).targets("BANG!") == [4]


def test_pedro_ramirez_may_draw_first_from_the_discards():
    def scene(*discards):
        return Scene(who={1: cards.PEDRO}, discards=discards, deck=["Beer", "Jail"]).decline()

    assert scene("Scope", "Duel").do(USE_ABILITY).hand(1) == ["Beer", "Duel"]
    assert scene("Duel").decline().hand(1) == ["Beer", "Jail"]
    assert not scene().allows(USE_ABILITY)


def test_rose_doolan_has_a_scope():
    s = Scene("SOODRDO", who={0: cards.ROSE}, hands={0: ["BANG!"]})
    assert s.targets("BANG!") == [1, 2, 5, 6]


def test_sid_ketchum_trades_two_cards_for_a_life_repeatedly():
    s = Scene(who={0: cards.SID}, hands={0: ["BANG!"] * 4 + ["Duel"]}, life={0: 1})
    s.do(USE_ABILITY).give_up("BANG!", "Duel").do(USE_ABILITY).give_up("BANG!", "BANG!")
    assert (s.life[0], s.hand(0), s.allows(USE_ABILITY)) == (3, ["BANG!"], False)


def test_slab_the_killer_needs_two_missed():
    s = Scene(who={0: cards.SLAB}, hands={0: ["BANG!"], 1: ["Missed!"] * 2})
    assert s.play("BANG!", 1).play("Missed!").asked == (1, table.ASK_SHOT)
    assert s.play("Missed!").life[1] == 4


def test_suzy_lafayette_draws_when_her_hand_is_empty():
    s = Scene(who={0: cards.SUZY}, hands={0: ["Barrel"]}, deck=["Duel"])
    assert s.play("Barrel").hand(0) == ["Duel"]
    s = Scene(who={1: cards.SUZY}, hands={0: ["BANG!"], 1: ["Missed!"]}, deck=["Duel"])
    assert s.play("BANG!", 1).play("Missed!").hand(1) == ["Duel"]


def test_vulture_sam_takes_the_cards_of_the_eliminated():
    hands = {0: ["BANG!"], 4: ["Duel"]}
    s = Scene(who={2: cards.VULTURE_SAM}, hands=hands, front={4: ["Scope"]}, life={4: 1})
    assert s.play("BANG!", 4).decline().decline().hand(2) == ["Duel", "Scope"]


def test_vulture_sam_takes_nothing_when_he_falls_too():
    s = Scene(
        who={4: cards.VULTURE_SAM}, hands={1: ["Gatling"]}, front={3: ["Scope"]}, turn=1,
        life={3: 1, 4: 1},
    )  # fmt: skip
    assert s.play("Gatling").discards() == ["Gatling", "Scope"]


def test_willy_the_kid_shoots_without_limit():
    s = Scene(who={0: cards.WILLY}, hands={0: ["BANG!"] * 3})
    assert s.play("BANG!", 1).play("BANG!", 1).play("BANG!", 4).life == [5, 2, 4, 4, 3]

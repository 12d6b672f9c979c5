"""Where cards and characters meet."""

import pytest

from ludometer.envs.bang import cards, table
from ludometer.envs.bang.actions import AIM_JESSE, PICK_HAND, USE_ABILITY, USE_BARREL
from support.bang_scenes import CLUB, HEART, OTHER_HEART, SPARK, Scene


def test_barrel_jourdonnais_and_missed_all_stop_a_gatling():
    s = Scene(
        who={2: cards.JOURDONNAIS},
        hands={0: ["Gatling"], 3: ["Missed!"]},
        front={1: ["Barrel"]},
        deck=[HEART, OTHER_HEART],
    )
    assert s.play("Gatling").do(USE_BARREL, USE_BARREL).play("Missed!").life == [5, 4, 4, 4, 3]


class TestSlab:
    @pytest.mark.parametrize(("name", "answer"), [("Gatling", "Missed!"), ("Indians!", "BANG!")])
    def test_his_other_attacks_need_one_answer(self, name, answer):
        s = Scene(who={0: cards.SLAB}, hands={0: [name], 1: [answer]})
        assert s.play(name).play(answer).life[1] == 4

    def test_his_duel_is_ordinary(self):
        s = Scene(who={0: cards.SLAB}, hands={0: ["Duel"], 1: ["BANG!"]})
        assert s.play("Duel", 1).play("BANG!").life[:2] == [4, 4]

    @staticmethod
    def shot_at_barrel(*hand):
        hands = {0: ["BANG!"], 1: hand}
        s = Scene(who={0: cards.SLAB}, hands=hands, front={1: ["Barrel"]}, deck=[HEART])
        return s.play("BANG!", 1)

    def test_a_heart_is_one_cancel_and_a_barrel_checks_once(self):
        s = self.shot_at_barrel("Missed!").do(USE_BARREL)
        assert not s.allows(USE_BARREL)
        assert s.play("Missed!").life[1] == 4

    def test_one_cancel_does_not_reduce_the_damage(self):
        assert self.shot_at_barrel().do(USE_BARREL).life[1] == 3

    def test_the_barrel_comes_first_or_not_at_all(self):
        assert not self.shot_at_barrel("Missed!", "Beer").play("Missed!").allows(USE_BARREL)


class TestBuiltInItems:
    @pytest.mark.parametrize(("shooter", "first"), [(cards.SLAB, HEART), (cards.PLAIN, CLUB)])
    def test_jourdonnais_with_a_barrel_checks_twice(self, shooter, first):
        who, deck = {0: shooter, 1: cards.JOURDONNAIS}, [first, OTHER_HEART]
        s = Scene(who=who, hands={0: ["BANG!"]}, front={1: ["Barrel"]}, deck=deck)
        assert s.play("BANG!", 1).do(USE_BARREL, USE_BARREL).life[1] == 4

    def test_checks_stop_once_safe(self):
        who = {1: cards.JOURDONNAIS}
        s = Scene(who=who, hands={0: ["BANG!"]}, front={1: ["Barrel"]}, deck=[HEART])
        assert s.play("BANG!", 1).do(USE_BARREL).asked == (0, table.ASK_PLAY)

    @pytest.mark.parametrize(("weapon", "reaches"), [("Schofield", False), ("Remington", True)])
    def test_paul_and_a_mustang_stack(self, weapon, reaches):
        s = Scene(who={1: cards.PAUL}, hands={0: ["BANG!"]}, front={0: [weapon], 1: ["Mustang"]})
        assert s.can_play("BANG!", 1) == reaches

    def test_rose_and_a_scope_stack(self):
        s = Scene("SOODRDOR", who={0: cards.ROSE}, hands={0: ["BANG!", "Scope"]}).play("Scope")
        assert s.targets("BANG!") == [1, 2, 3, 5, 6, 7]

    @pytest.mark.parametrize(
        ("character", "item"),
        [(cards.JOURDONNAIS, "Barrel"), (cards.PAUL, "Mustang"), (cards.ROSE, "Scope")],
    )
    def test_they_cannot_be_removed_and_do_not_block_the_card(self, character, item):
        assert Scene(who={1: character}, hands={0: ["Cat Balou"]}).targets("Cat Balou") == []
        assert Scene(who={0: character}, hands={0: [item]}).play(item).front(0) == [item]


class TestBangLimit:
    @staticmethod
    def other_attacks(s):
        s.play("Gatling").decline().play("Indians!").decline()
        return s.play("Duel", 2).play("BANG!").play("BANG!")

    @staticmethod
    def scene():
        return Scene(hands={0: ["Gatling", "Indians!", "Duel", "BANG!", "BANG!"], 2: ["BANG!"]})

    def test_other_attacks_do_not_count(self):
        assert self.other_attacks(self.scene()).can_play("BANG!", 1)

    def test_other_attacks_are_not_blocked(self):
        assert self.other_attacks(self.scene().play("BANG!", 1)).life == [5, 1, 1, 2, 2]

    def test_it_lifts_with_the_next_turn(self):
        s = Scene(hands={0: ["BANG!"], 4: ["BANG!"]}, turn=4).play("BANG!", 3).decline()
        assert s.can_play("BANG!", 1)

    def test_shooting_then_a_volcanic_then_shooting_is_legal(self):
        s = Scene(hands={0: ["BANG!", "BANG!", "Volcanic"]}).play("BANG!", 1).play("Volcanic")
        assert s.play("BANG!", 1).life[1] == 2

    def test_shooting_with_a_volcanic_then_replacing_it_ends_the_shooting(self):
        s = Scene(hands={0: ["BANG!", "BANG!", "Schofield"]}, front={0: ["Volcanic"]})
        assert s.play("BANG!", 1).play("Schofield").targets("BANG!") == []


class TestDuplicates:
    @pytest.mark.parametrize("name", ["Barrel", "Mustang", "Volcanic", "Schofield"])
    def test_a_second_copy_stays_in_the_hand(self, name):
        assert not Scene(hands={0: [name, name]}).play(name).can_play(name)

    def test_nobody_is_jailed_twice(self):
        assert Scene(hands={0: ["Jail", "Jail"]}).play("Jail", 2).targets("Jail") == [1, 3, 4]


class TestCalamityJanet:
    def test_her_missed_obeys_range_and_uses_her_one_bang(self):
        s = Scene(who={0: cards.JANET}, hands={0: ["Missed!", "Missed!", "BANG!"]})
        assert s.targets("Missed!") == [1, 4]
        assert s.play("Missed!", 1).targets("Missed!") == s.targets("BANG!") == []

    @pytest.mark.parametrize(("name", "target"), [("Duel", 1), ("Indians!", None)])
    def test_her_missed_answers_duels_and_indians(self, name, target):
        s = Scene(who={1: cards.JANET}, hands={0: [name], 1: ["Missed!"]})
        assert s.play(name, target).play("Missed!").life[1] == 4

    def test_she_mixes_both_kinds_against_slab(self):
        who = {0: cards.SLAB, 1: cards.JANET}
        s = Scene(who=who, hands={0: ["BANG!"], 1: ["BANG!", "Missed!"]})
        assert s.play("BANG!", 1).play("BANG!").play("Missed!").life[1] == 4


class TestLosingOnesOwnDuel:
    @staticmethod
    def lose(challenger, **setting):
        s = Scene(turn=challenger, hands={challenger: ["Duel"], 0: ["BANG!", "Beer"]}, **setting)
        return s.play("Duel", 0).play("BANG!")

    def test_el_gringo_takes_no_card(self):
        s = self.lose(1, who={1: cards.EL_GRINGO})
        assert (s.life[1], s.hand(1), s.hand(0)) == (2, [], ["Beer"])

    @pytest.mark.parametrize("challenger", [1, 3], ids=["Outlaw", "Deputy"])
    def test_there_is_no_reward_or_penalty(self, challenger):
        s = self.lose(challenger, life={challenger: 1})
        assert (s.t.alive[challenger], s.hand(challenger), s.hand(0)) == (False, [], ["Beer"])


@pytest.mark.parametrize("name", ["Gatling", "Indians!"])
class TestKillsByAttacksOnEveryone:
    def test_the_user_is_rewarded_for_each_outlaw(self, name):
        assert len(Scene(hands={0: [name]}, life={1: 1, 2: 1}).play(name).hand(0)) == 6

    def test_the_penalty_follows_the_reward(self, name):
        s = Scene(hands={0: [name]}, front={0: ["Scope"]}, life={1: 1, 3: 1}).play(name)
        assert (s.hand(0), s.front(0), len(s.discards())) == ([], [], 5)


class TestDynamite:
    @pytest.mark.parametrize("roles", ["SOODR", "SDOOR"])
    def test_its_kills_bring_no_reward_or_penalty(self, roles):
        s = Scene(roles, hands={0: ["Beer"]}, front={1: ["Dynamite"]}, life={1: 3}, deck=[SPARK])
        assert (s.decline().t.alive[1], s.hand(0), s.hand(1)) == (False, ["Beer"], [])

    def test_el_gringo_takes_nothing(self):
        who, hands = {0: cards.EL_GRINGO}, {4: ["Beer"]}
        s = Scene(turn=4, who=who, hands=hands, front={0: ["Dynamite"]}, deck=[SPARK]).decline()
        assert (s.life[0], len(s.hand(0)), s.hand(4)) == (1, 2, ["Beer"])

    def test_bart_draws_three_if_he_survives(self):
        s = Scene(who={1: cards.BART}, front={1: ["Dynamite"]}, deck=[SPARK]).decline()
        assert len(s.hand(1)) == 3 + 2

    def test_vulture_sam_gets_the_jail_but_not_the_dynamite(self):
        front = {1: ["Dynamite", "Jail"]}
        s = Scene(who={4: cards.VULTURE_SAM}, front=front, life={1: 3}, deck=[SPARK])
        assert s.decline().hand(4) == ["Jail"]

    @pytest.mark.parametrize(("flip", "life", "passed"), [(SPARK, 1, []), (HEART, 4, ["Dynamite"])])
    def test_it_is_checked_before_the_jail(self, flip, life, passed):
        s = Scene(front={1: ["Dynamite", "Jail"]}, deck=[flip, CLUB, OTHER_HEART])
        s.decline()
        # Seat 2's turn has begun, so a Dynamite that reached it has moved on again.
        assert (s.life[1], s.hand(1), s.front(3), s.asked[0]) == (life, [], passed, 2)


@pytest.mark.parametrize("character", [cards.BART, cards.EL_GRINGO])
class TestLethalHitOnBartOrElGringo:
    @staticmethod
    def shoot(character, *hand):
        hands = {0: ["BANG!", "Beer"], 4: hand}
        s = Scene(who={4: character}, hands=hands, life={4: 1}, deck=["Beer"])
        return s.play("BANG!", 4)

    def test_they_cannot_fish_for_a_beer(self, character):
        s = self.shoot(character)
        assert (s.t.alive[4], s.hand(0), s.discards()) == (False, ["Beer"], ["BANG!"])

    def test_they_get_their_card_once_rescued(self, character):
        s = self.shoot(character, "Beer").decline()
        assert s.hand(4) == ["Beer"]
        assert (s.play("Beer").life[4], s.hand(4)) == (1, ["Beer"])


class TestVultureSamAsSheriff:
    @staticmethod
    def kill(roles):
        who, deck = {0: cards.VULTURE_SAM}, ["Beer"] * 3
        s = Scene(
            roles, who=who, hands={0: ["BANG!"]}, front={1: ["Scope"]}, life={1: 1}, deck=deck
        )
        return s.play("BANG!", 1)

    def test_he_discards_a_deputys_cards_with_his_own(self):
        s = self.kill("SDOOR")
        assert (s.hand(0), s.discards()) == ([], ["BANG!", "Scope"])

    def test_he_gets_an_outlaws_cards_and_the_reward(self):
        assert self.kill("SOODR").hand(0) == ["Beer", "Beer", "Beer", "Scope"]


class TestSidKetchum:
    def test_not_at_full_life(self):
        assert not Scene(who={0: cards.SID}, hands={0: ["BANG!"] * 2}).allows(USE_ABILITY)

    def test_not_while_shot_at_but_when_dying_even_with_two_players(self):
        hands = {0: ["BANG!"], 4: ["Duel", "Jail"]}
        s = Scene(who={4: cards.SID}, hands=hands, life={4: 1}, dead=[1, 2, 3]).play("BANG!", 4)
        assert not s.allows(USE_ABILITY)
        s.decline().do(USE_ABILITY).give_up("Duel", "Jail")
        assert (s.life[4], s.asked) == (1, (0, table.ASK_PLAY))

    def test_he_mixes_his_ability_with_beer(self):
        hands, front = {1: ["Duel", "Jail", "Beer"]}, {1: ["Dynamite"]}
        s = Scene(who={1: cards.SID}, hands=hands, front=front, life={1: 2}, deck=[SPARK]).decline()
        s.do(USE_ABILITY).give_up("Duel", "Jail").play("Beer")
        assert (s.life[1], s.asked) == (1, (1, table.ASK_PLAY))


class TestSuzyLafayette:
    @staticmethod
    def last_card(name, roles="SOODR", who=None, hands=None, **setting):
        who, hands = {0: cards.SUZY} | (who or {}), {0: [name]} | (hands or {})
        return Scene(roles, who=who, hands=hands, **setting)

    @pytest.mark.parametrize(("name", "drawn"), [("Stagecoach", 2), ("Wells Fargo", 3)])
    def test_a_last_card_that_draws_gives_no_extra(self, name, drawn):
        assert len(self.last_card(name).play(name).hand(0)) == drawn

    def test_a_last_general_store_gives_no_extra(self):
        s = self.last_card("General Store", deck=["Beer"] * 5).play("General Store")
        for _ in range(5):
            s.take("Beer")
        assert s.hand(0) == ["Beer"]

    def test_a_last_panic_gives_no_extra(self):
        s = self.last_card("Panic!", hands={1: ["Beer"]})
        assert s.play("Panic!", 1).do(PICK_HAND).hand(0) == ["Beer"]

    def test_a_last_card_that_kills_an_outlaw_gives_no_extra(self):
        assert len(self.last_card("BANG!", life={1: 1}).play("BANG!", 1).hand(0)) == 3

    def test_she_draws_after_the_sheriffs_penalty(self):
        s = self.last_card("BANG!", "SDOOR", life={1: 1}, deck=["Duel"])
        assert s.play("BANG!", 1).hand(0) == ["Duel"]

    def test_she_draws_after_jesse_jones_takes_her_last_card(self):
        s = self.last_card("Duel", who={1: cards.JESSE}, deck=["Beer"] * 2).decline()
        assert s.do(s.aim(AIM_JESSE, 0)).hand(0) == ["Beer"]

    def test_she_does_not_draw_while_dying(self):
        hands, front = {1: ["Beer"]}, {1: ["Dynamite"]}
        s = Scene(who={1: cards.SUZY}, hands=hands, front=front, life={1: 2}, deck=[SPARK, "Beer"])
        assert not s.decline().play("Beer").t.alive[1]

    def test_she_draws_only_once_a_duel_is_over(self):
        s = self.last_card("BANG!", turn=1, hands={1: ["Duel", "BANG!"]}, deck=["BANG!"])
        s.play("Duel", 0).play("BANG!").play("BANG!")
        assert (s.life[0], s.hand(0), s.asked) == (4, ["BANG!"], (1, table.ASK_PLAY))

    def test_against_slab_she_draws_at_once_and_may_use_the_card(self):
        who, deck = {1: cards.SLAB}, ["Missed!", "Duel"]
        s = self.last_card("Missed!", turn=1, who=who, hands={1: ["BANG!"]}, deck=deck)
        s.play("BANG!", 0).play("Missed!").play("Missed!")
        assert (s.life[0], s.hand(0)) == (5, ["Duel"])

    def test_hitting_el_gringo_she_draws_loses_the_card_and_draws_again(self):
        s = self.last_card("BANG!", who={1: cards.EL_GRINGO}, deck=["Beer", "Duel"])
        assert (s.play("BANG!", 1).hand(1), s.hand(0)) == (["Beer"], ["Duel"])

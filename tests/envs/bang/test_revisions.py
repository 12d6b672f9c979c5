"""Rulings on the finer points of the characters and the deck."""

import pytest

from ludometer.envs.bang import cards, table
from ludometer.envs.bang.actions import AIM_JESSE, GIVE_UP, PASS, TAKE, USE_ABILITY, USE_BARREL
from support.bang_scenes import CLUB, HEART, OTHER_CLUB, SPARK, Scene

SID_IS_ASKED, SHERIFF_PLAYS = (1, table.ASK_SID), (0, table.ASK_PLAY)


def words(s):
    return [s.game.describe(s.state, action) for action in s.game.actions(s.state)]


class TestSidKetchum:
    @staticmethod
    def wounded(held, **setting):
        hands = {0: ["BANG!"], 1: ["Jail", "Duel", "Scope", "Barrel"][:held]}
        return Scene(who={1: cards.SID}, hands=hands, **setting).play("BANG!", 1).decline()

    def test_he_heals_out_of_turn_as_often_as_he_can_pay(self):
        s = self.wounded(4, life={1: 2})
        assert words(s) == ["keep the cards", "discard two cards to regain a life"]
        assert s.game.render(s.state, 0).endswith("may discard two cards to regain a life.")
        assert s.do(USE_ABILITY).give_up("Jail", "Duel").asked == SID_IS_ASKED
        s.do(USE_ABILITY).give_up("Scope", "Barrel")
        assert (s.life[1], s.asked) == (3, SHERIFF_PLAYS)

    def test_he_stops_at_full_life(self):
        s = self.wounded(4).do(USE_ABILITY).give_up("Jail", "Duel")
        assert (s.life[1], s.asked) == (4, SHERIFF_PLAYS)

    def test_he_may_decline_and_cannot_back_out_halfway(self):
        s = self.wounded(2).decline()
        assert (s.life[1], len(s.hand(1)), s.asked) == (3, 2, SHERIFF_PLAYS)
        assert not self.wounded(2).do(USE_ABILITY).allows(PASS)

    def test_he_is_not_asked_with_one_card(self):
        assert self.wounded(1).asked == SHERIFF_PLAYS

    def test_he_may_heal_on_after_a_rescue(self):
        s = self.wounded(4, life={1: 1}).do(USE_ABILITY).give_up("Jail", "Duel")
        assert s.do(USE_ABILITY).give_up("Scope", "Barrel").life[1] == 2

    def test_a_card_from_the_store_may_complete_his_price(self):
        hands = {0: ["General Store"], 1: ["Jail"]}
        s = Scene(who={1: cards.SID}, hands=hands, life={1: 2}, dead=[2, 3, 4], deck=["Beer"] * 2)
        assert s.play("General Store").take("Beer").take("Beer").asked == SID_IS_ASKED

    def test_he_heals_after_dynamite_though_jail_then_takes_his_turn(self):
        hands, front = {1: ["Duel", "Scope"]}, {1: ["Dynamite", "Jail"]}
        s = Scene(who={1: cards.SID}, hands=hands, front=front, deck=[SPARK, CLUB]).decline()
        s.do(USE_ABILITY).give_up("Duel", "Scope")
        assert (s.life[1], s.asked) == (2, (2, table.ASK_PLAY))

    def test_his_own_play_step_needs_no_extra_question(self):
        hands = {0: ["Duel", "Jail", "Scope"], 1: ["BANG!"]}
        s = Scene(who={0: cards.SID}, hands=hands).play("Duel", 1).play("BANG!").decline()
        assert (s.asked, s.allows(USE_ABILITY)) == (SHERIFF_PLAYS, True)


class TestKitCarlson:
    @staticmethod
    def looks_at(*deck, **setting):
        return Scene(who={1: cards.KIT}, deck=deck, **setting).decline()

    @pytest.mark.parametrize(("block", "life"), [(TAKE, 4), (GIVE_UP, 3)])
    def test_his_choice_of_bang_decides_a_barrel(self, block, life):
        s = self.looks_at(HEART, CLUB, "Duel", front={2: ["Barrel"]}).do(block + cards.BANG)
        assert s.play("BANG!", 2).do(USE_BARREL).life[2] == life

    @pytest.mark.parametrize(("block", "life"), [(TAKE, 1), (GIVE_UP, 4)])
    def test_his_choice_of_missed_decides_the_dynamite(self, block, life):
        s = self.looks_at(SPARK, "A♣", "Duel", front={2: ["Dynamite"]})
        assert s.do(block + cards.MISSED).decline().life[2] == life

    def test_copies_that_no_check_tells_apart_are_one_choice(self):
        assert len(words(self.looks_at(CLUB, OTHER_CLUB, "2♦"))) == 1
        assert len(words(self.looks_at(HEART, "K♥", "Beer"))) == 2

    def test_he_alone_sees_the_suits_and_he_remembers_the_one_put_back(self):
        s = self.looks_at(SPARK, CLUB, HEART)
        assert (s.view(1)[0].checking.tolist(), s.view(2)[0].checking.any()) == ([1, 0, -1], False)
        offer = "On offer: 1. Q♥ (BANG!), 2. 2♣ (BANG!), 3. 5♠ (Missed!)"
        assert offer in s.game.render(s.state, s.player(1))
        assert words(s) == [f"put back card {number} of the three" for number in (1, 2, 3)]
        s.give_up("Missed!")
        assert (s.view(1)[0].checking.tolist(), s.view(2)[0].checking.any()) == ([-1, 0, 0], False)
        assert "5♠ (Missed!) on top" in s.game.render(s.state, s.player(1))


class TestTheEliminated:
    @staticmethod
    def killed(who, **setting):
        hands, front = {0: ["BANG!"], 4: ["Duel", "Missed!"]}, {4: ["Scope"]}
        s = Scene(who=who, hands=hands, front=front, life={4: 1}, **setting)
        return s.play("BANG!", 4).decline().decline()

    @pytest.mark.parametrize("name", ["Duel", "Missed!", "Scope"])
    def test_they_choose_what_pedro_ramirez_may_take(self, name):
        s = self.killed({1: cards.PEDRO}, deck=["Beer"])
        assert s.asked == (4, table.ASK_DISCARD)
        assert f"leave {name} on top of the discards" in words(s)
        assert s.give_up(name).discards() == ["BANG!", "Duel", "Missed!", "Scope"]
        assert s.decline().do(USE_ABILITY).hand(1) == ["Beer", name]

    def test_they_are_not_asked_when_nobody_could_care(self):
        assert self.killed({}).asked == SHERIFF_PLAYS
        assert self.killed({4: cards.PEDRO}).asked == SHERIFF_PLAYS
        assert self.killed({1: cards.PEDRO, 2: cards.VULTURE_SAM}).asked == SHERIFF_PLAYS
        over = self.killed({3: cards.PEDRO}, dead=[1, 2])
        assert (over.winners, over.hand(4)) == ([0, 3], [])

    def test_each_chooses_in_turn_and_the_rewards_follow(self):
        front = {1: ["Scope", "Mustang"], 2: ["Jail", "Volcanic"]}
        s = Scene(who={4: cards.PEDRO}, hands={0: ["Indians!"]}, front=front, life={1: 1, 2: 1})
        assert s.play("Indians!").give_up("Scope").hand(0) == []
        assert (len(s.give_up("Jail").hand(0)), s.asked) == (6, SHERIFF_PLAYS)

    def test_dynamite_still_earns_nobody_a_reward(self):
        s = Scene(who={2: cards.PEDRO}, front={1: ["Dynamite", "Scope"]}, life={1: 3}, deck=[SPARK])
        s.decline().give_up("Scope")
        assert (s.hand(0), s.hand(1), s.asked) == ([], [], (2, table.ASK_FIRST_CARD))


class TestReshuffling:
    def test_later_discards_stay_out_of_the_new_deck(self):
        hands, last_two = {0: ["Stagecoach", "BANG!"]}, ["Beer", "Duel"]
        s = Scene(hands=hands, deck=last_two, rest=table.DISCARDS)
        s.play("Stagecoach").play("BANG!", 1)
        assert (s.t.count[table.DECK], len(s.discards())) == (77, 1)

    def test_the_last_card_flipped_begins_the_new_discards(self):
        s = Scene(hands={0: ["BANG!"]}, front={1: ["Barrel"]}, deck=["Beer"], rest=table.DISCARDS)
        assert s.play("BANG!", 1).do(USE_BARREL).discards() == ["Beer"]

    @pytest.mark.parametrize(("left", "deck"), [(3, 1), (2, 78), (1, 78)])
    def test_the_card_that_kit_carlson_returns_keeps_the_deck_going(self, left, deck):
        s = Scene(who={1: cards.KIT}, deck=["Duel"] * left, rest=table.DISCARDS).decline()
        assert s.give_up("Duel").t.count[table.DECK] == deck


def test_suzy_lafayette_draws_between_jesse_joness_two_cards():
    who, deck = {0: cards.SUZY, 1: cards.JESSE}, ["Beer", "Jail"]
    s = Scene(who=who, hands={0: ["Duel"]}, deck=deck).decline()
    assert s.do(s.aim(AIM_JESSE, 0)).hand(0) == ["Beer"]


def test_what_was_known_of_a_hand_follows_it_to_vulture_sam():
    s = Scene(
        who={3: cards.VULTURE_SAM}, hands={0: ["General Store", "BANG!"], 4: ["Beer", "BANG!"]},
        life={4: 1}, dead=[1, 2], deck=["Jail", "Duel", "Missed!"],
    )  # fmt: skip
    s.play("General Store").take("Jail").take("Duel").take("Missed!")
    s.play("BANG!", 4).decline().decline()
    assert s.hand(3) == ["BANG!", "Beer", "Duel", "Missed!"]
    assert s.view(0)[1][3].known.tolist() == [0, 0.5, 0]

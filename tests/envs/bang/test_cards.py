"""The deck, and what each card does."""

from collections import Counter

import pytest

from ludometer.envs.bang import cards, table
from ludometer.envs.bang.actions import GIVE_UP, PASS, PICK_HAND, TAKE, USE_BARREL
from support.bang_scenes import CLUB, HEART, SPARK, Scene, kind

SEVEN = "SOODRDO"


def test_the_deck_has_the_published_make_up():
    assert dict(zip(cards.KIND_NAMES, cards.COPIES, strict=True)) == {
        "BANG!": 25, "Missed!": 12, "Beer": 6, "Saloon": 1, "Stagecoach": 2, "Wells Fargo": 1,
        "General Store": 2, "Panic!": 4, "Cat Balou": 4, "Gatling": 1, "Indians!": 2, "Duel": 3,
        "Barrel": 2, "Mustang": 2, "Scope": 1, "Jail": 3, "Dynamite": 1, "Volcanic": 2,
        "Schofield": 3, "Remington": 1, "Rev. Carabine": 1, "Winchester": 1,
    }  # fmt: skip
    assert Counter(face[-1] for face in cards.FACES) == dict.fromkeys("♠♥♦♣", 20)
    assert (cards.IS_HEART.sum(), cards.IS_RED.sum(), cards.IS_SPARK.sum()) == (20, 40, 10)


def test_bang_wounds_a_neighbour_once_a_turn():
    s = Scene(hands={0: ["BANG!", "BANG!"]})
    assert s.targets("BANG!") == [1, 4]
    s.play("BANG!", 1)
    assert s.life == [5, 3, 4, 4, 4]
    assert s.discards() == ["BANG!"]
    assert s.targets("BANG!") == []


def test_missed_cancels_a_shot_which_still_uses_up_the_bang():
    s = Scene(hands={0: ["BANG!", "BANG!"], 1: ["Missed!"]}).play("BANG!", 1).play("Missed!")
    assert s.life[1] == 4
    assert s.targets("BANG!") == []


def test_defending_is_optional():
    s = Scene(hands={0: ["BANG!"], 1: ["Missed!"]}, front={1: ["Barrel"]})
    s.play("BANG!", 1).decline()
    assert (s.life[1], s.hand(1)) == (3, ["Missed!"])


def test_missed_has_no_use_in_ones_own_turn():
    s = Scene(hands={0: ["Missed!"]})
    assert s.game.actions(s.state) == [PASS]


@pytest.mark.parametrize(
    ("weapon", "reach"),
    [("Volcanic", 1), ("Schofield", 2), ("Remington", 3), ("Rev. Carabine", 4), ("Winchester", 5)],
)
def test_each_weapon_has_its_range(weapon, reach):
    s = Scene("SOODRDOR", hands={0: [weapon, "BANG!"]}, front={4: ["Mustang"]}).play(weapon)
    distances = {1: 1, 2: 2, 3: 3, 4: 5, 5: 3, 6: 2, 7: 1}
    assert s.targets("BANG!") == [seat for seat, far in distances.items() if far <= reach]


def test_a_new_weapon_replaces_the_old():
    s = Scene(hands={0: ["Volcanic"]}, front={0: ["Winchester", "Barrel"]}).play("Volcanic")
    assert (s.front(0), s.discards()) == (["Barrel", "Volcanic"], ["Winchester"])


def test_distance_counts_only_the_living():
    assert Scene(SEVEN, hands={0: ["BANG!"]}, dead=[1, 2]).targets("BANG!") == [3, 6]


def test_mustang_works_one_way():
    setting = {"hands": {0: ["BANG!"], 1: ["BANG!"]}, "front": {1: ["Mustang"]}}
    assert Scene(**setting).targets("BANG!") == [4]
    assert Scene(turn=1, **setting).targets("BANG!") == [0, 2]


def test_scope_works_one_way():
    setting = {"hands": {0: ["BANG!"], 2: ["BANG!"]}, "front": {0: ["Scope"]}}
    assert Scene(SEVEN, **setting).targets("BANG!") == [1, 2, 5, 6]
    assert Scene(SEVEN, turn=2, **setting).targets("BANG!") == [1, 3]


@pytest.mark.parametrize(("flip", "life"), [(HEART, 4), (CLUB, 3)])
def test_barrel_cancels_on_a_heart(flip, life):
    s = Scene(hands={0: ["BANG!"]}, front={1: ["Barrel"]}, deck=[flip])
    s.play("BANG!", 1).do(USE_BARREL)
    assert (s.life[1], s.asked, len(s.discards())) == (life, (0, table.ASK_PLAY), 2)


def test_missed_may_follow_a_failed_barrel():
    s = Scene(hands={0: ["BANG!"], 1: ["Missed!"]}, front={1: ["Barrel"]}, deck=[CLUB])
    assert s.play("BANG!", 1).do(USE_BARREL).play("Missed!").life[1] == 4


def test_gatling_shoots_everyone_else_at_any_distance():
    s = Scene(turn=2, hands={2: ["Gatling"], 0: ["Missed!"]}, front={4: ["Mustang"]})
    assert s.play("Gatling").play("Missed!").life == [5, 3, 4, 3, 3]


def test_indians_are_answered_by_a_bang_alone():
    s = Scene(hands={0: ["Indians!"], 1: ["BANG!"], 2: ["Missed!"]}, front={2: ["Barrel"]})
    s.play("Indians!").play("BANG!")
    assert s.game.actions(s.state) == [PASS]
    assert s.decline().life == [5, 4, 3, 3, 3]


def test_duel_starts_with_the_target_and_alternates():
    hands = {0: ["Duel", "BANG!"], 2: ["BANG!", "Missed!"]}
    s = Scene(hands=hands, front={2: ["Barrel", "Mustang"]})
    assert s.targets("Duel") == [1, 2, 3, 4]
    assert s.play("Duel", 2).asked == (2, table.ASK_DUEL)
    assert s.play("BANG!").asked == (0, table.ASK_DUEL)
    assert s.play("BANG!").game.actions(s.state) == [PASS]
    assert s.decline().life == [5, 4, 3, 4, 4]


@pytest.mark.parametrize(("before", "dead", "after"), [(3, [], 4), (5, [], 5), (3, [1, 2, 3], 3)])
def test_beer_heals_below_the_maximum_with_three_or_more_alive(before, dead, after):
    s = Scene(hands={0: ["Beer"]}, life={0: before}, dead=dead).play("Beer")
    assert (s.life[0], s.hand(0)) == (after, [])


def test_saloon_heals_the_living():
    s = Scene(hands={0: ["Saloon"]}, life={0: 2, 1: 1}, dead=[2])
    assert s.play("Saloon").life == [3, 2, 0, 4, 4]


def test_saloon_works_with_two_players_but_is_no_rescue():
    s = Scene(hands={0: ["Saloon"]}, life={0: 1, 4: 1}, dead=[1, 2, 3])
    assert s.play("Saloon").life == [2, 0, 0, 0, 2]
    s = Scene(hands={0: ["BANG!"], 1: ["Saloon"]}, life={1: 1}).play("BANG!", 1).decline()
    assert (s.asked, s.game.actions(s.state)) == ((1, table.ASK_RESCUE), [PASS])


@pytest.mark.parametrize(("name", "drawn"), [("Stagecoach", 2), ("Wells Fargo", 3)])
def test_drawing_cards(name, drawn):
    assert Scene(hands={0: [name]}, deck=["Beer"] * 4).play(name).hand(0) == ["Beer"] * drawn


def test_general_store_offers_a_card_per_living_player_from_the_user_on():
    shelf = ["Beer", "Duel", "Jail", "Scope"]
    s = Scene(turn=3, hands={3: ["General Store"]}, dead=[1], deck=shelf).play("General Store")
    assert s.game.actions(s.state) == sorted(TAKE + kind(name) for name in shelf)
    s.take("Scope").take("Beer").take("Jail").take("Duel")
    assert [s.hand(seat) for seat in (3, 4, 0, 2)] == [["Scope"], ["Beer"], ["Jail"], ["Duel"]]
    assert s.asked == (3, table.ASK_PLAY)


def test_panic_reaches_distance_one_whatever_the_weapon():
    hands = {seat: ["Beer"] for seat in range(1, 5)} | {0: ["Panic!"]}
    assert Scene(hands=hands, front={0: ["Winchester"]}).targets("Panic!") == [0, 1, 4]
    assert Scene(hands=hands, front={1: ["Mustang"]}).targets("Panic!") == [4]
    assert Scene(hands=hands, front={0: ["Scope"]}).targets("Panic!") == [0, 1, 2, 3, 4]


@pytest.mark.parametrize(
    ("pick", "taken"), [(PICK_HAND, "Beer"), (TAKE + cards.BARREL, "Barrel")], ids=["hand", "table"]
)
def test_panic_takes_and_cat_balou_discards(pick, taken):
    def scene(name):
        return Scene(hands={0: [name], 1: ["Beer"]}, front={1: ["Barrel"]}).play(name, 1).do(pick)

    assert scene("Panic!").hand(0) == [taken]
    s = scene("Cat Balou")
    assert (s.hand(0), s.discards()) == ([], sorted([taken, "Cat Balou"]))


def test_cat_balou_needs_a_card_at_any_distance():
    s = Scene(hands={0: ["Cat Balou", "Beer"], 2: ["Beer"]}, front={3: ["Jail"]})
    assert s.targets("Cat Balou") == [2, 3]


def test_ones_own_cards_in_play_can_be_picked_but_not_ones_hand():
    s = Scene(hands={0: ["Panic!", "Beer"]}, front={0: ["Dynamite"]}).play("Panic!", 0)
    assert s.game.actions(s.state) == [TAKE + cards.DYNAMITE]
    assert s.take("Dynamite").hand(0) == ["Beer", "Dynamite"]


def test_a_blind_pick_is_uniform_over_the_cards():
    s = Scene(hands={0: ["Panic!"], 1: ["BANG!", "BANG!", "Beer", "Duel"]}).play("Panic!", 1)
    t, taken = s.t, Counter()
    for seed in range(1000):
        t.luck = seed
        s.state = t.tobytes()
        taken.update(s.do(PICK_HAND).hand(0))
    assert taken == pytest.approx({"BANG!": 500, "Beer": 250, "Duel": 250}, abs=55)


def test_jail_goes_on_anyone_but_the_sheriff():
    s = Scene(turn=1, hands={1: ["Jail"]})
    assert s.targets("Jail") == [1, 2, 3, 4]
    assert s.play("Jail", 3).front(3) == ["Jail"]


def test_a_heart_opens_the_jail():
    s = Scene(front={1: ["Jail"]}, deck=[HEART]).decline()
    assert (s.asked, s.front(1), len(s.hand(1))) == ((1, table.ASK_PLAY), [], 2)


def test_jail_skips_drawing_and_discarding():
    s = Scene(hands={1: ["Beer"] * 3}, front={1: ["Jail"]}, life={1: 1}, deck=[CLUB]).decline()
    assert (s.asked, s.front(1), len(s.hand(1))) == ((2, table.ASK_PLAY), [], 3)


def test_a_jailed_player_still_defends():
    s = Scene(hands={0: ["BANG!"]}, front={1: ["Jail", "Barrel"]}, deck=[HEART])
    assert s.play("BANG!", 1).do(USE_BARREL).life[1] == 4


def test_dynamite_waits_for_its_users_next_turn():
    s = Scene(hands={0: ["Dynamite"]}, deck=[SPARK]).play("Dynamite").decline()
    assert (s.front(0), s.life) == (["Dynamite"], [5, 4, 4, 4, 4])


@pytest.mark.parametrize("face", ["2♠", "9♠"])
def test_dynamite_explodes_on_a_spade_from_two_to_nine(face):
    s = Scene(front={1: ["Dynamite"]}, deck=[face]).decline()
    assert (s.life[1], s.asked, len(s.hand(1))) == (1, (1, table.ASK_PLAY), 2)
    assert "Dynamite" in s.discards()


@pytest.mark.parametrize("face", ["10♠", "A♠", "5♣"])
def test_otherwise_dynamite_moves_to_the_next_living_player(face):
    s = Scene(front={1: ["Dynamite"]}, dead=[2], deck=[face]).decline()
    assert (s.life[1], s.front(1), s.front(3)) == (4, [], ["Dynamite"])


def test_a_turn_ends_by_discarding_down_to_current_life():
    s = Scene(hands={0: ["BANG!", "BANG!", "Beer", "Duel"]}, life={0: 2}).decline()
    assert s.game.actions(s.state) == [GIVE_UP + k for k in (cards.BANG, cards.BEER, cards.DUEL)]
    assert s.give_up("Duel", "BANG!").asked == (1, table.ASK_PLAY)
    assert s.hand(0) == ["BANG!", "Beer"]


def test_with_no_cards_left_draws_give_nothing_and_checks_do_not_match():
    s = Scene(front={1: ["Dynamite"]}, rest=table.HAND + 4).decline()
    assert (s.hand(1), s.life[1], s.front(2)) == ([], 4, ["Dynamite"])
    assert Scene(front={1: ["Jail"]}, rest=table.HAND + 4).decline().asked[0] == 2

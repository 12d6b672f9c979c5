"""The scripted player: its strength, its loyalties and what it reads."""

from types import SimpleNamespace

import numpy as np
import pytest

from ludometer.agents.bang.scripted import load_scripted
from ludometer.envs.bang import cards
from ludometer.envs.bang.actions import GIVE_UP, PASS, TAKE, USE_ABILITY, USE_BARREL
from ludometer.envs.bang.engine import BangEngine
from ludometer.envs.bang.game import Bang
from ludometer.envs.prepared import prepare
from ludometer.game import player_of
from ludometer.measure.intervals import win_rate
from ludometer.measure.matches import play
from ludometer.policy import decisions_at, probabilities, random_policy, substitute
from ludometer.support.errors import InputError
from support.bang_games import transitions
from support.bang_scenes import CLUB, HEART, SPARK, Scene


def choice(s):
    engine = BangEngine(s.game)
    return load_scripted(s.game, "scripted")(decisions_at(engine, engine.encode([s.state])))[0]


def test_other_names_are_not_its_own():
    assert load_scripted(Bang(), "random") is None


def test_it_refuses_a_table_of_another_size():
    lineup = [load_scripted(Bang(players=8), "scripted")] * 4
    with pytest.raises(InputError, match="loaded for 8 players"):
        play(prepare(Bang(players=4)), lineup, 1, np.random.default_rng(0))


@pytest.mark.medium
@pytest.mark.parametrize("role", cards.ROLE_NAMES)
@pytest.mark.parametrize("among", ["scripted", "random"])
def test_it_wins_far_more_than_a_random_player_in_every_role(role, among):
    game, games = Bang(), 600
    scripted, player = load_scripted(game, "scripted"), player_of(game, role)
    others = [scripted if among == "scripted" else random_policy] * game.players

    def rate(policy):
        played = play(
            prepare(game), substitute(others, player, policy), games, np.random.default_rng(0)
        )
        return win_rate(played.outcomes[:, player].sum(), games)

    assert rate(scripted).low > rate(random_policy).high


@pytest.mark.parametrize(
    "game", [Bang(players=4), Bang(players=8), Bang(characters=False)], ids=str
)
def test_it_finishes_its_games(game):
    lineup = [load_scripted(game, "scripted")] * game.players
    assert not play(prepare(game), lineup, 200, np.random.default_rng(0)).capped.any()


def test_it_answers_every_decision_from_observations_and_masks_alone():
    class Blind(SimpleNamespace):
        def __len__(self):
            return len(self.masks)

    game = Bang(players=7)
    decisions = decisions_at(BangEngine(game), transitions(game, 40, seed=0)[0])
    scripted = load_scripted(game, "scripted")
    backwards = Blind(observations=decisions.observations[::-1], masks=decisions.masks[::-1])
    # In any order: it keeps no notes from one decision to the next.
    assert (probabilities(scripted, backwards)[::-1].argmax(axis=1) == scripted(decisions)).all()


def test_an_outlaw_shoots_the_sheriff():
    s = Scene(turn=1, hands={1: ["BANG!"]})
    assert choice(s) == s.action("BANG!", 0)


@pytest.mark.parametrize(("attacker", "roles"), [(1, "SODOR"), (4, "SRDOO")])
def test_the_sheriff_shoots_back_at_whoever_attacked_him(attacker, roles):
    s = Scene(
        roles, turn=attacker, hands={attacker: ["BANG!"], 0: ["BANG!"]}, deck=["Missed!"] * 10
    )
    s.play("BANG!", 0).decline()
    while s.asked[0] != 0:
        s.decline()
    assert choice(s) == s.action("BANG!", attacker)


@pytest.mark.parametrize("roles", ["SDOOR", "SROOD"])
def test_deputies_and_renegades_leave_the_sheriff_alone_while_outlaws_live(roles):
    s = Scene(roles, turn=1, hands={1: ["BANG!", "BANG!"]}, front={2: ["Mustang"]})
    assert (s.targets("BANG!"), choice(s)) == ([0], PASS)


@pytest.mark.parametrize("roles", ["SDOOR", "SROOD"])
def test_they_hold_a_gatling_that_could_kill_the_sheriff(roles):
    assert choice(Scene(roles, turn=1, hands={1: ["Gatling"]}, life={0: 1})) == PASS


@pytest.mark.parametrize(("roles", "dead"), [("SDROO", [3, 4]), ("SRDOO", [])])
def test_they_spend_no_spare_cards_on_the_sheriff(roles, dead):
    hands, front = {0: ["Beer"], 1: ["BANG!"] * 4 + ["Panic!"]}, {0: ["Barrel"], 2: ["Mustang"]}
    s = Scene(roles, turn=1, who={0: cards.JOURDONNAIS}, hands=hands, front=front, dead=dead)
    assert choice(s) == PASS


def test_the_renegade_turns_on_the_sheriff_when_they_are_alone():
    s = Scene(turn=4, hands={4: ["BANG!"]}, life={0: 1}, dead=[1, 2, 3])
    assert choice(s) == s.action("BANG!", 0)


def test_it_tries_the_barrel_first_and_wastes_no_lone_missed_on_slab():
    hands, front = {0: ["BANG!"], 1: ["Missed!"]}, {1: ["Barrel"]}
    s = Scene(who={0: cards.SLAB}, hands=hands, front=front, deck=["2♣"]).play("BANG!", 1)
    assert choice(s) == USE_BARREL
    assert choice(s.do(USE_BARREL)) == PASS


def test_sid_discards_beer_that_would_not_save_him():
    hands = {0: ["BANG!"], 4: ["Beer", "Jail"]}
    s = Scene(who={4: cards.SID}, hands=hands, life={4: 1}, dead=[1, 2, 3])
    assert choice(s.play("BANG!", 4).decline()) == USE_ABILITY


def test_sid_keeps_his_cards_out_of_turn():
    s = Scene(who={1: cards.SID}, hands={0: ["BANG!"], 1: ["Beer", "Jail"]})
    assert s.play("BANG!", 1).decline().allows(USE_ABILITY)
    assert choice(s) == PASS


@pytest.mark.parametrize(("roles", "block"), [("SDORO", TAKE), ("SOORD", GIVE_UP)])
def test_kit_leaves_a_spark_for_the_sheriffs_dynamite_only_as_an_outlaw(roles, block):
    deck, front = [SPARK, "A♣", "Wells Fargo"], {0: ["Dynamite"]}
    s = Scene(roles, turn=3, who={4: cards.KIT}, front=front, deck=deck).decline()
    assert choice(s) == block + cards.MISSED


def test_kit_keeps_a_jailed_foe_in_jail():
    who, deck = {3: cards.KIT}, [HEART, CLUB, "Wells Fargo"]
    s = Scene("SOODR", turn=2, who=who, front={4: ["Jail"]}, dead=[1], deck=deck).decline()
    assert choice(s) == GIVE_UP + cards.BANG


@pytest.mark.parametrize(
    ("roles", "left"), [("SDOOR", cards.WELLS_FARGO), ("SOODR", cards.DYNAMITE)]
)
def test_the_eliminated_leave_a_friendly_pedro_the_best_card(roles, left):
    hands = {2: ["BANG!"], 1: ["Wells Fargo", "Dynamite"]}
    s = Scene(roles, turn=2, who={0: cards.PEDRO}, hands=hands, life={1: 1})
    assert choice(s.play("BANG!", 1).decline().decline()) == GIVE_UP + left


def test_the_renegade_sides_with_the_law_at_first():
    hands = {1: ["BANG!"], 3: ["Duel"], 4: ["BANG!"]}
    s = Scene("SOODR", turn=1, hands=hands, front={4: ["Schofield"]}, deck=["Missed!"] * 6)
    s.play("BANG!", 0).decline().decline().play("Duel", 1).decline()
    assert choice(s) == s.action("BANG!", 1)

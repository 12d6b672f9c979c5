"""Observations hold what a player may know, and nothing else."""

import numpy as np
import pytest
import torch

from ludometer import prepare
from ludometer.agents.policies.architecture import architecture_for
from ludometer.agents.policies.network import NetworkPolicy
from ludometer.envs.bang import cards, table
from ludometer.envs.bang.actions import PASS, PICK_HAND
from ludometer.envs.bang.game import Bang
from ludometer.envs.bang.kernels import table_of, tables_in
from ludometer.envs.bang.observation import pair_part
from ludometer.policy import decisions_at
from support.bang_games import transitions
from support.bang_scenes import Scene


def other_hands(t, observer):
    return np.flatnonzero((t.place < table.FRONT) & (t.place != table.HAND + observer))


def shuffle_cards(t, hidden, rng):
    """Let these cards trade places at random."""
    renamed = np.arange(cards.CARDS)
    renamed[hidden] = rng.permutation(hidden)
    t.place[renamed] = t.place.copy()
    t.deck[:] = renamed[t.deck]


def shuffle_roles(t, observer, rng):
    """Reseat the living players whose roles the observer cannot see."""
    hidden = [seat for seat in range(1, t.players) if t.alive[seat] and seat != observer]
    renamed = np.arange(cards.MAX_PLAYERS)
    renamed[hidden] = rng.permutation(hidden)
    t.role[renamed] = t.role.copy()
    t.seat_of[:] = renamed[t.seat_of]


def unseen_cards(t, observer):
    deck = t.deck[: t.count[table.DECK]]
    is_kit = t.character[observer] == cards.KIT
    unseen = [other_hands(t, observer), deck[:-1] if is_kit and t.top_is_known else deck]
    if t.phase == table.ASK_KIT and not is_kit:
        unseen.append(np.flatnonzero(t.place == table.OFFER))
    return np.concatenate(unseen)


def samples(game, count):
    """Random (state, the action played in it, a player) from whole games, rare ones included."""
    rng = np.random.default_rng(game.players)
    codes, actions, _ = transitions(game, 30, seed=game.players)
    t = tables_in(codes)
    is_out = t["alive"][np.arange(len(t)), t["asked"]] == 0
    rare = (t["phase"] == table.ASK_KIT, t["top_is_known"], t["interrupted"] > 0, is_out)
    extra = [rng.choice(np.flatnonzero(situation), count // 20) for situation in rare]
    for row in np.concatenate([rng.choice(len(codes), count), *extra]):
        state = codes[row].tobytes()
        player = game.mover(state) if rng.random() < 0.4 else int(rng.integers(game.players))
        yield state, int(actions[row]), player


@pytest.mark.parametrize("players", range(4, 9))
def test_shuffling_all_that_is_hidden_changes_nothing_seen(players):
    game, rng = Bang(players=players), np.random.default_rng(0)
    for state, _, player in samples(game, 400):
        t = table_of(state)
        observer = t.seat_of[player]
        shuffle_cards(t, unseen_cards(t, observer), rng)
        shuffle_roles(t, observer, rng)
        t.luck = rng.integers(2**63)
        t.known[np.arange(cards.MAX_PLAYERS) != observer] = 0
        other = t.tobytes()
        assert game.observe(other, player) == game.observe(state, player)
        assert game.render(other, player) == game.render(state, player)
        if game.mover(state) == player:
            assert game.actions(other) == game.actions(state)


@pytest.mark.parametrize("players", [4, 5, 8])
def test_the_actor_is_blind_to_the_secrets_that_its_critic_sees(players):
    game, rng = Bang(players=players), np.random.default_rng(0)
    engine, states = prepare(game).engine, [state for state, _, _ in samples(game, 200)]
    real, shuffled = engine.encode(states), engine.encode(states)
    for t in tables_in(shuffled):
        shuffle_cards(t, unseen_cards(t, t.asked), rng)
        shuffle_roles(t, t.asked, rng)
    torch.manual_seed(0)
    architecture = architecture_for(engine)
    actor = NetworkPolicy(game, architecture.actor([16]), "softmax")
    before, after = (actor(decisions_at(engine, codes)) for codes in (real, shuffled))
    assert (before == after).all()
    assert (architecture.overview(real) != architecture.overview(shuffled)).any(axis=1).mean() > 0.8


@pytest.mark.parametrize("players", range(4, 9))
def test_who_is_asked_next_does_not_depend_on_hidden_hands(players):
    # These events rightly show a hidden card or role, to some or to all.
    revealing = {table.TOOK_BLIND, table.KNOCKED_OUT, table.ELIMINATED, table.RESHUFFLED}
    game, rng, compared = Bang(players=players), np.random.default_rng(0), 0
    for state, action, player in samples(game, 600):
        t, after = table_of(state), game.step(state, action)
        new_events = np.arange(t.events, table_of(after).events) % table.JOURNAL_LENGTH
        shows_a_hand = not t.alive[t.asked]  # by discarding it
        if shows_a_hand or revealing & set(table_of(after).journal[new_events, table.WHAT]):
            continue
        shuffle_cards(t, other_hands(t, t.seat_of[player]), rng)
        shuffle_roles(t, t.seat_of[player], rng)
        if action in game.actions(t.tobytes()):
            other = game.step(t.tobytes(), action)
            assert game.observe(other, player) == game.observe(after, player)
            compared += 1
    assert compared > 300


def test_a_player_with_no_answer_is_asked_like_any_other():
    s = Scene(hands={0: ["BANG!"], 1: ["Jail"]}, life={1: 1}).play("BANG!", 1)
    assert (s.asked, s.game.actions(s.state)) == ((1, table.ASK_SHOT), [PASS])
    assert (s.decline().asked, s.game.actions(s.state)) == ((1, table.ASK_RESCUE), [PASS])


def test_seats_run_clockwise_from_the_observer():
    s = Scene(
        hands={3: ["Beer"] * 3, 0: ["Duel"] * 2}, front={4: ["Mustang"], 1: ["Schofield"]},
        life={1: 1}, dead=[2], who={0: cards.SUZY},
    )  # fmt: skip
    general, seats = s.view(3)
    assert general.hand.tolist() == [0.75 * (kind == cards.BEER) for kind in range(cards.KINDS)]
    assert general.living * 3 == pytest.approx([1, 1, 1, 1])
    shown = [seat.role.argmax() if seat.role.any() else None for seat in seats]
    assert shown == [cards.DEPUTY, None, cards.SHERIFF, None, cards.OUTLAW]
    assert [seat.life * 5 for seat in seats] == pytest.approx([4, 4, 5, 1, 0])
    assert [seat.distance * 6 for seat in seats] == pytest.approx([0, 2, 2, 1, 0])
    assert [seat.in_range for seat in seats] == [0, 0, 0, 1, 0]
    assert [seat.threatens for seat in seats] == [0, 1, 0, 1, 0]
    assert (seats[2].hand, seats[2].character.argmax()) == (pytest.approx(2 / 6), cards.SUZY)


def test_history_records_who_harmed_and_who_helped():
    hands = {1: ["BANG!"], 2: ["Duel", "Cat Balou"]}
    s = Scene("SODOR", turn=1, hands=hands, front={0: ["Dynamite"]}, deck=["Jail"] * 2)
    s.play("BANG!", 0).decline()
    s.play("Cat Balou", 0).take("Dynamite").play("Duel", 1).decline()
    _, seats = s.view(0)
    assert [seat.harmed_sheriff > 0 for seat in seats] == [0, 1, 0, 0, 0]
    assert [seat.helped_sheriff > 0 for seat in seats] == [0, 0, 1, 0, 0]
    assert [seat.avenged > 0 for seat in seats] == [0, 0, 1, 0, 0]
    seen = np.array(s.game.observe(s.state, s.player(1)), np.float32)
    harmed = [(by, to) for by in range(5) for to in range(5) if pair_part(seen, 5, by, to).harmed]
    assert harmed == [(0, 4), (1, 0)]


@pytest.mark.parametrize(("seat", "target", "spared"), [(1, 2, True), (1, 0, False), (2, 1, False)])
def test_history_records_leaving_a_reachable_sheriff_alone(seat, target, spared):
    s = Scene(turn=seat, hands={seat: ["BANG!"]}).play("BANG!", target).decline()
    assert (s.view(0)[1][seat].spared > 0) == spared


def test_a_stolen_card_is_known_to_its_victim_alone():
    s = Scene(hands={0: ["Panic!"], 1: ["Beer"]}).play("Panic!", 1).do(PICK_HAND)
    assert s.view(1)[1][-1].known.tolist() == [0, 0, 0.5]
    assert not s.view(2)[1][-2].known.any()


def test_a_card_taken_from_the_store_is_known_to_all_until_it_is_played():
    s = Scene(hands={0: ["General Store"]}, dead=[2, 3, 4], deck=["Beer", "Jail"])
    s.play("General Store").take("Beer").take("Jail")
    assert s.view(1)[1][-1].known.tolist() == [0, 0, 0.5]
    assert not s.play("Beer").view(1)[1][-1].known.any()


def test_kit_carlson_alone_sees_his_cards_and_remembers_the_one_put_back():
    s = Scene(who={1: cards.KIT}, deck=["Beer", "Stagecoach", "Jail"]).decline()
    assert (np.count_nonzero(s.view(1)[0].in_view), s.view(2)[0].in_view.any()) == (3, False)
    s.give_up("Jail")
    assert np.flatnonzero(s.view(1)[0].in_view).tolist() == [cards.JAIL]
    assert not s.view(2)[0].in_view.any()
    assert not s.play("Stagecoach").view(1)[0].in_view.any()


def test_before_the_deal_a_player_sees_only_their_role():
    game = Bang()
    seen = np.array([game.observe(game.start(), player) for player in range(5)])
    assert seen.sum(axis=1).tolist() == [1] * 5
    assert len(np.unique(seen, axis=0)) == 4

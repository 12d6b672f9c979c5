import re
import subprocess
import sys
from functools import reduce

import numpy as np
import pyspiel
import pytest
import torch
from open_spiel.python.algorithms.value_iteration import value_iteration
from torch import nn

from ludometer import (
    CHANCE,
    OVER,
    InputError,
    evaluate,
    load_policy,
    make_game,
    prepare,
    save_policy,
    solve,
    train,
)
from ludometer.envs.openspiel import MERGED_BY_TEXT
from ludometer.envs.registry import game_from, identify
from ludometer.policy import decisions_at
from support.games import PIG, ROOT


def first_wins(game):
    return solve(game, floor=False)["roles"]["first"]["optimal"].value


@pytest.mark.medium
@pytest.mark.parametrize(("name", "args"), [("tic_tac_toe", {}), ("pig", {"winscore": 8})])
def test_values_agree_with_openspiels_value_iteration(name, args):
    peer = pyspiel.load_game(name, args)
    payoff = value_iteration(peer, -1, 1e-10, cyclic_game=name == "pig")[
        str(peer.new_initial_state())
    ]
    ours = first_wins(make_game("openspiel", id=name, args=args))
    assert ours == pytest.approx((payoff + 1) / 2, abs=1e-8)
    if name == "pig":
        assert first_wins(make_game("custom", path=PIG, args={"goal": 8})) == pytest.approx(ours)


def test_a_short_horizon_is_part_of_the_state():
    args = {"winscore": 6, "diceoutcomes": 3, "horizon": 7}

    def expectimax(state):
        if state.is_terminal():
            return (state.returns()[0] + 1) / 2
        if state.is_chance_node():
            return sum(p * expectimax(state.child(move)) for move, p in state.chance_outcomes())
        best = min if state.current_player() else max
        return best(expectimax(state.child(action)) for action in state.legal_actions())

    truth = expectimax(pyspiel.load_game("pig", args).new_initial_state())
    assert first_wins(make_game("openspiel", id="pig", args=args)) == pytest.approx(truth)


TINY_BOARDS = {
    "breakthrough": {"rows": 4, "columns": 2},
    "clobber": {"rows": 3, "columns": 3},
    "connect_four": {"rows": 3, "columns": 4},
    "pig": {"winscore": 8},
}


@pytest.mark.parametrize("name", MERGED_BY_TEXT)
def test_merged_states_agree_in_all_that_follows(name):
    game = make_game("openspiel", id=name, args=TINY_BOARDS.get(name, {}))
    rng, futures, merges = np.random.default_rng(0), {}, 0
    for _ in range(150):
        state = game.start()
        while (mover := game.mover(state)) != OVER:
            moves = [m for m, _ in game.chances(state)] if mover == CHANCE else game.actions(state)
            future = (mover, moves, [game.step(state, move) for move in moves])
            earlier, history = futures.setdefault(state, (future, state.spiel.history()))
            assert future == earlier
            merges += history != state.spiel.history()
            state = future[2][rng.integers(len(moves))]
    assert merges > 0


def test_other_games_never_merge():
    game = make_game("openspiel", id="hex", args={"board_size": 3})
    assert after(game, 0, 4, 2) == after(game, 0, 4, 2) != after(game, 2, 4, 0)


def after(game, *moves):
    return reduce(game.step, moves, game.start())


def test_returns_are_kept_by_default_wherever_they_have_margins():
    called_bet = (2, 0, 1, 1)  # the king and the jack are dealt
    wins, chips = (make_game("openspiel", id="kuhn_poker", returns=r) for r in (False, None))
    assert wins.outcome(after(wins, *called_bet)) == [1, 0]
    assert (chips.outcome(after(chips, *called_bet)), chips.outcome_bounds) == ([2, -2], (-2, 2))
    assert identify(wins).settings == {"id": "kuhn_poker", "args": {}} != identify(chips).settings
    assert first_wins(chips) == pytest.approx(-1 / 18)
    assert not hasattr(make_game("openspiel", id="maedn"), "outcome_bounds")

    dilemma = make_game("openspiel", id="matrix_pd")
    assert dilemma.outcome(after(dilemma, 1, 0)) == [10, 0]
    three = make_game("openspiel", id="kuhn_poker", args={"players": 3})
    assert three.outcome(after(three, 3, 0, 1, 0, 0, 0)) == [2, -1, -1]
    assert three.roles == ("player0", "player1", "player2")


def linear(game, outputs, seed=0):
    torch.manual_seed(seed)
    return nn.Sequential(nn.Linear(len(game.observe(game.start(), 0)), outputs))


def test_a_stored_run_of_poker_keeps_counting_hands_and_its_policy_chooses_nothing(tmp_path):
    stored = game_from({"name": "openspiel", "id": "kuhn_poker", "args": {}, "rules_version": 1})
    assert first_wins(stored) == pytest.approx(0.5)
    dilemma = game_from({"name": "openspiel", "id": "matrix_pd", "args": {}, "rules_version": 1})
    assert dilemma.outcome_bounds == (0, 10)
    save_policy(stored, linear(stored, 2), tmp_path)
    for typed, optimal in (({}, -1 / 18), ({"returns": False}, 0.5)):
        result = evaluate(make_game("openspiel", id="kuhn_poker", **typed), tmp_path, games=2)
        assert result.roles["first"]["optimal"].value == pytest.approx(optimal)


@pytest.mark.parametrize(
    ("name", "args", "one", "other"),
    [
        # The first hand differs, and the second is the same.
        ("repeated_leduc_poker", {}, (0, 2, 2, 0, 3, 3, 1, 4), (5, 2, 2, 0, 3, 3, 1, 4)),
        # The same two squares, in either order.
        ("latent_ttt", {}, (0, 4, 1, 8), (1, 4, 0, 8)),
    ],
)
def test_a_player_remembers_what_the_tensor_forgets(name, args, one, other):
    def alike(game):
        states = after(game, *one), after(game, *other)
        return len({tuple(game.observe(state, 0)) for state in states}) == 1

    assert alike(make_game("openspiel", id=name, args=args, layout_version=1))
    assert not alike(make_game("openspiel", id=name, args=args))


def test_memory_shows_nothing_that_was_hidden():
    game = make_game("openspiel", id="repeated_leduc_poker")
    rivals_cards = [after(game, 0, card, 2, 0, 3, 3, 1, 4) for card in (2, 5)]
    assert game.observe(rivals_cards[0], 0) == game.observe(rivals_cards[1], 0)
    assert game.observe(rivals_cards[0], 1) != game.observe(rivals_cards[1], 1)


def test_a_game_too_long_to_remember_says_so():
    result = evaluate(make_game("openspiel", id="skat"), "random", opponents="random", games=2)
    assert any("no memory" in note for note in result.notes)


def test_a_solo_game_is_solved_in_its_own_returns():
    # The ball falls in one of five columns, and a paddle that moves at will always catches it.
    figures = solve(make_game("openspiel", id="catch", args={"rows": 5})).roles["player"]
    assert figures["optimal"].value == pytest.approx(1)
    assert figures["random"].value == pytest.approx(1 / 5 - 4 / 5)


@pytest.mark.parametrize("name", ["matrix_rps", "goofspiel", "oshi_zumo", "markov_soccer"])
def test_a_move_made_at_once_is_hidden_from_the_next_to_choose(name):
    game = make_game("openspiel", id=name)
    state = game.start()
    while game.mover(state) == CHANCE:
        state = game.step(state, game.chances(state)[0][0])
    replies = [game.step(state, action) for action in game.actions(state)]
    assert not game.perfect_information
    assert {game.mover(reply) for reply in replies} == {1}
    assert len({tuple(game.observe(reply, 1)) for reply in replies}) == 1 < len(replies)


@pytest.mark.parametrize("name", ["backgammon", "einstein_wurfelt_nicht", "maedn", "yacht"])
def test_the_position_before_a_roll_can_be_seen(name):
    game, rng, seen = make_game("openspiel", id=name), np.random.default_rng(0), set()
    state = game.start()
    while game.mover(state) != OVER:
        if game.mover(state) == CHANCE:
            seen.add(tuple(game.observe(state, 0)))
        state = game.step(state, int(rng.choice(state.spiel.legal_actions())))
    assert len(seen) > 5


def test_a_player_can_tell_its_own_roll_of_pig_from_a_rivals():
    game = make_game("openspiel", id="pig", args={"winscore": 8})
    own, rivals = after(game, 0, 3, 0), after(game, 1, 0, 3, 0)
    assert own.spiel.observation_tensor(0) == rivals.spiel.observation_tensor(0)
    assert game.observe(own, 0) == game.observe(rivals, 1) != game.observe(rivals, 0)


def test_a_player_can_tell_rolling_from_passing_the_die():
    game = make_game("openspiel", id="pig", args={"winscore": 8})
    assert game.observe(after(game, 0), 0) != game.observe(after(game, 1), 0)


def test_a_policy_of_the_first_layout_plays_as_it_did(tmp_path):
    old, new = (
        prepare(make_game("openspiel", id="pig", args={"winscore": 8}, layout_version=version))
        for version in (1, None)
    )
    save_policy(old, linear(old.game, 1), tmp_path, reading="afterstate")
    nodes = np.flatnonzero(old.engine.graph.movers >= 0)
    answers = [load_policy(game, tmp_path)(decisions_at(game.engine, nodes)) for game in (old, new)]
    assert 0 < np.mean(answers[0]) < 1
    assert np.array_equal(*answers)


def test_players_who_stall_at_pig_draw_at_its_horizon():
    game = prepare(make_game("openspiel", id="pig", args={"winscore": 8}))

    def passing(decisions):
        return np.ones(len(decisions), int)

    result = evaluate(game, passing, opponents=passing, games=100)
    assert (result.roles["first"]["agent"].value, result["game_length"].value) == (0.5, 1000)
    # A rival that rolls is never caught up with.
    assert result.roles["first"]["vs_optimal"].value == 0
    assert not any("outlast" in note for note in result.notes)


@pytest.mark.slow
def test_td_learns_a_dice_game(tmp_path):
    game = make_game("openspiel", id="pig", args={"winscore": 20})
    watching = {"curve": {"points": 1, "games": 100}, "games": 100}
    result = train(game, "td", out=tmp_path, steps=50_000, **watching)
    for figures in result.roles.values():
        assert figures["regret"].value < 0.2 * figures["edge"].value


@pytest.mark.parametrize(
    "name", ["antichess", "chess", "crazyhouse", "dark_chess", "kriegspiel", "rbc", "go", "pig"]
)
def test_the_role_first_moves_first(name):
    game = make_game("openspiel", id=name)
    assert game.roles[game.mover(game.start())] == "first"


def test_a_run_from_before_white_was_first_keeps_its_seats():
    stored = {"name": "openspiel", "id": "chess", "args": {}}
    assert game_from(stored).roles == ("second", "first")
    assert game_from(stored | {"rules_version": 1}).roles == ("first", "second")
    today = stored | identify(game_from(stored)).settings | {"rules_version": 1}
    assert game_from(today).roles == ("second", "first")


def test_a_policy_from_before_the_opener_was_first_keeps_its_seats(tmp_path):
    name = "einstein_wurfelt_nicht"
    old, new = make_game("openspiel", id=name, first_player=0), make_game("openspiel", id=name)
    size = len(old.observe(old.start(), 0))
    networks = {role: nn.Sequential(nn.Linear(size, old.num_actions)) for role in old.roles}
    save_policy(old, networks, tmp_path)
    assert old.roles != new.roles
    for seated, role in zip(load_policy(new, str(tmp_path)).lineup, old.roles, strict=True):
        assert seated.network[-1].bias.equal(networks[role][0].bias)


@pytest.mark.slow
def test_at_least_95_games_play_a_checked_random_game():
    script = ROOT / "benchmarks" / "openspiel_games.py"
    printed = subprocess.run([sys.executable, script], capture_output=True, text=True, check=True)
    assert int(re.search(r"^(\d+): .*\n +plays$", printed.stdout, re.MULTILINE)[1]) >= 95


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"id": "tic_tac_to"}, "Did you mean 'tic_tac_toe'"),
        ({"id": "pig", "args": {"win_score": 5}}, "Did you mean 'winscore'"),
        ({"id": "pig", "args": {"winscore": "high"}}, "OpenSpiel refused"),
        ({"id": "tiny_hanabi", "returns": False}, "not zero-sum"),
        ({"id": "mfg_garnet"}, "mean-field"),
        ({"id": "negotiation"}, "hides its chance moves"),
        ({"id": "cribbage"}, "no observation tensor"),
    ],
)
def test_what_cannot_be_solved_is_refused_by_name(settings, message):
    with pytest.raises(InputError, match=message):
        solve(make_game("openspiel", **settings))

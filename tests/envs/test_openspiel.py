import numpy as np
import pyspiel
import pytest
from open_spiel.python.algorithms.value_iteration import value_iteration

from ludometer import CHANCE, OVER, InputError, make_game, solve
from ludometer.envs.openspiel import MERGED_BY_TEXT
from support.games import PIG


def first_wins(game):
    return solve(game, floor=False)["roles"]["first"]["optimal"].value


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

    def after(*moves):
        state = game.start()
        for move in moves:
            state = game.step(state, move)
        return state

    assert after(0, 4, 2) == after(0, 4, 2) != after(2, 4, 0)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"id": "tic_tac_to"}, "Did you mean 'tic_tac_toe'"),
        ({"id": "pig", "args": {"win_score": 5}}, "Did you mean 'winscore'"),
        ({"id": "pig", "args": {"winscore": "high"}}, "OpenSpiel refused"),
        ({"id": "pig", "args": {"players": 3}}, "zero_sum for 3 player"),
        ({"id": "tiny_hanabi"}, "payoffs are identical"),
        ({"id": "matrix_rps"}, "simultaneous"),
        ({"id": "kuhn_poker"}, "hidden information.*`train`"),
    ],
)
def test_what_cannot_be_solved_is_refused_by_name(settings, message):
    with pytest.raises(InputError, match=message):
        solve(make_game("openspiel", **settings))

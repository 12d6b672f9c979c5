from importlib.resources import files

import numpy as np
import pytest
from omegaconf import OmegaConf

from ludometer import CHANCE, OVER, InputError, make_game
from ludometer.envs.ur.game import Ur, UrBlitz, UrMasters
from ludometer.envs.ur.rules import PASS
from support.ur import pieces_of, position, random_states

UR = Ur()


def test_dice():
    assert UR.chances(UR.start()) == list(enumerate(np.array([1, 4, 6, 4, 1]) / 16))
    assert UrMasters().chances(UR.start()) == [(1, 3 / 8), (2, 3 / 8), (3, 1 / 8), (4, 1 / 8)]


@pytest.mark.parametrize(
    ("mine", "theirs", "roll", "actions"),
    [
        ([], [], 0, [PASS]),
        ([2], [2, 4], 2, [4]),  # an own piece blocks; the other's private steps do not
        ([6], [8], 2, [2]),  # the central rosette is safe
        ([3, 12, 14], [], 3, [6, 15]),  # bearing off takes the exact roll
        ([4, 13], [8], 4, [PASS]),
    ],
)
def test_legal_actions(mine, theirs, roll, actions):
    assert UR.actions(position(UR, mine, theirs, roll)) == actions


def test_a_pass_changes_only_the_turn():
    assert UR.step(position(UR, [5], [9], 0), PASS) == position(UR, [9], [5], turn=1)


def test_a_hit_on_the_loop_of_the_long_route():
    game = UrBlitz()
    after = game.step(position(game, [11], [13, 15], 2), 13)
    assert after == position(game, [13], [13])


def test_the_last_piece_off_wins():
    before = position(UR, [14], [7], 1, off=(6, 2), turn=1)
    after = UR.step(before, 15)
    assert (UR.mover(before), UR.mover(after), UR.outcome(after)) == (1, OVER, (0, 1))


@pytest.mark.parametrize("game", [UR, UrBlitz(pieces=2)], ids=["ur", "blitz"])
def test_observations_tell_the_whole_state_from_either_seat(game):
    steps, counts = game.num_actions - 2, game.pieces + 1
    for state in random_states(game, games=2, seed=1).tolist():
        rolls = [np.flatnonzero(game.observe(state, p)[-7:-2]).tolist() for p in (0, 1)]
        assert rolls[0] == rolls[1]
        assert len(rolls[0]) == (game.mover(state) >= 0)
        mover = game.mover(game.step(state, 1) if game.mover(state) == CHANCE else state)
        for player in (0, 1):
            seen = np.array(game.observe(state, player))
            for owner, half in zip((player, 1 - player), np.split(seen[:-7], 2), strict=True):
                board, home, off = map(np.flatnonzero, np.split(half, [steps, steps + counts]))
                assert ((board + 1).tolist(), *home, *off) == pieces_of(game, state, owner)
            assert seen[-2:].tolist() == [mover == player, mover == 1 - player]


def test_the_roll_is_observed():
    assert UR.observe(position(UR, [], [], 3), 0)[-7:-2] == [0, 0, 0, 1, 0]


def test_the_board_is_drawn_from_the_viewers_side():
    state = position(UR, [1, 8], [4, 10, 13], 2, off=(1, 0))
    assert [line.rstrip() for line in UR.render(state, 1).split("\n")] == [
        "first (X): 4 at home, 1 borne off",
        "+-----+-----+-----+-----+           +-----+-----+",
        "|  *  |     |     |   X |           |  *  |     |",
        "+-----+-----+-----+-----+-----+-----+-----+-----+",
        "| 5   | 6   | 7   | 8*X | 9   |10 O |11   |12   |",
        "+-----+-----+-----+-----+-----+-----+-----+-----+",
        "| 4*O | 3   | 2   | 1   |           |14*  |13 O |",
        "+-----+-----+-----+-----+           +-----+-----+",
        "second (O): 4 at home, 0 borne off",
        "first rolled 2",
    ]


def test_the_long_route_is_drawn_round_its_loop():
    game = UrBlitz()
    lines = game.render(position(game, [12], [13]), 0).split("\n")
    assert [lines[row][-13:] for row in (2, 4, 6)] == [
        "|12*X |13   |",
        "|11   |14   |",
        "|16*  |15 O |",
    ]


def test_moves_in_words():
    state = position(UR, [6, 9, 13], [11], 2)
    assert [UR.describe(state, action) for action in UR.actions(state)] == [
        "enter on 2",
        "move 6 to 8, roll again",
        "move 9 to 11, hit",
        "bear off from 13",
    ]
    assert UR.describe(UR.start(), 0) == "roll 0"
    assert UR.describe(UR.step(UR.start(), 0), PASS) == "pass"


@pytest.mark.parametrize("name", ["ur", "ur_blitz", "ur_masters"])
@pytest.mark.parametrize(
    ("key", "value"), [("pieces", 0), ("pieces", 8), ("route", "wide"), ("dice", 2), ("dice", 5)]
)
def test_bad_settings_are_refused(name, key, value):
    with pytest.raises(InputError, match=key):
        make_game(name, **{key: value})


@pytest.mark.parametrize("name", ["ur", "ur_blitz", "ur_masters"])
def test_configs_list_the_defaults(name):
    config = OmegaConf.create((files("ludometer.conf") / "game" / f"{name}.yaml").read_text())
    assert dict(config) == {"name": name, **make_game(name).model_dump()}

"""Rendering, descriptions of moves, and the log."""

import numpy as np
import pytest

from ludometer.envs.bang import cards
from ludometer.envs.bang.actions import USE_BARREL
from ludometer.envs.bang.game import Bang
from ludometer.envs.bang.log import game_log
from ludometer.policy import random_policy
from support.bang_games import transitions
from support.bang_scenes import CLUB, Scene

VIEW = """\
  Bart Cassidy (seat 1) plays BANG! on Black Jack (seat 2).
  Black Jack (seat 2) flips 2♣ (BANG!).

Seat     Character       Role     Life  Hand  Distance  In play
1        Bart Cassidy    Sheriff  5/5   1     1
2 (you)  Black Jack      Outlaw   2/4   2               Barrel
3        Calamity Janet  ?        4/4   0     2         Mustang
4        El Gringo       Outlaw   out

Deck: 73. Discards: 2, BANG! on top.
Your hand: Missed!, Beer
Black Jack (seat 2) is shot at, and needs 1 more to cancel it."""


def test_a_players_view():
    s = Scene(
        "SORO",
        who=dict(enumerate(range(4))),
        hands={0: ["BANG!", "Duel"], 1: ["Beer", "Missed!"]},
        front={1: ["Barrel"], 2: ["Mustang"]},
        life={1: 2},
        dead=[3],
        deck=[CLUB],
    )
    s.play("BANG!", 1).do(USE_BARREL)
    assert s.game.render(s.state, s.player(1)) == VIEW
    moves = [s.game.describe(s.state, action) for action in s.game.actions(s.state)]
    assert moves == ["take the hit", "play Missed!"]


def test_kit_carlsons_choice_is_described_without_naming_a_card():
    s = Scene(who={1: cards.KIT}, deck=["Duel", "Beer", "Jail"]).decline()
    assert "1. 6♥ (Beer), 2. 10♠ (Jail), 3. Q♦ (Duel)" in s.game.render(s.state, s.player(1))
    moves = [s.game.describe(s.state, action) for action in s.game.actions(s.state)]
    assert moves == [f"put back card {number} of the three" for number in (1, 2, 3)]


@pytest.mark.parametrize("characters", [True, False])
def test_the_legal_moves_of_a_state_all_read_differently(characters):
    game = Bang(players=6, characters=characters)
    for code in transitions(game, 6, seed=0)[0]:
        legal = game.actions(state := code.tobytes())
        assert len({game.describe(state, action) for action in legal}) == len(legal)


def test_the_deal_is_described_without_its_number():
    game = Bang()
    assert "12345" not in game.describe(game.start(), 12345)
    assert game.render(game.start(), 0) == "The cards have not been dealt."


@pytest.mark.parametrize("seed", range(5))
def test_the_log_accounts_for_every_life(seed):
    lines = list(game_log(Bang(characters=False), random_policy, np.random.default_rng(seed)))
    life, eliminated = [5, 4, 4, 4, 4], set()
    for words in map(str.split, lines):
        if words[2] in ("loses", "regains"):
            life[int(words[1]) - 1] += int(words[3]) * (1 if words[2] == "regains" else -1)
        elif "eliminated:" in words:
            eliminated.add(int(words[1]) - 1)
    assert eliminated == {seat for seat in range(5) if life[seat] <= 0} != set()
    assert lines[0] == "Seat 1 begins a turn."
    assert ("Law" in lines[-6]) == (0 not in eliminated)
    assert lines[-5] == "  Seat 1: Sheriff"


def test_the_log_of_a_capped_game_says_so():
    lines = game_log(Bang(max_moves=2), random_policy, np.random.default_rng(0))
    assert "Nobody wins: stopped after 2 moves." in lines

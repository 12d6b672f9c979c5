"""The rules, move for move, against the `royalur` package."""

import numpy as np
import pytest
import royalur

from ludometer import OVER
from ludometer.envs.ur.game import Ur, UrBlitz, UrMasters
from ludometer.envs.ur.rules import PASS
from support.ur import every_rule_set, label, pieces_of

PEER_PLAYERS = (royalur.PlayerType.LIGHT, royalur.PlayerType.DARK)
PEER_PATHS = {"short": royalur.PathType.BELL, "long": royalur.PathType.MASTERS}
PEER_DICE = {4: royalur.DiceType.FOUR_BINARY, 3: royalur.DiceType.THREE_BINARY_0MAX}


def peer_game(game):
    # Its three dice cannot be rolled, so four dice, which allow every roll, are told what fell.
    settings = royalur.GameSettings(
        royalur.BoardType.STANDARD.create_board_shape(),
        PEER_PATHS[game.route].create_path_pair(),
        PEER_DICE[4].dice_factory,
        game.pieces,
        game.safe_rosettes,
        game.rosette_rolls_again,
        game.hit_rolls_again,
    )
    return royalur.Game.create(settings)


def peer_pieces(peer, paths, player):
    owner, board = PEER_PLAYERS[player], peer.get_board()
    on_route = map(board.get, paths.get(owner))
    steps = [step for step, piece in enumerate(on_route, 1) if piece and piece.owner == owner]
    return steps, peer.get_player(owner).piece_count, peer.get_player(owner).score


def play_beside_peer(game, rng):
    peer, state = peer_game(game), game.start()
    paths = PEER_PATHS[game.route].create_path_pair()
    while game.mover(state) != OVER:
        rolls, chances = zip(*game.chances(state), strict=True)
        roll = int(rng.choice(rolls, p=chances))
        state = game.step(state, roll)
        assert peer.get_turn() == PEER_PLAYERS[game.mover(state)]
        peer.roll_dice(roll)

        moves = peer.find_available_moves() if peer.is_waiting_for_move() else []
        by_landing = {
            roll
            + (0 if move.is_introducing_piece() else move.get_source_piece().path_index + 1): move
            for move in moves
        }
        assert game.actions(state) == (sorted(by_landing) or [PASS])
        action = rng.choice(game.actions(state))
        state = game.step(state, action)
        if moves:
            peer.make_move(by_landing[action])
        for player in (0, 1):
            assert pieces_of(game, state, player) == peer_pieces(peer, paths, player)
    assert game.outcome(state) == tuple(peer.get_winner() == owner for owner in PEER_PLAYERS)


@pytest.mark.parametrize("game", [Ur(), UrBlitz(), UrMasters(), *every_rule_set(3)], ids=label)
def test_a_few_games_agree(game):
    rng = np.random.default_rng(4)
    for _ in range(2):
        play_beside_peer(game, rng)


@pytest.mark.slow
@pytest.mark.parametrize("game", [UrBlitz(), *every_rule_set(7)], ids=label)
def test_many_games_agree(game):
    rng = np.random.default_rng(5)
    for _ in range(30):
        play_beside_peer(game, rng)


@pytest.mark.parametrize("dice", PEER_DICE)
def test_the_dice_agree(dice):
    game, chances = Ur(dice=dice), PEER_DICE[dice].create_dice().get_roll_probabilities()
    assert game.chances(game.start()) == [(roll, p) for roll, p in enumerate(chances) if p]

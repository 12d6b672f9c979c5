"""What a user's learner is told of its rows, the opponents that it chooses, and boards."""

import numpy as np
import pytest
import torch
from torch import nn

from ludometer import CHANCE, OVER, InputError, load_policy, make_game, prepare, train
from ludometer.policy import decisions_at
from ludometer.rules import Rules, slot
from support.arenas import BRIEF, arena_of, first_legal
from support.games import shootout


class Pledges:
    """A ticket is dealt, and each player twice pledges 0, 1 or 2. It scores its rival's last."""

    roles, num_actions, perfect_information = ("same", "same"), 3, True

    def start(self):
        return ()

    def mover(self, state):
        return CHANCE if not state else OVER if len(state) == 5 else (len(state) - 1) % 2

    def chances(self, state):
        return [(ticket, 1 / 10) for ticket in range(10)]

    def actions(self, state):
        return range(3)

    def step(self, state, move):
        return (*state, move)

    def outcome(self, state):
        return state[4] / 2, state[3] / 2

    def observe(self, state, player):
        return [sum(state[:1]), len(state), player]


def always(action):
    return lambda inputs, _: torch.full((len(inputs),), action)


def test_rows_say_their_game_and_seat_through_several_deals():
    arena, asked = arena_of(Pledges(), steps=500), []

    def act(inputs, masks, rows):
        asked.append(torch.stack([rows.games, rows.seats]))
        assert torch.equal(arena.model.inputs(rows.states, rows.seats), inputs)
        return rows.games % 3

    played = arena.play(act)
    inputs, _, _, results, following = played  # it still unpacks as five
    games, seats = played.rows.games, played.rows.seats
    assert torch.equal(torch.cat(asked, 1), torch.stack([games, seats]))
    assert games.max() >= 125, "the first deal has 8 games"
    for game in range(int(games.max()) + 1):
        ticket, moves, player, _ = inputs[games == game].T
        assert (moves.tolist(), len(ticket.unique())) == ([1, 2, 3, 4], 1)
        assert seats[games == game].tolist() == player.tolist() == [0, 1, 0, 1]
    assert torch.equal(results, games % 3 / 2)
    assert torch.equal(games[following[following >= 0]], games[following >= 0])
    assert torch.equal(arena.model.inputs(played.rows.states, seats), inputs)


def test_a_third_argument_with_a_default_is_left_alone():
    played = arena_of(Pledges()).play(lambda inputs, masks, pledge=2: always(pledge)(inputs, masks))
    assert (played.actions == 2).all()


def test_an_optional_argument_called_rows_is_given_them():
    played = arena_of(Pledges()).play(lambda inputs, masks, epsilon=0, rows=None: rows.games % 3)
    assert torch.equal(played.actions, played.rows.games % 3)


def test_each_game_draws_one_of_the_chosen_opponents_by_its_weight():
    played = arena_of(Pledges(), steps=4000).play(
        always(1), [always(0), always(1), always(2)], [1, 0, 3]
    )
    rows = played.rows
    assert torch.equal(played.results, rows.opponents / 2)
    assert played.results.mean() == pytest.approx(0.75, abs=0.03)
    assert (played.actions == 1).all()
    assert (rows.games.bincount() == 2).all(), "one seat of each game"
    assert rows.seats.float().mean() == pytest.approx(0.5, abs=0.04)


def test_a_stage_with_fixed_opponents_keeps_them():
    arena = arena_of(Pledges(), selfplay=False, opponents=lambda asked: np.full(len(asked), 2))
    assert (arena.play(always(1), [always(0)]).results == 1).all()


@pytest.mark.parametrize(
    "wrong",
    [
        {"opponents": first_legal},
        {"opponents": ["oracle"]},
        {"opponents": [first_legal], "weights": [1, 1]},
        {"opponents": [first_legal], "weights": [0]},
        {"opponents": [first_legal] * 2, "weights": [2, -1]},
        {"opponents": [first_legal], "weights": [float("nan")]},
        {"opponents": [always(7)]},
    ],
)
def test_wrong_opponents_are_refused(wrong):
    with pytest.raises(InputError, match=r"arena\.play"):
        arena_of(Pledges()).play(first_legal, **wrong)


class Stamps(Rules):
    """Each player in turn stamps one cell of the shared grid, and the same of its own."""

    def __init__(self):
        super().__init__(players=2)
        self.lead = slot(range(5))
        self.grid = slot([None, *self.players], shape=(2, 3))
        self.own = slot(["blank", "ink", "gold"], shape=(2, 3), per_player=True)

    def play(self):
        for player in self.players:
            cell = self.choose(player, "cell", range(6))
            self.grid[cell // 3, cell % 3] = player
            self.own[player, cell // 3, cell % 3] = "gold"
        return [0.5, 0.5]


@pytest.mark.medium
def test_each_slot_with_a_shape_is_a_board_as_its_observer_sees_it():
    arena = arena_of(Stamps())
    after = arena.model.step(arena.model.start(1), [5])
    grid, own = arena.boards.values()
    assert (list(arena.boards), grid.shape, own.shape) == (["grid", "own"], (3, 2, 3), (6, 2, 3))
    for observer in (0, 1):
        inputs = arena.model.inputs(after, observer)
        assert grid(inputs)[0].argmax(0).tolist() == [[0, 0, 0], [0, 0, 1 + observer]]
        gold = own(inputs)[0, 2::3].nonzero().tolist()
        assert gold == [[observer, 1, 2]]


def test_openspiels_boards_are_its_own_tensors():
    pyspiel = pytest.importorskip("pyspiel")
    arena = arena_of(make_game("openspiel", id="connect_four", args={"rows": 4, "columns": 5}))
    state = (
        pyspiel.load_game("connect_four", {"rows": 4, "columns": 5}).new_initial_state().child(3)
    )
    inputs = arena.model.inputs(arena.model.step(arena.model.start(1), [3]), 1)
    wanted = np.reshape(state.observation_tensor(1), (3, 4, 5))
    assert arena.boards["board"](inputs)[0].tolist() == wanted.tolist()


def test_a_game_has_a_board_only_if_it_declares_one_that_fits():
    assert arena_of(shootout()).boards == {}
    with pytest.raises(InputError, match="the 8 numbers"):
        _ = arena_of(shootout(observation_shape=(1, 3, 3))).boards


class Convolving(nn.Module):
    reading = "softmax"

    def __init__(self, arena):
        super().__init__()
        self.arena, board = arena, arena.boards["board"]
        layers = nn.Conv2d(2, 3, 2, padding=1), nn.Flatten(), nn.Linear(27, arena.num_actions)
        Convolving.latest = self.network = nn.Sequential(board, *layers)

    def learn(self, progress):
        self.arena.play(first_legal)
        return {}


def test_a_stack_of_convolutions_loads_without_its_class(tmp_path):
    game = prepare(shootout(observation_shape=(2, 2, 2)))
    train(game, Convolving, steps=8, out=tmp_path, protocol={"response_scale": 0}, **BRIEF)
    inputs = torch.eye(10)[[0]] + torch.eye(10)[8]
    wanted = Convolving.latest(inputs)[0, :2].softmax(0).tolist()
    found = load_policy(game, tmp_path)(decisions_at(game.engine, game.engine.start(1)))
    assert found[0, :2] == pytest.approx(wanted)

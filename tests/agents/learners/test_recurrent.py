"""A network with a memory learns, plays, is measured, is saved and resumes."""

import numpy as np
import pytest
import torch
from torch import nn

from ludometer import CHANCE, OVER, InputError, evaluate, load_policy, prepare, tournament, train
from ludometer.agents.policies.network import NetworkPolicy
from ludometer.batch import Batch
from ludometer.playout import following, turns
from ludometer.policy import combine, with_noise
from support.arenas import BRIEF, RECURRENT, arena_of
from support.games import REINFORCE, example


class Echo:
    """Each player sees its own bit at a forced move, makes a choice, and must then repeat it."""

    roles, num_actions, perfect_information = ("first", "second"), 2, False

    def start(self):
        return ()

    def mover(self, state):
        return CHANCE if not state else OVER if len(state) == 7 else (len(state) - 1) % 2

    def chances(self, state):
        return [(bits, 1 / 4) for bits in range(4)]

    def actions(self, state):
        return [0] if len(state) < 3 else [0, 1]

    def step(self, state, move):
        return (*state, move)

    def outcome(self, state):
        right = [state[5 + player] == state[0] >> player & 1 for player in (0, 1)]
        lead = (right[0] - right[1]) / 2
        return 0.5 + lead, 0.5 - lead

    def observe(self, state, player):
        return [float(0 < len(state) < 3 and state[0] >> player & 1)]


class Latch(nn.Module):
    """Perfect at `Echo`, if it is given its own seat's memory of its own game."""

    memory_size = 1

    def __init__(self):
        super().__init__()
        self.register_buffer("threshold", torch.tensor(0.5))

    def forward(self, inputs, memory):
        memory = memory + inputs[:, :1]
        return torch.cat([self.threshold - memory, memory - self.threshold], 1), memory


def latch(game):
    return NetworkPolicy(game, Latch(), "greedy")


def test_it_is_measured_with_its_memory_and_never_exactly():
    game = prepare(Echo())
    for policy, rate in ((latch(game.game), 0.75), (with_noise(latch(game.game), 0.5), 0.625)):
        for figures in evaluate(game, policy, opponents="random", games=2000).roles.values():
            assert figures["agent"].method != "exact"
            assert figures["agent"].value == pytest.approx(rate, abs=0.025)
            assert "exploitability" not in figures


def test_act_is_given_each_seats_memory_and_forced_moves_are_not_steps():
    arena, network = arena_of(Echo(), steps=400), Latch()
    arena.memory_size = 1

    def act(inputs, masks, rows):
        scores, rows.memory = network(inputs, rows.memory)
        return scores.masked_fill(~masks, -9).argmax(1)

    for opponents in ([], [act]):
        played = arena.play(act, opponents)
        assert (played.results == 0.5).all()
        assert played.actions[played.following < 0].float().mean() == pytest.approx(0.5, abs=0.1)
        assert played.masks.all(1).sum() == len(played.masks) * 2 / 3 >= 400


def test_a_frozen_opponent_remembers_against_a_learner_that_does_not():
    game = prepare(Echo())
    arena = arena_of(game, steps=200, selfplay=False, opponents=latch(game.game))
    played = arena.play(lambda inputs, _: torch.zeros(len(inputs), dtype=torch.long))
    assert played.masks.all()
    assert set(played.results.tolist()) == {0, 0.5}


def test_a_batch_saves_what_its_players_remember():
    engine, rng = prepare(Echo()).engine, np.random.default_rng(0)
    batch = Batch(engine, 50, rng)
    for _ in range(6):  # after each move, all but the snapshot is lost
        policy = combine([latch(engine.game), latch(engine.game)])
        next(turns(batch, following(policy, batch, rng)))
        snapshot, batch = batch.snapshot(), Batch(engine, 50, rng)
        batch.restore(snapshot)
    assert (batch.outcomes(np.arange(50)) == 0.5).all()


class Forgetful(nn.Module):
    reading = "greedy"

    def __init__(self, arena):
        super().__init__()
        self.network = nn.Bilinear(arena.input_size, 4, arena.num_actions)
        self.network.memory_size = 4

    def learn(self, progress):
        return {}


def test_a_network_that_returns_no_memory_is_refused(tmp_path):
    with pytest.raises(InputError, match=r"its scores and a memory of \(2, 4\)"):
        train(Echo(), Forgetful, out=tmp_path)


@pytest.mark.medium
def test_the_example_solves_a_maze_that_no_memoryless_learner_can(tmp_path):
    game, settings = example("t_maze.py:TMaze"), BRIEF | {"steps": 30_000, "games": 1000}
    settings["agent.envs"] = 128
    without = train(game, REINFORCE, out=tmp_path / "without", **settings)
    result = train(game, RECURRENT, out=tmp_path / "with", **settings)
    assert without.roles["player"]["agent"].value == pytest.approx(0.5)
    assert result.roles["player"]["agent"].low > 0.97
    saved = f"{tmp_path / 'with'}:{RECURRENT}"
    assert evaluate(game, saved, games=1000).roles["player"]["regret"].high < 0.03
    with pytest.raises(InputError, match="remembers its game"):
        load_policy(game, saved).act([0, 0, 1], [True, True, False])


@pytest.mark.medium
def test_in_self_play_both_seats_learn_and_the_policy_plays_a_tournament(tmp_path):
    settings = BRIEF | {"steps": 30_000, "agent.envs": 128, "protocol": {"response_scale": 0.05}}
    train(Echo(), RECURRENT, out=tmp_path, **settings)
    (match,) = tournament(Echo(), [f"{tmp_path}:{RECURRENT}", "random"], games=2000)["matches"]
    assert match["win_rate"].value == pytest.approx(0.75, abs=0.03)

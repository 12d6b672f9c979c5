"""No figure is exact for a policy that answers one decision in two ways, whoever asks for it."""

from itertools import count

import numpy as np
import pytest
import torch
from torch import nn

from ludometer import OVER, prepare, train
from ludometer.measure.evaluator import Evaluator
from ludometer.policy import random_policy
from support.games import DUEL_ENDS, Drawn


def measure(policy):
    """A fresh evaluator for each figure, so that none relies on another's having vetted."""
    game = prepare(Drawn({"pick": (0, ["first wins", "second wins"])} | DUEL_ENDS))
    lineup = [policy, random_policy]
    one, two, three = (Evaluator(game, 4000, np.random.default_rng(0)) for _ in range(3))
    return one.rate(lineup, 0).figure, two.worst_case(policy, 0), three.best_reply(lineup, 1)


def test_a_policy_that_draws_its_moves_is_sampled():
    rng = np.random.default_rng(1)
    rate, *others = measure(lambda decisions: (rng.random(len(decisions)) < 0.25).astype(int))
    assert (rate.value, others) == (pytest.approx(0.75, abs=0.03), [None, None])
    assert rate.method != "exact"


@pytest.mark.parametrize("period", [1, 2, 16])
def test_a_policy_that_changes_as_it_is_asked_is_sampled(period):
    asked = count()
    rate, *others = measure(lambda decisions: [next(asked) // period % 2] * len(decisions))
    assert (rate.method != "exact", others) == (True, [None, None])


def test_a_steady_policy_is_exact():
    rate, worst, reply = measure(lambda decisions: np.tile([0.75, 0.25, 0, 0], (len(decisions), 1)))
    assert (rate.value, rate.method) == (0.75, "exact")
    assert (worst.figure.value, reply.figure.value) == (0.75, 0.25)


class Jittery(nn.Module):
    """A learner whose network picks at random, in evaluation too."""

    reading = "greedy"

    class Noise(nn.Linear):
        def forward(self, inputs):
            return torch.rand_like(super().forward(inputs))

    def __init__(self, arena):
        super().__init__()
        self.arena, self.network = arena, self.Noise(arena.input_size, arena.num_actions)

    def learn(self, progress):
        self.arena.play(lambda _, masks: torch.multinomial(masks.float(), 1)[:, 0])
        return {}


@pytest.mark.medium
def test_training_samples_a_random_network_in_its_curve_and_its_result(tmp_path):
    game = Drawn({"pick": (0, [1, 0]), 1: (OVER, [1]), 0: (OVER, [0])}, ("solo",))
    points, watching = [], {"curve": {"points": 1, "games": 2000}, "games": 2000}
    result = train(game, Jittery, steps=256, out=tmp_path, callback=points.append, **watching)
    agent = result.roles["solo"]["agent"]
    assert agent.method != "exact"
    for value in (agent.value, points[0]["agent"], points[-1]["agent"]):
        assert value == pytest.approx(0.5, abs=0.05)


@pytest.mark.medium
@pytest.mark.parametrize(("moves", "expected"), [(2, 2000), (100, 1000), (250, 500)])
def test_the_length_of_long_games_takes_fewer_of_them(moves, expected):
    line = {move: (0, [move + 1, move + 1]) for move in range(moves)} | {moves: (OVER, [1])}
    game, asked = prepare(Drawn(line, roles=("solo",))), []

    def policy(decisions):
        asked.append(len(decisions))
        return np.zeros(len(decisions), int)

    policy.samples = True
    evaluator = Evaluator(game, 2000, np.random.default_rng(0))
    evaluator.rate([policy], 0)
    asked.clear()
    assert evaluator.game_length([policy]).value == moves
    assert sum(asked) == expected * moves

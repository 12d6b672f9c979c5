import numpy as np
import pytest

from ludometer.batch import SAFETY_CAP, Batch, move_limit
from ludometer.envs.engines.loop import LoopEngine
from ludometer.game import OVER
from ludometer.measure.matches import play_batch
from ludometer.policy import random_policy
from support.games import engine_of


class Stairs:
    """A win after ten forced steps."""

    roles, num_actions, perfect_information = ("player",), 1, True

    def __init__(self, max_moves=None):
        self.max_moves = max_moves

    def start(self):
        return 0

    def mover(self, state):
        return 0 if state < 10 else OVER

    def actions(self, state):
        return [0]

    def step(self, state, move):
        return state + 1

    def outcome(self, state):
        return [1]

    def observe(self, state, player):
        return [state]


def only_game(engine, **options):
    rng = np.random.default_rng(0)
    played = play_batch(Batch(engine, 1, rng, **options), random_policy, rng)
    return played.outcomes[0, 0], played.lengths[0], played.capped[0], played.stopped[0]


@pytest.mark.parametrize("make_engine", [engine_of, LoopEngine])
@pytest.mark.parametrize(
    ("max_moves", "longest", "expected"),
    [
        (None, 10, (1, 10, False, False)),
        (None, 9, (0, 9, True, True)),
        (8, 7, (0, 7, True, True)),
        (8, 8, (0, 8, True, False)),
        (8, 20, (0, 8, True, False)),
    ],
)
def test_a_game_is_stopped_only_if_its_rules_would_go_on(make_engine, max_moves, longest, expected):
    assert only_game(make_engine(Stairs(max_moves)), longest=longest) == expected


@pytest.mark.parametrize(
    ("make_engine", "known"), [(LoopEngine, 1), (engine_of, 1), (engine_of, 0)]
)
def test_a_resumed_game_has_only_its_remaining_moves(make_engine, known):
    engine = make_engine(Stairs(max_moves=9))
    second = engine.step(engine.start(1), np.array([0]))
    assert only_game(engine, starts=second, moves_made=known) == (0, 8 + known, True, False)


def test_the_limit_follows_the_usual_length_up_to_any_cap():
    assert move_limit(Stairs(), 10) == 300
    assert move_limit(Stairs(5000), 10) == 1100
    assert move_limit(Stairs(50), 10) == 50
    assert move_limit(Stairs(), 10**6) == SAFETY_CAP

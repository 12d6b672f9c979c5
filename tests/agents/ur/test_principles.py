import numpy as np
import pytest

from ludometer import InputError
from ludometer.agents.ur.principles import ILLEGAL, PRINCIPLES, Filter, load_filter, move_scores
from ludometer.envs.engines.loop import LoopEngine
from ludometer.envs.ur.engine import UrEngine
from ludometer.envs.ur.game import Ur, UrBlitz
from ludometer.policy import decisions_at, uniform
from support.ur import label, position, random_states

UR = Ur()


def kept(name, mine, theirs, roll, game=UR, engine_type=UrEngine):
    engine = engine_type(game)
    decisions = decisions_at(engine, engine.encode([position(game, mine, theirs, roll)]))
    return np.flatnonzero(load_filter(game, name)(decisions)[0]).tolist()


@pytest.mark.parametrize(
    ("name", "mine", "theirs", "roll", "landings"),
    [
        ("hit", [4, 9], [6, 11], 2, [6, 11]),
        ("hit", [4, 9], [2], 2, [2, 6, 11]),  # with nothing to hit, every move stays
        ("chuck", [4, 9], [6, 11], 2, [11]),
        ("donkey", [2, 6, 9, 12], [], 2, [4, 8, 14]),
        ("extra", [2, 6, 12], [10], 2, [8]),  # from 8 a 2 hits; from 6 only a 4 does
        ("extra", [2, 9], [12], 2, [4]),  # a rosette comes before any threat
        ("homestretch", [11, 12], [], 2, [13, 14]),
        ("homestretch", [5, 13], [], 2, [2, 7, 15]),  # bearing off from 13 gains nothing
        ("bear", [11, 13], [], 2, [15]),
        ("safe", [6, 9], [], 2, [8]),
        ("safe", [8, 9], [], 2, [2, 11]),
        ("frank", [7], [5], 2, [9]),  # staying risks a 2, and 9 only a 4
        ("frank", [6], [7], 2, [2, 8]),  # a safe rosette is no target
        ("hit+safe", [6, 9], [11], 2, [11]),
        ("safe+hit", [6, 9], [11], 2, [8]),
        ("bear+hit+chuck", [4, 9], [6, 11], 2, [11]),
        ("frank", [6], [7], 0, [0]),
    ],
)
def test_what_a_filter_keeps(name, mine, theirs, roll, landings):
    assert kept(name, mine, theirs, roll) == landings


def test_chuck_goes_by_the_victims_own_progress():
    assert kept("chuck", [11, 14], [12, 15], 2, UrBlitz()) == [13]


def test_a_filter_plays_on_any_engine():
    assert kept("chuck", [4, 9], [6, 11], 2, engine_type=LoopEngine) == [11]


@pytest.mark.parametrize("game", [UR, UrBlitz()], ids=label)
def test_filters_follow_from_the_move_scores(game):
    engine, rng = UrEngine(game), np.random.default_rng(6)
    states = random_states(game, games=10, seed=6)
    decisions = decisions_at(engine, states[engine.movers(states) >= 0])
    scores = move_scores(decisions)
    assert np.all((scores != ILLEGAL) == decisions.masks[:, None])
    for length in range(len(PRINCIPLES) + 1):
        order, left = rng.permutation(len(PRINCIPLES))[:length], decisions.masks
        for principle in order:
            points = np.where(left, scores[:, principle], ILLEGAL)
            left = points == points.max(axis=1, keepdims=True)
        policy = Filter(tuple(PRINCIPLES[principle] for principle in order))
        assert np.array_equal(policy(decisions), uniform(left))


@pytest.mark.parametrize("name", ["random", "", "hits", "outputs/hit+safe", "run1+2"])
def test_other_names_are_left_alone(name):
    assert load_filter(UR, name) is None


@pytest.mark.parametrize(
    ("name", "message"),
    [("hit+saef", "Did you mean 'safe'"), ("hit+", "unknown principle"), ("hit+hit", "repeats")],
)
def test_a_bad_filter_is_explained(name, message):
    with pytest.raises(InputError, match=f"{message}.*frank, chuck"):
        load_filter(UR, name)

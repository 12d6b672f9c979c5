import numba
import numpy as np
import pytest

from ludometer.agents.ur.playouts import play_compiled
from ludometer.agents.ur.principles import load_filter
from ludometer.envs.prepared import prepare
from ludometer.envs.ur.game import Ur, UrMasters
from ludometer.measure.matches import play
from ludometer.policy import random_policy, with_noise
from support.ur import PUBLISHED_WIN_RATES, label

UR = Ur()


@pytest.mark.parametrize(
    ("games", "margin"), [(20_000, 1.0), pytest.param(400_000, 0.3, marks=pytest.mark.slow)]
)
@pytest.mark.parametrize("name", PUBLISHED_WIN_RATES)
def test_published_win_rates(name, games, margin):
    policy, rng = load_filter(UR, name), np.random.default_rng(7)
    first, _ = play_compiled(UR, [policy, random_policy], games // 2, rng)
    second, _ = play_compiled(UR, [random_policy, policy], games // 2, rng)
    low, high = PUBLISHED_WIN_RATES[name]
    assert low - margin <= 50 * (first[:, 0].mean() + second[:, 1].mean()) <= high + margin


@pytest.mark.parametrize("game", [Ur(pieces=3), UrMasters(pieces=2)], ids=label)
def test_compiled_games_are_like_stepped_ones(game):
    lineup, rng = [load_filter(game, "hit+frank"), random_policy], np.random.default_rng(8)
    outcomes, lengths = play_compiled(game, lineup, 10_001, rng)
    disguised = [lambda decisions, policy=policy: policy(decisions) for policy in lineup]
    stepped = play(prepare(game), disguised, 5_000, rng)
    assert np.all(outcomes.sum(axis=1) == 1)
    for ours, theirs in ((outcomes[:, 0], stepped.outcomes[:, 0]), (lengths, stepped.lengths)):
        error = np.sqrt(ours.var() / len(ours) + theirs.var() / len(theirs))
        assert ours.mean() == pytest.approx(theirs.mean(), abs=4 * error)


def test_a_seed_gives_the_same_games_on_any_number_of_threads(monkeypatch):
    def lengths(threads, seed):
        monkeypatch.setattr(numba.config, "NUMBA_NUM_THREADS", threads)
        return play_compiled(UR, [random_policy] * 2, 1_700, np.random.default_rng(seed))[1]

    assert np.array_equal(lengths(1, seed=0), lengths(3, seed=0))
    assert not np.array_equal(lengths(1, seed=0), lengths(1, seed=1))


def test_other_policies_are_declined_without_using_the_generator():
    lineup, rng = [random_policy, with_noise(load_filter(UR, "hit"), 0.1)], np.random.default_rng(0)
    assert play_compiled(UR, lineup, 10, rng) is None
    assert rng.random() == np.random.default_rng(0).random()

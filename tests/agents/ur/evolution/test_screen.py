import numpy as np
import pytest

from ludometer import make_game
from ludometer.agents.ur.evolution.genomes import HELED_CHAMPION, all_genomes, random_genome
from ludometer.agents.ur.evolution.screen import sample_positions, screen
from ludometer.agents.ur.evolution.trials import adjusted_scores
from ludometer.agents.ur.principles import Filter
from ludometer.envs.prepared import prepare
from ludometer.envs.ur.engine import UrEngine
from ludometer.measure.matches import play
from ludometer.oracle.base import Oracle
from ludometer.policy import random_policy, substitute
from support.games import oracle_of


class Arbitrary(Oracle):
    """Meaningless values, so that the screen meets seven-piece positions without their table."""

    def values(self, codes):
        first = codes % 1009 / 1009
        return np.column_stack([first, 1 - first])

    def floor(self, player):
        raise NotImplementedError


@pytest.mark.slow
def test_the_screen_agrees_with_asking_each_filter():
    oracle, rng = Arbitrary(UrEngine(make_game("ur_masters")), 0, 0), np.random.default_rng(0)
    positions = list(sample_positions(oracle, random_policy, 10, rng))
    behaviours = screen(oracle, iter(positions), games=20)
    behaviour_of = {genome: behaviour for behaviour in behaviours for genome in behaviour.genomes}
    assert sorted(g for b in behaviours for g in b.genomes) == sorted(all_genomes())
    assert np.diff([behaviour.regret for behaviour in behaviours]).min() >= 0

    values = np.concatenate([oracle.action_values(decisions) for decisions in positions])
    losses = np.where(np.isfinite(values), values.max(axis=1, keepdims=True) - values, 0)

    def answers(genome):
        return np.concatenate([Filter(genome)(decisions) for decisions in positions])

    for genome in (HELED_CHAMPION, *(random_genome(rng) for _ in range(12))):
        behaviour, chosen = behaviour_of[genome], answers(genome)
        assert behaviour.regret == pytest.approx((chosen * losses).sum() / 20)
        assert np.array_equal(answers(behaviour.genomes[0]), chosen)


@pytest.fixture(scope="module")
def oracle():
    return oracle_of(make_game("ur", pieces=2))


def error_of(scores):
    return scores.std() / len(scores) ** 0.5


def test_trials_find_a_random_players_exact_win_rate(oracle):
    scores = adjusted_scores(oracle, [()], 40_000, np.random.default_rng(0))[:, 0]
    assert scores.mean() == pytest.approx((0.277858 + 0.245005) / 2, abs=3 * error_of(scores))


def test_trials_and_the_screen_agree_with_ordinary_games(oracle):
    genome, rng = ("bear", "frank"), np.random.default_rng(0)
    lineups = [substitute([oracle, oracle], seat, Filter(genome)) for seat in (0, 1)]
    first, second = (
        play(prepare(oracle.engine.game), both, 4000, rng, oracle).adjusted for both in lineups
    )
    expected = (first[:, 0] + second[:, 1]) / 2
    near = pytest.approx(expected.mean(), abs=3 * 2**0.5 * error_of(expected))

    assert adjusted_scores(oracle, [("hit",), genome], 4000, rng)[:, 1].mean() == near
    behaviours = screen(oracle, sample_positions(oracle, Filter(genome), 4000, rng), 8000)
    assert 0.5 - next(b.regret for b in behaviours if genome in b.genomes) == near


def test_filters_share_their_dice(oracle):
    genomes = [("extra", "hit"), ("extra", "donkey", "hit"), ("safe",)]
    scores = adjusted_scores(oracle, genomes, 3000, np.random.default_rng(0))
    assert np.array_equal(scores[:, 0], scores[:, 1])
    alone = adjusted_scores(oracle, genomes[2:], 3000, np.random.default_rng(0))
    assert np.array_equal(scores[:, 2:], alone)

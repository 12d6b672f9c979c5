"""The published values of the full games. Each table is solved afresh, which takes minutes."""

import numpy as np
import pytest

from ludometer.agents.policies.players import as_policy
from ludometer.envs.prepared import prepare
from ludometer.envs.ur.game import Ur, UrBlitz, UrMasters
from ludometer.measure.matches import play
from ludometer.oracle.ur.cache import Cache
from ludometer.oracle.ur.oracle import UrOracle
from ludometer.oracle.ur.solver import RESIDUAL
from ludometer.policy import decisions_at, random_policy, substitute
from support.ur import bellman_error, position

pytestmark = pytest.mark.slow

UR = Ur()


@pytest.mark.parametrize(
    ("game", "value"),
    [(UR, 0.515404733), (UrBlitz(), 0.504052555), (UrMasters(), 0.504809002)],
    ids=["finkel", "blitz", "masters"],
)
def test_the_first_players_win_rate(game, value):
    oracle = UrOracle(game)
    assert oracle.optimal()[0] == pytest.approx(value, abs=1e-6)
    assert bellman_error(oracle, games=500) < 2 * RESIDUAL


def test_the_table_takes_at_most_600_megabytes():
    assert Cache(UR).optimal().path.stat().st_size <= 600e6


def test_known_openings():
    oracle = UrOracle(UR)
    after_four = oracle.values(np.array([position(UR, [], [], 4)]))[0, 0]
    moves = oracle.action_values(decisions_at(oracle.engine, np.array([position(UR, [1], [1], 2)])))
    entering, advancing = moves[0, [2, 3]]
    assert [f"{v:.2%}" for v in (after_four, entering, advancing)] == ["55.87%", "51.49%", "49.59%"]


def assert_mean(samples, expected):
    assert samples.mean() == pytest.approx(expected, abs=3.5 * samples.std() / len(samples) ** 0.5)


def test_the_length_of_perfect_games():
    oracle = UrOracle(UR)
    assert_mean(play(prepare(UR), [oracle] * 2, 100_000, np.random.default_rng(10)).lengths, 209.81)


def test_the_champion_filter_against_perfect_play():
    oracle, champion = UrOracle(UR), as_policy(UR, "hit+safe+extra+bear+frank+donkey")
    rng = np.random.default_rng(11)
    rates = [
        play(prepare(UR), substitute([oracle] * 2, seat, champion), 20_000, rng, oracle).adjusted[
            :, seat
        ]
        for seat in (0, 1)
    ]
    assert np.mean(rates) == pytest.approx(0.265, abs=0.003)


@pytest.mark.parametrize("seat", [0, 1])
def test_the_floor_agrees_with_counted_wins(seat):
    oracle = UrOracle(UR)
    lineup = substitute([oracle] * 2, seat, random_policy)
    wins = play(prepare(UR), lineup, 200_000, np.random.default_rng(12)).outcomes[:, seat]
    assert_mean(wins, oracle.floor(seat).random)

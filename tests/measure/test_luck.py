import numpy as np
import pytest

from ludometer import OVER, Batch
from ludometer.measure.luck import Move, split_game
from ludometer.policy import choose, combine, decisions_at, random_policy
from support.games import oracle_of, shootout, small_game

ROW = np.arange(1)


def played(oracle, lineup, rng):
    batch, moves = Batch(oracle.engine, 1, rng), []
    while batch.movers[0] != OVER:
        decision = batch.decisions(ROW)
        moves.append(Move(decision, int(choose(combine(lineup), decision, rng)[0])))
        batch.step(ROW, [moves[-1].action])
    return split_game(oracle, moves, batch.outcomes(ROW)[0])


def test_a_game_worked_out_by_hand():
    # The first player fires badly (2/3 to 1/2) and misses (1/3). The second fires well and hits.
    oracle = oracle_of(shootout())
    moves = [
        Move(decisions_at(oracle.engine, oracle.engine.encode([state])), action)
        for state, action in (("first", 1), ("second", 0))
    ]
    split = split_game(oracle, moves, np.array([0.0, 1.0]))
    assert split.start == pytest.approx([2 / 3, 1 / 3])
    assert split.errors == pytest.approx(np.array([[-1 / 6, 1 / 6], [0, 0]]))
    assert split.luck == pytest.approx(np.array([[0, 0], [-1 / 2, 1 / 2]]))


def test_a_game_with_no_moves_is_all_luck():
    oracle = oracle_of(small_game("blackjack"))
    split = split_game(oracle, [], np.zeros(1))
    assert split.luck[0] == pytest.approx(-oracle.optimal())
    assert not split.errors.any()


@pytest.mark.medium
@pytest.mark.parametrize("name", ["blackjack", "blackjack2", "ur"])
def test_luck_averages_zero_and_errors_average_the_regret(name):
    oracle, rng = oracle_of(small_game(name)), np.random.default_rng(0)
    lineup = [random_policy, oracle][: len(oracle.optimal())]
    splits = [played(oracle, lineup, rng) for _ in range(400)]
    for split in splits:
        assert split.start + (split.luck + split.errors).sum(axis=0) == pytest.approx(split.outcome)
        assert split.errors.diagonal().max() <= 1e-5
        assert split.errors[1:] == pytest.approx(0, abs=1e-5)

    def is_near(samples, expected):
        return abs(np.mean(samples) - expected) < 3 * np.std(samples) / len(samples) ** 0.5

    assert is_near([split.luck[:, 0].sum() for split in splits], 0)
    regret = oracle.optimal()[0] - oracle.floor(0).random
    assert is_near([split.errors[0, 0] for split in splits], -regret)

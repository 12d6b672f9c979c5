import numpy as np

from ludometer.agents.ur.evolution.exhaustive import rank_of, run_race


def trials_of(strengths, seed):
    rng = np.random.default_rng(seed)

    def trials(entrants, count):
        shared_luck = 10 * rng.normal(size=(count, 1))
        return strengths[entrants] + shared_luck + rng.normal(size=(count, len(entrants)))

    return trials


def test_the_clearly_worse_are_dropped_and_equals_are_kept():
    strengths = np.array([0, -1, 0, -0.2, -3, 0])
    race = run_race(trials_of(strengths, 0), 6, 40_000, pacer=4)
    assert sorted(race.survivors) == [0, 2, 5]
    means = [race.scores[entrant].mean() for entrant in race.survivors]
    assert means == sorted(means, reverse=True)
    trials = list(map(len, race.scores))
    assert trials[1] < trials[0] == trials[4]
    assert 39_000 < sum(trials) <= 40_000


def test_a_narrow_best_survives_95_races_in_100():
    strengths = np.array([0.001] + [0] * 19)
    races = [run_race(trials_of(strengths, seed), 20, 10_000, pacer=0) for seed in range(200)]
    assert sum(0 in race.survivors for race in races) >= 190


def test_a_rank_counts_filters_and_its_interval_spans_the_equals():
    strengths, sizes = np.array([1, 0.5, 0, 0, -1]), np.array([1, 10, 100, 1000, 10_000])
    rank = rank_of(2, run_race(trials_of(strengths, 0), 5, 20_000, pacer=2), sizes, 20_000)
    assert (rank.low, rank.high) == (20_012, 21_012)

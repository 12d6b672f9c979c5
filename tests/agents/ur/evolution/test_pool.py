from collections import Counter

import numpy as np
import pytest
from scipy.special import expit

from ludometer.agents.ur.evolution.genomes import Pool, all_genomes, mutate, random_genome
from ludometer.agents.ur.evolution.ladder import choose_rungs
from ludometer.measure.intervals import win_rate

GENOMES = set(all_genomes())


def test_there_are_109600_genomes():
    assert len(GENOMES) == 109_600


def test_a_mutation_adds_removes_or_changes_one_gene():
    rng, kinds = np.random.default_rng(0), Counter()
    for _ in range(1000):
        parent = random_genome(rng)
        child = mutate(parent, rng)
        assert {parent, child} <= GENOMES
        kinds[len(child) - len(parent)] += 1
        shorter, longer = sorted((parent, child), key=len)
        if len(shorter) < len(longer):
            assert tuple(gene for gene in longer if gene in shorter) == shorter
        else:
            changed = sum(old != new for old, new in zip(parent, child, strict=True))
            assert changed == (2 if set(parent) == set(child) else 1)
    assert kinds.keys() == {-1, 0, 1}
    assert min(kinds.values()) > 250


def test_only_the_weakest_leaves_and_only_for_a_stronger_child():
    def strength(genome):
        return genome.count("hit") - len(genome) / 10 + sum(map(ord, genome[0])) / 1e5

    pool = Pool(5, lambda a, b: expit(strength(a) - strength(b)), np.random.default_rng(0))
    for _ in range(300):
        before = list(pool.members)
        pool.breed()
        assert len(set(pool.members)) == 5
        if gone := set(before) - set(pool.members):
            (left,), (child,) = gone, set(pool.members) - set(before)
            assert strength(left) == min(map(strength, before))
            assert strength(child) > strength(left) - 1e-12
            assert pool.departures[-1] == (pool.generation, left)
    assert ("hit",) in pool.members


@pytest.mark.parametrize(
    ("rungs", "wins"), [(1, {18}), (4, {18, 47, 119, 269}), (9, {18, 30, 47, 119, 200, 269})]
)
def test_rungs_are_evenly_spaced_in_elo(rungs, wins):
    # Out of 1,000, the log-odds of 18, 47, 119 and 269 are -4, -3, -2 and -1.
    rates = {(n,): win_rate(n, 1000) for n in (480, 269, 30, 18, 200, 119, 47, 600)}
    assert sorted(choose_rungs(rates, rungs)) == [(n,) for n in sorted(wins)]


def test_rungs_among_few_players():
    assert choose_rungs({}, 9) == []
    assert choose_rungs({("hit",): win_rate(0, 10)}, 9) == [("hit",)]

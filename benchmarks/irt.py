"""A 2PL fit beside girth's, on the same answers and judged by the same likelihood.

Usage: python benchmarks/irt.py [PEOPLE...]
"""

import sys
import time

import numpy as np
from girth import twopl_mml  # type: ignore[import-untyped]
from scipy.special import expit, log_expit, logsumexp

from ludometer.records.irt.answers import Answers
from ludometer.records.irt.fit import fit_irt
from ludometer.support.arrays import Bools, Floats

ITEMS = 50


def draw(people: int) -> Bools:
    rng = np.random.default_rng(1)
    slopes, difficulties = rng.uniform(0.5, 2, ITEMS), rng.normal(size=ITEMS)
    chances: Floats = expit(slopes * (rng.normal(size=(people, 1)) - difficulties))
    return rng.random(chances.shape) < chances


def log_likelihood(right: Bools, slopes: Floats, difficulties: Floats) -> float:
    """On a finer grid than either program uses."""
    abilities = np.linspace(-7, 7, 201)
    logits = slopes[:, None] * (abilities - difficulties[:, None])
    prior = -(abilities**2) / 2 - logsumexp(-(abilities**2) / 2)
    return float(logsumexp(right @ logits + log_expit(-logits).sum(axis=0) + prior, axis=1).sum())


def ours(right: Bools) -> tuple[Floats, Floats]:
    names = [str(item) for item in range(ITEMS)]
    fit = fit_irt(Answers(names, right.astype(np.int8), np.ones(len(right), np.int64)))
    pairs = [(i.slope.value, i.difficulty.value) for i in fit.items.values() if i.difficulty]
    slopes, difficulties = np.array(pairs).T
    return slopes, difficulties


def girths(right: Bools) -> tuple[Floats, Floats]:
    fit = twopl_mml(right.T.astype(int))
    return fit["Discrimination"], fit["Difficulty"]


def main(sizes: list[int]) -> None:
    for people in sizes:
        right = draw(people)
        for name, fit in (("ludometer", ours), ("girth", girths)):
            start = time.process_time()
            parameters = fit(right)
            seconds = time.process_time() - start
            print(
                f"{people:>7,} × {ITEMS}  {name:<10}{seconds:7.1f} s of CPU  "
                f"log-likelihood {log_likelihood(right, *parameters):,.2f}",
                flush=True,
            )


if __name__ == "__main__":
    main([int(size) for size in sys.argv[1:]] or [1000, 10_000, 100_000])

"""Decisions a second of CPU time, for several contenders side by side."""

import time
from collections.abc import Callable, Mapping
from statistics import median

import numpy as np

from ludometer.support.arrays import Bools, Ints

REPEATS = 5

# Does a little work, and returns how many decisions that was.
Work = Callable[[], int]


def rates(contenders: Mapping[str, Work], seconds: float) -> dict[str, float]:
    """Each one's median, over timings of this length."""
    for work in contenders.values():
        work()  # compiles
    # In rotation, so that a busy spell on the machine slows all alike.
    timings = [[_rate(work, seconds) for work in contenders.values()] for _ in range(REPEATS)]
    return dict(zip(contenders, map(median, zip(*timings, strict=True)), strict=True))


def _rate(work: Work, seconds: float) -> float:
    start, decisions = time.process_time(), 0
    while (spent := time.process_time() - start) < seconds:
        decisions += work()
    return decisions / spent


def random_actions(masks: Bools, rng: np.random.Generator) -> tuple[Ints, Ints]:
    """A legal action for each row, and how many it had."""
    legal = np.flatnonzero(masks)
    origins = np.arange(len(masks) + 1) * masks.shape[1]
    firsts = legal.searchsorted(origins)
    counts = np.diff(firsts)
    picks = (rng.random(len(masks)) * counts).astype(np.int64)
    return legal[firsts[:-1] + picks] - origins[:-1], counts

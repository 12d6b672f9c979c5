"""Finding the best of many entrants, by dropping each once it is clearly behind."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Final

import numpy as np
from scipy.special import stdtrit

from ludometer.support.arrays import Floats, Ints
from ludometer.support.terminal import progress

# `(entrants, trials) -> scores`, trials × entrants. Those in one trial may share their luck.
Trials = Callable[[Ints, int], Floats]

_ROUNDS: Final = 10
# The chance that the truly best entrant is ever dropped.
_RISK: Final = 0.05
# With fewer trials, a mean is too far from normal for the test.
_FEWEST_TRIALS: Final = 50


@dataclass(frozen=True)
class Race:
    """Who could not be told from the leader, best first, and each entrant's score per trial."""

    survivors: list[int]
    scores: list[Floats]


def run_race(trials: Trials, entrants: int, budget: int, pacer: int) -> Race:
    """Share about `budget` scores among those still in the race. `pacer` is scored to the end."""
    alive = np.arange(entrants)
    scores = [np.empty(0)] * entrants
    with progress("Playing the leaders", _ROUNDS) as advance:
        for _ in range(_ROUNDS):
            playing = np.union1d(alive, pacer)
            fresh = trials(playing, max(budget // (_ROUNDS * len(playing)), _FEWEST_TRIALS))
            for entrant, column in zip(playing, fresh.T, strict=True):
                scores[entrant] = np.concatenate([scores[entrant], column])
            alive = alive[_contenders(np.array([scores[entrant] for entrant in alive]))]
            advance(1)
            if len(alive) == 1:
                break
    return Race(alive.tolist(), scores)


def _contenders(scores: Floats) -> Ints:
    """The rows that a paired t-test does not put behind the leading row, best first."""
    entrants, trials = scores.shape
    best_first = np.argsort(-scores.mean(axis=1), kind="stable")
    deficits = scores[best_first[0]] - scores[best_first]
    # Any rival in any round might be the one that drops the best, so they all share the risk.
    threshold = stdtrit(trials - 1, 1 - _RISK / (_ROUNDS * max(entrants - 1, 1)))
    errors = deficits.std(axis=1, ddof=1) / np.sqrt(trials)
    contenders: Ints = best_first[deficits.mean(axis=1) <= threshold * errors]
    return contenders

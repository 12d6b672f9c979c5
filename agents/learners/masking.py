"""Choosing among legal actions alone: masked scores, sampling and ε-greedy exploration."""

from math import exp, inf, log
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from ludometer.envs.engines.compiled import compiler
from ludometer.policy import sample, uniform
from ludometer.support.arrays import Bools, Floats, Ints, Observations

# An illegal action's score. Finite, since losses and targets multiply it by 0.
_ILLEGAL = -1e9


def masked(scores: Tensor, masks: Tensor) -> Tensor:
    """Scores under which no softmax or max picks an illegal action."""
    return torch.where(masks, scores, _ILLEGAL)


class LegalActions(NamedTuple):
    """An entry for each legal action of each decision, and which entry each decision took.

    Where few actions are legal, a softmax over these costs far less than one over `masked` scores.
    """

    rows: Tensor
    actions: Tensor
    taken: Tensor

    def log_chances(self, scores: Tensor) -> Tensor:
        """For each entry, from scores of decisions × actions."""
        rows, count = self.rows, len(scores)
        legal = scores.T.flatten().index_select(0, self.actions * count + rows)
        zeros = legal.new_zeros(count)
        highest = zeros.scatter_reduce(0, rows, legal.detach(), "amax", include_self=False)
        legal = legal - highest.index_select(0, rows)
        return legal - zeros.index_add(0, rows, legal.exp()).log().index_select(0, rows)


def list_legal(masks: Bools, chosen: Ints) -> tuple[Ints, Ints, Ints]:
    """The columns of `LegalActions`."""
    rows, actions = np.divmod(np.flatnonzero(masks), masks.shape[1])
    return rows, actions, np.flatnonzero(actions == chosen[rows])


@compiler()
def sample_softmax(scores: Observations, masks: Bools, draws: Floats) -> tuple[Ints, Observations]:
    """For each row, the legal action that a uniform draw picks, and the log of its chance."""
    chosen, log_chances = np.empty(len(masks), np.int64), np.empty(len(masks), np.float32)
    legal, cumulative = np.empty(masks.shape[1], np.int64), np.empty(masks.shape[1])
    for row in range(len(masks)):
        count, highest, total = 0, -inf, 0.0
        for action in range(masks.shape[1]):
            legal[count] = action
            count += masks[row, action]
        for entry in range(count):
            highest = max(highest, scores[row, legal[entry]])
        for entry in range(count):
            total += exp(scores[row, legal[entry]] - highest)
            cumulative[entry] = total
        entry = 0
        while entry < count - 1 and cumulative[entry] <= draws[row] * total:
            entry += 1
        chosen[row] = legal[entry]
        log_chances[row] = scores[row, legal[entry]] - highest - log(total)
    return chosen, log_chances


def epsilon_greedy(greedy: Ints, masks: Bools, epsilon: float) -> Ints:
    """Swap each action, with probability `epsilon`, for a random legal one."""
    # Seeded from torch's global generator, the one that training sets before each iteration.
    rng = np.random.default_rng(int(torch.randint(2**62, ())))
    exploring = rng.random(len(greedy)) < epsilon
    actions = greedy.copy()
    actions[exploring] = sample(uniform(masks[exploring]), rng)
    return actions

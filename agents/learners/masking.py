"""A softmax over legal actions alone. Where few are legal, masking the rest costs far more."""

from math import exp, inf, log
from typing import NamedTuple

import numpy as np
from torch import Tensor

from ludometer.envs.engines.compiled import compiler
from ludometer.support.arrays import Bools, Floats, Ints, Observations


class Options(NamedTuple):
    """An entry for each legal action of each decision, and which entry each decision took."""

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


def list_options(masks: Bools, chosen: Ints) -> tuple[Ints, Ints, Ints]:
    """The columns of `Options`."""
    rows, actions = np.divmod(np.flatnonzero(masks), masks.shape[1])
    return rows, actions, np.flatnonzero(actions == chosen[rows])


@compiler()
def draw_actions(scores: Observations, masks: Bools, draws: Floats) -> tuple[Ints, Observations]:
    """For each row, the action that a uniform draw picks, and the log of its chance."""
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

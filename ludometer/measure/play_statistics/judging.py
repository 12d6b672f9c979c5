"""What a guide makes of each legal action of some choices."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from math import sqrt

import numpy as np

from ludometer.engine import Engine
from ludometer.measure.play_statistics.watching import Choices, Guide
from ludometer.oracle.base import Oracle
from ludometer.policy import Decisions, decisions_at, decisions_at_once
from ludometer.scale import magnitude
from ludometer.support.arrays import Bools, Codes, Floats, Ints

_CHOICES_PER_CALL = 2048
# A fitted guide's values are alike within this share of the spread of outcomes.
_NOISE = 0.1
_GAPS_OF_ALLOWANCE = 10


@dataclass(frozen=True)
class Judged:
    """A row for each *offer*, a legal action of one of `choices`, in the order of those.

    Two values of a choice are alike within its `margins`. A `best` offer is as good as any.
    """

    choices: Choices
    rows: Ints
    actions: Ints
    values: Floats
    margins: Floats
    best: Bools

    @cached_property
    def starts(self) -> Ints:
        """Each choice's first offer, and then the number of offers."""
        return self.rows.searchsorted(np.arange(len(self.choices) + 1))

    @property
    def played(self) -> Bools:
        played: Bools = self.choices.actions[self.rows] == self.actions
        return played

    def value_of(self, row: int, action: int) -> float:
        return float(self.values[(self.rows == row) & (self.actions == action)][0])


def in_parts(engine: Engine, codes: Codes) -> Iterator[tuple[slice, Decisions]]:
    """The decisions in these states, few enough at a time for any number of actions."""
    size = min(_CHOICES_PER_CALL, decisions_at_once(engine.game))
    for first in range(0, len(codes), size):
        part = slice(first, first + size)
        yield part, decisions_at(engine, codes[part])


def judge(guide: Guide, choices: Choices, spread: float) -> Judged:
    """`spread` is that of the outcomes, on which a fitted guide's noise depends."""
    nobody, nothing = np.empty(0, np.int64), np.empty(0)
    parts = [(nobody, nobody, nothing, nothing, np.empty(0, np.bool_))]
    for part, decisions in in_parts(guide.engine, choices.codes):
        values, legal = guide.action_values(decisions), decisions.masks
        margins, best = _ties(guide, decisions, values, spread)
        rows, actions = legal.nonzero()
        parts.append((part.start + rows, actions, values[legal], margins, best[legal]))
    return Judged(choices, *map(np.concatenate, zip(*parts, strict=True)))


def _ties(
    guide: Guide, decisions: Decisions, values: Floats, spread: float
) -> tuple[Floats, Bools]:
    top = values.max(axis=1, keepdims=True)
    if not isinstance(guide, Oracle):
        return np.full(len(top), _NOISE * spread), values >= top - _NOISE * spread
    margins = guide.tie_margin(top) + _GAPS_OF_ALLOWANCE * guide.residual * magnitude(top)
    if guide.engine.game.perfect_information:
        return margins[:, 0], guide(decisions) > 0
    # An equilibrium's own actions are best, but one that is only near it plays a trace of all.
    return margins[:, 0], (guide(decisions) > sqrt(guide.residual)) | (values >= top - margins)

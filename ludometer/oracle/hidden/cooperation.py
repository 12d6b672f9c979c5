"""Partners who share one outcome, but not what they know.

Their optimum is the best joint strategy, which is NP-hard to find. CFR stops at any equilibrium,
even one in which nobody signals because nobody listens. So better ones are searched for, and the
optimum is bounded above by what the partners would get if they pooled what they know.
"""

import numpy as np

from ludometer.oracle.hidden.sequence_form import SequenceForm
from ludometer.scale import ROUNDING
from ludometer.support.arrays import Floats

_MOST_STARTS, _MOST_ROUNDS = 300, 50
_MOST_WORK = 1e8
# Partners are taken to err this often, so that there is a best answer to any move that they make.
_TREMBLE = 1e-9


def best_convention(form: SequenceForm, found: Floats, partner: int) -> Floats:
    """The best strategy that taking turns to respond reaches, from `found` or from random ones."""
    rng = np.random.default_rng(0)
    most, best = _climb(form, found, partner)
    for _ in range(min(_MOST_STARTS, int(_MOST_WORK / (form.size + len(form.arrays.payoffs))))):
        # The power makes each choice nearly certain, as a signal must be to carry anything.
        start = form.strategy(rng.random(form.size) ** 8, form.uniform)
        value, strategy = _climb(form, start, partner)
        if value > most + ROUNDING:
            most, best = value, strategy
    return best


def _climb(form: SequenceForm, strategy: Floats, partner: int) -> tuple[float, Floats]:
    errors, value = form.plan(form.uniform), -np.inf
    for _ in range(_MOST_ROUNDS):
        for player in range(form.players):
            trembling = (1 - _TREMBLE) * form.plan(strategy) + _TREMBLE * errors
            strategy = form.swap(strategy, player, form.respond(trembling)[1])
        before, value = value, float(form.values(form.plan(strategy))[partner])
        if value <= before + ROUNDING:
            break
    return value, strategy

"""Partners who share one outcome, but not what they know.

Their optimum is the best joint strategy, which is NP-hard to find. CFR stops at any equilibrium,
even one in which nobody signals because nobody listens. So better ones are searched for, and the
optimum is bounded above by what the partners would get if nothing were hidden.
"""

import numpy as np

from ludometer.arrays import Floats
from ludometer.envs.engines.tabulation import Graph
from ludometer.oracle.backups import MAX, MEAN, Backups
from ludometer.oracle.hidden.sequence_form import SequenceForm
from ludometer.scale import ROUNDING

_MOST_STARTS, _MOST_ROUNDS = 300, 50
_MOST_WORK = 1e8
# Partners are taken to err this often, so that there is a best answer to any move that they make.
_TREMBLE = 1e-9


def clairvoyant_value(graph: Graph) -> float:
    """The shared outcome when every player sees the whole state."""
    goals = np.where(graph.movers >= 0, MAX, MEAN).astype(np.int8)
    return float(Backups(graph).values(graph.outcomes[:, 0], graph.weights, goals)[0])


def best_convention(form: SequenceForm, found: Floats) -> Floats:
    """The best strategy that taking turns to respond reaches, from `found` or from random ones."""
    rng = np.random.default_rng(0)
    most, best = _climb(form, found)
    for _ in range(min(_MOST_STARTS, int(_MOST_WORK / (form.size + len(form.arrays.payoffs))))):
        # The power makes each choice nearly certain, as a signal must be to carry anything.
        value, strategy = _climb(form, form.strategy(rng.random(form.size) ** 8, form.uniform))
        if value > most + ROUNDING:
            most, best = value, strategy
    return best


def _climb(form: SequenceForm, strategy: Floats) -> tuple[float, Floats]:
    errors, value = form.plan(form.uniform), -np.inf
    for _ in range(_MOST_ROUNDS):
        for player in range(form.players):
            trembling = (1 - _TREMBLE) * form.plan(strategy) + _TREMBLE * errors
            strategy = form.swap(strategy, player, form.respond(trembling)[1])
        before, value = value, float(form.values(form.plan(strategy))[0])
        if value <= before + ROUNDING:
            break
    return value, strategy

"""Choosing the equilibrium that the oracle plays, by the best method that the game allows."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass
from typing import Literal

import numpy as np

from ludometer.oracle.hidden.cfr import solve_by_cfr
from ludometer.oracle.hidden.linear_program import SEQUENCE_LIMIT, Equilibria, UnsolvedError
from ludometer.oracle.hidden.sequence_form import SequenceForm
from ludometer.scale import ROUNDING
from ludometer.support.arrays import Floats

# A linear program's answer counts as exact only if best responses gain no more than this from it.
EXACT_GAP = 1e-8
# Rivals are taken to err this often, so that there is a best answer to any move that they make.
TREMBLE = 1e-6
# A security level is only one end of a range, and there is one for each player.
_EFFORT_TO_ASSURE = 0.05

_MOST_STARTS, _MOST_ROUNDS = 300, 50
_MOST_WORK = 1e8
# Partners are taken to err this often, so that there is a best answer to any move that they make.
_TREMBLE = 1e-9


@dataclass(frozen=True)
class Equilibrium:
    strategy: Floats
    method: Literal["exact", "bounded", "estimated"]
    # Where it is exact: the plan that is easiest on a random rival, found only if asked for.
    lenient: Callable[[], Floats] | None = None


def find_equilibrium(form: SequenceForm, duel: bool, guess: Floats | None = None) -> Equilibrium:
    """`duel` says that there are two players, with opposite aims. `guess` is a plan to try."""
    if form.players == 1:
        return Equilibrium(form.respond(form.plan(form.uniform))[1], "exact")
    if duel and form.size <= SEQUENCE_LIMIT:
        with suppress(UnsolvedError):
            return _by_linear_programs(form)
    if guess is not None and form.gap(guess) <= EXACT_GAP:
        return Equilibrium(_completed(form, guess), "estimated")
    plan = solve_by_cfr(form)
    # CFR's average never quite forgets its first mistakes, which may be all that it lacks.
    if not duel and form.gap(replies := form.plan(form.respond(plan)[1])) <= EXACT_GAP:
        plan = replies
    return Equilibrium(_completed(form, plan), "bounded" if duel else "estimated")


def assuring_plan(duel: SequenceForm) -> Floats:
    """A plan by which the first player is sure of its value, or of nearly that."""
    if duel.size <= SEQUENCE_LIMIT * _EFFORT_TO_ASSURE:
        with suppress(UnsolvedError):
            plan = Equilibria(duel, 0).best_for(np.zeros(duel.size))
            return duel.plan(duel.strategy(plan, duel.uniform))
    return solve_by_cfr(duel, _EFFORT_TO_ASSURE)


def _by_linear_programs(form: SequenceForm) -> Equilibrium:
    against_random = form.gains(form.plan(form.uniform))

    def best_for(gains: Floats) -> Floats:
        with ThreadPoolExecutor() as pool:
            plan: Floats = np.add(*pool.map(lambda own: own.best_for(gains), equilibria))
        plan = form.plan(form.strategy(plan, form.uniform))
        if form.gap(plan) > EXACT_GAP:
            raise UnsolvedError("rounding errors are too large")
        return plan

    with ThreadPoolExecutor() as pool:
        equilibria = list(pool.map(lambda player: Equilibria(form, player), range(2)))
    hardest = _completed(form, best_for(against_random))
    return Equilibrium(hardest, "exact", lambda: best_for(-against_random))


def _completed(form: SequenceForm, plan: Floats) -> Floats:
    """A plan is silent on sets that it never reaches. There, play the best response."""
    trembling = (1 - TREMBLE) * plan + TREMBLE * form.plan(form.uniform)
    return form.strategy(plan, unreached=form.respond(trembling)[1])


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

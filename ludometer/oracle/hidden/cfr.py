"""Discounted counterfactual regret minimisation (Brown and Sandholm, 2019), in sequence form."""

from concurrent.futures import ThreadPoolExecutor
from itertools import pairwise
from typing import Self

import numpy as np

from ludometer.envs.engines.compiled import compiler
from ludometer.oracle.hidden.sequence_form import Arrays, SequenceForm, fill_gains, fill_plan
from ludometer.support.arrays import Floats
from ludometer.support.resources import cpu_share
from ludometer.support.terminal import progress

# It stops once best responses gain no more than this in all, or when its work runs out.
GAP = 1e-5
_MOST_ITERATIONS = 20_000
_MOST_WORK = 5e10
_ITERATIONS_BETWEEN_CHECKS = 25
# Below this much work, handing it to a thread costs more than the thread saves.
_WORK_WORTH_A_THREAD = 250_000

kernel = compiler("ludometer.oracle.hidden.sequence_form", _nrt=False)


def solve_by_cfr(form: SequenceForm, effort: float = 1) -> Floats:
    """The average plan, once it is within `GAP` of an equilibrium or the work has run out."""
    work = form.size + len(form.arrays.payoffs)
    checks = int(effort * min(_MOST_ITERATIONS, _MOST_WORK / work)) // _ITERATIONS_BETWEEN_CHECKS
    with CFR(form) as solver, progress("Solving by CFR, toward its limit", checks) as advance:
        for _ in range(checks):
            for _ in range(_ITERATIONS_BETWEEN_CHECKS):
                solver.iterate()
            if solver.gap() <= GAP:
                break
            advance(1)
        return solver.average()


class CFR:
    """Players update in turn. Threads share out a player's first decisions, so none collide."""

    def __init__(self, form: SequenceForm) -> None:
        self._form, self._done = form, 0
        self._strategy, self._plan = form.uniform.copy(), form.plan(form.uniform)
        self._regrets, self._total, self._values = np.zeros((3, form.size))
        self._shares = [self._share_out(player) for player in range(form.players)]
        self._pool = ThreadPoolExecutor(cpu_share())

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._pool.shutdown()

    def iterate(self) -> None:
        self._done += 1
        state = (self._strategy, self._plan, self._regrets, self._total, self._values)
        for own, *others in self._shares:
            tasks = [
                self._pool.submit(_update, self._form.arrays, *share, self._done, *state)
                for share in others
            ]
            _update(self._form.arrays, *own, self._done, *state)
            for task in tasks:
                task.result()

    def average(self) -> Floats:
        return self._form.plan(self._form.strategy(self._total, self._form.uniform))

    def gap(self) -> float:
        """What the players' best responses to the average plan gain in all: its NashConv."""
        return self._form.gap(self.average())

    def _share_out(self, player: int) -> list[tuple[int, int]]:
        form, (first, end) = self._form, self._form.sets_of(player)
        roots = np.append(first + np.flatnonzero(form.sets.parents[first:end] == player), end)
        sequences = form.sets.starts[roots]
        work = sequences + form.arrays.rows[sequences]
        threads = np.clip((work[-1] - work[0]) // _WORK_WORTH_A_THREAD, 1, cpu_share())
        cuts = np.abs(work[:, None] - np.linspace(work[0], work[-1], threads + 1)).argmin(axis=0)
        return list(pairwise(roots[cuts].tolist()))


@kernel
def _update(
    form: Arrays,
    first: int,
    end: int,
    iteration: int,
    strategy: Floats,
    plan: Floats,
    regrets: Floats,
    total: Floats,
    values: Floats,
) -> None:
    # The paper's discounts: alpha 1.5 on positive regrets, beta 0 on negative ones, gamma 2.
    kept = iteration**1.5 / (iteration**1.5 + 1)
    weight = float(iteration) ** 2
    starts = form.starts
    fill_gains(form, starts[first], starts[end], plan, values)
    for index in range(end - 1, first - 1, -1):
        actions = range(np.uint64(starts[index]), np.uint64(starts[index + 1]))
        mean, positive = 0.0, 0.0
        for sequence in actions:
            mean += strategy[sequence] * values[sequence]
        if form.parents[index] >= starts[0]:
            values[form.parents[index]] += mean
        for sequence in actions:
            regret = regrets[sequence] + values[sequence] - mean
            regrets[sequence] = regret * (kept if regret > 0 else 0.5)
            positive += max(regrets[sequence], 0.0)
            total[sequence] += weight * plan[sequence]
        for sequence in actions:
            matched = max(regrets[sequence], 0.0)
            strategy[sequence] = matched / positive if positive > 0 else 1 / len(actions)
    fill_plan(form, first, end, strategy, plan)

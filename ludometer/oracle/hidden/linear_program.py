"""One player's equilibrium plans in a two-player constant-sum game, by SciPy's HiGHS.

The program is von Stengel's (1996). Its variables are the player's plan, and what that plan is sure
of from each of the rival's information sets on.
"""

from typing import Any

import numpy as np
from scipy import sparse
from scipy.optimize import linprog

from ludometer.oracle.hidden.sequence_form import SequenceForm
from ludometer.support.arrays import Floats

SEQUENCE_LIMIT = 250_000

# A count and not a time, so that a game is solved the same way on every machine.
_MOST_PIVOTS = 200_000
_TOLERANCE = 1e-9


class UnsolvedError(Exception):
    """The program was too hard for the simplex method."""


class Equilibria:
    """Solves for the game's value. `best_for` then chooses among the plans that assure it."""

    def __init__(self, form: SequenceForm, player: int) -> None:
        self._form, self._own = form, np.flatnonzero(form.owners == player)
        rivals = np.flatnonzero(form.owners != player)
        _, _, rows, partners, payoffs = form.arrays
        # A deal's chance may be tiny beside the solver's tolerances.
        scaled = payoffs / min(np.abs(payoffs).max(), 1) if len(payoffs) else payoffs
        matrix = sparse.csr_array((scaled, partners[:, 0], rows), (form.size, form.size))
        flow, rivals_flow = _flow(form, player)[:, self._own], _flow(form, 1 - player)[:, rivals]
        self._assured = sparse.hstack([-matrix[self._own][:, rivals].T, rivals_flow.T], "csr")
        self._flow = sparse.hstack([flow, sparse.csr_array((flow.shape[0], rivals_flow.shape[0]))])
        self._bounds = np.tile([-np.inf, np.inf], (self._flow.shape[1], 1))
        self._bounds[: len(self._own), 0] = 0
        self._tight = np.zeros(len(rivals), np.bool_)

        solved = self._maximise(np.arange(len(self._bounds)) == len(self._own))
        # By complementary slackness these are the optimal plans, with no rounded value to keep to.
        self._tight = np.abs(solved.ineqlin.marginals) > _TOLERANCE
        self._bounds[solved.lower.marginals > _TOLERANCE, 1] = 0

    def best_for(self, gains: Floats) -> Floats:
        """The equilibrium plan that earns the most of `gains`. The rival's part is 0."""
        objective, own = np.zeros(len(self._bounds)), self._own
        objective[: len(own)] = gains[own] / (min(np.abs(gains[own]).max(), 1) or 1)
        plan = np.zeros(self._form.size)
        plan[own] = self._maximise(objective).x[: len(own)]
        return np.where(plan > _TOLERANCE / 1000, plan, 0)

    def _maximise(self, objective: Any) -> Any:
        equal = sparse.vstack([self._flow, self._assured[self._tight]])
        return maximise(objective, self._assured[~self._tight], equal, self._bounds)


def maximise(objective: Any, at_most_zero: Any, equal: Any, bounds: Any) -> Any:
    """SciPy's solution. The first row of `equal` comes to 1, and the rest to 0."""
    solved = linprog(
        -objective.astype(np.float64),
        at_most_zero,
        np.zeros(at_most_zero.shape[0]),
        equal,
        np.arange(equal.shape[0]) == 0,
        bounds,
        "highs-ds",
        options={
            "maxiter": _MOST_PIVOTS,
            "primal_feasibility_tolerance": _TOLERANCE,
            "dual_feasibility_tolerance": _TOLERANCE,
        },
    )
    if not solved.success:
        raise UnsolvedError(solved.message)
    return solved


def _flow(form: SequenceForm, player: int) -> Any:
    """A row for the start, whose plan is 1, and one per set, whose actions sum to its parent."""
    first, end = form.sets_of(player)
    starts, rows = form.sets.starts[first : end + 1], np.arange(1, end - first + 1)
    sequences = np.arange(starts[0], starts[-1])
    entries = np.concatenate([np.ones(1 + len(sequences)), -np.ones(len(rows))])
    where = (
        np.concatenate([[0], rows.repeat(np.diff(starts)), rows]),
        np.concatenate([[player], sequences, form.sets.parents[first:end]]),
    )
    return sparse.csr_array((entries, where), (len(rows) + 1, form.size))

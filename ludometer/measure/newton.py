"""Newton's method within bounds, for likelihoods whose second derivatives are known.

SciPy's methods take either a Hessian or bounds that they may rest on, and these fits need both.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy.linalg import LinAlgError, cho_factor, cho_solve

from ludometer.support.arrays import Bools, Floats
from ludometer.support.terminal import OnStep

_FIRST_DAMPING, _LAST_DAMPING = 1e-6, 1e9
# A gain smaller than this share of the objective is lost in rounding.
_ROUNDING = 1e-14


@dataclass(frozen=True)
class Optimum:
    """Where the search ended. `information` is minus the Hessian there."""

    point: Floats
    value: float
    information: Floats
    converged: bool


def maximise(
    objective: Callable[[Floats], float],
    derivatives: Callable[[Floats], tuple[Floats, Floats]],
    start: Floats,
    bounds: tuple[Floats | float, Floats | float] = (-np.inf, np.inf),
    *,
    tolerance: float = 1e-10,
    max_steps: int = 200,
    on_step: OnStep = lambda: None,
) -> Optimum:
    """Climb from `start`, never downhill, until a step promises less than `tolerance`.

    `derivatives` returns the gradient and minus the Hessian. A step that fails is shortened and
    turned towards the gradient, as Levenberg and Marquardt do. Each try is told to `on_step`.
    """
    low, high = bounds
    point, value, damping = start, objective(start), 0.0
    gradient, information = derivatives(point)
    for _ in range(max_steps):
        free = ~(((point <= low) & (gradient <= 0)) | ((point >= high) & (gradient >= 0)))
        while True:
            on_step()
            step = _step(gradient, information, free, damping)
            if step is not None:
                # Damping shrinks the promise without the top being any nearer.
                if gradient @ step * (1 + damping) < max(tolerance, _ROUNDING * abs(value)):
                    return Optimum(point, value, information, converged=True)
                trial = np.clip(point + step, low, high)
                if (reached := objective(trial)) > value:
                    break
            damping = max(damping * 4, _FIRST_DAMPING)
            if damping > _LAST_DAMPING:
                return Optimum(point, value, information, converged=False)
        point, value, damping = trial, reached, damping / 16
        gradient, information = derivatives(point)
    return Optimum(point, value, information, converged=False)


def _step(gradient: Floats, information: Floats, free: Bools, damping: float) -> Floats | None:
    """Newton's step in the free coordinates, or `None` where the surface curves the wrong way."""
    curvature = information[np.ix_(free, free)]
    curvature[np.diag_indices_from(curvature)] += damping * (np.abs(curvature.diagonal()) + 1)
    step = np.zeros_like(gradient)
    try:
        step[free] = cho_solve(cho_factor(curvature), gradient[free])
    except LinAlgError:
        return None
    return step

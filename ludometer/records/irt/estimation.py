"""Finding the most likely item parameters, each model starting from the one nested in it."""

from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from ludometer.measure.logits import logit
from ludometer.measure.newton import maximise
from ludometer.records.irt.items import MISSING, RIGHT
from ludometer.records.irt.likelihood import INTERCEPT, SLOPE, UPPER, Marginal, grid
from ludometer.support.arrays import Floats
from ludometer.support.terminal import OnStep

# How many rows of the parameter matrix each model frees.
MODELS = {"1pl": 2, "2pl": 2, "3pl": 3, "4pl": 4}

# The limits of slope, intercept, lower and upper. A slope of 10 is already a step.
FLOORS = np.array([-10, -60, 0, 0.6])
CEILINGS = np.array([10, 60, 0.6, 1])

_TOLERANCE = 1e-9
# With more patterns than this, a fit to a sample of them is a cheap start near the answer.
_MANY_PATTERNS, _SAMPLE = 20_000, 8_000
MAX_STEPS = 200
_WEAK_SLOPE = 0.1
# Stands in for no information at all, so that a standard error is enormous rather than infinite.
_LEAST_INFORMATION = 1e-8


@dataclass(frozen=True)
class Estimate:
    """One model's best parameters, and the likelihood on the grid that they were found with."""

    model: str
    items: Floats
    marginal: Marginal
    log_likelihood: float
    converged: bool
    information: Floats

    @property
    def parameters(self) -> int:
        return len(self.information)

    def covariances(self) -> Floats:
        """Items × parameters × parameters, zero for those that the model fixes."""
        rows, width = MODELS[self.model], self.items.shape[1]
        spread = _spread(self.model, width)
        values, vectors = np.linalg.eigh(self.information)
        if values[0] < 0:
            # On a limit the likelihood need not curve down. Squared scores estimate the same thing.
            squares = self.marginal.derivatives(self.items, rows)[2]
            values, vectors = np.linalg.eigh(spread.T @ squares @ spread)
        root = spread @ (vectors / np.sqrt(np.maximum(values, _LEAST_INFORMATION)))
        root = np.pad(root.reshape(rows, width, -1), ((0, 4 - rows), (0, 0), (0, 0)))
        covariances: Floats = np.einsum("kjp,ljp->jkl", root, root)
        return covariances


def estimate(
    patterns: NDArray[np.int8], counts: Floats, model: str, on_step: OnStep
) -> list[Estimate]:
    """Every model from 1PL up to this one. None can fit worse than the one before it."""
    items = _first_guess(patterns, counts)
    marginal = Marginal(patterns, counts, grid(items))
    rough = []
    if len(patterns) > _MANY_PATTERNS:
        sampled = np.diff(np.floor(counts.cumsum() * (_SAMPLE / counts.sum())), prepend=0)
        rough = estimate(patterns[sampled > 0], sampled[sampled > 0], model, on_step)
        marginal = replace(marginal, nodes=rough[-1].marginal.nodes)
    estimates = []
    for name in list(MODELS)[: list(MODELS).index(model) + 1]:
        if starts := [near.items for near in rough if near.model == name]:
            items = max([items, *starts], key=marginal.log_likelihood)
        found = _climb(name, items, marginal, on_step)
        if name == "2pl" and np.abs(found.items[SLOPE]).max() < _WEAK_SLOPE:
            # Opposed items cancel in a 1PL, whose slopes of 0 are then a saddle with no way uphill.
            again = _climb(name, _signed_guess(patterns, counts), marginal, on_step)
            found = max(found, again, key=lambda each: each.log_likelihood)
        while len(finer := grid(found.items, len(marginal.nodes))) > len(marginal.nodes):
            marginal = replace(marginal, nodes=finer)
            found = _climb(name, found.items, marginal, on_step)
        estimates.append(found)
        items = found.items
    return estimates


def _first_guess(patterns: NDArray[np.int8], counts: Floats) -> Floats:
    passed = np.einsum("n,nj->j", counts, patterns == RIGHT)
    tried = np.einsum("n,nj->j", counts, patterns != MISSING)
    items = np.zeros((4, patterns.shape[1]))
    items[SLOPE] = items[UPPER] = 1
    # With a slope of 1, averaging over abilities shrinks a logit by about a sixth.
    items[INTERCEPT] = 1.2 * logit((passed + 0.5) / (tried + 1))
    return items


def _signed_guess(patterns: NDArray[np.int8], counts: Floats) -> Floats:
    """The first guess, with slopes along the main direction in which the items go together."""
    right, seen = patterns == RIGHT, patterns != MISSING
    surprises = (right - (counts @ right) / np.maximum(counts @ seen, 1)) * seen
    together = surprises.T @ (surprises * counts[:, None])
    np.fill_diagonal(together, 0)
    items = _first_guess(patterns, counts)
    direction = np.linalg.eigh(together)[1][:, -1]
    items[SLOPE] = direction / np.abs(direction).max()
    return items


def _spread(model: str, width: int) -> csr_array:
    """The matrix that copies the free parameters into the flattened rows. 1PL shares one slope."""
    cells = np.arange(MODELS[model] * width)
    owners = np.maximum(cells - width + 1, 0) if model == "1pl" else cells
    return csr_array((np.ones(len(cells)), (cells, owners)))


def _climb(model: str, start: Floats, marginal: Marginal, on_step: OnStep) -> Estimate:
    rows, width = MODELS[model], start.shape[1]
    spread = _spread(model, width)
    first_cells = spread.argmax(axis=0)

    def unpack(free: Floats) -> Floats:
        return np.concatenate([(spread @ free).reshape(rows, width), start[rows:]])

    def derivatives(free: Floats) -> tuple[Floats, Floats]:
        gradient, information, _ = marginal.derivatives(unpack(free), rows)
        return spread.T @ gradient, spread.T @ information @ spread

    best = maximise(
        lambda free: marginal.log_likelihood(unpack(free)),
        derivatives,
        start.ravel()[first_cells],
        (FLOORS[first_cells // width], CEILINGS[first_cells // width]),
        tolerance=_TOLERANCE,
        max_steps=MAX_STEPS,
        on_step=on_step,
    )
    items = unpack(best.point)
    if items[SLOPE].sum() < 0:
        # Reversing ability fits equally well. More of it should mean more right answers.
        items[SLOPE] *= -1
        return _climb(model, items, marginal, on_step)
    return Estimate(model, items, marginal, best.value, best.converged, best.information)

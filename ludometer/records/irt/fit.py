"""A fitted item response model: its figures, and what its user should be warned of."""

from dataclasses import dataclass
from math import log

import numpy as np
from numpy.typing import NDArray

from ludometer.figure import Z95, Figure, exact, normal
from ludometer.records.irt.answers import Answers
from ludometer.records.irt.estimation import CEILINGS, FLOORS, MODELS, Estimate, estimate
from ludometer.records.irt.items import MISSING, RIGHT, WRONG
from ludometer.records.irt.likelihood import INTERCEPT, LOWER, SLOPE, UPPER
from ludometer.support.arrays import Bools, Floats, Ints
from ludometer.support.errors import InputError, unknown
from ludometer.support.terminal import counting_steps
from ludometer.support.text import counted, listed

# Under this slope a curve is flat, and has no midpoint to call its difficulty.
_FLAT = 1e-3
# Past these standard errors, an interval covers most of the values that are ever seen.
_VAGUE_SLOPE, _VAGUE_ASYMPTOTE = 1.5, 0.15


@dataclass(frozen=True)
class Item:
    """An item's curve. What the model fixes is exact, with a standard error of 0."""

    slope: Figure
    difficulty: Figure | None
    lower: Figure
    upper: Figure
    standard_errors: dict[str, float | None]


@dataclass(frozen=True)
class Evidence:
    """How well one model fits. Lower AIC and BIC are better."""

    parameters: int
    log_likelihood: float
    aic: float
    bic: float


@dataclass(frozen=True)
class Fit:
    """`abilities` has an entry for each row of the answers, and `models` for each nested model."""

    model: str
    people: int
    converged: bool
    identified: bool
    items: dict[str, Item]
    set_aside: list[str]
    abilities: list[Figure | None]
    models: dict[str, Evidence]
    notes: list[str]


def fit_irt(answers: Answers, model: str = "2pl") -> Fit:
    """Fit a model with standard normal abilities."""
    if model not in MODELS:
        raise unknown("model", model, MODELS)
    usable, notes = _usable_items(answers)
    names = [name for name, use in zip(answers.items, usable, strict=True) if use]
    patterns, pattern_of = _distinct(answers.marks[:, usable])
    counts = np.bincount(pattern_of, answers.counts).astype(float)
    answered = (patterns != MISSING).any(axis=1)
    people = int(counts[answered].sum())

    with counting_steps(f"Fitting the {model.upper()}") as on_step:
        estimates = estimate(patterns, counts, model, on_step)
    best = estimates[-1]
    items = {
        name: _item(values, covariance, MODELS[model])
        for name, values, covariance in zip(names, best.items.T, best.covariances(), strict=True)
    }
    by_pattern = [
        normal(mean, deviation, "fitted") if known else None
        for mean, deviation, known in zip(
            *best.marginal.abilities(best.items), answered, strict=True
        )
    ]
    if silent := int((~answered)[pattern_of].sum()):
        notes.append(f"No ability for {counted(silent, 'row')} with no answer to a fitted item.")
    unsettled, unidentified = _convergence_notes(best, names), _identification_notes(best, items)
    return Fit(
        model,
        people,
        converged=not unsettled,
        identified=not unidentified,
        items=items,
        set_aside=[name for name in answers.items if name not in items],
        abilities=[by_pattern[pattern] for pattern in pattern_of.tolist()],
        models={found.model: _evidence(found, people) for found in estimates},
        notes=notes + unsettled + unidentified + _slope_notes(items),
    )


def _usable_items(answers: Answers) -> tuple[Bools, list[str]]:
    marks = answers.marks[answers.counts > 0]
    passed, failed = (marks == RIGHT).any(axis=0), (marks == WRONG).any(axis=0)
    reasons = {
        "everyone who answered passed": passed & ~failed,
        "everyone who answered failed": failed & ~passed,
        "nobody answered": ~passed & ~failed,
    }
    notes = [
        f"Set aside, as {reason}: {listed([answers.items[i] for i in np.flatnonzero(which)])}."
        for reason, which in reasons.items()
        if which.any()
    ]
    if (passed & failed).sum() < 2:
        needed = "a fit needs at least two items that some people pass and others fail."
        raise InputError(" ".join([needed, *notes]))
    return passed & failed, notes


def _distinct(marks: NDArray[np.int8]) -> tuple[NDArray[np.int8], Ints]:
    """The distinct rows, and which of them each row is. Compared as bytes, which is far quicker."""
    rows = np.ascontiguousarray(marks).view(f"V{marks.shape[1]}").ravel()
    _, firsts, inverse = np.unique(rows, return_index=True, return_inverse=True)
    return marks[firsts], inverse


def _item(values: Floats, covariance: Floats, free_rows: int) -> Item:
    errors = np.sqrt(covariance.diagonal())

    def figure(row: int) -> Figure:
        if row >= free_rows:
            return exact(values[row])
        ends = values[row] + Z95 * errors[row] * np.array([-1, 1])
        low, high = np.clip(ends, FLOORS[row], CEILINGS[row])
        return Figure(values[row], low, high, "fitted")

    difficulty, its_error = None, None
    if abs(values[SLOPE]) >= _FLAT:
        midpoint = -values[INTERCEPT] / values[SLOPE]
        # The delta method: the midpoint's gradient in the slope and the intercept.
        gradient = np.array([-midpoint, -1, 0, 0]) / values[SLOPE]
        its_error = float(np.sqrt(max(gradient @ covariance @ gradient, 0)))
        difficulty = normal(midpoint, its_error, "fitted")
    standard_errors = {
        "slope": errors[SLOPE],
        "difficulty": its_error,
        "lower": errors[LOWER],
        "upper": errors[UPPER],
    }
    return Item(figure(SLOPE), difficulty, figure(LOWER), figure(UPPER), standard_errors)


def _evidence(found: Estimate, people: int) -> Evidence:
    deviance, size = -2 * found.log_likelihood, found.parameters
    return Evidence(size, found.log_likelihood, deviance + 2 * size, deviance + size * log(people))


def _convergence_notes(best: Estimate, names: list[str]) -> list[str]:
    curve = [SLOPE, INTERCEPT]
    runaway = np.flatnonzero((np.abs(best.items[curve]) >= CEILINGS[curve, None]).any(axis=0))
    advice = "Treat the figures as rough: add people, or choose a simpler --model."
    if len(runaway):
        which = listed([names[item] for item in runaway])
        return [f"The fit did not converge: the curve steepens without end for {which}. {advice}"]
    return [] if best.converged else [f"The fit did not converge: it ran out of steps. {advice}"]


def _identification_notes(best: Estimate, items: dict[str, Item]) -> list[str]:
    opening = f"These data cannot identify a {best.model.upper()}"
    free_frequencies = 2 ** len(items) - 1
    if best.parameters > free_frequencies:
        return [
            f"{opening}: it has {best.parameters} parameters, and {len(items)} items can settle "
            f"only {free_frequencies}. Add items, or choose a simpler --model."
        ]
    limits = {"slope": _VAGUE_SLOPE, "lower": _VAGUE_ASYMPTOTE, "upper": _VAGUE_ASYMPTOTE}
    vague = [
        name
        for name, item in items.items()
        if any((item.standard_errors[key] or 0) > limit for key, limit in limits.items())
    ]
    if not vague:
        return []
    return [
        f"{opening} for {listed(vague)}: very different curves fit about as well. "
        "Add people or items, or choose a simpler --model."
    ]


def _slope_notes(items: dict[str, Item]) -> list[str]:
    notes = []
    if flat := [name for name, item in items.items() if item.difficulty is None]:
        notes.append(f"No difficulty for {listed(flat)}: ability makes no difference there.")
    if backwards := [name for name, item in items.items() if item.slope.high < 0]:
        notes.append(f"Abler people do worse on {listed(backwards)}. Check the marking.")
    return notes

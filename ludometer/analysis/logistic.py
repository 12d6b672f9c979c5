"""The logistic model of skill, for resolving tasks in a game.

    P(success) = lower + (upper − lower) / (1 + exp(−slope × (ability − difficulty)))

Arguments are numbers or arrays, which broadcast. Numbers in give NumPy scalars out.
"""

from collections.abc import Callable
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ludometer.measure.logits import ELO_PER_LOGIT, expit, logit
from ludometer.support.arrays import Bools, Floats
from ludometer.support.errors import InputError, unknown

__all__ = [
    "ELO_PER_LOGIT",
    "convert",
    "difficulty_for",
    "jeffreys_grade",
    "modifier",
    "opposed_probability",
    "outcome_quality",
    "practice_curve",
    "roll",
    "success_probability",
]

Scale = Literal["probability", "odds", "logit", "elo"]
Seed = int | np.random.Generator | None

_GRADES = ("against", "barely worth a mention", "substantial", "strong", "very strong", "decisive")
# Where each grade above "barely worth a mention" starts.
_GRADE_STEPS = 10 ** np.array([0.5, 1, 1.5, 2])

_Rule = tuple[str, Callable[[Floats], Bools]]
_ANY: _Rule = ("a number", lambda x: ~np.isnan(x))
_FINITE: _Rule = ("a finite number", np.isfinite)
_UNIT: _Rule = ("from 0 to 1", lambda x: (x >= 0) & (x <= 1))
_AT_LEAST_ZERO: _Rule = ("0 or more", lambda x: x >= 0)
_SIZE: _Rule = ("finite, and 0 or more", lambda x: np.isfinite(x) & (x >= 0))
_POSITIVE: _Rule = ("finite, and above 0", lambda x: np.isfinite(x) & (x > 0))


def success_probability(
    ability: ArrayLike,
    difficulty: ArrayLike = 0.0,
    *,
    slope: ArrayLike = 1.0,
    lower: ArrayLike = 0.0,
    upper: ArrayLike = 1.0,
) -> Floats:
    """The chance of success. `lower` succeeds whatever the ability, and 1 − `upper` fails."""
    logits = _advantage(ability, difficulty, slope)
    floor, ceiling = _asymptotes(lower, upper)
    _require_broadcast(ability=logits, lower=floor, upper=ceiling)
    return floor + (ceiling - floor) * expit(logits)


def opposed_probability(
    ability: ArrayLike, opponent: ArrayLike, *, slope: ArrayLike = 1.0
) -> Floats:
    """The chance of beating an opponent, whose ability is the difficulty (Bradley-Terry)."""
    return success_probability(ability, _checked("opponent", opponent, _FINITE), slope=slope)


def roll(
    ability: ArrayLike,
    difficulty: ArrayLike = 0.0,
    *,
    slope: ArrayLike = 1.0,
    lower: ArrayLike = 0.0,
    upper: ArrayLike = 1.0,
    seed: Seed = None,
) -> Bools:
    """Whether each attempt succeeds. For a series of calls, pass one generator as `seed`."""
    chance = success_probability(ability, difficulty, slope=slope, lower=lower, upper=upper)
    return np.less(_generator(seed).random(chance.shape), chance)


def outcome_quality(
    ability: ArrayLike, difficulty: ArrayLike = 0.0, *, slope: ArrayLike = 1.0, seed: Seed = None
) -> Floats:
    """How well each attempt goes, in logits. Above 0 is a success."""
    logits = _advantage(ability, difficulty, slope)
    return logits + _generator(seed).logistic(size=logits.shape)


def difficulty_for(
    chance: ArrayLike,
    ability: ArrayLike = 0.0,
    *,
    slope: ArrayLike = 1.0,
    lower: ArrayLike = 0.0,
    upper: ArrayLike = 1.0,
) -> Floats:
    """The difficulty at which this ability succeeds with the wanted chance."""
    wanted, level = _checked("chance", chance, _UNIT), _checked("ability", ability, _FINITE)
    steepness = _checked("slope", slope, _POSITIVE)
    floor, ceiling = _asymptotes(lower, upper)
    _require_broadcast(chance=wanted, ability=level, slope=steepness, lower=floor, upper=ceiling)
    if np.any((wanted <= floor) | (wanted >= ceiling)):
        raise InputError(
            "chance must lie strictly between lower and upper: no difficulty gives it."
        )
    logits: Floats = np.log(wanted - floor) - np.log(ceiling - wanted)
    return level - logits / steepness


def modifier(likelihood_ratio: ArrayLike, reliability: ArrayLike = 1.0) -> Floats:
    """The logits that a piece of evidence adds: odds are multiplied by ratio ** reliability."""
    ratio = _checked("likelihood_ratio", likelihood_ratio, _POSITIVE)
    weight = _checked("reliability", reliability, _UNIT)
    _require_broadcast(likelihood_ratio=ratio, reliability=weight)
    return weight * np.log(ratio)


def jeffreys_grade(bayes_factor: ArrayLike) -> NDArray[np.str_]:
    """Jeffreys's words for the strength of evidence, from "against" to "decisive"."""
    factor = _checked("bayes_factor", bayes_factor, _AT_LEAST_ZERO)
    return np.array(_GRADES)[(factor >= 1) + np.searchsorted(_GRADE_STEPS, factor)]


def convert(value: ArrayLike, source: Scale, target: Scale) -> Floats:
    """Restate an advantage on another scale: "probability", "odds", "logit" or "elo"."""
    for scale in (source, target):
        if scale not in _SCALES:
            raise unknown("scale", scale, _SCALES)
    rule, to_logit, _ = _SCALES[source]
    *_, from_logit = _SCALES[target]
    # Certainty is an infinite logit, and that is the right answer.
    with np.errstate(divide="ignore", over="ignore"):
        return from_logit(to_logit(_checked(source, value, rule)))


def practice_curve(
    practice: ArrayLike, *, initial_error: ArrayLike = 0.5, exponent: ArrayLike = 0.5
) -> Floats:
    """The chance of an error after some practice: initial_error × (1 + practice) ** −exponent."""
    amount = _checked("practice", practice, _AT_LEAST_ZERO)
    start = _checked("initial_error", initial_error, _UNIT)
    power = _checked("exponent", exponent, _SIZE)
    _require_broadcast(practice=amount, initial_error=start, exponent=power)
    return start * (1 + amount) ** -power


_Conversion = Callable[[Floats], Floats]
_SCALES: dict[str, tuple[_Rule, _Conversion, _Conversion]] = {
    "probability": (_UNIT, logit, expit),
    "odds": (_AT_LEAST_ZERO, np.log, np.exp),
    "logit": (_ANY, np.positive, np.positive),
    "elo": (_ANY, lambda elo: elo / ELO_PER_LOGIT, lambda logits: logits * ELO_PER_LOGIT),
}


def _advantage(ability: ArrayLike, difficulty: ArrayLike, slope: ArrayLike) -> Floats:
    level, bar = _checked("ability", ability, _ANY), _checked("difficulty", difficulty, _FINITE)
    steepness = _checked("slope", slope, _SIZE)
    _require_broadcast(ability=level, difficulty=bar, slope=steepness)
    # With no slope even an infinite ability counts for nothing.
    with np.errstate(over="ignore"):
        return steepness * np.where(steepness == 0, 0.0, level - bar)


def _asymptotes(lower: ArrayLike, upper: ArrayLike) -> tuple[Floats, Floats]:
    floor, ceiling = _checked("lower", lower, _UNIT), _checked("upper", upper, _UNIT)
    _require_broadcast(lower=floor, upper=ceiling)
    if np.any(floor > ceiling):
        raise InputError("lower must not be above upper: swap them.")
    return floor, ceiling


def _checked(name: str, value: ArrayLike, rule: _Rule) -> Floats:
    wanted, holds = rule
    try:
        array = np.asarray(value, dtype=np.float64)
    except (TypeError, ValueError, OverflowError):
        raise InputError(f"{name} must be a number or an array of numbers.") from None
    valid = holds(array)
    if not np.all(valid):
        raise InputError(f"{name} must be {wanted}, not {array[~valid].flat[0]:g}.")
    return array


def _require_broadcast(**arrays: NDArray[Any]) -> None:
    try:
        np.broadcast(*arrays.values())
    except ValueError:
        shapes = ", ".join(f"{name} {array.shape}" for name, array in arrays.items())
        raise InputError(f"these shapes do not broadcast together: {shapes}.") from None


def _generator(seed: Seed) -> np.random.Generator:
    try:
        return np.random.default_rng(seed)
    except (TypeError, ValueError):
        raise InputError(
            f"seed must be a whole number from 0 or a NumPy Generator, not {seed!r}."
        ) from None

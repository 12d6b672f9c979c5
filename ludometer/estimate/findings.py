"""What an estimate finds, by either of its paths."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from ludometer.engine import Engine
from ludometer.figure import Figure, exact
from ludometer.interests import Kind
from ludometer.measure.intervals import Rate, estimated
from ludometer.measure.play_statistics.watching import ValueFunction
from ludometer.measure.scores import elo_span
from ludometer.policy import Policy
from ludometer.result import Figures
from ludometer.scale import ROUNDING

# An optimum this near the worst result leaves no skill score to speak of.
_NEXT_TO_NOTHING = 0.04

_FORECAST = (
    "These figures are a forecast of optimal play, from two runs of training and a search on the "
    "true state that checks them. Its record is on the calibration page."
)
_NOT_KNOWN = "Optimal play is not known, so only the ranges count. Each value is the best found."
_BEATEN = "Another player beat the best play found, so nothing limits what better play may achieve."
_SEVERAL_EQUILIBRIA = (
    "With three or more sides, or results that do not add up to a constant, a game need not have "
    "one value. The intervals are around the way of playing that was found."
)


@dataclass(frozen=True)
class Estimate:
    """`roles` are on outcomes from 0 to 1. Policies play every role, and can cross processes.

    `best` may search, for `search_steps` a choice, and `quick` is its bare network. `watched` is
    whichever can play many games. `adapt(engine, share, seed)` trains a run's network on, for a
    share of its steps, on another engine with the same observations. `settled` is None where there
    is no evidence either way.
    """

    roles: dict[str, Figures]
    best: Policy
    quick: Policy
    watched: Policy
    search_steps: float
    adapt: Callable[[Engine, float, int], Policy]
    values: ValueFunction
    settled: bool | None
    notes: list[str]
    evidence: dict[str, Any]

    @property
    def optimal(self) -> Figures:
        """By role."""
        return {role: figures["optimal"] for role, figures in self.roles.items()}

    def beaten(self, *, contested: bool) -> "Estimate":
        """The estimate once some player has beaten `best`, which its forecasts did not foresee."""
        roles = {role: _left_open(figures, contested) for role, figures in self.roles.items()}
        notes = [note for note in self.notes if note not in (_FORECAST, _NOT_KNOWN)]
        return replace(self, roles=roles, settled=False, notes=[_NOT_KNOWN, _BEATEN, *notes])


def _left_open(figures: Figures, contested: bool) -> Figures:
    """What was sampled or proven stands. With no rival, so does the least that can be had."""
    best_found, optimal, random = (figures[name] for name in ("best_found", "optimal", "random"))
    assert best_found
    assert optimal
    assert random
    if optimal.method == "estimated":
        optimal = estimated(optimal.value, 0 if contested else optimal.low, 1)
    if random.method == "estimated":
        random = estimated(random.value, 0, 1)
    return role_figures(best_found, optimal, random)


def notes_on(settled: bool | None, why_open: str | None, kind: Kind) -> list[str]:
    """What may be said of the figures."""
    notes = [
        _FORECAST if settled else _NOT_KNOWN,
        why_open,
        _SEVERAL_EQUILIBRIA * (kind == "other"),
    ]
    return [note for note in notes if note]


def within_proof(optimal: Figure | None, low: float, high: float) -> Figure:
    """An estimate, cut to what a search has proven. One that is outside that counts for nothing."""
    if low == high:
        return exact(low)
    value = min(max(optimal.value if optimal else low, low), high)
    if optimal and optimal.low <= high and low <= optimal.high:
        ends = max(optimal.low, low), min(optimal.high, high)
        if ends != (low, high):
            return Figure(value, *ends, "estimated")
    return Figure(value, low, high, "bounded")


def role_figures(best_found: Figure, optimal: Figure, random: Figure) -> Figures:
    """With what follows from the last two, at the extremes that their intervals allow."""
    floors, ceilings = np.array([random.high, random.low]), np.array([optimal.low, optimal.high])
    skill = None
    if optimal.value > ROUNDING or optimal.high > _NEXT_TO_NOTHING:
        value = 1 - random.value / (optimal.value or optimal.high)
        skill = estimated(value, *(1 - floors / ceilings.clip(min=ROUNDING)))
    span = elo_span(Rate.within(random), Rate.within(optimal))
    return {
        "optimal": optimal,
        "best_found": best_found,
        "random": random,
        "edge": estimated(optimal.value - random.value, *(ceilings - floors)),
        "skill": skill,
        "elo_span": span and estimated(span.value, span.low, span.high, at_most=np.inf),
    }

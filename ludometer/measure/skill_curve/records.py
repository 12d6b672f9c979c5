"""What `solve skill_curve=true` finds, laid out as in result.json."""

from dataclasses import dataclass

import numpy as np

from ludometer.figure import Figure

ABILITIES = np.linspace(-8, 8, 33)
UPSET_ABILITIES: tuple[float, ...] = (-4, -2, 0, 2, 4)


@dataclass(frozen=True)
class Curve:
    """A role's win rate at each of `ABILITIES`. A flat curve has no slope and no difficulty."""

    win_rates: list[Figure]
    lower: Figure
    upper: Figure
    slope: Figure | None
    difficulty: Figure | None
    misfit: Figure
    dips: bool
    flat: bool


@dataclass(frozen=True)
class Upset:
    """`same_deal` is for games without opponents: both get one deal, until their choices differ."""

    weaker: float
    stronger: float
    rate: Figure
    same_deal: Figure | None = None


@dataclass(frozen=True)
class SkillCurves:
    """`skill_curve` in result.json."""

    abilities: list[float]
    roles: dict[str, Curve]
    upsets: list[Upset]

    def notes(self) -> list[str]:
        """What a reader of the fitted figures must know."""
        return [f"{role}: {note}" for role, curve in self.roles.items() for note in _notes(curve)]


def _notes(curve: Curve) -> list[str]:
    notes = []
    if curve.flat:
        notes.append(
            "the skill curve is flat, as random play does as well as optimal play. So its slope "
            "and difficulty are undefined."
        )
    if curve.dips:
        notes.append(
            "the skill curve dips: somewhere more ability wins less, which no logistic can show."
        )
    if curve.difficulty and not ABILITIES[0] <= curve.difficulty.value <= ABILITIES[-1]:
        notes.append("the fitted difficulty lies beyond the abilities that were measured.")
    return notes

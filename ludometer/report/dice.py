"""Dice mechanics beside the logistic model, as JSON and in the terminal."""

from collections.abc import Sequence
from math import ceil
from typing import Any

from ludometer.records.dice.comparison import Comparison
from ludometer.support.arrays import Floats
from ludometer.support.terminal import say, show_table

_MOST_ROWS = 30


def comparison_document(comparison: Comparison) -> dict[str, Any]:
    """What `--json` says of one mechanic."""
    plain = ("roll_under", "distribution", "mean", "deviation", "matched", "best")
    tables = ("skills", "difficulties", "success", "worth")
    return {"kind": comparison.mechanic.kind, "skill": comparison.mechanic.skill} | {
        key: getattr(comparison, key) for key in (*plain, *tables)
    }


def show_comparisons(comparisons: Sequence[Comparison]) -> None:
    """Each mechanic's chances, and then the logistic curves that stand in for them."""
    for comparison in comparisons:
        mechanic, skills = comparison.mechanic, comparison.skills
        say(
            f"{mechanic.name}: {mechanic.kind}. At skill {mechanic.skill} the outcome has mean "
            f"{comparison.mean:.2f} and standard deviation {comparison.deviation:.2f}.\n"
        )
        _show_chances("Chance of success at each skill, %", comparison, skills, comparison.success)
        title = "What one more point adds to each skill, in percentage points"
        _show_chances(title, comparison, skills[:-1], comparison.worth)
    show_table(
        "The logistic in their place",
        ["curve", "slope", "centre", "largest gap"],
        (
            [
                f"{each.mechanic.name}, {fit}",
                f"{c.slope:.4f}",
                f"{c.centre:.3f}",
                f"{c.largest_gap:.4f}",
            ]
            for each in comparisons
            for fit, c in (("same mean and variance", each.matched), ("best fit", each.best))
            if c is not None
        ),
    )


def _show_chances(title: str, comparison: Comparison, skills: list[int], table: Floats) -> None:
    places = range(len(comparison.difficulties))
    if len(places) > _MOST_ROWS:
        uncertain = [
            at for at in places if any(5e-4 < p < 1 - 5e-4 for p in comparison.success[:, at])
        ]
        places = range(min(uncertain, default=0), max(uncertain, default=places[-1]) + 1)
        places = places[:: ceil(len(places) / _MOST_ROWS)]
        title += " (some rows; --json has all)"
    show_table(
        title,
        ["target" if comparison.roll_under else "difficulty", *map(str, skills)],
        (
            [str(comparison.difficulties[at]), *(f"{100 * p:.1f}" for p in table[:, at])]
            for at in places
        ),
    )

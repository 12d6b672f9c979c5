"""A dice mechanic's exact chances, beside the logistic model.

A check succeeds when the outcome reaches the difficulty. Mechanics are written like these:
"""

import sys
from collections.abc import Sequence
from math import ceil
from typing import TYPE_CHECKING, Any

from ludometer.analysis.dice.mechanics import NOTATION, parse_mechanic
from ludometer.scripts._flags import Parser, conclude
from ludometer.scripts._shell import run
from ludometer.terminal import say, show_table

if TYPE_CHECKING:
    from ludometer.analysis.dice.comparison import Comparison
    from ludometer.arrays import Floats

_MOST_ROWS = 30


def main(arguments: list[str]) -> None:
    parser = Parser("dice", f"{__doc__}\n{NOTATION}")
    parser.add_argument("mechanics", nargs="+", metavar="MECHANIC", help="several are overlaid")
    parser.add_argument("--skill", type=int, help="to compare at (default: +0, 3 dice or a d8)")
    parser.add_argument("--under", action="store_true", help="succeed on target + skill or less")
    parser.add_json()
    parser.add_output("--plot", ".png", "the curves")
    flags = parser.parse_intermixed_args(arguments)
    mechanics = [parse_mechanic(text, flags.skill) for text in flags.mechanics]

    from ludometer.analysis.dice.comparison import compare

    comparisons = [compare(mechanic, roll_under=flags.under) for mechanic in mechanics]
    if flags.plot:
        from ludometer.analysis.dice.plot import save_comparisons

        save_comparisons(comparisons, flags.plot)
    body = {"mechanics": {each.mechanic.name: _document(each) for each in comparisons}}
    notes = [note for each in comparisons for note in each.notes]
    conclude("dice", body, notes, None if flags.json else lambda: _show(comparisons))


def _document(comparison: "Comparison") -> dict[str, Any]:
    plain = ("roll_under", "distribution", "mean", "deviation", "matched", "best")
    tables = ("skills", "difficulties", "success", "worth")
    return {"kind": comparison.mechanic.kind, "skill": comparison.mechanic.skill} | {
        key: getattr(comparison, key) for key in (*plain, *tables)
    }


def _show(comparisons: Sequence["Comparison"]) -> None:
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


def _show_chances(title: str, comparison: "Comparison", skills: list[int], table: "Floats") -> None:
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


if __name__ == "__main__":
    sys.exit(run(main))

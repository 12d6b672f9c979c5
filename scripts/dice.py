"""A dice mechanic's exact chances, beside the logistic model.

A check succeeds when the outcome reaches the difficulty. Mechanics are written like these:
"""

import sys
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from ludometer.cli.flags import Json, command, conclude, output_file
from ludometer.cli.shell import run
from ludometer.records.dice.mechanics import NOTATION, parse_mechanic


@command("ludometer dice", f"{__doc__}\n{NOTATION}")
def main(
    notations: Annotated[list[str], Argument(metavar="MECHANIC", help="several are overlaid")],
    skill: Annotated[int | None, Option(help="to compare at (default: +0, 3 dice or a d8)")] = None,
    under: Annotated[bool, Option("--under", help="succeed on target + skill or less")] = False,
    json: Json = False,
    plot: Annotated[Path | None, output_file(".png", "the curves")] = None,
) -> None:
    mechanics = [parse_mechanic(text, skill) for text in notations]

    from ludometer.records.dice.comparison import compare
    from ludometer.report.dice import comparison_document, show_comparisons

    comparisons = [compare(mechanic, roll_under=under) for mechanic in mechanics]
    if plot:
        from ludometer.report.plots.dice import save_comparisons

        save_comparisons(comparisons, plot)
    body = {"mechanics": {each.mechanic.name: comparison_document(each) for each in comparisons}}
    notes = [note for each in comparisons for note in each.notes]
    conclude("dice", body, notes, None if json else lambda: show_comparisons(comparisons))


if __name__ == "__main__":
    sys.exit(run(main))

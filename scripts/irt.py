"""Fit an item response model to a table of answers.

The file has a person a row and an item a column: 1 for right, 0 for wrong, empty for no answer.
An item may be worth more points, if it is all or nothing.
A column named `count` makes a row stand for that many people.
Or it has a response a row: person, item, correct.
"""

import sys
from pathlib import Path
from typing import Annotated, Literal

from typer import Option

from ludometer.cli.flags import (
    Columns,
    Encoding,
    Json,
    Sheet,
    SkipBadRows,
    command,
    conclude,
    output_file,
    source,
    table_file,
)
from ludometer.cli.shell import run
from ludometer.storage.files import write_sheet

_MODELS = "one slope; a slope per item; also lucky guesses; also careless slips"


@command("ludometer irt", __doc__)
def main(
    file: Annotated[Path, table_file("the answers")],
    model: Annotated[
        Literal["1pl", "2pl", "3pl", "4pl"], Option(case_sensitive=False, help=_MODELS)
    ] = "2pl",
    json: Json = False,
    csv: Annotated[Path | None, output_file(".csv", "each person's ability")] = None,
    plot: Annotated[Path | None, output_file(".png", "the item curves")] = None,
    column: Columns = None,
    sheet: Sheet = None,
    encoding: Encoding = None,
    skip_bad_rows: SkipBadRows = False,
) -> None:
    from ludometer.records.irt.answers import read_answers
    from ludometer.records.irt.fit import fit_irt
    from ludometer.report.irt import CSV_HEADER, csv_rows, fit_document, show_fit

    answers = read_answers(source(file, sheet, encoding, skip_bad_rows, column, csv, plot))
    fit = fit_irt(answers, model)
    if csv:
        write_sheet(csv, CSV_HEADER, csv_rows(fit, answers))
    if plot:
        from ludometer.report.plots.irt import save_item_curves

        save_item_curves(fit, answers, plot)
    show = None if json else lambda: show_fit(fit, answers)
    conclude("irt", fit_document(fit, answers), answers.notes + fit.notes, show)


if __name__ == "__main__":
    sys.exit(run(main))

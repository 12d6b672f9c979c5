"""Grade the players in a group's log: actual wins over the wins expected from their roles.

The log has a Bang! game a row:
  Winning Team, Sheriff, Deputy 1, Deputy 2, Outlaw 1, Outlaw 2, Outlaw 3, Renegade 1, Renegade 2
or, for any game, a player a row:
  game, player, won  (or place, or points; optionally team, role, seat, character)
or a game a row, with the players under their teams' names:
  Good, Evil, Winner  (--column Good=Merlin puts a role's column in a team)
or with each side's score, or with a column of scores for each player:
  Red 1, Red 2, Blue 1, Blue 2, Red score, Blue score
  Ace, Dusty, Echo  (optionally Winner)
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

_MODELS = (
    "expect wins by team; by team and player count; or also by teammates, opponents, characters "
    "and seats"
)


@command("ludometer grade", __doc__)
def main(
    file: Annotated[Path, table_file("the log")],
    model: Annotated[
        Literal["overall", "by-size", "adjusted"], Option(case_sensitive=False, help=_MODELS)
    ] = "by-size",
    any_winners: Annotated[
        bool, Option("--any-winners", help="allow games that no team won, or several did")
    ] = False,
    json: Json = False,
    csv: Annotated[Path | None, output_file(".csv", "the ranked table")] = None,
    html: Annotated[Path | None, output_file(".html", "a page with a chart")] = None,
    column: Columns = None,
    sheet: Sheet = None,
    encoding: Encoding = None,
    skip_bad_rows: SkipBadRows = False,
) -> None:
    from ludometer.records.grading.grades import grade_log
    from ludometer.records.grading.reading import read_log
    from ludometer.report.grades import CSV_HEADER, csv_rows, show_grades, write_grades_page

    log = read_log(
        source(file, sheet, encoding, skip_bad_rows, column, csv, html), any_winners=any_winners
    )
    grades = grade_log(log, model)
    if csv:
        write_sheet(csv, CSV_HEADER, csv_rows(grades))
    if html:
        write_grades_page(grades, file.name, html)
    body = {"read_as": log.read_as, **vars(grades)}
    conclude("grade", body, grades.notes, None if json else lambda: show_grades(grades))


if __name__ == "__main__":
    sys.exit(run(main))

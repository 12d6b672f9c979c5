"""Grade the players in a group's log: actual wins over the wins expected from their roles.

The log has a Bang! game a row:
  Winning Team, Sheriff, Deputy 1, Deputy 2, Outlaw 1, Outlaw 2, Outlaw 3, Renegade 1, Renegade 2
or, for any team game, a player a row:
  game, player, team, won  (optionally role, seat, character)
"""

import sys
import textwrap
from typing import TYPE_CHECKING

from ludometer.scripts._flags import Parser, conclude, source, write_sheet
from ludometer.scripts._shell import run
from ludometer.terminal import say, show_table

if TYPE_CHECKING:
    from ludometer.analysis.grading.grades import Grades

_REMARK_WIDTH = 80


def main(arguments: list[str]) -> None:
    parser = Parser("grade", __doc__)
    parser.add_table("the log")
    parser.add_argument(
        "--model",
        type=str.lower,
        choices=("overall", "by-size", "adjusted"),
        default="by-size",
        help="expect wins by team; by team and player count (default); or also by teammates, "
        "opponents, characters and seats",
    )
    parser.add_argument(
        "--any-winners", action="store_true", help="allow games that no team won, or several did"
    )
    parser.add_json()
    parser.add_output("--csv", ".csv", "the ranked table")
    parser.add_output("--html", ".html", "a page with a chart")
    flags = parser.parse_args(arguments)

    from ludometer.analysis.grading.grades import grade_log
    from ludometer.analysis.grading.reading import read_log
    from ludometer.analysis.grading.sections import CSV_HEADER, csv_rows

    log = read_log(source(flags, flags.csv, flags.html), any_winners=flags.any_winners)
    grades = grade_log(log, flags.model)
    if flags.csv:
        write_sheet(flags.csv, CSV_HEADER, csv_rows(grades))
    if flags.html:
        from ludometer.analysis.grading.page import write_grades_page

        write_grades_page(grades, flags.file.name, flags.html)
    conclude("grade", vars(grades), grades.notes, None if flags.json else lambda: _show(grades))


def _show(grades: "Grades") -> None:
    from ludometer.analysis.grading.sections import sections

    for section in sections(grades):
        show_table(section.title, section.header, section.rows)
        if section.remark:
            say(textwrap.fill(section.remark, _REMARK_WIDTH) + "\n")


if __name__ == "__main__":
    sys.exit(run(main))

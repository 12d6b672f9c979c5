"""Runs, solves and sweeps as tables, two CSV files and one web page.

Runs that differ only in their seed are summed up together. Failed and unfinished ones are listed.
"""

import sys
from pathlib import Path
from typing import TYPE_CHECKING

from ludometer.errors import InputError
from ludometer.scripts._flags import Parser
from ludometer.scripts._shell import run
from ludometer.terminal import notify, say, show_table

if TYPE_CHECKING:
    from ludometer.analysis.report.contents import Report

_MOST_ROWS = 30
_MOST_TABLES = 16


def main(arguments: list[str]) -> None:
    parser = Parser("report", __doc__)
    parser.add_argument("folders", type=Path, nargs="+", metavar="DIR", help="where the runs are")
    parser.add_output("--out", ".html", "the page here (default: in DIR, or outputs/ for several)")
    parser.add_argument(
        "--popularity",
        type=Path,
        metavar="FILE",
        help="a table of games and a figure of your own, to plot against the skill score",
    )
    parser.add_argument("--sheet", metavar="NAME", help="that file's sheet, if it has several")
    parser.add_argument("--encoding", metavar="NAME", help="its encoding, such as cp1251")
    parser.add_argument("--skip-bad-rows", action="store_true", help="leave out its faulty rows")
    flags = parser.parse_intermixed_args(arguments)
    home = flags.folders[0] if len(flags.folders) == 1 else Path("outputs")
    page = flags.out or home / "report.html"
    if page.suffix.lower() not in (".html", ".htm"):
        raise InputError(f"--out {page} should name a web page, such as report.html.")

    from ludometer.analysis.report.contents import compile_report
    from ludometer.analysis.report.csv_files import csv_paths, write_groups, write_runs
    from ludometer.analysis.report.page import write_report
    from ludometer.analysis.report.popularity_file import read_ratings
    from ludometer.analysis.tables import Source

    runs_file, groups_file = csv_paths(page)
    source = Source(flags.popularity, flags.sheet, flags.encoding, flags.skip_bad_rows)
    report = compile_report(flags.folders, read_ratings(source) if flags.popularity else None)
    write_report(page, report)
    write_runs(runs_file, report.runs, report.groups)
    write_groups(groups_file, report.groups)
    _show(report)
    say(f"Wrote {page}, {runs_file} and {groups_file}")


def _show(report: "Report") -> None:
    from ludometer.analysis.report import tables
    from ludometer.analysis.skill_curve_tables import fits_table

    agents = tables.agents_tables(report.groups)
    sections = [tables.games_table(report.standings), fits_table(report.role_curves)]
    sections += agents[:_MOST_TABLES]
    sections += [tables.popularity_table(report.popularity)] if report.popularity else []
    for section in (*sections, tables.problems_table(report.runs)):
        if section.rows:
            show_table(section.title, section.header, section.rows[:_MOST_ROWS])
        if len(section.rows) > _MOST_ROWS:
            say(f"The page has all {len(section.rows):,} rows.\n")
        if section.rows and section.remark:
            say(f"{section.remark}\n")
    if len(agents) > _MOST_TABLES:
        say(f"The page has the agents of all {len(agents):,} roles.")
    for note in report.popularity.notes if report.popularity else ():
        notify(f"note: {note}")
    say(tables.census(report.runs))


if __name__ == "__main__":
    sys.exit(run(main))

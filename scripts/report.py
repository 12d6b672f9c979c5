"""Runs, solves and sweeps as tables, two CSV files and one web page.

Runs that differ only in their seed are summed up together. Failed and unfinished ones are listed.
"""

import sys
from contextlib import suppress
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from ludometer.cli.flags import Columns, Encoding, Sheet, SkipBadRows, command, output_file, source
from ludometer.cli.shell import run
from ludometer.support.errors import InputError
from ludometer.support.terminal import say

_PAGE = "the page here (default: in DIR, or outputs/ for several)"
_POPULARITY = (
    "a table of games and a figure of your own, to plot against the skill score; the flags below "
    "say how to read it"
)
_PAIR = "a game's row in that table, by number or name; may be repeated"
_AIM = (
    "rank a sweep of `analyse` by what you want, such as seats=45%..55%, length=..40, levels=3.. "
    "or ban_cost.Dragon=..10%; may be repeated"
)
_EXPORT = "also write the charts as PDF and SVG, the tables as LaTeX, and the curves as CSV"
_LINKS = "also make a folder for TensorBoard, in which runs are named by game, group and seed"


def _default_page(folder: Path) -> Path:
    """In the folder of one analysis, report.html is taken."""
    from ludometer.storage.runs import stored_config

    with suppress(InputError):
        if stored_config(folder, "analyse"):
            return folder / "overview.html"
    return folder / "report.html"


@command("ludometer report", __doc__)
def main(
    folders: Annotated[list[Path], Argument(metavar="DIR", help="where the runs are")],
    out: Annotated[Path | None, output_file(".html", _PAGE)] = None,
    aim: Annotated[list[str] | None, Option(metavar="NAME=LOW..HIGH", help=_AIM)] = None,
    export: Annotated[Path | None, Option(metavar="DIR", help=_EXPORT)] = None,
    tensorboard: Annotated[Path | None, Option(metavar="DIR", help=_LINKS)] = None,
    popularity: Annotated[Path | None, Option(metavar="FILE", help=_POPULARITY)] = None,
    pair: Annotated[list[str] | None, Option(metavar="GAME=ROW", help=_PAIR)] = None,
    column: Columns = None,
    sheet: Sheet = None,
    encoding: Encoding = None,
    skip_bad_rows: SkipBadRows = False,
) -> None:
    page = out or _default_page(folders[0] if len(folders) == 1 else Path("outputs"))
    if page.suffix.lower() not in (".html", ".htm"):
        raise InputError(f"--out {page} should name a web page, such as report.html.")

    from ludometer.report.overview.aims import Aim
    from ludometer.report.overview.contents import compile_report
    from ludometer.report.overview.exports import csv_paths, link_lines, write_groups, write_runs
    from ludometer.report.overview.page import write_report
    from ludometer.report.overview.paper import export_report
    from ludometer.report.overview.popularity import read_ratings
    from ludometer.report.overview.tables import show_report

    aims = [Aim.parse(typed) for typed in aim or ()]
    runs_file, groups_file = csv_paths(page)
    table = popularity and source(popularity, sheet, encoding, skip_bad_rows, column)
    report = compile_report(folders, read_ratings(table) if table else None, pair or (), aims)
    write_report(page, report)
    write_runs(runs_file, report.runs, report.groups)
    write_groups(groups_file, report.groups)
    show_report(report)
    say(f"Wrote {page}, {runs_file} and {groups_file}")
    if export:
        export_report(export.expanduser(), report)
        say(f"Wrote the charts, tables and curves in {export}")
    if tensorboard:
        link_lines(tensorboard.expanduser(), report.runs)
        say(f"Watch with: tensorboard --logdir {tensorboard}")


if __name__ == "__main__":
    sys.exit(run(main))

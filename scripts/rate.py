"""Elo ratings from a file of match results.

The file's columns are one of these, under such names or those that --column gives:
  winner, loser                           optionally draw, first
  player_a, player_b, winner              a name, 1-0, H, D or A; optionally player_3 and so on
  player_a, player_b, score_a, score_b    optionally player_3, score_3 and so on
  player_a, player_b, finish_a, finish_b  the same, for places
  player_a, player_b, wins_a, wins_b      optionally draws
  1st, 2nd, 3rd                           and so on
  game, player, place                     or points, or won
"""

import sys
from pathlib import Path
from typing import Annotated

from typer import Option

from ludometer.cli.flags import (
    Columns,
    Encoding,
    Json,
    Sheet,
    SkipBadRows,
    command,
    conclude,
    source,
    table_file,
)
from ludometer.cli.shell import run

_FIRST_MOVER = "also fit the worth of moving first or playing at home, which player_a did"


@command("ludometer rate", __doc__)
def main(
    file: Annotated[Path, table_file("the results")],
    first_mover: Annotated[bool, Option("--first-mover", help=_FIRST_MOVER)] = False,
    json: Json = False,
    column: Columns = None,
    sheet: Sheet = None,
    encoding: Encoding = None,
    skip_bad_rows: SkipBadRows = False,
) -> None:
    from ludometer.measure.ratings import fit_ratings
    from ludometer.records.rating.reading import read_matches
    from ludometer.report.ratings import ratings_document, show_rated_groups

    table = source(file, sheet, encoding, skip_bad_rows, column)
    results = read_matches(table, first_mover=first_mover)
    fit = fit_ratings(results.matches, first_mover=first_mover)
    body = {"read_as": results.read_as, **ratings_document(fit, results.matches)}
    show = None if json else lambda: show_rated_groups(fit, body["records"])
    conclude("rate", body, results.notes + fit.notes, show)


if __name__ == "__main__":
    sys.exit(run(main))

"""Elo ratings from a file of match results.

The file has a pairing a row:  player_a, player_b, wins_a, wins_b  (optionally draws)
or a game a row:               winner, loser  (optionally draw, first)
"""

import sys
from collections import Counter
from typing import TYPE_CHECKING

from ludometer.scripts._flags import Parser, conclude, source
from ludometer.scripts._shell import run
from ludometer.terminal import say, show_table

if TYPE_CHECKING:
    from ludometer.analysis.ratings import Match, Ratings

_RESULTS = ("wins", "draws", "losses")


def main(arguments: list[str]) -> None:
    parser = Parser("rate", __doc__)
    parser.add_table("the results")
    parser.add_argument(
        "--first-mover",
        action="store_true",
        help="also fit the worth of moving first or playing at home, which player_a did",
    )
    parser.add_json()
    flags = parser.parse_args(arguments)

    from ludometer.analysis.ratings import fit_ratings
    from ludometer.analysis.ratings_file import read_matches

    matches, notes = read_matches(source(flags), first_mover=flags.first_mover)
    fit = fit_ratings(matches, first_mover=flags.first_mover)
    records = _records(matches)
    body = {
        "ratings": fit.ratings,
        "first_mover": fit.first_mover,
        "groups": fit.groups,
        "records": {name: {key: records[name, key] for key in _RESULTS} for name in fit.ratings},
    }
    conclude("rate", body, notes + fit.notes, None if flags.json else lambda: _show(fit, records))


def _records(matches: "list[Match]") -> Counter[tuple[str, str]]:
    records: Counter[tuple[str, str]] = Counter()
    for a, b, wins_a, wins_b, draws, _ in matches:
        for name, results in ((a, (wins_a, draws, wins_b)), (b, (wins_b, draws, wins_a))):
            for key, number in zip(_RESULTS, results, strict=True):
                records[name, key] += int(number)
    return records


def _show(fit: "Ratings", records: Counter[tuple[str, str]]) -> None:
    for number, group in enumerate(fit.groups, start=1):
        show_table(
            "Ratings" if len(fit.groups) == 1 else f"Ratings within group {number}",
            ["player", "Elo [95% interval]", *_RESULTS],
            (
                [name, f"{fit.ratings[name]:.0f}", *(f"{records[name, key]:,}" for key in _RESULTS)]
                for name in group
            ),
        )
    if fit.first_mover:
        say(f"Moving first is worth {fit.first_mover:+.0f} Elo.")


if __name__ == "__main__":
    sys.exit(run(main))

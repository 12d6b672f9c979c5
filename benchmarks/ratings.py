"""The time and memory that `ludometer rate` takes as a file of matches grows.

Usage: python benchmarks/ratings.py [MATCHES...]
"""

import csv
import sys
import tempfile
from collections.abc import Iterator
from itertools import chain
from pathlib import Path

import numpy as np

from support.commands import measure

PLAYERS = 2000
HEADERS = {
    "winner, loser": ["match_id", "date", "winner_name", "loser_name"],
    "scores": ["match_id", "date", "home_team", "away_team", "home_score", "away_score"],
    "result": ["match_id", "date", "White", "Black", "Result"],
}


def draw(shape: str, count: int) -> Iterator[list[object]]:
    """Matches between random players, of whom the stronger scores more goals."""
    rng = np.random.default_rng(0)
    strength, home = rng.normal(0, 0.3, PLAYERS), rng.integers(PLAYERS, size=count)
    away = (home + rng.integers(1, PLAYERS, count)) % PLAYERS
    goals = rng.poisson(1.5 * np.exp(strength[np.stack([home, away])]))
    for match, (a, b, x, y) in enumerate(zip(home, away, *goals, strict=True)):
        sides = [f"Player {a}", f"Player {b}"]
        cells = {
            "winner, loser": sides if x >= y else sides[::-1],
            "scores": [*sides, x, y],
            "result": [*sides, "1-0" if x > y else "0-1" if x < y else "1/2-1/2"],
        }
        yield [match, f"2024-{match % 12 + 1:02}-{match % 28 + 1:02}", *cells[shape]]


def main(counts: list[int]) -> None:
    print(f"{'matches':>10}{'shape':>15}{'s of CPU':>10}{'peak MB':>9}")
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "matches.csv")
        for shape, header in HEADERS.items():
            for count in counts:
                # Row by row, since a child's peak memory is never less than its parent's.
                with path.open("w", newline="") as file:
                    csv.writer(file).writerows(chain([header], draw(shape, count)))
                cost = measure("rate", path, "--json")
                seconds, megabytes = cost.cpu_seconds, cost.peak_bytes / 1e6
                print(f"{count:10,}{shape:>15}{seconds:10.1f}{megabytes:9.0f}", flush=True)


if __name__ == "__main__":
    main([int(count) for count in sys.argv[1:]] or [100_000, 1_000_000])

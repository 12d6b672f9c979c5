"""How the time to read and grade a log grows with its length.

Usage: python benchmarks/grading.py [GAMES...]
"""

import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from ludometer.envs.bang.cards import DEPUTY, OUTLAW, ROLE_COUNTS, SHERIFF
from ludometer.records.grading.grades import grade_log
from ludometer.records.grading.reading import read_log
from ludometer.records.grading.simulation import Place, as_bang_rows, as_player_rows
from ludometer.records.tables import Source
from ludometer.storage.files import write_csv

PLAYERS, CHARACTERS = 30, 16


def draw(count: int) -> Iterator[list[Place]]:
    """Games of 4 to 8 players, with seats and characters, which Law or the Outlaws win by luck."""
    rng = np.random.default_rng(0)
    for size in rng.integers(4, 9, count).tolist():
        winners = (SHERIFF, DEPUTY) if rng.random() < 0.4 else (OUTLAW,)
        roles = np.repeat(range(4), ROLE_COUNTS[size]).tolist()
        draws = (rng.permutation(pool)[:size].tolist() for pool in (PLAYERS, size, CHARACTERS))
        yield [
            Place(f"Player {player}", role, seat + 1, f"Character {character}", role in winners)
            for role, player, seat, character in zip(roles, *draws, strict=True)
        ]


def main(counts: list[int]) -> None:
    print(f"{'games':>8}{'a row is':>10}{'read':>8}{'by-size':>9}{'adjusted':>10}  (s of CPU)")
    with tempfile.TemporaryDirectory() as folder:
        for count in counts:
            games = list(draw(count))
            write_csv(Path(folder, "a game"), *as_bang_rows(games))
            write_csv(Path(folder, "a player"), *as_player_rows(games))
            del games
            for path in sorted(Path(folder).iterdir()):
                clock = [time.process_time()]
                log = read_log(Source(path))
                clock.append(time.process_time())
                for model in ("by-size", "adjusted"):
                    grade_log(log, model)
                    clock.append(time.process_time())
                read, by_size, adjusted = np.diff(clock)
                print(f"{count:8,}{path.name:>10}{read:8.2f}{by_size:9.2f}{adjusted:10.2f}")


if __name__ == "__main__":
    main([int(count) for count in sys.argv[1:]] or [10_000, 100_000])

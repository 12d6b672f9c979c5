"""`evolve` and `evolve exhaustive=true` with their defaults, given the kernels and Ur's table."""

import io
import time
from contextlib import redirect_stdout
from tempfile import TemporaryDirectory

from ludometer.scripts.evolve import main

# For each command: its arguments, and those that shrink it to a warm-up.
COMMANDS = {
    "300 generations": ([], ["generations=1", "games=2", "ladder.games=2"]),
    "exhaustive search": (
        ["exhaustive=true"],
        ["search.screen_games=100", "search.leaders=2", "search.race_games=4000"],
    ),
}


def timed(arguments: list[str]) -> str:
    with TemporaryDirectory() as folder, redirect_stdout(io.StringIO()):
        wall, cpu = time.perf_counter(), time.process_time()
        main([*arguments, f"out={folder}"])
        return f"{time.perf_counter() - wall:.0f} s, {time.process_time() - cpu:.0f} s of CPU"


if __name__ == "__main__":
    for name, (arguments, warm_up) in COMMANDS.items():
        timed(arguments + warm_up)
        print(f"{name}: {timed(arguments)}")

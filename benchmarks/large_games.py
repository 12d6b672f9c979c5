"""The whole `solve` command on large games: those that it finishes, and those that it refuses."""

import argparse
import os
import re
import subprocess
import sys
import tempfile
import time
from pathlib import Path

ROOT = Path(__file__).parents[1]
GAMES = {
    "pig-100": ["pig.py:Pig", "goal=100"],
    "pig-102": ["pig.py:Pig", "goal=102"],
    "pig-218": ["pig.py:Pig", "goal=218"],
    "toy-cant-stop": ["cant_stop.py:CantStop", "sides=3", "lengths=[2,3,4,3,2]"],
    "cant-stop": ["cant_stop.py:CantStop"],
    "knucklebones": ["knucklebones.py:Knucklebones"],
    "whist": ["whist.py:Whist"],
    "liars-dice-9": ["liars_dice.py:LiarsDice", "faces=9"],
}


def solve(path: str, *arguments: str) -> str:
    """The command's cost, and what it says of the game's size."""
    with tempfile.TemporaryDirectory() as out, tempfile.TemporaryFile("w+") as printed:
        command = [sys.executable, str(ROOT / "scripts" / "solve.py"), f"out={out}", "game=custom"]
        command += [
            f"game.path={ROOT / 'examples' / path}",
            *(f"+game.args.{a}" for a in arguments),
        ]
        started = time.perf_counter()
        process = subprocess.Popen(command, stdout=printed, stderr=printed)
        _, status, usage = os.wait4(process.pid, 0)
        process.returncode = status
        printed.seek(0)
        said = re.findall(r"^optimal.*|^States: .*|^error: .*", printed.read(), re.I | re.M)
    cost = (
        f"{time.perf_counter() - started:.1f} s, {usage.ru_utime + usage.ru_stime:.1f} CPU seconds "
        f"with its workers, {usage.ru_maxrss * 1024 / 1e9:.2f} GB in its largest process"
    )
    return "\n  ".join([cost, *said])


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--games", nargs="+", choices=GAMES, default=GAMES)
    names = parser.parse_args().games
    solve("pig.py:Pig", "goal=30")  # compiles the kernels
    for name in names:
        print(f"{name}: {solve(*GAMES[name])}", flush=True)

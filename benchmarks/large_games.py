"""The whole `solve` command on large games: those that it finishes, and those that it refuses."""

import argparse
import re
import tempfile
from pathlib import Path

from support.commands import measure

EXAMPLES = Path(__file__).parents[1] / "examples"
GAMES = {
    "pig-100": ["pig.py:Pig", "goal=100"],
    "pig-215": ["pig.py:Pig", "goal=215"],
    "cant-stop": ["cant_stop.py:CantStop"],
    "connect-four": ["connect_four.py:ConnectFour"],
    "court": ["court.py:Court"],
    "guilds": ["guilds.py:Guilds"],
    "knucklebones": ["knucklebones.py:Knucklebones"],
    "whist": ["whist.py:Whist"],
    "liars-dice-9": ["liars_dice.py:LiarsDice", "faces=9"],
}
# It has 100 million states, and takes 8 GB.
ON_REQUEST = {"pig-370": ["pig.py:Pig", "goal=370"]}


def solve(path: str, *arguments: str) -> str:
    """The command's cost, and what it says of the game's size."""
    game = ["game=custom", f"game.path={EXAMPLES / path}", *(f"+game.args.{a}" for a in arguments)]
    with tempfile.TemporaryDirectory() as out:
        cost = measure("solve", *game, f"out={out}", may_fail=True)
    said = re.findall(r"^optimal.*|^States: .*|^error: .*", cost.printed, re.I | re.M)
    spent = (
        f"{cost.seconds:.1f} s, {cost.cpu_seconds:.1f} CPU seconds with its workers, "
        f"{cost.peak_bytes / 1e9:.2f} GB in its largest process"
    )
    return "\n  ".join([spent, *said])


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--games", nargs="+", choices=GAMES | ON_REQUEST, default=GAMES)
    names = parser.parse_args().games
    solve("pig.py:Pig", "goal=50")  # compiles the kernels
    for name in names:
        print(f"{name}: {solve(*(GAMES | ON_REQUEST)[name])}", flush=True)

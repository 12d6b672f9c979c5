"""How much of the gap from random to optimal default training closes, on games not tuned on.

The figures are of each role's response stage. Name games to run only those.
"""

import sys
import time
from pathlib import Path

from ludometer.scripts.train import main as train
from ludometer.storage.documents import RESULT_FILE, RESULT_FORMAT, read_document
from ludometer.support.terminal import show_table

RUNS = Path("outputs/new_games")
EXAMPLES = Path(__file__).parents[1] / "examples"
IN_POINTS = Path(__file__).parent / "games" / "points.py"


def openspiel(name: str, arguments: str) -> list[str]:
    return ["game=openspiel", f"game.id={name}", f"+game.args={arguments}"]


GAMES = {
    "clobber": openspiel("clobber", "{rows:3,columns:4}"),
    "breakthrough": openspiel("breakthrough", "{rows:4,columns:3}"),
    "connect_four": openspiel("connect_four", "{rows:4,columns:4}"),
    "shut_the_box": ["game=custom", f"game.path={IN_POINTS}:ShutTheBox"],
    "solo_pig": ["game=custom", f"game.path={IN_POINTS}:SoloPig"],
    "gym_blackjack": ["game=custom", f"game.path={EXAMPLES}/gym_blackjack.py:GymBlackjack"],
    "chance_box": ["game=custom", f"game.path={EXAMPLES}/chance_box.py:ChanceBox"],
}


def measure(name: str) -> list[list[str]]:
    started = time.process_time()
    train([*GAMES[name], "protocol.keep_selfplay=false", f"out={RUNS / name}"])
    seconds, rows = time.process_time() - started, []
    for role, figures in read_document(RUNS / name / RESULT_FILE, RESULT_FORMAT)["roles"].items():
        levels = [figures[key]["value"] for key in ("random", "vs_optimal", "optimal")]
        floor, agent, ceiling = levels
        if ceiling > floor:
            closed = f"{(agent - floor) / (ceiling - floor):.2%}"
            rows.append([name, role, *(f"{x:.4f}" for x in levels), closed, f"{seconds:.0f}"])
    return rows


if __name__ == "__main__":
    show_table(
        "Mean outcome against optimal play",
        ["game", "role", "random", "agent", "optimal", "gap closed", "CPU s"],
        [row for name in sys.argv[1:] or GAMES for row in measure(name)],
    )

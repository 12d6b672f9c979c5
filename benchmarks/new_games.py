"""How much of the gap from random to optimal default training closes, on games not tuned on."""

import time
from pathlib import Path

from ludometer.results import RESULT_FILE, RESULT_FORMAT, read_document
from ludometer.scripts.train import main as train
from ludometer.terminal import show_table

RUNS = Path("outputs/new_games")
GAMES = {
    "clobber": "{rows:3,columns:4}",
    "breakthrough": "{rows:4,columns:3}",
    "connect_four": "{rows:4,columns:4}",
}


def measure(name: str, arguments: str) -> list[list[str]]:
    started = time.process_time()
    train(["game=openspiel", f"game.id={name}", f"+game.args={arguments}", f"out={RUNS / name}"])
    seconds, rows = time.process_time() - started, []
    for role, figures in read_document(RUNS / name / RESULT_FILE, RESULT_FORMAT)["roles"].items():
        rates = [figures[key]["value"] for key in ("random", "vs_optimal", "optimal")]
        floor, agent, ceiling = rates
        if ceiling > floor:
            closed = (agent - floor) / (ceiling - floor)
            rows.append([name, role, *(f"{x:.2%}" for x in (*rates, closed)), f"{seconds:.0f}"])
    return rows


if __name__ == "__main__":
    show_table(
        "Against optimal play",
        ["game", "role", "random", "agent", "optimal", "gap closed", "CPU s"],
        [row for name, arguments in GAMES.items() for row in measure(name, arguments)],
    )

"""Decisions a second on one core: `Rules` beside the same game as a `Game`, or in OpenSpiel.

Every side builds the mover's observation and its legal actions, picks one at random, steps, and
deals again when a game ends. Then the seconds to compile each game, and to load it afterwards.
"""

import argparse
import os
import random
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import pyspiel

from ludometer import OVER, make_game
from ludometer.envs import make_batch
from ludometer.storage.files import cache_folder
from ludometer.support.terminal import show_table
from support.timing import REPEATS, Work, random_actions, rates

ROOT = Path(__file__).parents[1]
BATCH_SIZE = 1024
RULES = {
    "Can't Stop": "examples/cant_stop.py:CantStop",
    "Yahtzee": "examples/yahtzee.py:Yahtzee",
    "Connect Four": "examples/connect_four.py:ConnectFour",
}
GAMES = {
    "Can't Stop": "tests/support/game_forms/cant_stop.py:CantStop",
    "Yahtzee": "benchmarks/games/yahtzee.py:Yahtzee",
}
# Pig comes first, to load what all games share.
LOADING = """
import sys, time
from ludometer import make_game, prepare
prepare(make_game("custom", path=sys.argv[1]))
start = time.process_time()
game = make_game("custom", path=sys.argv[2])
made = time.process_time()
prepare(game)
print(made - start, time.process_time() - made)
"""


def batched(path: str) -> Work:
    batch = make_batch(make_game("custom", path=f"{ROOT}/{path}"), BATCH_SIZE, seed=0)
    rows, rng = np.arange(BATCH_SIZE), np.random.default_rng(1)

    def one_step() -> int:
        batch.observe(rows, batch.movers)
        batch.step(rows, random_actions(batch.masks, rng)[0])
        batch.reset(np.flatnonzero(batch.movers == OVER))
        return BATCH_SIZE

    return one_step


def open_spiel() -> Work:
    game, rng = pyspiel.load_game("connect_four"), random.Random(0)

    def one_game() -> int:
        state = game.new_initial_state()
        while not state.is_terminal():
            state.observation_tensor()
            state.apply_action(rng.choice(state.legal_actions()))
        return int(state.move_number())

    return one_game


def loading_times(path: str) -> list[float]:
    """To compile, to load, and to check on first use, each in a new process."""
    line = [sys.executable, "-c", LOADING, f"{ROOT}/examples/pig.py:Pig", f"{ROOT}/{path}"]
    # The kernels are the same for every game, and are compiled once for a machine.
    kernels = {"NUMBA_CACHE_DIR": str(cache_folder() / "kernels")}
    with tempfile.TemporaryDirectory() as empty:
        variables = kernels | os.environ | {"LUDOMETER_CACHE": empty}
        cold, warm = (subprocess.check_output(line, env=variables).split() for _ in range(2))
    return [float(cold[0]), *map(float, warm)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", type=float, default=0.5, help="per timing")
    seconds = parser.parse_args().seconds

    rows = []
    for name, path in RULES.items():
        peer, work = (
            ("Game", batched(GAMES[name])) if name in GAMES else ("OpenSpiel", open_spiel())
        )
        ours, theirs = rates({"Rules": batched(path), peer: work}, seconds).values()
        rows.append([name, f"{ours:,.0f}", peer, f"{theirs:,.0f}", f"{ours / theirs:.1f}×"])
    show_table(
        f"Decisions a second, as the median of {REPEATS} timings",
        ["game", "Rules", "beside", "decisions/s", "ratio"],
        rows,
    )
    show_table(
        "CPU seconds (targets: 15 to compile, 1 to load)",
        ["game", "compile", "load", "check"],
        [[name, *(f"{s:.2f}" for s in loading_times(path))] for name, path in RULES.items()],
    )


if __name__ == "__main__":
    main()

"""Which of OpenSpiel's games load, pass the checks on their rules, and play a random game.

Each is tried in a process of its own, as a fault in OpenSpiel's C++ can end or hang that process.
"""

import multiprocessing
import os
import signal
import sys
from collections import defaultdict

import numpy as np
import pyspiel

from ludometer import InputError, make_game
from ludometer.batch import Batch
from ludometer.envs.engines.loop import LoopEngine
from ludometer.envs.validation.checks import check_rules
from ludometer.playout import play_out
from ludometer.policy import sample

SECONDS_EACH = 300
PLAYS = "plays"


def play(name: str) -> None:
    game, rng = make_game("openspiel", id=name), np.random.default_rng(0)
    check_rules(game)
    batch = Batch(LoopEngine(game), 1, rng)

    def at_random(rows: np.ndarray) -> np.ndarray:
        batch.observe(rows, batch.movers[rows])
        return sample(batch.masks / batch.masks.sum(), rng)

    play_out(batch, at_random)
    batch.scaled_outcomes(np.arange(1))


def verdict(name: str) -> str:
    context = multiprocessing.get_context("fork")
    answers = context.SimpleQueue()

    def attempt() -> None:
        signal.alarm(SECONDS_EACH)
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stderr.fileno())
        try:
            play(name)
            answers.put(PLAYS)
        except InputError as error:
            answers.put(str(error).replace(name, "it")[:500])

    process = context.Process(target=attempt)
    process.start()
    process.join()
    return f"it ended the process ({process.exitcode})" if answers.empty() else answers.get()


if __name__ == "__main__":
    games = defaultdict(list)
    for name in sys.argv[1:] or sorted(pyspiel.registered_names()):
        games[verdict(name)].append(name)
    for reason, names in games.items():
        print(f"{len(names)}: {', '.join(names)}\n    {reason}")

"""Decisions a second on one core: batched Bang! beside PettingZoo's tic-tac-toe.

Both sides build the mover's observation and mask, pick a random legal action, step, and deal
again when a game ends. Bang!'s forced moves are played and timed, but neither observed nor counted.
"""

import argparse
import time
from collections.abc import Callable
from statistics import median

import numpy as np
from pettingzoo.classic import tictactoe_v3

from ludometer.agents.bang.scripted import load_scripted
from ludometer.envs import make_batch
from ludometer.envs.bang.game import Bang
from ludometer.game import OVER
from ludometer.policy import choose
from ludometer.support.terminal import show_table

BATCH_SIZE = 1024
REPEATS = 5
TARGET_RATIO = 50

# Does a little work, and returns how many decisions that was.
Work = Callable[[], int]


def tic_tac_toe() -> Work:
    env, rng = tictactoe_v3.env(), np.random.default_rng(0)

    def one_game() -> int:
        env.reset()
        decisions = 0
        for _ in env.agent_iter():
            observation, _, is_over, _, _ = env.last()
            legal = np.flatnonzero(observation["action_mask"])
            env.step(None if is_over else legal[rng.integers(len(legal))])
            decisions += not is_over
        return decisions

    return one_game


def bang(players: int, scripted: bool) -> Work:
    game, rng = Bang(players=players), np.random.default_rng(0)
    batch, rows = make_batch(game, BATCH_SIZE, seed=0), np.arange(BATCH_SIZE)
    policy = load_scripted(game, "scripted") if scripted else None

    def one_step() -> int:
        owners, legal = np.divmod(np.flatnonzero(batch.masks), game.num_actions)
        counts = np.bincount(owners)
        choosing = np.flatnonzero(counts > 1)
        if policy:
            actions = choose(policy, batch.decisions(rows), rng)
        else:
            batch.observe(choosing, batch.movers[choosing])
            picks = (rng.random(BATCH_SIZE) * counts).astype(np.int64)
            actions = legal[counts.cumsum() - counts + picks]
        batch.step(rows, actions)
        batch.reset(np.flatnonzero(batch.movers == OVER))
        return len(choosing)

    return one_step


def rate(work: Work, seconds: float) -> float:
    """Decisions per second of this process's CPU time."""
    start, decisions = time.process_time(), 0
    while (spent := time.process_time() - start) < seconds:
        decisions += work()
    return decisions / spent


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", type=float, default=0.5, help="per timing")
    seconds = parser.parse_args().seconds

    contenders = {"PettingZoo tic-tac-toe": tic_tac_toe()}
    contenders |= {f"Bang!, {n} players": bang(n, scripted=False) for n in (4, 5, 8)}
    contenders["Bang!, 5 scripted players"] = bang(5, scripted=True)
    for work in contenders.values():
        work()  # compiles
    # In rotation, so that a busy spell on the machine slows all alike.
    timings = [[rate(work, seconds) for work in contenders.values()] for _ in range(REPEATS)]
    rates = [median(column) for column in zip(*timings, strict=True)]
    show_table(
        f"Median of {REPEATS} timings (target: {TARGET_RATIO}× with random players)",
        ["environment", "decisions/s", "ratio"],
        [[n, f"{r:,.0f}", f"{r / rates[0]:.0f}×"] for n, r in zip(contenders, rates, strict=True)],
    )


if __name__ == "__main__":
    main()

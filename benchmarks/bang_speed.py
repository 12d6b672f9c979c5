"""Decisions a second on one core: batched Bang! beside PettingZoo's tic-tac-toe.

Both sides build the mover's observation and mask, pick a random legal action, step, and deal
again when a game ends. Bang!'s forced moves are played and timed, but neither observed nor counted.
"""

import argparse

import numpy as np
from pettingzoo.classic import tictactoe_v3

from ludometer.agents.bang.scripted import load_scripted
from ludometer.envs import make_batch
from ludometer.envs.bang.game import Bang
from ludometer.game import OVER
from ludometer.policy import choose
from ludometer.support.terminal import show_table
from support.timing import REPEATS, Work, random_actions, rates

BATCH_SIZE = 1024
TARGET_RATIO = 50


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
        actions, counts = random_actions(batch.masks, rng)
        choosing = np.flatnonzero(counts > 1)
        if policy:
            actions = choose(policy, batch.decisions(rows), rng)
        else:
            batch.observe(choosing, batch.movers[choosing])
        batch.step(rows, actions)
        batch.reset(np.flatnonzero(batch.movers == OVER))
        return len(choosing)

    return one_step


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", type=float, default=0.5, help="per timing")
    seconds = parser.parse_args().seconds

    contenders = {"PettingZoo tic-tac-toe": tic_tac_toe()}
    contenders |= {f"Bang!, {n} players": bang(n, scripted=False) for n in (4, 5, 8)}
    contenders["Bang!, 5 scripted players"] = bang(5, scripted=True)
    found = rates(contenders, seconds)
    peer = found["PettingZoo tic-tac-toe"]
    show_table(
        f"Median of {REPEATS} timings (target: {TARGET_RATIO}× with random players)",
        ["environment", "decisions/s", "ratio"],
        [[n, f"{r:,.0f}", f"{r / peer:.0f}×"] for n, r in found.items()],
    )


if __name__ == "__main__":
    main()

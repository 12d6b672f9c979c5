"""Ur's games and batched environment beside the `royalur` package, per second of CPU time.

A decision is a move of a piece. Passes are played but not counted, as `royalur` makes them itself.
The contenders take turns, and each one's median round is shown, so a busy machine treats all alike.
"""

import random
from statistics import median
from time import process_time

import numpy as np
import royalur

from ludometer import OVER, make_game
from ludometer.agents.policies.players import as_policy
from ludometer.envs import make_batch
from ludometer.envs.prepared import prepare
from ludometer.envs.ur.rules import PASS
from ludometer.measure.matches import play
from ludometer.policy import random_policy, sample
from ludometer.support.terminal import show_table

GAME = make_game("ur")
CHAMPION = "hit+safe+extra+bear+frank+donkey"
ROUNDS = 5
BATCH_SIZE, BATCH_STEPS = 4096, 300


def peer_rates(games: int) -> tuple[float, float]:
    """Random games a second, and decisions a second."""
    decisions, started = 0, process_time()
    for _ in range(games):
        game = royalur.Game.create_finkel()
        while not game.is_finished():
            if game.is_waiting_for_roll():
                game.roll_dice()
            else:
                game.make_move(random.choice(game.find_available_moves()))
                decisions += 1
    seconds = process_time() - started
    return games / seconds, decisions / seconds


def game_rate(policy: str, games: int) -> float:
    lineup, started = [as_policy(GAME, policy)] * 2, process_time()
    play(prepare(GAME), lineup, games, np.random.default_rng(0))
    return games / (process_time() - started)


def batch_rate() -> float:
    """Decisions a second, with observations, masks and resets. The policy's time is left out."""
    batch, rows = make_batch(GAME, BATCH_SIZE, seed=0), np.arange(BATCH_SIZE)
    rng, decided, seconds = np.random.default_rng(1), 0, 0.0
    for _ in range(BATCH_STEPS):
        actions = sample(random_policy(batch.decisions(rows)), rng)
        decided += int(np.count_nonzero(actions != PASS))
        started = process_time()
        decisions = batch.decisions(rows)
        assert len(decisions.observations) == len(decisions.masks)
        batch.step(rows, actions)
        batch.reset(np.flatnonzero(batch.movers == OVER))
        seconds += process_time() - started
    return decided / seconds


def main() -> None:
    rounds = [
        (*peer_rates(60), game_rate("random", 100_000), batch_rate(), game_rate(CHAMPION, 20_000))
        for _ in range(ROUNDS)
    ]
    peer_games, peer_decisions, games, decisions, filters = map(median, zip(*rounds, strict=True))

    def beside(ours: float, peer: float) -> tuple[str, ...]:
        return f"{ours:,.0f}", f"{peer:,.0f}", f"{ours / peer:,.0f}"

    rows = [
        ("random games", *beside(games, peer_games)),
        ("batched decisions", *beside(decisions, peer_decisions)),
        (f"games of {CHAMPION}", f"{filters:,.0f}", "", ""),
    ]
    show_table("Per second, on one core", ("", "ludometer", "royalur", "ratio"), rows)


if __name__ == "__main__":
    main()

"""CPU seconds to a stated regret at blackjack: ludometer's learners beside stock SB3's.

Both learn the same game at their own defaults, on one thread, and their regret is exact. Imports
are left out. Ludometer's time includes its curve and its files, while SB3's stops for each check.
"""

import tempfile
import time
from contextlib import suppress
from math import inf
from statistics import median

import torch
from stable_baselines3 import DQN, PPO
from stable_baselines3.common.callbacks import BaseCallback

import ludometer
import ludometer.envs
from ludometer.support.terminal import show_table

# A random player's is 0.235.
REGRET = 0.005
SEEDS = (0, 1, 2)
# DQN explores for the first tenth of these.
STOCK_STEPS = 100_000
# PPO updates once in this many steps.
CHECK_EVERY = 2048

BLACKJACK = ludometer.prepare("blackjack")


class Stopwatch(BaseCallback):
    """Stops the training at the target. `seconds` stays infinite if that is never reached."""

    def __init__(self) -> None:
        super().__init__()
        self.seconds, self._started = inf, time.process_time()

    def _on_step(self) -> bool:
        if self.num_timesteps % CHECK_EVERY != 1:
            return True
        paused = time.process_time()
        if ludometer.evaluate(BLACKJACK, self.model).roles["player"]["regret"].value <= REGRET:
            self.seconds = paused - self._started
        self._started += time.process_time() - paused
        return self.seconds == inf


def stock_seconds(algorithm: type[PPO] | type[DQN], seed: int) -> float:
    model = algorithm("MlpPolicy", "ludometer/Blackjack-v0", seed=seed, device="cpu")
    model.learn(STOCK_STEPS, callback=(stopwatch := Stopwatch()))
    return stopwatch.seconds


class ReachedError(Exception):
    """A callback stops a run by raising."""


def our_seconds(agent: str, seed: int) -> float:
    def stop_at_target(point: dict) -> None:
        if point["regret"] <= REGRET:
            raise ReachedError

    with tempfile.TemporaryDirectory() as out:
        started = time.process_time()
        with suppress(ReachedError):
            ludometer.train(BLACKJACK, agent, seed=seed, out=out, callback=stop_at_target)
            return inf
        return time.process_time() - started


def summary(seconds: list[float]) -> str:
    each = ", ".join("never" if one == inf else f"{one:.1f}" for one in seconds)
    return f"{median(seconds):.1f} ({each})"


if __name__ == "__main__":
    torch.set_num_threads(1)
    our_seconds("ppo", 0)  # loads the kernels, and PyTorch's optimisers for both
    rows = [
        [
            agent,
            summary([our_seconds(agent, seed) for seed in SEEDS]),
            summary([stock_seconds(algorithm, seed) for seed in SEEDS]),
        ]
        for agent, algorithm in (("ppo", PPO), ("dqn", DQN))
    ]
    title = f"CPU seconds to a regret of {REGRET}: the median, and each seed's"
    show_table(title, ["", "ludometer", "stock SB3"], rows)

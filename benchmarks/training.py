"""Training steps a second on blackjack: ludometer's learners beside stock SB3 on a plain env."""

import time
from typing import Any

import gymnasium
import hydra
import torch
from omegaconf import OmegaConf
from stable_baselines3 import DQN, PPO

from ludometer.agents.config import TrainSettings
from ludometer.agents.stages import Stage, StageRun
from ludometer.scripts._jobs import parse

STOCK_STEPS = 8192


def stock_rate(algorithm: type[PPO] | type[DQN]) -> float:
    """Default settings on Gymnasium's own blackjack, so that our adapter cannot slow it."""
    env = gymnasium.wrappers.FlattenObservation(gymnasium.make("Blackjack-v1"))
    model = algorithm("MlpPolicy", env, seed=0, device="cpu")
    started = time.process_time()
    model.learn(STOCK_STEPS)
    return model.num_timesteps / (time.process_time() - started)


def our_rate(agent: str) -> float:
    """A whole default run's learning, without its curves."""
    with hydra.initialize_config_module("ludometer.conf", version_base="1.3"):
        values: Any = OmegaConf.to_container(hydra.compose("train", [f"agent={agent}"]))
    del values["out"]
    game, settings = parse(values, TrainSettings)
    run = StageRun(game, settings, Stage("benchmark", settings.steps, (0,), {}))
    run.iterate()  # loads the kernels
    started = time.process_time()
    while run.done < run.iterations:
        run.iterate()
    return (run.iterations - 1) * run.steps_each / (time.process_time() - started)


if __name__ == "__main__":
    torch.set_num_threads(1)
    for name, algorithm in (("ppo", PPO), ("dqn", DQN)):
        stock, ours = stock_rate(algorithm), our_rate(name)
        print(f"{name}: {ours:,.0f} steps/s, stock {stock:,.0f}: {ours / stock:.0f} times")

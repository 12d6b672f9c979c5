"""Training steps a second on blackjack: ludometer's learners beside stock SB3 on a plain env."""

import time
from typing import Any

import gymnasium
import torch
from omegaconf import OmegaConf
from stable_baselines3 import DQN, PPO

from ludometer.agents.training.plan import plan
from ludometer.agents.training.settings import TrainSettings
from ludometer.agents.training.stage import StageRun
from ludometer.api.job import parse
from ludometer.conf import default_config
from ludometer.policy import random_policy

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
    values: Any = OmegaConf.to_container(default_config("train", [f"agent={agent}"]))
    del values["out"]
    prepared, settings = parse(values, TrainSettings)
    (stage,) = plan(prepared.game, settings)
    run = StageRun(prepared.engine, settings, stage, {0: random_policy})
    run.iterate()  # loads the kernels
    started = time.process_time()
    while run.done < stage.iterations:
        run.iterate()
    return (stage.iterations - 1) * stage.steps_each / (time.process_time() - started)


if __name__ == "__main__":
    torch.set_num_threads(1)
    for name, algorithm in (("ppo", PPO), ("dqn", DQN)):
        stock, ours = stock_rate(algorithm), our_rate(name)
        print(f"{name}: {ours:,.0f} steps/s, stock {stock:,.0f}: {ours / stock:.0f} times")

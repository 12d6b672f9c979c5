"""How an estimate's runs are trained, and for how long."""

import time
from dataclasses import replace
from math import ceil, floor, log2, sqrt
from typing import Any

from ludometer.agents.training.plan import Stage, plan
from ludometer.agents.training.settings import TrainSettings
from ludometer.agents.training.stage import StageRun
from ludometer.conf import read_config
from ludometer.engine import Engine
from ludometer.game import Game
from ludometer.policy import Policy
from ludometer.support.settings import Settings, Share

_CUTS_PER_HALVING = 4
_TRIAL_SECONDS, _TRIAL_ITERATIONS = 1.5, 64


class Allowance(Settings):
    count: int
    seconds: float

    def affordable(self, cost: float) -> float:
        """Cuts come in steps, so that the noise of a trial seldom changes the plan."""
        if self.count * cost <= self.seconds:
            return self.count
        cuts = floor(_CUTS_PER_HALVING * log2(self.seconds / cost / self.count))
        share: float = 2 ** (cuts / _CUTS_PER_HALVING)
        return self.count * share


class Recipe(Settings):
    """The files in conf/estimate/ say what each one means."""

    agent: dict[str, Any]
    random_starts: Share
    fewest_iterations: int
    fewest_envs: int
    later_lr_scale: float
    run: Allowance

    def self_play(
        self, game: Game, steps: float, seed: int, *, carries_on: bool = False
    ) -> tuple[TrainSettings, Stage]:
        training, lr_scale = self._training(steps, seed), self.later_lr_scale if carries_on else 1
        return training, replace(plan(game, training)[0], lr_scale=lr_scale)

    def _training(self, steps: float, seed: int) -> TrainSettings:
        """For a stage of this length. Smaller iterations are noisier, and get a lower rate."""
        agent, usual = read_config(f"agent/{self.agent['name']}") | self.agent, read_config("train")
        wanted = int(steps / self.fewest_iterations / agent["n_steps"])
        envs = min(max(wanted, self.fewest_envs), agent["envs"])
        agent |= {
            "envs": envs,
            "batch_size": min(agent["batch_size"], envs * agent["n_steps"] // 2),
            "lr": agent["lr"] * sqrt(envs / agent["envs"]),
        }
        # Noise would shift the equilibrium.
        protocol = usual["protocol"] | {"noise": 0, "random_starts": self.random_starts}
        own = {"agent": agent, "protocol": protocol, "steps": max(ceil(steps), 1), "seed": seed}
        del usual["defaults"]
        return TrainSettings(**usual | own | {"device": "cpu", "checkpoint_seconds": 30})

    def trial(self, engine: Engine, effort: float) -> tuple[float, Policy]:
        """The CPU seconds of a step, and a player that is as slow as a trained one."""
        recipe = self.model_copy(update={"random_starts": 0})
        run = StageRun(engine, *recipe.self_play(engine.game, self.run.count, seed=0), {})
        run.iterate()  # loads the kernels, and learns how many games to deal
        started, seconds = time.process_time(), _TRIAL_SECONDS * min(sqrt(effort), 1)
        run.iterate()
        while run.done < _TRIAL_ITERATIONS and time.process_time() - started < seconds:
            run.iterate()
        return (time.process_time() - started) / (run.steps - run.stage.steps_each), run.policy

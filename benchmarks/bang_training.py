"""The speed of Bang!'s default self-play, beside that of release 2210310.

Usage: python benchmarks/bang_training.py [OVERRIDE ...]. The overrides are for today's code alone.
The release is installed from this checkout's history, into outputs/.
"""

import subprocess
import sys
import time
from statistics import median
from typing import Any

from omegaconf import OmegaConf

from ludometer import load_policy
from ludometer.agents.training.machine import take_machine
from ludometer.agents.training.plan import plan
from ludometer.agents.training.settings import TrainSettings
from ludometer.agents.training.stage import StageRun
from ludometer.api.job import parse
from ludometer.conf import default_config
from ludometer.support.terminal import show_table
from support.release import release_environment

ROUNDS, SECONDS = 3, 15

# Each of the release's steps is one of its learner's choices.
RELEASE = f"""
import time, hydra, torch
from omegaconf import OmegaConf
from ludometer import load_policy
from ludometer.agents.config import TrainSettings
from ludometer.agents.stages import Stage, StageRun
from ludometer.scripts._jobs import parse

with hydra.initialize_config_module("ludometer.conf", version_base="1.3"):
    values = OmegaConf.to_container(hydra.compose("train", ["game=bang"]))
del values["out"]
game, settings = parse(values, TrainSettings)
torch.set_num_threads(settings.threads)
guest, pool = load_policy(game, "scripted"), settings.protocol.pool
stage = Stage("selfplay", 10**9, (0, 1, 2, 3, 4), {{}}, pool=pool, guest=guest)
run = StageRun(game, settings, stage)
run.iterate()
started = time.perf_counter()
while time.perf_counter() - started < {SECONDS}:
    run.iterate()
print((run.done - 1) * run.steps_each / (time.perf_counter() - started))
"""


def released_rate() -> float:
    environment = release_environment()
    return float(subprocess.check_output([sys.executable, "-P", "-c", RELEASE], env=environment))


def our_rates(overrides: list[str]) -> tuple[float, float]:
    """Steps a second, which are any player's moves, and the learner's own choices a second."""
    values: Any = OmegaConf.to_container(default_config("train", ["game=bang", *overrides]))
    del values["out"]
    prepared, settings = parse(values, TrainSettings)
    take_machine(prepared.engine, settings, stages := plan(prepared.game, settings))
    selfplay = next(stage for stage in stages if stage.kind == "selfplay")
    run = StageRun(prepared.engine, settings, selfplay, {}, load_policy(prepared, "scripted"))
    run.iterate()  # loads the kernels
    started, choices = time.perf_counter(), 0.0
    while (seconds := time.perf_counter() - started) < SECONDS:
        choices += run.iterate()["choices"]
    return (run.done - 1) * selfplay.steps_each / seconds, choices / seconds


def main(overrides: list[str]) -> None:
    # By turns, so that a change in the machine's speed falls on both.
    rounds = [(released_rate(), *our_rates(overrides)) for _ in range(ROUNDS)]
    rates = [median(column) for column in zip(*rounds, strict=True)]
    names = ("release: steps, all of them choices", "today: steps", "today: the learner's choices")
    rows = [[n, f"{r:,.0f}", f"{r / rates[0]:.2f}"] for n, r in zip(names, rates, strict=True)]
    show_table(f"Median of {ROUNDS} rounds", ["", "a second", "times the release"], rows)


if __name__ == "__main__":
    main(sys.argv[1:])

"""Train, resume and reload every learner on CUDA, and time each beside this machine's CPU.

It prints a table in Markdown, and exits with 1 if any learner fails. The tests run the same
functions on a stand-in for a GPU.
"""

import argparse
import io
import sys
import time
import traceback
from collections.abc import Iterator
from contextlib import redirect_stderr
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import torch

import ludometer
from ludometer.agents.learners.state import save_weights
from ludometer.agents.policies.devices import pick_device, training_on, weight_count
from ludometer.agents.policies.players import as_policy
from ludometer.agents.policies.threads import torch_threads
from ludometer.agents.training.checkpoints import Checkpoint
from ludometer.agents.training.plan import plan
from ludometer.agents.training.stage import StageRun
from ludometer.api.train import training_settings
from ludometer.batch import Batch
from ludometer.conf import read_config
from ludometer.envs.prepared import PreparedGame
from ludometer.game import OVER
from ludometer.policy import probabilities
from ludometer.support.arrays import Snapshot
from ludometer.support.errors import InputError
from ludometer.support.resources import cpu_share
from ludometer.support.terminal import notify

EXAMPLES = Path(__file__).parents[2] / "examples"
# For the checks: iterations of 256 steps, and a stage of four.
BRIEF = {"agent.envs": 64, "agent.n_steps": 4, "steps": 1024, "protocol.selfplay_scale": 1}
SMALL = {"agent.batch_size": 64, "agent.hidden": [16]}


@dataclass(frozen=True)
class Case:
    """A learner, which is timed with its `args`, and checked with `small` settings besides."""

    agent: str
    args: dict[str, Any] = field(default_factory=dict)
    small: dict[str, Any] = field(default_factory=SMALL.copy)
    game: str = "blackjack2"
    is_checked: bool = True


WHOLE = {"whole_games": True}
# The preset's own moves and minibatches, in an iteration that a CPU gets through in seconds.
BANG = read_config("preset/bang_gpu")["agent"] | {"n_steps": 16, "parts": 2}

CASES = {
    "PPO": Case("ppo", small=SMALL | {"protocol.pool": 1}),
    "PPO, whole games": Case("ppo", WHOLE),
    "PPO, central critic": Case("ppo", WHOLE | {"critic": "central", "draws": 4, "parts": 2}),
    "PPO, magnet": Case("ppo", WHOLE | {"magnet": 0.05}),
    "PPO, SOAP": Case("ppo", {"optimizer": "soap"}),
    "DQN": Case("dqn", small=SMALL | {"agent.buffer_size": 700, "agent.lookahead": 2}),
    "TD": Case("td"),
    "TD, bfloat16": Case("td", {"bfloat16": True}),
    "search": Case("search"),
    "own_learner.py": Case(f"{EXAMPLES}/own_learner.py:Reinforce", small={}),
    "recurrent_learner.py": Case(f"{EXAMPLES}/recurrent_learner.py:Recurrent", small={}),
    "expert_iteration.py": Case(f"{EXAMPLES}/expert_iteration.py:ExpertIteration", small={}),
    "bang_gpu": Case("ppo", BANG, SMALL | {"protocol.imitation_scale": 0.25}, "bang"),
    # These show the size of network from which a GPU pays.
    **{
        f"PPO, {width} wide": Case("ppo", {"hidden": [width, width]}, is_checked=False)
        for width in (256, 512, 1024)
    },
}


class CheckFailedError(Exception):
    pass


def check_resuming(case: Case, folder: Path) -> None:
    """Stopped halfway, a stage must end as an unbroken one does. It must change device too."""

    def carry_on(device: str, iterations: int, is_new: bool = False) -> Snapshot:
        run = new_stage(case, device, cpu_share(), **brief(case))
        with training_on(pick_device(device, int)):
            if not is_new:
                run.restore(Checkpoint.load(folder).current)
            for _ in range(iterations):
                run.iterate()
        Checkpoint(current=run.snapshot()).save(folder)
        return save_weights(run.learner)

    whole, half = carry_on("cuda", 4, is_new=True), carry_on("cuda", 2, is_new=True)
    if are_equal(whole, half) or not all(np.isfinite(w).all() for w in whole.values()):
        raise CheckFailedError("it does not learn")
    if not are_equal(whole, carry_on("cuda", 2)):
        raise CheckFailedError("the resumed stage ends with other weights")
    carry_on("cpu", 1, is_new=True)
    carry_on("cuda", 1)
    carry_on("cpu", 1)


def check_training(case: Case, folder: Path) -> None:
    """`train` must get through every stage, and its policy play alike on either device."""
    prepared = prepare(case.game)
    measuring = {"games": 4, "curve": {"points": 1, "games": 4}}
    settings = brief(case) | measuring | {"steps": 256, "protocol.response_scale": 1}
    ludometer.train(prepared, case.agent, out=folder, device="cuda", **settings)
    require_same_play(prepared, f"{folder}:{case.agent}" if ":" in case.agent else str(folder))


def require_same_play(prepared: PreparedGame, policy: str) -> None:
    answers = []
    for device in ("cuda", "cpu"):
        batch = Batch(prepared.engine, 256, np.random.default_rng(0))
        decisions = batch.decisions(np.flatnonzero(batch.movers != OVER))
        answers.append(probabilities(as_policy(prepared, policy, device=device), decisions))
    # Rounding may tip a greedy policy's near ties.
    if np.abs(answers[0] - answers[1]).sum(axis=1).mean() > 0.05:
        raise CheckFailedError("the saved policy plays otherwise on the CPU")


def brief(case: Case) -> dict[str, Any]:
    small = BRIEF | case.small
    return small | {"args": {k: v for k, v in case.args.items() if f"agent.{k}" not in small}}


def are_equal(one: Snapshot, other: Snapshot) -> bool:
    return all(np.array_equal(weights, other[name]) for name, weights in one.items())


@cache
def prepare(game: str) -> PreparedGame:
    return ludometer.prepare(game)


def new_stage(
    case: Case, device: str, threads: int, kind: str = "selfplay", **changes: Any
) -> StageRun:
    prepared, changes = prepare(case.game), {"args": case.args} | changes
    settings = training_settings(prepared, case.agent, device=device, threads=threads, **changes)
    stage = next(stage for stage in plan(prepared.game, settings) if stage.kind == kind)
    teacher = as_policy(prepared, "scripted") if settings.protocol.imitation_scale else None
    return StageRun(prepared.engine, settings, stage, {}, teacher)


def speed(case: Case, device: str, threads: int, seconds: float) -> float:
    """Steps a second by the clock, after an iteration to warm up."""

    def iterate() -> float:
        run.done = 1  # so that the stage never ends, nor has its first iteration's audit
        run.iterate()
        torch.cuda.synchronize()
        return time.perf_counter()

    with torch_threads(threads), training_on(pick_device(device, int)):
        run = new_stage(case, device, threads)
        times = [iterate(), iterate()]
        while times[-1] - times[0] < seconds:
            times.append(iterate())
    return run.stage.steps_each * (len(times) - 1) / (times[-1] - times[0])


def row(name: str, case: Case, seconds: float) -> list[str]:
    """A learner's line of the table. Each device has the better of `threads=1` and all."""
    for check in (check_resuming, check_training) * case.is_checked:
        with TemporaryDirectory() as folder, redirect_stderr(io.StringIO()):
            check(case, Path(folder))
    threads = {1, cpu_share()}
    cpu, gpu = (max(speed(case, on, n, seconds) for n in threads) for on in ("cpu", "cuda"))
    weights = weight_count(new_stage(case, "cpu", 1).learner.network)
    figures = (f"{weights:,}", f"{cpu:,.0f}", f"{gpu:,.0f}", f"{gpu / cpu:.1f}×")
    return [name, "passed" if case.is_checked else "-", *figures]


def table(cases: dict[str, Case], seconds: float) -> Iterator[list[str]]:
    """Its lines, as they are found. One learner's failure does not stop the rest."""
    yield ["Learner", "Checks", "Weights", "CPU, steps/s", "GPU, steps/s", "GPU / CPU"]
    yield ["---"] * 2 + ["---:"] * 4
    for name, case in cases.items():
        try:
            yield row(name, case, seconds)
        except Exception:  # noqa: BLE001
            notify(*traceback.format_exc().splitlines())
            yield [name, "FAILED", *"----"]


def main(arguments: list[str]) -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", type=float, default=1, help="per timing")
    parser.add_argument("--only", action="append", choices=CASES, help="a learner; repeat for more")
    flags, start = parser.parse_args(arguments), time.perf_counter()
    try:
        gpu = torch.cuda.get_device_name(pick_device("cuda", int))
    except InputError:
        parser.exit(2, f"error: PyTorch {torch.__version__} finds no CUDA GPU that it can use.\n")
    failed = False
    for cells in table({name: CASES[name] for name in flags.only or CASES}, flags.seconds):
        print(f"| {' | '.join(cells)} |", flush=True)
        failed |= "FAILED" in cells
    print(
        f"\nFrom `make gpu-check` on {gpu} and {cpu_share()} CPUs, with PyTorch "
        f"{torch.__version__}. It took {time.perf_counter() - start:.0f} seconds."
    )
    return int(failed)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))

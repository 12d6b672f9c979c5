"""Remake the stored curves of the shipped learners on the suite: `make suite-baselines`.

Name learners to remake only those. The runs go in outputs/, and a job that was stopped carries on.
"""

import os
import platform
import re
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

from ludometer.cli.main import main as ludometer
from ludometer.envs.suite.game import suite
from ludometer.measure.runs import find_runs
from ludometer.measure.trials import (
    BASELINES_FILE,
    Baseline,
    Baselines,
    stored_baselines,
    trials_of,
)
from ludometer.report.overview.groups import gather
from ludometer.storage.files import write_text
from ludometer.support.errors import InputError

LEARNERS = ("ppo", "dqn", "td", "search")


def commit() -> str:
    """COMMIT names it where the sources are an archive, with no repository."""
    describe = ["git", "describe", "--always", "--dirty"]
    return os.environ.get("COMMIT") or subprocess.check_output(describe, text=True).strip()


def cpu() -> str:
    with suppress(OSError, IndexError):
        return re.findall(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())[0]
    return platform.processor()


def baseline(learner: str) -> Baseline:
    folder = Path("outputs", "suite-baselines", commit(), learner)
    if ludometer(["train", "+sweep=suite", f"agent={learner}", "device=cpu", f"out={folder}"]):
        sys.exit(f"The sweep of {learner} failed, so nothing is stored.")
    runs = [run for run in find_runs([folder]) if run.status == "finished"]
    games = gather(sorted(runs, key=lambda run: run.name), lambda run: run.settings["game.id"])
    return Baseline(
        commit=commit(),
        versions=runs[0].result["versions"],
        cpu=cpu(),
        seeds=sorted({run.settings["seed"] for run in runs}),
        games={game: trials_of(own) for game, own in games.items()},
    )


def store(learner: str, made: Baseline) -> None:
    """Beside the other learners', unless those are of another version of the suite."""
    version, learners = suite()["version"], {}
    with suppress(InputError):
        if (held := stored_baselines()).suite_version == version:
            learners = held.learners
    text = Baselines(suite_version=version, learners=learners | {learner: made}).model_dump_json()
    text = re.sub(r"-?\d+\.\d+(e-?\d+)?(?=[],])", lambda number: f"{float(number[0]):.8g}", text)
    write_text(BASELINES_FILE, re.sub(r'(?=("\w+":\{))', "\n", text) + "\n", ours=True)


if __name__ == "__main__":
    for name in sys.argv[1:] or LEARNERS:
        store(name, baseline(name))

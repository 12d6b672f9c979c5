"""Running commands as a user would, and reading what they leave."""

import csv
import json
import sys

from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

from ludometer.cli.main import main
from support.games import ROOT

# Training that takes a second or so.
TINY = [
    "steps=2048",
    "agent.envs=64",
    "agent.n_steps=4",
    "agent.batch_size=64",
    "agent.hidden=[16]",
    "curve.points=2",
    "curve.games=50",
    "games=100",
]


def ludometer(command, out, *arguments):
    """Run a Hydra command in this process, and return its result.json."""
    assert main([command, f"out={out}", *arguments]) == 0
    return read_result(out)


def script(command, *arguments):
    return [sys.executable, str(ROOT / "scripts" / f"{command}.py"), *map(str, arguments)]


def read_result(folder):
    return json.loads((folder / "result.json").read_text())


def read_curve(folder):
    with (folder / "curve.csv").open(newline="") as file:
        return list(csv.DictReader(file))


def read_events(folder):
    """Every scalar in TensorBoard, as {(line, tag): [(step, value), …]}."""
    scalars = {}
    for line in (folder / "tensorboard").iterdir():
        if line.is_dir():
            events = EventAccumulator(str(line), purge_orphaned_data=False).Reload()
            for tag in events.Tags()["scalars"]:
                scalars[line.name, tag] = [(e.step, e.value) for e in events.Scalars(tag)]
    return scalars

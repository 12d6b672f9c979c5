"""How long `report` takes over a thousand runs: a real one, copied with its numbers varied."""

import csv
import json
import os
import subprocess
import sys
import tempfile
import time
from itertools import product
from pathlib import Path

import numpy as np

from ludometer.storage.documents import write_result
from ludometer.storage.files import write_csv

LUDOMETER = [sys.executable, "-c", "import sys, ludometer.cli.main as c; sys.exit(c.main())"]
# Blackjack with two roles, and curves of the default length.
TRAIN = ["game=blackjack2", "steps=2560", "agent.envs=32", "agent.n_steps=4", "curve.games=50"]
# Variants of the rules, settings of the learner, and seeds.
SHAPES = [(1, 1, 1000), (1, 100, 10), (200, 1, 5)]


def copy_varied(real: Path, sweep: Path, shape: tuple[int, int, int]) -> None:
    rng = np.random.default_rng(0)
    with (real / "curve.csv").open(newline="") as file:
        header, *rows = csv.reader(file)
    for rules, setting, seed in product(*map(range, shape)):
        result, scale = json.loads((real / "result.json").read_text()), rng.uniform(0.8, 1)
        config = result["config"]
        config["game"]["bust_above"], config["agent"]["lr"], config["seed"] = rules, setting, seed
        for figures, name in product(result["roles"].values(), ("agent", "regret", "agent_skill")):
            for end in ("value", "low", "high") if figures[name] else ():
                figures[name][end] *= scale
        folder = sweep / f"{rules}-{setting}-{seed}"
        write_result(folder, result)
        varied = [[*row[:3], *(cell and float(cell) * scale for cell in row[3:])] for row in rows]
        write_csv(folder / "curve.csv", header, varied)


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        real = Path(scratch, "real")
        subprocess.run(
            [*LUDOMETER, "train", *TRAIN, f"out={real}"], check=True, capture_output=True
        )
        for shape in SHAPES:
            sweep = Path(scratch, str(shape))
            copy_varied(real, sweep, shape)
            started, before = time.perf_counter(), os.times()
            subprocess.run(
                [*LUDOMETER, "report", str(sweep)], check=True, stdout=subprocess.DEVNULL
            )
            wall, after = time.perf_counter() - started, os.times()
            cpu = after.children_user + after.children_system
            cpu -= before.children_user + before.children_system
            size = (sweep / "report.html").stat().st_size / 1e6
            print(
                "{} games × {} settings × {} seeds:".format(*shape),
                f"{wall:.1f} s, {cpu:.1f} s of CPU, a page of {size:.1f} MB",
                flush=True,
            )


if __name__ == "__main__":
    main()

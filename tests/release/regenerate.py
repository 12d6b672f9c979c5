"""Write stored/ afresh with release 2210310: `python tests/release/regenerate.py PROGRAM`.

PROGRAM is the path of that release's `ludometer`. Never give a later one: the files show that what
users already have still opens.
"""

import csv
import hashlib
import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from safetensors import safe_open
from safetensors.numpy import load_file

STORED = Path(__file__).resolve().parent / "stored"

TRAIN = (
    "train steps=2048 agent.envs=32 agent.n_steps=4 agent.batch_size=64 agent.hidden=[8] "
    "curve.points=4 curve.games=50 games=100"
)
ITERATIONS = 2048 // (32 * 4)
PIG = "game=custom game.path=pig.py:Pig +game.args.goal=6"
UR = "game=ur game.pieces=2"

FINISHED = {
    "solve": "solve game=blackjack2",
    "solve_ur": f"solve {UR}",
    "evaluate": "evaluate game=blackjack2 policy=oracle@0.9 opponents=random",
    "tournament": "tournament game=blackjack2 players=[random,oracle] games=200",
    "greedy": f"{TRAIN} game=blackjack",
    "softmax": f"{TRAIN} game=blackjack2 agent.greedy=false",
    "afterstate": f"{TRAIN} {PIG} agent=td",
    "greedy_ur": f"{TRAIN} {UR} agent=dqn agent.buffer_size=256 protocol.selfplay_scale=1",
}

# Each POLICY, and its game.
POLICIES = {
    "finished/greedy": "game=blackjack",
    "finished/softmax": "game=blackjack2",
    "finished/softmax:selfplay": "game=blackjack2",
    "finished/afterstate": PIG,
    "finished/greedy_ur": UR,
}

# Each run's command, and the stage inside which it is stopped.
UNFINISHED = {
    "ppo": (f"{TRAIN} game=blackjack2", "response_dealer"),
    "dqn": (f"{TRAIN} game=blackjack2 agent=dqn agent.buffer_size=256", "response_player"),
    "td": (f"{TRAIN} game=blackjack2 agent=td exploit=true", "response_dealer"),
    "pool": (f"{TRAIN} game=blackjack2 protocol.pool=3 protocol.noise=0.1", "selfplay"),
    "whole_games": (f"{TRAIN} game=blackjack2 agent.whole_games=true", "response_player"),
}


def evaluation(policy):
    return f"evaluate {POLICIES[policy]} policy={policy} games=2000"


def weights_digest(folder):
    arrays = sorted(load_file(folder / "policy.safetensors").items())
    return hashlib.sha256(b"".join(array.tobytes() for _, array in arrays)).hexdigest()


def _curve(folder):
    path = folder / "curve.csv"
    return list(csv.DictReader(path.read_text().splitlines())) if path.exists() else []


def run_program(program, command, folder):
    subprocess.run([program, *command.split(), f"out={folder}"], check=True)
    return json.loads((folder / "result.json").read_text()).get("roles")


def stop_inside(program, command, folder, stage):
    with subprocess.Popen([program, *command.split(), f"out={folder}"]) as process:
        while process.poll() is None:
            if len({row["step"] for row in _curve(folder) if row["stage"] == stage}) >= 2:
                process.terminate()
                break
            time.sleep(0.002)
    with safe_open(folder / "checkpoint.safetensors", "numpy") as file:
        late = stage in json.loads(file.metadata()["ludometer"])["finished"]
        if late or file.get_tensor("current/counts")[0] == ITERATIONS:
            sys.exit(f"{folder} was stopped too late. Try again on a quieter machine.")


def main(program):
    os.chdir(STORED)
    os.environ["LUDOMETER_CACHE"] = "cache"
    for folder in ("cache", "finished", "unfinished"):
        shutil.rmtree(folder, ignore_errors=True)

    for name, command in FINISHED.items():
        run_program(program, command, Path("finished", name))
    figures = {"policies": {}, "resumed": {}}
    for name, (command, stage) in UNFINISHED.items():
        stop_inside(program, command, Path("unfinished", name), stage)
        with tempfile.TemporaryDirectory() as scratch:
            copy = shutil.copytree(Path("unfinished", name), Path(scratch, name))
            figures["resumed"][name] = {
                "roles": run_program(program, command, copy),
                "points": [" ".join((p["role"], p["stage"], p["step"])) for p in _curve(copy)],
                "weights": weights_digest(copy),
            }
    for policy in POLICIES:
        with tempfile.TemporaryDirectory() as scratch:
            figures["policies"][policy] = run_program(program, evaluation(policy), Path(scratch))
    Path("figures.json").write_text(json.dumps(figures, indent=1) + "\n")

    # Event files are named after the machine, and nothing reads the rest back.
    for events in list(STORED.rglob("tensorboard")):
        shutil.rmtree(events)
    for spare in [*STORED.rglob("*.png"), *STORED.rglob("*.lock")]:
        spare.unlink()


if __name__ == "__main__":
    main(Path(sys.argv[1]).absolute())

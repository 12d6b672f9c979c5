"""Store small runs of a release in stored/RELEASE, with a manifest of its figures and names.

    git worktree add ../release RELEASE
    PYTHONPATH=../release python tests/release/store.py RELEASE

It needs Linux, OpenSpiel and MLflow. Never store a release's files with later code: they show that
what users already have still opens.
"""

import contextlib
import csv
import inspect
import io
import json
import os
import re
import shutil
import signal
import sys
import tempfile
from importlib import import_module
from pathlib import Path
from unittest.mock import patch

import numpy as np

import ludometer
from ludometer.cli.main import COMMANDS, main
from ludometer.envs import make_batch

STORED = Path(__file__).resolve().parent / "stored"
PUBLIC = ("ludometer", "ludometer.envs", "ludometer.analysis.logistic")

BRIEF = "train steps=512 agent.envs=32 agent.n_steps=4 curve.points=2 curve.games=20 games=40"
TINY = f"{BRIEF} agent.batch_size=64 agent.hidden=[4]"
DUEL, UR = "game=blackjack2", "game=ur game.pieces=2"
PIG = "game=custom game.path=pig.py:Pig +game.args.goal=6"
POKER, BANG = "game=openspiel game.id=kuhn_poker", "game=bang game.players=4"
OWN = f"{BRIEF} agent=custom agent.path=learner.py"
SHORT = "protocol.selfplay_scale=1"
BANGS = f"{TINY} {SHORT} protocol.imitation_scale=0.5 protocol.response_scale=0.25 agent.parts=2"
ESTIMATE = f"analyse {PIG} oracle=false effort=0.002"

# Each design's game, its command, and the stage inside which its unfinished copy is stopped.
DESIGNS = {
    "ppo": (DUEL, f"{TINY} protocol.pool=2 agent.greedy=false snapshots=true", "selfplay"),
    "whole_games": (DUEL, f"{TINY} agent.whole_games=true", "response_player"),
    "magnet": (POKER, f"{TINY} {SHORT}", "selfplay"),
    "central": (UR, f"{TINY} {SHORT}", "selfplay"),
    "bang": (BANG, f"{BANGS} agent.optimizer=adam", "selfplay"),
    "dqn": (DUEL, f"{TINY} agent=dqn agent.buffer_size=128", "response_player"),
    "td": (PIG, f"{TINY} agent=td exploit=true", "response_second"),
    "custom": (DUEL, f"{OWN}:Plain +agent.args.width=3", "response_dealer"),
    "unusual": ("game=blackjack", f"{OWN}:Unusual", None),
    "tracked": ("game=blackjack", f"{TINY} logger=mlflow", "response_player"),
}
# The other names of those runs' policies, and their games.
POLICIES = {
    "ppo:selfplay": DUEL,
    "ppo/snapshots/selfplay-256": DUEL,
    "magnet:response": POKER,
    "td:lookahead1": PIG,
    "unusual:learner.py:Unusual": "game=blackjack",
    "estimated/networks/td": PIG,
}
OTHERS = {
    "solve": f"solve {POKER}",
    "solve_ur": f"solve {UR}",
    "evaluate": f"evaluate {DUEL} policy=oracle@0.9 opponents=random",
    "tournament": f"tournament {DUEL} players=[random,oracle] games=200",
    "solved": f"analyse {PIG} effort=0.02",
    "estimated": ESTIMATE,
}


def run(line, folder):
    print(line, flush=True)
    if main([*line.split(), f"out={folder}"]):
        sys.exit(f"`{line}` failed.")
    return json.loads(Path(folder, "result.json").read_text())


def stop(line, folder, is_due):
    """Press Ctrl-C after the first file that is written once `is_due()`."""
    replace, pressed = os.replace, []

    def replace_then_press(*paths):
        replace(*paths)
        if not pressed and is_due():
            pressed.append(True)
            signal.raise_signal(signal.SIGINT)

    with patch("os.replace", replace_then_press):
        main([*line.split(), f"out={folder}"])
    if not (folder / "checkpoint.safetensors").exists():
        sys.exit(f"`{line}` left no checkpoint.")


def points(folder):
    file = folder / "curve.csv"
    rows = csv.DictReader(file.read_text().splitlines()) if file.exists() else []
    return [f"{row['role']} {row['stage']} {row['step']}" for row in rows]


def store_design(name, manifest):
    game, line, stage = DESIGNS[name]
    line, finished, unfinished = f"{line} {game}", Path("finished", name), Path("unfinished", name)
    run(line, finished)
    manifest["finished"][name] = {"command": line}
    if stage:
        halfway = next(p for p in points(finished) if f" {stage} " in p and not p.endswith(" 0"))
        stop(line, unfinished, lambda: halfway in points(unfinished))
        manifest["unfinished"][name] = {"command": line, "points": points(finished)}


def store_bang_moves():
    """Bang! has no exact figures, so keep some decisions, and each stored policy's moves there."""
    game = ludometer.make_game("bang", players=4)
    batch, scripted = make_batch(game, 10, seed=0), ludometer.load_policy(game, "scripted")
    seen = []
    for _ in range(30):
        decisions = batch.decisions(rows := np.flatnonzero(batch.movers != ludometer.OVER))
        roles = [game.roles[player] for player in decisions.players]
        seen += zip(decisions.observations, decisions.masks, roles, strict=True)
        batch.step(rows, scripted(decisions))
    seen = [decision for decision in seen if decision[1].sum() > 1]
    arrays = dict(zip(("observations", "masks", "roles"), zip(*seen, strict=True), strict=True))
    for folder in STORED.glob("*/finished/bang"):
        act = ludometer.load_policy(game, folder).act
        arrays[folder.parents[1].name] = [act(view, mask, role=role) for view, mask, role in seen]
    np.savez_compressed("bang_moves.npz", **arrays)


def offered():
    """Each public name with its parameters, and each command with its flags and settings."""
    names, commands = {}, {}
    for module in map(import_module, PUBLIC):
        for name in module.__all__:
            found = getattr(module, name)
            is_called = inspect.isfunction(found) or name in ("Figure", "OracleCallback")
            parameters = inspect.signature(found).parameters if is_called else ()
            names[f"{module.__name__}.{name}"] = " ".join(parameters)
    for command in COMMANDS:
        with contextlib.redirect_stdout(io.StringIO()) as shown:
            main([command, "--help"])
        words = re.findall(r"(?m)--[a-z][\w-]+|^(?!usage)[a-z_]+:", shown.getvalue())
        commands[command] = " ".join(dict.fromkeys(words))
    return {"names": names, "commands": commands}


def store(scratch):
    manifest = offered() | {"finished": {}, "unfinished": {}, "policies": {}}
    for name in DESIGNS:
        store_design(name, manifest)
    for name, line in OTHERS.items():
        run(line, Path("finished", name))
        manifest["finished"][name] = {"command": line}
    folder = Path("unfinished/estimate")
    stop(ESTIMATE, folder, lambda: len(list(folder.rglob("policy.safetensors"))) == 2)
    manifest["unfinished"]["estimate"] = {"command": ESTIMATE}
    # One network stands for the dozen that a finished estimate keeps, which take 1.5 MB.
    for network in Path("finished/estimated/networks").iterdir():
        if network.name != "td":
            shutil.rmtree(network)

    plain = {name: game for name, (game, *_) in DESIGNS.items() if name != "unusual"}
    for name, game in (plain | POLICIES).items():
        line = f"evaluate {game} policy=finished/{name}"
        line += " games=20 opponents=scripted" if game == BANG else " games=2000"
        roles = run(line, tempfile.mkdtemp(dir=scratch))["roles"]
        agents = {role: figures["agent"] for role, figures in roles.items()}
        manifest["policies"][name] = {"command": line, "agent": agents}
    store_bang_moves()
    Path("manifest.json").write_text(json.dumps(manifest, indent=1) + "\n")

    # Event files are named after the machine, and nothing reads the rest back.
    for events in list(Path().rglob("tensorboard")):
        shutil.rmtree(events)
    for pattern in ("*.png", "*.html", "*.lock", "*.py"):
        for spare in list(Path().rglob(pattern)):
            spare.unlink()


if __name__ == "__main__":
    print("Storing with", ludometer.__file__)
    release = STORED / sys.argv[1]
    release.mkdir()
    os.chdir(release)
    for source in STORED.glob("*.py"):
        shutil.copy(source, release)
    sys.dont_write_bytecode = True
    # On one core an estimate trains in this process, where it can be stopped.
    os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["LUDOMETER_CACHE"] = scratch
        os.environ["MLFLOW_TRACKING_URI"] = Path(scratch, "mlflow").as_uri()
        os.environ["MLFLOW_ALLOW_FILE_STORE"] = os.environ["MLFLOW_DISABLE_TELEMETRY"] = "true"
        store(scratch)

"""Write stored_bang/ afresh: `python tests/release/regenerate_bang.py PROGRAM`.

Both this `python` and PROGRAM, the path of a `ludometer`, must be those of release 2210310.
"""

import json
import os
import shutil
import sys
import tempfile
import zlib
from pathlib import Path

import gymnasium
import numpy as np

import ludometer
from ludometer.envs import make_batch

STORED = Path(__file__).resolve().parent / "stored_bang"
TRAIN = (
    "train game=bang game.players=4 steps=2048 agent.envs=16 agent.n_steps=8 agent.batch_size=64 "
    "agent.hidden=[4] agent.whole_games=false protocol.imitation_scale=0.25 "
    "protocol.selfplay_scale=0.25 curve.points=4 curve.games=20 games=40"
)
EVALUATE = "evaluate game=bang game.players=4 policy=finished opponents=scripted games=100"


def games_checksum(game):
    """Of every state, mask and observation in 60 games, and of one game's words."""
    rng, batch, checksum = np.random.default_rng(0), make_batch(game, 60, seed=0), 0
    scripted = ludometer.load_policy(game, "scripted")
    while len(rows := np.flatnonzero(batch.movers >= 0)):
        decisions = batch.decisions(rows)
        at_random = (rng.random(decisions.masks.shape) * decisions.masks).argmax(axis=1)
        actions = np.where(rng.random(len(rows)) < 0.7, scripted(decisions), at_random)
        onlookers = batch.observe(rows, rng.integers(len(game.roles), size=len(rows)))
        state = batch.state(rows[0])
        words = game.render(state, batch.movers[rows[0]]) + game.describe(state, actions[0])
        batch.step(rows, actions)
        for array in (decisions.observations, decisions.masks, onlookers):
            checksum = zlib.crc32(array.tobytes(), checksum)
        checksum = zlib.crc32(batch.snapshot()["games/codes"].tobytes() + words.encode(), checksum)
    return checksum


def env_checksum(env):
    """Of all that an environment shows in 20 games."""
    rng, checksum = np.random.default_rng(0), 0
    observation, info = env.reset(seed=0)
    for _ in range(20):
        over = False
        while not over:
            checksum = zlib.crc32(observation.tobytes(), checksum)
            action = rng.choice(np.flatnonzero(info["action_mask"]))
            observation, _, terminated, truncated, info = env.step(action)
            over = terminated or truncated
        observation, info = env.reset()
    return checksum


def main(program):
    from regenerate import run_program, stop_inside, weights_digest

    shutil.rmtree(STORED, ignore_errors=True)
    STORED.mkdir()
    os.chdir(STORED)
    run_program(program, TRAIN, Path("finished"))
    stop_inside(program, TRAIN, Path("unfinished"), "response_outlaw")
    with tempfile.TemporaryDirectory() as scratch:
        figures = {
            "games": {
                n: games_checksum(ludometer.make_game("bang", players=n)) for n in range(4, 9)
            },
            "env": env_checksum(gymnasium.make("ludometer/Bang-v0", opponents="scripted")),
            "policy": run_program(program, EVALUATE, Path(scratch)),
            "weights": weights_digest(Path("finished")),
        }
    Path("figures.json").write_text(json.dumps(figures, indent=1) + "\n")
    for events in list(STORED.rglob("tensorboard")):
        shutil.rmtree(events)
    for spare in [*STORED.rglob("*.png"), *STORED.rglob("*.lock")]:
        spare.unlink()


if __name__ == "__main__":
    main(Path(sys.argv[1]).absolute())

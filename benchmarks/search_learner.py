"""`agent=search` beside PPO and TD, each given the same CPU time for self-play, at its defaults.

A score is the mean over the seats, against perfect play where that is known. In Can't Stop it is
against the search learner's network.
"""

import argparse
import time
from pathlib import Path

import numpy as np
import torch
from omegaconf import OmegaConf

import ludometer
from ludometer.agents.search.networks import with_search
from ludometer.agents.training.plan import plan
from ludometer.agents.training.settings import TrainSettings
from ludometer.agents.training.stage import StageRun
from ludometer.api.job import parse_settings
from ludometer.conf import default_config
from ludometer.measure.evaluator import Evaluator
from ludometer.policy import substitute
from ludometer.scale import scale_of

EXAMPLES = Path(__file__).parents[1] / "examples"


def example(path, **args):
    return ludometer.make_game("custom", path=f"{EXAMPLES}/{path}", args=args)


# Each game, whether it is solved, and the games that measure a bare network.
GAMES = {
    "Ur": (lambda: ludometer.make_game("ur"), True, 4000),
    "Pig to 40": (lambda: example("pig.py:Pig", goal=40), True, 4000),
    "Connect Four, 4 × 4": (
        lambda: example("connect_four.py:ConnectFour", width=4, height=4),
        True,
        2000,
    ),
    "Can't Stop": (lambda: example("cant_stop.py:CantStop"), False, 2000),
    "Yahtzee": (lambda: example("yahtzee.py:Yahtzee"), False, 2000),
}


def begin(game, agent, steps, seed):
    """The first stage of `train`, with any settings that are tuned for the game."""
    name = game.identity.name
    config = default_config("train", [f"agent={agent}", *[f"game={name}"] * (name == "ur")])
    values = {key: config[key] for key in TrainSettings.model_fields}
    values = OmegaConf.to_container(OmegaConf.create(values), resolve=True)
    values["protocol"]["selfplay_scale"] = 1
    own = values | {"steps": int(steps), "seed": seed, "device": "cpu", "threads": 1}
    settings = parse_settings(own, TrainSettings)
    return StageRun(game.engine, settings, plan(game.game, settings)[0], {})


def train(game, agent, seconds, seed):
    """A short trial says how many steps fill the time."""
    trial = begin(game, agent, 10**7, seed)
    trial.iterate()
    started = time.process_time()
    while time.process_time() - started < 1 or trial.done < 3:
        trial.iterate()
    rate = (trial.steps - trial.stage.steps_each) / (time.process_time() - started)
    run, started = begin(game, agent, rate * seconds, seed), time.process_time()
    while run.done < run.stage.iterations:
        run.iterate()
    return run.policy.frozen(), time.process_time() - started


def score(game, policy, opponents, games):
    """Not by `evaluate`, which would also wait for a weak player's games against itself."""
    evaluator, seats = Evaluator(game, games, np.random.default_rng(0)), len(game.game.roles)
    lineups = (substitute([opponents] * seats, seat, policy) for seat in range(seats))
    rates = (evaluator.rate(lineup, seat).figure for seat, lineup in enumerate(lineups))
    figures = [scale_of(game.game).figure(rate, "level") for rate in rates]
    error = np.sqrt(sum((own.high - own.low) ** 2 for own in figures)) / 2 / len(figures)
    return f"{np.mean([own.value for own in figures]):.4g} ± {error:.2g}"


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", type=float, default=20)
    parser.add_argument("--games", nargs="+", default=[""], help="the first letters of their names")
    parser.add_argument("--agents", nargs="+", default=["search", "td", "ppo"])
    options = parser.parse_args()
    torch.set_num_threads(1)
    for title, (make, is_solved, games) in GAMES.items():
        if not title.startswith(tuple(options.games)):
            continue
        game = ludometer.prepare(make())
        game, opponents = (game, game.oracle) if is_solved else (game.without_oracle(), None)
        for agent in options.agents:
            policy, seconds = train(game, agent, options.seconds, seed=11)
            opponents = opponents or policy
            line = f"{title}, {agent}, {seconds:.0f} s: {score(game, policy, opponents, games)}"
            if agent == "search":
                searching = with_search(game.game, policy, 32)
                line += f"; with search32, {score(game, searching, opponents, games // 20)}"
            print(line, flush=True)

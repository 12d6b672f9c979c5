"""A trained Bang! player among scripted ones, beside the scripted player in the same seat.

Usage: python benchmarks/bang_agents.py [RUN]. Without a run's folder it trains the default one.
"""

import sys

import numpy as np

from ludometer import load_policy, make_game
from ludometer.envs.prepared import prepare
from ludometer.figure import normal
from ludometer.game import player_of, role_names
from ludometer.measure.evaluator import Evaluator
from ludometer.measure.intervals import Rate
from ludometer.measure.scores import difference
from ludometer.policy import substitute
from ludometer.scripts.train import main as train
from ludometer.terminal import show_table

GAMES = 20_000
DEFAULT_RUN = "outputs/bang_ppo"


def main(folder: str) -> None:
    game = make_game("bang")
    agent, table = load_policy(game, folder), [load_policy(game, "scripted")] * len(game.roles)
    evaluator = Evaluator(prepare(game), GAMES, np.random.default_rng(0))
    players = {role: player_of(game, role) for role in role_names(game)}
    ours = [evaluator.rate(substitute(table, p, agent), p) for p in players.values()]
    theirs = [evaluator.rate(table, p) for p in players.values()]

    def row(name: str, one: Rate, other: Rate) -> list[str]:
        return [name, *(f"{f:.1%}" for f in (one.figure, other.figure, difference(one, other)))]

    rows = list(map(row, players, ours, theirs))
    rates = np.array([[rate.figure.value for rate in side] for side in (ours, theirs)])
    error = np.sqrt((rates * (1 - rates)).sum() / GAMES) / len(players)
    lead = normal((rates[0] - rates[1]).mean(), error, "sampled")
    rows.append(["mean", "", "", f"{lead:.2%}"])
    show_table(f"{GAMES:,} games a figure", ["role", "agent", "scripted", "lead"], rows)


if __name__ == "__main__":
    if len(sys.argv) == 1:
        train(["game=bang", f"out={DEFAULT_RUN}"])
    main([*sys.argv, DEFAULT_RUN][1])

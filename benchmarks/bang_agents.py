"""Trained Bang! players, each in one seat among others, beside one of those in the same seat.

Without a run's folder it trains the default one.
"""

import argparse
from itertools import product

import numpy as np

from ludometer import load_policy, prepare
from ludometer.figure import normal
from ludometer.game import player_of, role_names
from ludometer.measure.evaluator import Evaluator
from ludometer.measure.intervals import Rate, derive
from ludometer.measure.scores import difference
from ludometer.policy import substitute
from ludometer.scripts.train import main as train
from ludometer.support.terminal import show_table

DEFAULT_RUN = "outputs/bang_ppo"
BANG = prepare("bang")
ROLES = role_names(BANG.game)


def rates(guest: str, host: str, evaluator: Evaluator) -> list[Rate]:
    """The guest's win rate in each role."""
    own, table = load_policy(BANG, guest), [load_policy(BANG, host)] * len(BANG.game.roles)
    players = [player_of(BANG.game, role) for role in ROLES]
    return [
        evaluator.rate(table if guest == host else substitute(table, p, own), p) for p in players
    ]


def show_leads(runs: list[str], host: str, evaluator: Evaluator, games: int) -> None:
    theirs = rates(host, host, evaluator)
    rows = [[f"{host} wins", *(f"{rate.figure:.1%}" for rate in theirs), ""]]
    for run in runs:
        ours = rates(run, host, evaluator)
        values = np.array([[rate.figure.value for rate in side] for side in (ours, theirs)])
        error = np.sqrt((values * (1 - values)).sum() / games) / len(ROLES)
        leads = [
            *map(difference, ours, theirs),
            normal(np.mean(values[0] - values[1]), error, "sampled"),
        ]
        rows.append([f"{run} leads by", *(f"{lead:.1%}" for lead in leads)])
    show_table(f"Among {host}, {games:,} games a figure", ["", *ROLES, "mean"], rows)


def show_cross_play(runs: list[str], evaluator: Evaluator, games: int) -> None:
    floors, rows = {host: rates("random", host, evaluator) for host in runs}, []
    for host, guest in product(runs, runs):
        pairs = zip(floors[host], rates(guest, host, evaluator), strict=True)
        skills = [derive(lambda floor, own: 1 - floor / own, *pair) for pair in pairs]
        rows.append([guest, host, *(f"{skill:.3f}" for skill in skills)])
    show_table(f"Skill scores, {games:,} games a figure", ["one seat", "among", *ROLES], rows)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("runs", nargs="*", metavar="RUN")
    parser.add_argument("--among", default="scripted", help="a POLICY")
    parser.add_argument("--cross-play", action="store_true", help="skill scores among each other")
    parser.add_argument("--games", type=int, default=20_000, help="per figure")
    options = parser.parse_args()
    if not options.runs:
        train(["game=bang", f"out={DEFAULT_RUN}"])
    runs, games = options.runs or [DEFAULT_RUN], options.games
    evaluator = Evaluator(BANG, games, np.random.default_rng(0))
    if options.cross_play:
        show_cross_play(runs, evaluator, games)
    else:
        show_leads(runs, options.among, evaluator, games)


if __name__ == "__main__":
    main()

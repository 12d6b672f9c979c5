"""Each of Ur's eight principles against a random player, half of the games in each seat."""

import numpy as np

from ludometer import make_game
from ludometer.agents.policies.players import as_policy
from ludometer.agents.ur.principles import PRINCIPLES
from ludometer.envs.prepared import prepare
from ludometer.figure import normal
from ludometer.measure.matches import play
from ludometer.policy import random_policy, substitute
from ludometer.support.seeding import generator
from ludometer.support.terminal import show_table

GAME = make_game("ur")
GAMES = 400_000


def win_rate(name: str) -> str:
    policy, rng, wins = as_policy(GAME, name), generator(0, name), []
    for seat in (0, 1):
        lineup = substitute([random_policy] * 2, seat, policy)
        wins.append(100 * play(prepare(GAME), lineup, GAMES // 2, rng).outcomes[:, seat])
    rate, error = float(np.mean(wins)), float(np.std(wins)) / GAMES**0.5
    return f"{normal(rate, error, 'sampled'):.1f}"


if __name__ == "__main__":
    rows = [(name, win_rate(name)) for name in PRINCIPLES]
    show_table(f"Against random, {GAMES:,} games each", ("principle", "wins, %"), rows)

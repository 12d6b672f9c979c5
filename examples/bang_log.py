"""Print the log of one game of Bang! between scripted players."""

import argparse

import numpy as np

from ludometer import load_policy
from ludometer.envs.bang.game import Bang
from ludometer.envs.bang.log import game_log

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--players", type=int, default=5, choices=range(4, 9))
parser.add_argument("--seed", type=int, default=0)
options = parser.parse_args()

game = Bang(players=options.players)
for line in game_log(game, load_policy(game, "scripted"), np.random.default_rng(options.seed)):
    print(line)

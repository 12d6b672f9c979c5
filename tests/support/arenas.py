"""An arena without a run around it, and the example learners."""

import numpy as np
import torch

from ludometer import Arena, prepare
from ludometer.envs.adapters.seating import Seating
from ludometer.policy import random_policy
from support.games import ROOT

EXPERT = f"{ROOT / 'examples' / 'expert_iteration.py'}:ExpertIteration"
RECURRENT = f"{ROOT / 'examples' / 'recurrent_learner.py'}:Recurrent"
BRIEF = {"curve": {"points": 2, "games": 10}, "games": 10}


def arena_of(game, steps=64, selfplay=True, opponents=random_policy):
    """In self-play the learner has every seat, and otherwise the first."""
    engine = prepare(game).engine
    players = len(engine.game.roles)
    seating = Seating(engine, 8, range(players) if selfplay else [0], opponents)
    seating.seed(np.random.default_rng(0))
    shares = np.full(players, float(selfplay))
    return Arena(seating, shares, steps, torch.device("cpu"), 1, selfplay)


def first_legal(_, masks):
    return masks.int().argmax(1)

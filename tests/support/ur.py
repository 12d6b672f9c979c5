"""Ur's rule sets, positions and published figures, for tests."""

from itertools import product

import numpy as np

from ludometer.envs import make_batch
from ludometer.envs.ur import rules as ur
from ludometer.envs.ur.game import Ur
from ludometer.game import CHANCE, OVER
from ludometer.policy import choose, random_policy

SWITCHES = {
    "route": ("short", "long"),
    "dice": (4, 3),
    "safe_rosettes": (True, False),
    "rosette_rolls_again": (True, False),
    "hit_rolls_again": (False, True),
}

# Joseph Heled's intervals for each principle's wins against random, in per cent.
PUBLISHED_WIN_RATES = {
    "frank": (93.4, 94.3),
    "chuck": (85.9, 87.2),
    "hit": (85.4, 86.8),
    "donkey": (69.2, 71.0),
    "extra": (68.6, 70.4),
    "homestretch": (62.4, 64.3),
    "bear": (58.4, 60.4),
    "safe": (58.4, 60.3),
}


def every_rule_set(pieces):
    return [
        Ur(pieces=pieces, **dict(zip(SWITCHES, values, strict=True)))
        for values in product(*SWITCHES.values())
    ]


def label(game):
    return "-".join(map(str, game.model_dump().values()))


def position(game, mine, theirs, roll=ur.NOT_ROLLED, *, off=(0, 0), turn=0):
    """The state with pieces on these steps. Those neither there nor `off` are at home."""
    sides = [
        sum(1 << step for step in steps) + (game.pieces - len(steps) - gone) * ur.ONE_AT_HOME
        for steps, gone in zip((mine, theirs), off, strict=True)
    ]
    return ur.pack(*sides, turn, roll)


def pieces_of(game, state, player):
    """A player's occupied steps, pieces at home and pieces borne off."""
    side = ur.sides(state, player)[0]
    steps = [step for step in range(1, game.rules.goal) if side >> step & 1]
    return steps, ur.at_home(side), ur.borne_off(game.rules, side)


def random_states(game, games, seed):
    """Every state of some random games: before each roll, after it, and at the end."""
    batch, rng = make_batch(game, games, seed=seed), np.random.default_rng(seed)
    states = [game.start()]
    while len(rows := np.flatnonzero(batch.movers != OVER)):
        decisions = batch.decisions(rows)
        actions = choose(random_policy, decisions, rng)
        states += [*decisions.states, *map(game.step, decisions.states, actions)]
        batch.step(rows, actions)
    return np.array(states)


def bellman_error(oracle, games):
    """How far values before a roll are from the mean of the best moves after it."""
    game = oracle.engine.game
    states = random_states(game, games, seed=9)
    states = states[oracle.engine.movers(states) == CHANCE]
    expected = sum(
        chance * oracle.values(np.array([game.step(state, roll) for state in states]))
        for roll, chance in game.chances(game.start())
    )
    return np.abs(oracle.values(states) - expected).max()

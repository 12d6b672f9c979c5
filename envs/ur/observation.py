"""What a player sees, as zeros and ones.

For the observer and then the opponent: a flag per step of that side's own route, its pieces at
home (one-hot) and its pieces borne off (one-hot). Then the roll (one-hot, all zero before it), and
two flags for whose turn it is (the observer's, the opponent's; neither once the game is over).
"""

import numpy as np

from ludometer.arrays import Ints, Observations
from ludometer.envs.compiled import compiler
from ludometer.envs.ur.rules import (
    MAX_ROLL,
    NOT_ROLLED,
    SOURCES,
    Rules,
    at_home,
    borne_off,
    mover,
    sides,
    unpack,
)
from ludometer.game import OVER

kernel = compiler(*SOURCES)


def observe(rules: Rules, states: Ints, players: Ints) -> Observations:
    """Each state as the matching player sees it."""
    per_side = rules.goal - 1 + 2 * (rules.pieces + 1)
    seen = np.zeros((len(states), 2 * per_side + MAX_ROLL + 1 + 2), np.float32)
    _fill(rules, states, players, seen)
    return seen


@kernel
def _fill(rules: Rules, states: Ints, players: Ints, seen: Observations) -> None:
    steps, counts = rules.goal - 1, rules.pieces + 1
    for row in range(len(states)):
        state, player = states[row], players[row]
        column = 0
        for side in sides(state, player):
            for step in range(steps):
                seen[row, column + step] = side >> step + 1 & 1
            seen[row, column + steps + at_home(side)] = 1
            seen[row, column + steps + counts + borne_off(rules, side)] = 1
            column += steps + 2 * counts
        _, _, turn, roll = unpack(state)
        if roll != NOT_ROLLED:
            seen[row, column + roll] = 1
        if mover(state) != OVER:
            seen[row, column + MAX_ROLL + 1 + (turn != player)] = 1

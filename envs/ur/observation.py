"""What a player sees, as zeros and ones.

For the observer and then the opponent: a flag per step of that side's own route, its pieces at
home (one-hot) and its pieces borne off (one-hot). Then the roll (one-hot, all zero before it), and
two flags for whose turn it is (the observer's, the opponent's; neither once the game is over).
"""

from typing import Final

import numpy as np

from ludometer.envs.engines.compiled import compiler
from ludometer.envs.ur import rules as ur
from ludometer.envs.ur.bits import spread
from ludometer.envs.ur.rules import BOARD, MAX_ROLL, NOT_ROLLED, SOURCES, Rules
from ludometer.game import OVER
from ludometer.support.arrays import Ints, Observations

kernel = compiler(*SOURCES)

_ROLL_FLAGS: Final = MAX_ROLL + 1
_TURN_FLAGS: Final = 2


def observe(rules: Rules, states: Ints, players: Ints) -> Observations:
    """Each state as the matching player sees it."""
    per_side = rules.goal - 1 + 2 * (rules.pieces + 1)
    widths = (per_side, per_side, _ROLL_FLAGS + _TURN_FLAGS)
    words = np.empty((len(states), len(widths)), np.int64)
    _fill_words(rules, states, players, words)
    return spread(words, widths, np.float32)


@kernel
def _fill_words(rules: Rules, states: Ints, players: Ints, words: Ints) -> None:
    for row in range(len(states)):
        state, player = states[row], players[row]
        for column, side in enumerate(ur.sides(state, player)):
            counts = 1 << ur.at_home(side) | 1 << (rules.pieces + 1 + ur.borne_off(rules, side))
            words[row, column] = (side & BOARD) >> 1 | counts << (rules.goal - 1)
        _, _, turn, roll = ur.unpack(state)
        rolled = (1 << roll) if roll != NOT_ROLLED else 0
        to_play = (ur.mover(state) != OVER) << (turn != player)
        words[row, -1] = rolled | to_play << _ROLL_FLAGS

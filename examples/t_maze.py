"""A T-maze: a game that cannot be won by more than luck without a memory.

    ludometer solve examples/t_maze.py

A sign at the entrance shows which way the prize lies. The player walks down a corridor, out of its
sight, and turns left or right at the end. It is written as a `Game`, since the observations of
`Rules` would recall the sign for the player.
"""

from ludometer import CHANCE, OVER

LEFT, RIGHT, WALK = range(3)


class TMaze:
    """A state is the prize's side, the steps walked, and the turn that was taken."""

    roles = ("player",)
    num_actions = 3
    perfect_information = False

    def __init__(self, length=3):
        self.length = length

    def start(self):
        return None, 0, None

    def mover(self, state):
        prize, _, turn = state
        return CHANCE if prize is None else 0 if turn is None else OVER

    def chances(self, state):
        return [(LEFT, 0.5), (RIGHT, 0.5)]

    def actions(self, state):
        return [WALK] if state[1] < self.length else [LEFT, RIGHT]

    def step(self, state, move):
        prize, walked, _ = state
        if prize is None:
            return move, 0, None
        return (prize, walked + 1, None) if move == WALK else (prize, walked, move)

    def outcome(self, state):
        prize, _, turn = state
        return [float(turn == prize)]

    def observe(self, state, player):
        prize, walked, _ = state
        sign = [float(walked == 0 and prize == side) for side in (LEFT, RIGHT)]
        return [*sign, float(walked == self.length)]

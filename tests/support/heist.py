"""A game of partners that is slow to learn, and easy to work out by hand."""

import numpy as np

from ludometer import CHANCE, OVER

LOCKS, KEYS = 200, 6
KEY_OF = np.random.default_rng(0).integers(KEYS, size=LOCKS)


class Heist:
    """The cracker picks the key to a random lock, and then the lookout and any guard pick a post.

    Each poor choice scales the chance of success. With a guard, the lookout's cut is only 0.9.
    """

    num_actions, perfect_information = KEYS, True

    def __init__(self, guarded):
        self.roles = ("cracker", "lookout", "guard")[: 2 + guarded]
        self.cut = 0.9 if guarded else 1

    def start(self):
        return ()

    def mover(self, state):
        return (CHANCE, *range(len(self.roles)), CHANCE, OVER)[len(state)]

    def actions(self, state):
        return range(KEYS if len(state) == 1 else 2)

    def chances(self, state):
        if not state:
            return [(lock, 1 / LOCKS) for lock in range(LOCKS)]
        lock, key, lookout, guard = (*state, 0)[:4]
        success = (1 if key == KEY_OF[lock] else 0.1) * (1, 0.5)[lookout] * (0.8, 0.95)[guard]
        return [(1, success), (0, 1 - success)]

    def step(self, state, move):
        return (*state, move)

    def outcome(self, state):
        return [state[-1], self.cut * state[-1], 1 - state[-1]][: len(self.roles)]

    def observe(self, state, player):
        sizes = (LOCKS, KEYS, 2, 2, 2)
        moves = (*state, *[-1] * len(sizes))[: len(sizes)]
        return [move == n for move, size in zip(moves, sizes, strict=True) for n in range(size)]

    def exact(self):
        """Each role's result under optimal play, and when it alone plays at random."""
        values = {
            "cracker": (0.8, 0.8 * (1 + 5 * 0.1) / 6),
            "lookout": (0.8 * self.cut, 0.8 * 0.75 * self.cut),
            "guard": (0.2, 1 - (0.8 + 0.95) / 2),
        }
        return {role: values[role] for role in self.roles}

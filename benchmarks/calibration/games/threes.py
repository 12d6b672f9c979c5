"""Threes, for two. A three counts 0, and any other die its pips.

Throw the dice, keep one or more of those that count least, and throw the rest, until all are kept.
After the last round, the lower total wins.
"""

from collections import Counter
from itertools import accumulate, product

import numpy as np

from ludometer.rules import Rules, pile, slot

FACES = [0, 1, 2, 4, 5, 6]


class Threes(Rules):
    def __init__(self, dice=6, rounds=5):
        super().__init__(players=2)
        self.dice, self.rounds = dice, rounds
        self.thrown = pile(FACES)
        self.total = slot(range(6 * dice * rounds + 1), per_player=True)

    def play(self):
        for _ in range(self.rounds):
            for player in self.players:
                self.begin_turn(player)
                left = self.dice
                while left:
                    while len(self.thrown) < left:
                        self.thrown.add(self.roll(FACES))
                    kept = self.choose(player, "keep", range(1, left + 1), among=range(1, 7))
                    self.total[player] += sum(list(self.thrown)[:kept])
                    self.thrown.clear()
                    left -= kept
        first, second = self.total
        return [0.5, 0.5] if first == second else [first < second, second < first]


def solve(dice=6, rounds=5):
    """Only the difference of the totals matters, so a vector over that is backed up.

    Its three rows are the first player's chances: if both play perfectly, if the first plays at
    random, and if the second does.
    """
    most = 6 * dice * rounds
    leads = np.arange(-most, most + 1)
    values = np.tile((np.sign(leads) + 1) / 2, (3, 1))
    throws = [Counter(tuple(sorted(t)) for t in product(FACES, repeat=n)) for n in range(dice + 1)]
    for player in (1, 0) * rounds:
        sign, with_left = 1 - 2 * player, [values]
        for left in range(1, dice + 1):
            values = np.zeros_like(values)
            for throw, ways in throws[left].items():
                options = [
                    with_left[left - kept].take(leads + most - sign * cost, axis=1, mode="clip")
                    for kept, cost in enumerate(accumulate(throw), 1)
                ]
                values += ways / 6**left * _chosen(np.array(options), player)
            with_left.append(values)
    best, first_at_random, second_at_random = values[:, most].tolist()
    return {
        "first": {"optimal": best, "random": first_at_random},
        "second": {"optimal": 1 - best, "random": 1 - second_at_random},
    }


def _chosen(options, player):
    """A perfect player is uniform over ties."""
    own = 1 - options[:, :1] if player else options[:, :1]
    is_best = own >= own.max(axis=0) - 1e-12
    values = (options * is_best).sum(axis=0) / is_best.sum(axis=0)
    values[1 + player] = options[:, 1 + player].mean(axis=0)
    return values

"""A duel of unlike sides, which a random attacker hardly ever wins.

Before each assault the defender may use up some oil, which takes two dice from it, or some mortar,
which mends 10 damage. The attacker throws, and stakes all the dice of one face. It may then stop
and do that much damage, or throw the rest. Each face must be higher than the last, or the whole
stake is lost. The wall must fall before the assaults run out.
"""

from collections import Counter
from functools import cache
from itertools import combinations_with_replacement
from math import factorial, prod

import numpy as np

from ludometer.rules import Rules, pile, slot

FACES = range(1, 7)
BURNT, MENDED = 2, 10


class Siege(Rules):
    def __init__(self, dice=9, assaults=10, stores=3, wall=150):
        super().__init__(roles=("attacker", "defender"))
        self.dice, self.assaults, self.wall = dice, assaults, wall
        self.thrown, self.stores = pile(FACES), pile({"oil": stores, "mortar": stores})
        self.damage = slot(range(wall + 1))

    def play(self):
        for _ in range(self.assaults):
            self.begin_turn(1)
            used = self.choose(1, "use", ["nothing", *self.stores])
            if used != "nothing":
                self.stores.remove(used)
            self.damage = max(self.damage - MENDED * (used == "mortar"), 0)
            self.begin_turn(0)
            stake = self.assault(self.dice - BURNT * (used == "oil"))
            self.damage = min(self.damage + stake, self.wall)
            if self.damage == self.wall:
                return [1, 0]
        return [0, 1]

    def assault(self, left):
        last = stake = 0
        while True:
            while len(self.thrown) < left:
                self.thrown.add(self.roll(6))
            higher = [face for face in FACES if face > last and face in self.thrown]
            if not higher:
                self.thrown.clear()
                return 0
            last = self.choose(0, "stake", higher)
            stake, left = stake + last * self.thrown.count(last), left - self.thrown.count(last)
            self.thrown.clear()
            if not left or self.choose(0, "next", ["stop", "throw"]) == "stop":
                return stake


def solve(dice=9, assaults=10, stores=3, wall=150):
    """The attacker's chances are backed up as one array, over oil, mortar and damage."""
    damage = np.arange(wall + 1)
    values = np.tile(1.0 * (damage == wall), (stores + 1, stores + 1, 1))
    for _ in range(assaults):
        whole, burnt = _before_assault(values, dice)
        values = whole.copy()
        values[1:] = np.minimum(values[1:], burnt[:-1])
        values[:, 1:] = np.minimum(values[:, 1:], whole[:, :-1, (damage - MENDED).clip(0)])
        values[..., wall] = 1
    best = float(values[stores, stores, 0])
    return {"attacker": {"optimal": best}, "defender": {"optimal": 1 - best}}


def _before_assault(after, dice):
    """With all the dice, and after oil."""

    @cache
    def throwing(left, last, stake):
        value = np.zeros_like(after)
        for offers, chance in _throws(left, last).items():
            staked = [deciding(left - n, face, stake + n * face) for face, n in offers]
            value += chance * (np.max(staked, axis=0) if staked else after)
        return value

    @cache
    def deciding(left, last, stake):
        stop = after.take(np.arange(after.shape[2]) + stake, axis=2, mode="clip")
        return np.maximum(stop, throwing(left, last, stake)) if left else stop

    return throwing(dice, 0, 0), throwing(dice - BURNT, 0, 0)


@cache
def _throws(dice, last):
    """The chance of each list of higher faces, with their counts."""
    chances = Counter()
    for throw in map(Counter, combinations_with_replacement(FACES, dice)):
        ways = factorial(dice) / prod(map(factorial, throw.values()))
        chances[tuple(own for own in throw.items() if own[0] > last)] += ways / 6**dice
    return chances

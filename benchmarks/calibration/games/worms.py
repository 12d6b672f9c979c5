"""A solitaire with the dice of Pickomino, whose six is a worm that is worth 5.

Throw the dice, and set aside all that show one face, which you have not set aside this turn. Then
throw the rest or, if you have a worm, stop and score. A throw with no new face loses the turn, as
does running out of dice without a worm. Reach the goal before your turns run out.
"""

from collections import Counter
from functools import cache
from itertools import combinations_with_replacement
from math import factorial, prod

import numpy as np

from ludometer.rules import Rules, pile, slot

FACES, WORM = range(1, 7), 6


class Worms(Rules):
    def __init__(self, dice=8, turns=10, goal=230):
        super().__init__(players=1)
        self.dice, self.turns, self.goal = dice, turns, goal
        self.thrown, self.aside = pile(FACES), pile(FACES)
        self.score = slot(range(goal + 1))

    def play(self):
        for _ in range(self.turns):
            self.begin_turn(0)
            gain = self.take_turn()
            self.score = min(self.score + gain, self.goal)
            self.thrown.clear()
            self.aside.clear()
            if self.score == self.goal:
                return [1]
        return [0]

    def take_turn(self):
        while len(self.aside) < self.dice:
            while len(self.thrown) + len(self.aside) < self.dice:
                self.thrown.add(self.roll(6))
            new = [face for face in FACES if face in self.thrown and face not in self.aside]
            if not new:
                return 0
            face = self.choose(0, "set aside", new)
            self.aside.add(face, self.thrown.count(face))
            self.thrown.clear()
            if WORM in self.aside and (
                len(self.aside) == self.dice or self.choose(0, "next", ["stop", "throw"]) == "stop"
            ):
                return sum(min(die, 5) for die in self.aside)
        return 0


def solve(dice=8, turns=10, goal=230):
    """A turn's positions are few, and each has a vector of values: one for every score."""
    figures = {}
    for name, pick in (("optimal", np.max), ("random", np.mean)):
        values = 1.0 * (np.arange(goal + 1) == goal)
        for _ in range(turns):
            values = _before_turn(values, dice, pick)
        figures[name] = float(values[0])
    return {"player": figures}


def _before_turn(after, dice, pick):
    @cache
    def throwing(left, used, stake):
        value = np.zeros_like(after)
        for offers, chance in _throws(left, used).items():
            kept = [deciding(left - n, used | {f}, stake + n * min(f, 5)) for f, n in offers]
            value += chance * (pick(kept, axis=0) if kept else after)
        return value

    @cache
    def deciding(left, used, stake):
        stop = [after.take(np.arange(len(after)) + stake, mode="clip")] if WORM in used else []
        options = [*stop, throwing(left, used, stake)] if left else stop
        return pick(options, axis=0) if options else after

    return throwing(dice, frozenset(), 0)


@cache
def _throws(dice, used):
    """The chance of each list of new faces, with their counts."""
    chances = Counter()
    for throw in map(Counter, combinations_with_replacement(FACES, dice)):
        ways = factorial(dice) / prod(map(factorial, throw.values()))
        chances[tuple(own for own in throw.items() if own[0] not in used)] += ways / 6**dice
    return chances

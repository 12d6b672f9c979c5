"""A solitaire with a trap. Each turn, throw the dice and either score their pips or mark a face.

A face that shows may be marked twice in the game. Marks score nothing unless you make them all,
which takes every turn but one, and earns the prize. So each mark looks like a waste to a weak
player, who settles for the pips.
"""

from collections import Counter
from functools import cache
from itertools import product
from statistics import fmean

from ludometer.rules import Rules, pile, slot

FACES = range(1, 7)


class Moon(Rules):
    def __init__(self, dice=5, marks=2, prize=450):
        self.dice, self.turns, self.prize = dice, 6 * marks + 1, prize
        most = max(prize + 6 * dice, 6 * dice * self.turns)
        super().__init__(players=1, outcome_bounds=(0, most))
        self.thrown, self.unmarked = pile(FACES), pile(dict.fromkeys(FACES, marks))
        self.score = slot(range(6 * dice * self.turns + 1))

    def play(self):
        for _ in range(self.turns):
            self.begin_turn(0)
            while len(self.thrown) < self.dice:
                self.thrown.add(self.roll(6))
            faces = [face for face in FACES if face in self.thrown and face in self.unmarked]
            choice = self.choose(0, "take", ["pips", *faces], among=["pips", *FACES])
            if choice == "pips":
                self.score += sum(self.thrown)
            else:
                self.unmarked.remove(choice)
            self.thrown.clear()
        return [self.score + (0 if self.unmarked else self.prize)]


def solve(dice=5, marks=2, prize=450):
    """What is still to be gained does not depend on the score."""
    throws = Counter((sum(throw), frozenset(throw)) for throw in product(FACES, repeat=dice))

    @cache
    def gain(turns, unmarked, pick):
        if not turns:
            return 0 if unmarked else prize
        passing = gain(turns - 1, unmarked, pick)
        marking = {
            face: gain(turns - 1, unmarked[:at] + unmarked[at + 1 :], pick)
            for at, face in enumerate(unmarked)
        }
        return sum(
            ways / 6**dice * pick([pips + passing, *map(marking.get, faces & marking.keys())])
            for (pips, faces), ways in throws.items()
        )

    start = 6 * marks + 1, tuple(sorted([*FACES] * marks))
    return {"player": {"optimal": gain(*start, max), "random": gain(*start, fmean)}}

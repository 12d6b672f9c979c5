"""Solitaire Yahtzee, with no jokers and no bonus for a second Yahtzee.

    ludometer analyse examples/yahtzee.py

In each of thirteen turns, throw five dice up to three times, keeping any between throws, and then
fill an empty box. Scoring 63 in the six upper boxes earns 35 more.
"""

from itertools import combinations, combinations_with_replacement

from ludometer.rules import Rules, pile, slot

FACES = range(1, 7)
UPPER = {"ones": 1, "twos": 2, "threes": 3, "fours": 4, "fives": 5, "sixes": 6}
LOWER = ["three of a kind", "four of a kind", "full house", "small straight", "large straight"]
BOXES = [*UPPER, *LOWER, "yahtzee", "chance"]
KEEPS = [kept for size in range(5) for kept in combinations_with_replacement(FACES, size)]
# Worked out once for each throw, which is quicker than at every choice.
KEEPS_FROM = {
    dice: {kept for size in range(5) for kept in combinations(dice, size)}
    for dice in combinations_with_replacement(FACES, 5)
}


class Yahtzee(Rules):
    def __init__(self):
        super().__init__(players=1, outcome_bounds=(0, 375))
        self.empty = pile(dict.fromkeys(BOXES, 1))
        self.upper = slot(range(64))
        self.total = slot(range(376))
        self.dice = pile(FACES)

    def play(self):
        while self.empty:
            self.begin_turn(0)
            for throws_left in (2, 1, 0):
                while len(self.dice) < 5:
                    self.dice.add(self.roll(6))
                choice = self.choose(0, "take", self.options(throws_left), among=KEEPS + BOXES)
                if choice in BOXES:
                    self.fill(choice)
                    break
                self.dice.clear()
                for face in choice:
                    self.dice.add(face)
        return [self.total]

    def options(self, throws_left):
        """An empty box, or the dice to keep for another throw."""
        return [*self.empty, *KEEPS_FROM[tuple(self.dice)]] if throws_left else self.empty

    def fill(self, box):
        self.total += (points := self.points(box))
        if box in UPPER and self.upper < 63:
            self.upper = min(self.upper + points, 63)
            self.total += 35 * (self.upper == 63)
        self.empty.remove(box)
        self.dice.clear()

    def points(self, box):
        if box in UPPER:
            return UPPER[box] * self.dice.count(UPPER[box])
        alike, pips = [self.dice.count(face) for face in FACES], sum(self.dice)
        return {
            "three of a kind": pips * (max(alike) >= 3),
            "four of a kind": pips * (max(alike) >= 4),
            "full house": 25 * (2 in alike and 3 in alike),
            "small straight": 30 * self.has_run(4),
            "large straight": 40 * self.has_run(5),
            "yahtzee": 50 * (5 in alike),
            "chance": pips,
        }[box]

    def has_run(self, length):
        return any(all(low + step in self.dice for step in range(length)) for low in (1, 2, 3))

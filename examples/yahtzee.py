"""Solitaire Yahtzee, with no jokers and no bonus for a second Yahtzee.

In each of thirteen turns, throw five dice up to three times, keeping any between throws, and then
fill an empty box. Perfect play scores 245.87 on average (Tom Verhoeff's figure).
"""

from itertools import combinations_with_replacement

from ludometer.rules import Rules, pile, slot

FACES = range(1, 7)
UPPER = ["ones", "twos", "threes", "fours", "fives", "sixes"]
LOWER = ["three of a kind", "four of a kind", "full house", "small straight", "large straight"]
BOXES = [*UPPER, *LOWER, "yahtzee", "chance"]
KEEPS = [kept for size in range(5) for kept in combinations_with_replacement(FACES, size)]


class Yahtzee(Rules):
    def __init__(self):
        super().__init__(players=1, outcome_bounds=(0, 375))
        self.filled = slot([False, True], shape=len(BOXES))
        self.upper = slot(range(64))
        self.total = slot(range(376))
        self.dice = pile(FACES)

    def play(self):
        while not all(self.filled):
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
        boxes = [box for box, filled in zip(BOXES, self.filled, strict=True) if not filled]
        dice = list(self.dice)
        subsets = range(31 if throws_left else 0)
        return boxes + [tuple(d for at, d in enumerate(dice) if bits >> at & 1) for bits in subsets]

    def fill(self, box):
        points = self.points(box)
        if box in UPPER:
            bonus = 35 * (self.upper < 63 <= self.upper + points)
            self.upper = min(self.upper + points, 63)
            self.total += bonus
        self.total += points
        self.filled[BOXES.index(box)] = True
        self.dice.clear()

    def points(self, box):
        counts = [self.dice.count(face) for face in FACES]
        if box in UPPER:
            return (UPPER.index(box) + 1) * counts[UPPER.index(box)]
        return {
            "three of a kind": sum(self.dice) * (max(counts) >= 3),
            "four of a kind": sum(self.dice) * (max(counts) >= 4),
            "full house": 25 * (2 in counts and 3 in counts),
            "small straight": 30 * any(all(counts[low : low + 4]) for low in range(3)),
            "large straight": 40 * any(all(counts[low : low + 5]) for low in range(2)),
            "yahtzee": 50 * (5 in counts),
            "chance": sum(self.dice),
        }[box]

"""Shut the Box, alone. Roll two dice, and shut open tiles that add up to them, until you cannot.

You score the sum of the tiles that you have shut.
"""

from itertools import combinations

from ludometer.rules import Rules, pile, slot


class ShutTheBox(Rules):
    def __init__(self, tiles=9):
        numbers = range(1, tiles + 1)
        super().__init__(players=1, outcome_bounds=(0, sum(numbers)))
        self.total = sum(numbers)
        self.sets = [s for size in range(1, 5) for s in combinations(numbers, size) if sum(s) <= 12]
        self.open = pile(dict.fromkeys(numbers, 1))
        self.throw = slot(range(2, 13))

    def play(self):
        while True:
            self.throw = self.roll(6) + self.roll(6)
            options = [tiles for tiles in self.sets if self.can_shut(tiles)]
            if not options:
                return [self.total - sum(self.open)]
            for tile in self.choose(0, "shut", options, among=self.sets):
                self.open.remove(tile)

    def can_shut(self, tiles):
        return sum(tiles) == self.throw and all(tile in self.open for tile in tiles)

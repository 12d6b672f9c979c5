"""Nim, with a die thrown for the size of each heap.

Take any number of stones from one heap. Whoever takes the last stone wins.
"""

from ludometer.rules import Rules, slot


class Nim(Rules):
    def __init__(self, heaps=3, sides=6):
        super().__init__(players=2)
        self.sides = sides
        self.takes = [(heap, stones) for heap in range(heaps) for stones in range(1, sides + 1)]
        self.heaps = slot(range(sides + 1), shape=heaps)

    def play(self):
        self.heaps = [self.roll(self.sides) for _ in self.heaps]
        while True:
            for player in self.players:
                options = [(heap, n) for heap, n in self.takes if n <= self.heaps[heap]]
                heap, stones = self.choose(player, "take", options, among=self.takes)
                self.heaps[heap] -= stones
                if not any(self.heaps):
                    return [seat == player for seat in self.players]

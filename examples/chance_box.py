"""Yahtzee's Chance box, alone: a solo dice game scored in points.

    ludometer solve examples/chance_box.py

Roll five dice. Twice, reroll any of them that you like. You score the sum of the pips.
"""

from itertools import combinations, combinations_with_replacement

from ludometer.rules import Rules, pile

FACES = range(1, 7)


class ChanceBox(Rules):
    def __init__(self, dice=5, rerolls=2):
        super().__init__(players=1, outcome_bounds=(dice, 6 * dice))
        self.dice, self.rerolls = dice, rerolls
        self.sizes = range(dice + 1)
        self.keeps = [kept for n in self.sizes for kept in combinations_with_replacement(FACES, n)]
        self.table = pile(FACES)

    def play(self):
        self.throw(kept=())
        for _ in range(self.rerolls):
            options = [kept for n in self.sizes for kept in combinations(self.table, n)]
            self.throw(self.choose(0, "keep", options, among=self.keeps))
        return [sum(self.table)]

    def throw(self, kept):
        self.table.clear()
        for face in kept:
            self.table.add(face)
        while len(self.table) < self.dice:
            self.table.add(self.roll(6))

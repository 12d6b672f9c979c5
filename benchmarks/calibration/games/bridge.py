"""A solitaire whose best plan pays only at its very end, and is worth 1.

Each turn, lay a plank or patch the bridge. Only one plank of four fits, as the wind and the turn
decide. Laying them all wins. Patching in a third of the turns, as random play may, wins on a toss.
"""

from ludometer.rules import Rules, slot


class Bridge(Rules):
    def __init__(self, planks=40):
        super().__init__(players=1)
        self.planks = planks
        self.laid, self.patched = slot(range(planks + 1)), slot(range(planks + 1))
        self.wind = slot(range(6))

    def play(self):
        for turn in range(self.planks):
            self.begin_turn(0)
            self.wind = self.roll(6) - 1
            choice = self.choose(0, "do", [*range(4), "patch"])
            self.patched += choice == "patch"
            self.laid += choice == (self.wind + turn * turn) % 4
        return [self.laid == self.planks or (3 * self.patched > self.planks and self.roll(2) == 1)]

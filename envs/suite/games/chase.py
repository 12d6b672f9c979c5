"""Two cats chase a mouse on a small grid, from random squares. Each in turn steps to a neighbour.

The mouse scores the rounds that it survives, and the cats score the rounds that are left.
"""

from ludometer.rules import Rules, slot

MOUSE, CATS = 0, (1, 2)
STEPS = {"up": (0, -1), "down": (0, 1), "left": (-1, 0), "right": (1, 0)}


class Chase(Rules):
    def __init__(self, width=4, height=3, rounds=5):
        super().__init__(roles=("mouse", "cat", "cat"), outcome_bounds=(0, rounds))
        self.width, self.height, self.rounds = width, height, rounds
        self.x = slot(range(width), per_player=True)
        self.y = slot(range(height), per_player=True)

    def play(self):
        for player in self.players:
            self.x[player] = self.roll(self.width) - 1
            self.y[player] = self.roll(self.height) - 1
        for survived in range(self.rounds):
            for player in self.players:
                ways = [way for way in STEPS if self.can_step(player, way)]
                across, down = STEPS[self.choose(player, "step", ways)]
                self.x[player] += across
                self.y[player] += down
                if any(self.has_caught(cat) for cat in CATS):
                    return [survived, self.rounds - survived, self.rounds - survived]
        return [self.rounds, 0, 0]

    def can_step(self, player, way):
        across, down = STEPS[way]
        x, y = self.x[player] + across, self.y[player] + down
        return 0 <= x < self.width and 0 <= y < self.height

    def has_caught(self, cat):
        return self.x[cat] == self.x[MOUSE] and self.y[cat] == self.y[MOUSE]

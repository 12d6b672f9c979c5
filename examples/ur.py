"""The Royal Game of Ur, as a designer would write it. The built-in `game=ur` has the same rules.

    ludometer solve examples/ur.py +game.args.pieces=3

Throw four two-sided dice, and move one piece that far: in from home, along a route of 14 steps, or
off its end by an exact throw. Steps 5 to 12 are shared, and landing on a rival there sends it home.
A rosette is safe, and gives another throw. The first to bring every piece off wins.
"""

from itertools import product

from ludometer.rules import Rules, slot

HOME, OFF = 0, 15
SHARED, ROSETTES = range(5, 13), (4, 8, 14)
THROWS = [sum(dice) for dice in product((0, 1), repeat=4)]


class Ur(Rules):
    def __init__(self, pieces=7):
        super().__init__(players=2)
        self.pieces = pieces
        self.home = slot(range(pieces + 1), per_player=True, start=pieces)
        self.off = slot(range(pieces + 1), per_player=True)
        self.on = slot([False, True], per_player=True, shape=OFF)

    def play(self):
        player = 0
        while True:
            self.begin_turn(player)
            throw, lands = self.roll(THROWS), None
            if steps := [step for step in range(OFF) if self.can_move(player, step, throw)]:
                step = self.choose(player, "move from", steps)
                self.move(player, step, lands := step + throw)
            if self.off[player] == self.pieces:
                return [seat == player for seat in self.players]
            if lands not in ROSETTES:
                player = 1 - player

    def can_move(self, player, step, throw):
        lands, has_piece = step + throw, self.on[player, step] if step else self.home[player]
        if not throw or not has_piece or lands > OFF:
            return False
        if lands == OFF:
            return True
        is_safe = lands in SHARED and lands in ROSETTES and self.on[1 - player, lands]
        return not (self.on[player, lands] or is_safe)

    def move(self, player, step, lands):
        if step == HOME:
            self.home[player] -= 1
        self.on[player, step] = False
        if lands == OFF:
            self.off[player] += 1
            return
        self.on[player, lands] = True
        if lands in SHARED and self.on[1 - player, lands]:
            self.on[1 - player, lands] = False
            self.home[1 - player] += 1

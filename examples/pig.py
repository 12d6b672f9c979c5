"""The dice game Pig.

    ludometer analyse examples/pig.py +game.args.goal=20

Roll a die as often as you dare, adding up the pips. Hold, and you bank them. Roll a 1, and you lose
them. The first to reach the goal wins.
"""

from ludometer.rules import Rules, slot


class Pig(Rules):
    def __init__(self, goal=100, sides=6):
        super().__init__(players=2)
        self.goal, self.sides = goal, sides
        self.score = slot(range(goal), per_player=True)
        self.stake = slot(range(goal))

    def play(self):
        while True:
            for player in self.players:
                self.begin_turn(player)
                while (die := self.roll(self.sides)) != 1:
                    if self.score[player] + self.stake + die >= self.goal:
                        return [seat == player for seat in self.players]
                    self.stake += die
                    if self.choose(player, "next", ["hold", "roll"]) == "hold":
                        self.score[player] += self.stake
                        break
                self.stake = 0

"""Sid Sackson's dice game Can't Stop. The full game is estimated, and a small one is solved:

    ludometer analyse examples/cant_stop.py
    ludometer solve examples/cant_stop.py +game.args.sides=3 '+game.args.lengths=[1,2,2,2,1]'

There is a column for each sum of two dice. On your turn, roll four dice, split them into two pairs,
and move a runner up the column of each pair's sum. You have three runners. Stop to keep what they
have gained, or roll again: if no runner can move, you lose it. Stopping at the top of a column
claims it and closes it, and the first to claim three wins.
"""

from itertools import combinations_with_replacement

from ludometer.rules import Rules, pile, slot

RUNNERS = 3


class CantStop(Rules):
    def __init__(self, lengths=(3, 5, 7, 9, 11, 13, 11, 9, 7, 5, 3), sides=6, players=2, goal=3):
        super().__init__(players=players)
        if len(lengths) != 2 * sides - 1 or min(lengths) < 1:
            raise ValueError(f"dice of {sides} sides need {2 * sides - 1} lengths of at least 1")
        if not 0 <= players * (goal - 1) < len(lengths):
            raise ValueError(f"{len(lengths)} columns could run out before anyone has {goal}")
        self.sides, self.goal = sides, goal
        self.top = dict(enumerate(lengths, start=2))
        self.advances = [(column,) for column in self.top]
        self.advances += combinations_with_replacement(self.top, 2)
        self.marker = slot(range(max(lengths) + 1), per_player=True, shape=len(lengths))
        self.runner = slot(range(max(lengths) + 1), shape=len(lengths))
        self.dice = pile(range(1, sides + 1))

    def play(self):
        while True:
            for player in self.players:
                self.begin_turn(player)
                while options := self.throw():
                    for column in self.choose(player, "advance", options, among=self.advances):
                        height = self.runner[column - 2] or self.marker[player, column - 2]
                        self.runner[column - 2] = min(height + 1, self.top[column])
                    if self.choose(player, "next", ["stop", "roll"]) == "stop":
                        self.stop(player)
                        break
                self.runner = [0] * len(self.top)
                if len(self.claimed(player)) >= self.goal:
                    return [seat == player for seat in self.players]

    def throw(self):
        """Both sums of a split must be used if they can be. Otherwise either may be."""
        for _ in range(4):
            self.dice.add(self.roll(self.sides))
        a, b, c, d = self.dice
        self.dice.clear()
        options = []
        for low, high in ((a + b, c + d), (a + c, b + d), sorted((a + d, b + c))):
            if self.can_run(low, high):
                options.append((low, high))
            else:
                options += [(column,) for column in (low, high) if self.can_run(column, column)]
        return options

    def can_run(self, one, other):
        new = (self.runner[one - 2] == 0) + (other != one and self.runner[other - 2] == 0)
        running = sum(height > 0 for height in self.runner)
        return running + new <= RUNNERS and self.is_open(one) and self.is_open(other)

    def is_open(self, column):
        top = self.top[column]
        return self.runner[column - 2] < top and all(own[column - 2] < top for own in self.marker)

    def stop(self, player):
        for place, height in enumerate(self.runner):
            if height == self.top[place + 2]:
                for own in self.marker:
                    own[place] = 0
            self.marker[player, place] = height or self.marker[player, place]

    def claimed(self, player):
        own = self.marker[player]
        return [column for column, top in self.top.items() if own[column - 2] == top]

    def stats(self):
        *losers, winner = sorted(map(self.claimed, self.players), key=len)
        return {
            "columns claimed by the losers": sum(map(len, losers)),
            "winner has the middle column": self.sides + 1 in winner,
        }

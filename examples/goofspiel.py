"""Goofspiel, a game of moves made at once.

    ludometer solve examples/goofspiel.py

Each player holds the cards 1 to N, and a third set is shuffled as prizes. A prize is turned up,
and both bid a card at once. The higher bid takes the prize's points, and a tie discards it. The
outcome is your points less your rival's.
"""

from ludometer.rules import Rules, pile, slot


class Goofspiel(Rules):
    def __init__(self, cards=4):
        suit = dict.fromkeys(range(1, cards + 1), 1)
        super().__init__(players=2, outcome_bounds=(-sum(suit), sum(suit)))
        self.prizes = pile(suit)
        self.prize = slot([None, *suit])
        self.hand = pile(suit, per_player=True)
        self.score = slot(range(sum(suit) + 1), per_player=True)

    def play(self):
        while self.prizes:
            self.prize = self.draw(self.prizes)
            bids = [self.choose(seat, "bid", self.hand[seat], secret=True) for seat in self.players]
            for seat in self.players:
                self.show(1 - seat, "rival's bid", bids[seat])
                self.hand[seat].remove(bids[seat])
                self.score[seat] += self.prize * (bids[seat] > bids[1 - seat])
        lead = self.score[0] - self.score[1]
        return [lead, -lead]

"""Kuhn poker, the smallest game with a bluff.

    ludometer solve examples/kuhn_poker.py

Each player antes a chip and gets one card, from a deck of one more than there are players. In turn
they pass or bet a chip. After a bet, each of the others folds or calls. The highest card left wins.
"""

from ludometer.rules import Rules, pile, slot


class Kuhn(Rules):
    def __init__(self, players=2):
        super().__init__(players=players, outcome_bounds=(-2, 2 * (players - 1)))
        cards = range(1, players + 2)
        self.deck = pile(dict.fromkeys(cards, 1), seen_by="nobody")
        self.hand = pile(cards, per_player=True, seen_by="owner")
        self.stake = slot([1, 2], per_player=True)

    def play(self):
        for player in self.players:
            self.draw(self.deck, to=self.hand[player])
        for player in self.players:
            if self.choose(player, "open", ["pass", "bet"]) == "bet":
                self.stake[player] = 2
                for other in [*self.players[player + 1 :], *self.players[:player]]:
                    if self.choose(other, "answer", ["fold", "call"]) == "call":
                        self.stake[other] = 2
                break
        winner = max(self.players, key=lambda seat: (self.stake[seat], self.hand[seat][0]))
        return [sum(self.stake) * (seat == winner) - self.stake[seat] for seat in self.players]

"""A short Whist with hidden hands, for two to four players. It is too large to solve.

    ludometer analyse examples/whist.py

Each player is dealt five of 24 cards, and the rest stay hidden. Follow the suit that was led if you
can. The highest spade takes the trick, or else the highest card of that suit, and its player leads
the next. Most tricks wins, and of those who tie, the one who took a trick last.
"""

from typing import NamedTuple

from ludometer.rules import Rules, pile, slot

RANKS, SUITS = ("9", "10", "J", "Q", "K", "A"), ("clubs", "diamonds", "hearts", "spades")


class Card(NamedTuple):
    name: str
    suit: str
    height: int


CARDS = [Card(f"{rank} of {suit}", suit, RANKS.index(rank)) for suit in SUITS for rank in RANKS]


class Whist(Rules):
    def __init__(self, players=3, hand=5):
        super().__init__(players=players)
        self.size = hand
        self.deck = pile(dict.fromkeys(CARDS, 1), seen_by="nobody")
        self.hand = pile(CARDS, per_player=True, seen_by="owner")
        self.table = pile(CARDS, per_player=True)
        self.played = pile(CARDS, per_player=True)
        self.led = slot([None, *SUITS])
        self.tricks = slot(range(hand + 1), per_player=True)
        self.ahead = slot([None, *self.players])

    def play(self):
        for _ in range(self.size):
            for player in self.players:
                self.draw(self.deck, to=self.hand[player])
        leader = 0
        for _ in range(self.size):
            leader = self.play_trick(leader)
            self.tricks[leader] += 1
            if self.tricks[leader] == max(self.tricks):
                self.ahead = leader
        return [seat == self.ahead for seat in self.players]

    def play_trick(self, leader):
        for turn in self.players:
            player = (leader + turn) % len(self.players)
            hand = self.hand[player]
            can_follow = any(card.suit == self.led for card in hand)
            options = [card for card in hand if card.suit == self.led or not can_follow]
            hand.move(card := self.choose(player, "play", options), to=self.table[player])
            self.led = self.led or card.suit
        taker = max(self.players, key=lambda seat: self.strength(self.table[seat][0]))
        for seat in self.players:
            self.table[seat].move_all(to=self.played[seat])
        self.led = None
        return taker

    def strength(self, card):
        return card.suit == "spades", card.suit == self.led, card.height

    def stats(self):
        trumps = sum(card.suit == "spades" for card in self.played[self.ahead])
        return {"winner's tricks": self.tricks[self.ahead], "winner's trumps": trumps}

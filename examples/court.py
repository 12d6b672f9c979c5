"""A card game of hidden hands, after Seiji Kanai's Love Letter.

    ludometer play examples/court.py

Hold one card, draw another and play one of the two for its effect. The last player in wins, or the
highest card when the deck runs out.
"""

from ludometer.rules import Rules, pile, slot

CARDS = ["Guard", "Priest", "Baron", "Maid", "Prince", "King", "Countess", "Princess"]
RANK = {card: rank for rank, card in enumerate(CARDS, start=1)}
COPIES = dict(zip(CARDS, [5, 2, 2, 2, 2, 1, 1, 1], strict=True))


class Court(Rules):
    def __init__(self, players=3):
        super().__init__(players=players)
        self.deck = pile(COPIES, seen_by="nobody")
        self.hand = pile(CARDS, per_player=True, seen_by="owner")
        self.played = pile(CARDS, per_player=True)
        self.safe = slot([False, True], per_player=True)

    def play(self):
        for player in self.players:
            self.draw(self.deck, to=self.hand[player])
        while True:
            for player in self.players:
                if len(self.deck) < 2 or sum(len(self.hand[p]) for p in self.players) == 1:
                    best = max(self.rank(p) for p in self.players)
                    return [self.rank(p) == best for p in self.players]
                if self.hand[player]:
                    self.take_turn(player)

    def take_turn(self, player):
        self.begin_turn(player)
        hand = self.hand[player]
        self.draw(self.deck, to=hand)
        forced = "Countess" in hand and ("King" in hand or "Prince" in hand)
        card = self.choose(player, "play", [c for c in hand if c == "Countess" or not forced])
        hand.move(card, to=self.played[player])
        self.safe[player] = card == "Maid"
        if card == "Princess":
            self.discard(player)
        exposed = [p for p in self.players if self.hand[p] and not self.safe[p]]
        targets = [p for p in exposed if p != player or card == "Prince"]
        if targets and card not in ("Maid", "Countess", "Princess"):
            self.use(card, player, self.choose(player, "target", targets))

    def use(self, card, player, target):
        theirs, mine = self.hand[target][0], self.hand[player][0]
        if card == "Guard":
            if self.choose(player, "guess", [c for c in CARDS if c != "Guard"]) == theirs:
                self.discard(target)
        elif card == "Priest":
            self.show(player, "their card", theirs)
        elif card == "Baron" and theirs != mine:
            self.discard(target if RANK[theirs] < RANK[mine] else player)
        elif card == "Prince":
            self.discard(target)
            if theirs != "Princess":
                self.draw(self.deck, to=self.hand[target])
        elif card == "King":
            self.hand[player].move(mine, to=self.hand[target])
            self.hand[target].move(theirs, to=self.hand[player])

    def rank(self, player):
        return sum(RANK[card] for card in self.hand[player])

    def discard(self, player):
        self.hand[player].move_all(to=self.played[player])

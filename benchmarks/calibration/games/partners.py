"""Liar's Dice for two pairs, with the rules of OpenSpiel's game for two.

A pair shares two five-sided dice, whose top face is wild, and its partners take turns to speak for
it. Both see those dice and every bid, so a pair can do just what one player could. The game's
value is therefore that of the game for two.
"""

from ludometer.rules import Rules, pile

FACES = range(1, 6)
BIDS = [(count, face) for count in range(1, 5) for face in FACES]


class Partners(Rules):
    def __init__(self):
        super().__init__(roles=("first", "second", "third", "fourth"))
        self.dice = pile(FACES, per_player=True, seen_by="owner")

    def play(self):
        for pair in range(2):
            for _ in range(2):
                die = self.roll(5, seen_by=pair)
                self.dice[pair].add(die)
                self.dice[pair + 2].add(die)
        last, speaker = self.choose(0, "bid", range(len(BIDS))), 1
        while True:
            higher = [bid for bid in range(len(BIDS) + 1) if bid > last]
            said = self.choose(speaker, "bid", higher)
            if said == len(BIDS):  # "Liar!"
                count, face = BIDS[last]
                shown = sum(die in (face, 5) for pair in range(2) for die in self.dice[pair])
                return [(seat % 2 == speaker % 2) == (shown < count) for seat in self.players]
            last, speaker = said, (speaker + 1) % 4

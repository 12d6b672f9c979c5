"""Kalah.

Sow the seeds of one of your pits, one by one, past your store and on into your rival's pits. End in
your store, and you move again. End in an empty pit of yours that faces some seeds, and you store
them all. Once either row is empty, each stores what is left in its own. The fuller store wins.
"""

from ludometer.rules import Rules, slot


class Kalah(Rules):
    def __init__(self, pits=6, seeds=3):
        super().__init__(players=2)
        self.pits, self.half = pits, pits * seeds
        self.row = slot(range(2 * self.half + 1), per_player=True, shape=pits, start=seeds)
        self.store = slot(range(2 * self.half + 1), per_player=True)

    def play(self):
        player = 0
        while any(self.row[0]) and any(self.row[1]) and max(self.store) <= self.half:
            pit = self.choose(player, "sow", [p for p in range(self.pits) if self.row[player, p]])
            if self.sow(player, pit) != self.pits:
                player = 1 - player
        totals = [self.store[seat] + sum(self.row[seat]) for seat in self.players]
        return [0.5 if total == self.half else total > self.half for total in totals]

    def sow(self, player, place):
        """Returns where the last seed fell, counting the sower's pits, its store and the rest."""
        seeds, self.row[player, place] = self.row[player, place], 0
        for _ in range(seeds):
            place = (place + 1) % (2 * self.pits + 1)
            if place == self.pits:
                self.store[player] += 1
            elif place < self.pits:
                self.row[player, place] += 1
            else:
                self.row[1 - player, place - self.pits - 1] += 1
        facing = self.pits - 1 - place
        if place < self.pits and self.row[player, place] == 1 and self.row[1 - player, facing]:
            self.store[player] += 1 + self.row[1 - player, facing]
            self.row[player, place] = self.row[1 - player, facing] = 0
        return place

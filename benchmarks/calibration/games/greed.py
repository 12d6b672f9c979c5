"""Three players each take two turns of Pig, with a die of 0 to 3. The highest total wins."""

from ludometer.rules import Rules, slot

MUST_HOLD = 6


class Greed(Rules):
    def __init__(self):
        super().__init__(players=3)
        self.total = slot(range(17), per_player=True)
        self.stake = slot(range(MUST_HOLD + 3))

    def play(self):
        for turn in range(6):
            self.begin_turn(player := turn % 3)
            while die := self.roll([0, 1, 2, 3]):
                self.stake += die
                if (
                    self.stake >= MUST_HOLD
                    or self.choose(player, "next", ["hold", "roll"]) == "hold"
                ):
                    self.total[player] += self.stake
                    break
            self.stake = 0
        leads = [total == max(self.total) for total in self.total]
        return [own / sum(leads) for own in leads]

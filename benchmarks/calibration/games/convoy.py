"""Two smugglers against a guard: a large game with allies, whose value is known by construction.

Each night one of five roads is open. Only the scout sees which, and it shows the driver one of five
flags, which mean nothing until the two agree. The driver picks a road and a load, while the guard
either inspects or rests. A load gets through only on the open road, and the smugglers then score:

              rests   inspects
    heavy       4        0
    light       1        2

A guard who inspects 3 nights in 5 holds either load to 8/5, whatever the smugglers do. They get
that much with a flag for each road, and a heavy load 1 night in 5. So four nights are worth 6.4.
"""

from ludometer.rules import Rules, slot

SCOUT, DRIVER, GUARD = range(3)
ROADS, NIGHTS, MOST = 5, 4, 16
PAY = {
    ("heavy", "rests"): 4,
    ("heavy", "inspects"): 0,
    ("light", "rests"): 1,
    ("light", "inspects"): 2,
}


class Convoy(Rules):
    def __init__(self):
        super().__init__(roles=("scout", "driver", "guard"), outcome_bounds=(0, MOST))
        self.night = slot(range(NIGHTS))
        self.score = slot(range(MOST + 1), seen_by="nobody")

    def play(self):
        for night in range(NIGHTS):
            self.night = night
            open_road = self.roll(ROADS, seen_by=SCOUT)
            flag = self.choose(SCOUT, "flag", range(ROADS), secret=True)
            self.show(DRIVER, "flag seen", flag)
            road = self.choose(DRIVER, "road", range(1, ROADS + 1), secret=True)
            load = self.choose(DRIVER, "load", ["heavy", "light"], secret=True)
            watch = self.choose(GUARD, "watch", ["rests", "inspects"], secret=True)
            if road == open_road:
                self.score += PAY[load, watch]
        return [self.score, self.score, MOST - self.score]


def solve():
    """Each role's `optimal`, by the formula for a 2 × 2 matrix game with no saddle point."""
    a, b, c, d = PAY.values()
    value = NIGHTS * (a * d - b * c) / (a + d - b - c)
    values = {"scout": value, "driver": value, "guard": MOST - value}
    return {role: {"optimal": optimal} for role, optimal in values.items()}

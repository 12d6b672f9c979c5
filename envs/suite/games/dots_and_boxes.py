"""Dots and Boxes, with four boxes. Draw a side. If it closes a box, score that and draw again."""

from ludometer.rules import Rules, slot

# Sides 0 to 5 run across, and 6 to 11 run down.
SIDES = 12
BOXES = [(0, 2, 6, 7), (1, 3, 7, 8), (2, 4, 9, 10), (3, 5, 10, 11)]


class DotsAndBoxes(Rules):
    def __init__(self):
        super().__init__(players=2, outcome_bounds=(0, len(BOXES)))
        self.drawn = slot([False, True], shape=SIDES)
        self.score = slot(range(len(BOXES) + 1), per_player=True)

    def play(self):
        player = 0
        while free := [side for side in range(SIDES) if not self.drawn[side]]:
            self.drawn[self.choose(player, "draw", free)] = True
            closed = sum(all(self.drawn[side] for side in box) for box in BOXES)
            self.score[player] += (gain := closed - sum(self.score))
            player = player if gain else 1 - player
        return list(self.score)

"""Small games scored in points, beside those in examples/."""

from ludometer import CHANCE, OVER


class Tiny2048:
    """2048 on a 2 × 2 board, which pays `prize` for reaching `goal`. A state is (tiles, due)."""

    roles = ("player",)
    num_actions = 4
    perfect_information = True
    # For each direction, its two lines of cells, each from the wall that tiles slide to.
    LINES = (((0, 1), (2, 3)), ((1, 0), (3, 2)), ((0, 2), (1, 3)), ((2, 0), (3, 1)))

    def __init__(self, goal=32, prize=1):
        self.goal, self.prize, self.outcome_bounds = goal, prize, (0, prize)

    def start(self):
        return (0, 0, 0, 0), 2

    def mover(self, state):
        tiles, due = state
        if self.goal in tiles:
            return OVER
        return CHANCE if due else 0 if self.actions(state) else OVER

    def chances(self, state):
        empty = [cell for cell in range(4) if not state[0][cell]]
        return [(2 * c + four, (0.9, 0.1)[four] / len(empty)) for c in empty for four in (0, 1)]

    def actions(self, state):
        return [move for move in range(4) if self.step(state, move)[0] != state[0]]

    def step(self, state, move):
        tiles, due = list(state[0]), state[1]
        if due:
            tiles[move // 2] = 2 << move % 2
            return tuple(tiles), due - 1
        for near, far in self.LINES[move]:
            if tiles[near] in (0, tiles[far]):
                tiles[near], tiles[far] = tiles[near] + tiles[far], 0
        return tuple(tiles), 1

    def outcome(self, state):
        return [self.prize * (self.goal in state[0])]

    def observe(self, state, player):
        return [tile.bit_length() / 6 for tile in state[0]]

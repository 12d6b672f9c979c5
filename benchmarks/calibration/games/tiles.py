"""2048 on a small board. Slide the tiles, merge equal pairs, and make the goal before it locks.

A square holds its tile's power of 2. After each slide a 2 appears, or one time in ten a 4.
"""

from ludometer.rules import Rules, slot

WAYS, NEW = ["left", "right", "up", "down"], [1] * 9 + [2]


class Tiles(Rules):
    def __init__(self, height=2, width=3, goal=64):
        super().__init__(players=1)
        self.squares, self.goal = range(height * width), goal.bit_length() - 1
        self.board = slot(range(self.goal + 1), shape=height * width)
        rows = [tuple(self.squares[y * width : (y + 1) * width]) for y in range(height)]
        columns = [tuple(self.squares[x::width]) for x in range(width)]
        lines = rows, [row[::-1] for row in rows], columns, [own[::-1] for own in columns]
        self.lines = dict(zip(WAYS, map(tuple, lines), strict=True))

    def play(self):
        self.add_tile()
        while self.goal not in self.board:
            self.add_tile()
            if not (ways := [way for way in WAYS if self.slid(way) != list(self.board)]):
                return [0]
            self.board = self.slid(self.choose(0, "slide", ways))
        return [1]

    def add_tile(self):
        square = self.roll([square for square in self.squares if not self.board[square]])
        self.board[square] = self.roll(NEW)

    def slid(self, way):
        after = [0 for _ in self.squares]
        for line in self.lines[way]:
            tiles = [self.board[square] for square in line if self.board[square]]
            for square in line:
                if tiles:
                    after[square] = tiles.pop(0)
                    if tiles and tiles[0] == after[square]:
                        after[square] = tiles.pop(0) + 1
        return after

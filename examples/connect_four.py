"""Connect Four.

    ludometer solve examples/connect_four.py +game.args.width=4 +game.args.height=4

Drop a disc into a column, and win with four in a line.
"""

from ludometer.rules import Rules, slot


class ConnectFour(Rules):
    def __init__(self, width=7, height=6):
        super().__init__(players=2)
        self.width, self.height = width, height
        self.board = slot([None, *self.players], shape=(height, width))

    def play(self):
        for turn in range(self.width * self.height):
            player = turn % 2
            open_columns = [x for x in range(self.width) if self.board[0, x] is None]
            x = self.choose(player, "column", open_columns)
            y = max(y for y in range(self.height) if self.board[y, x] is None)
            self.board[y, x] = player
            for dy, dx in ((0, 1), (1, 0), (1, 1), (1, -1)):
                if self.run(player, y, x, dy, dx) + self.run(player, y, x, -dy, -dx) >= 3:
                    return [seat == player for seat in self.players]
        return [0.5, 0.5]

    def run(self, player, y, x, dy, dx):
        """How many of the player's discs follow this one in a direction."""
        for length in range(3):
            y, x = y + dy, x + dx
            if not (0 <= y < self.height and 0 <= x < self.width and self.board[y, x] == player):
                return length
        return 3

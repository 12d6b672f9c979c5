"""Tic-tac-toe. Mark a free square, and win with three in a line."""

from ludometer.rules import Rules, slot

ROWS = [(first, first + 1, first + 2) for first in (0, 3, 6)]
LINES = [*ROWS, *zip(*ROWS, strict=True), (0, 4, 8), (2, 4, 6)]


class TicTacToe(Rules):
    def __init__(self):
        super().__init__(players=2)
        self.board = slot([None, *self.players], shape=9)

    def play(self):
        for turn in range(9):
            player = turn % 2
            free = [square for square in range(9) if self.board[square] is None]
            self.board[self.choose(player, "mark", free)] = player
            if any(all(self.board[square] == player for square in line) for line in LINES):
                return [seat == player for seat in self.players]
        return [0.5, 0.5]

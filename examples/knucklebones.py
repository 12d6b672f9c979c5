"""Knucklebones, the dice game of Massive Monster's Cult of the Lamb, as a `Game`.

    ludometer analyse examples/knucklebones.py

Each player has three columns of three places. Roll a die and put it in a column: that knocks every
die of the same number out of your rival's facing column. A die scores its pips times the number of
dice like it in its column. The game ends when a board is full, and is scored by the margin.
"""

from ludometer import CHANCE, OVER

COLUMNS, HEIGHT, SIDES = ("left", "middle", "right"), 3, 6
FACES = [(pips, 1 / SIDES) for pips in range(1, SIDES + 1)]
MOST = len(COLUMNS) * HEIGHT * HEIGHT * SIDES


def score(board):
    return sum(pips * column.count(pips) for column in board for pips in column)


class Knucklebones:
    """A state is whose turn it is, their die (0 until it is rolled), their board and the other."""

    roles = ("first", "second")
    num_actions = len(COLUMNS)
    perfect_information = True
    outcome_bounds = (-MOST, MOST)

    def start(self):
        return (0, 0, ((),) * len(COLUMNS), ((),) * len(COLUMNS))

    def mover(self, state):
        turn, die, _, other = state
        return turn if die else OVER if min(map(len, other)) == HEIGHT else CHANCE

    def chances(self, state):
        return FACES

    def actions(self, state):
        return [place for place, column in enumerate(state[2]) if len(column) < HEIGHT]

    def step(self, state, move):
        turn, die, own, other = state
        if not die:
            return (turn, move, own, other)
        own, other = list(own), list(other)
        own[move] = tuple(sorted((*own[move], die)))
        other[move] = tuple(pips for pips in other[move] if pips != die)
        return (1 - turn, 0, tuple(other), tuple(own))

    def outcome(self, state):
        first, second = map(score, self._boards(state, 0))
        return (first - second, second - first)

    def observe(self, state, player):
        """Your turn or not; the die; and by column, how full it is and how many of each number."""
        turn, die, _, _ = state
        own, other = self._boards(state, player)
        seen = [turn == player, *(die == pips for pips, _ in FACES)]
        for column in own + other:
            marks = [0] * (SIDES + 2) * HEIGHT
            for place, pips in enumerate(column):
                marks[place] = marks[pips * HEIGHT + column.count(pips) - 1] = 1
                if pips == die:
                    marks[-column.count(pips)] = 1
            seen += marks
        return seen

    def render(self, state, player):
        lines = [
            f"{role:<7}" + " | ".join("".join(map(str, dice)).ljust(HEIGHT, ".") for dice in board)
            for role, board in zip(self.roles, self._boards(state, 0), strict=True)
        ]
        return "\n".join([*lines, f"{self.roles[state[0]]} has rolled {state[1] or 'nothing yet'}"])

    def describe(self, state, move):
        return f"{COLUMNS[move]} column" if state[1] else f"the die shows {move}"

    def stats(self, state):
        boards = self._boards(state, 0)
        triples = sum(column == column[:1] * HEIGHT != () for board in boards for column in board)
        return {"winning score": max(map(score, boards)), "triples at the end": triples}

    def _boards(self, state, player):
        turn, _, own, other = state
        return (own, other) if player == turn else (other, own)

"""Small games for the calibration suite, of kinds that examples/ and OpenSpiel lack."""

from functools import cache
from itertools import combinations

from ludometer import CHANCE, OVER

DIE = [(face, 1 / 6) for face in range(1, 7)]
SEATS = ("first", "second", "third")


def one_hot(value, size):
    return [value == index for index in range(size)]


def shared_win(scores):
    return [(score == max(scores)) / scores.count(max(scores)) for score in scores]


class Greed:
    """Three players each take two turns of Pig, with a die of 0 to 3. The highest total wins."""

    roles, num_actions, perfect_information = SEATS, 2, True

    def start(self):
        return (0, (0, 0, 0), 0, True)  # the turn, the totals, the stake, and whether the die is up

    def mover(self, state):
        return OVER if state[0] == 6 else CHANCE if state[3] else state[0] % 3

    def chances(self, state):
        return [(face, 1 / 4) for face in range(4)]

    def actions(self, state):
        return (0, 1) if state[2] < 6 else (0,)

    def step(self, state, move):
        turn, totals, stake, rolling = state
        if move:
            return (turn, totals, stake + move * rolling, not rolling)
        gained = 0 if rolling else stake
        return (
            turn + 1,
            tuple(t + gained * (p == turn % 3) for p, t in enumerate(totals)),
            0,
            True,
        )

    def outcome(self, state):
        return shared_win(state[1])

    def observe(self, state, player):
        turn, totals, stake, rolling = state
        return [*one_hot(turn, 7), *(total / 16 for total in totals), *one_hot(stake, 9), rolling]


class Landing:
    """Three players share a pawn. Roll a die, and move its pips or 1. Whoever reaches 20 wins."""

    roles, num_actions, perfect_information = SEATS, 2, True

    def start(self):
        return (0, 0, 0)  # who is to move, the pawn's square, and the roll

    def mover(self, state):
        return OVER if state[1] >= 20 else state[0] if state[2] else CHANCE

    def chances(self, state):
        return DIE

    def actions(self, state):
        return (0, 1)

    def step(self, state, move):
        turn, square, roll = state
        return ((turn + 1) % 3, square + (roll if move else 1), 0) if roll else (turn, square, move)

    def outcome(self, state):
        return one_hot((state[0] - 1) % 3, 3)

    def observe(self, state, player):
        return [*one_hot((state[0] - player) % 3, 3), *one_hot(state[1], 20), *one_hot(state[2], 7)]


class ShutTheBox:
    """Roll two dice, and shut tiles from 1 to 9 that add up to them. Score what you shut."""

    roles, perfect_information, outcome_bounds = ("player",), True, (0, 45)
    SETS = tuple(c for n in range(1, 5) for c in combinations(range(1, 10), n) if sum(c) <= 12)
    num_actions = len(SETS)

    def start(self):
        return (frozenset(range(1, 10)), 0)

    def mover(self, state):
        return CHANCE if not state[1] else 0 if self.actions(state) else OVER

    def chances(self, state):
        return [(total, (6 - abs(total - 7)) / 36) for total in range(2, 13)]

    @staticmethod
    @cache
    def actions(state):
        tiles, roll = state
        return [a for a, s in enumerate(ShutTheBox.SETS) if sum(s) == roll and tiles.issuperset(s)]

    def step(self, state, move):
        return (state[0].difference(self.SETS[move]), 0) if state[1] else (state[0], move)

    def outcome(self, state):
        return [45 - sum(state[0])]

    def observe(self, state, player):
        return [*(tile in state[0] for tile in range(1, 10)), *one_hot(state[1], 13)]


class Tiles:
    """2048 on a board of two rows of three. Make a 64 before the board locks."""

    roles, num_actions, perfect_information = ("player",), 4, True
    ROWS, COLUMNS = ((0, 1, 2), (3, 4, 5)), ((0, 3), (1, 4), (2, 5))

    def start(self):
        return ((0,) * 6, True)  # each square's power of 2, and whether a tile is due

    def mover(self, state):
        return OVER if 6 in state[0] else CHANCE if state[1] else 0 if self.actions(state) else OVER

    def chances(self, state):
        free = [square for square, tile in enumerate(state[0]) if not tile]
        return [(2 * s + big, (0.1 if big else 0.9) / len(free)) for s in free for big in (0, 1)]

    def actions(self, state):
        return [way for way in range(4) if self.slide(state[0], way) != state[0]]

    def step(self, state, move):
        board, due = state
        if due:
            return ((*board[: move // 2], 1 + move % 2, *board[move // 2 + 1 :]), False)
        return (self.slide(board, move), True)

    @staticmethod
    @cache
    def slide(board, way):
        after = [0] * 6
        for line in Tiles.ROWS if way < 2 else Tiles.COLUMNS:
            squares = line[:: -1 if way % 2 else 1]
            tiles = [board[square] for square in squares if board[square]]
            for square in squares:
                if tiles:
                    after[square] = tiles.pop(0)
                    if tiles[:1] == [after[square]]:
                        after[square] = tiles.pop(0) + 1
        return tuple(after)

    def outcome(self, state):
        return [6 in state[0]]

    def observe(self, state, player):
        return [flag for tile in state[0] for flag in one_hot(tile, 7)]


class HighCard:
    """Each holds one of ten cards. They raise a chip in turn, up to 4, until a fold or a call."""

    roles, num_actions, perfect_information, outcome_bounds = SEATS[:2], 3, False, (-4, 4)
    FOLD, CALL, RAISE = range(3)

    def start(self):
        return ((), ())

    def mover(self, state):
        cards, moves = state
        if len(cards) < 2:
            return CHANCE
        return OVER if len(moves) > 1 and moves[-1] != self.RAISE else len(moves) % 2

    def chances(self, state):
        return [(card, 1 / (10 - len(state[0]))) for card in range(10) if card not in state[0]]

    def actions(self, state):
        raises = state[1].count(self.RAISE)
        return range(self.FOLD if raises else self.CALL, self.RAISE + (raises < 3))

    def step(self, state, move):
        cards, moves = state
        return ((*cards, move), ()) if len(cards) < 2 else (cards, (*moves, move))

    def outcome(self, state):
        cards, moves = state
        folded = moves[-1] == self.FOLD
        stake = 1 + moves.count(self.RAISE) - folded
        first_wins = len(moves) % 2 == 0 if folded else cards[0] > cards[1]
        return (stake, -stake) if first_wins else (-stake, stake)

    def observe(self, state, player):
        cards, moves = state
        history = [moves[i : i + 1] == (m,) for i in range(5) for m in (self.CALL, self.RAISE)]
        return [*one_hot(cards[player] if len(cards) == 2 else -1, 10), *history]

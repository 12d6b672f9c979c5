"""Small games with options and a deal, and any game with an option banned in its own rules."""

from ludometer import CHANCE, OVER
from ludometer.measure.balance.study import solved_balance
from ludometer.measure.play_statistics.study import play_statistics
from support.games import oracle_of

DICE = {"walk": (2,), "trot": (1, 1, 4), "canter": (0, 4), "gallop": (0, 0, 0, 7)}


class Stalls:
    """Each is dealt a horse, and they race to 9. On a turn, pick a die from one of two stalls.

    Chance fills the stalls, so an action's number does not say which die it is.
    A state is (horses dealt, squares, whose turn, the stalls, the die that was picked).
    """

    roles, num_actions, perfect_information = ("rider", "rider"), 2, True

    def __init__(self, champion=1, **dice):
        self.dice = list((DICE | dice).items())
        self.horses = [("Old Grey", 0), ("Bay", 0), ("Champion", champion)]

    def start(self):
        return 0, (0, 1), 0, (), None

    def mover(self, state):
        dealt, squares, turn, stalls, die = state
        if max(squares) >= 9:
            return OVER
        return CHANCE if dealt < 2 or die is not None or len(stalls) < 2 else turn

    def chances(self, state):
        dealt, _, _, stalls, die = state
        free = [one for one in range(len(self.dice)) if one not in stalls]
        moves = range(3) if dealt < 2 else free if die is None else range(len(self.dice[die][1]))
        return [(move, 1 / len(moves)) for move in moves]

    def actions(self, state):
        return 0, 1

    def step(self, state, move):
        dealt, squares, turn, stalls, die = state
        if dealt < 2:
            return dealt + 1, _moved(squares, dealt, self.horses[move][1]), turn, (), None
        if die is not None:
            return dealt, _moved(squares, turn, self.dice[die][1][move]), 1 - turn, (), None
        if len(stalls) < 2:
            return dealt, squares, turn, (*stalls, move), None
        return dealt, squares, turn, (), stalls[move]

    def outcome(self, state):
        return [square >= 9 for square in state[1]]

    def observe(self, state, player):
        _, squares, turn, stalls, _ = state
        return [squares[player], squares[1 - player], turn == player, *(*stalls, -1, -1)[:2]]

    def describe(self, state, move):
        dealt, _, _, stalls, die = state
        if dealt < 2:
            return f"rider {dealt} gets {self.horses[move][0]}"
        if die is not None:
            return f"rolls face {move}"
        return (
            f"pick {self.dice[stalls[move]][0]}" if stalls[1:] else f"stall: {self.dice[move][0]}"
        )


def _moved(squares, player, steps):
    return tuple(own + steps * (seat == player) for seat, own in enumerate(squares))


class Farm:
    """Each in turn spends three rolls, with its income, on one card each. The most points wins.

    A card is (price, income, points). A state is (cards bought, income, the first's lead, coins).
    """

    roles, num_actions, perfect_information = ("first", "second"), 4, True

    def __init__(self, **cards):
        usual = {"shed": (0, 0, 1), "inn": (3, 0, 3), "goose": (1, 3, 0), "palace": (5, 0, 8)}
        self.names, self.cards = zip(*(usual | cards).items(), strict=True)

    def start(self):
        return 0, 0, 0, None

    def mover(self, state):
        return OVER if state[0] == 6 else CHANCE if state[3] is None else state[0] // 3

    def chances(self, state):
        return [(0, 0.5), (1, 0.3), (2, 0.19), (3, 0.01)]

    def actions(self, state):
        return [card for card, (price, _, _) in enumerate(self.cards) if price <= state[3]]

    def step(self, state, move):
        bought, income, lead, coins = state
        if coins is None:
            return bought, income, lead, income + (1, 2, 3, 5)[move]
        _, more, points = self.cards[move]
        return (
            bought + 1,
            (income + more) * (bought != 2),
            lead + points * (-1) ** (bought > 2),
            None,
        )

    def outcome(self, state):
        return [(1 + (lead > 0) - (lead < 0)) / 2 for lead in (state[2], -state[2])]

    def observe(self, state, player):
        return [*state[:3], state[3] or 0]

    def describe(self, state, move):
        return f"roll {move}" if state[3] is None else self.names[move]


class Without:
    """The game whose own rules deny `seat` the action of this name, unless it has no other."""

    def __init__(self, game, seat, name):
        self.game, self.seat, self.name = game, seat, name

    def __getattr__(self, name):
        return getattr(self.game, name)

    def actions(self, state):
        legal = list(self.game.actions(state))
        if self.game.mover(state) != self.seat:
            return legal
        return [a for a in legal if self.game.describe(state, a) != self.name] or legal


def solved(game):
    """The game's oracle, its play statistics, and its options and deals."""
    oracle = oracle_of(game)
    play = play_statistics(oracle, oracle, {}, 0.01, seed=0)
    return oracle, play, solved_balance(oracle, play, 0.2, seed=0)

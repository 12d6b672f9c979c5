"""Small games of hidden information that set traps for learners. Each has a known value."""

from ludometer import CHANCE, OVER
from support.games import DUEL_ENDS, Drawn


class Recall(Drawn):
    """The first player sees a coin, and must name it a turn later. With a memory it always wins."""

    perfect_information = False

    def __init__(self, remembers):
        ends = ["first wins", "second wins"]
        graph = {"wait": (1, ["toss", "toss"]), "toss": (CHANCE, [("heads", 0.5), ("tails", 0.5)])}
        graph |= {"heads": (0, ["name heads"]), "name heads": (0, ends)}
        graph |= {"tails": (0, ["name tails"]), "name tails": (0, ends[::-1])}
        super().__init__(graph | DUEL_ENDS, remembers=remembers)

    def observe(self, state, player):
        naming, shown = state.startswith("name"), state.endswith("heads") and player == 0
        return [float(naming), float(shown and (self.remembers or not naming))]


class Parity:
    """The first player calls a number odd or even. If it is `shown`, it is as one fraction."""

    roles, num_actions, perfect_information = ("first", "second"), 2, False

    def __init__(self, numbers, shown=True):
        self.numbers, self.shown = numbers, shown

    def start(self):
        return ()

    def mover(self, state):
        return (CHANCE, 0, OVER)[len(state)]

    def chances(self, state):
        return [(number, 1 / self.numbers) for number in range(self.numbers)]

    def actions(self, state):
        return (0, 1)

    def step(self, state, move):
        return (*state, move)

    def outcome(self, state):
        return state[0] % 2 == state[1], state[0] % 2 != state[1]

    def observe(self, state, player):
        return [state[0] / self.numbers if state and self.shown and player == 0 else 0]


class MuteAlly(Parity):
    """Only the caller's ally sees the number, and has no way to tell it."""

    roles = ("caller", "ally", "house")

    def outcome(self, state):
        won, lost = super().outcome(state)
        return won, won, lost

    def observe(self, state, player):
        return super().observe(state, player - 1)


def corridor(steps):
    """Toss a coin for the game, or win it by the one right move in four, so many times in a row."""
    graph = {"door": (0, ["toss", 0])}
    graph["toss"] = (CHANCE, [("first wins", 0.5), ("second wins", 0.5)])
    for step in range(steps):
        onward = step + 1 if step + 1 < steps else "first wins"
        graph[step] = (0, [onward if move == step**2 % 4 else "second wins" for move in range(4)])
    return Drawn(graph | DUEL_ENDS, perfect_information=False)

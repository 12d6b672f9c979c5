"""Pig as a `Game`. examples/pig.py has its rules."""

from collections.abc import Sequence

from ludometer import CHANCE, OVER

HOLD, ROLL = 0, 1

# The player whose turn it is, their score, their rival's, the pips at stake, and if the die is up.
State = tuple[int, int, int, int, bool]


class Pig:
    roles = ("first", "second")
    num_actions = 2
    perfect_information = True

    def __init__(self, goal: int = 100, sides: int = 6) -> None:
        if goal < 1 or sides < 2:
            raise ValueError("Pig needs a goal of at least 1 and a die of at least 2 sides")
        self.goal = goal
        self.faces = [(face, 1 / sides) for face in range(1, sides + 1)]

    def start(self) -> State:
        return (0, 0, 0, 0, True)

    def mover(self, state: State) -> int:
        turn, score, _, _, rolling = state
        return OVER if score == self.goal else CHANCE if rolling else turn

    def chances(self, state: State) -> Sequence[tuple[int, float]]:
        return self.faces

    def actions(self, state: State) -> Sequence[int]:
        return (HOLD, ROLL)

    def step(self, state: State, move: int) -> State:
        turn, score, rival, stake, rolling = state
        if not rolling and move == ROLL:
            return (turn, score, rival, stake, True)
        if not rolling:
            return (1 - turn, rival, score + stake, 0, True)
        if move == 1:
            return (1 - turn, rival, score, 0, True)
        if score + stake + move >= self.goal:
            return (turn, self.goal, rival, 0, False)
        return (turn, score, rival, stake + move, False)

    def outcome(self, state: State) -> Sequence[float]:
        return (1, 0) if state[0] == 0 else (0, 1)

    def observe(self, state: State, player: int) -> Sequence[float]:
        turn, score, rival, stake, rolling = state
        return [turn == player, rolling, *(pips / self.goal for pips in (score, rival, stake))]

    def turn_of(self, state: State) -> int:
        """Optional. Without it, a turn that begins with a 1 would go uncounted."""
        return state[0]

    def render(self, state: State, player: int) -> str:
        turn, score, rival, stake, _ = state
        return f"{self.roles[turn]} has {score}, with {stake} at stake; the other has {rival}"

    def describe(self, state: State, move: int) -> str:
        return f"the die shows {move}" if state[4] else ("hold", "roll")[move]

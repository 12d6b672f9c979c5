"""The Chance box as a `Game`. examples/chance_box.py has its rules."""

from ludometer import CHANCE, OVER

FACES = [(face, 1 / 6) for face in range(1, 7)]

# The dice that lie on the table, lowest first, and the rerolls that are left.
State = tuple[tuple[int, ...], int]


class ChanceBox:
    """An action has a bit for each die, which is set to reroll it."""

    roles = ("player",)
    perfect_information = True

    def __init__(self, dice: int = 5, rerolls: int = 2) -> None:
        self.dice, self.rerolls = dice, rerolls
        self.num_actions = 2**dice
        self.outcome_bounds = (dice, 6 * dice)

    def start(self) -> State:
        return (), self.rerolls

    def mover(self, state: State) -> int:
        faces, rerolls = state
        return CHANCE if len(faces) < self.dice else 0 if rerolls else OVER

    def chances(self, state: State) -> list[tuple[int, float]]:
        return FACES

    def actions(self, state: State) -> range:
        return range(self.num_actions)

    def step(self, state: State, move: int) -> State:
        faces, rerolls = state
        if len(faces) < self.dice:
            return tuple(sorted((*faces, move))), rerolls
        return tuple(face for die, face in enumerate(faces) if not move >> die & 1), rerolls - 1

    def outcome(self, state: State) -> tuple[int]:
        return (sum(state[0]),)

    def observe(self, state: State, player: int) -> list[float]:
        faces, rerolls = state
        return [*(face / 6 for face in faces), *[0] * (self.dice - len(faces)), rerolls]

    def render(self, state: State, player: int) -> str:
        return f"dice: {' '.join(map(str, state[0]))}; rerolls left: {state[1]}"

    def describe(self, state: State, move: int) -> str:
        if self.mover(state) == CHANCE:
            return f"a die shows {move}"
        kept, _ = self.step(state, move)
        return f"keep {' '.join(map(str, kept)) or 'none'}"

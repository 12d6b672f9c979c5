"""Liar's Dice with one die each, as a `Game`.

    ludometer solve examples/liars_dice.py

Each player rolls a die in secret. In turn they bid, as in "two fours", on what both dice show; the
top face is wild. A bid must raise the face, or the count. In place of a bid a player may call the
last one a lie. The dice are then shown, and whoever was right wins.
"""

from collections.abc import Sequence

from ludometer import CHANCE, OVER

# The dice rolled so far, the bids as bits, and whether the last bid was called.
State = tuple[tuple[int, ...], int, bool]


class LiarsDice:
    roles = ("first", "second")
    perfect_information = False

    def __init__(self, faces: int = 6) -> None:
        self.faces = faces
        self.call = 2 * faces  # the actions below this are the bids, in rising order
        self.num_actions = self.call + 1

    def start(self) -> State:
        return ((), 0, False)

    def mover(self, state: State) -> int:
        dice, bids, called = state
        return OVER if called else CHANCE if len(dice) < 2 else bids.bit_count() % 2

    def chances(self, state: State) -> Sequence[tuple[int, float]]:
        return [(face, 1 / self.faces) for face in range(self.faces)]

    def actions(self, state: State) -> Sequence[int]:
        bids = state[1]
        return range(bids.bit_length(), self.num_actions if bids else self.call)

    def step(self, state: State, move: int) -> State:
        dice, bids, _ = state
        if len(dice) < 2:
            return ((*dice, move), 0, False)
        return (dice, bids, True) if move == self.call else (dice, bids | 1 << move, False)

    def outcome(self, state: State) -> Sequence[float]:
        dice, bids, _ = state
        beyond_one, face = divmod(bids.bit_length() - 1, self.faces)
        true_bid = sum(die in (face, self.faces - 1) for die in dice) > beyond_one
        first_bid_last = bids.bit_count() % 2 == 1
        return (1, 0) if true_bid == first_bid_last else (0, 1)

    def observe(self, state: State, player: int) -> Sequence[float]:
        """Its own die, every bid so far, and the last bid again. Bids rise, so order is implied."""
        dice, bids, _ = state
        die, last = [0] * self.faces, [0] * self.call
        if player < len(dice):
            die[dice[player]] = 1
        if bids:
            last[bids.bit_length() - 1] = 1
        return die + [bids >> bid & 1 for bid in range(self.call)] + last

    def render(self, state: State, player: int) -> str:
        dice, bids, called = state
        said = [self.describe(state, bid) for bid in range(self.call) if bids >> bid & 1]
        shown = f", and the other is a {dice[1 - player] + 1}" if called else ""
        return f"Your die is a {dice[player] + 1}{shown}. Bids: {', '.join(said) or 'none yet'}."

    def describe(self, state: State, move: int) -> str:
        if len(state[0]) < 2:
            return f"a die shows {move + 1}"
        beyond_one, face = divmod(move, self.faces)
        return "call it a lie" if move == self.call else f"{beyond_one + 1} × {face + 1}"

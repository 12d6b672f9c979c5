"""Kuhn poker as a `Game`. examples/kuhn_poker.py has its rules."""

from collections.abc import Sequence

from ludometer import CHANCE, OVER

PASS, BET = 0, 1

# The cards dealt so far, and the actions taken.
State = tuple[tuple[int, ...], tuple[int, ...]]


class Kuhn:
    num_actions = 2
    perfect_information = False

    def __init__(self, players: int = 2) -> None:
        self.players = players
        self.roles = ("first", "second", "third", "fourth")[:players]
        self.outcome_bounds = (-2, 2 * (players - 1))

    def start(self) -> State:
        return ((), ())

    def mover(self, state: State) -> int:
        cards, moves = state
        if len(cards) < self.players:
            return CHANCE
        opening = moves.index(BET) if BET in moves else 0
        return OVER if len(moves) == opening + self.players else len(moves) % self.players

    def chances(self, state: State) -> Sequence[tuple[int, float]]:
        left = [card for card in range(self.players + 1) if card not in state[0]]
        return [(card, 1 / len(left)) for card in left]

    def actions(self, state: State) -> Sequence[int]:
        return (PASS, BET)

    def step(self, state: State, move: int) -> State:
        cards, moves = state
        return ((*cards, move), ()) if len(cards) < self.players else (cards, (*moves, move))

    def outcome(self, state: State) -> Sequence[float]:
        cards, moves = state
        stakes = [1 + sum(moves[player :: self.players]) for player in range(self.players)]
        winner = max(range(self.players), key=lambda player: (stakes[player], cards[player]))
        return [sum(stakes) * (player == winner) - stake for player, stake in enumerate(stakes)]

    def observe(self, state: State, player: int) -> Sequence[float]:
        cards, moves = state
        card = [cards[player : player + 1] == (card,) for card in range(self.players + 1)]
        turns = range(2 * self.players - 1)
        return card + [moves[turn : turn + 1] == (move,) for turn in turns for move in (PASS, BET)]

    def render(self, state: State, player: int) -> str:
        cards, moves = state
        said = ", ".join(("pass", "bet")[move] for move in moves) or "nothing"
        return f"Your card is {cards[player] + 1} of {self.players + 1}. So far: {said}."

    def describe(self, state: State, move: int) -> str:
        if len(state[0]) < self.players:
            return f"card {move + 1} is dealt"
        return (("fold", "call") if BET in state[1] else ("pass", "bet"))[move]

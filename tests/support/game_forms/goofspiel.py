"""Goofspiel as a `Game`. examples/goofspiel.py has its rules."""

from ludometer import CHANCE, OVER

# Every card played so far, numbered from 0. A round is three: the prize, and each player's bid.
State = tuple[int, ...]


class Goofspiel:
    roles = ("first", "second")
    perfect_information = False

    def __init__(self, cards: int = 4) -> None:
        self.cards = self.num_actions = cards
        all_prizes = cards * (cards + 1) // 2
        self.outcome_bounds = (-all_prizes, all_prizes)

    def start(self) -> State:
        return ()

    def mover(self, played: State) -> int:
        return OVER if len(played) == 3 * self.cards else (CHANCE, 0, 1)[len(played) % 3]

    def actions(self, played: State) -> list[int]:
        spent = played[len(played) % 3 :: 3]
        return [card for card in range(self.cards) if card not in spent]

    def chances(self, played: State) -> list[tuple[int, float]]:
        prizes = self.actions(played)
        return [(prize, 1 / len(prizes)) for prize in prizes]

    def step(self, played: State, card: int) -> State:
        return (*played, card)

    def outcome(self, played: State) -> tuple[int, int]:
        rounds = zip(played[::3], played[1::3], played[2::3], strict=False)
        lead = sum((prize + 1) * ((one > two) - (one < two)) for prize, one, two in rounds)
        return lead, -lead

    def known(self, played: State, player: int) -> State:
        """The cards that a player has seen: all but a rival's bid that awaits their own."""
        return played[:-1] if self.mover(played) == player == 1 else played

    def observe(self, played: State, player: int) -> list[float]:
        seen = [0.0] * (3 * self.cards**2)
        for place, card in enumerate(self.known(played, player)):
            seen[place * self.cards + card] = 1
        return seen

    def render(self, played: State, player: int) -> str:
        cards = [card + 1 for card in self.known(played, player)]
        return f"prizes {cards[::3]}; first bid {cards[1::3]}; second bid {cards[2::3]}"

    def describe(self, played: State, card: int) -> str:
        return f"{'the prize is' if self.mover(played) == CHANCE else 'bid'} {card + 1}"

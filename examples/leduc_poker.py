"""Leduc poker (Southey and others, 2005), as a `Game`.

    ludometer solve examples/leduc_poker.py

The deck has two jacks, two queens and two kings. Each player antes a chip and gets one card. They
bet, a shared card is turned up, and they bet again. A round allows two raises, of 2 chips in the
first and 4 in the second. A pair wins, and otherwise the higher card.
"""

from collections.abc import Sequence

from ludometer import CHANCE, OVER

FOLD, CALL, RAISE = 0, 1, 2
RANKS = ("jack", "queen", "king")
WORDS = ("fold", "check or call", "raise")

# The ranks dealt (one to each player, then the shared one), and each round's actions.
State = tuple[tuple[int, ...], tuple[tuple[int, ...], ...]]


class Leduc:
    roles = ("first", "second")
    num_actions = 3
    perfect_information = False
    outcome_bounds = (-13, 13)

    def start(self) -> State:
        return ((), ())

    def mover(self, state: State) -> int:
        cards, rounds = state
        if len(cards) < 2:
            return CHANCE
        bets = rounds[-1]
        if FOLD in bets:
            return OVER
        if len(bets) > 1 and bets[-1] == CALL:
            return OVER if len(rounds) == 2 else CHANCE
        return len(bets) % 2

    def chances(self, state: State) -> Sequence[tuple[int, float]]:
        cards = state[0]
        return [(rank, (2 - cards.count(rank)) / (6 - len(cards))) for rank in range(3)]

    def actions(self, state: State) -> Sequence[int]:
        return [(CALL, RAISE), (FOLD, CALL, RAISE), (FOLD, CALL)][state[1][-1].count(RAISE)]

    def step(self, state: State, move: int) -> State:
        cards, rounds = state
        if self.mover(state) == CHANCE:
            return ((*cards, move), (*rounds, ()) if cards else ())
        return (cards, (*rounds[:-1], (*rounds[-1], move)))

    def outcome(self, state: State) -> Sequence[float]:
        cards, rounds = state
        # A raise that was folded to is not won.
        matched = [bets.count(RAISE) - (FOLD in bets) for bets in rounds]
        stake = 1 + sum(size * raises for size, raises in zip((2, 4), matched, strict=False))
        if FOLD in rounds[-1]:
            lead = -1 if len(rounds[-1]) % 2 else 1
        else:
            first, second = ((card == cards[2], card) for card in cards[:2])
            lead = (first > second) - (first < second)
        return (lead * stake, -lead * stake)

    def observe(self, state: State, player: int) -> Sequence[float]:
        cards, rounds = state
        seen = [cards[i : i + 1] == (rank,) for i in (player, 2) for rank in range(3)]
        for bets in (*rounds, (), ())[:2]:
            seen += [bets[turn : turn + 1] == (a,) for turn in range(4) for a in (CALL, RAISE)]
        return seen

    def render(self, state: State, player: int) -> str:
        cards, rounds = state
        shared = f", and a {RANKS[cards[2]]} is shared" if len(cards) > 2 else ""
        said = " | ".join(", ".join(WORDS[move] for move in bets) for bets in rounds) or "none"
        return f"You hold a {RANKS[cards[player]]}{shared}. Bets: {said}"

    def describe(self, state: State, move: int) -> str:
        return f"a {RANKS[move]} is dealt" if self.mover(state) == CHANCE else WORDS[move]

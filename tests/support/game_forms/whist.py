"""Whist as a `Game`. examples/whist.py has its rules."""

from ludometer import CHANCE, OVER

RANKS, SUITS = ("9", "10", "J", "Q", "K", "A"), ("clubs", "diamonds", "hearts", "spades")
CARDS = [f"{rank} of {suit}" for suit in SUITS for rank in RANKS]
SUIT = [card // len(RANKS) for card in range(len(CARDS))]
TRUMPS = SUITS.index("spades")


class Whist:
    """A state is the cards dealt, the cards played, and who has led each trick or will lead."""

    num_actions = len(CARDS)
    perfect_information = False

    def __init__(self, players=3, hand=5):
        if not (2 <= players <= 4 and 1 <= hand <= len(CARDS) // players):
            raise ValueError(
                f"Whist is for 2 to 4 players, whose hands come from {len(CARDS)} cards"
            )
        self.players, self.hand = players, hand
        self.roles = ("first", "second", "third", "fourth")[:players]

    def start(self):
        return ((), (), (0,))

    def mover(self, state):
        dealt, played, leaders = state
        if len(dealt) < self.players * self.hand:
            return CHANCE
        return OVER if len(played) == len(dealt) else (leaders[-1] + len(played)) % self.players

    def chances(self, state):
        left = [card for card in range(len(CARDS)) if card not in state[0]]
        return [(card, 1 / len(left)) for card in left]

    def actions(self, state):
        hand, trick = self._hand(state, self.mover(state)), self._trick(state)
        return [card for card in hand if trick and SUIT[card] == SUIT[trick[0]]] or hand

    def step(self, state, move):
        dealt, played, leaders = state
        if len(dealt) < self.players * self.hand:
            return ((*dealt, move), played, leaders)
        if len(trick := (*self._trick(state), move)) == self.players:
            best = max(trick, key=lambda c: (SUIT[c] == TRUMPS, SUIT[c] == SUIT[trick[0]], c))
            leaders += ((leaders[-1] + trick.index(best)) % self.players,)
        return (dealt, (*played, move), leaders)

    def outcome(self, state):
        takers = state[2][1:]
        winner = max(reversed(takers), key=takers.count)
        return [player == winner for player in range(self.players)]

    def observe(self, state, player):
        """Your hand, the cards that are gone, each card of this trick, and each seat's tricks."""
        _, played, leaders = state
        piles = [self._hand(state, player), played, *([card] for card in self._trick(state))]
        cards, tricks = (self.players + 1) * len(CARDS), self.hand + 1
        seen = [0] * (cards + self.players * tricks)
        for row, pile in enumerate(piles):
            for card in pile:
                seen[row * len(CARDS) + card] = 1
        for seat in range(self.players):
            seen[cards + seat * tricks + leaders[1:].count((player + seat) % self.players)] = 1
        return seen

    def render(self, state, player):
        hand, trick = sorted(self._hand(state, player)), self._trick(state)
        tricks = (f"{role} {state[2][1:].count(seat)}" for seat, role in enumerate(self.roles))
        return (
            f"Tricks: {', '.join(tricks)}\n"
            f"On the table: {', '.join(CARDS[card] for card in trick) or 'nothing'}\n"
            f"Your hand: {', '.join(CARDS[card] for card in hand)}"
        )

    def describe(self, state, move):
        return "a card is dealt" if self.mover(state) == CHANCE else f"play the {CARDS[move]}"

    def stats(self, state):
        dealt, _, leaders = state
        winner = self.outcome(state).index(True)
        trumps = sum(SUIT[card] == TRUMPS for card in dealt[winner :: self.players])
        return {"winner's tricks": leaders[1:].count(winner), "winner's trumps": trumps}

    def _hand(self, state, player):
        return [card for card in state[0][player :: self.players] if card not in state[1]]

    def _trick(self, state):
        return state[1][(len(state[2]) - 1) * self.players :]

"""Blackjack with a small open deck, against a fixed dealer or one who may choose."""

from enum import IntEnum
from typing import ClassVar, NamedTuple, Self

from pydantic import Field, model_validator

from ludometer.game import CHANCE, OVER
from ludometer.support.settings import Settings

STAY, HIT = 0, 1
PLAYER, DEALER = 0, 1


class Phase(IntEnum):
    FIRST_CARD = 0
    SECOND_CARD = 1
    DEALER_CARD = 2
    PLAYER_CHOOSES = 3
    PLAYER_DRAWS = 4
    DEALER_CHOOSES = 5
    DEALER_DRAWS = 6
    FINISHED = 7


class Deal(NamedTuple):
    phase: Phase
    player: int
    dealer: int
    # Copies left of each rank. Cleared at the end, so that like endings are one state.
    deck: tuple[int, ...]


_MOVERS = {Phase.PLAYER_CHOOSES: PLAYER, Phase.DEALER_CHOOSES: DEALER, Phase.FINISHED: OVER}


class _Rules(Settings):
    """Two cards to the player and one to the dealer, all face up; each then hits or stays."""

    ranks: int = Field(4, ge=1, le=13)
    copies: int = Field(2, ge=1, le=32)
    bust_above: int = Field(8, ge=1, le=100)

    num_actions: ClassVar[int] = 2
    perfect_information: ClassVar[bool] = True
    observation_bounds: ClassVar[tuple[float, float]] = (0, 1)
    rules_version: ClassVar[int] = 1
    layout_version: ClassVar[int] = 1

    @model_validator(mode="after")
    def _enough_cards(self) -> Self:
        if (cards := self.ranks * self.copies) < 3:
            raise ValueError(
                f"a deck of {cards} is too small to deal 3 cards. Raise ranks or copies."
            )
        return self

    @property
    def _fewest_states(self) -> int:
        """A lower bound: the player's unbusted hands, beside each card of the dealer's."""
        ranks, total = range(1, self.ranks + 1), 0
        for shown in ranks:
            hands = [1] + [0] * self.bust_above  # by their sum
            for rank in ranks:
                copies = self.copies - (rank == shown)
                hands = [sum(hands[top::-rank][: copies + 1]) for top in range(len(hands))]
            total += sum(hands) - self.ranks - 1  # less those of under two cards
        return total

    def start(self) -> Deal:
        return Deal(Phase.FIRST_CARD, 0, 0, (self.copies,) * self.ranks)

    def mover(self, table: Deal) -> int:
        return _MOVERS.get(table.phase, CHANCE)

    def chances(self, table: Deal) -> list[tuple[int, float]]:
        """A chance move is the rank of the card drawn."""
        cards = sum(table.deck)
        return [(rank, left / cards) for rank, left in enumerate(table.deck, 1) if left]

    def actions(self, table: Deal) -> tuple[int, ...]:
        return (STAY, HIT) if any(table.deck) else (STAY,)

    def step(self, table: Deal, move: int) -> Deal:
        phase, player, dealer, deck = table
        if phase is Phase.PLAYER_CHOOSES:
            if move == HIT:
                return Deal(Phase.PLAYER_DRAWS, player, dealer, deck)
            return self._dealer_turn(player, dealer, deck)
        if phase is Phase.DEALER_CHOOSES:
            if move == HIT:
                return Deal(Phase.DEALER_DRAWS, player, dealer, deck)
            return _finished(player, dealer)

        deck = (*deck[: move - 1], deck[move - 1] - 1, *deck[move:])
        if phase is Phase.DEALER_DRAWS:
            return self._dealer_turn(player, dealer + move, deck)
        if phase is Phase.PLAYER_DRAWS:
            return self._player_turn(player + move, dealer, deck)
        if phase is Phase.DEALER_CARD:
            return self._player_turn(player, move, deck)
        return Deal(Phase(phase + 1), player + move, dealer, deck)

    def observe(self, table: Deal, player: int) -> list[float]:
        """One-hot: the phase, both sums, and the copies left of each rank."""
        bust = self.bust_above + 1
        seen = _one_hot(table.phase, len(Phase))
        for total in (table.player, table.dealer):
            seen += _one_hot(min(total, bust), bust + 1)
        for left in table.deck or (0,) * self.ranks:
            seen += _one_hot(left, self.copies + 1)
        return seen

    def render(self, table: Deal, player: int) -> str:
        sums = f"Player {table.player}, dealer {table.dealer} (bust above {self.bust_above})"
        if table.phase is Phase.FINISHED:
            return f"{sums}\nThe {'player' if self._player_wins(table) else 'dealer'} wins."
        cards = "  ".join(f"{left}×[{rank}]" for rank, left in enumerate(table.deck, 1) if left)
        return f"{sums}\nDeck: {cards or 'empty'}"

    def describe(self, table: Deal, move: int) -> str:
        if self.mover(table) != CHANCE:
            return "hit" if move == HIT else "stay"
        to_dealer = table.phase in (Phase.DEALER_CARD, Phase.DEALER_DRAWS)
        return f"the {'dealer' if to_dealer else 'player'} draws {move}"

    def _player_turn(self, player: int, dealer: int, deck: tuple[int, ...]) -> Deal:
        if player > self.bust_above:
            return _finished(player, dealer)
        return Deal(Phase.PLAYER_CHOOSES, player, dealer, deck)

    def _dealer_turn(self, player: int, dealer: int, deck: tuple[int, ...]) -> Deal:
        if dealer > self.bust_above:
            return _finished(player, dealer)
        return self._dealer_plays(player, dealer, deck)

    def _dealer_plays(self, player: int, dealer: int, deck: tuple[int, ...]) -> Deal:
        return Deal(Phase.DEALER_CHOOSES, player, dealer, deck)

    def _player_wins(self, table: Deal) -> bool:
        if table.player > self.bust_above:
            return False
        return table.dealer > self.bust_above or table.player > table.dealer


class Blackjack(_Rules):
    """The dealer hits until reaching `dealer_stands`."""

    dealer_stands: int = Field(6, ge=1, le=100)

    roles: ClassVar[tuple[str, ...]] = ("player",)

    def outcome(self, table: Deal) -> tuple[float]:
        return (float(self._player_wins(table)),)

    def _dealer_plays(self, player: int, dealer: int, deck: tuple[int, ...]) -> Deal:
        if dealer < self.dealer_stands and any(deck):
            return Deal(Phase.DEALER_DRAWS, player, dealer, deck)
        return _finished(player, dealer)


class Blackjack2(_Rules):
    """The dealer is a player, who may hit or stay at any sum."""

    roles: ClassVar[tuple[str, ...]] = ("player", "dealer")

    def outcome(self, table: Deal) -> tuple[float, float]:
        return (1.0, 0.0) if self._player_wins(table) else (0.0, 1.0)


def _finished(player: int, dealer: int) -> Deal:
    return Deal(Phase.FINISHED, player, dealer, ())


def _one_hot(index: int, size: int) -> list[float]:
    bits = [0.0] * size
    bits[index] = 1.0
    return bits

"""The "draw!" checks of Barrel, Jail and Dynamite."""

from ludometer.envs.bang import cards, table
from ludometer.envs.bang.cards import NO_CARD
from ludometer.envs.bang.piles import move, take_from_deck
from ludometer.envs.bang.table import DISCARDS, NOBODY, OFFER, Table, note, rule


@rule
def _read(t: Table, card: int) -> bool:
    """Discard a flipped card, and say whether it is the result that its player hopes for."""
    if card == NO_CARD:
        return bool(t.checking == cards.DYNAMITE)
    move(t, card, DISCARDS)
    note(t, table.FLIPPED, t.asked, NOBODY, card)
    return bool(not cards.IS_SPARK[card] if t.checking == cards.DYNAMITE else cards.IS_HEART[card])


@rule
def check(t: Table, seat: int, kind: int) -> None:
    """Flip for a card of this kind. The CHECKED phase then acts on `favourable`."""
    t.asked, t.checking = seat, kind
    # Both of Lucky Duke's cards come up before either is discarded and could be reshuffled.
    first = take_from_deck(t, OFFER)
    second = take_from_deck(t, OFFER) if t.character[seat] == cards.LUCKY_DUKE else NO_CARD
    t.favourable = _read(t, first)
    has_choice = second != NO_CARD and _read(t, second) != t.favourable
    t.phase = table.ASK_LUCKY if has_choice else table.CHECKED

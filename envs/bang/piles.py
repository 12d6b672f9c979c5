"""Moving cards between the deck, the discards, hands and the table, and who sees them move."""

from ludometer.envs.bang import cards, table
from ludometer.envs.bang.cards import CARDS, FIRST_COPY, KIND_OF, NO_CARD
from ludometer.envs.bang.seating import seat_playing
from ludometer.envs.bang.table import (
    DECK,
    DISCARDS,
    FRONT,
    HAND,
    NOBODY,
    OFFER,
    REMEMBERED_KINDS,
    Table,
    note,
    random_below,
    rule,
    shuffle,
    widen,
)


@rule
def find(t: Table, place: int, kind: int) -> int:
    """A card of this kind in this place, or NO_CARD."""
    for card in range(FIRST_COPY[kind], FIRST_COPY[kind + 1]):
        if t.place[card] == place:
            return card
    return NO_CARD


@rule
def find_on_offer(t: Table, kind: int, has_omen: bool) -> int:
    """A copy on offer that is a heart or a spark, or one that is neither. NO_CARD if none is."""
    for card in range(FIRST_COPY[kind], FIRST_COPY[kind + 1]):
        if t.place[card] == OFFER and (cards.OMEN[card] != 0) == has_omen:
            return card
    return NO_CARD


@rule
def top_of(t: Table, pile: int) -> int:
    """The top card of the DECK or the DISCARDS, which must have one."""
    order = t.deck if pile == DECK else t.discards
    return widen(order[t.count[pile] - 1])


@rule
def move(t: Table, card: int, place: int) -> None:
    """Move a card. It may leave a pile from the top only, and joins one there."""
    origin = t.place[card]
    t.count[origin] -= 1
    if FRONT <= origin < DECK:
        t.in_play[origin - FRONT] ^= 1 << KIND_OF[card]
    elif origin == DECK:
        t.top_is_known = False

    if FRONT <= place < DECK:
        t.in_play[place - FRONT] ^= 1 << KIND_OF[card]
    elif place == DECK:
        t.deck[t.count[DECK]] = card
    elif place == DISCARDS:
        t.discards[t.count[DISCARDS]] = card
    t.place[card] = place
    t.count[place] += 1


@rule
def _witness(t: Table, observer: int, card: int, place: int) -> None:
    """Update what an observer knows of hands, on seeing a card that is about to move."""
    kind, origin = KIND_OF[card], t.place[card]
    if kind >= REMEMBERED_KINDS:
        return
    if origin < FRONT and t.known[observer, origin - HAND, kind]:
        t.known[observer, origin - HAND, kind] -= 1
    if place < FRONT:
        t.known[observer, place - HAND, kind] += 1


@rule
def move_openly(t: Table, card: int, place: int) -> None:
    """Move a card into or out of a hand, face up."""
    for observer in range(t.players):
        _witness(t, observer, card, place)
    move(t, card, place)


@rule
def hand_over(t: Table, card: int, giver: int, taker: int) -> None:
    """Move a card between two hands. To everyone else it could be any of the giver's."""
    for observer in range(t.players):
        if observer in (giver, taker):
            _witness(t, observer, card, HAND + taker)
        else:
            for kind in range(REMEMBERED_KINDS):
                t.known[observer, giver, kind] = max(0, t.known[observer, giver, kind] - 1)
    move(t, card, HAND + taker)


@rule
def hand_over_all(t: Table, giver: int, taker: int) -> None:
    """Move a whole hand to another. Whatever was known to be in it is now in the taker's."""
    for observer in range(t.players):
        if observer not in (giver, taker):
            for kind in range(REMEMBERED_KINDS):
                t.known[observer, taker, kind] += t.known[observer, giver, kind]
    for card in range(CARDS):
        if t.place[card] == HAND + giver:
            hand_over(t, card, giver, taker)


@rule
def _reshuffle(t: Table) -> None:
    while t.count[DISCARDS]:
        move(t, top_of(t, DISCARDS), DECK)
    shuffle(t, t.deck, 0, widen(t.count[DECK]))
    note(t, table.RESHUFFLED, NOBODY, NOBODY, 0)


@rule
def lift_from_deck(t: Table, place: int) -> int:
    """Move the top card and return it, reshuffling first if need be. NO_CARD if none is left."""
    if t.count[DECK] == 0:
        if t.count[DISCARDS] == 0:
            return NO_CARD
        _reshuffle(t)
    card = top_of(t, DECK)
    move(t, card, place)
    return card


@rule
def take_from_deck(t: Table, place: int) -> int:
    """Lift a card that will not go back. A deck that this uses up is replaced at once."""
    card = lift_from_deck(t, place)
    if t.count[DECK] == 0 and t.count[DISCARDS]:
        _reshuffle(t)
    return card


@rule
def draw(t: Table, seat: int, amount: int) -> None:
    drawn = 0
    for _ in range(amount):
        drawn += take_from_deck(t, HAND + seat) != NO_CARD
    if drawn:
        note(t, table.DREW, seat, NOBODY, drawn)


@rule
def discard(t: Table, seat: int, kind: int) -> None:
    """Discard from the hand, to no effect of the card's own."""
    move_openly(t, find(t, HAND + seat, kind), DISCARDS)
    note(t, table.DISCARDED, seat, NOBODY, kind)


@rule
def play_to(t: Table, seat: int, kind: int, target: int, place: int) -> None:
    """Play a card from the hand."""
    move_openly(t, find(t, HAND + seat, kind), place)
    note(t, table.PLAYED, seat, target, kind)


@rule
def pick_up(t: Table, owner: int, taker: int) -> None:
    """Take all of a player's cards in play into a hand."""
    for card in range(CARDS):
        if t.place[card] == FRONT + owner:
            move_openly(t, card, HAND + taker)


@rule
def discard_everything(t: Table, seat: int) -> None:
    for card in range(CARDS):
        if t.place[card] == HAND + seat or t.place[card] == FRONT + seat:
            move_openly(t, card, DISCARDS)


@rule
def blind_pick(t: Table, seat: int) -> int:
    """A random card of a hand that has one."""
    remaining = random_below(t, widen(t.count[HAND + seat]))
    for card in range(CARDS):
        if t.place[card] == HAND + seat:
            if remaining == 0:
                return card
            remaining -= 1
    return NO_CARD


@rule
def steal(t: Table, thief: int, victim: int) -> None:
    """Take a random card from a hand, if it has one."""
    if t.count[HAND + victim]:
        hand_over(t, blind_pick(t, victim), victim, thief)
        note(t, table.TOOK_BLIND, thief, victim, 0)


@rule
def refill_suzy(t: Table) -> None:
    """Suzy Lafayette draws if her hand is empty. Callers decide when she may look."""
    suzy = seat_playing(t, cards.SUZY)
    if suzy != NOBODY and t.count[HAND + suzy] == 0:
        draw(t, suzy, 1)


@rule
def _read_check(t: Table, card: int) -> bool:
    """Discard a flipped card, and say whether it is the result that its player hopes for."""
    if card == NO_CARD:
        return bool(t.checking == cards.DYNAMITE)
    move(t, card, DISCARDS)
    note(t, table.FLIPPED, t.asked, NOBODY, card)
    return bool(not cards.IS_SPARK[card] if t.checking == cards.DYNAMITE else cards.IS_HEART[card])


@rule
def check(t: Table, seat: int, kind: int) -> None:
    """The "draw!" of a card of this kind. The CHECKED phase then acts on `favourable`."""
    t.asked, t.checking = seat, kind
    # Both of Lucky Duke's cards come up before either is discarded and could be reshuffled.
    first = take_from_deck(t, OFFER)
    second = take_from_deck(t, OFFER) if t.character[seat] == cards.LUCKY_DUKE else NO_CARD
    t.favourable = _read_check(t, first)
    has_choice = second != NO_CARD and _read_check(t, second) != t.favourable
    t.phase = table.ASK_LUCKY if has_choice else table.CHECKED

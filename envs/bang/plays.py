"""The play step: what each card does when played in its owner's turn."""

from ludometer.envs.bang import actions, cards, table
from ludometer.envs.bang.cards import KIND_OF, NO_CARD
from ludometer.envs.bang.damage import drink_beer, heal, offer_sid
from ludometer.envs.bang.history import tally_harm, tally_help
from ludometer.envs.bang.piles import (
    blind_pick,
    draw,
    find,
    move,
    move_openly,
    play_to,
    steal,
    take_from_deck,
)
from ludometer.envs.bang.responses import attack
from ludometer.envs.bang.seating import living, next_alive, seat_playing, weapon
from ludometer.envs.bang.table import (
    DISCARDS,
    FRONT,
    HAND,
    NOBODY,
    OFFER,
    Table,
    note,
    one_more,
    rule,
)

STAGECOACH_CARDS = 2
WELLS_FARGO_CARDS = 3


@rule
def _equip(t: Table, kind: int) -> None:
    old = weapon(t, t.turn)
    play_to(t, t.turn, kind, NOBODY, FRONT + t.turn)
    if cards.FIRST_WEAPON <= kind <= cards.LAST_WEAPON and old != NO_CARD:
        move(t, find(t, FRONT + t.turn, old), DISCARDS)
        note(t, table.DISCARDED, t.turn, NOBODY, old)


@rule
def _open_saloon(t: Table) -> None:
    for seat in range(t.players):
        if t.alive[seat] and heal(t, seat):
            tally_help(t, seat)


@rule
def _open_store(t: Table) -> None:
    for _ in range(living(t)):
        card = take_from_deck(t, OFFER)
        if card != NO_CARD:
            note(t, table.REVEALED, t.turn, NOBODY, KIND_OF[card])
    # There is always a card to offer, if only the General Store itself, reshuffled.
    t.phase = table.ASK_STORE


@rule
def take_from_store(t: Table, kind: int) -> None:
    move_openly(t, find(t, OFFER, kind), HAND + t.asked)
    note(t, table.TOOK, t.asked, NOBODY, kind)
    t.asked = next_alive(t, t.asked)
    if t.count[OFFER] == 0:
        t.phase = table.RESUME_PLAY
        offer_sid(t, seat_playing(t, cards.SID))


@rule
def play_unaimed(t: Table, kind: int) -> None:
    t.phase = table.RESUME_PLAY
    if kind >= cards.FIRST_BLUE:
        _equip(t, kind)
        return
    play_to(t, t.turn, kind, NOBODY, DISCARDS)
    if kind == cards.BEER:
        drink_beer(t, t.turn)
    elif kind == cards.SALOON:
        _open_saloon(t)
    elif kind == cards.STAGECOACH:
        draw(t, t.turn, STAGECOACH_CARDS)
    elif kind == cards.WELLS_FARGO:
        draw(t, t.turn, WELLS_FARGO_CARDS)
    elif kind == cards.GENERAL_STORE:
        _open_store(t)
    else:  # Gatling or Indians!
        t.card = kind
        t.sprayed[t.turn] = one_more(t.sprayed[t.turn])
        t.phase = table.NEXT_TARGET


@rule
def play_aimed(t: Table, kind: int, target: int) -> None:
    play_to(t, t.turn, kind, target, FRONT + target if kind == cards.JAIL else DISCARDS)
    # Calamity Janet's Missed! is a BANG! in every way.
    t.card = cards.BANG if kind == cards.MISSED else kind
    t.target = target
    if kind == cards.PANIC or kind == cards.CAT_BALOU:
        t.phase = table.ASK_PICK
        return
    tally_harm(t, target)
    if kind == cards.JAIL:
        t.phase = table.RESUME_PLAY
    else:
        t.has_shot |= t.card == cards.BANG
        attack(t, target)


@rule
def pick(t: Table, action: int) -> None:
    """Panic! takes, and Cat Balou discards, a card of the target's."""
    from_hand = action == actions.PICK_HAND
    keeps = t.card == cards.PANIC
    t.phase = table.RESUME_PLAY
    if action == actions.TAKE + cards.JAIL or action == actions.TAKE + cards.DYNAMITE:
        tally_help(t, t.target)
    else:
        tally_harm(t, t.target)
    if from_hand and keeps:
        steal(t, t.turn, t.target)
        return
    card = (
        blind_pick(t, t.target) if from_hand else find(t, FRONT + t.target, action - actions.TAKE)
    )
    move_openly(t, card, HAND + t.turn if keeps else DISCARDS)
    note(t, table.TOOK if keeps else table.KNOCKED_OUT, t.turn, t.target, KIND_OF[card])

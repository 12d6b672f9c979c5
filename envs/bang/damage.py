"""Life, dying, elimination, rewards and penalties, and the end of the game."""

from ludometer.envs.bang import actions, cards, table
from ludometer.envs.bang.cards import DEPUTY, OUTLAW, RENEGADE, SHERIFF
from ludometer.envs.bang.legal import SID_PRICE
from ludometer.envs.bang.piles import (
    discard,
    discard_everything,
    draw,
    hand_over,
    move_openly,
    play_to,
    refill_suzy,
    steal,
)
from ludometer.envs.bang.seating import clockwise, living, living_in_role, seat_playing
from ludometer.envs.bang.table import (
    DISCARDS,
    FRONT,
    HAND,
    NOBODY,
    SHERIFF_SEAT,
    Table,
    note,
    rule,
    widen,
)

OUTLAW_BOUNTY = 3


@rule
def wound(t: Table, seat: int, amount: int) -> None:
    t.life[seat] -= amount
    t.wounds[seat] += amount
    note(t, table.WOUNDED, seat, NOBODY, amount)


@rule
def heal(t: Table, seat: int) -> bool:
    """Regain one life, and say whether there was one to regain."""
    if t.life[seat] == t.max_life[seat]:
        return False
    t.life[seat] += 1
    note(t, table.HEALED, seat, NOBODY, 1)
    return True


@rule
def drink_beer(t: Table, seat: int) -> None:
    # The dying still count: nobody is eliminated until every rescue is over.
    if living(t) > 2:
        heal(t, seat)


@rule
def start_sid(t: Table) -> None:
    t.owed = SID_PRICE
    t.phase = table.ASK_SID


@rule
def pay_sid(t: Table, kind: int) -> None:
    """One of the two discards that buy Sid Ketchum a life."""
    discard(t, t.asked, kind)
    t.owed -= 1
    if t.owed == 0:
        t.phase = table.NEXT_RESCUE if t.life[t.asked] <= 0 else table.RESUME_PLAY
        heal(t, t.asked)


@rule
def next_rescue(t: Table) -> None:
    """Ask the next dying player who has any card, whatever it is."""
    for steps in range(t.players):
        seat = clockwise(t, t.turn, steps)
        if t.life[seat] <= 0 and t.count[HAND + seat] and not t.gave_up[seat]:
            t.asked = seat
            t.phase = table.ASK_RESCUE
            return
    t.phase = table.AFTERMATH


@rule
def rescue(t: Table, action: int) -> None:
    t.phase = table.NEXT_RESCUE
    if action == actions.PASS:
        t.gave_up[t.asked] = True
    elif action == actions.USE_ABILITY:
        start_sid(t)
    else:
        play_to(t, t.asked, cards.BEER, NOBODY, DISCARDS)
        drink_beer(t, t.asked)


@rule
def _clear_seat(t: Table, seat: int) -> None:
    """An eliminated player's cards go to Vulture Sam, or else to the discards."""
    sam = seat_playing(t, cards.VULTURE_SAM)
    if sam == NOBODY:
        discard_everything(t, seat)
        return
    note(t, table.INHERITED, sam, seat, 0)
    for card in range(cards.CARDS):
        if t.place[card] == HAND + seat:
            hand_over(t, card, seat, sam)
        elif t.place[card] == FRONT + seat:
            move_openly(t, card, HAND + sam)


@rule
def _eliminate(t: Table) -> None:
    # All fall together, so a Vulture Sam who is among them takes nothing.
    for seat in range(t.players):
        t.alive[seat] = t.life[seat] > 0
    for steps in range(t.players):
        seat = clockwise(t, t.turn, steps)
        if t.wounds[seat] and not t.alive[seat]:
            t.life[seat] = 0
            note(t, table.ELIMINATED, seat, NOBODY, widen(t.role[seat]))
            _clear_seat(t, seat)


@rule
def _declare_winners(t: Table) -> bool:
    """Mark the winners, and say whether the game is over."""
    renegades = living_in_role(t, RENEGADE)
    if t.alive[SHERIFF_SEAT] and renegades + living_in_role(t, OUTLAW):
        return False
    for seat in range(t.players):
        if t.alive[SHERIFF_SEAT]:
            t.won[seat] = t.role[seat] == SHERIFF or t.role[seat] == DEPUTY
        elif renegades == living(t) == 1:
            t.won[seat] = t.alive[seat]
        else:
            t.won[seat] = t.role[seat] == OUTLAW
    return True


@rule
def _reward_and_punish(t: Table, source: int) -> None:
    killed_deputy = False
    for seat in range(t.players):
        if t.wounds[seat] and not t.alive[seat]:
            killed_deputy |= t.role[seat] == DEPUTY
            if t.role[seat] == OUTLAW:
                draw(t, source, OUTLAW_BOUNTY)
    if killed_deputy and source == SHERIFF_SEAT:
        note(t, table.PENALISED, source, NOBODY, 0)
        discard_everything(t, source)


@rule
def _trigger_survivors(t: Table, source: int) -> None:
    bart = seat_playing(t, cards.BART)
    if bart != NOBODY:
        draw(t, bart, widen(t.wounds[bart]))
    refill_suzy(t)
    gringo = seat_playing(t, cards.EL_GRINGO)
    # Only Dynamite, which has no source, takes more than one life at a time.
    if gringo != NOBODY and t.wounds[gringo] and source != NOBODY and source != gringo:
        steal(t, gringo, source)
        refill_suzy(t)


@rule
def aftermath(t: Table) -> None:
    """Once every target has answered and every rescue is over."""
    exploded = t.card == cards.DYNAMITE
    source = t.turn if not exploded and t.life[t.turn] > 0 else NOBODY
    _eliminate(t)
    t.card, t.target = cards.NO_CARD, NOBODY
    if _declare_winners(t):
        t.phase = table.FINISHED
        return
    if source != NOBODY:
        _reward_and_punish(t, source)
    _trigger_survivors(t, source)
    for seat in range(t.players):
        t.wounds[seat] = 0
    if not t.alive[t.turn]:
        t.phase = table.NEXT_TURN
    else:
        t.phase = table.JAIL_STEP if exploded else table.RESUME_PLAY

"""Life, dying, elimination, rewards and penalties, and the end of the game."""

from ludometer.envs.bang import actions, cards, table
from ludometer.envs.bang.cards import DEPUTY, OUTLAW, RENEGADE, SHERIFF
from ludometer.envs.bang.legal import SID_PRICE, can_sid_heal
from ludometer.envs.bang.piles import (
    discard,
    discard_everything,
    draw,
    find,
    hand_over_all,
    move_openly,
    pick_up,
    play_to,
    refill_suzy,
    steal,
)
from ludometer.envs.bang.seating import clockwise, living, living_in_role, seat_playing
from ludometer.envs.bang.table import (
    DISCARDS,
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
def offer_sid(t: Table, sid: int) -> None:
    """Hold up the next phase to let Sid Ketchum heal. Whether he can is public."""
    if sid == NOBODY or not can_sid_heal(t, sid):
        return
    if sid != t.turn or t.phase != table.RESUME_PLAY:  # else his play step offers it anyway
        t.asked, t.interrupted, t.phase = sid, t.phase, table.ASK_SID


@rule
def _end_interruption(t: Table) -> None:
    t.phase, t.interrupted = t.interrupted, 0


@rule
def _pay_sid(t: Table, kind: int) -> None:
    """One of the two discards that buy Sid Ketchum a life."""
    discard(t, t.asked, kind)
    t.owed -= 1
    if t.owed == 0:
        t.phase = table.NEXT_RESCUE if t.life[t.asked] <= 0 else table.RESUME_PLAY
        heal(t, t.asked)
        if t.interrupted:
            _end_interruption(t)
            offer_sid(t, t.asked)


@rule
def answer_as_sid(t: Table, action: int) -> None:
    if action == actions.PASS:
        _end_interruption(t)
    elif action == actions.USE_ABILITY:
        start_sid(t)
    else:
        _pay_sid(t, action - actions.GIVE_UP)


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
def _clear_seat(t: Table, seat: int, is_over: bool) -> None:
    """An eliminated player's cards go to Vulture Sam, or else to the discards."""
    sam = seat_playing(t, cards.VULTURE_SAM)
    if sam != NOBODY:
        note(t, table.INHERITED, sam, seat, 0)
        hand_over_all(t, seat, sam)
        pick_up(t, seat, sam)
    elif not is_over and seat_playing(t, cards.PEDRO) != NOBODY:
        pick_up(t, seat, seat)  # their order matters, so they are left for `next_burial`
    else:
        discard_everything(t, seat)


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
    # All fall together, so a Vulture Sam who is among them takes nothing.
    for seat in range(t.players):
        t.alive[seat] = t.life[seat] > 0
    is_over = _declare_winners(t)
    t.phase = table.SPOILS
    for steps in range(t.players):
        seat = clockwise(t, t.turn, steps)
        if t.wounds[seat] and not t.alive[seat]:
            t.life[seat] = 0
            note(t, table.ELIMINATED, seat, NOBODY, widen(t.role[seat]))
            _clear_seat(t, seat, is_over)
            t.phase = table.NEXT_BURIAL
    if is_over:
        t.phase, t.card, t.target = table.FINISHED, cards.NO_CARD, NOBODY


@rule
def next_burial(t: Table) -> None:
    """Ask the next eliminated player who still has cards which of them goes on top."""
    for steps in range(t.players):
        seat = clockwise(t, t.turn, steps)
        if t.count[HAND + seat] and not t.alive[seat]:
            t.asked, t.phase = seat, table.ASK_DISCARD
            return
    t.phase = table.SPOILS


@rule
def bury(t: Table, kind: int) -> None:
    """An eliminated player discards everything, and a card of this kind last."""
    last = find(t, HAND + t.asked, kind)
    for card in range(cards.CARDS):
        if t.place[card] == HAND + t.asked and card != last:
            move_openly(t, card, DISCARDS)
    discard(t, t.asked, kind)
    t.phase = table.NEXT_BURIAL


@rule
def spoils(t: Table) -> None:
    """What the survivors of a damaging card gain and lose by it."""
    exploded = t.card == cards.DYNAMITE
    source = t.turn if not exploded and t.alive[t.turn] else NOBODY
    t.card, t.target = cards.NO_CARD, NOBODY
    if source != NOBODY:
        _reward_and_punish(t, source)
    _trigger_survivors(t, source)
    wounded_sid = NOBODY
    for seat in range(t.players):
        if t.wounds[seat] and t.alive[seat] and t.character[seat] == cards.SID:
            wounded_sid = seat
        t.wounds[seat] = 0
    if not t.alive[t.turn]:
        t.phase = table.NEXT_TURN
    else:
        t.phase = table.JAIL_STEP if exploded else table.RESUME_PLAY
    offer_sid(t, wounded_sid)

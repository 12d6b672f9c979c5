"""The table and the moves, in words."""

import numpy as np

from ludometer.envs.bang import actions, cards, table
from ludometer.envs.bang.cards import KIND_NAMES, KIND_OF
from ludometer.envs.bang.journal import (
    character_name,
    events_since,
    full_stop,
    role_name,
    seat_name,
    verdict,
)
from ludometer.envs.bang.observation import knows_role, knows_top_of_deck, sees_offer
from ludometer.envs.bang.piles import top_of
from ludometer.envs.bang.seating import clockwise, distance
from ludometer.envs.bang.table import DECK, DISCARDS, FRONT, HAND, NOBODY, OFFER, Table

_RECENT_EVENTS = 12

_QUESTIONS = {
    table.ASK_PLAY: "may play a card",
    table.ASK_DISCARD: "must discard down to the hand limit",
    table.ASK_SHOT: "is shot at, and needs {owed} more to cancel it",
    table.ASK_INDIANS: "must answer the Indians!",
    table.ASK_DUEL: "must answer in the Duel",
    table.ASK_RESCUE: "is dying",
    table.ASK_STORE: "chooses from the General Store",
    table.ASK_PICK: "picks a card of {target}",
    table.ASK_FIRST_CARD: "chooses where to draw the first card",
    table.ASK_KIT: "puts one of three cards back",
    table.ASK_SID: "must discard {owed} more to regain a life",
    table.ASK_LUCKY: "chooses which flipped card counts",
}
_PASSES = {
    table.ASK_PLAY: "end the turn",
    table.ASK_RESCUE: "give up",
    table.ASK_FIRST_CARD: "draw from the deck",
    table.ASK_LUCKY: "count the worse card",
}
_ABILITIES = {
    table.ASK_FIRST_CARD: "take the top discard",
    table.ASK_LUCKY: "count the better card",
}


def _kinds_in(t: Table, place: int) -> list[int]:
    return list(KIND_OF[np.flatnonzero(t.place == place)])


def _listed(kinds: list[int]) -> str:
    return ", ".join(KIND_NAMES[kind] for kind in kinds)


def _seat_row(t: Table, observer: int, seat: int) -> list[str]:
    is_open = knows_role(t, observer, seat) or t.phase == table.FINISHED
    row = [
        f"{seat + 1}{' (you)' if seat == observer else ''}",
        character_name(t, seat) or "-",
        role_name(t.role[seat]) if is_open else "?",
    ]
    if not t.alive[seat]:
        return [*row, "out", "", "", ""]
    has_distance = seat != observer and t.alive[observer]
    return [
        *row,
        f"{t.life[seat]}/{t.max_life[seat]}",
        str(t.count[HAND + seat]),
        str(distance(t, observer, seat)) if has_distance else "",
        _listed(_kinds_in(t, FRONT + seat)),
    ]


def _seat_lines(t: Table, observer: int) -> list[str]:
    rows = [["Seat", "Character", "Role", "Life", "Hand", "Distance", "In play"]]
    rows += [_seat_row(t, observer, seat) for seat in range(t.players)]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return ["  ".join(map(str.ljust, row, widths)).rstrip() for row in rows]


def _card_lines(t: Table, observer: int) -> list[str]:
    piles = f"Deck: {t.count[DECK]}"
    if knows_top_of_deck(t, observer):
        piles += f", {KIND_NAMES[KIND_OF[top_of(t, DECK)]]} on top"
    piles += f". Discards: {t.count[DISCARDS]}"
    if t.count[DISCARDS]:
        piles += f", {KIND_NAMES[KIND_OF[top_of(t, DISCARDS)]]} on top"
    lines = [f"{piles}.", f"Your hand: {_listed(_kinds_in(t, HAND + observer)) or 'empty'}"]
    if sees_offer(t, observer):
        offer = enumerate(_kinds_in(t, OFFER), start=1)
        lines.append("On offer: " + ", ".join(f"{n}. {KIND_NAMES[kind]}" for n, kind in offer))
    return lines


def _status(t: Table) -> str:
    if t.phase == table.FINISHED:
        return verdict(t)
    target = "" if t.target == NOBODY else seat_name(t, t.target)
    question = _QUESTIONS[t.phase].format(owed=t.owed, target=target)
    return full_stop(f"{seat_name(t, t.asked)} {question}")


def render(t: Table, player: int) -> str:
    """What one player may know."""
    if t.phase == table.UNDEALT:
        return "The cards have not been dealt."
    observer = int(t.seat_of[player])
    recent = events_since(t, t.events - _RECENT_EVENTS)
    return "\n".join(
        [*recent, "", *_seat_lines(t, observer), "", *_card_lines(t, observer), _status(t)]
    )


def _describe_aimed(t: Table, action: int) -> str:
    aim, steps = actions.aim_and_steps(t.players, action)
    target = seat_name(t, clockwise(t, t.asked, steps))
    if aim == actions.AIM_JESSE:
        return f"draw from the hand of {target}"
    as_bang = " as a BANG!" if aim == actions.AIM_MISSED else ""
    return f"play {KIND_NAMES[actions.AIMED_KIND[aim]]}{as_bang} on {target}"


def _describe_card(t: Table, action: int) -> str:
    if action < actions.TAKE:
        verb = "discard" if t.phase in (table.ASK_INDIANS, table.ASK_DUEL) else "play"
        return f"{verb} {KIND_NAMES[action - actions.PLAY]}"
    if action < actions.GIVE_UP:
        verb = "remove" if t.card == cards.CAT_BALOU else "take"
        return f"{verb} {KIND_NAMES[action - actions.TAKE]}"
    kind = action - actions.GIVE_UP
    if t.phase == table.ASK_KIT and kind in (offer := _kinds_in(t, OFFER)):
        # Only Kit Carlson, whose own view numbers the three, may learn which card this is.
        return f"put back card {offer.index(kind) + 1} of the three"
    return f"discard {KIND_NAMES[kind]}"


def describe(t: Table, move: int) -> str:
    """A move, naming no hidden card."""
    if t.phase == table.UNDEALT:
        return "deal the seats, characters and cards"
    if move == actions.PASS:
        return _PASSES.get(t.phase, "take the hit")
    if move == actions.USE_BARREL:
        return "flip a card for the Barrel"
    if move == actions.USE_ABILITY:
        return _ABILITIES.get(t.phase, "discard two cards to regain a life")
    if move == actions.PICK_HAND:
        return "pick a random card from the hand"
    return _describe_card(t, move) if move < actions.AIM else _describe_aimed(t, move)

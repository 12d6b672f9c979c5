"""The table, the moves and the public events, in words."""

import numpy as np

from ludometer.envs.bang import actions, cards, table
from ludometer.envs.bang.cards import KIND_NAMES, KIND_OF
from ludometer.envs.bang.observation import knows_role, knows_top_of_deck, sees_offer
from ludometer.envs.bang.piles import top_of
from ludometer.envs.bang.seating import clockwise, distance
from ludometer.envs.bang.table import (
    DECK,
    DISCARDS,
    FRONT,
    HAND,
    JOURNAL_LENGTH,
    NOBODY,
    OFFER,
    Table,
)
from ludometer.envs.bang.turn import card_put_back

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
    table.ASK_SID: "keep the cards",
    table.ASK_LUCKY: "count the worse card",
}
_ABILITIES = {
    table.ASK_FIRST_CARD: "take the top discard",
    table.ASK_LUCKY: "count the better card",
}
_SENTENCES = {
    table.BEGAN: "{who} begins a turn",
    table.PLAYED: "{who} plays {kind}{on_whom}",
    table.DISCARDED: "{who} discards {kind}",
    table.DREW: "{who} draws {amount}",
    table.SHOWED: "{who} draws and shows {card}",
    table.TOOK: "{who} takes {kind}{from_whom}",
    table.TOOK_BLIND: "{who} takes a card from the hand of {whom}",
    table.KNOCKED_OUT: "{whom} has to discard {kind}",
    table.FLIPPED: "{who} flips {card}",
    table.WOUNDED: "{who} loses {amount} life",
    table.HEALED: "{who} regains {amount} life",
    table.ELIMINATED: "{who} is eliminated: {role}",
    table.INHERITED: "{who} takes the cards of {whom}",
    table.PENALISED: "{who} discards everything for eliminating a Deputy",
    table.EXPLODED: "The Dynamite explodes",
    table.PASSED_ON: "The Dynamite passes to {whom}",
    table.ESCAPED: "{who} gets out of Jail",
    table.STAYED_IN: "{who} spends the turn in Jail",
    table.DUCKED: "{who} is covered by a Barrel",
    table.RESHUFFLED: "The discards are shuffled into a new deck",
    table.REVEALED: "The store offers {kind}",
}


def character_name(t: Table, seat: int) -> str | None:
    character = int(t.character[seat])
    return None if character == cards.PLAIN else cards.CHARACTER_NAMES[character]


def seat_name(t: Table, seat: int) -> str:
    """For example `Kit Carlson (seat 3)`. People count seats from 1."""
    character = character_name(t, seat)
    return f"{character} (seat {seat + 1})" if character else f"Seat {seat + 1}"


def card_name(card: int) -> str:
    return f"{cards.FACES[card]} ({cards.KIND_NAMES[cards.KIND_OF[card]]})"


def role_name(role: int) -> str:
    return cards.ROLE_NAMES[role].title()


def full_stop(words: str) -> str:
    """End a sentence, unless a card's name already has."""
    return words if words.endswith("!") else f"{words}."


def _sentence(t: Table, what: int, who: int, whom: int, detail: int) -> str:
    other = "" if whom == NOBODY else seat_name(t, whom)
    # The sentence decides which reading of `detail` is used.
    words = _SENTENCES[what].format(
        who="" if who == NOBODY else seat_name(t, who),
        whom=other,
        on_whom=other and f" on {other}",
        from_whom=other and f" from {other}",
        amount=detail,
        card=card_name(detail),
        kind=detail < cards.KINDS and cards.KIND_NAMES[detail],
        role=detail < cards.ROLES and role_name(detail),
    )
    return full_stop(words)


def events_since(t: Table, first: int) -> list[str]:
    """A line per event from number `first` on, as far back as the table keeps them."""
    lines = []
    for number in range(max(0, first, t.events - JOURNAL_LENGTH), t.events):
        event = t.journal[number % JOURNAL_LENGTH].tolist()
        indent = "" if event[table.WHAT] == table.BEGAN else "  "
        lines.append(indent + _sentence(t, *event))
    return lines


def verdict(t: Table) -> str:
    """Who won a finished game."""
    winners = [seat for seat in range(t.players) if t.won[seat]]
    names = ", ".join(seat_name(t, seat) for seat in winners)
    teams = {cards.OUTLAW: "The Outlaws win", cards.RENEGADE: "The Renegade wins"}
    return f"{teams.get(t.role[winners[0]], 'The Law wins')}: {names}."


def _cards_in(t: Table, place: int) -> list[int]:
    return np.flatnonzero(t.place == place).tolist()


def _kinds_in(t: Table, place: int) -> list[int]:
    return list(KIND_OF[_cards_in(t, place)])


def _in_view(t: Table, card: int) -> str:
    """Suit and rank count only on a card that Kit Carlson may leave for the next check."""
    return KIND_NAMES[KIND_OF[card]] if t.phase == table.ASK_STORE else card_name(card)


def _listed(kinds: list[int]) -> str:
    return ", ".join(KIND_NAMES[kind] for kind in kinds)


def seat_row(t: Table, observer: int, seat: int) -> list[str]:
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
    rows += [seat_row(t, observer, seat) for seat in range(t.players)]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return ["  ".join(map(str.ljust, row, widths)).rstrip() for row in rows]


def card_lines(t: Table, observer: int) -> list[str]:
    piles = f"Deck: {t.count[DECK]}"
    if knows_top_of_deck(t, observer):
        piles += f", {_in_view(t, top_of(t, DECK))} on top"
    piles += f". Discards: {t.count[DISCARDS]}"
    if t.count[DISCARDS]:
        piles += f", {KIND_NAMES[KIND_OF[top_of(t, DISCARDS)]]} on top"
    lines = [f"{piles}.", f"Your hand: {_listed(_kinds_in(t, HAND + observer)) or 'empty'}"]
    if sees_offer(t, observer):
        offer = enumerate(_cards_in(t, OFFER), start=1)
        lines.append("On offer: " + ", ".join(f"{n}. {_in_view(t, card)}" for n, card in offer))
    return lines


def _question(t: Table) -> str:
    if not t.alive[t.asked]:
        return "discards everything, and chooses the top card"
    if t.phase == table.ASK_SID and not t.owed:
        return "may discard two cards to regain a life"
    target = "" if t.target == NOBODY else seat_name(t, t.target)
    return _QUESTIONS[t.phase].format(owed=t.owed, target=target)


def status(t: Table) -> str:
    if t.phase == table.FINISHED:
        return verdict(t)
    return full_stop(f"{seat_name(t, t.asked)} {_question(t)}")


def render(t: Table, player: int) -> str:
    """What one player may know."""
    if t.phase == table.UNDEALT:
        return "The cards have not been dealt."
    observer = int(t.seat_of[player])
    recent = events_since(t, t.events - _RECENT_EVENTS)
    return "\n".join(
        [*recent, "", *_seat_lines(t, observer), "", *card_lines(t, observer), status(t)]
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
    if t.phase == table.ASK_KIT and (card := card_put_back(t, action)) != cards.NO_CARD:
        # Only Kit Carlson, whose own view numbers the three, may learn which card this is.
        return f"put back card {_cards_in(t, OFFER).index(card) + 1} of the three"
    if action < actions.GIVE_UP:
        verb = "remove" if t.card == cards.CAT_BALOU else "take"
        return f"{verb} {KIND_NAMES[action - actions.TAKE]}"
    name = KIND_NAMES[action - actions.GIVE_UP]
    return f"discard {name}" if t.alive[t.asked] else f"leave {name} on top of the discards"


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

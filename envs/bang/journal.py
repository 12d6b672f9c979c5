"""A table's public events, in words."""

from ludometer.envs.bang import cards, table
from ludometer.envs.bang.table import JOURNAL_LENGTH, NOBODY, Table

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

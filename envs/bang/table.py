"""The state of one game: a fixed-size record that the rules change in place."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numpy as np
from numba.extending import register_jitable

from ludometer.envs.bang.cards import BEER, CARDS, MAX_PLAYERS

Function = TypeVar("Function", bound=Callable[..., Any])

# A record of dtype TABLE, whose fields are attributes both in Python and in compiled code.
Table = Any

# Rules allocate nothing, so they do without reference counting, and C never calls them.
COMPILE_OPTIONS = {"_nrt": False, "error_model": "numpy", "no_cfunc_wrapper": True}

NOBODY = -1
# Only the order of the seats matters, so they are numbered clockwise from the Sheriff's.
SHERIFF_SEAT = 0

# Where a card can be. HAND and FRONT (in play) have a place per seat: add the seat's number.
HAND, FRONT = 0, MAX_PLAYERS
DECK, DISCARDS, OFFER = range(2 * MAX_PLAYERS, 2 * MAX_PLAYERS + 3)
PLACES = OFFER + 1

# Phases in which the seat `asked` must choose.
ASK_PLAY, ASK_DISCARD, ASK_SHOT, ASK_INDIANS, ASK_DUEL, ASK_RESCUE = range(6)
ASK_STORE, ASK_PICK = range(6, 8)
ASK_FIRST_CARD, ASK_KIT, ASK_SID, ASK_LUCKY = range(8, 12)  # the characters' own come last
QUESTIONS = 12
UNDEALT, FINISHED = 12, 13
# Phases that pass by themselves, so that no caller sees them.
NEXT_TURN, DYNAMITE_STEP, JAIL_STEP, DRAW_STEP, CHECKED = range(14, 19)
NEXT_TARGET, NEXT_RESCUE, AFTERMATH, RESUME_PLAY, NEXT_BURIAL, SPOILS = range(19, 25)
FIRST_AUTOMATIC = NEXT_TURN

# Players remember the first kinds (BANG!, Missed! and Beer) when they see them enter a hand.
REMEMBERED_KINDS = BEER + 1

# Public events. `journal.py` puts them into words.
BEGAN, PLAYED, DISCARDED, DREW, SHOWED, TOOK, TOOK_BLIND, KNOCKED_OUT, FLIPPED = range(9)
WOUNDED, HEALED, ELIMINATED, INHERITED, PENALISED = range(9, 14)
EXPLODED, PASSED_ON, ESCAPED, STAYED_IN, DUCKED, RESHUFFLED, REVEALED = range(14, 21)
# More than can happen between two moves.
JOURNAL_LENGTH = 40
# An event's columns: its type, who acted, the other seat involved, and a card, kind or amount.
WHAT, WHO, WHOM, DETAIL = range(4)

_SEATS = (MAX_PLAYERS,)
_PAIRS = (MAX_PLAYERS, MAX_PLAYERS)
_TALLY_LIMIT = np.iinfo(np.uint8).max


def record(*fields: tuple[Any, ...]) -> np.dtype[Any]:
    """A dtype with these fields, whose items offer them as attributes."""
    return np.dtype((np.record, np.dtype(list(fields), align=True)))


# Numbers that the rules pass to each other are int64, so that each rule compiles only once.
TABLE = record(
    ("luck", "u8"),  # the generator behind every shuffle and blind pick, seeded by the deal
    ("players", "i8"),
    ("turn", "i8"),  # whose turn it is: the source of any damage but Dynamite's
    ("asked", "i8"),
    ("target", "i8"),  # of the card being resolved, if it has just one
    ("card", "i8"),  # the kind being resolved, or NO_CARD
    ("events", "i8"),  # how many there have been; the journal keeps the latest
    ("in_play", "i4", _SEATS),  # a bit per kind, kept in step with `place`
    ("phase", "i1"),
    ("with_characters", "?"),
    ("has_shot", "?"),  # a BANG! was played this turn
    ("has_harmed_sheriff", "?"),  # this turn
    ("owed", "i1"),  # cancels still needed against a shot, or Sid's discards still to make
    ("barrels", "i1"),  # checks still available against this shot
    ("checking", "i1"),  # the kind that a "draw!" check is for
    ("favourable", "?"),  # how that check came out
    ("top_is_known", "?"),  # Kit Carlson put the deck's top card there
    # Seats. Numba has no arrays of bools in records, so their flags are 0 or 1.
    ("seat_of", "i1", _SEATS),  # by player; all else is by seat
    ("role", "i1", _SEATS),
    ("character", "i1", _SEATS),
    ("alive", "i1", _SEATS),
    ("life", "i1", _SEATS),
    ("max_life", "i1", _SEATS),
    ("wounds", "i1", _SEATS),  # life lost to the card being resolved
    ("gave_up", "i1", _SEATS),  # dying, and declined a rescue
    ("won", "i1", _SEATS),
    # Cards
    ("place", "i1", (CARDS,)),
    ("count", "i1", (PLACES,)),
    ("deck", "i1", (CARDS,)),  # from the bottom up, as are the discards
    ("discards", "i1", (CARDS,)),
    # History
    ("known", "i1", (*_PAIRS, REMEMBERED_KINDS)),  # [observer, holder]: sure to hold this many
    ("harmed", "u1", _PAIRS),  # [by, to]: hostile cards aimed
    ("helped", "u1", _PAIRS),  # [by, to]: Jail or Dynamite removed, or healed by a Saloon
    ("avenged", "u1", _SEATS),  # hostile cards aimed at those who had harmed the Sheriff
    ("spared", "u1", _SEATS),  # turns ended with the Sheriff in range and left alone
    ("sprayed", "u1", _SEATS),  # Gatling and Indians! played
    ("journal", "i1", (JOURNAL_LENGTH, DETAIL + 1)),
    ("unused", "?"),  # checkpoints hold these bytes, so fields never move
    ("interrupted", "i1"),  # the phase that waits while Sid heals between two cards, or 0
)


def rule(function: Function) -> Function:
    """Let kernels call this function. Called from Python, it stays plain Python.

    This compiles much faster than `njit`, which builds a copy for each constant argument.
    """
    return cast(Function, register_jitable(**COMPILE_OPTIONS)(function))


@rule
def widen(number: Any) -> int:
    """A narrow field as an int64, so that the rule it is passed to is not compiled again."""
    return np.int64(number)  # type: ignore[return-value]


@rule
def note(t: Table, what: int, who: int, whom: int, detail: int) -> None:
    """Record a public event."""
    row = t.events % JOURNAL_LENGTH
    t.journal[row, WHAT] = what
    t.journal[row, WHO] = who
    t.journal[row, WHOM] = whom
    t.journal[row, DETAIL] = detail
    t.events += 1


@rule
def one_more(tally: int) -> int:
    """A tally plus one, stopping where a byte would wrap round."""
    return tally + 1 if tally < _TALLY_LIMIT else tally


@rule
def random_below(t: Table, limit: int) -> int:
    """A uniform whole number, by SplitMix64 (Steele, Lea and Flood, 2014)."""
    t.luck += np.uint64(0x9E3779B97F4A7C15)
    bits = (t.luck ^ (t.luck >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ (bits >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    bits ^= bits >> np.uint64(31)
    return widen(bits >> np.uint64(1)) % limit


@rule
def shuffle(t: Table, items: Any, start: int, stop: int) -> None:
    """Shuffle `items[start:stop]` in place."""
    for last in range(stop - 1, start, -1):
        other = start + random_below(t, last - start + 1)
        items[last], items[other] = items[other], items[last]

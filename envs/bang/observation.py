"""What a player may know, as numbers between -1 and 1.

An observation is one GENERAL record, a SEAT record per seat, then a PAIR record per ordered pair
of seats. Seats run clockwise from the observer's own.
"""

from typing import Any

import numpy as np

from ludometer.envs.bang import cards, table
from ludometer.envs.bang.cards import KIND_OF, KINDS, MAX_LIFE, ROLES
from ludometer.envs.bang.piles import top_of
from ludometer.envs.bang.seating import (
    clockwise,
    distance,
    has_in_play,
    in_range,
    living_in_role,
    weapon_range,
)
from ludometer.envs.bang.table import (
    DECK,
    DISCARDS,
    HAND,
    OFFER,
    SHERIFF_SEAT,
    Table,
    record,
    rule,
    widen,
)
from ludometer.support.arrays import Observations

# The kinds that can be in the middle of being resolved, and those that call for a check.
PENDING_KINDS = (
    cards.BANG,
    cards.GATLING,
    cards.INDIANS,
    cards.DUEL,
    cards.PANIC,
    cards.CAT_BALOU,
    cards.DYNAMITE,
)
CHECKED_KINDS = (cards.BARREL, cards.JAIL, cards.DYNAMITE)

# Divisors. A count with no small limit is squashed instead: see `squash`.
MAX_IN_ROLE = 3
MAX_RANGE = 5
MAX_DISTANCE = 6
MAX_OWED = 2
# The counts that squash to one half.
HALF_KIND, HALF_HAND, HALF_TALLY = 1, 4, 2
# Looking up is much quicker than dividing.
_COUNTS = np.arange(256)
_SQUASHED = (_COUNTS / (_COUNTS + np.arange(1, HALF_HAND + 1)[:, np.newaxis])).astype(np.float32)
_SHARES = (_COUNTS[: cards.COPIES.max() + 1] / cards.COPIES[:, np.newaxis]).astype(np.float32)
# A tally is one integer, with just enough bits for each kind's count.
_TALLY_WIDTHS = np.array([int(copies).bit_length() for copies in cards.COPIES])
_TALLY_SHIFTS = _TALLY_WIDTHS.cumsum() - _TALLY_WIDTHS
_TALLY_OF = 1 << _TALLY_SHIFTS[KIND_OF]

GENERAL = record(
    ("question", "f4", (table.QUESTIONS,)),  # what is being asked, of whichever seat
    ("pending", "f4", (len(PENDING_KINDS),)),
    # What Lucky Duke is choosing for. Kit Carlson has the OMEN of each card in his view here.
    ("checking", "f4", (len(CHECKED_KINDS),)),
    ("owed", "f4"),
    ("barrels", "f4"),
    ("has_shot", "f4"),
    ("deck", "f4"),
    ("living", "f4", (ROLES,)),
    ("hand", "f4", (KINDS,)),
    ("in_view", "f4", (KINDS,)),  # see `_cards_in_view`
    ("discarded", "f4", (KINDS,)),  # the share of each kind's copies
)
SEAT = record(
    ("role", "f4", (ROLES,)),  # all zero while it is hidden
    ("alive", "f4"),
    ("life", "f4"),
    ("missing_life", "f4"),
    ("on_last_life", "f4"),
    ("hand", "f4"),
    ("known", "f4", (table.REMEMBERED_KINDS,)),
    ("barrel", "f4"),
    ("mustang", "f4"),
    ("scope", "f4"),
    ("dynamite", "f4"),
    ("jail", "f4"),
    ("volcanic", "f4"),
    ("range", "f4"),
    ("distance", "f4"),  # as the observer sees this seat
    ("in_range", "f4"),  # of the observer's weapon
    ("threatens", "f4"),  # has the observer in range
    ("has_turn", "f4"),
    ("is_asked", "f4"),
    ("is_target", "f4"),
    # These two repeat a PAIR, in a place that does not move with the Sheriff's seat.
    ("harmed_sheriff", "f4"),
    ("helped_sheriff", "f4"),
    ("avenged", "f4"),
    ("spared", "f4"),
    ("sprayed", "f4"),
    ("character", "f4", (cards.CHARACTERS,)),
)
PAIR = record(("harmed", "f4"), ("helped", "f4"))


def size_of(part: np.dtype[Any]) -> int:
    """How many numbers a record holds."""
    return part.itemsize // np.float32().itemsize


def columns(part: np.dtype[Any], *fields: str) -> list[int]:
    """Where these fields' numbers lie in a record."""
    numbered = np.arange(size_of(part), dtype=np.float32).view(part)
    return [int(column) for field in fields for column in numbered[field].ravel()]


_GENERAL_SIZE, _SEAT_SIZE, _PAIR_SIZE = map(size_of, (GENERAL, SEAT, PAIR))


def observation_size(players: int) -> int:
    return _GENERAL_SIZE + players * _SEAT_SIZE + players**2 * _PAIR_SIZE


@rule
def general_part(observation: Observations) -> Any:
    return observation[:_GENERAL_SIZE].view(GENERAL)[0]


@rule
def seat_part(observation: Observations, steps: int) -> Any:
    """The record of the seat this many steps clockwise from the observer's."""
    start = _GENERAL_SIZE + steps * _SEAT_SIZE
    return observation[start : start + _SEAT_SIZE].view(SEAT)[0]


@rule
def pair_part(observation: Observations, players: int, by: int, to: int) -> Any:
    """The record of what one seat has done to another, each given in steps."""
    start = _GENERAL_SIZE + players * _SEAT_SIZE + (by * players + to) * _PAIR_SIZE
    return observation[start : start + _PAIR_SIZE].view(PAIR)[0]


@rule
def squash(count: int, half: int) -> Any:
    """count / (count + half): into [0, 1) without loss, keeping the first few far apart."""
    return _SQUASHED[half - 1, np.uint8(count)]


@rule
def unsquash(squashed: float, half: int) -> int:
    return round(half * squashed / (1 - squashed))


@rule
def knows_role(t: Table, observer: int, seat: int) -> bool:
    return seat in (observer, SHERIFF_SEAT) or not t.alive[seat]


@rule
def sees_offer(t: Table, observer: int) -> bool:
    """The General Store is open to all, and Kit Carlson's three cards to him alone."""
    return bool(t.phase == table.ASK_STORE or (t.phase == table.ASK_KIT and observer == t.asked))


@rule
def knows_top_of_deck(t: Table, observer: int) -> bool:
    return bool(t.top_is_known and t.character[observer] == cards.KIT)


@rule
def tally_of(t: Table, place: int) -> int:
    """The cards in a place, by kind. One sum of packed counts compiles to vector instructions."""
    tally = 0
    for card in range(cards.CARDS):
        tally += (t.place[card] == place) * _TALLY_OF[card]
    return tally


@rule
def copies_in(tally: int, kind: int) -> Any:
    return tally >> _TALLY_SHIFTS[kind] & (1 << _TALLY_WIDTHS[kind]) - 1


@rule
def _fill_omens(t: Table, omens: Any) -> None:
    """Kit Carlson's three cards, in the order of their kinds."""
    slot = 0
    for card in range(cards.CARDS):
        if t.place[card] == OFFER:
            omens[slot] = cards.OMEN[card]
            slot += 1


@rule
def _cards_in_view(t: Table, observer: int, general: Any) -> None:
    """The cards on offer, the discard that Pedro may take, or else the card that Kit put back."""
    counts = general.in_view
    if sees_offer(t, observer):
        offered = tally_of(t, OFFER)
        for kind in range(KINDS):
            counts[kind] = squash(copies_in(offered, kind), HALF_KIND)
        if t.phase == table.ASK_KIT:
            _fill_omens(t, general.checking)
    elif t.phase == table.ASK_FIRST_CARD and t.character[t.asked] == cards.PEDRO:
        if t.count[DISCARDS]:
            counts[KIND_OF[top_of(t, DISCARDS)]] = squash(1, HALF_KIND)
    elif knows_top_of_deck(t, observer):
        counts[KIND_OF[top_of(t, DECK)]] = squash(1, HALF_KIND)
        general.checking[0] = cards.OMEN[top_of(t, DECK)]


@rule
def _fill_cards(t: Table, observer: int, general: Any) -> None:
    _cards_in_view(t, observer, general)
    held, discarded = tally_of(t, HAND + observer), tally_of(t, DISCARDS)
    for kind in range(KINDS):
        general.hand[kind] = squash(copies_in(held, kind), HALF_KIND)
        general.discarded[kind] = _SHARES[kind, copies_in(discarded, kind)]
    general.deck = t.count[DECK] / cards.CARDS


@rule
def _fill_situation(t: Table, general: Any) -> None:
    if t.phase < table.QUESTIONS:
        general.question[t.phase] = 1
    for index, kind in enumerate(PENDING_KINDS):
        general.pending[index] = t.card == kind
    for index, kind in enumerate(CHECKED_KINDS):
        general.checking[index] = t.phase == table.ASK_LUCKY and t.checking == kind
    general.owed = t.owed / MAX_OWED
    general.barrels = t.barrels / MAX_OWED
    general.has_shot = t.has_shot
    for role in range(ROLES):
        general.living[role] = living_in_role(t, role) / MAX_IN_ROLE


@rule
def _fill_record(t: Table, observer: int, seat: int, out: Any) -> None:
    """What stays known of a player after elimination."""
    if knows_role(t, observer, seat):
        out.role[t.role[seat]] = 1
    out.harmed_sheriff = squash(t.harmed[seat, SHERIFF_SEAT], HALF_TALLY)
    out.helped_sheriff = squash(t.helped[seat, SHERIFF_SEAT], HALF_TALLY)
    out.avenged = squash(t.avenged[seat], HALF_TALLY)
    out.spared = squash(t.spared[seat], HALF_TALLY)
    out.sprayed = squash(t.sprayed[seat], HALF_TALLY)


@rule
def _fill_living(t: Table, observer: int, seat: int, out: Any) -> None:
    out.alive = 1
    out.life = t.life[seat] / MAX_LIFE
    out.missing_life = (t.max_life[seat] - max(0, t.life[seat])) / MAX_LIFE
    out.on_last_life = t.life[seat] <= 1
    out.hand = squash(t.count[HAND + seat], HALF_HAND)
    out.barrel = has_in_play(t, seat, cards.BARREL)
    out.mustang = has_in_play(t, seat, cards.MUSTANG)
    out.scope = has_in_play(t, seat, cards.SCOPE)
    out.dynamite = has_in_play(t, seat, cards.DYNAMITE)
    out.jail = has_in_play(t, seat, cards.JAIL)
    out.volcanic = has_in_play(t, seat, cards.VOLCANIC)
    out.range = weapon_range(t, seat) / MAX_RANGE
    out.has_turn = seat == t.turn
    out.is_asked = seat == t.asked and t.phase < table.QUESTIONS
    out.is_target = seat == t.target
    if t.character[seat] != cards.PLAIN:
        out.character[t.character[seat]] = 1
    if seat == observer:
        return
    for kind in range(table.REMEMBERED_KINDS):
        out.known[kind] = squash(t.known[observer, seat, kind], HALF_KIND)
    if t.alive[observer]:
        # With no write between them, the compiler lets these three share their counting.
        out.distance, out.in_range, out.threatens = (
            distance(t, observer, seat) / MAX_DISTANCE,
            in_range(t, observer, seat),
            in_range(t, seat, observer),
        )


@rule
def _fill_pairs(t: Table, observer: int, pairs: Any) -> None:
    players = t.players
    for by in range(players):
        seat = clockwise(t, observer, by)
        for to in range(players):
            other, pair = clockwise(t, observer, to), pairs[by * players + to]
            pair.harmed = squash(t.harmed[seat, other], HALF_TALLY)
            pair.helped = squash(t.helped[seat, other], HALF_TALLY)


@rule
def fill_observation(t: Table, player: int, observation: Observations) -> None:
    """Write a player's view into an observation that starts all zero."""
    general = general_part(observation)
    observer = widen(t.seat_of[player])
    if t.phase == table.UNDEALT:
        seat_part(observation, 0).role[t.role[observer]] = 1
        return
    _fill_situation(t, general)
    _fill_cards(t, observer, general)
    for steps in range(t.players):
        seat, out = clockwise(t, observer, steps), seat_part(observation, steps)
        _fill_record(t, observer, seat, out)
        if t.alive[seat]:
            _fill_living(t, observer, seat, out)
    _fill_pairs(t, observer, observation[_GENERAL_SIZE + t.players * _SEAT_SIZE :].view(PAIR))

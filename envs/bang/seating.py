"""Who sits where: order of play, distance and range.

Counts run over all MAX_PLAYERS seats, of which the spare ones are never alive: a loop of fixed
length compiles without branches, and every observation needs dozens of these.
"""

from ludometer.envs.bang import cards
from ludometer.envs.bang.cards import MAX_PLAYERS
from ludometer.envs.bang.table import NOBODY, Table, rule


@rule
def clockwise(t: Table, seat: int, steps: int) -> int:
    """The seat up to one lap on, counting the seats of the eliminated too."""
    ahead = seat + steps
    return ahead if ahead < t.players else ahead - int(t.players)


@rule
def next_alive(t: Table, seat: int) -> int:
    seat = clockwise(t, seat, 1)
    while not t.alive[seat]:
        seat = clockwise(t, seat, 1)
    return seat


@rule
def living(t: Table) -> int:
    total = 0
    for seat in range(MAX_PLAYERS):
        total += t.alive[seat]
    return total


@rule
def living_in_role(t: Table, role: int) -> int:
    """Public, since the eliminated show their roles."""
    total = 0
    for seat in range(MAX_PLAYERS):
        total += t.alive[seat] * (t.role[seat] == role)
    return total


@rule
def seat_playing(t: Table, character: int) -> int:
    """The living player with this character, or NOBODY."""
    for seat in range(t.players):
        if t.character[seat] == character and t.alive[seat]:
            return seat
    return NOBODY


@rule
def has_in_play(t: Table, seat: int, kind: int) -> bool:
    return bool(t.in_play[seat] >> kind & 1)


@rule
def copies(t: Table, seat: int, kind: int, built_into: int) -> int:
    """How many of an item a player has, when one character has it built in."""
    return int(has_in_play(t, seat, kind)) + int(t.character[seat] == built_into)


@rule
def distance(t: Table, viewer: int, other: int) -> int:
    """How far away one living player sees another. It is not symmetric."""
    one_way = 0
    for seat in range(MAX_PLAYERS):
        one_way += t.alive[seat] * ((seat < viewer) != (seat < other))
    seats = min(one_way, living(t) - one_way)
    further = copies(t, other, cards.MUSTANG, cards.PAUL)
    nearer = copies(t, viewer, cards.SCOPE, cards.ROSE)
    return max(1, seats + further - nearer)


@rule
def weapon(t: Table, seat: int) -> int:
    """The kind of the player's weapon, or NO_CARD."""
    found = cards.NO_CARD
    for kind in range(cards.FIRST_WEAPON, cards.LAST_WEAPON + 1):
        found = kind if has_in_play(t, seat, kind) else found
    return found


@rule
def range_with(kind: int) -> int:
    """The range of a kind of weapon, or of NO_CARD."""
    return max(1, kind - cards.FIRST_WEAPON + 1)


@rule
def weapon_range(t: Table, seat: int) -> int:
    return range_with(weapon(t, seat))


@rule
def in_range(t: Table, shooter: int, target: int) -> bool:
    return distance(t, shooter, target) <= weapon_range(t, shooter)

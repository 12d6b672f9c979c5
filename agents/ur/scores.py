"""How each of Joseph Heled's eight principles scores a move, compiled. Higher is better."""

from enum import IntEnum
from typing import Final

from ludometer.envs.engines.compiled import compiler
from ludometer.envs.ur import rules as ur
from ludometer.envs.ur.bits import count, lowest, span
from ludometer.envs.ur.rules import BOARD, MAX_ROLL, THROWS, Rules

SOURCES: Final = (__name__, *ur.SOURCES)
kernel = compiler(*SOURCES, forceinline=True)


class Principle(IntEnum):
    """Numbered from 1, so that 0 can end a packed list."""

    FRANK = 1
    CHUCK = 2
    HIT = 3
    DONKEY = 4
    EXTRA = 5
    HOMESTRETCH = 6
    BEAR = 7
    SAFE = 8


PRINCIPLE_BITS: Final = max(Principle).bit_length()

_CENTRAL_ROSETTE = 8
_HOMESTRETCH = BOARD & ~span(1, 12)


@kernel
def score(rules: Rules, principle: int, mine: int, theirs: int, roll: int, landing: int) -> int:
    """A legal action's score, from 0 to `THROWS` + 1."""
    mine_after, theirs_after, _ = ur.move(rules, mine, theirs, roll, landing)
    victim = theirs & ~theirs_after & BOARD
    on_rosette = rules.rosettes >> landing & 1
    if principle == Principle.FRANK:
        return THROWS - _hitting_throws(rules, theirs_after, mine_after)
    if principle == Principle.CHUCK:
        return lowest(victim) if victim else 0
    if principle == Principle.HIT:
        return int(victim != 0)
    if principle == Principle.DONKEY:
        return on_rosette
    if principle == Principle.EXTRA:
        return 1 + _hitting_throws(rules, mine_after, theirs_after) if on_rosette else 0
    if principle == Principle.HOMESTRETCH:
        nearly_off: int = count(mine_after & _HOMESTRETCH)
        return nearly_off + ur.borne_off(rules, mine_after)
    if principle == Principle.BEAR:
        return int(landing == rules.goal)
    return mine_after >> _CENTRAL_ROSETTE & 1


@kernel
def _hitting_throws(rules: Rules, attacker: int, defender: int) -> int:
    """How many of the `THROWS` would let the attacker hit."""
    targets, throws = ur.opposite(rules, defender), 0
    for roll in range(1, MAX_ROLL + 1):
        throws += rules.ways[roll] * (ur.landings(rules, attacker, defender, roll) & targets != 0)
    return throws


@kernel
def survivors(rules: Rules, principles: int, state: int) -> int:
    """The set of actions left by a packed list of principles, the first in the lowest bits."""
    mine, theirs, _, roll = ur.unpack(state)
    kept = ur.actions(rules, state)
    while principles and count(kept) > 1:
        principle = principles & (1 << PRINCIPLE_BITS) - 1
        principles >>= PRINCIPLE_BITS
        unscored, best = kept, -1
        while unscored:
            landing = lowest(unscored)
            unscored &= unscored - 1
            points = score(rules, principle, mine, theirs, roll, landing)
            if points > best:
                best, kept = points, 0
            kept |= (points == best) << landing
    return kept

"""Numbering Ur's positions.

A side's *entry* is its steps 1 to 4, and its *pattern* is the rest of its steps. A *board* is two
patterns that do not collide. The positions that share a board and the borne-off counts form a
*tile*: a row for each entry of the side to roll, and a column for each of the other's.
Boards with the same numbers of pieces form a *group*, whose tiles are all of one shape. A *sheet*
holds all positions with given borne-off counts: its groups in turn, each a dense array of tiles.
"""

from collections.abc import Iterator
from functools import cache
from typing import Final, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ludometer.envs.engines.compiled import compiler
from ludometer.envs.ur import rules as ur
from ludometer.envs.ur.bits import count, span
from ludometer.envs.ur.rules import BOARD, MAX_PIECES, Rules
from ludometer.support.arrays import Ints

SOURCES: Final = (__name__, *ur.SOURCES)
kernel = compiler(*SOURCES)

ENTRY_STEPS: Final = 4
ENTRY: Final = span(1, ENTRY_STEPS)
PATTERN: Final = BOARD & ~ENTRY
_PATTERN_SHIFT = ENTRY_STEPS + 1

# Entries by number of pieces, then by value. So the entries that k pieces can form come first,
# and every move within the entry leads to a later one.
ENTRIES: Final = np.array(sorted(range(0, ENTRY + 1, 2), key=lambda e: (e.bit_count(), e)))
_ENTRY_RANKS = np.zeros(ENTRY + 1, np.int64)
_ENTRY_RANKS[ENTRIES] = np.arange(len(ENTRIES))
# How many entries are possible with 0, 1, 2, … pieces that have not passed step 4.
ENTRY_COUNTS: Final = np.array(
    [np.sum(np.bitwise_count(ENTRIES) <= pieces) for pieces in range(MAX_PIECES + 1)]
)


class Index(NamedTuple):
    """Finds a board within its group. Each pattern gives its digits of the board's number."""

    my_digits: Ints
    their_digits: Ints
    ranks: NDArray[np.int32]


class Group(NamedTuple):
    """One group of a sheet."""

    mine: int  # pieces in the pattern of the side to roll
    theirs: int
    shape: tuple[int, int, int]  # tiles, rows, columns
    start: int  # positions before it in the sheet
    first_row: int  # rows before it


class Layout:
    """The boards of a rule set, from the most advanced first pattern to the least."""

    def __init__(self, rules: Rules) -> None:
        self.rules = rules
        steps = np.arange(_PATTERN_SHIFT, rules.goal)
        patterns = np.arange(1 << len(steps)) << _PATTERN_SHIFT
        occupied = patterns[:, None] >> steps & 1
        facing = np.array([ur.opposite(rules, 1 << step) for step in steps.tolist()])

        # A pattern's level rises with every move that changes it, bearing off apart.
        levels = occupied @ (steps - ENTRY_STEPS)
        usable = np.flatnonzero(occupied.sum(axis=1) <= rules.pieces)
        usable = usable[np.argsort(-levels[usable], kind="stable")]
        blocked = ((occupied[usable] @ facing) >> _PATTERN_SHIFT).astype(np.uint16)
        first, second = usable[
            np.array(np.nonzero(blocked[:, None] & usable.astype(np.uint16) == 0))
        ]
        self.boards: Ints = np.stack([patterns[first], patterns[second]], axis=1)
        self.levels: Ints = levels[first]
        self.board_pieces = np.bitwise_count(self.boards)

        my_places, their_places, numbers = _place_values(steps, facing)
        self.index = Index(
            occupied @ my_places, occupied @ their_places, np.zeros(numbers, np.int32)
        )
        number = self.index.my_digits[first] + self.index.their_digits[second]
        reverse = self.index.my_digits[second] + self.index.their_digits[first]
        sizes = range(rules.pieces + 1)
        holds = [[column == size for size in sizes] for column in self.board_pieces.T]
        members = {(m, t): np.flatnonzero(holds[0][m] & holds[1][t]) for m in sizes for t in sizes}
        for boards in members.values():
            self.index.ranks[number[boards]] = np.arange(len(boards))
        # Per group: where each board is found when the sides change places.
        self.mirrors = {key: self.index.ranks[reverse[boards]] for key, boards in members.items()}

    def groups(self, my_off: int, their_off: int) -> Iterator[Group]:
        """The groups of the sheet with these borne-off counts, in order."""
        my_left, their_left = self.rules.pieces - my_off, self.rules.pieces - their_off
        start = first_row = 0
        for mine, theirs in np.ndindex(my_left + 1, their_left + 1):
            tiles = len(self.mirrors[mine, theirs])
            height, width = ENTRY_COUNTS[[my_left - mine, their_left - theirs]].tolist()
            yield Group(mine, theirs, (tiles, height, width), start, first_row)
            start += tiles * height * width
            first_row += tiles * height

    def positions(self, my_off: int, their_off: int) -> int:
        """The number of positions in a sheet."""
        return sum(int(np.prod(group.shape)) for group in self.groups(my_off, their_off))

    def rows(self, my_off: int, their_off: int) -> int:
        """The number of rows in a sheet."""
        return sum(group.shape[0] * group.shape[1] for group in self.groups(my_off, their_off))


@cache
def layout_of(rules: Rules) -> Layout:
    """The layout, built once per process."""
    return Layout(rules)


def _place_values(steps: Ints, facing: Ints) -> tuple[Ints, Ints, int]:
    """What a piece of either side adds to a board's number, per step, and how many numbers exist.

    A shared square is a ternary digit (empty, mine, theirs), and a private step is a bit per side.
    """
    bases = np.where(facing > 0, 3, 4)
    mine = np.cumprod(bases) // bases
    same_square = np.where(facing > 0, np.bitwise_count(facing - 1), steps) - steps[0]
    return mine, 2 * mine[same_square], int(bases.prod())


@kernel
def entry_rank(side: int) -> int:
    """The side's row or column in its tile."""
    rank: int = _ENTRY_RANKS[side & ENTRY]
    return rank


@kernel
def entry_count(side: int) -> int:
    """How many rows or columns the side has in its tile."""
    entries: int = ENTRY_COUNTS[ur.at_home(side) + count(side & ENTRY)]
    return entries


@kernel
def group_of(mine: int, theirs: int) -> tuple[int, int]:
    """The numbers of pieces in the two patterns."""
    return count(mine & PATTERN), count(theirs & PATTERN)


@kernel
def row_in_group(index: Index, mine: int, theirs: int) -> int:
    """The position's row, counting through the tiles of its group."""
    number = (
        index.my_digits[(mine & PATTERN) >> _PATTERN_SHIFT]
        + index.their_digits[(theirs & PATTERN) >> _PATTERN_SHIFT]
    )
    tile: int = index.ranks[number]
    return tile * entry_count(mine) + entry_rank(mine)

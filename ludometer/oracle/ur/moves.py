"""Listing one side's moves for a whole stage, so that sweeps need not know the rules.

No move depends on the other side's entry, so one listed move serves a whole row of a tile.
An *outer* move leaves the tile. An *inner* one, a pass or a move within the entry, does not.
"""

from typing import Any, Final, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ludometer.envs.engines.compiled import compiler
from ludometer.envs.ur import rules as ur
from ludometer.envs.ur.bits import count, lowest
from ludometer.envs.ur.rules import MAX_ROLL, ONE_AT_HOME, PASS, Rules
from ludometer.oracle.ur import layout
from ludometer.oracle.ur.lanes import LANES
from ludometer.oracle.ur.layout import ENTRIES, ENTRY_COUNTS, ENTRY_STEPS, Index
from ludometer.support.arrays import Ints

SOURCES: Final = (__name__, "ludometer.oracle.ur.lanes", *layout.SOURCES)
kernel = compiler(*SOURCES, _nrt=False)

# A side keeps three sheets of its own values: where it is to roll, where it waits for the other's
# roll, and where it waits having just borne off, which belongs to a stage already solved.
ROLLING, WAITING, BORNE_OFF = range(3)

# A *slot* is a row of a tile with a roll from 1 to 4.
SLOTS: Final = LANES * MAX_ROLL
# Four steps leave room for no more inner moves per slot.
INNER_MOVES: Final = 2
# An inner move is a row of the working copy of the tile: its ROLLING rows, then its WAITING rows,
# then a row of -inf that pads the lists.
NO_MOVE: Final = 2 * LANES

TILE = np.dtype(
    [
        ("rolling", np.uint32),  # its first row among the stage's values
        ("waiting", np.uint32),
        ("height", np.uint32),
        ("first_slot", np.uint32),  # in `inner`
        ("first_move", np.uint32),  # in `outer`
        ("end_move", np.uint32),
    ]
)


# A side plays its best move, any move with equal chance, or any of those marked beforehand.
BEST, RANDOM, MARKED = range(3)

_NO_MARKS = np.empty(0, np.uint16)


class Moves(NamedTuple):
    """One side's moves, tile by tile in the order of the sweep, and how it plays them.

    A mark is the set of columns in which a move is played.
    """

    tiles: NDArray[Any]
    outer: NDArray[np.uint32]  # the row that a move reaches × SLOTS + the slot that it is from
    inner: NDArray[np.uint8]  # INNER_MOVES for each slot
    options: NDArray[np.uint8]  # per slot: how many moves it has
    play: int = BEST
    outer_marks: NDArray[np.uint16] = _NO_MARKS
    inner_marks: NDArray[np.uint16] = _NO_MARKS.reshape(0, INNER_MOVES)


def list_moves(rules: Rules, index: Index, boards: Ints, off: int, first_rows: Ints) -> Moves:
    """The moves of the side that has each board's first pattern and `off` pieces borne off.

    `first_rows[sheet, mine, theirs]` is where a group starts among the stage's values.
    """
    left = rules.pieces - off
    slots = MAX_ROLL * int(ENTRY_COUNTS[left - np.bitwise_count(boards[:, 0])].sum())
    moves = Moves(
        tiles=np.empty(len(boards), TILE),
        # Room for every piece to move. Pages that stay untouched cost nothing.
        outer=np.empty(slots * left, np.uint32),
        inner=np.full(slots * INNER_MOVES, NO_MOVE, np.uint8),
        options=np.empty(slots, np.uint8),
    )
    listed = _fill(rules, index, boards, left, first_rows, moves)
    return moves._replace(outer=moves.outer[:listed])


@kernel
def _fill(
    rules: Rules, index: Index, boards: Ints, left: int, first_rows: Ints, into: Moves
) -> int:
    tiles, outer, inner = into.tiles, into.outer, into.inner
    slots = moves = 0
    for board in range(len(boards)):
        pattern, theirs, tile = boards[board, 0], boards[board, 1], tiles[board]
        all_home = pattern + (left - count(pattern)) * ONE_AT_HOME
        tile.rolling = _row(index, first_rows, ROLLING, all_home, theirs)
        tile.waiting = _row(index, first_rows, WAITING, all_home, theirs)
        tile.height = layout.entry_count(all_home)
        tile.first_slot, tile.first_move = slots, moves
        for slot in range(tile.height * MAX_ROLL):
            entry, roll = ENTRIES[slot // MAX_ROLL], slot % MAX_ROLL + 1
            mine = all_home + entry - count(entry) * ONE_AT_HOME
            legal = ur.landings(rules, mine, theirs, roll) or 1 << PASS
            into.options[slots], inner_moves = count(legal), 0
            while legal:
                landing = lowest(legal)
                legal &= legal - 1
                moved, other, again = ur.move(rules, mine, theirs, roll, landing)
                sheet = BORNE_OFF if landing == rules.goal else ROLLING if again else WAITING
                if landing <= ENTRY_STEPS:
                    inner[slots * INNER_MOVES + inner_moves] = sheet * LANES + layout.entry_rank(
                        moved
                    )
                    inner_moves += 1
                else:
                    outer[moves] = _row(index, first_rows, sheet, moved, other) * SLOTS + slot
                    moves += 1
            slots += 1
        tile.end_move = moves
    return moves


@kernel
def _row(index: Index, first_rows: Ints, sheet: int, mine: int, theirs: int) -> int:
    my_pieces, their_pieces = layout.group_of(mine, theirs)
    first: int = first_rows[sheet, my_pieces, their_pieces]
    return first + layout.row_in_group(index, mine, theirs)

"""The solver's inner loops: updating tiles in place, sixteen positions at a time.

A value is always the payoff of the side whose rows these are, and payoffs sum to zero. So a side's
waiting tile is the other side's rolling tile, negated and transposed.
"""

from typing import Any, Final

import numpy as np

from ludometer.envs.compiled import compiler
from ludometer.envs.ur.rules import MAX_ROLL
from ludometer.oracle.ur.lanes import (
    LANES,
    Lanes,
    Rows,
    at_least,
    blank_rows,
    load,
    maximum,
    negate_and_transpose,
    only,
    prefetch,
    splat,
    store,
)
from ludometer.oracle.ur.moves import INNER_MOVES, NO_MOVE, ROLLING, SLOTS, SOURCES, WAITING, Moves

# Nothing here allocates, and threads would contend for the arrays' reference counts.
kernel = compiler(*SOURCES, _nrt=False)
inlined = compiler(*SOURCES, _nrt=False, forceinline=True)

# A *desk* is one side's scratch rows: the working copy of a tile, `NO_MOVE`, and then these.
_ROLLING, _WAITING = ROLLING * LANES, WAITING * LANES
_OUTER = NO_MOVE + 1  # per slot: the best of its outer moves, or their sum
_WEIGHTS = _OUTER + SLOTS  # per slot, when averaging: the chance of each marked move
_CHANCES = _WEIGHTS + SLOTS  # per roll
_CHANGE = _CHANCES + MAX_ROLL + 1  # the largest change so far, by column
_DESK_ROWS = _CHANGE + 1

# Inner moves tie a board's two tiles together. Going round them while they are in the first-level
# cache is much cheaper than another sweep, but further rounds would save few sweeps.
_ROUNDS: Final = 3
# How far ahead in the list of outer moves to prefetch.
_MOVES_AHEAD: Final = 48


def new_desk(chances: list[float]) -> Rows:
    """Scratch rows for one side on one thread."""
    desk = blank_rows(_DESK_ROWS)
    desk[NO_MOVE] = -np.inf
    desk[_CHANCES:_CHANGE] = np.array(chances)[:, None]
    return desk


def take_change(desk: Rows) -> float:
    """The largest change to a value that this desk has seen since it was last asked."""
    change = float(desk[_CHANGE].max())
    desk[_CHANGE] = 0
    return change


@kernel
def sweep(
    values: Rows, lead: Moves, rival: Moves, lead_desk: Rows, rival_desk: Rows, start: int, end: int
) -> None:
    """Update both sides' tiles for the boards from `start` up to `end`."""
    for board in range(start, end):
        lead_tile, rival_tile = lead.tiles[board], rival.tiles[board]
        _gather(values, lead, lead_tile, lead_desk)
        _gather(values, rival, rival_tile, rival_desk)
        for row in range(lead_tile.height):
            store(lead_desk, _WAITING + row, load(values, lead_tile.waiting + row))
        for _ in range(_ROUNDS):
            _update(lead, lead_tile, lead_desk, rival_tile.height)
            negate_and_transpose(lead_desk, _ROLLING, rival_desk, _WAITING)
            _update(rival, rival_tile, rival_desk, lead_tile.height)
            negate_and_transpose(rival_desk, _ROLLING, lead_desk, _WAITING)
        _write_back(values, lead_tile, lead_desk)
        _write_back(values, rival_tile, rival_desk)


@inlined
def _gather(values: Rows, moves: Moves, tile: Any, desk: Rows) -> None:
    """Reduce each slot's outer moves. One flat loop has no branch to mispredict."""
    for row in range(tile.height):
        prefetch(values, tile.rolling + row)
        prefetch(values, tile.waiting + row)
    if moves.averages:
        _gather_sums(values, moves, tile, desk)
    else:
        _gather_best(values, moves, tile, desk)


@inlined
def _outer_move(values: Rows, moves: Moves, move: int) -> tuple[int, Lanes]:
    """A move's slot, and the values that it leads to."""
    # Unsigned indices spare Numba its test for negative ones.
    soon = min(move + _MOVES_AHEAD, len(moves.outer) - 1)
    prefetch(values, moves.outer[np.uint64(soon)] // SLOTS)
    listed = moves.outer[np.uint64(move)]
    return listed % SLOTS, load(values, listed // SLOTS)


@inlined
def _gather_best(values: Rows, moves: Moves, tile: Any, desk: Rows) -> None:
    for slot in range(tile.height * MAX_ROLL):
        store(desk, _OUTER + slot, splat(-np.inf))
    for move in range(tile.first_move, tile.end_move):
        slot, reached = _outer_move(values, moves, move)
        store(desk, _OUTER + slot, maximum(load(desk, _OUTER + slot), reached))


@inlined
def _gather_sums(values: Rows, moves: Moves, tile: Any, desk: Rows) -> None:
    slots, one = tile.height * MAX_ROLL, splat(1)
    # `_WEIGHTS` first counts the marked moves.
    for slot in range(slots):
        played = splat(0)
        for option in range(INNER_MOVES):
            played += only(one, moves.inner_marks[np.uint64(tile.first_slot + slot), option])
        store(desk, _WEIGHTS + slot, played)
        store(desk, _OUTER + slot, splat(0))
    for move in range(tile.first_move, tile.end_move):
        slot, reached = _outer_move(values, moves, move)
        mark = moves.outer_marks[np.uint64(move)]
        store(desk, _OUTER + slot, load(desk, _OUTER + slot) + only(reached, mark))
        store(desk, _WEIGHTS + slot, load(desk, _WEIGHTS + slot) + only(one, mark))
    for slot in range(slots):
        chance = load(desk, _CHANCES + 1 + slot % MAX_ROLL)
        store(desk, _WEIGHTS + slot, chance / load(desk, _WEIGHTS + slot))


@inlined
def _update(moves: Moves, tile: Any, desk: Rows, width: int) -> None:
    """Recompute the rolling rows, last first, since step 4 may lead to a later one."""
    columns = (1 << width) - 1
    for row in range(tile.height - 1, -1, -1):
        value = load(desk, _CHANCES) * load(desk, _WAITING + row)
        if moves.averages:
            for roll in range(MAX_ROLL):
                slot = row * MAX_ROLL + roll
                value += load(desk, _WEIGHTS + slot) * _sum(moves, tile, desk, slot)
        else:
            for roll in range(MAX_ROLL):
                slot = row * MAX_ROLL + roll
                value += load(desk, _CHANCES + 1 + roll) * _best(moves, tile, desk, slot)
        store(desk, _ROLLING + row, only(value, columns))


@inlined
def _best(moves: Moves, tile: Any, desk: Rows, slot: int) -> Lanes:
    best, listed = load(desk, _OUTER + slot), np.uint64(tile.first_slot + slot)
    for option in range(INNER_MOVES):
        best = maximum(best, load(desk, moves.inner[listed, option]))
    return best


@inlined
def _sum(moves: Moves, tile: Any, desk: Rows, slot: int) -> Lanes:
    total, listed = load(desk, _OUTER + slot), np.uint64(tile.first_slot + slot)
    for option in range(INNER_MOVES):
        total += only(load(desk, moves.inner[listed, option]), moves.inner_marks[listed, option])
    return total


@inlined
def _write_back(values: Rows, tile: Any, desk: Rows) -> None:
    change = load(desk, _CHANGE)
    for row in range(tile.height):
        old, new = load(values, tile.rolling + row), load(desk, _ROLLING + row)
        change = maximum(change, maximum(new - old, old - new))
        store(values, tile.rolling + row, new)
        store(values, tile.waiting + row, load(desk, _WAITING + row))
    store(desk, _CHANGE, change)


@kernel
def mark_best(values: Rows, moves: Moves, desk: Rows, tolerance: float) -> None:
    """Mark the moves that come within `tolerance` of the best, going by `values`."""
    for board in range(len(moves.tiles)):
        tile = moves.tiles[board]
        _gather_best(values, moves, tile, desk)
        for row in range(tile.height):
            store(desk, _ROLLING + row, load(values, tile.rolling + row))
            store(desk, _WAITING + row, load(values, tile.waiting + row))
        for slot in range(tile.height * MAX_ROLL):
            bar, listed = _best(moves, tile, desk, slot) - splat(tolerance), tile.first_slot + slot
            store(desk, _OUTER + slot, bar)
            for option in range(INNER_MOVES):
                reached = load(desk, moves.inner[listed, option])
                moves.inner_marks[listed, option] = at_least(reached, bar)
        for move in range(tile.first_move, tile.end_move):
            slot, reached = _outer_move(values, moves, move)
            moves.outer_marks[move] = at_least(reached, load(desk, _OUTER + slot))

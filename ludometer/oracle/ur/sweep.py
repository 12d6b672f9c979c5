"""The solver's inner loops: updating tiles in place, sixteen positions at a time.

A value is always the payoff of the side whose rows these are, and payoffs sum to zero. So a side's
waiting tile is the other side's rolling tile, negated and transposed.
"""

from typing import Any, Final

import numpy as np

from ludometer.envs.engines.compiled import compiler
from ludometer.envs.ur.rules import MAX_ROLL
from ludometer.oracle.ur.lanes import (
    HALF,
    LANES,
    Lanes,
    Rows,
    at_least,
    blank_rows,
    load,
    maximum,
    number_at,
    only,
    prefetch,
    splat,
    store,
    transpose_first_half,
    transpose_second_half,
)
from ludometer.oracle.ur.moves import (
    BEST,
    INNER_MOVES,
    MARKED,
    NO_MOVE,
    RANDOM,
    ROLLING,
    SLOTS,
    SOURCES,
    WAITING,
    Moves,
)

# Nothing here allocates, and threads would contend for the arrays' reference counts.
kernel = compiler(*SOURCES, _nrt=False)
inlined = compiler(*SOURCES, _nrt=False, forceinline=True)

# A *desk* is one side's scratch rows: the working copy of a tile, `NO_MOVE`, and then these.
_ROLLING, _WAITING = ROLLING * LANES, WAITING * LANES
_OUTER = NO_MOVE + 1  # per slot: the best of its outer moves, or their sum
_PLAYED = _OUTER + SLOTS  # per slot: how many of its moves are marked
_WEIGHTS = _PLAYED + SLOTS  # per inner move: its chance of being played, if moves are marked
_CHANCES = _WEIGHTS + SLOTS * INNER_MOVES  # per roll; lane n has its share among n moves
_CHANGE = _CHANCES + MAX_ROLL + 1  # the largest change so far, by column
_DESK_ROWS = _CHANGE + 1

# Inner moves tie a board's two tiles together. Going round them while they are in the first-level
# cache is much cheaper than another sweep, but further rounds would save few sweeps.
_ROUNDS: Final = 3
# How far ahead in the list of outer moves to prefetch.
_MOVES_AHEAD: Final = 48


def new_desk(chances: list[float], play: int) -> Rows:
    """Scratch rows for one side on one thread."""
    desk = blank_rows(_DESK_ROWS)
    desk[NO_MOVE] = -np.inf if play == BEST else 0
    desk[_CHANCES:_CHANGE] = np.array(chances)[:, None] / np.arange(LANES).clip(min=1)
    return desk


def largest_change(desk: Rows) -> float:
    """The largest change to a value that this desk has seen."""
    return float(desk[_CHANGE].max())


@kernel
def sweep(
    values: Rows,
    lead: Moves,
    rival: Moves,
    lead_desk: Rows,
    rival_desk: Rows,
    start: int,
    end: int,
    overshoot: float,
) -> None:
    """Update both sides' tiles for the boards from `start` up to `end`.

    Waiting rows move past their new values, by the share `overshoot` of their change.
    """
    for board in range(start, end):
        lead_tile, rival_tile = lead.tiles[board], rival.tiles[board]
        _gather(values, lead, lead_tile, lead_desk)
        _gather(values, rival, rival_tile, rival_desk)
        for row in range(lead_tile.height):
            store(lead_desk, _WAITING + row, load(values, lead_tile.waiting + row))
        for _ in range(_ROUNDS):
            _update(lead, lead_tile, lead_desk, rival_tile.height)
            _hand_over(lead_desk, rival_desk, rival_tile.height)
            _update(rival, rival_tile, rival_desk, lead_tile.height)
            _hand_over(rival_desk, lead_desk, lead_tile.height)
        _write_back(values, lead_tile, lead_desk, overshoot)
        _write_back(values, rival_tile, rival_desk, overshoot)


@inlined
def _hand_over(desk: Rows, other_desk: Rows, other_height: int) -> None:
    """Make one side's rolling tile the other's waiting tile."""
    transpose_first_half(desk, _ROLLING, other_desk, _WAITING)
    if other_height > HALF:
        transpose_second_half(desk, _ROLLING, other_desk, _WAITING)


@inlined
def _gather(values: Rows, moves: Moves, tile: Any, desk: Rows) -> None:
    """Reduce each slot's outer moves. One flat loop has no branch to mispredict."""
    for row in range(tile.height):
        prefetch(values, tile.rolling + row)
        prefetch(values, tile.waiting + row)
    if moves.play == BEST:
        _gather_best(values, moves, tile, desk)
    elif moves.play == RANDOM:
        _gather_all(values, moves, tile, desk)
    else:
        _gather_marked(values, moves, tile, desk)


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
def _gather_all(values: Rows, moves: Moves, tile: Any, desk: Rows) -> None:
    for slot in range(tile.height * MAX_ROLL):
        store(desk, _OUTER + slot, splat(0))
    for move in range(tile.first_move, tile.end_move):
        slot, reached = _outer_move(values, moves, move)
        store(desk, _OUTER + slot, load(desk, _OUTER + slot) + reached)


@inlined
def _gather_marked(values: Rows, moves: Moves, tile: Any, desk: Rows) -> None:
    """This also weighs the moves, and leaves each row's outer total in its first slot."""
    one = splat(1)
    for slot in range(tile.height * MAX_ROLL):
        store(desk, _PLAYED + slot, splat(0))
        store(desk, _OUTER + slot, splat(0))
    for move in range(tile.first_move, tile.end_move):
        slot, reached = _outer_move(values, moves, move)
        mark = moves.outer_marks[np.uint64(move)]
        store(desk, _OUTER + slot, load(desk, _OUTER + slot) + only(reached, mark))
        store(desk, _PLAYED + slot, load(desk, _PLAYED + slot) + only(one, mark))
    for row in range(tile.height):
        outer = splat(0)
        for roll in range(MAX_ROLL):
            slot = row * MAX_ROLL + roll
            played, listed = load(desk, _PLAYED + slot), np.uint64(tile.first_slot + slot)
            first, second = moves.inner_marks[listed, 0], moves.inner_marks[listed, 1]
            weight = _chance(desk, 1 + roll, 1) / (played + only(one, first) + only(one, second))
            outer += weight * load(desk, _OUTER + slot)
            store(desk, _WEIGHTS + slot * INNER_MOVES, only(weight, first))
            store(desk, _WEIGHTS + slot * INNER_MOVES + 1, only(weight, second))
        store(desk, _OUTER + row * MAX_ROLL, outer)


@inlined
def _chance(desk: Rows, roll: int, options: int) -> Lanes:
    """Of this roll, and then of one move among that many."""
    return splat(number_at(desk, _CHANCES + roll, options))


@inlined
def _update(moves: Moves, tile: Any, desk: Rows, width: int) -> None:
    """Recompute the rolling rows, last first, since step 4 may lead to a later one."""
    columns = (1 << width) - 1
    for row in range(tile.height - 1, -1, -1):
        value, first = _chance(desk, 0, 1) * load(desk, _WAITING + row), row * MAX_ROLL
        if moves.play == BEST:
            for roll in range(MAX_ROLL):
                value += _chance(desk, 1 + roll, 1) * _best(moves, tile, desk, first + roll)
        elif moves.play == RANDOM:
            for roll in range(MAX_ROLL):
                options = moves.options[np.uint64(tile.first_slot + first + roll)]
                value += _chance(desk, 1 + roll, options) * _sum(moves, tile, desk, first + roll)
        else:
            value += load(desk, _OUTER + first)
            for roll in range(MAX_ROLL):
                value += _weighted_inner(moves, tile, desk, first + roll)
        store(desk, _ROLLING + row, only(value, columns))


@inlined
def _best(moves: Moves, tile: Any, desk: Rows, slot: int) -> Lanes:
    best = load(desk, _OUTER + slot)
    for option in range(INNER_MOVES):
        best = maximum(best, load(desk, _inner_move(moves, tile, slot, option)))
    return best


@inlined
def _sum(moves: Moves, tile: Any, desk: Rows, slot: int) -> Lanes:
    total = load(desk, _OUTER + slot)
    for option in range(INNER_MOVES):
        total += load(desk, _inner_move(moves, tile, slot, option))
    return total


@inlined
def _weighted_inner(moves: Moves, tile: Any, desk: Rows, slot: int) -> Lanes:
    weights = _WEIGHTS + slot * INNER_MOVES
    first = load(desk, weights) * load(desk, _inner_move(moves, tile, slot, 0))
    return first + load(desk, weights + 1) * load(desk, _inner_move(moves, tile, slot, 1))


@inlined
def _inner_move(moves: Moves, tile: Any, slot: int, option: int) -> int:
    """The row of the desk that it leads to."""
    row: int = moves.inner[np.uint64((tile.first_slot + slot) * INNER_MOVES + option)]
    return row


@inlined
def _write_back(values: Rows, tile: Any, desk: Rows, overshoot: float) -> None:
    change = load(desk, _CHANGE)
    for row in range(tile.height):
        old, new = load(values, tile.rolling + row), load(desk, _ROLLING + row)
        change = maximum(change, maximum(new - old, old - new))
        store(values, tile.rolling + row, new)
        old, new = load(values, tile.waiting + row), load(desk, _WAITING + row)
        store(values, tile.waiting + row, new + splat(overshoot) * (new - old))
    store(desk, _CHANGE, change)


def mark_best(values: Rows, moves: Moves, other: Moves, tolerance: float) -> Moves:
    """The moves that come within `tolerance` of the best in some column, going by `values`."""
    marked = moves._replace(
        tiles=moves.tiles.copy(),
        # Pages that stay untouched cost nothing.
        outer=np.empty_like(moves.outer),
        play=MARKED,
        outer_marks=np.empty(len(moves.outer), np.uint16),
        inner_marks=np.empty((len(moves.options), INNER_MOVES), np.uint16),
    )
    kept = _mark(values, moves, other, marked, new_desk([0] * (MAX_ROLL + 1), BEST), tolerance)
    return marked._replace(outer=marked.outer[:kept], outer_marks=marked.outer_marks[:kept])


@kernel
def _mark(
    values: Rows, moves: Moves, other: Moves, marked: Moves, desk: Rows, tolerance: float
) -> int:
    kept = 0
    for board in range(len(moves.tiles)):
        tile = moves.tiles[board]
        _gather_best(values, moves, tile, desk)
        for row in range(tile.height):
            store(desk, _ROLLING + row, load(values, tile.rolling + row))
            store(desk, _WAITING + row, load(values, tile.waiting + row))
        for slot in range(tile.height * MAX_ROLL):
            bar = _best(moves, tile, desk, slot) - splat(tolerance)
            store(desk, _OUTER + slot, bar)
            for option in range(INNER_MOVES):
                reached = load(desk, _inner_move(moves, tile, slot, option))
                marked.inner_marks[tile.first_slot + slot, option] = at_least(reached, bar)
        marked.tiles[board].first_move = kept
        columns = (1 << other.tiles[board].height) - 1
        for move in range(tile.first_move, tile.end_move):
            slot, reached = _outer_move(values, moves, move)
            mark = at_least(reached, load(desk, _OUTER + slot)) & columns
            marked.outer[kept], marked.outer_marks[kept] = moves.outer[move], mark
            kept += mark != 0
        marked.tiles[board].end_move = kept
    return kept

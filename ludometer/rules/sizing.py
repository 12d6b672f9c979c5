"""Telling early that compiled rules have too many states to list, or that they have no end."""

from array import array
from collections.abc import Callable, Sequence

import numpy as np

from ludometer.envs.engines.endless import DEEPEST, endless_error
from ludometer.envs.engines.sizing import LONGEST_WALK, Walk, Walks
from ludometer.game import OVER
from ludometer.rules.declarations import MOVER
from ludometer.rules.game import RulesGame, scratch
from ludometer.rules.machine import (
    Machine,
    Row,
    Rows,
    advance,
    inline,
    kernel,
    mixed,
    move_range,
    weight,
)
from ludometer.support.arrays import Ints

# A dive can take back this many moves, and gives up at this many steps for each that it has gained.
_MEMORY, _STEPS_PER_MOVE = 512, 32
# It goes back after this many endings in a row, and further each time that it has gained nothing.
_PATIENCE = 64
# Growth is checked at this depth, and whenever that has risen by half.
_FIRST_CHECK = 4096
# A count that stays below this may only be creeping towards a cap.
_LEAST_COUNT = 4096
# An eager dive takes the best of this many moves, which finds a count that may also fall.
_EAGER = 4


class RowSurvey(Walks):
    """Walks in compiled code. One ends at a bug in the rules, which is the listing's to report."""

    _most_steps = 2**22

    def __init__(self, game: RulesGame, starts: range, rows_at: Callable[[Ints], Rows]) -> None:
        super().__init__(starts)
        self._machine, self._rows_at = game.machine, rows_at

    def _walk(self, start: int, opening: Sequence[int] = ()) -> Walk:
        row, (moves, hashes) = self._rows_at(np.array([start]))[0], np.empty((2, LONGEST_WALK), int)
        moves[: len(opening)], seed = opening, self._rng.getrandbits(62)
        length = _wander(self._machine, row, len(opening), seed, moves, hashes, scratch())
        return Walk(start, moves[: length - 1].tolist(), array("q", hashes[:length].tobytes()))


def require_an_end(game: RulesGame, starts: Rows) -> None:
    """Refuse a game if play from one of `starts` keeps a local variable growing."""
    first, end = game.program.variables, game.program.width
    if game.machine.max_moves or first == end:
        return
    path = np.empty((_MEMORY + 1, game.width), np.int32)
    for seed, start in enumerate(starts):
        for tries in (1, _EAGER):
            path[0], peaks = start, np.zeros((2, end - first), np.int64)
            if _dive(game.machine, path, first, tries, seed, DEEPEST, peaks, scratch()):
                raise endless_error(DEEPEST)


@inline
def is_capped(machine: Machine, row: Row) -> bool:
    """Whether a player is to move, but `max_moves` have been made."""
    return bool(
        machine.counter > 0 and row[MOVER] >= 0 and row[machine.counter] >= machine.max_moves
    )


@inline
def _any_move(machine: Machine, row: Row, draw: np.uint64) -> int:
    """All chance moves are alike, to reach more states."""
    first, end = move_range(machine, row)
    count = 0
    for move in range(first, end):
        count += weight(machine, row, move) > 0
    left, move = np.int64(draw >> np.uint64(1)) % count, first - 1
    while left >= 0:
        move += 1
        left -= weight(machine, row, move) > 0
    return move


@kernel
def _wander(
    machine: Machine, row: Row, opening: int, seed: int, moves: Ints, hashes: Ints, scratch: Ints
) -> int:
    """Play the first `opening` of `moves`, and then at random. Returns how many states it met."""
    for depth in range(len(hashes)):
        digest = np.uint64(0)
        for word in row:
            digest = mixed(digest, word)
        hashes[depth] = np.int64(digest)
        if row[MOVER] == OVER or is_capped(machine, row):
            return depth + 1
        if depth >= opening:
            moves[depth] = _any_move(machine, row, mixed(seed, depth))
        if advance(machine, row, moves[depth], scratch):
            return depth + 1
    return len(hashes)


@kernel
def _dive(
    machine: Machine,
    path: Rows,
    first: int,
    tries: int,
    seed: int,
    limit: int,
    peaks: Ints,
    scratch: Ints,
) -> bool:
    """Whether some column from `first` on grows for `limit` moves, in play that avoids endings.

    `path` is a ring that begins with the start, and then a spare row. `peaks` is for each column's
    largest size: up to the last check, and up to now.
    """
    depth = deepest = failures = retreats = 0
    next_check, draw = _FIRST_CHECK, mixed(seed, tries)
    for step in range(_STEPS_PER_MOVE * limit):
        if step > _STEPS_PER_MOVE * (deepest + _MEMORY):
            break
        after, draw = path[(depth + 1) % _MEMORY], mixed(draw, step)
        failures = 0 if _go_on(machine, path, depth, first, tries, draw, scratch) else failures + 1
        if failures == _PATIENCE:
            failures, retreats = 0, retreats + 1
            back = 1 + int(np.int64(mixed(draw, retreats) >> np.uint64(1))) % retreats
            depth = max(depth - back, deepest - _MEMORY + 2, 0)
        elif not failures and (depth := depth + 1) > deepest:
            deepest, retreats = depth, 0
            for column in range(peaks.shape[1]):
                peaks[1, column] = max(peaks[1, column], abs(np.int64(after[first + column])))
            if depth == next_check:
                largest, next_check = _largest_growing(peaks), min(depth + depth // 2, limit)
                if largest < 0 or depth == limit:
                    return largest >= _LEAST_COUNT
    return False


@kernel
def _go_on(
    machine: Machine, path: Rows, depth: int, first: int, tries: int, draw: np.uint64, scratch: Ints
) -> bool:
    """Add the row with the largest columns among some tries, unless all end or meet a bug."""
    row, after, trial, best = path[depth % _MEMORY], path[(depth + 1) % _MEMORY], path[_MEMORY], -1
    for attempt in range(tries * (row[MOVER] != OVER)):
        for column in range(len(row)):
            trial[column] = row[column]
        fault, size = (
            advance(machine, trial, _any_move(machine, row, mixed(draw, attempt)), scratch),
            0,
        )
        for column in range(first, len(row)):
            size += abs(int(np.int64(trial[column])))
        if not fault and trial[MOVER] != OVER and size > best:
            best = size
            for column in range(len(row)):
                after[column] = trial[column]
    return best >= 0


@inline
def _largest_growing(peaks: Ints) -> int:
    """Or -1. A column that has once failed to grow is out, which an earlier peak of -1 marks."""
    largest = -1
    for column in range(peaks.shape[1]):
        peaks[0, column] = peaks[1, column] if 0 <= peaks[0, column] < peaks[1, column] else -1
        largest = max(largest, peaks[0, column])
    return largest

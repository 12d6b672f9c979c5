"""Solving one stage: the positions with given borne-off counts, either side to roll."""

from collections.abc import Iterator
from concurrent.futures import Executor
from itertools import pairwise
from typing import Final

import numpy as np
from numpy.typing import NDArray

from ludometer.envs.ur.rules import THROWS
from ludometer.oracle.ur import sweep
from ludometer.oracle.ur.lanes import ROW_BYTES, Rows, blank_rows
from ludometer.oracle.ur.layout import Group, Layout
from ludometer.oracle.ur.moves import BORNE_OFF, RANDOM, ROLLING, WAITING, Moves, list_moves
from ludometer.support.arrays import Ints

# Sweeps follow the lead's progress, so only hits on the lead read values from the sweep before.
LEAD, RIVAL = SIDES = (0, 1)

Sheet = NDArray[np.float32]
# The borne-off counts of the lead and the rival.
Counts = tuple[int, int]

# Less work than this is not worth handing to another thread.
_MIN_SHARE_ROWS: Final = 4_000
# Per row, with room to spare: its listed moves and their marks, and sheets on their way in or out.
_EXTRA_ROW_BYTES: Final = 160


def memory_needed(layout: Layout, off: Counts) -> int:
    """An upper estimate of the bytes that a stage takes."""
    own = sum(layout.rows(*_counts(off, side, ROLLING)) for side in SIDES)
    solved = sum(layout.rows(*_counts(off, side, BORNE_OFF)) for side in SIDES)
    return (2 * own + solved) * ROW_BYTES + own * _EXTRA_ROW_BYTES


class StageSolver:
    """Both sides' values, with tiles padded to sixteen columns, and their moves."""

    def __init__(self, layout: Layout, off: Counts, pool: Executor, threads: int) -> None:
        self.off, self._layout, self._pool, self._threads = off, layout, pool, threads
        size = layout.rules.pieces + 1
        self._first_rows = np.zeros((len(SIDES), BORNE_OFF + 1, size, size), np.int64)
        rows = 0
        for side, sheet in np.ndindex(self._first_rows.shape[:2]):
            for group in layout.groups(*_counts(self.off, side, sheet)):
                self._first_rows[side, sheet, group.mine, group.theirs] = rows + group.first_row
            rows += layout.rows(*_counts(self.off, side, sheet))
        self._values = blank_rows(rows)

        fits = np.all(layout.board_pieces <= layout.rules.pieces - np.array(off), axis=1)
        boards = layout.boards[fits]

        def moves_of(side: int) -> Moves:
            seen = boards if side == LEAD else boards[:, ::-1].copy()
            return list_moves(layout.rules, layout.index, seen, off[side], self._first_rows[side])

        lead, rival = self._listed = list(pool.map(moves_of, SIDES))
        self._moves = [lead, rival]
        work = lead.tiles["height"].astype(np.int64) + rival.tiles["height"]
        self._schedule = _schedule(layout.levels[fits], boards[:, 0], work, threads)

    def set_rolling(self, side: int, sheet: Sheet) -> None:
        """Fill in the positions where `side` is to roll."""
        for group, tiles in self._tiles(side, ROLLING):
            tiles[:] = _group_in(sheet, group)

    def set_waiting(self, side: int, other_sheet: Sheet, *, borne_off: bool = False) -> None:
        """Fill in the positions where `side` waits, from the other's sheet of the same ones."""
        kind = BORNE_OFF if borne_off else WAITING
        mine, theirs = _counts(self.off, side, kind)
        others = {(group.theirs, group.mine): group for group in self._layout.groups(theirs, mine)}
        for group, tiles in self._tiles(side, kind):
            key = group.mine, group.theirs
            mirrored = _group_in(other_sheet, others[key])[self._layout.mirrors[key]]
            np.negative(mirrored.transpose(0, 2, 1), out=tiles)

    def set_won(self, side: int, payoff: float) -> None:
        """Fill in what `side` gets for bearing off its last piece."""
        for _, tiles in self._tiles(side, BORNE_OFF):
            tiles[:] = payoff

    def clear(self, side: int) -> None:
        """Set all the side's values to zero, as at first."""
        first = self._first_rows[:, ROLLING, 0, 0]
        np.split(self._values, first[1:])[side][:] = 0

    def play_best(self, side: int) -> None:
        """Have `side` take its best move, as at first."""
        self._moves[side] = self._listed[side]

    def play_at_random(self, side: int) -> None:
        """Have `side` pick uniformly among all its moves."""
        self._moves[side] = self._listed[side]._replace(play=RANDOM)

    def play_as_now(self, side: int, tolerance: float) -> None:
        """Have `side` pick uniformly among the moves within `tolerance` of the best just now."""
        own, other = self._listed[side], self._listed[1 - side]
        self._moves[side] = sweep.mark_best(self._values, own, other, tolerance)

    def sweep(self, overshoot: float = 0.0) -> float:
        """Update every position once, and return the largest change."""
        chances = [ways / THROWS for ways in self._layout.rules.ways]
        lead, rival = self._moves
        desks = [
            (sweep.new_desk(chances, lead.play), sweep.new_desk(chances, rival.play))
            for _ in range(self._threads)
        ]

        def run(thread: int, start: int, end: int) -> None:
            sweep.sweep(self._values, lead, rival, *desks[thread], start, end, overshoot)

        for own, *others in self._schedule:
            jobs = [
                self._pool.submit(run, thread, *share) for thread, share in enumerate(others, 1)
            ]
            run(0, *own)
            for job in jobs:
                job.result()
        return max(sweep.largest_change(desk) for pair in desks for desk in pair)

    def rolling(self, side: int) -> Sheet:
        """The sheet of the positions where `side` is to roll."""
        sheet = np.empty(self._layout.positions(*_counts(self.off, side, ROLLING)), np.float32)
        for group, tiles in self._tiles(side, ROLLING):
            _group_in(sheet, group)[:] = tiles
        return sheet

    def _tiles(self, side: int, sheet: int) -> Iterator[tuple[Group, Rows]]:
        """Each group of one of the side's sheets, with a view that leaves out the padding."""
        for group in self._layout.groups(*_counts(self.off, side, sheet)):
            tiles, height, width = group.shape
            first = self._first_rows[side, sheet, group.mine, group.theirs]
            yield group, self._values[first : first + tiles * height, :width].reshape(group.shape)


def _counts(off: Counts, side: int, sheet: int) -> Counts:
    """The borne-off counts in one of a side's sheets, its own first."""
    return off[side] + (sheet == BORNE_OFF), off[1 - side]


def _group_in(sheet: Sheet, group: Group) -> Rows:
    return sheet[group.start : group.start + np.prod(group.shape)].reshape(group.shape)


def _schedule(
    levels: Ints, patterns: Ints, work: Ints, threads: int
) -> list[list[tuple[int, int]]]:
    """Ranges of boards, in batches whose members can run at once.

    Within a level, no board reads another that has a different pattern for the lead. So values
    are the same, to the bit, on any number of threads.
    """
    done = np.concatenate([[0], np.cumsum(work)])
    batches: list[list[tuple[int, int]]] = []
    for start, end in pairwise(_edges(levels)):
        cuts = start + _edges(patterns[start:end])
        shares = np.clip((done[end] - done[start]) // _MIN_SHARE_ROWS, 1, threads)
        ideal = np.linspace(done[start], done[end], shares + 1)
        nearest = np.unique(cuts[np.abs(done[cuts] - ideal[:, None]).argmin(axis=1)])
        batches.append(list(pairwise(nearest.tolist())))
    return batches


def _edges(keys: Ints) -> Ints:
    """Where each run of equal keys starts, and where the last one ends."""
    return np.concatenate([[0], np.flatnonzero(np.diff(keys)) + 1, [len(keys)]])

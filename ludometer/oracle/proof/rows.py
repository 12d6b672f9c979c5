"""The tree of compiled `Rules`. Its table holds whole keys, so no two positions are confused."""

from collections.abc import Callable
from functools import wraps
from typing import Any, NamedTuple

import numpy as np
from numba.extending import overload

from ludometer.envs.engines.compiled import compiler
from ludometer.game import CHANCE, OVER
from ludometer.oracle.proof import search
from ludometer.oracle.proof.search import BUG, DEPTH, LUCK, SLOTS, STEPS, TOO_DEEP, TRAITS, Line
from ludometer.rules.declarations import HEADER, MOVER
from ludometer.rules.game import RulesGame, scratch
from ludometer.rules.keys import Keys, Packer, Packing, pack, prefetch
from ludometer.rules.machine import Machine, Rows, advance, mixed, move_range, outcome, weight
from ludometer.rules.sizing import is_capped
from ludometer.scale import scale_of
from ludometer.support.arrays import Codes, Floats, Ints

_SOURCES = (
    *(f"ludometer.rules.{name}" for name in ("machine", "keys", "sizing", "declarations")),
    "ludometer.rules.compiler.code",
    "ludometer.oracle.proof.search",
)
kernel, inline = (compiler(*_SOURCES, _nrt=False, forceinline=own) for own in (False, True))

_UNCOVERED = BUG + 1
# An entry is these words, and then its key. It is empty if its work is 0.
_WORK, _LOW, _HIGH, _KEY = range(4)
# The table has a bucket for about this many steps, until it has taken its room.
_FEWEST_BUCKETS, _STEPS_PER_BUCKET, _GROWTH = 2**12, 8, 4


class _Rows(NamedTuple):
    """A `search.Tree`."""

    machine: Machine
    packing: Packing
    lowest: float
    span: float
    questions: Rows
    # For each slot: its row, its key, and its bucket's first entry.
    rows: Rows
    keys: Keys
    homes: Ints
    # Buckets of two entries: the costlier that has come there, and the latest.
    table: Keys
    outcomes: Floats
    scratch: Ints
    # The slot at which the search stopped, and the rules' fault there.
    trouble: Ints


def _compiled_for(function: Callable[..., Any]) -> Callable[[Any], Any]:
    offer = overload(function, jit_options={"_nrt": False, "forceinline": True})
    return lambda own: offer(wraps(own)(lambda *_: own))


@_compiled_for(search.place)
def _place(tree: _Rows, line: Line, question: int) -> int:
    for column in range(tree.rows.shape[1]):
        tree.rows[0, column] = tree.questions[question, column]
    stop = _admit(tree, line, 0)
    if not stop:
        search.recall(tree, line, 0)
    return stop


@_compiled_for(search.expand)
def _expand(tree: _Rows, line: Line, depth: int) -> int:
    row, slot = tree.rows[line.path[depth]], line.ends[depth - 1]
    first, end = move_range(tree.machine, row)
    if slot + end - first > SLOTS:
        return TOO_DEEP
    for move in range(first, end):
        if weight(tree.machine, row, move):
            after = tree.rows[slot]
            for column in range(len(row)):
                after[column] = row[column]
            fault = advance(tree.machine, after, move, tree.scratch)
            if fault:
                tree.trouble[0], tree.trouble[1] = slot, fault
                return BUG
            stop = _admit(tree, line, slot)
            if stop:
                return stop
            line.trait[slot] = _trait(row, move, after)
            slot += 1
    line.ends[depth] = slot
    for child in range(line.ends[depth - 1], slot):
        search.recall(tree, line, child)
    return 0


@_compiled_for(search.recall)
def _recall(tree: _Rows, line: Line, slot: int) -> None:
    if line.low[slot] < line.high[slot]:
        entry = _find(tree.table, tree.homes[slot], tree.keys[slot])
        if entry >= 0:
            low, high = np.uint64(tree.table[entry, _LOW]), np.uint64(tree.table[entry, _HIGH])
            line.low[slot] = max(line.low[slot], low.view(np.float64))
            line.high[slot] = min(line.high[slot], high.view(np.float64))


@_compiled_for(search.remember)
def _remember(tree: _Rows, line: Line, slot: int) -> None:
    entry = _claim(tree.table, tree.keys[slot], np.uint64(line.work[slot]))
    tree.table[entry, _LOW] = np.float64(line.low[slot]).view(np.uint64)
    tree.table[entry, _HIGH] = np.float64(line.high[slot]).view(np.uint64)


_answer = compiler(*_SOURCES, __name__, _nrt=False)(search.answer)


@inline
def _admit(tree: _Rows, line: Line, slot: int) -> int:
    """Fill in a slot from its row, and begin to fetch its bucket."""
    machine, row, key = tree.machine, tree.rows[slot], tree.keys[slot]
    line.work[slot] = 0
    if row[MOVER] == CHANCE:
        return LUCK
    if row[MOVER] == OVER or is_capped(machine, row):
        for player in range(machine.players):
            paid = outcome(machine, row, player) if row[MOVER] == OVER else tree.lowest
            tree.outcomes[player] = (paid - tree.lowest) / tree.span
        return int(search.end(line, slot, tree.outcomes))
    for word in range(len(key)):
        key[word] = 0
    if not pack(tree.packing, row, key):
        tree.trouble[0] = slot
        return _UNCOVERED
    line.sign[slot], line.low[slot], line.high[slot] = line.signs[row[MOVER]], 0.0, 1.0
    home = tree.homes[slot] = _home(tree.table, key)
    prefetch(tree.table, home * tree.table.shape[1])
    prefetch(tree.table, (home + 2) * tree.table.shape[1] - 1)
    return 0


@inline
def _trait(row: Any, move: int, after: Any) -> int:
    """A move's kind: its action, who moves before and after it, and the first column changed."""
    column = HEADER
    while column < len(row) and row[column] == after[column]:
        column += 1
    movers = mixed(row[MOVER] << 8, after[MOVER])
    return int(np.int64(mixed(movers, column << 32 | move) % np.uint64(TRAITS)))


@inline
def _home(table: Keys, key: Keys) -> int:
    digest = np.uint64(0)
    for word in range(len(key)):
        digest = mixed(digest, key[word])
    return 2 * int(np.int64((digest >> np.uint64(32)) * np.uint64(len(table)) >> np.uint64(33)))


@inline
def _find(table: Keys, home: int, key: Keys) -> int:
    for entry in range(home, home + 2):
        differs = np.uint64(0)
        for word in range(len(key)):
            differs |= table[entry, _KEY + word] ^ key[word]
        if not differs and table[entry, _WORK]:
            return entry
    return -1


@inline
def _claim(table: Keys, key: Keys, work: np.uint64) -> int:
    """The entry for a key's bounds."""
    home = _home(table, key)
    found = _find(table, home, key)
    if found >= 0:
        work += table[found, _WORK]
    entry = home if found == home or work >= table[home, _WORK] else home + 1
    if entry == home and found != home:
        for word in range(table.shape[1]):
            table[home + 1, word] = table[home, word]
    table[entry, _WORK] = work
    for word in range(len(key)):
        table[entry, _KEY + word] = key[word]
    return entry


@kernel
def _refill(old: Keys, table: Keys, key: Keys) -> None:
    """`key` must be 0, as the old keys may be shorter."""
    for held in range(len(old)):
        if old[held, _WORK]:
            for word in range(old.shape[1] - _KEY):
                key[word] = old[held, _KEY + word]
            entry = _claim(table, key, old[held, _WORK])
            table[entry, _LOW], table[entry, _HIGH] = old[held, _LOW], old[held, _HIGH]


class RowSearch:
    """Keeps a tree whose packing holds every row met, and whose table fits in `room` bytes."""

    steps_per_effort, steps_per_pause = 200_000_000, 2**18

    def __init__(self, game: RulesGame, line: Line, room: int, usual: Rows) -> None:
        """The `usual` rows show the packing most of its bits at once, which makes it quicker."""
        self.line = Line._make(np.array(own) if isinstance(own, list) else own for own in line)
        self._game, self._room, scale = game, room, scale_of(game)
        self._packer = Packer(len(game.program.pauses), game.width)
        packing = self._packer.cover(usual[usual[:, MOVER] != OVER])
        self._tree = _Rows(
            game.machine,
            packing,
            float(scale.low),
            float(scale.span),
            usual,
            np.zeros((SLOTS, game.width), np.int32),
            np.zeros((SLOTS, packing.words), np.uint64),
            np.zeros(SLOTS, np.int64),
            np.zeros((2 * _FEWEST_BUCKETS, _KEY + packing.words), np.uint64),
            np.zeros(len(game.roles)),
            scratch(),
            np.zeros(2, np.int64),
        )

    def answer(self, codes: Codes, targets: Floats, lows: Floats, highs: Floats) -> int:
        """As `search.answer`, for these positions."""
        while True:
            self._fit_table()
            tree = self._tree._replace(questions=np.ascontiguousarray(codes), scratch=scratch())
            stop, (slot, fault) = _answer(tree, self.line, targets, lows, highs), tree.trouble
            if stop == BUG:
                raise self._game.bug(int(fault), tree.rows[slot])
            if stop != _UNCOVERED:
                return stop
            self._tree = tree._replace(packing=self._packer.cover(tree.rows[slot, None]))
            self.line.tally[DEPTH] = 0

    def _fit_table(self) -> None:
        """A new table starts the question at hand again, as slots know their buckets."""
        old, words = self._tree.table, self._tree.packing.words
        is_small = self.line.tally[STEPS] > _STEPS_PER_BUCKET * len(old) // 2
        wanted = len(old) // 2 * (_GROWTH if is_small else 1)
        shape = 2 * min(wanted, self._room // (2 * old.itemsize * (_KEY + words))), _KEY + words
        if shape != old.shape:
            _refill(old, table := np.zeros(shape, np.uint64), np.zeros(words, np.uint64))
            self._tree = self._tree._replace(table=table, keys=np.zeros((SLOTS, words), np.uint64))
            self.line.tally[DEPTH] = 0

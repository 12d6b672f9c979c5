"""Alpha-beta with a null window, a table and history ordering, for any tree of two sides.

These functions run as they are on a `Game`, with lists, and are compiled for `Rules`, with arrays.
A value is the first player's outcome. Every bound rests on a finite tree of endings, so it holds
however its position was reached. Play that circles runs into `DEEPEST`, and proves nothing.
"""

from math import isnan
from typing import Any, NamedTuple

from numba.extending import register_jitable

DEEPEST, SLOTS, TRAITS = 2000, 2**17, 2**16
# In positions' worth of steps.
_GLANCE = 4

# Why a search has stopped. Those from `BUG` on are for a tree to deal with.
DONE, PAUSED, TOO_DEEP, LUCK, OTHER_SUM, BUG = range(6)
# The places in `Line.tally`: the question at hand, the open positions, the moves made by the
# rules so far, and the number of those at which to pause.
QUESTION, DEPTH, STEPS, PAUSE = range(4)

shared: Any = register_jitable(_nrt=False, forceinline=True)


class Line(NamedTuple):
    """The line of play that is being searched. Slot 0 has its root, and the rest the children."""

    # For each player: its outcome is `offsets + signs * value`, to within the rounding.
    offsets: Any
    signs: Any
    rounding: float
    # For each slot: its mover's sign, bounds on its value, the kind of move that led to it, and
    # the steps that it has been searched for.
    sign: Any
    low: Any
    high: Any
    trait: Any
    work: Any
    # For each depth from 1: the open slot, and where its children end.
    path: Any
    ends: Any
    # For each kind of move: how well it has done at deciding its position.
    history: Any
    # What carries over a pause: the one value that the root is being tested for, and the counts.
    target: Any
    tally: Any


# A tree has a position for each slot of a line, and a table of bounds. In plain Python these four
# are its methods. Compiled code has none, so rows.py overloads them.
Tree = Any


def place(tree: Tree, line: Line, question: int) -> int:
    """Put a question's position in slot 0. Returns 0, or why it cannot be searched."""
    return int(tree.place(line, question))


def expand(tree: Tree, line: Line, depth: int) -> int:
    """Fill the children of this depth's slot, and `line.ends[depth]`. Returns as `place` does."""
    return int(tree.expand(line, depth))


def recall(tree: Tree, line: Line, slot: int) -> None:
    """Take a slot's bounds from the table, if it has them."""
    tree.recall(line, slot)


def remember(tree: Tree, line: Line, slot: int) -> None:
    """Put them in the table."""
    tree.remember(line, slot)


@shared  # type: ignore[untyped-decorator]
def end(line: Line, slot: int, outcomes: Any) -> int:
    """Make a slot an ending. Returns `OTHER_SUM` if the two sides do not share it as usual."""
    value = line.low[slot] = line.high[slot] = outcomes[0]
    for player in range(len(outcomes)):
        due = line.offsets[player] + line.signs[player] * value
        if abs(outcomes[player] - due) > line.rounding:
            return OTHER_SUM
    return 0


def answer(tree: Tree, line: Line, targets: Any, lows: Any, highs: Any) -> int:
    """Bound each question's value on one side of its target. For NaN, find it by bisection.

    After `PAUSED`, another call carries on.
    """
    tally = line.tally
    while tally[QUESTION] < len(targets):
        question = tally[QUESTION]
        if not tally[DEPTH]:
            tally[STEPS] += 1
            stop = place(tree, line, question)
            if stop:
                return stop
        while True:
            if not tally[DEPTH]:
                line.target[0] = _middle(line) if isnan(targets[question]) else targets[question]
            if not line.low[0] < line.target[0] <= line.high[0]:
                break
            stop = int(_test(tree, line, line.target[0]))
            if stop:
                return stop
        lows[question], highs[question] = line.low[0], line.high[0]
        tally[QUESTION] += 1
    return DONE


@shared  # type: ignore[untyped-decorator]
def _middle(line: Line) -> float:
    """Of the root's bounds. It is above the lower, even where no float lies between them."""
    middle = (line.low[0] + line.high[0]) / 2
    return float(middle if middle > line.low[0] else line.high[0])


@shared  # type: ignore[untyped-decorator]
def _test(tree: Tree, line: Line, target: float) -> int:
    """Search until the root's value is known to reach the target, or to fall short of it."""
    tally = line.tally
    while True:
        depth = tally[DEPTH]
        slot = _back_up(line, depth, target) if depth else 0
        if slot < 0:
            slot = line.path[depth]
            line.work[slot] += tally[STEPS]
            remember(tree, line, slot)
            _learn(line, depth, target)
            tally[DEPTH] -= 1
            if depth == 1:
                return DONE
            continue
        if depth:
            recall(tree, line, slot)  # the search of a sibling may have passed through it
        if line.low[slot] < target <= line.high[slot]:
            if tally[STEPS] >= tally[PAUSE]:
                return PAUSED
            if depth == DEEPEST:
                return TOO_DEEP
            tally[DEPTH] += 1
            line.path[depth + 1], line.work[slot] = slot, -tally[STEPS]
            stop = expand(tree, line, depth + 1)
            if stop:
                return stop
            tally[STEPS] += line.ends[depth + 1] - line.ends[depth]


@shared  # type: ignore[untyped-decorator]
def _back_up(line: Line, depth: int, target: float) -> int:
    """Tighten an open slot by its children. Returns the one to search next, or -1 if none need."""
    lows, highs, history, traits = line.low, line.high, line.history, line.trait
    slot, first = line.path[depth], line.ends[depth - 1]
    sign = line.sign[slot]
    low, high, best = lows[first], highs[first], -1
    for child in range(first, line.ends[depth]):
        least, most = lows[child], highs[child]
        low = least if sign * least > sign * low else low
        high = most if sign * most > sign * high else high
        if least < target <= most and (best < 0 or history[traits[child]] > history[traits[best]]):
            best = child
    lows[slot], highs[slot] = max(lows[slot], low), min(highs[slot], high)
    return best if low < target <= high else -1


@shared  # type: ignore[untyped-decorator]
def _learn(line: Line, depth: int, target: float) -> None:
    """Promote the move that decided a position, over those that were searched in vain."""
    seeks, first, last = line.sign[line.path[depth]] > 0, line.ends[depth - 1], line.ends[depth]
    if (line.low[line.path[depth]] >= target) != seeks:
        return
    decider = -1
    for child in range(first, last):
        if line.work[child] and (line.low[child] >= target) == seeks:
            decider = child
    for child in range(first, last if decider >= 0 else first):
        # A move that was refuted at a glance is bad only here, and cost next to nothing.
        if line.work[child] > _GLANCE * (last - first):
            line.history[line.trait[child]] -= 1
            line.history[line.trait[decider]] += 1

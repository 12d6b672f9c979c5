"""Telling that a game's states have no end, as when a pot or a count of turns has no cap.

A listing would find a few more states at each step, for hours. A dive goes straight down instead.
"""

import random
import sys
from collections import deque
from collections.abc import Container, Iterator
from contextlib import suppress
from gc import get_referents
from numbers import Real
from typing import Any

from ludometer.envs.engines.expansion import Expander
from ludometer.envs.engines.limits import EndlessError
from ludometer.envs.validation.contract import FAULTS, checked_step
from ludometer.game import State

# Play is endless if its states are still growing after this many moves, or at this many bytes.
DEEPEST, _LARGEST = 1_000_000, 2**17
# The dive remembers this many states, and can take back as many moves.
_MEMORY = 2**9
# It gives up once it takes this many steps for each move that it has gone down.
_STEPS_PER_MOVE = 32
# Growth is checked whenever the depth has risen by this factor.
_SPACING, _FEWEST_CHECKS = 1.25, 10
_STARTS = _NUMBERS_FOLLOWED = 64


def require_an_end(expander: Expander, starts: list[State], listed: Container[State]) -> None:
    """Refuse a game if play from one of `starts` keeps a part of its state rising, or falling."""
    trends: set[tuple[int, bool]] | None = None
    before, checks, next_check = None, 0, _MEMORY
    for depth, state in enumerate(_dive(expander, starts, listed)):
        if depth < next_check:
            continue
        checks, next_check = checks + 1, min(int(depth * _SPACING), DEEPEST)
        now = _measures(state)
        if before:
            pairs = enumerate(zip(before, now, strict=False))
            moved = {(place, new > old) for place, (old, new) in pairs if new != old}
            if not (trends := moved if trends is None else trends & moved):
                return
        if depth == DEEPEST or (now[0] > _LARGEST and checks >= _FEWEST_CHECKS):
            raise endless_error(depth)
        before = now


def endless_error(depth: int) -> EndlessError:
    return EndlessError(
        f"its states seem to have no end: play can go on for over {depth:,} moves, to ever "
        "new ones. Cap whatever keeps growing, or give it a `max_moves`."
    )


def _dive(expander: Expander, starts: list[State], listed: Container[State]) -> Iterator[State]:
    """Search depth first and at random for new states. Yields those that it cannot go back on."""
    game, rng, count = expander.game, random.Random(0), min(len(starts), _STARTS)

    def untried(state: State) -> list[int]:
        return list(expander.menu(state, game.mover(state), 0).moves)

    # A bug in the rules is for the listing to report, with the fewest moves that reach it.
    with suppress(*FAULTS):
        path = deque((start, untried(start)) for start in rng.sample(starts, count))
        recent: set[State] = set()
        older: set[State] = set()
        depth = steps = 0
        while path and (steps := steps + 1) < _STEPS_PER_MOVE * (depth + _MEMORY):
            state, moves = path[-1]
            if not moves:
                path.pop()
                continue
            after = checked_step(game, state, moves.pop(int(rng.random() * len(moves))))
            if after in recent or after in older or after in listed:
                continue
            if len(recent) == 2 * _MEMORY:
                recent, older = set(), recent
            recent.add(after)
            path.append((after, untried(after)))
            if len(path) > _MEMORY:
                depth += 1
                yield path.popleft()[0]


def _measures(state: State) -> list[Any]:
    """A state's bytes, the size of its largest number and of them all, and its first numbers."""
    size, parts, met = 0, [state], set()
    numbers: list[Any] = []
    for part in parts:
        if isinstance(part, Real):
            numbers.append(part)
        elif id(part) in met or callable(part) or hasattr(part, "num_actions"):
            continue
        else:
            met.add(id(part))
            parts += get_referents(part)
        size += sys.getsizeof(part)
    sizes = [int(abs(number)) for number in numbers if abs(number) < float("inf")]
    return [size, max(sizes, default=0), sum(sizes), *numbers[:_NUMBERS_FOLLOWED]]

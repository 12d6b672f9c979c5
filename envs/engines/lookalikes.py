"""States that `==` makes one though they differ, as 1 and True do, or two kinds of named tuple.

A listing keeps the first that it meets. That is sound only if the others play out alike.
"""

import marshal
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from gc import get_referents
from itertools import compress, islice
from math import isclose
from operator import is_not
from typing import Any

from ludometer.envs.validation.contract import (
    FAULTS,
    BreachError,
    outcome_of,
    shown,
    weighted_moves,
)
from ludometer.envs.validation.mutation import Unchanging
from ludometer.game import OVER, Game, State

Pair = tuple[State, State]

_DEEPEST = 12
# Some games have harmless lookalikes everywhere. Following them gets this many steps, and one more
# for every so many that the listing takes. One pair may use a share of what is left.
_FIRST_STEPS, _LISTED_PER_STEP, _SHARE = 2**16, 64, 8
_FEWEST_STEPS = 64


def lookalikes(kept: list[State], others: list[State], most: int) -> list[Pair]:
    """Up to `most` of these pairs of equal states: those that differ in any part."""
    if kept and isinstance(kept[0], Unchanging):  # our adapters merge states on purpose
        return []
    return [] if _marshal_alike(kept, others) else list(islice(_differing(kept, others), most))


def _marshal_alike(ones: list[Any], others: list[Any]) -> bool:
    """Most values are of built-in types alone. This version writes those by value, and fast."""
    with suppress(ValueError):
        return marshal.dumps(ones, 2) == marshal.dumps(others, 2)
    return False


def _differing(kept: list[State], others: list[State]) -> Iterator[Pair]:
    if _identical(kept, others):
        return
    if half := len(kept) // 2:
        yield from _differing(kept[:half], others[:half])
        yield from _differing(kept[half:], others[half:])
    else:
        yield kept[0], others[0]


def _identical(ones: list[Any], others: list[Any]) -> bool:
    """Whether equal values have equal parts of the same types, all the way down.

    It goes a level at a time, so that every loop is in C.
    """
    for _ in range(_DEEPEST):
        distinct = list(map(is_not, ones, others))
        ones, others = [*compress(ones, distinct)], [*compress(others, distinct)]
        if list(map(type, ones)) != list(map(type, others)):
            return False
        if _marshal_alike(ones, others):
            return True
        ones, others = get_referents(*ones), get_referents(*others)
        try:
            if ones != others:
                return False
        except FAULTS:  # from parts that a state's own `==` never compares, such as arrays
            return False
    return False


class Comparer:
    """Plays lookalikes out side by side."""

    def __init__(self, game: Game) -> None:
        self._game, self._spent = game, 0

    def steps_left(self, listed: int) -> int:
        """What may still be spent, once the listing has taken this many steps."""
        return _FIRST_STEPS + listed // _LISTED_PER_STEP - self._spent

    def require_alike(self, kept: State, other: State, listed: int) -> None:
        """Raise `BreachError` if anything from here on depends on which of the two it is."""
        end = self._spent + max(self.steps_left(listed) // _SHARE, _FEWEST_STEPS)
        waiting: list[tuple[State, State, tuple[int, ...]]] = [(kept, other, ())]
        followed = {kept}
        while waiting and self._spent < end:
            one, two, route = waiting.pop()
            own, twins = self._successors(one), self._successors(two)
            if rule := self._disagreement(one, two, own, twins):
                later = f" after the further moves {list(route)}" if route else ""
                raise BreachError(
                    f"it equals the state {shown(other)}, yet {rule} tells them apart{later}. "
                    "Give states that play differently a field that `==` compares"
                )
            matches = {after: after for _, _, after in twins}
            for move, _, after in own:
                if after not in followed and not _identical([after], [matches[after]]):
                    followed.add(after)
                    waiting.append((after, matches[after], (*route, move)))

    def _successors(self, state: State) -> list[tuple[int, float, State]]:
        game, mover = self._game, self._game.mover(state)
        moves = [] if mover == OVER else weighted_moves(game, state, mover)
        self._spent += 1 + len(moves)
        return [(move, weight, game.step(state, move)) for move, weight in moves]

    def _disagreement(self, one: State, two: State, own: list[Any], twins: list[Any]) -> str | None:
        game = self._game
        if (mover := game.mover(one)) != game.mover(two):
            return "mover()"
        if mover == OVER:
            return None if outcome_of(game, one) == outcome_of(game, two) else "outcome()"
        # Moves may be numbered differently, as on a board and its mirror image.
        ours, theirs = _weights(own), _weights(twins)
        if not all(isclose(ours[after], theirs[after]) for after in {*ours, *theirs}):
            return f"{'actions' if mover >= 0 else 'chances'}() or step()"
        if mover >= 0 and not game.perfect_information:
            if list(game.observe(one, mover)) != list(game.observe(two, mover)):
                return "observe()"
            if set(own) != set(twins):  # one strategy must serve for both
                return "actions() or step()"
        return None


def _weights(successors: list[Any]) -> Counter[State]:
    weights: Counter[State] = Counter()
    for _, weight, after in successors:
        weights[after] += weight
    return weights

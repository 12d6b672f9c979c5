"""Asking the rules about a run of states, and checking every answer."""

import gc
import random
from array import array
from bisect import bisect_right
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import accumulate, count
from operator import index
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ludometer.envs.engines.lookalikes import Pair, lookalikes
from ludometer.envs.validation.contract import (
    FAULTS,
    bounded,
    checked_steps,
    outcome_of,
    require_repeatable,
    require_unchanged,
    rule_for_moves,
    shares_of,
    weigh,
)
from ludometer.envs.validation.mutation import Imprint, can_change
from ludometer.game import CHANCE, OVER, Game, move_cap

# A node's state or, under `max_moves`, its state and the moves that players have made.
Key = Any
_Rule = Callable[[Any], Iterable[Any]]

_MOST_EDGES = 2**18
_MOST_MENU_MOVES, _MOST_OUTCOMES = 2**16, 2**12
# Taking each step twice exposes chance hidden in `step`, but doubles the work. So it is done in
# all of the first nodes, then in one of so many, and wherever a global generator was drawn from.
_ALWAYS_REPEATED, _REPEAT_EVERY = 2**15, 61
# How many lookalikes a run reports, among those first nodes and after them.
_EARLY_LOOKALIKES, _LATE_LOOKALIKES = 2**10, 4


@dataclass(frozen=True, slots=True)
class Menu:
    """A mover's checked moves, also as the bytes of int64 moves and float64 weights."""

    mover: int
    moves: Sequence[int] = ()
    move_bytes: bytes = b""
    weight_bytes: bytes = b""


_FINISHED = Menu(OVER)


@dataclass
class Expansion:
    """What some consecutive nodes are, and their edges."""

    movers: "array[int]"
    degrees: "array[int]"
    # For each finished node in turn, a result for each player.
    outcomes: "array[float]"
    move_bytes: bytes
    weight_bytes: bytes
    # The distinct keys that edges lead to, in order of first arrival, and each edge's among them.
    reached: Any
    links: NDArray[np.int32]
    # Keys among `reached`, each with one that equals it but is not the same.
    lookalikes: list[Pair]


class NodeError(Exception):
    """The rules failed at `node`. The cause says how."""

    def __init__(self, node: int) -> None:
        self.node = node


def most_lookalikes(first: int) -> int:
    """How many to report for the run of nodes that begins with this one."""
    return _EARLY_LOOKALIKES if first < _ALWAYS_REPEATED else _LATE_LOOKALIKES


class Expander:
    """Applies one game's rules to keys."""

    def __init__(self, game: Game) -> None:
        self.game, self.cap = game, move_cap(game)
        # Most games offer the same few lists of moves again and again, so each is checked once.
        self._menus: dict[tuple[Any, ...], Menu] = {}
        # For each mover: the rule that lists its moves, what that last gave, and the menu of that.
        self._latest: dict[int, tuple[_Rule, Any, Menu]] = {}
        self._checked_outcome = lru_cache(_MOST_OUTCOMES)(self._check_outcome)

    def __reduce__(self) -> tuple[Any, ...]:
        return Expander, (self.game,)

    def expand(self, first: int, keys: Sequence[Key], immutable: bool = False) -> Expansion:
        """Expand the nodes from `first` on: all of `keys`, or fewer if they have many edges."""
        generators = _global_generators()
        expansion = self._expand(first, keys, immutable, _REPEAT_EVERY)
        if _global_generators() != generators:
            expansion = self._expand(first, keys, immutable, repeat_every=1)
        gc.collect(0)  # the listing has turned the collector off, and rules may leave cycles
        return expansion

    def _expand(
        self, first: int, keys: Sequence[Key], immutable: bool, repeat_every: int
    ) -> Expansion:
        game, cap, menu_of = self.game, self.cap, self.menu
        mover_of, step = game.mover, game.step
        outcomes, menus = array("d"), []
        arrivals: list[Key] = []
        node, made, imprint = first, 0, None
        try:
            for node, state in enumerate(keys, first):
                if cap:
                    state, made = state
                if not immutable:
                    imprint = Imprint(state) if can_change(state) else None
                mover = mover_of(state)
                if mover == OVER:
                    outcomes += self._outcome(state)
                menus.append(menu := menu_of(state, mover, made))

                repeated = node < _ALWAYS_REPEATED or not node % repeat_every
                if imprint or repeated or cap:
                    afters = self._checked_steps(state, menu, imprint, repeated)
                    later = made + (mover != CHANCE)
                    arrivals += [(after, later) for after in afters] if cap else afters
                else:
                    for move in menu.moves:
                        arrivals.append(step(state, move))
                if len(arrivals) > _MOST_EDGES:
                    break
        except FAULTS as error:
            raise NodeError(node) from error
        degrees = array("i", [len(menu.moves) for menu in menus])
        return Expansion(
            array("h", [menu.mover for menu in menus]),
            degrees,
            outcomes,
            b"".join([menu.move_bytes for menu in menus]),
            b"".join([menu.weight_bytes for menu in menus]),
            *_merge(arrivals, first, degrees),
        )

    def _checked_steps(
        self, state: Any, menu: Menu, imprint: Imprint | None, repeated: bool
    ) -> list[Any]:
        if imprint:
            require_unchanged(imprint, f"mover() or {_rule_for(menu.mover)}()")
        afters = checked_steps(self.game, state, menu.moves, imprint)
        if repeated:
            require_repeatable(self.game, state, menu.moves, afters)
        return afters

    def _outcome(self, state: Any) -> "array[float]":
        given = outcome_of(self.game, state)
        try:
            return self._checked_outcome(given)
        except TypeError:  # an array cannot be looked up
            return self._check_outcome(given)

    def _check_outcome(self, given: tuple[Any, ...]) -> "array[float]":
        return array("d", shares_of(self.game, given))

    def menu(self, state: Any, mover: int, made: int) -> Menu:
        """The moves from a state that players have reached in `made` moves."""
        if mover == OVER:
            return _FINISHED
        if made == self.cap and mover != CHANCE:
            return Menu(index(mover))
        if mover not in self._latest:
            return self._look_up(rule := rule_for_moves(self.game, mover), rule(state), mover)
        rule, latest, menu = self._latest[mover]
        given = rule(state)
        if given is latest or (type(given) is type(latest) and given == latest):
            return menu
        return self._look_up(rule, given, mover)

    def _look_up(self, rule: _Rule, given: Iterable[Any], mover: int) -> Menu:
        listed = bounded(self.game, given, mover)
        try:
            menu = self._menus.get((mover, listed))
        except TypeError:  # chances given as lists cannot be looked up, and may change
            return self._check(listed, mover)
        if not menu:
            if len(self._menus) * len(listed) > _MOST_MENU_MOVES:
                self._menus.clear()
            menu = self._menus[mover, listed] = self._check(listed, mover)
        # A list may be changed later, so it is copied.
        kept = given if type(given) in (range, tuple) else list(listed)
        self._latest[mover] = (rule, kept, menu)
        return menu

    def _check(self, listed: tuple[Any, ...], mover: int) -> Menu:
        moves, weights = zip(*weigh(self.game, listed, mover), strict=True)
        return Menu(index(mover), moves, array("q", moves).tobytes(), array("d", weights).tobytes())


def _merge(
    arrivals: list[Key], first: int, degrees: Iterable[int]
) -> tuple[list[Key], NDArray[np.int32], list[Pair]]:
    """The `reached`, `links` and `lookalikes` of the nodes from `first` on."""
    reached: dict[Key, int] = {}
    # For each edge, the first that led to its key.
    earliest = array("i")
    try:
        earliest.extend(map(reached.setdefault, arrivals, count()))
    except FAULTS as error:
        raise NodeError(first + bisect_right([*accumulate(degrees)], len(earliest))) from error
    edges = np.asarray(earliest)
    again = edges != np.arange(len(edges))
    keys = np.fromiter(arrivals, object, len(arrivals))
    kept, others = keys[edges[again]].tolist(), keys[again].tolist()
    links = np.cumsum(~again, dtype=np.int32)[edges] - 1
    return list(reached), links, lookalikes(kept, others, most_lookalikes(first))


def _rule_for(mover: int) -> str:
    return {OVER: "outcome", CHANCE: "chances"}.get(mover, "actions")


def _global_generators() -> tuple[Any, ...]:
    _, words, *position = np.random.get_state()  # noqa: NPY002
    return random.getstate(), np.asarray(words).tobytes(), position

"""Observations are kept as float32, which must not make different ones the same."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any

import numpy as np

from ludometer.envs.validation.contract import BreachError, rules_error, shown
from ludometer.game import Game, State

# Numbers that are not whole may differ by this much through arithmetic alone, as 0.1 + 0.2 and 0.3.
_NOISE = 1e-13


def require_told_apart(
    game: Game, states: Iterable[State], route_to: Callable[[int], Sequence[int]]
) -> None:
    """Refuse two of these decisions that their mover can tell apart only before rounding."""
    firsts: dict[tuple[Any, ...], tuple[State, list[Any]]] = {}
    for row, state in enumerate(states):
        player = game.mover(state)
        seen = as_given(game, state, player)
        rounded = (np.array(seen, np.float32) + 0).tobytes()  # adding 0 turns -0.0 into 0.0
        look = player, frozenset(game.actions(state)), rounded
        other, first = firsts.setdefault(look, (state, seen))
        for one, two in zip(seen, first, strict=True) if seen != first else ():
            if abs(one - two) >= min(0.5, _NOISE * abs(one)) and one != two:
                breach = BreachError(
                    f"player {player} observes {one!r} here and {two!r} in state {shown(other)}, "
                    "but observations are float32, in which those are one number. Split it into "
                    "several, such as one for each bit"
                )
                raise rules_error(breach, state, route_to(row))


def as_given(game: Game, state: State, player: int) -> list[Any]:
    """An observation in Python's own numbers, which compare exactly."""
    seen = game.observe(state, player)
    return [number.item() if isinstance(number, np.generic) else number for number in seen]

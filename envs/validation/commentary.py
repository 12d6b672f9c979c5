"""The optional members that only comment on a game: `stats`, `describe` and `render`."""

from collections.abc import Callable, Mapping
from numbers import Real
from typing import Any, TypeVar

import numpy as np

from ludometer.engine import Engine
from ludometer.envs.engines.graph import GraphEngine
from ludometer.envs.validation.contract import FAULTS, BreachError, rules_error
from ludometer.game import Game, State
from ludometer.support.arrays import Codes

Answer = TypeVar("Answer")

_MOST_MEASURES = 50
_LARGEST_MEASURE = 1e100


def has_stats(game: Game) -> bool:
    """Data that happens to be called `stats`, such as a hero's, is not the protocol's member."""
    return callable(getattr(game, "stats", None))


def ask_each(engine: Engine, codes: Codes, rule: Callable[[int, State], Answer]) -> list[Answer]:
    """`rule(row, state)` for each state. A bug in it is named with the moves that reach it."""
    answers = []
    for row, state in enumerate(engine.decode(codes)):
        try:
            answers.append(rule(row, state))
        except FAULTS as error:
            if isinstance(engine, GraphEngine):
                route = engine.graph.route_to(codes[row])
            else:
                route = engine.pack(codes[row : row + 1]).get("moves", np.empty(0)).tolist()
            raise rules_error(error, state, route) from error
    return answers


def checked_stats(engine: Engine, codes: Codes) -> dict[str, list[float | str]]:
    """Each of the game's own measures, over those of these finished states that have it."""
    measures: dict[str, list[float | str]] = {}

    def add(_: int, state: State) -> None:
        stats = engine.game.stats(state)  # type: ignore[attr-defined]
        if not isinstance(stats, Mapping):
            raise BreachError(f"stats gave {stats!r}. Give a dict from names to numbers or text")
        for name, value in stats.items():
            is_text = isinstance(value, str)
            if not (isinstance(name, str) and (is_text or _is_number(value))):
                raise BreachError(
                    f"stats gave {name!r}: {value!r}. Give names as text, each with a finite "
                    "number or with text"
                )
            own = measures.setdefault(name, [])
            if own and isinstance(own[0], str) != is_text:
                raise BreachError(
                    f"stats gave {name!r}: {value!r}, and {own[0]!r} in another game. Give it "
                    "always as a number, or always as text"
                )
            own.append(value if is_text else float(value))
        if len(measures) > _MOST_MEASURES:
            raise BreachError(f"stats has given more than {_MOST_MEASURES} names")

    if has_stats(engine.game):
        ask_each(engine, codes, add)
    return measures


def _is_number(value: Any) -> bool:
    return isinstance(value, Real | np.bool_) and abs(float(value)) < _LARGEST_MEASURE

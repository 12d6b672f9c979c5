"""A designer's own strategies for `Rules`: functions that read the table and return an option."""

from collections.abc import Callable, Mapping, Sequence
from functools import wraps
from typing import Any, NoReturn, cast

import numpy as np

from ludometer.policy import Decisions, Policy, whole_states
from ludometer.rules.compiler.program import Program
from ludometer.rules.declarations import as_option, label, playing
from ludometer.rules.game import RulesGame, rows_of
from ludometer.rules.plain import reading
from ludometer.support.arrays import Floats
from ludometer.support.errors import InputError
from ludometer.support.text import listed
from ludometer.support.user_code import crash

Strategy = Callable[[Any, int, str, list[Any]], Any]


def bot(strategy: Strategy) -> Policy:
    """Make a policy of `strategy(table, me, choice, options)`, which returns one of the options.

    `table` is the game's `Rules`, whose slots and piles read as the player `me` sees them. To play
    at random, return a dict from options to their weights.
    """
    name = getattr(strategy, "__name__", "bot")

    @wraps(strategy)
    def policy(decisions: Decisions) -> Floats:
        played, states = whole_states(decisions)
        if not isinstance(getattr(played, "program", None), Program):
            raise InputError(f"the bot {name} reads slots and piles, which only `Rules` have.")
        game, answers = cast(RulesGame, played), np.zeros(decisions.masks.shape)
        for at, (row, me) in enumerate(zip(rows_of(states), decisions.players, strict=True)):
            actions = np.flatnonzero(decisions.masks[at]).tolist()
            choice, options = game.choices[actions[0]][0], [game.choices[a][1] for a in actions]
            try:
                with reading(()):
                    playing.get().row = cast(list[int], _View(game, row.tolist(), int(me)))
                    answer = strategy(game.rules, int(me), choice, list(options))
                answers[at, actions] = _chances(answer, options)
            except (Exception, SystemExit) as error:
                cause = error if isinstance(error, _MisuseError) else crash(error)
                raise InputError(f"the bot {name} failed at {choice!r}: {cause}.") from error
        return answers

    return policy


class _MisuseError(Exception):
    """A bot did what a player may not."""


class _View:
    """A row with only the columns that one player sees, none of which can be written."""

    def __init__(self, game: RulesGame, row: Sequence[int], player: int) -> None:
        self._declarations = game.program.declarations
        seen = game.machine.visible[player].tolist() if game.program.hides else range(len(row))
        self._seen = {column: row[column] for column in seen}

    def __getitem__(self, column: int) -> int:
        if column not in self._seen:
            raise _MisuseError(f"it read what its player cannot see of {self._name(column)}")
        return self._seen[column]

    def __setitem__(self, column: int, _: int) -> NoReturn:
        raise _MisuseError(f"it changed {self._name(column)}, which only play() may")

    def _name(self, column: int) -> str:
        owners = (own for own in self._declarations if 0 <= column - own.offset < own.width)
        return next((own.name for own in owners), "the turn")


def _chances(answer: Any, options: list[Any]) -> Floats:
    weights = np.zeros(len(options))
    for option, weight in answer.items() if isinstance(answer, Mapping) else [(answer, 1)]:
        if as_option(option) not in options:
            offered = listed([label(one) for one in options], most=12)
            raise _MisuseError(
                f"it returned {option!r}, which is not one of its options, {offered}"
            )
        weights[options.index(as_option(option))] = weight
    if not (weights.min() >= 0 and 0 < weights.sum() < np.inf):
        raise _MisuseError(f"it returned {answer!r}. Weights must be at least 0, and not all 0")
    chances: Floats = weights / weights.sum()
    return chances

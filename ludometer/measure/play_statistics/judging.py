"""What each legal action of some choices is worth, and where a mistake costs most."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from math import sqrt

import numpy as np

from ludometer.engine import Engine
from ludometer.envs.validation.commentary import ask_each
from ludometer.figure import Figure
from ludometer.game import Game, State, describe, render
from ludometer.measure.play_statistics.records import Mistake
from ludometer.measure.play_statistics.watching import MoveSample, ValueFunction
from ludometer.oracle.base import Oracle
from ludometer.policy import Decisions, decisions_at, decisions_at_once
from ludometer.scale import magnitude, scale_of
from ludometer.support.arrays import Bools, Codes, Floats, Ints

_CHOICES_PER_CALL = 2048
# A value network's values are alike within this share of the spread of outcomes.
_NOISE = 0.1
_GAPS_OF_ALLOWANCE = 10

SHOWN = 4
_CANDIDATES = 200
_LONGEST_POSITION = 2000

# Given a choice's row and two actions, how much better the first is for the mover.
Price = Callable[[int, int, int], Figure]


@dataclass(frozen=True)
class Judged:
    """A row for each *offer*, a legal action of one of `choices`, in the order of those.

    Two values of a choice are alike within its `margins`. A `best` offer is as good as any.
    """

    choices: MoveSample
    rows: Ints
    actions: Ints
    values: Floats
    margins: Floats
    best: Bools

    @cached_property
    def starts(self) -> Ints:
        """Each choice's first offer, and then the number of offers."""
        return self.rows.searchsorted(np.arange(len(self.choices) + 1))

    @property
    def played(self) -> Bools:
        played: Bools = self.choices.actions[self.rows] == self.actions
        return played

    def value_of(self, row: int, action: int) -> float:
        return float(self.values[(self.rows == row) & (self.actions == action)][0])


def in_parts(engine: Engine, codes: Codes) -> Iterator[tuple[slice, Decisions]]:
    """The decisions in these states, few enough at a time for any number of actions."""
    size = min(_CHOICES_PER_CALL, decisions_at_once(engine.game))
    for first in range(0, len(codes), size):
        part = slice(first, first + size)
        yield part, decisions_at(engine, codes[part])


def judge(value_function: ValueFunction, choices: MoveSample, spread: float) -> Judged:
    """`spread` is that of the outcomes, on which a value network's noise depends."""
    nobody, nothing = np.empty(0, np.int64), np.empty(0)
    parts = [(nobody, nobody, nothing, nothing, np.empty(0, np.bool_))]
    for part, decisions in in_parts(value_function.engine, choices.codes):
        values, legal = value_function.action_values(decisions), decisions.masks
        margins, best = _ties(value_function, decisions, values, spread)
        rows, actions = legal.nonzero()
        parts.append((part.start + rows, actions, values[legal], margins, best[legal]))
    return Judged(choices, *map(np.concatenate, zip(*parts, strict=True)))


def _ties(
    value_function: ValueFunction, decisions: Decisions, values: Floats, spread: float
) -> tuple[Floats, Bools]:
    top = values.max(axis=1, keepdims=True)
    if not isinstance(value_function, Oracle):
        return np.full(len(top), _NOISE * spread), values >= top - _NOISE * spread
    margins = value_function.tie_margin(
        top
    ) + _GAPS_OF_ALLOWANCE * value_function.residual * magnitude(top)
    if value_function.engine.game.perfect_information:
        return margins[:, 0], value_function(decisions) > 0
    # An equilibrium's own actions are best, but one that is only near it plays a trace of all.
    return margins[:, 0], (value_function(decisions) > sqrt(value_function.residual)) | (
        values >= top - margins
    )


def costliest(engine: Engine, judged: Judged, seats: Sequence[str], price: Price) -> list[Mistake]:
    """Ranked by the mildest mistake on offer, with one position for each pair of actions."""
    found = []
    for row, right, wrong, (player, *words) in islice(_candidates(engine, judged), SHOWN):
        cost = scale_of(engine.game).figure(price(row, right, wrong), "difference")
        if cost and cost.low > 0:
            position, better, worse = words
            found.append(Mistake(seats[player], position, better, worse, cost))
    return sorted(found, key=lambda mistake: -mistake.cost.value)


def in_words(game: Game, state: State, right: int, wrong: int) -> tuple[int, str, str, str]:
    """The mover, the position as it sees it, and the two actions."""
    player = int(game.mover(state))
    position = render(game, state, player)[:_LONGEST_POSITION]
    return player, position, describe(game, state, right), describe(game, state, wrong)


def _candidates(
    engine: Engine, judged: Judged
) -> Iterator[tuple[int, int, int, tuple[int, str, str, str]]]:
    choices, played = judged.choices, judged.played
    worse = np.where(judged.best, -np.inf, judged.values)
    mildest = np.lexsort((-worse, judged.rows))[judged.starts[:-1]]
    gaps = judged.values[played] - worse[mildest]
    rows = np.flatnonzero(np.isfinite(gaps) & judged.best[played])
    rows = rows[np.argsort(-gaps[rows], kind="stable")]
    pairs = np.column_stack([choices.actions[rows], judged.actions[mildest[rows]]])
    firsts = np.sort(np.unique(pairs, axis=0, return_index=True)[1])[:_CANDIDATES]
    rows, (rights, wrongs) = rows[firsts], pairs[firsts].T.tolist()

    def worded(place: int, state: State) -> tuple[int, str, str, str]:
        return in_words(engine.game, state, rights[place], wrongs[place])

    seen = set()
    for place, words in enumerate(ask_each(engine, choices.codes[rows], worded)):
        if words[2:] not in seen:
            seen.add(words[2:])
            yield int(rows[place]), rights[place], wrongs[place], words

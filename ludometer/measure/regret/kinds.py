"""Ways to sort mistakes that suit any game. Each names its kinds and gives each mistake one."""

import re
from itertools import pairwise

import numpy as np

from ludometer.batch import Batch
from ludometer.engine import Engine
from ludometer.envs.validation.commentary import ask_each
from ludometer.game import describe
from ludometer.measure.matches import play_batch
from ludometer.measure.regret.ledger import Ledger
from ludometer.oracle.base import Oracle
from ludometer.scale import ROUNDING, Scale
from ludometer.support.arrays import Ints

Kinds = tuple[list[str], Ints]

_PHASES = ("opening", "middle", "end")
_GAMES_FOR_LENGTH = 200
_STANDINGS = np.linspace(0, 1, 6)
_MOST_NAMES = 8
_STATES_PER_CALL = 2**16


def phase_cuts(oracle: Oracle) -> Ints:
    """How many moves precede each later phase: thirds of a perfect game, whatever the seed."""
    length = oracle.game_length()
    if length is None:
        batch = Batch(oracle.engine, _GAMES_FOR_LENGTH, rng := np.random.default_rng(0))
        length = float(play_batch(batch, oracle, rng).lengths.mean())
    return max(round(length / len(_PHASES)), 1) * np.arange(1, len(_PHASES))


def by_phase(ledger: Ledger, cuts: Ints) -> Kinds:
    """By the number of the move, counting every player's and forced ones."""
    spans = [
        f"move {last}" if last == before + 1 else f"moves {before + 1} to {last}"
        for before, last in pairwise([0, *cuts])
    ]
    spans.append(f"from move {cuts[-1] + 1}")
    return [f"{name}, {span}" for name, span in zip(_PHASES, spans, strict=True)], ledger.phases


def by_standing(ledger: Ledger, scale: Scale) -> Kinds:
    """By what the mover could still expect with perfect play, in fifths of the range."""
    ends = [f"{scale.number(end):zg}" if scale.in_points else f"{end:.0%}" for end in _STANDINGS]
    # A value that is exactly on an edge goes above it, however it was rounded.
    fifths = _STANDINGS[1:-1].searchsorted(ledger.standings + ROUNDING, side="right")
    return [f"{low} to {high}" for low, high in pairwise(ends)], fifths[ledger.places]


def by_best_move(ledger: Ledger, engine: Engine) -> Kinds:
    """By the best action as the game describes it, the costliest kind first.

    Where there are many descriptions, those that differ only in their numbers are one kind.
    """
    names, kinds = _numbered(_best_moves(ledger, engine))
    general, merged = _numbered([re.sub(r"\d+", "#", name) for name in names])
    if len(names) > _MOST_NAMES and len(general) > 1:
        names, kinds = general, merged[kinds]
    kinds = kinds[ledger.places]
    order = np.argsort(-np.bincount(kinds, ledger.costs * ledger.rates), kind="stable")
    names = [names[kind] for kind in order]
    if len(names) > _MOST_NAMES:
        names[_MOST_NAMES - 1 :] = ["any other"]
    return names, order.argsort().clip(max=_MOST_NAMES - 1)[kinds]


def _best_moves(ledger: Ledger, engine: Engine) -> list[str]:
    def names(some: slice) -> list[str]:
        best = ledger.best[some].tolist()
        return ask_each(
            engine, ledger.codes[some], lambda row, state: describe(engine.game, state, best[row])
        )

    firsts = range(0, len(ledger.codes), _STATES_PER_CALL)
    return [name for first in firsts for name in names(slice(first, first + _STATES_PER_CALL))]


def _numbered(names: list[str]) -> Kinds:
    numbers: dict[str, int] = {}
    kinds = np.array([numbers.setdefault(name, len(numbers)) for name in names], np.int64)
    return list(numbers), kinds

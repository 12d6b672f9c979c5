"""Narrowing `outcome_bounds` that are so loose that scaling to them would lose the outcomes."""

from collections.abc import Collection, Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from ludometer.envs.engines.columns import Coded
from ludometer.envs.engines.tabulation import Graph
from ludometer.envs.validation.contract import outcome_of
from ludometer.game import OVER, Game
from ludometer.scale import Scale, scale_of
from ludometer.support.errors import RulesError

# A bound is loose if it lies this many times further from the outcomes than they lie from 0.
_LOOSE = 1e6
# An outcome that is this many times smaller than its height above `low` keeps only six digits.
_LOST = 1e10


class Narrowed:
    """A game with tighter `outcome_bounds`, and otherwise the same."""

    def __init__(self, declared: Game, bounds: Scale) -> None:
        self.declared, self.outcome_bounds = declared, bounds

    def __reduce__(self) -> tuple[Any, ...]:
        return Narrowed, (self.declared, self.outcome_bounds)

    def __getattr__(self, name: str) -> Any:
        vars(self)[name] = member = getattr(self.declared, name)
        return member

    @property
    def note(self) -> str:
        scales = scale_of(self.declared), self.outcome_bounds
        declared, used = (f"({low:.12g}, {high:.12g})" for low, high in scales)
        return (
            f"outcome_bounds is {declared}, far wider than any outcome. The figures, and the skill "
            f"score's low, are for {used}."
        )


def may_be_loose(scale: Scale, some_outcomes: Collection[float]) -> bool:
    """Whether it is worth looking at all of a game's outcomes."""
    return scale.in_points and (scale.span > _LOOSE or narrowed(scale, some_outcomes) != scale)


def narrowed(scale: Scale, outcomes: Collection[float]) -> Scale:
    """The scale with each loose bound moved in, as far as the outcomes or 0."""
    least, most = min(outcomes, default=0), max(outcomes, default=0)
    reach = _LOOSE * (max(abs(least), abs(most)) or 1)
    low = min(least, 0) if least - scale.low > reach else scale.low
    high = scale.high
    if high - most > reach:
        high = most if most > low else low + (abs(low) or 1)
    return Scale(float(low), float(high))


def all_outcomes(game: Game, graph: Graph) -> set[float]:
    """Every number that a listed game pays, the lowest at `max_moves` included."""
    at_cap = ((graph.degrees == 0) & (graph.movers != OVER)).any()
    paid = {float(number) for _, outcome in _endings(game, graph) for number in outcome}
    return paid | {scale_of(game).low} if at_cap else paid


def rescaled(game: Game, graph: Graph) -> Graph:
    """A graph that was listed under other bounds, with the game's."""
    scale, outcomes = scale_of(game), graph.coded_outcomes.copy().expanded()
    for node, outcome in _endings(game, graph):
        outcomes[node] = [scale.share(number) for number in outcome]
    return replace(graph, coded_outcomes=Coded.of(outcomes))


def require_digits(scale: Scale, outcomes: Collection[float]) -> None:
    """Refuse a lowest outcome that swamps another."""
    for outcome in sorted(outcomes):
        if outcome - scale.low > _LOST * max(abs(outcome), 1):
            raise RulesError(
                f"rules bug: outcomes are measured from the lowest, {scale.low:.12g}, and beside "
                f"that an outcome of {outcome:.12g} is lost to rounding. Raise the lower of the "
                "outcome_bounds, and any penalty that is as large."
            )


def _endings(game: Game, graph: Graph) -> Iterator[tuple[int, tuple[Any, ...]]]:
    for node in np.flatnonzero(graph.movers == OVER).tolist():
        yield node, outcome_of(game, graph.states[node])

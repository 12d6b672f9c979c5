"""Measuring a lineup as sharply as its share of the budget allows."""

from dataclasses import dataclass

import numpy as np

from ludometer.batch import Batch
from ludometer.engine import Engine
from ludometer.figure import Figure
from ludometer.measure.intervals import Rate
from ludometer.measure.matches import GAMES_AT_ONCE, Playouts, play_batch
from ludometer.policy import Lineup, combine, decisions_at_once
from ludometer.scale import scale_of
from ludometer.support.arrays import Floats
from ludometer.support.seeding import generator

_FIRST_DEAL = 256


@dataclass(frozen=True)
class Score:
    """One player's mean result in a match, its 95% interval, and the deviation of one game's."""

    value: float
    low: float
    high: float
    deviation: float


def score_of(mean: Figure, outcomes: Floats, played: Playouts) -> Score:
    """A game that was stopped counts as a loss for all, but might have been a win."""
    ends = np.clip([mean.value, mean.low, mean.high + played.stopped.mean()], 0, 1).tolist()
    return Score(ends[0], ends[1], ends[2], float(outcomes.std()))


@dataclass(frozen=True)
class Sampling:
    """A match has one small deal, and then goes on to about `games` games or `moves` moves.

    Every match of one `purpose` gets the same random numbers for chance, and so the same deals.
    """

    engine: Engine
    seed: int
    purpose: str
    games: int
    moves: float
    # A game that goes on longer is stopped.
    longest: int

    def scores(self, lineup: Lineup) -> list[Score]:
        """One for each player."""
        played, scale = self.play(lineup), scale_of(self.engine.game)
        return [score_of(Rate.counted(own, scale).figure, own, played) for own in played.outcomes.T]

    def play(self, lineup: Lineup) -> Playouts:
        first = self._deal(lineup, 0, _FIRST_DEAL)
        games = min(self.games, int(self.moves / max(first.lengths.mean(), 1)))
        at_once = min(GAMES_AT_ONCE, decisions_at_once(self.engine.game))
        rest = (
            self._deal(lineup, dealt, min(at_once, games - dealt))
            for dealt in range(_FIRST_DEAL, games, at_once)
        )
        return Playouts.join([first, *rest])

    def _deal(self, lineup: Lineup, dealt: int, size: int) -> Playouts:
        chance, choices = (generator(self.seed, self.purpose, use, dealt) for use in range(2))
        return play_batch(Batch(self.engine, size, chance, self.longest), combine(lineup), choices)

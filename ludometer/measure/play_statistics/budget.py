"""How much is played for the statistics."""

from dataclasses import astuple, dataclass
from math import floor, log2
from time import process_time

import numpy as np

from ludometer.measure.play_statistics.watching import Games, Guide, Table
from ludometer.oracle.base import Oracle
from ludometer.policy import Policy

ACCURACIES = (0.9, 0.75, 0.5, 0.0)
# Each handicap, and the replays, take this share of the best players' moves.
SIDE_SHARE = 0.3

_FEWEST_GAMES = 100
# More would take memory, and sharpen nothing that a page can show.
_MOST_EFFORT = 8
_SECONDS = 30
_TRIAL_GAMES, _TRIAL_MOVES = 128, 24


@dataclass(frozen=True)
class Budget:
    """At the best level: moves and games, legal actions to name, and those for a guide to judge."""

    moves: float
    games: float
    named: float
    judged: float

    @property
    def all_moves(self) -> float:
        return self.moves * (2 + SIDE_SHARE * (len(ACCURACIES) + 1))

    def times(self, factor: float) -> "Budget":
        return Budget(*(factor * amount for amount in astuple(self)))

    def games_like(self, pilot: Games, part: float = 1) -> int:
        """How many games as long as these to play, for this part of the budget."""
        affordable = min(self.moves / max(pilot.lengths.mean(), 1), self.games)
        return round(part * max(affordable, _FEWEST_GAMES))


# A solved game is played by looking moves up, which is many times as fast.
_SOLVED, _ESTIMATED = (
    Budget(1_500_000, 20_000, 100_000, 0),
    Budget(400_000, 10_000, 200_000, 20_000),
)


def make_budget(guide: Guide, best: Policy, effort: float) -> Budget:
    """Fixed counts, cut down where a short trial shows that networks play the game too slowly."""
    effort = min(effort, _MOST_EFFORT)
    if isinstance(guide, Oracle):
        return _SOLVED.times(effort)
    table, started = Table(guide.engine, _TRIAL_MOVES, np.random.default_rng(0)), process_time()
    moves = table.watch(best, _TRIAL_GAMES, guide=guide).lengths.sum()
    # Random play needs no network, and costs little beside the rest.
    seconds = (_ESTIMATED.all_moves - _ESTIMATED.moves) * (process_time() - started) / max(moves, 1)
    # In octaves, so that the noise of a trial seldom changes what is played.
    return _ESTIMATED.times(effort * 2 ** -max(floor(log2(seconds / _SECONDS + 1e-9) + 0.5), 0))

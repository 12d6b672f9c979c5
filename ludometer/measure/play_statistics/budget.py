"""How much is played for the statistics. It follows from the game alone, never from a clock."""

from dataclasses import astuple, dataclass, replace

import numpy as np

from ludometer.engine import Engine
from ludometer.measure.play_statistics.watching import Guide, Table
from ludometer.oracle.base import Oracle
from ludometer.policy import random_policy

ACCURACIES = (0.9, 0.75, 0.5, 0.0)
# Each handicap, and the replays, take this share of the best players' moves.
SIDE_SHARE = 0.3

_FEWEST_GAMES = 100
# More would take memory, and sharpen nothing that a page can show.
_MOST_EFFORT = 8
# Games are played side by side, each with a number for every action.
_MOST_NUMBERS = 2**24
_TRIAL_GAMES, _TRIAL_MOVES = 32, 200
# Work is counted in the numbers that networks read. A position costs as much as this many more,
# and rules in plain Python multiply it all.
_WORK_PER_MOVE, _WORK_PER_POSITION, _LOOPED = 4000, 100, 8
# A player that sees everything may weigh each action over several draws of chance.
_POSITIONS_PER_ACTION = 2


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

    def games_of(self, length: float, part: float = 1) -> int:
        """How many games of this mean length to play, for this part of the budget."""
        affordable = min(self.moves / max(length, 1), self.games)
        return round(part * max(affordable, _FEWEST_GAMES))


# A solved game is played by looking moves up, which is many times as fast.
_SOLVED, _ESTIMATED = (
    Budget(1_500_000, 20_000, 100_000, 0),
    Budget(400_000, 10_000, 200_000, 20_000),
)


def make_budget(guide: Guide, effort: float) -> Budget:
    """Fixed counts, cut down for a game whose moves are much work for networks."""
    effort, engine = min(effort, _MOST_EFFORT), guide.engine
    if isinstance(guide, Oracle):
        budget = _SOLVED.times(effort)
    else:
        budget = _ESTIMATED.times(effort * min(_WORK_PER_MOVE / _work_per_move(engine), 1))
    return replace(budget, games=min(budget.games, _MOST_NUMBERS / engine.game.num_actions))


def _work_per_move(engine: Engine) -> float:
    games = Table(engine, _TRIAL_MOVES, np.random.default_rng(0)).watch(random_policy, _TRIAL_GAMES)
    weighed = engine.game.perfect_information * games.offers / max(int(games.lengths.sum()), 1)
    positions = len(engine.game.roles) + _POSITIONS_PER_ACTION * weighed
    work = positions * (_WORK_PER_POSITION + engine.observation_size)
    return work * (1 if engine.compiled else _LOOPED)

"""Every mistake that a policy makes against perfect play, with what it costs and how often.

A move costs the best action's value less its own. Perfect opponents and chance change no value on
average, so the expected sum of a player's costs is its regret.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ludometer.batch import move_limit
from ludometer.figure import Figure, exact
from ludometer.measure.intervals import bounded_mean
from ludometer.measure.play_statistics.watching import USUAL_SOLVED_MOVES, Table
from ludometer.oracle.base import MoveCounts, Oracle
from ludometer.policy import Lineup, combine, decisions_at
from ludometer.support.arrays import Bools, Codes, Floats, Ints

_VALUES_PER_CALL = 2**20
_PILOT_GAMES, _MOST_MOVES = 16, 1_500_000


class Sample(NamedTuple):
    """The number of games played, and the one in which each mistake was made."""

    size: int
    games: Ints


@dataclass(frozen=True)
class Ledger:
    """A row for each mistake, and one for each position in which any is made.

    Mistakes have `places` among the positions, `actions`, `costs`, `phases`, and `rates`: the
    number of times a game that each row stands for. Positions have `codes`, their `best` action
    and its value, the mover's `standings`.
    """

    places: Ints
    actions: Ints
    costs: Floats
    phases: Ints
    rates: Floats
    codes: Codes
    best: Ints
    standings: Floats
    sample: Sample | None
    endless: float = 0

    def regret(self, rows: Bools) -> Figure:
        """What these mistakes cost per game."""
        return self._per_game(self.costs * rows)

    def frequency(self, rows: Bools, first_game: int = 0) -> Figure:
        """How many of these mistakes are made per game. A sample's first games may be left out."""
        return self._per_game(rows.astype(np.float64), first_game)

    def _per_game(self, amounts: Floats, first_game: int = 0) -> Figure:
        if self.sample is None:
            return exact((amounts * self.rates).sum())
        totals = np.bincount(self.sample.games, amounts, self.sample.size).astype(np.float64)
        return bounded_mean(totals[first_game:], "oracle-adjusted")


def listed_ledger(oracle: Oracle, made: MoveCounts) -> Ledger:
    """From the exact number of times that each move is made."""
    phases, moves = made.counts.nonzero()
    rates = made.counts[phases, moves]
    return _judge(oracle, made.codes[moves], made.actions[moves], phases, rates, None, made.endless)


def sampled_ledger(
    oracle: Oracle, lineup: Lineup, player: int, cuts: Ints, games: int, rng: np.random.Generator
) -> Ledger | None:
    """From up to `games` games. None if one of them shows no sign of ending."""
    engine, policy = oracle.engine, combine(lineup)
    usual = max(USUAL_SOLVED_MOVES, int(cuts[0] + cuts[-1]))
    table = Table(engine, move_limit(engine.game, usual), rng)
    played = table.watch(policy, min(games, _PILOT_GAMES))
    if not played.stopped.any():
        games = min(games, max(int(_MOST_MOVES / max(played.lengths.mean(), 1)), _PILOT_GAMES))
        played = table.watch(policy, games, keep=1)
    if played.stopped.any():
        return None
    own = played.sample[np.flatnonzero(engine.movers(played.sample.codes) == player)]
    phases, rates = cuts.searchsorted(own.moves, side="right"), np.full(len(own), 1 / games)
    return _judge(oracle, own.codes, own.actions, phases, rates, Sample(games, own.games))


def _judge(
    oracle: Oracle,
    codes: Codes,
    actions: Ints,
    phases: Ints,
    rates: Floats,
    sample: Sample | None,
    endless: float = 0,
) -> Ledger:
    """Price each move, and keep those that are worse than a tie."""
    numbers = oracle.engine.numbers(codes)
    _, firsts, places = np.unique(numbers, return_index=True, return_inverse=True)
    codes = codes[firsts]
    best, standings = np.zeros(len(codes), np.int64), np.zeros(len(codes))
    costs = np.zeros(len(actions))
    step = max(_VALUES_PER_CALL // oracle.engine.game.num_actions, 1)
    for first in range(0, len(codes), step):
        some = slice(first, first + step)
        values = oracle.action_values(decisions_at(oracle.engine, codes[some]))
        standings[some] = values.max(axis=1)
        good_enough = standings[some] - oracle.tie_margin(standings[some])
        best[some] = (values >= good_enough[:, None]).argmax(axis=1)
        rows = np.flatnonzero((places >= first) & (places < first + step))
        costs[rows] = standings[places[rows]] - values[places[rows] - first, actions[rows]]
    wrong = costs > oracle.tie_margin(standings[places])
    kept, places = np.unique(places[wrong], return_inverse=True)
    return Ledger(
        places=places,
        actions=actions[wrong],
        costs=costs[wrong],
        phases=phases[wrong],
        rates=rates[wrong],
        codes=codes[kept],
        best=best[kept],
        standings=standings[kept],
        sample=sample and Sample(sample.size, sample.games[wrong]),
        endless=endless,
    )

"""Splitting a finished game into each side's luck and errors, with any oracle."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ludometer.batch import Batch, move_limit
from ludometer.engine import Engine
from ludometer.figure import Figure
from ludometer.measure.intervals import bounded_mean
from ludometer.oracle.base import Oracle
from ludometer.playout import following, play_out
from ludometer.policy import Decisions, Policy, codes_in
from ludometer.support.arrays import Codes, Floats, Ints


class Move(NamedTuple):
    """A single decision, and the action that was played there."""

    decision: Decisions
    action: int

    @property
    def player(self) -> int:
        return int(self.decision.players[0])


@dataclass(frozen=True)
class Split:
    """Changes in the players' win rates under perfect play. They lead from `start` to `outcome`.

    `luck[a, b]` is what player a's chance events did to player b's win rate, and `errors[a, b]` is
    what a's moves did to it.
    """

    start: Floats
    luck: Floats
    errors: Floats
    outcome: Floats


def split_game(oracle: Oracle, moves: Sequence[Move], outcome: Floats) -> Split:
    """Account for a game, given every move by its players, forced ones included.

    A chance event is the luck of the player who moves next, as a roll of the dice is. One that ends
    the game, as a card that busts does, is the luck of the player who moved last.
    """
    start = oracle.optimal()
    luck, errors = np.zeros((2, len(start), len(start)))
    values, player = start, 0
    for move in moves:
        player, (before, after) = move.player, values_around(oracle, move)
        luck[player] += before - values
        errors[player] += after - before
        values = after
    luck[player] += outcome - values
    return Split(start, luck, errors, outcome)


def values_around(oracle: Oracle, move: Move) -> Floats:
    """Each player's win rate just before a move, and then just after it."""
    codes = codes_in(oracle.engine, move.decision)
    after = oracle.engine.step(codes, np.array([move.action]))
    return np.concatenate([oracle.values(codes), oracle.values(after)])


def judge(oracle: Oracle, move: Move) -> tuple[float, float, int]:
    """What the best action and the chosen one were worth, by what the mover knew, and the best."""
    values = oracle.action_values(move.decision)[0]
    return float(values.max()), float(values[move.action]), int(values.argmax())


def played_out(
    policy: Policy, engine: Engine, starts: Codes, made: Ints, games: int, rng: np.random.Generator
) -> list[list[Figure]]:
    """Each player's win rate from some positions, if `policy` took every seat from then on.

    `starts` has `games` rows for each position, which so many moves were `made` to reach. A
    position has no figures if a game from it stalls, as it would be counted as lost.
    """
    longest = int(made.max()) + move_limit(engine.game)
    batch = Batch(engine, len(starts), rng, longest, starts, made.repeat(games))
    play_out(batch, following(policy, batch, rng))
    return [
        []
        if batch.stopped[rows].any()
        else [bounded_mean(own, "sampled") for own in batch.scaled_outcomes(rows).T]
        for rows in np.arange(len(starts)).reshape(-1, games)
    ]

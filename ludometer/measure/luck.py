"""Splitting a finished game into each side's luck and errors, with any oracle."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ludometer.oracle.base import Oracle
from ludometer.policy import Decisions, codes_in
from ludometer.support.arrays import Floats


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
        player, codes = move.player, codes_in(oracle.engine, move.decision)
        before = oracle.values(codes)[0]
        luck[player] += before - values
        values = oracle.values(oracle.engine.step(codes, np.array([move.action])))[0]
        errors[player] += values - before
    luck[player] += outcome - values
    return Split(start, luck, errors, outcome)

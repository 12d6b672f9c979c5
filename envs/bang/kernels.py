"""The compiled entry points: each applies the rules to every table of an array."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ludometer.envs.bang.flow import advance, apply_move
from ludometer.envs.bang.legal import fill_mask
from ludometer.envs.bang.observation import fill_observation
from ludometer.envs.bang.table import COMPILE_OPTIONS, FINISHED, TABLE, UNDEALT, Table
from ludometer.envs.engines.compiled import compiler
from ludometer.game import CHANCE, OVER
from ludometer.support.arrays import Bools, Codes, Floats, Ints, Observations

kernel = compiler("ludometer.envs.bang", "ludometer.game", **COMPILE_OPTIONS)

Tables = NDArray[Any]


def codes_of(states: Sequence[bytes]) -> Codes:
    """States as rows of bytes, in fresh memory."""
    return np.frombuffer(b"".join(states), np.uint8).reshape(-1, TABLE.itemsize).copy()


def tables_in(codes: Codes) -> Tables:
    """The same memory, as a record per row."""
    return np.ndarray(len(codes), TABLE, np.ascontiguousarray(codes))


def table_of(state: bytes) -> Table:
    """A copy of one state, as a record."""
    return tables_in(codes_of([state]))[0]


@kernel
def make_moves(tables: Tables, moves: Ints) -> None:
    for row in range(len(tables)):
        apply_move(tables[row], moves[row])
        advance(tables[row])


@kernel
def fill_movers(tables: Tables, movers: Ints) -> None:
    for row in range(len(tables)):
        t = tables[row]
        if t.phase == UNDEALT:
            movers[row] = CHANCE
        elif t.phase == FINISHED:
            movers[row] = OVER
        else:
            for player in range(t.players):
                if t.seat_of[player] == t.asked:
                    movers[row] = player


@kernel
def fill_masks(tables: Tables, masks: Bools) -> None:
    for row in range(len(tables)):
        fill_mask(tables[row], masks[row])


@kernel
def fill_outcomes(tables: Tables, outcomes: Floats) -> None:
    for row in range(len(tables)):
        t = tables[row]
        for player in range(t.players):
            outcomes[row, player] = t.won[t.seat_of[player]]


@kernel
def fill_observations(tables: Tables, players: Ints, observations: Observations) -> None:
    for row in range(len(tables)):
        fill_observation(tables[row], players[row], observations[row])

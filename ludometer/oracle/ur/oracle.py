"""The oracle for Ur: look-ups in the solved table."""

from typing import Final, cast

import numpy as np

from ludometer.envs.engines.compiled import compiler
from ludometer.envs.prepared import PreparedGame
from ludometer.envs.ur import rules as ur
from ludometer.envs.ur.bits import lowest
from ludometer.envs.ur.engine import UrEngine, as_ints
from ludometer.envs.ur.game import Ur
from ludometer.envs.ur.rules import Rules
from ludometer.oracle.base import Floor, Oracle
from ludometer.oracle.ur import layout
from ludometer.oracle.ur.cache import OPPONENTS, Cache
from ludometer.oracle.ur.layout import Index
from ludometer.oracle.ur.solver import EVEN, TOLERANCE
from ludometer.oracle.ur.stage import LEAD, Sheet
from ludometer.support.arrays import Codes, Floats, Ints

kernel = compiler("ludometer.oracle.ur.solver", *layout.SOURCES, _nrt=False)

# Up to this many positions, the floors take a second or two.
_SMALL_TABLE: Final = 1_500_000


class UrOracle(Oracle):
    """Opens the optimal table, solving it first if the cache lacks it."""

    def __init__(self, game: Ur) -> None:
        self._cache = Cache(game)
        table = self._cache.optimal()
        super().__init__(UrEngine(game), TOLERANCE, max(table.residuals()))
        self._rules, self._index, self._table = game.rules, table.layout.index, table.values()
        # Where each group starts, by both borne-off counts and both patterns' numbers of pieces.
        self._starts = np.zeros((game.pieces + 1,) * 4, np.int64)
        for off in np.ndindex(game.pieces, game.pieces):
            for group in table.layout.groups(*off):
                self._starts[*off, group.mine, group.theirs] = table.start(LEAD, *off) + group.start

    def values(self, codes: Codes) -> Floats:
        values = np.empty((len(codes), 2))
        _fill_values(self._rules, self._index, self._starts, self._table, as_ints(codes), values)
        return values

    def floor(self, player: int) -> Floor:
        random, exploited = (self._cache.floors(opponent)[player] for opponent in OPPONENTS)
        # Where choices do not matter the three are equal, and rounding must not reorder them.
        random = min(random, float(self.optimal()[player]))
        return Floor(random, min(exploited, random))

    def known_floor(self, player: int) -> Floor | None:
        quick = len(self._table) <= _SMALL_TABLE or all(map(self._cache.known_floors, OPPONENTS))
        return self.floor(player) if quick else None


def solve(prepared: PreparedGame) -> UrOracle:
    """The registry's way in."""
    return UrOracle(cast(Ur, prepared.game))


def is_quick(prepared: PreparedGame) -> bool:
    """Whether the table is small, or in the cache."""
    table = Cache(cast(Ur, prepared.game)).optimal_so_far()
    is_small = table.layout.positions(0, 0) <= _SMALL_TABLE
    return is_small or len(table.residuals()) == len(table.stages)


@kernel
def _fill_values(
    rules: Rules, index: Index, starts: Ints, table: Sheet, states: Ints, values: Floats
) -> None:
    for row in range(len(states)):
        state = states[row]
        _, _, player, _ = ur.unpack(state)
        legal = ur.actions(rules, state)
        value = 0.0 if legal else _before_roll(rules, index, starts, table, state, player)
        while legal:
            after = ur.after_action(rules, state, lowest(legal))
            value = max(value, _before_roll(rules, index, starts, table, after, player))
            legal &= legal - 1
        values[row, player], values[row, 1 - player] = value, 1 - value


@kernel
def _before_roll(
    rules: Rules, index: Index, starts: Ints, table: Sheet, state: int, player: int
) -> float:
    """The win rate of `player` in a state that awaits a roll or is finished."""
    mine, theirs, turn, _ = ur.unpack(state)
    edge = -EVEN
    if theirs:
        my_pieces, their_pieces = layout.group_of(mine, theirs)
        start = starts[
            ur.borne_off(rules, mine), ur.borne_off(rules, theirs), my_pieces, their_pieces
        ]
        row = layout.row_in_group(index, mine, theirs)
        edge = table[start + row * layout.entry_count(theirs) + layout.entry_rank(theirs)]
    return EVEN + edge if player == turn else EVEN - edge

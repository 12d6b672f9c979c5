"""What holds in every equilibrium of a game of any size, by security levels and best cases.

Players who pool what they know can do all that they could do apart. So nobody gets less in an
equilibrium than it can assure against the others as one side, nor more than if all worked for it.
"""

from functools import cached_property

import numpy as np

from ludometer.oracle.hidden.equilibrium import assuring_plan
from ludometer.oracle.hidden.information import InformationSets, pooled
from ludometer.oracle.hidden.sequence_form import SequenceForm
from ludometer.oracle.hidden.tree import HistoryEngine
from ludometer.support.arrays import Floats


class SecurityLevels:
    """`assured` has what any players are already known to get."""

    def __init__(
        self, engine: HistoryEngine, sets: InformationSets, assured: dict[int, float]
    ) -> None:
        self._engine, self._sets, self._assured = engine, sets, assured
        self._outcomes = engine.endings
        self._players = np.arange(len(engine.game.roles))

    def ceiling(self, player: int) -> tuple[float, float]:
        """The least and the most that a player gets in an equilibrium."""
        low, high = self._ceilings[:, player]
        return low, high

    def against(self, strategy: Floats, player: int) -> tuple[float, float]:
        """The same, when that player leaves it for `strategy`."""
        sets, own = self._one_against_all(player), self._outcomes[:, player]
        hostile = self._duel(sets, player)
        helpful = SequenceForm(self._engine, sets, np.column_stack([own, own]))
        # A pooled set has the actions of the set that it was split from.
        shifts = self._sets.starts[self._sets.of_history[sets.examples]] - sets.starts[:-1]
        sequences = np.arange(2, hostile.size) + shifts.repeat(np.diff(sets.starts))
        plan = hostile.plan(np.append([1, 1], strategy[sequences]))
        most = min(helpful.against_reply(plan, 0), self.ceiling(player)[1])
        return hostile.against_reply(plan, 0), most

    @cached_property
    def _ceilings(self) -> Floats:
        outcomes, players = self._outcomes, self._players
        everyone = pooled(self._engine, self._sets, np.zeros_like(players))
        lows, highs = bounds = np.empty((2, len(players)))
        for player in players.tolist():
            served = SequenceForm(self._engine, everyone, outcomes[:, [player]])
            highs[player] = served.best_replies(served.plan(served.uniform))[0]
            lows[player] = (
                self._assured[player] if player in self._assured else self._secure(player)
            )

        # Where a sum or a difference of outcomes varies little, each player's bounds hold others'.
        unit = np.eye(len(players))
        pairs = [unit[a] + sign * unit[b] for a in players for b in range(a) for sign in (1, -1)]
        links = [(w, (outcomes @ w).min(), (outcomes @ w).max()) for w in (*pairs, unit.sum(0))]
        for weights, least, most in links * 2:
            for player in np.flatnonzero(weights).tolist():
                rest = np.sort(bounds * np.where(players == player, 0, weights), axis=0).sum(axis=1)
                low, high = np.sort(np.array([least - rest[1], most - rest[0]]) * weights[player])
                lows[player], highs[player] = max(lows[player], low), min(highs[player], high)
        return bounds

    def _secure(self, player: int) -> float:
        duel = self._duel(self._one_against_all(player), player)
        return duel.against_reply(assuring_plan(duel), 0)

    def _one_against_all(self, player: int) -> InformationSets:
        return pooled(self._engine, self._sets, (self._players != player).astype(np.int64))

    def _duel(self, sets: InformationSets, player: int) -> SequenceForm:
        own = self._outcomes[:, player]
        return SequenceForm(self._engine, sets, np.column_stack([own, own.max() - own + own.min()]))

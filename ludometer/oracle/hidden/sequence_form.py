"""The sequence form, in which a player's result is linear in each player's plan.

A *strategy* gives each sequence its chance at its information set, for all players at once. Its
*plan* gives each sequence the product of those chances along the way to it.

Results here run from 0 to 1 over the outcomes that really occur, so that loose `outcome_bounds`
do not loosen the solvers' tolerances. `used` turns them back.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ludometer.arrays import Floats, Ints
from ludometer.envs.engines.compiled import compiler
from ludometer.oracle.hidden.information import information_sets
from ludometer.oracle.hidden.tree import HistoryEngine
from ludometer.scale import Scale

# Relative to the best action's value.
TIE_TOLERANCE = 1e-12

kernel = compiler(_nrt=False)


class Arrays(NamedTuple):
    """What the kernels read. Sequence `s` ends the games `rows[s]:rows[s + 1]`."""

    parents: Ints
    starts: Ints
    rows: Ints
    # For each of those games: the other players' last sequences, and chance × the owner's result.
    partners: NDArray[np.uint32]
    payoffs: Floats


class SequenceForm:
    def __init__(self, engine: HistoryEngine) -> None:
        tree = engine.graph
        self.sets = sets = information_sets(engine)
        self.players = players = len(engine.game.roles)
        self.size = int(sets.starts[-1])
        self.owners = np.append(np.arange(players), sets.owners.repeat(np.diff(sets.starts)))
        self.uniform = np.append(
            np.ones(players), 1 / np.diff(sets.starts).repeat(np.diff(sets.starts))
        )
        self._bounds = np.searchsorted(sets.owners, np.arange(players + 1))

        chosen = np.repeat(tree.movers >= 0, tree.degrees)
        chances = engine.reach(np.where(chosen, 1.0, tree.weights))
        endings = np.flatnonzero(tree.degrees == 0)
        low, high = tree.outcomes[endings].min(), tree.outcomes[endings].max()
        self.used = used = Scale(float(low), float(high if high > low else low + 1))
        parts = []
        for player in range(players):
            ends = endings[tree.outcomes[endings, player] > low]
            others = np.delete(sets.latest[ends], player, axis=1).astype(np.uint32)
            results = (tree.outcomes[ends, player] - low) / used.span
            parts.append((sets.latest[ends, player], others, chances[ends] * results))
        own, partners, payoffs = map(np.concatenate, zip(*parts, strict=True))
        order = np.argsort(own, kind="stable")
        rows = np.append(0, np.bincount(own, minlength=self.size).cumsum())
        self.arrays = Arrays(sets.parents, sets.starts, rows, partners[order], payoffs[order])

    def sets_of(self, player: int) -> tuple[int, int]:
        """The first of a player's information sets, and the one after its last."""
        return int(self._bounds[player]), int(self._bounds[player + 1])

    def plan(self, strategy: Floats) -> Floats:
        plan = np.ones(self.size)
        fill_plan(self.arrays, 0, len(self.sets.owners), strategy, plan)
        return plan

    def strategy(self, plan: Floats, unreached: Floats) -> Floats:
        """The inverse of `plan`. At sets that the plan never reaches, it is as `unreached`."""
        starts, strategy = self.sets.starts, unreached.copy()
        if len(starts) > 1:
            totals = np.add.reduceat(plan, starts[:-1]).repeat(np.diff(starts))
            np.divide(plan[starts[0] :], totals, out=strategy[starts[0] :], where=totals > 0)
        return strategy

    def gains(self, plan: Floats) -> Floats:
        """What each sequence earns its owner from the games that end with it, per unit of plan."""
        gains = np.empty(self.size)
        fill_gains(self.arrays, 0, self.size, plan, gains)
        return gains

    def values(self, plan: Floats) -> Floats:
        """Each player's expected result."""
        return np.bincount(self.owners, plan * self.gains(plan), self.players).astype(np.float64)

    def respond(self, plan: Floats) -> tuple[Floats, Floats]:
        """What each player gets by its best response to the others' plans, and those responses."""
        values, strategy = self.gains(plan), np.ones(self.size)
        _respond(self.arrays, values, strategy)
        return values[: self.players], strategy

    def swap(self, base: Floats, player: int, other: Floats) -> Floats:
        """A strategy or plan with one player's part taken from another."""
        return np.where(self.owners == player, other, base)


@kernel
def fill_plan(form: Arrays, first: int, end: int, strategy: Floats, plan: Floats) -> None:
    """Over a range of sets."""
    for index in range(first, end):
        reach = plan[form.parents[index]]
        for sequence in range(form.starts[index], form.starts[index + 1]):
            plan[sequence] = reach * strategy[sequence]


@kernel
def fill_gains(form: Arrays, first: int, end: int, plan: Floats, gains: Floats) -> None:
    """Over a range of sequences."""
    rows, partners, payoffs = form.rows, form.partners, form.payoffs
    for sequence in range(first, end):
        total = 0.0
        for game in range(np.uint64(rows[sequence]), np.uint64(rows[sequence + 1])):
            share = payoffs[game]
            for other in range(partners.shape[1]):
                share *= plan[partners[game, other]]
            total += share
        gains[sequence] = total


@kernel
def _respond(form: Arrays, values: Floats, strategy: Floats) -> None:
    for index in range(len(form.parents) - 1, -1, -1):
        first, end = form.starts[index], form.starts[index + 1]
        best, tied = 0.0, 0.0
        for sequence in range(first, end):
            best = max(best, values[sequence])
        for sequence in range(first, end):
            strategy[sequence] = values[sequence] >= best * (1 - TIE_TOLERANCE)
            tied += strategy[sequence]
        for sequence in range(first, end):
            strategy[sequence] /= tied
        values[form.parents[index]] += best

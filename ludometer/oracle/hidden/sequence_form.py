"""The sequence form, in which a player's result is linear in each player's plan.

A *strategy* gives each sequence its chance at its information set, for all players at once. Its
*plan* gives each sequence the product of those chances along the way to it.

Values here are in a `unit` of what is really at stake, so that neither loose `outcome_bounds` nor a
tiny chance loosens the solvers' tolerances. In most games they run from 0 to 1. Results are shares.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ludometer.envs.engines.compiled import compiler
from ludometer.oracle.hidden.information import InformationSets
from ludometer.oracle.hidden.tree import HistoryEngine
from ludometer.support.arrays import Bools, Floats, Ints

# Relative to the best action's value.
TIE_TOLERANCE = 1e-12
# The unit is at most this many times what is at stake.
_MOST_STAKES = 1000
# Outcomes that are this few floats apart differ only by rounding.
_ROUNDINGS = 64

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
    """`outcomes` has a row for each of the engine's `endings`, and a column for each player.

    `measure` is each player's origin and their unit, for a caller that knows better ones.
    """

    def __init__(
        self,
        engine: HistoryEngine,
        sets: InformationSets,
        outcomes: Floats,
        measure: tuple[Floats, float] | None = None,
    ) -> None:
        tree, self.sets = engine.graph, sets
        self.players = players = outcomes.shape[1]
        self.size = int(sets.starts[-1])
        self.owners = np.append(np.arange(players), sets.owners.repeat(np.diff(sets.starts)))
        self.uniform = np.append(
            np.ones(players), 1 / np.diff(sets.starts).repeat(np.diff(sets.starts))
        )
        self._bounds = np.searchsorted(sets.owners, np.arange(players + 1))

        chosen = np.repeat(tree.movers >= 0, tree.degrees)
        chances = engine.reach(np.where(chosen, 1.0, tree.weights))
        endings = np.flatnonzero(tree.degrees == 0)
        self.origins, self.unit = measure or _origins_and_unit(engine, outcomes)
        parts = []
        for player in range(players):
            results = (outcomes[:, player] - self.origins[player]) / self.unit
            ends, results = endings[results != 0], results[results != 0]
            others = np.delete(sets.latest[ends], player, axis=1).astype(np.uint32)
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

    def respond(self, plan: Floats, among: Bools | None = None) -> tuple[Floats, Floats]:
        """What each player gets by its best response to the others' plans, and those responses.

        `among` limits them to some sequences, of which each set must have one.
        """
        values, strategy = self.gains(plan), np.ones(self.size)
        if among is not None:
            values[~among] = -np.inf
        _respond(self.arrays, values, strategy)
        return values[: self.players], strategy

    def gap(self, plan: Floats) -> float:
        """What the players' best responses to a plan gain in all: its NashConv."""
        return float((self.respond(plan)[0] - self.values(plan)).sum())

    def results(self, plan: Floats) -> Floats:
        """`values`, as shares."""
        return self.origins + self.unit * self.values(plan)

    def best_replies(self, plan: Floats) -> Floats:
        """The share that each player gets by its best response."""
        return self.origins + self.unit * self.respond(plan)[0]

    def against_reply(self, plan: Floats, player: int) -> float:
        """The share that a player's plan gets once its rival, if it has one, responds to it."""
        replies = self.plan(self.respond(plan)[1])
        return float(self.results(self.swap(replies, player, plan))[player])

    def swap(self, base: Floats, player: int, other: Floats) -> Floats:
        """A strategy or plan with one player's part taken from another."""
        return np.where(self.owners == player, other, base)


def _origins_and_unit(engine: HistoryEngine, outcomes: Floats) -> tuple[Floats, float]:
    """The lowest outcome and the range, unless the choices turn on far less than that range.

    They may if some outcomes lie far from the rest, or if all but one have tiny chances. Each
    player's values are then measured from its median, so that no large constant drowns them.
    """
    tree, low, span = engine.graph, outcomes.min(), float(np.ptp(outcomes))
    chances = engine.reach(tree.weights)[tree.degrees == 0]
    medians, stakes = [], []
    for own in outcomes.T:
        levels, level_of = np.unique(own, return_inverse=True)
        below = np.bincount(level_of, chances).cumsum()
        median = levels[below.searchsorted(below[-1] / 2)]
        steps = np.diff(levels)
        steps = steps[steps > _ROUNDINGS * np.spacing(np.abs(levels[1:]))]
        if len(steps):
            stakes += [engine.best_case(np.abs(own - median)), steps.min() * len(steps)]
        medians.append(median)
    if 0 < (unit := _MOST_STAKES * min(stakes, default=0)) < span:
        return np.array(medians), unit
    return np.full(outcomes.shape[1], low), span or 1.0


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
        best, tied = values[first], 0.0
        for sequence in range(first, end):
            best = max(best, values[sequence])
        for sequence in range(first, end):
            strategy[sequence] = values[sequence] >= best - abs(best) * TIE_TOLERANCE
            tied += strategy[sequence]
        for sequence in range(first, end):
            strategy[sequence] /= tied
        values[form.parents[index]] += best

"""The oracle for a game of hidden information whose histories can be listed."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from operator import methodcaller

import numpy as np
from numpy.typing import NDArray

from ludometer.figure import Figure, exact
from ludometer.game import OVER
from ludometer.interests import are_opposed, are_partners
from ludometer.oracle.base import Floor, Oracle, ranged
from ludometer.oracle.hidden.equilibrium import (
    EXACT_GAP,
    TREMBLE,
    Equilibrium,
    best_convention,
    find_equilibrium,
)
from ludometer.oracle.hidden.information import information_sets
from ludometer.oracle.hidden.linear_program import UnsolvedError
from ludometer.oracle.hidden.normal_form import NormalForm, has_few_strategies
from ludometer.oracle.hidden.security import SecurityLevels
from ludometer.oracle.hidden.sequence_form import TIE_TOLERANCE, SequenceForm
from ludometer.oracle.hidden.tree import HistoryEngine
from ludometer.policy import (
    Decisions,
    Lineup,
    Policy,
    codes_in,
    combine,
    decisions_at,
    probabilities,
    random_policy,
    substitute,
)
from ludometer.scale import magnitude, scale_of
from ludometer.support.arrays import Bools, Codes, Floats, Ints

_Bounds = NormalForm | SecurityLevels

_NUMBERS_PER_CALL = 2**24
# Of the unit in which a duel was solved.
_LONG_SHOT = 1e-4
# A near-equilibrium may treat a random player a little more harshly than any true one does.
_GAPS_OF_ALLOWANCE = 10

_HARDEST = (
    "Equilibria differ in how they treat a random player. `random` and `skill` are against the "
    "hardest, which `oracle` plays, and `random_lenient` is against the easiest."
)
_BOUNDED = (
    "The game was solved by CFR, to a gap of {gap:.1e}. A `bounded` interval is a bracket, not a "
    "95% one. `vs_optimal` and `regret` are against the strategy that was found."
)
_SEVERAL = (
    "This game may have several equilibria, with different figures. A figure that is not proven "
    "to be the same in all is only a range, which holds them all and may be wider than they are. "
    "`oracle` plays one that was found, from which the players could still gain {gap:.1e} in all."
)
_COOPERATIVE = (
    "The players share one outcome but not what they know. A figure that is not proven is only a "
    "range: `optimal` runs from the best joint play that was found up to a bound on any, and "
    "`random` covers every convention that the partners might keep."
)


class HiddenOracle(Oracle):
    """Plays by its own information set alone. `values` are of states, which no player sees."""

    def __init__(self, engine: HistoryEngine) -> None:
        self._histories, self._tree = engine, engine.graph
        self.form = form = SequenceForm(engine, information_sets(engine), engine.endings)
        self._floors: dict[int, Floor] = {}
        self._duel = are_opposed(engine.endings)
        self.has_one_value = self._duel or form.players == 1
        self._partners = [] if self.has_one_value else _partners(form, engine.endings)

        self._normal_form, guess = None, None
        if not self.has_one_value and has_few_strategies(form):
            self._normal_form = NormalForm(form, self._partners)
            with suppress(UnsolvedError):
                guess = self._normal_form.plan()
        found = find_equilibrium(form, self._duel, guess)
        while (
            self._duel
            and found.method == "exact"
            and (finer := _for_long_shot(engine, form, found))
        ):
            self.form = form = finer
            found = find_equilibrium(form, duel=True)
        if self._partners:
            best = best_convention(form, found.strategy, self._partners[0])
            found = replace(found, strategy=best)
        self._equilibrium, self._plan = found, form.plan(found.strategy)
        self._results, self._replies = form.results(self._plan), form.best_replies(self._plan)
        gap = max(form.unit * form.gap(self._plan), 0)
        notes = {"exact": _HARDEST, "bounded": _BOUNDED, "estimated": _SEVERAL}
        note = _COOPERATIVE if self._partners else notes[found.method]
        note = note.format(gap=scale_of(engine.game).number(gap, "difference"))
        super().__init__(engine, TIE_TOLERANCE, gap, (note,) if form.players > 1 else ())

    def __call__(self, decisions: Decisions) -> Floats:
        return self._spread(self._equilibrium.strategy, decisions, illegal=0)

    def action_values(self, decisions: Decisions) -> Floats:
        """Averaged over all that the mover cannot see, as likely as equilibrium play makes it."""
        return self._spread(self._sequence_values, decisions, illegal=-np.inf)

    def values(self, codes: Codes) -> Floats:
        return self._values.take(codes, axis=0)

    def optimal(self) -> Floats:
        return self._results

    def ceiling(self, player: int) -> Figure:
        value = self._results[player]
        if not self.has_one_value:
            return self._ceilings[player]
        if self._equilibrium.method == "exact":
            return exact(value)
        assured = self.form.against_reply(self._plan, player)
        return Figure(value, min(assured, value), max(self._replies[player], value), "bounded")

    def against_any_equilibrium(self, policy: Policy, player: int) -> Figure:
        form = self.form
        strategy = self._strategy(substitute([self] * form.players, player, policy))
        found = form.results(form.plan(strategy))[player]
        return self._ranged(found, lambda bounds: bounds.against(strategy, player))

    def floor(self, player: int) -> Floor:
        if player not in self._floors:
            self._floors[player] = self._floor(player)
        return self._floors[player]

    def _floor(self, player: int) -> Floor:
        form, random = self.form, self.form.plan(self.form.uniform)
        against = form.results(form.swap(self._plan, player, random))[player]
        if form.players == 1:
            return Floor(against, None)
        if not self._duel:
            # Of several opponents, none has one best response: each depends on the others'.
            has_rival = form.players == 2 and not self._partners
            replied = self._against_reply(random, player) if has_rival else None
            return Floor(against, replied, self.against_any_equilibrium(random_policy, player))
        exploited = min(self._against_reply(random, player), against)
        if (lenient := self._lenient) is not None:
            easiest = max(form.results(form.swap(lenient, player, random))[player], against)
            return Floor(against, exploited, lenient=exact(easiest))
        top, allowance = max(self.ceiling(player).high, against), _GAPS_OF_ALLOWANCE * self.residual
        hardest = Figure(against, exploited, min(against + allowance, top), "bounded")
        return Floor(
            against,
            exploited,
            None if self._equilibrium.method == "exact" else hardest,
            Figure(against, max(against - allowance, exploited), top, "bounded"),
        )

    def win_rates(self, lineup: Lineup) -> Floats:
        return self.form.results(self.form.plan(self._strategy(lineup)))

    def best_reply(self, lineup: Lineup, player: int) -> float:
        plan = self.form.plan(self._strategy(substitute(lineup, player, self)))
        return float(self.form.best_replies(plan)[player])

    def worst_case(self, policy: Policy, player: int) -> float:
        lineup = substitute([self] * self.form.players, player, policy)
        return self._against_reply(self.form.plan(self._strategy(lineup)), player)

    def game_length(self) -> float:
        return self._expected((self._tree.movers >= 0) & (self._tree.degrees > 0), [self])

    def capped_rate(self, lineup: Lineup) -> float:
        return self._expected((self._tree.movers != OVER) & (self._tree.degrees == 0), lineup)

    def _ranged(self, found: float, ask: Callable[[_Bounds], tuple[float, float]]) -> Figure:
        """A figure over all equilibria, from the tightest bounds that can be had."""
        tolerance = EXACT_GAP * min(self.form.unit, magnitude(found))
        if self._normal_form:
            with suppress(UnsolvedError):
                return ranged(found, *ask(self._normal_form), tolerance)
        return ranged(found, *ask(self._security), tolerance)

    def _against_reply(self, plan: Floats, player: int) -> float:
        """What a player's plan gets from the hardest of its rival's best responses, if any."""
        form = self.form
        if self.has_one_value:
            return form.against_reply(plan, player)
        best = form.respond(plan)[1] > 0
        losses = -self._histories.endings[:, [player, player]]
        hostile = SequenceForm(self._histories, form.sets, losses)
        reply = form.plan(hostile.respond(plan, among=best)[1])
        return float(form.results(form.swap(reply, player, plan))[player])

    def _strategy(self, lineup: Lineup) -> Floats:
        """Policies are asked once about each information set, and not about each history."""
        sets, strategy = self.form.sets, self._equilibrium.strategy.copy()
        asked = np.array([policy is not self for policy in lineup])
        if not asked.any():
            return strategy
        choices = np.flatnonzero(asked[sets.owners] & (np.diff(sets.starts) > 1))
        width = self.engine.observation_size + self.engine.game.num_actions
        for some in np.array_split(choices, 1 + len(choices) * width // _NUMBERS_PER_CALL):
            if len(some):
                decisions = decisions_at(self.engine, sets.examples[some])
                answer = probabilities(combine(lineup), decisions)
                strategy[self._sequences(decisions)] = answer[decisions.masks]
        return strategy

    def _sequences(self, decisions: Decisions) -> Ints:
        """The sequence of each legal action, row by row."""
        sets, masks = self.form.sets, decisions.masks
        firsts = sets.starts[sets.of_history[codes_in(self.engine, decisions)]]
        sequences: Ints = (firsts[:, None] + masks.cumsum(axis=1) - 1)[masks]
        return sequences

    def _spread(self, by_sequence: Floats, decisions: Decisions, illegal: float) -> Floats:
        by_action = np.full(decisions.masks.shape, illegal, np.float64)
        by_action[decisions.masks] = by_sequence[self._sequences(decisions)]
        return by_action

    def _edges(self) -> tuple[Ints, Ints, NDArray[np.int32]]:
        """The edges that are actions, with the player and the sequence of each."""
        movers = self._tree.movers.repeat(self._tree.degrees)
        edges = np.flatnonzero(movers >= 0)
        return edges, movers[edges], self.form.sets.latest[edges + 1, movers[edges]]

    def _weights(self, strategy: Floats) -> Floats:
        weights, (edges, _, sequences) = self._tree.weights.astype(np.float64), self._edges()
        weights[edges] = strategy[sequences]
        return weights

    def _expected(self, counted: Bools, lineup: Lineup) -> float:
        return float(self._histories.reach(self._weights(self._strategy(lineup))) @ counted)

    @cached_property
    def _ceilings(self) -> list[Figure]:
        return [
            self._ranged(found, methodcaller("ceiling", player))
            for player, found in enumerate(self._results)
        ]

    @cached_property
    def _security(self) -> SecurityLevels:
        assured = {partner: self._results[partner] for partner in self._partners}
        return SecurityLevels(self._histories, self.form.sets, assured)

    @cached_property
    def _lenient(self) -> Floats | None:
        with suppress(UnsolvedError):
            return self._equilibrium.lenient and self._equilibrium.lenient()
        return None

    @cached_property
    def _values(self) -> Floats:
        return self._histories.back_up(
            self._tree.outcomes, self._weights(self._equilibrium.strategy)
        )

    @cached_property
    def _sequence_values(self) -> Floats:
        trembling = (1 - TREMBLE) * self._equilibrium.strategy + TREMBLE * self.form.uniform
        edges, movers, sequences = self._edges()
        reach = np.maximum(self._histories.reach(self._weights(trembling))[edges + 1], 1e-300)
        totals = np.bincount(sequences, reach * self._values[edges + 1, movers], self.form.size)
        return totals / np.maximum(np.bincount(sequences, reach, self.form.size), 1e-300)


def _for_long_shot(
    engine: HistoryEngine, form: SequenceForm, found: Equilibrium
) -> SequenceForm | None:
    """The same duel in a finer unit, if one player's whole chance is lost in this one."""
    lows, highs = engine.endings.min(axis=0), engine.endings.max(axis=0)
    chances = form.origins - lows + form.unit * form.respond(form.plan(found.strategy))[0]
    if not 0 < chances.min() < _LONG_SHOT * form.unit:
        return None
    origins = np.where(np.arange(2) == chances.argmin(), lows, highs)
    return SequenceForm(engine, form.sets, engine.endings, (origins, chances.min()))


def _partners(form: SequenceForm, endings: Floats) -> list[int]:
    """The players who ever have a choice, if all of them share one outcome."""
    choosers: list[int] = np.unique(form.sets.owners[np.diff(form.sets.starts) > 1]).tolist()
    return choosers if choosers and are_partners(endings[:, choosers]) else []

"""The oracle for a game of hidden information whose histories can be listed."""

from contextlib import suppress
from dataclasses import replace
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from ludometer.arrays import Bools, Codes, Floats, Ints
from ludometer.figure import Figure, exact
from ludometer.game import OVER
from ludometer.oracle.base import Floor, Oracle
from ludometer.oracle.hidden.cooperation import best_convention, clairvoyant_value
from ludometer.oracle.hidden.equilibrium import TREMBLE, find_equilibrium
from ludometer.oracle.hidden.linear_program import UnsolvedError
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
    substitute,
)
from ludometer.scale import ROUNDING, scale_of

_NUMBERS_PER_CALL = 2**24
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
_APPROXIMATE = (
    "With hidden information, and unless two players share a constant sum, no method is sure to "
    "find an equilibrium, and there may be several. These figures are for one approximate one, "
    "found by CFR. The players could still gain {gap:.1e} in all. The intervals reach that far "
    "either side, and do not cover other equilibria."
)
_COOPERATIVE = (
    "The players share one outcome but not what they know, so no quick method is sure to find "
    "their best joint play. These figures are for the best that a search found. The interval of "
    "`optimal` reaches up to what they would get if nothing were hidden."
)


class HiddenOracle(Oracle):
    """Plays by its own information set alone. `values` are of states, which no player sees."""

    def __init__(self, engine: HistoryEngine) -> None:
        self._histories, self._tree = engine, engine.graph
        self.form = form = SequenceForm(engine)
        endings = self._tree.outcomes[self._tree.degrees == 0]
        self._duel = form.players == 2 and bool(np.ptp(endings.sum(axis=1)) <= ROUNDING)
        found = find_equilibrium(form, self._duel)
        self._cooperative = found.method == "estimated" and not np.ptp(endings, axis=1).any()
        if self._cooperative:
            found = replace(found, strategy=best_convention(form, found.strategy))
        self._equilibrium, self._plan = found, form.plan(found.strategy)
        self._results, self._replies = self._results_of(self._plan), self._best_replies(self._plan)
        gap = max(float((self._replies - self._results).sum()), 0)
        notes = {"exact": _HARDEST, "bounded": _BOUNDED, "estimated": _APPROXIMATE}
        note = _COOPERATIVE if self._cooperative else notes[found.method]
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
        value, gain = self._results[player], max(self._replies[player] - self._results[player], 0)
        if self._equilibrium.method == "bounded":
            return Figure(value, value - max(self.residual - gain, 0), value + gain, "bounded")
        if self._cooperative:
            return Figure(value, value, max(self._clairvoyant, value), "estimated")
        return self._figure(value)

    def floor(self, player: int) -> Floor:
        form, random = self.form, self.form.plan(self.form.uniform)
        against = self._results_of(form.swap(self._plan, player, random))[player]
        if not self._duel:
            # Of several opponents, none has one best response: each depends on the others'.
            has_rival = form.players == 2 and not self._cooperative
            replied = self._against_reply(random, player) if has_rival else None
            return Floor(against, replied, self._figure(against))
        exploited = min(self._against_reply(random, player), against)
        if (lenient := self._lenient) is not None:
            easiest = max(self._results_of(form.swap(lenient, player, random))[player], against)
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
        return self._results_of(self.form.plan(self._strategy(lineup)))

    def best_reply(self, lineup: Lineup, player: int) -> float:
        plan = self.form.plan(self._strategy(substitute(lineup, player, self)))
        return float(self._best_replies(plan)[player])

    def worst_case(self, policy: Policy, player: int) -> float:
        lineup = substitute([self] * self.form.players, player, policy)
        return self._against_reply(self.form.plan(self._strategy(lineup)), player)

    def game_length(self) -> float:
        return self._expected((self._tree.movers >= 0) & (self._tree.degrees > 0), [self])

    def capped_rate(self, lineup: Lineup) -> float:
        return self._expected((self._tree.movers != OVER) & (self._tree.degrees == 0), lineup)

    def _results_of(self, plan: Floats) -> Floats:
        return self.form.used.low + self.form.used.span * self.form.values(plan)

    def _best_replies(self, plan: Floats) -> Floats:
        return self.form.used.low + self.form.used.span * self.form.respond(plan)[0]

    def _figure(self, value: float) -> Figure:
        if self._equilibrium.method == "exact":
            return exact(value)
        low, high = np.clip([value - self.residual, value + self.residual], 0, 1)
        return Figure(value, min(low, value), max(high, value), self._equilibrium.method)

    def _against_reply(self, plan: Floats, player: int) -> float:
        """What a player's plan gets once its rival, if it has one, responds to it."""
        replies = self.form.plan(self.form.respond(plan)[1])
        return float(self._results_of(self.form.swap(replies, player, plan))[player])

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
    def _clairvoyant(self) -> float:
        return clairvoyant_value(self._histories.listed.graph)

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

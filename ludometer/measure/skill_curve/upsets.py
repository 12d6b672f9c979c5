"""Upset rates: how often the weaker of two players comes out on top."""

from itertools import combinations

import numpy as np

from ludometer.envs.engines.graph import GraphEngine
from ludometer.figure import TAILS, Figure, exact
from ludometer.game import CHANCE
from ludometer.measure.evaluator import Evaluator
from ludometer.measure.intervals import Rate
from ludometer.measure.logits import expit
from ludometer.measure.skill_curve.fit import redraw
from ludometer.measure.skill_curve.records import UPSET_ABILITIES, Upset
from ludometer.oracle.backups import Backups
from ludometer.oracle.base import Oracle
from ludometer.policy import Policy, decisions_at, substitute, with_noise
from ludometer.support.arrays import Floats

PAIRS = list(combinations(UPSET_ABILITIES, 2))

_DRAWS = 10_000


def player_of_ability(oracle: Oracle, ability: float) -> Policy:
    """Optimal with the probability whose logit is `ability`, and otherwise random."""
    return with_noise(oracle, 1 - float(expit(np.array(ability))))


def contested_upset(
    evaluator: Evaluator, oracle: Oracle, weaker: float, stronger: float, rng: np.random.Generator
) -> Upset:
    """The weaker's win rate, averaged over its seats, with the stronger in all the others."""
    weak, strong = player_of_ability(oracle, weaker), player_of_ability(oracle, stronger)
    table = [strong] * len(evaluator.game.roles)
    rates = [evaluator.rate(substitute(table, seat, weak), seat) for seat in range(len(table))]
    return Upset(weaker, stronger, _mean(rates, rng))


def _mean(rates: list[Rate], rng: np.random.Generator) -> Figure:
    value = float(np.mean([rate.figure.value for rate in rates]))
    methods = {rate.figure.method for rate in rates}
    if methods == {"exact"}:
        return exact(value)
    low, high = np.quantile(redraw(rates, _DRAWS, rng).mean(axis=1), TAILS)
    low, high = min(low, value), max(high, value)
    return Figure(value, low, high, "sampled" if "sampled" in methods else "oracle-adjusted")


class SoloUpsets:
    """The chance that the weaker wins and the stronger loses, where each plays alone or as a team.

    `rate` gives them a deal each. For `same_deal` they share every chance move until their choices
    first differ, and none after: rules do not say which later draws would be "the same" ones.
    """

    def __init__(self, oracle: Oracle, engine: GraphEngine) -> None:
        self._graph = graph = engine.graph
        self._backups = Backups(graph)
        self._sources = np.arange(len(graph.movers)).repeat(graph.degrees)
        choosing = (graph.movers >= 0) & (graph.degrees > 1)
        self._chosen = choosing[self._sources]
        best = oracle(decisions_at(engine, np.flatnonzero(choosing)))
        rows = choosing.cumsum()[self._sources[self._chosen]] - 1
        self._optimal = graph.weights.copy()
        self._optimal[self._chosen] = best[rows, graph.moves[self._chosen]]

    def __call__(self, weaker: float, stronger: float) -> Upset:
        graph, backups = self._graph, self._backups
        weak, strong = self._weights(weaker), self._weights(stronger)
        outcomes = graph.outcomes[:, 0]
        # From each node, if the two games go on independently.
        apart = backups.values(outcomes, weak) * (1 - backups.values(outcomes, strong))

        # Along the edges that both take they stay together. The rest of `apart` is earned here.
        both = np.where(self._chosen, weak * strong, graph.weights)
        onward = np.bincount(self._sources, both * apart[graph.targets], len(apart))
        parting = np.where(graph.movers == CHANCE, 0, np.maximum(apart - onward, 0))
        return Upset(weaker, stronger, exact(apart[0]), exact(backups.values(parting, both)[0]))

    def _weights(self, ability: float) -> Floats:
        accuracy = expit(np.array(ability))
        return accuracy * self._optimal + (1 - accuracy) * self._graph.weights


def solo_upsets(oracle: Oracle) -> SoloUpsets | None:
    """The upsets of a solo or cooperative game, or None if its players compete."""
    engine = oracle.engine
    if isinstance(engine, GraphEngine) and np.ptp(engine.graph.outcomes, axis=1).max() == 0:
        return SoloUpsets(oracle, engine)
    return None

"""Perfect play over every state of a listed game, where watching games would miss rare ones."""

from collections.abc import Iterator

import numpy as np
from scipy.sparse import csr_array, diags_array
from scipy.sparse.csgraph import breadth_first_order

from ludometer.envs.engines.columns import Narrow
from ludometer.envs.engines.tabulation import Graph
from ludometer.figure import Figure, exact
from ludometer.game import CHANCE, OVER
from ludometer.measure.play_statistics.judging import in_parts
from ludometer.measure.play_statistics.standings import Sides, moves_at
from ludometer.measure.play_statistics.watching import MoveSample
from ludometer.oracle.backups import Backups
from ludometer.oracle.base import Oracle
from ludometer.support.arrays import Bools, Floats

_NEGLIGIBLE, _ALL_BUT = 1e-15, 1e-9
# Following games move by move stops after this many products. A call costs as much as some do.
_MOST_WORK, _WORK_PER_CALL = 2 * 10**9, 5000


class Census:
    """Exact figures of the oracle's play. `graph` is that of its engine."""

    def __init__(self, oracle: Oracle, graph: Graph) -> None:
        self._oracle, self._graph, self._backups = oracle, graph, Backups(graph)
        self._choosing = (graph.movers >= 0) & (graph.degrees > 1)
        self._ended = graph.movers == OVER
        self._edges = np.flatnonzero(self._choosing.repeat(graph.degrees))
        self._weights, done = graph.weights.astype(np.float64), 0
        nodes = np.flatnonzero(self._choosing)
        for part, decisions in in_parts(oracle.engine, nodes):
            rows = np.arange(len(decisions)).repeat(graph.degrees[nodes[part]])
            edges, done = self._edges[done : done + len(rows)], done + len(rows)
            self._weights[edges] = oracle(decisions)[rows, graph.moves[edges]]

    @property
    def endings(self) -> Floats:
        """The outcomes of all finished states."""
        endings: Floats = self._graph.outcomes[self._ended]
        return endings

    @property
    def offers(self) -> Narrow:
        """Every legal action of every real choice."""
        return self._graph.moves[self._edges]

    @property
    def every_choice(self) -> MoveSample:
        """Each as a game of its own, in which no action was played."""
        nodes = np.flatnonzero(self._choosing)
        return MoveSample(nodes, np.zeros_like(nodes), nodes, np.full_like(nodes, -1))

    def moves(self) -> Figure:
        return exact(self._total((self._graph.movers >= 0) & (self._graph.degrees > 0)))

    def choices(self) -> Figure:
        return exact(self._total(self._choosing))

    def capped(self) -> Figure:
        return exact(min(self._total(~self._ended & (self._graph.degrees == 0)), 1))

    def draws(self, sides: Sides) -> Figure | None:
        drawn = sides.draws(self._graph.outcomes, self._ended)
        return None if drawn is None else exact(min(self._total(drawn), 1))

    def spread(self) -> float:
        """The outcomes' deviation with perfect play, or pooled with random play if that is more."""
        outcomes, centre = self._graph.outcomes, self._oracle.optimal().mean()
        squares = self._ended * ((outcomes - centre) ** 2).mean(axis=1)
        perfect, random = self._total(squares), self._total(squares, self._graph.weights)
        shift = self._total(outcomes.mean(axis=1), self._graph.weights) - centre
        return float(np.sqrt(max(perfect, (perfect + random) / 2 - (shift / 2) ** 2)))

    def leader_wins(self, sides: Sides, spread: float, played: float) -> Figure:
        """As a `LeadPoint` has it. If games are too long to follow to their end, it is a bracket.

        A game of each length is split at that share of its moves: where play stands by then is
        followed forwards, and who wins after exactly the rest of them backwards.
        """
        count, graph = len(self._graph.movers), self._graph
        steps = csr_array((self._weights, graph.targets, graph.offsets), (count, count), copy=True)
        steps.eliminate_zeros()
        nodes = breadth_first_order(steps, 0, return_predecessors=False).astype(np.int64)
        walk = _Walk(steps[nodes][:, nodes], graph.movers[nodes] == CHANCE)
        leaders = sides.leaders(self._oracle.values(nodes), spread)
        winners = sides.winners(graph.outcomes[nodes]) * self._ended[nodes, None]
        forwards, backwards = walk.forwards(), walk.backwards(winners)
        standing, ending = next(forwards), next(backwards)
        finishing, length, seen, won = 1 - self.capped().value, 0, 0.0, 0.0
        while not walk.exhausted and seen < finishing * (1 - _ALL_BUT):
            seen += float((standing @ ending).sum())
            won += float((standing @ (ending * leaders)).sum())
            length += 1
            if moves_at(length, played) > moves_at(length - 1, played):
                standing = next(forwards)
            else:
                ending = next(backwards)
        value = min(won / (seen or 1), 1)
        if not walk.exhausted:
            return exact(value)
        low, high = won / finishing, 1 - (seen - won) / finishing
        return Figure(value, min(low, value), max(high, value), "bounded")

    def _total(self, payoffs: Floats | Bools, weights: Floats | None = None) -> float:
        """The mean total of the nodes' payoffs in a game."""
        if not payoffs.any():
            return 0
        weights = self._weights if weights is None else weights
        return float(self._backups.values(payoffs.astype(np.float64), weights)[0])


class _Walk:
    """A Markov chain from node 0, a player's move at a time, with the chance moves that follow."""

    def __init__(self, steps: csr_array, by_chance: Bools) -> None:
        self._chance, self._moves = (
            csr_array(diags_array(own.astype(np.float64)) @ steps)
            for own in (by_chance, ~by_chance)
        )
        self._work = 0

    @property
    def exhausted(self) -> bool:
        return self._work > _MOST_WORK

    def forwards(self) -> Iterator[Floats]:
        """The chance of passing each node after no moves, one, and so on."""
        chance, moves = self._chance.T, self._moves.T
        chances = np.eye(1, moves.shape[0])[0]
        while True:
            yield (chances := self._closed(chance, chances))
            chances = moves @ chances

    def backwards(self, payoffs: Floats) -> Iterator[Floats]:
        """What each player's node gets of the `payoffs` after exactly no moves, one, and so on."""
        while True:
            yield payoffs
            payoffs = self._moves @ self._closed(self._chance, payoffs)

    def _closed(self, chance: csr_array, term: Floats) -> Floats:
        total = np.zeros_like(term)
        while not self.exhausted:
            self._work += _WORK_PER_CALL + term.size + chance.nnz + self._moves.nnz
            total += term
            term = chance @ term
            if term.max() <= _NEGLIGIBLE * total.max():
                break
        return total

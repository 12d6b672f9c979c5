"""Monte Carlo tree search (UCT): the search graph, grown and valued by random playouts."""

from math import isqrt

import numpy as np

from ludometer.agents.search import sweeps
from ludometer.agents.search.graph import LONGEST_WALK, Graph, best_of, in_chunks
from ludometer.batch import Batch, move_limit
from ludometer.engine import Engine
from ludometer.game import OVER, Game
from ludometer.playout import play_out
from ludometer.policy import (
    Decisions,
    generator_for,
    positions,
    require_perfect_information,
    sample,
)
from ludometer.support.arrays import Codes, Floats, Ints
from ludometer.support.errors import InputError

# The most edges that one search may come to, if every action is legal.
_MOST_EDGES = 2**24
# Chance with more outcomes is drawn this often. Few of them would ever be visited.
_WIDEST = 32


class MCTS:
    """Plays the action that won most in `simulations` simulated games, uniformly over ties."""

    samples = True

    def __init__(self, game: Game, simulations: int) -> None:
        require_perfect_information(game, "mcts")
        most = _MOST_EDGES // (game.num_actions + _WIDEST)
        if not 1 <= simulations <= most:
            raise InputError(
                f"mcts:N needs a number of simulations from 1 to {most:,}, as in mcts:100."
            )
        self._simulations = simulations

    def __call__(self, decisions: Decisions) -> Floats:
        (engine, codes), rng = positions(decisions), generator_for(decisions)
        won = np.full(decisions.masks.shape, -np.inf)

        def grow(chunk: slice) -> Graph:
            search = _Simulations(engine, codes[chunk], rng)
            search.run(self._simulations)
            rows, edges = (graph := search.graph).root_edges()
            won[chunk.start + rows, graph.edges["action"][edges]] = search.tallies[edges, 1]
            return graph

        for _ in in_chunks(len(codes), grow):
            pass
        return best_of(won)


class _Simulations:
    """`tallies` has each edge's visits, and what they won for the player who chose it."""

    def __init__(self, engine: Engine, roots: Codes, rng: np.random.Generator) -> None:
        self.graph, self._rng = Graph(engine, roots, widest=_WIDEST, rng=rng), rng
        self.graph.nodes["is_valued"] = True
        self.tallies = np.zeros((0, 2))

    def run(self, simulations: int) -> None:
        """A playout takes many small steps, so a wave of simulations is played out together.

        Until then each counts as a loss, which steers the rest of the wave elsewhere.
        """
        wave = isqrt(simulations)
        for done in range(0, simulations, wave):
            reached = self.graph.roots.repeat(min(wave, simulations - done))
            path = self._descend(reached)
            results = self._play_at_random(self.graph.codes[reached])
            self.graph.nodes["is_valued"][reached] = True
            walkers, edges, players = map(np.concatenate, zip(*path, strict=True))
            np.add.at(self.tallies[:, 1], edges, results[walkers, players.clip(min=0)])

    def _descend(self, reached: Ints) -> list[tuple[Ints, Ints, Ints]]:
        """Move each on to a node that no playout has begun from. Returns who took which edges."""
        graph, walkers = self.graph, np.arange(len(reached))
        path: list[tuple[Ints, Ints, Ints]] = []
        while len(walkers) and len(path) < LONGEST_WALK:
            nodes = reached[walkers]
            if len(leaves := np.unique(nodes[graph.are_leaves(nodes)])):
                graph.expand(leaves)
            if len(self.tallies) < len(graph.edges):
                self.tallies = np.vstack([self.tallies, np.zeros((len(graph.edges), 2))])
            draws = self._rng.random(len(nodes))
            edges = sweeps.select(graph.nodes, graph.edges, self.tallies, nodes, draws)
            path.append((walkers, edges, graph.nodes["mover"][nodes]))
            reached[walkers] = graph.edges["child"][edges]
            after = graph.nodes[reached[walkers]]
            is_known = after["is_valued"] & (after["mover"] != OVER)
            walkers = walkers[is_known]
        return path

    def _play_at_random(self, codes: Codes) -> Floats:
        engine = self.graph.engine
        batch = Batch(engine, len(codes), self._rng, move_limit(engine.game), codes)
        play_out(batch, lambda rows: sample(batch.masks[rows].astype(np.float64), self._rng))
        return batch.scaled_outcomes(np.arange(len(batch)))

"""Monte Carlo tree search (UCT) with chance nodes and random playouts, a tree for each decision.

All the trees grow in step, so the engine always gets whole arrays. A node is a state in which a
player moves, and that player picks for its own result. Each of its actions is a chance node: the
engine draws where it leads, and every state so reached is a child of its own.
"""

from collections.abc import Hashable
from math import isqrt
from typing import NamedTuple

import numpy as np

from ludometer.batch import Batch, move_limit
from ludometer.engine import Engine
from ludometer.game import Game
from ludometer.playout import play_out
from ludometer.policy import (
    Decisions,
    generator_for,
    positions,
    require_perfect_information,
    sample,
    uniform,
)
from ludometer.support.arrays import Bools, Codes, Floats, Ints
from ludometer.support.errors import InputError

_EXPLORATION = 1.0
# The trees that grow together stay within this, and so must one tree.
_BYTES = 2**28
_BYTES_PER_ACTION, _BYTES_PER_NODE, _BYTES_PER_LOOPED_NODE = 16, 256, 4096


class MCTS:
    """Plays the action that won most in `simulations` simulated games, uniformly over ties."""

    samples = True

    def __init__(self, game: Game, simulations: int) -> None:
        require_perfect_information(game, "mcts")
        self._action_bytes = game.num_actions * _BYTES_PER_ACTION
        most = _BYTES // (self._action_bytes + _BYTES_PER_NODE)
        if not 1 <= simulations <= most:
            raise InputError(
                f"mcts:N needs a number of simulations from 1 to {most:,}, as in mcts:100."
            )
        self._simulations = simulations

    def __call__(self, decisions: Decisions) -> Floats:
        (engine, codes), rng = positions(decisions), generator_for(decisions)
        node_bytes = (
            _BYTES_PER_NODE + codes[:1].nbytes if engine.compiled else _BYTES_PER_LOOPED_NODE
        )
        size = max(1, _BYTES // ((self._action_bytes + node_bytes) * (self._simulations + 1)))
        won = np.empty(decisions.masks.shape)
        for first in range(0, len(codes), size):
            chunk = slice(first, first + size)
            won[chunk] = _Forest(engine, codes[chunk], self._simulations, rng).grow()
        won[~decisions.masks] = -np.inf
        return uniform(won == won.max(axis=1, keepdims=True))


class _Edges(NamedTuple):
    """Actions taken in the trees, each with the simulation that took it."""

    simulations: Ints
    nodes: Ints
    actions: Ints
    players: Ints


class _Forest:
    """The trees' nodes, numbered from the roots on. Each simulation adds one at most."""

    def __init__(
        self, engine: Engine, roots: Codes, simulations: int, rng: np.random.Generator
    ) -> None:
        self._engine, self._roots, self._simulations, self._rng = engine, roots, simulations, rng
        shape = (len(roots) * (simulations + 1), engine.game.num_actions)
        self._visits, self._won = np.zeros(shape), np.zeros(shape)
        self._children: dict[tuple[int, int, Hashable], int] = {}

    def grow(self) -> Floats:
        """Run the simulations. Returns what each action won in all, roots × actions.

        A playout takes many small steps, so a wave of simulations is played out together. Until
        then each counts as a loss, which steers the rest of the wave elsewhere.
        """
        trees, wave = len(self._roots), isqrt(self._simulations)
        for done in range(0, self._simulations, wave):
            path: list[_Edges] = []
            descents = range(min(wave, self._simulations - done))
            leaves = np.concatenate([self._descend(index * trees, path) for index in descents])
            results = self._play_at_random(leaves)
            simulations, nodes, actions, players = map(np.concatenate, zip(*path, strict=True))
            np.add.at(self._won, (nodes, actions), results[simulations, players])
        return self._won[:trees]

    def _descend(self, first_simulation: int, path: list[_Edges]) -> Codes:
        """Walk down every tree to a new node or the game's end, and add the edges to `path`."""
        engine, codes = self._engine, self._roots.copy()
        trees = nodes = np.arange(len(codes))
        masks = engine.masks(codes)
        while len(trees):
            actions = self._select(nodes, masks)
            self._visits[nodes, actions] += 1
            path.append(
                _Edges(first_simulation + trees, nodes, actions, engine.movers(codes[trees]))
            )
            codes[trees] = after = engine.settle(engine.step(codes[trees], actions), self._rng)
            nodes, known = self._follow(nodes, actions, after)
            masks = engine.masks(after)
            onward = known & masks.any(axis=1)
            trees, nodes, masks = trees[onward], nodes[onward], masks[onward]
        return codes

    def _select(self, nodes: Ints, masks: Bools) -> Ints:
        """The action with the highest upper confidence bound. Untried ones come first."""
        visits = self._visits[nodes]
        tries = np.maximum(visits, 1)
        bonus = np.sqrt(np.log1p(visits.sum(axis=1, keepdims=True)) / tries)
        bounds = np.where(visits, self._won[nodes] / tries + _EXPLORATION * bonus, np.inf)
        bounds[~masks] = -np.inf
        return self._any_of(bounds == bounds.max(axis=1, keepdims=True))

    def _follow(self, nodes: Ints, actions: Ints, after: Codes) -> tuple[Ints, Bools]:
        """The child for each state that an action led to, and whether it was there already."""
        children, roots = self._children, len(self._roots)
        first_new = roots + len(children)
        edges = zip(nodes.tolist(), actions.tolist(), self._engine.keys(after), strict=True)
        found = np.array([children.setdefault(edge, roots + len(children)) for edge in edges])
        return found, found < first_new

    def _play_at_random(self, codes: Codes) -> Floats:
        batch = Batch(self._engine, len(codes), self._rng, move_limit(self._engine.game), codes)
        play_out(batch, lambda rows: self._any_of(batch.masks[rows]))
        return batch.scaled_outcomes(np.arange(len(batch)))

    def _any_of(self, allowed: Bools) -> Ints:
        return sample(allowed.astype(np.float64), self._rng)

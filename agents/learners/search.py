"""Fitted value iteration on searched targets, after Tesauro's afterstates and Veness's TreeStrap.

From a position just after a move, the search lists what chance and the next mover may do, and goes
on for as long as lines merge. The network is fitted to the values that it backs up, which have none
of the noise of played games. Play then goes on from one of the search's leaves.
"""

from typing import NamedTuple, Self

import numpy as np
import torch
from torch import nn

from ludometer.agents.learners.arena import Arena
from ludometer.agents.learners.base import OPTIMIZERS, GradientLearner, anneal
from ludometer.agents.learners.replay import Replay
from ludometer.agents.learners.settings import SearchSettings
from ludometer.agents.policies.devices import upload
from ludometer.agents.policies.evaluation_function import EvaluationFunction
from ludometer.agents.policies.network import ActionSelection, view
from ludometer.agents.search.graph import LONGEST_WALK, FixedPlay, Graph, roots_at_once
from ludometer.agents.search.networks import best_first
from ludometer.agents.search.traits import traits_of
from ludometer.game import CHANCE, OVER
from ludometer.policy import positions
from ludometer.scale import scale_of
from ludometer.support.arrays import Codes, Floats, Ints, Observations, Snapshot, nest, part

# The network's unit, in standard deviations of random play's points.
_UNIT = 5
_NO_ROW = -1
# How often each searched position is learnt from, at least, and how many inside a search are kept.
_REUSE, _INNER_PER_ROOT = 2, 16
# The fewest games to search together. Slow rules leave time for several rounds after each pair.
_FEWEST_COMPILED, _FEWEST_LOOPED, _ROUNDS_IF_LOOPED = 8, 2, 4
# Nobody can lead a lone player astray, so after this share of a stage it needs no random starts.
_EXPLORING_ALONE = 0.25


class _Games(NamedTuple):
    """Each one's position, who moved into it, the network's value of it, and its last lesson."""

    codes: Codes
    last_movers: Ints
    values: Floats
    rows: Ints

    def followed_by(self, others: Self) -> Self:
        return type(self)(*map(np.concatenate, zip(self, others, strict=True)))

    def take(self, rows: slice) -> Self:
        return type(self)(
            self.codes[rows], self.last_movers[rows], self.values[rows], self.rows[rows]
        )


class SearchLearner(GradientLearner):
    """A step is a choice that the search weighs, so that steps cost alike in any game."""

    reading: ActionSelection = "afterstate"

    def __init__(self, arena: Arena, settings: SearchSettings) -> None:
        self._seating, self._settings = arena.seating, settings
        arena.seating.patience = LONGEST_WALK  # or a player who goes in circles holds up each deal
        self._engine = engine = arena.seating.engine
        self._traits = traits = traits_of(engine)
        self._players, in_points = len(engine.game.roles), scale_of(engine.game).in_points
        sizes, unit = [arena.input_size, *settings.hidden], _UNIT * traits.deviation or 1.0
        self._function = EvaluationFunction(sizes, in_points, centre=traits.mean, unit=unit)
        self._function.pass_through(traits.score)
        self.network = nn.Sequential(self._function).to(arena.device)
        optimizer = OPTIMIZERS[settings.optimizer](self.network.parameters())
        super().__init__(arena, self.network, optimizer, settings.lr)

        self._searcher = best_first(engine, [self.network] * self._players, settings.nodes)
        is_fixed = (arena.shares == 0) & ~np.isin(np.arange(self._players), arena.seating.players)
        self._fixed = FixedPlay(is_fixed, arena.seating.opponents) if is_fixed.any() else None
        views = self._players if traits.kind == "other" else 1
        self._roots = Replay(views, arena.input_size, self._players)
        self._inner = Replay(views, arena.input_size, self._players)
        self._games, self._at_once = self._dealt(engine.start(0)), _FEWEST_LOOPED
        self._owed = 0

    def learn(self, progress: float) -> dict[str, float]:
        settings, before = self._settings, self._roots.count
        epsilon = anneal(settings.epsilon, settings.epsilon_final, progress)
        td_lambda = anneal(settings.td_lambda, settings.td_lambda_final, progress)
        self._owed += self.arena.steps
        if self._owed <= 0:  # one search may take several iterations' steps
            return {}
        while self._owed > 0:
            self._owed -= self._search_and_play(self._next_games(progress), epsilon, td_lambda)

        count = max(_REUSE * (self._roots.count - before), settings.batch_size // 2)
        for _ in range(1 if self._engine.compiled else _ROUNDS_IF_LOOPED):
            diagnostics = self._fit(count, self.lr_at(progress))
        return diagnostics

    def _fit(self, count: int, lr: float) -> dict[str, float]:
        rng = self._seating.rng
        lessons = self._roots.sample(count, rng), self._inner.sample(count // 2, rng)
        seen, targets = upload(self.arena.device, *map(np.concatenate, zip(*lessons, strict=True)))
        self._function.shrink(1 - lr * self._settings.weight_decay)

        def loss_on(rows: torch.Tensor) -> torch.Tensor:
            return self._function.loss(seen[rows], targets[rows])

        return self._descend(loss_on, len(seen), self._settings.batch_size, lr)

    def _search_and_play(self, games: _Games, epsilon: float, td_lambda: float) -> int:
        """Search these games, and move them on. Returns the steps."""
        rng, settings = self._seating.rng, self._settings
        widest = self._searcher.widest if self._traits.merges else settings.draws
        graph = self._searcher.search(games.codes, widest=widest, rng=rng, fixed=self._fixed)
        nodes, roots = graph.nodes, graph.roots
        nodes["last_mover"][roots] = games.last_movers

        self._roots.correct(games.rows, graph.values[roots] - games.values, td_lambda)
        rows, moved = np.full(len(roots), _NO_ROW), np.flatnonzero(games.last_movers != CHANCE)
        rows[moved] = self._roots.add(*self._lessons(graph, moved), games.rows[moved])
        inner = np.flatnonzero((nodes["degree"] > 0) & (nodes["last_mover"] != CHANCE))
        inner = rng.permutation(inner[inner >= len(roots)])[: _INNER_PER_ROOT * len(roots)]
        self._inner.add(*self._lessons(graph, inner), np.full(len(inner), _NO_ROW))

        reached = graph.walk(roots, epsilon, rng)
        live = nodes["mover"][reached] != OVER
        at = reached[live]
        going_on = _Games(graph.codes[at], nodes["last_mover"][at], graph.values[at], rows[live])
        self._games = self._games.followed_by(going_on)

        steps, fewest = graph.steps, _FEWEST_COMPILED if self._engine.compiled else _FEWEST_LOOPED
        wanted = -(-self.arena.steps * len(roots) // steps)
        self._at_once = min(roots_at_once(graph), max(wanted, fewest), settings.envs)
        return steps

    def _next_games(self, progress: float) -> _Games:
        """Those that have waited longest."""
        seating, count = self._seating, self._at_once
        if (missing := count - len(self._games.rows)) > 0:
            seating.reset(rows := seating.rows[:missing])
            codes = positions(seating.batch.decisions(rows))[1]
            if self._players == 1 and progress > _EXPLORING_ALONE:
                codes = self._engine.start(missing)
            self._games = self._games.followed_by(self._dealt(codes))
        games, self._games = self._games.take(slice(count)), self._games.take(slice(count, None))
        return games

    def _dealt(self, codes: Codes) -> _Games:
        count = len(codes)
        unvalued = np.zeros((count, self._players))
        return _Games(codes, np.full(count, CHANCE), unvalued, np.full(count, _NO_ROW))

    def _lessons(self, graph: Graph, nodes: Ints) -> tuple[Observations, Ints, Floats]:
        """How each player whom `NetworkValues` asks sees these nodes, those players, and values."""
        players = graph.nodes["last_mover"][nodes, None].astype(np.int64)
        if self._traits.kind == "other":
            players = np.tile(np.arange(self._players), (len(nodes), 1))
        seen = view(self._engine, graph.codes[nodes.repeat(players.shape[1])], players.ravel())
        return seen.reshape(*players.shape, seen.shape[1]), players, graph.values[nodes]

    def state_dict(self) -> Snapshot:
        games = self._games._asdict()
        return (
            super().state_dict()
            | nest("codes", self._engine.pack(games.pop("codes")))
            | nest("games", games | {"counts": np.array([self._at_once, self._owed])})
            | nest("roots", self._roots.snapshot())
            | nest("inner", self._inner.snapshot())
        )

    def load_state_dict(self, state: Snapshot) -> None:
        super().load_state_dict(state)
        games = part("games", state)
        self._at_once, self._owed = games.pop("counts").tolist()
        codes = self._engine.unpack(part("codes", state))[: len(games["rows"])]
        self._games = _Games(codes, **games)
        self._roots.restore(part("roots", state))
        self._inner.restore(part("inner", state))

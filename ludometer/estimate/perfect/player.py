"""The best player: how far it searches, what it scores, and what it makes of positions."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np

from ludometer.agents.search.graph import LONGEST_WALK, Graph, in_chunks
from ludometer.agents.search.searcher import BestFirst
from ludometer.batch import Batch
from ludometer.engine import Engine
from ludometer.estimate.matches import Score, score_of
from ludometer.game import CHANCE, OVER
from ludometer.measure.intervals import Rate
from ludometer.measure.matches import GAMES_AT_ONCE, Playouts, play_batch
from ludometer.policy import Decisions, decisions_at_once
from ludometer.scale import Scale
from ludometer.support.arrays import Codes, Floats, Ints

_NODES = (1, 32, 128, 512, 2048, 8192)
_FIRST_DEAL = 8
# Chance that has more outcomes is drawn this often, to tell good luck from bad.
_DRAWS = 48


@dataclass
class Meter:
    """What some searches have cost, and whether each saw all there is to see."""

    steps: int = 0
    searches: int = 0
    finished: bool = True


@dataclass(frozen=True, eq=False)
class Metered(BestFirst):
    meter: Meter = field(default_factory=Meter)

    @classmethod
    def like(cls, searcher: BestFirst, nodes: int, meter: Meter | None = None) -> "Metered":
        engine, value, widest = searcher.engine, searcher.value, searcher.widest
        return cls(engine, value, nodes, searcher.merges, meter or Meter(), widest=widest)

    def search(self, roots: Codes, **options: Any) -> Graph:
        graph = super().search(roots, **options)
        self.meter.steps += graph.steps
        self.meter.searches += len(roots)
        self.meter.finished &= bool(graph.nodes["is_finished"][graph.roots].all())
        return graph


def affordable_nodes(searcher: BestFirst, steps_a_game: float, longest: int) -> int:
    """The most search that costs no more than this, or the least that sees every end."""
    chosen = _NODES[0]
    for nodes in _NODES:
        player, rng = Metered.like(searcher, nodes), np.random.default_rng(0)

        def is_too_dear(rows: Ints, meter: Meter = player.meter) -> Any:
            return np.full(len(rows), meter.steps > steps_a_game * _FIRST_DEAL)

        play_batch(Batch(player.engine, _FIRST_DEAL, rng, longest), player, rng, None, is_too_dear)
        if is_too_dear(np.zeros(1, np.int64))[0]:
            break
        chosen = nodes
        if player.meter.finished:
            break
    return chosen


@dataclass(frozen=True)
class Games:
    """Games of the player against itself, each player's luck in them, and the cost of its moves."""

    played: Playouts
    luck: Floats
    meter: Meter


def self_play(
    searcher: BestFirst, steps: float, games: int, longest: int, rng: np.random.Generator
) -> Games:
    """Up to so many games, in deals that grow for as long as the steps last."""
    player, judge = Metered.like(searcher, searcher.nodes), Metered.like(searcher, 0)
    deals, lucks, played, size = [], [], 0, _FIRST_DEAL
    while size > 0:
        batch = _JudgedBatch(judge, size, rng, longest)
        deals.append(play_batch(batch, player, rng))
        lucks.append(batch.luck)
        played += size
        affordable = int(played * steps / max(player.meter.steps + judge.meter.steps, 1))
        at_once = min(GAMES_AT_ONCE, decisions_at_once(player.engine.game), 4 * played)
        size = min(min(affordable, games) - played, at_once) * (affordable > 1.1 * played)
    return Games(Playouts.join(deals), np.concatenate(lucks), player.meter)


def scores_in(parts: list[Games], scale: Scale) -> list[Score]:
    """Each player's, with its luck taken out where that sharpens it."""
    played = Playouts.join([part.played for part in parts])
    scores, lucks = [], np.concatenate([part.luck for part in parts])
    for outcomes, luck in zip(played.outcomes.T, lucks.T, strict=True):
        figures = [Rate.counted(outcomes, scale).figure]
        if outcomes.std() and luck.std():
            figures.append(Rate.adjusted(outcomes - luck, scale).figure)
        sharpest = min(figures, key=lambda figure: figure.high - figure.low)
        scores.append(score_of(sharpest, outcomes, played))
    return scores


class _JudgedBatch(Batch):
    """Chance is played inside a search from where it begins.

    A player's luck is the value of where chance led, less the mean over all that it might have. So
    luck averages 0 however wrong the network is.
    """

    def __init__(self, judge: BestFirst, size: int, rng: np.random.Generator, longest: int) -> None:
        self._judge, self.luck = judge, np.zeros((size, len(judge.engine.game.roles)))
        super().__init__(judge.engine, size, rng, longest)

    def _settle(self, rows: Ints, codes: Codes) -> None:
        pending, codes = np.flatnonzero(self._engine.movers(codes) == CHANCE), codes.copy()
        widest = self._judge.widest if self._judge.merges else _DRAWS

        def search(chunk: slice) -> Graph:
            return self._judge.search(codes[pending[chunk]], widest=widest, rng=self._rng)

        for chunk, graph in in_chunks(len(pending), search):
            reached = graph.roots.copy()
            for _ in range(LONGEST_WALK):
                if not (moving := graph.nodes["mover"][reached] == CHANCE).any():
                    break
                reached[moving] = graph.follow(reached[moving], 0, self._rng)
            self.luck[rows[pending[chunk]]] += graph.values[reached] - graph.values[graph.roots]
            codes[pending[chunk]] = graph.codes[reached]
        super()._settle(rows, codes)


@dataclass(frozen=True, eq=False)
class SearchedValues:
    """A `ValueFunction`: what positions are worth by a player's search."""

    searcher: BestFirst

    @property
    def engine(self) -> Engine:
        return self.searcher.engine

    def values(self, codes: Codes) -> Floats:
        values, live = self.engine.outcomes(codes), self.engine.movers(codes) != OVER
        values[live] = self.searcher.values(codes[live])
        return values

    def action_values(self, decisions: Decisions) -> Floats:
        return self.searcher.action_values(decisions)

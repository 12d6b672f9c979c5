"""What the best player may still be losing, by three measures of a sample of its choices."""

from collections.abc import Sequence
from dataclasses import astuple, dataclass, replace
from math import sqrt

import numpy as np

from ludometer.agents.search.graph import Graph, LeafValues, best_of, in_chunks
from ludometer.agents.search.searcher import BestFirst
from ludometer.batch import Batch
from ludometer.estimate.perfect.player import Meter, Metered
from ludometer.measure.matches import play_batch
from ludometer.policy import Decisions, has_choice, positions
from ludometer.support.arrays import Bools, Codes, Floats, Ints

# The audit's search values this many times the player's positions, and these at least.
_DEEPER, _FEWEST_NODES = 8, 256
# A plan that pays only at the end must be begun at once, so a few first choices get more again.
_OPENINGS, _DEEPER_STILL = 4, 32
# The games that the choices come from take this share of the steps.
_PLAYING, _FIRST_DEAL, _MOST_GAMES = 0.25, 4, 512
_MOST_CHOICES = 20_000


@dataclass(frozen=True)
class Audit:
    """Each measure is a sum over one seat's choices in a game, on outcomes from 0 to 1.

    Where the deeper search saw the end of every line, its gain is the truth, and the others are 0.
    """

    # What its move loses, by a deeper search on the true state.
    search_gain: float
    # What one network's move loses, by the other's values.
    disagreement: float
    # The square of what one more move of search changes in the value of a leaf that it goes by.
    surprise: float
    # The choices in a game, those that were audited, and the share of those searched to the end.
    choices: float
    audited: int
    finished: float

    @property
    def value_error(self) -> float:
        """The usual size of one surprise."""
        return sqrt(self.surprise / self.choices) if self.choices else 0

    @classmethod
    def worst(cls, audits: Sequence["Audit"]) -> "Audit":
        """Of the seats that share a role, which need not face the same choices."""
        most = cls(*map(max, zip(*map(astuple, audits), strict=True)))
        return replace(most, finished=min(own.finished for own in audits))


def audit(
    searcher: BestFirst,
    networks: Sequence[LeafValues],
    seat: int,
    steps: float,
    longest: int,
    rng: np.random.Generator,
) -> Audit:
    """`networks` are the two whose mean the searcher goes by."""
    meter = Meter()
    player = Metered.like(searcher, searcher.nodes, meter)
    codes, actions, is_first, games = _choices(player, seat, _PLAYING * steps, longest, rng)
    if not len(codes):
        return Audit(0, 0, 0, choices=0, audited=0, finished=1)
    sample = rng.permutation(len(codes))[:_MOST_CHOICES]
    judged = _Judge(player, networks, 1, rng).measure(codes[sample], actions[sample], steps)
    firsts = rng.permutation(np.flatnonzero(is_first))[:_OPENINGS]
    openings = _Judge(player, networks, _DEEPER_STILL, rng).measure(codes[firsts], actions[firsts])
    choices = len(codes) / games
    opening_gain = openings[:, 0].mean() * is_first.sum() / games
    gain, disagreement, surprise, _ = (choices * judged.mean(axis=0)).tolist()
    gain = max(gain, float(opening_gain))
    # A small sample may have only endgames, but the first choices lead to all the rest.
    finished = 1 - float(judged[:, 3].mean() or np.append(judged[:, 3], openings[:, 3]).mean())
    return Audit(gain, disagreement, surprise, choices, len(judged), finished)


def _choices(
    player: Metered, seat: int, steps: float, longest: int, rng: np.random.Generator
) -> tuple[Codes, Ints, Bools, int]:
    """The seat's choices in some games, what it chose, which were its first, and those games."""
    engine, games, size = player.engine, 0, _FIRST_DEAL
    met = [(engine.start(0), np.empty(0, np.int64), np.empty(0, np.bool_))]
    is_new = np.empty(0, np.bool_)

    def watch(rows: Ints, decisions: Decisions, actions: Ints) -> None:
        own = (decisions.players == seat) & has_choice(decisions.masks)
        met.append((positions(decisions)[1][own], actions[own], is_new[rows[own]]))
        is_new[rows[own]] = False

    while size > 0:
        is_new = np.ones(size, np.bool_)
        play_batch(Batch(engine, size, rng, longest), player, rng, watch)
        games += size
        size = min(int(games * steps / max(player.meter.steps, 1)), _MOST_GAMES, 8 * games) - games
    codes, actions, firsts = map(np.concatenate, zip(*met, strict=True))
    return codes, actions, firsts, games


@dataclass(frozen=True)
class _Judge:
    player: Metered
    networks: Sequence[LeafValues]
    depth: int
    rng: np.random.Generator

    def measure(self, codes: Codes, actions: Ints, steps: float = np.inf) -> Floats:
        """A row for as many choices as the steps last: the three measures, and 1 if unfinished."""
        rows = []

        def judge(chunk: slice) -> Graph:
            roots, chosen = codes[chunk], actions[chunk]
            own = self.player.search(roots)
            nodes = max(_DEEPER * own.nodes["is_valued"].sum() // len(roots), _FEWEST_NODES)
            deep = self._searcher(self.depth * nodes).search(roots, rng=self.rng)
            values, is_open = deep.action_values(), ~deep.nodes["is_finished"][deep.roots]
            gains = values.max(axis=1) - values[deep.roots, chosen]
            surprise = self._surprise(own)  # before the leaves get other values
            doubts = self._disagreement(own), surprise, np.ones(len(roots))
            rows.append(np.column_stack([gains, *(is_open * doubt for doubt in doubts)]))
            return deep

        for _ in in_chunks(len(codes), judge):
            if self.player.meter.steps > steps:
                break
        return np.concatenate(rows)

    def _disagreement(self, graph: Graph) -> Floats:
        values = []
        for network in self.networks:
            graph.revalue(network)
            values.append(graph.action_values())
        losses = [
            judged.max(axis=1) - (best_of(chosen) * judged.clip(min=-1)).sum(axis=1)
            for chosen, judged in (values, values[::-1])
        ]
        mean: Floats = np.mean(losses, axis=0)
        return mean

    def _surprise(self, graph: Graph) -> Floats:
        """At a leaf that play leads to: the network is relied on nowhere else."""
        reached = graph.walk(graph.roots, 0, self.rng)
        errors, live = np.zeros(len(reached)), np.flatnonzero(graph.are_leaves(reached))
        if len(live):
            further = self._searcher(0).search(graph.codes[reached[live]], rng=self.rng)
            changes = further.values[further.roots] - graph.values[reached[live]]
            errors[live] = changes[further.roots, graph.nodes["mover"][live]]
        return errors**2

    def _searcher(self, nodes: int) -> Metered:
        return Metered.like(self.player, nodes, self.player.meter)

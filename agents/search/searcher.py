"""Expectimax over any estimate of what positions are worth: best first, or to a fixed depth."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from ludometer.agents.search.graph import WIDEST, Graph, LeafValues, best_of, in_chunks
from ludometer.engine import Engine
from ludometer.game import CHANCE
from ludometer.policy import Decisions, codes_in, require_perfect_information
from ludometer.support.arrays import Codes, Floats, Ints

# Each round opens this share of the leaves that a search has opened, and two more.
_GROWTH = 1 / 8
# A search draws the chance after each leaf once, or more often if that makes fewer draws than this.
_FEWEST_PROBES = 128
# Following merges stops at this many edges for a root. A turn of Yahtzee has 23,000.
_MOST_MERGED_EDGES = 2**17
# It pays if it weighs this many moves for each leaf that it leaves to the network.
_MOVES_PER_LEAF = 24


@dataclass(frozen=True, eq=False)
class Searcher(ABC):
    """Plays the move that its search finds best, uniformly over ties.

    `value` reads `engine`'s codes. The answer is a function of the position, so it can be evaluated
    exactly.
    """

    engine: Engine
    value: LeafValues

    def __post_init__(self) -> None:
        require_perfect_information(self.engine.game, "search")

    def __call__(self, decisions: Decisions) -> Floats:
        return best_of(self.action_values(decisions))

    def action_values(self, decisions: Decisions) -> Floats:
        """The mover's value of each action, decisions × actions; -inf where illegal."""
        codes = codes_in(self.engine, decisions)
        return self._answers(codes, Graph.action_values, decisions.masks.shape[1])

    def values(self, codes: Codes) -> Floats:
        """States × players, for unfinished states."""
        players = len(self.engine.game.roles)
        return self._answers(codes, lambda graph: graph.values[graph.roots], players)

    def _answers(self, codes: Codes, read: Callable[[Graph], Floats], width: int) -> Floats:
        """Equal states are searched once."""
        numbers = self.engine.numbers(codes)
        _, firsts, copies = np.unique(numbers, return_index=True, return_inverse=True)
        answers = np.empty((len(firsts), width))
        for rows, graph in in_chunks(len(firsts), lambda rows: self.search(codes[firsts[rows]])):
            answers[rows] = read(graph)
        return answers[copies]

    @abstractmethod
    def search(self, roots: Codes, **options: Any) -> Graph:
        """A `Graph` with these options, grown and backed up."""


@dataclass(frozen=True, eq=False)
class Lookahead(Searcher):
    """Searches `depth` further moves after each of its own."""

    depth: int

    def search(self, roots: Codes, **options: Any) -> Graph:
        graph = Graph(self.engine, roots, by_depth=True, **options)
        for _ in range(self.depth + 1):
            graph.open(graph.leaves())
        graph.back_up(self.value)
        return graph


@dataclass(frozen=True, eq=False)
class BestFirst(Searcher):
    """Opens the leaves that good play most likely reaches, until it has valued `nodes` positions.

    In a game that `merges`, it first searches on for as long as lines run together. `widest` is the
    graph's.
    """

    nodes: int
    merges: bool
    widest: int = field(default=WIDEST, kw_only=True)

    def search(self, roots: Codes, **options: Any) -> Graph:
        options.setdefault("widest", self.widest)
        graph = Graph(self.engine, roots, **options)
        graph.open(graph.roots)
        if self.merges:
            follow_merges(graph)
        graph.back_up(self.value)
        opened = np.zeros(len(roots), np.int64)
        while len(leaves := self._most_interesting(graph, opened)):
            opened += np.bincount(graph.nodes["search"][leaves], minlength=len(roots))
            graph.open(leaves)
            graph.back_up(self.value)
        return graph

    def _most_interesting(self, graph: Graph, opened: Ints) -> Ints:
        if not self.nodes:
            return opened[:0]
        searches, leaves = graph.nodes["search"], graph.leaves()
        valued = np.bincount(searches[graph.nodes["is_valued"]], minlength=len(opened))
        leaves = leaves[valued[searches[leaves]] < self.nodes]
        if not len(leaves):
            return opened[:0]
        interest = graph.interest()
        leaves = leaves[interest[leaves] > 0]
        leaves = leaves[np.lexsort((-interest[leaves], searches[leaves]))]
        own = searches[leaves]
        ranks = np.arange(len(leaves)) - np.searchsorted(own, own)
        chosen: Ints = leaves[ranks < 2 + _GROWTH * opened[own]]
        return chosen


def follow_merges(graph: Graph) -> bool:
    """Open every leaf whose chance leads where another's does. Returns whether that came to an end.

    In Yahtzee, whatever dice are kept lead to the same 252 throws, and each filled box to a score
    sheet of its own. So this searches to the end of the turn, with no word of what a turn is. A
    move that is made in several parts is followed to its last.
    """
    rng, seen = np.random.default_rng(0), 0
    sources = keys = np.empty(0, np.int64)
    while (room := _MOST_MERGED_EDGES * len(graph.roots) - len(graph.edges)) >= 0:
        new = (leaves := graph.leaves())[leaves >= seen]
        if len(again := new[graph.nodes["mover"][new] == graph.nodes["last_mover"][new]]):
            if graph.engine.masks(graph.codes[again]).sum() > room:
                break
            graph.open(again)
            continue
        new, seen = new[graph.nodes["mover"][new] == CHANCE], len(graph.nodes)
        searches = graph.nodes["search"][new]
        probed = new.repeat(-(-_FEWEST_PROBES // np.bincount(searches)[searches]))
        drawn = graph.engine.settle(graph.codes[probed], rng)
        sources = np.append(sources, probed)
        keys = np.append(keys, graph.keys(drawn, graph.nodes["search"][probed]))
        order = np.argsort(keys, kind="stable")
        meets = (np.diff(keys[order]) == 0) & (np.diff(sources[order]) != 0)
        met = np.concatenate([order[1:][meets], order[:-1][meets], graph.holds(keys).nonzero()[0]])
        if not len(met):
            return True
        graph.open(np.unique(sources[met]))
        waiting = graph.are_leaves(sources)
        sources, keys = sources[waiting], keys[waiting]
    return False


def merges(engine: Engine, positions: Codes, widest: int) -> bool:
    """Whether following merges from these positions ends soon, and sees much for few leaves."""
    moves = leaves = 0
    for row in range(len(positions)):
        graph = Graph(engine, positions[row : row + 1], widest=widest)
        graph.open(graph.roots)
        if not follow_merges(graph):
            return False
        moves += int(graph.nodes["degree"][graph.nodes["mover"] != CHANCE].sum())
        leaves += len(graph.leaves())
    # With no leaves it has searched the whole game, which is too much to do at every move.
    return 0 < _MOVES_PER_LEAF * leaves <= moves

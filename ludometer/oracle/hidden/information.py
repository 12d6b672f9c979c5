"""Information sets: the histories that a player cannot tell apart.

What a player knows is its own history: each observation and mask that it met on its turn, and each
action that it took. So its recall is perfect, whatever `observe` forgets.
"""

from hashlib import blake2b
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ludometer.envs.engines.compiled import compiler
from ludometer.envs.engines.graph import GraphEngine
from ludometer.envs.engines.tabulation import Graph
from ludometer.oracle.hidden.tree import HistoryEngine
from ludometer.support.arrays import Ints

_NUMBERS_AT_ONCE = 2**22

kernel = compiler()


class InformationSets(NamedTuple):
    """A *sequence* is an action at a set. The first few, one per player, stand for no action yet.

    Set `i` owns the sequences `starts[i]:starts[i + 1]`, by rising action. A player's sets lie
    together, and within them so do those that follow from one first decision, parents first.
    """

    owners: Ints
    # The owner's sequence that leads to each set.
    parents: Ints
    starts: Ints
    # One history in each set, and a number for what the owner sees there.
    examples: Ints
    looks: Ints
    # Each history's set, or -1 where no player moves.
    of_history: NDArray[np.int32]
    # Histories × players: each player's latest sequence.
    latest: NDArray[np.int32]


def information_sets(engine: HistoryEngine) -> InformationSets:
    """Sort a game's histories into information sets."""
    looks = _looks(engine.listed)[engine.nodes]
    return _sort(engine.graph, engine.graph.movers, looks, len(engine.game.roles))


def pooled(engine: HistoryEngine, sets: InformationSets, sides: Ints) -> InformationSets:
    """The sets of sides, each of which knows all that its players do. `sides` has each player's."""
    movers = engine.graph.movers
    movers = np.where(movers >= 0, sides[movers.clip(0)], movers).astype(movers.dtype)
    return _sort(engine.graph, movers, sets.of_history.astype(np.int64), int(sides.max()) + 1)


def _sort(tree: Graph, movers: NDArray[Any], looks: Ints, players: int) -> InformationSets:
    of_history, examples, roots = _group(tree.offsets, movers, looks, tree.moves, players)
    order = np.lexsort((roots, movers[examples]))
    examples = examples[order]
    of_history = np.append(np.argsort(order), -1).astype(np.int32)[of_history]
    starts = players + np.concatenate([[0], tree.degrees[examples].cumsum()])
    latest = _latest(tree.offsets, movers, tree.moves, of_history, starts, players)
    owners = movers[examples].astype(np.int64)
    parents = latest[examples, owners].astype(np.int64)
    return InformationSets(owners, parents, starts, examples, looks[examples], of_history, latest)


def _looks(engine: GraphEngine) -> Ints:
    """Per state, a number that is equal where the mover is told the same; else -1."""
    graph = engine.graph
    deciding = np.flatnonzero((graph.movers >= 0) & (graph.degrees > 0))
    looks = np.full(len(graph.movers), -1)
    numbers: dict[bytes, int] = {}
    width = engine.observation_size + engine.game.num_actions
    for nodes in np.array_split(deciding, 1 + len(deciding) * width // _NUMBERS_AT_ONCE):
        digests = (blake2b(row, digest_size=16).digest() for row in engine.knowledge(nodes))
        looks[nodes] = [numbers.setdefault(digest, len(numbers)) for digest in digests]
    return looks


@kernel
def _group(
    offsets: Ints, movers: NDArray[Any], looks: Ints, moves: NDArray[Any], players: int
) -> tuple[NDArray[np.int32], Ints, Ints]:
    """Each history's set; and for each set, a history in it and its owner's first set."""
    of_history = np.full(len(looks), -1, np.int32)
    examples, roots = np.empty(len(looks), np.int64), np.empty(len(looks), np.int64)
    # Each player's latest set and action. Before the first, a negative number of the player's own.
    sets, actions = (
        np.empty((len(looks), players), np.int32),
        np.zeros((len(looks), players), np.int32),
    )
    sets[0] = -1 - np.arange(players)
    found = {(np.int32(0), np.int32(0), np.int64(-1)): 0}
    for node in range(len(looks)):
        mover = movers[node]
        if looks[node] >= 0:
            key = (sets[node, mover], actions[node, mover], looks[node])
            if key not in found:
                fresh = found[key] = len(found) - 1
                examples[fresh], roots[fresh] = node, fresh if key[0] < 0 else roots[key[0]]
            of_history[node] = found[key]
        for edge in range(offsets[node], offsets[node + 1]):
            for player in range(players):
                own = player == mover
                sets[edge + 1, player] = of_history[node] if own else sets[node, player]
                actions[edge + 1, player] = moves[edge] if own else actions[node, player]
    return of_history, examples[: len(found) - 1].copy(), roots[: len(found) - 1].copy()


@kernel
def _latest(
    offsets: Ints,
    movers: NDArray[Any],
    moves: NDArray[Any],
    of_history: NDArray[np.int32],
    starts: Ints,
    players: int,
) -> NDArray[np.int32]:
    latest = np.empty((len(movers), players), np.int32)
    latest[0] = np.arange(players)
    for node in range(len(movers)):
        for edge in range(offsets[node], offsets[node + 1]):
            for player in range(players):
                latest[edge + 1, player] = latest[node, player]
            if of_history[node] >= 0:
                # By rank, since two states of one set may list their actions in different orders.
                sequence = starts[of_history[node]]
                for other in range(offsets[node], offsets[node + 1]):
                    sequence += moves[other] < moves[edge]
                latest[edge + 1, movers[node]] = sequence
    return latest

"""Listing every state of a game, once, as a graph."""

from array import array
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import psutil
from numpy.typing import NDArray

from ludometer.arrays import Floats, Ints
from ludometer.errors import NoOracleError, RulesError
from ludometer.game import CHANCE, OVER, Game, State, move_cap
from ludometer.terminal import progress

STATE_LIMIT = 6_000_000
_EDGES_PER_STATE = 16
_MEMORY_RESERVE = 500 * 2**20
_CHECK_EVERY = 1024


@dataclass(frozen=True, eq=False)
class Graph:
    """States as nodes, numbered breadth first from the start, and moves as edges.

    Node `n` owns the edges `offsets[n]:offsets[n + 1]`. Under `max_moves` a state has a node for
    each number of moves that reaches it, and a decision at the cap has no edges and scores 0.
    """

    states: list[State]
    movers: Ints
    outcomes: Floats
    offsets: Ints
    targets: NDArray[np.int32]
    moves: Ints
    # Per edge: a chance move's probability, or an action's under uniformly random play.
    weights: Floats

    @cached_property
    def degrees(self) -> Ints:
        """Each node's number of edges."""
        return np.diff(self.offsets)


def tabulate(game: Game, limit: int = STATE_LIMIT) -> Graph:
    """Walk the whole game. Raises `NoOracleError` as soon as it proves to be past `limit`."""
    if not hasattr(game, "chances") and hasattr(game, "draw"):
        raise NoOracleError("this game draws its chance moves rather than listing them.")
    cap = move_cap(game)
    states, depths = [game.start()], array("q", [0])
    nodes = {(states[0], 0) if cap else states[0]: 0}
    movers, offsets = array("q"), array("q", [0])
    targets, moves, weights = array("i"), array("q"), array("d")

    with progress("Listing states (share of the limit)", limit) as advance:
        counted = 0
        for node, state in enumerate(states):  # grows as the loop runs
            mover = game.mover(state)
            if mover == CHANCE or (mover != OVER and depths[node] != cap):
                depth = depths[node] + (mover != CHANCE)
                for move, weight in _weighted_moves(game, state, mover):
                    after = game.step(state, move)
                    target = nodes.setdefault((after, depth) if cap else after, len(states))
                    if target == len(states):
                        states.append(after)
                        depths.append(depth)
                    targets.append(target)
                    moves.append(move)
                    weights.append(weight)
            movers.append(mover)
            offsets.append(len(targets))
            if len(states) > limit or node % _CHECK_EVERY == 0:
                _require_room(len(states), len(targets), limit)
                advance(len(states) - counted)
                counted = len(states)

    outcomes = np.zeros((len(states), len(game.roles)))
    for node in np.flatnonzero(np.asarray(movers) == OVER):
        outcomes[node] = game.outcome(states[node])
    edges = (np.asarray(column) for column in (offsets, targets, moves, weights))
    return Graph(states, np.asarray(movers), outcomes, *edges)


def _weighted_moves(game: Game, state: State, mover: int) -> list[tuple[int, float]]:
    if mover == CHANCE:
        chances = [(move, chance) for move, chance in game.chances(state) if chance > 0]
        if not abs((total := sum([chance for _, chance in chances])) - 1) <= 1e-9:
            raise RulesError(f"the chances in state {state!r} sum to {total}, not 1.")
        return chances
    actions = game.actions(state)
    distinct = len(set(actions)) == len(actions) > 0
    if not (distinct and min(actions) >= 0 and max(actions) < game.num_actions):
        raise RulesError(
            f"state {state!r} has the actions {list(actions)}. A mover needs at least one, "
            f"each listed once and from 0 to {game.num_actions - 1}."
        )
    return [(action, 1 / len(actions)) for action in actions]


def _require_room(states: int, edges: int, limit: int) -> None:
    if states > limit:
        raise NoOracleError(f"this game has more than {limit:,} states, the solver's limit.")
    if edges > (most := limit * _EDGES_PER_STATE):
        raise NoOracleError(f"this game has more than {most:,} moves, the solver's limit.")
    if psutil.virtual_memory().available < _MEMORY_RESERVE:
        raise NoOracleError(
            f"memory is nearly full after listing {states:,} of this game's states."
        )

"""Noticing that policies will go round in circles for ever, as untrained networks often do."""

import numpy as np

from ludometer.engine import Engine
from ludometer.envs.engines.graph import GraphEngine
from ludometer.game import horizon_of
from ludometer.policy import Decisions, Policy, codes_in, decisions_at, probabilities, samples
from ludometer.support.arrays import Ints
from ludometer.support.errors import InputError

# A policy may draw its moves without declaring it, so a circle is confirmed by this many answers.
_ANSWERS_TO_CONFIRM = 20_000


def never_end(engine: Engine, decisions: Decisions, policy: Policy, depth: int) -> bool:
    """Whether none of these games can end under the policy, as far as `depth` moves ahead show.

    Only a game whose states are listed can tell. It needs no oracle, which a game that rewards
    stalling does not have.
    """
    if not isinstance(engine, GraphEngine) or samples(policy) or horizon_of(engine.game):
        return False
    try:
        return _is_trapped(engine, np.unique(codes_in(engine, decisions)), policy, depth)
    except InputError:  # The policy answers only within its own games, as one with a memory does.
        return False


def _is_trapped(engine: GraphEngine, nodes: Ints, policy: Policy, depth: int) -> bool:
    reached = frontier = nodes
    for _ in range(depth):
        if not engine.graph.degrees[frontier].all():
            return False
        frontier = np.setdiff1d(_successors(engine, frontier, policy), reached)
        if not len(frontier):
            again = reached.repeat(-(-_ANSWERS_TO_CONFIRM // len(reached)))
            return bool(np.isin(_successors(engine, again, policy), reached).all())
        reached = np.concatenate([reached, frontier])
    return False


def _successors(engine: GraphEngine, nodes: Ints, policy: Policy) -> Ints:
    """Wherever one move may lead from these nodes."""
    degrees = engine.graph.degrees
    choosing = (engine.movers(nodes) >= 0) & (degrees[nodes] > 1)
    choices, others = nodes[choosing], nodes[~choosing]
    after = engine.branch(others, degrees[others])[2]
    if not len(choices):
        return after
    rows, actions = probabilities(policy, decisions_at(engine, choices)).nonzero()
    return np.concatenate([after, engine.step(choices[rows], actions)])

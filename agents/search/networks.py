"""Searching with a trained network."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
from scipy.special import expit
from torch import nn

from ludometer.agents.policies.evaluation_function import EvaluationFunction
from ludometer.agents.policies.network import NetworkPolicy, forward, view
from ludometer.agents.search.searcher import BestFirst, Lookahead
from ludometer.agents.search.traits import traits_of
from ludometer.engine import Engine
from ludometer.game import Game
from ludometer.policy import Combined, Decisions, Policy, combine, positions
from ludometer.support.arrays import Codes, Floats, Ints
from ludometer.support.errors import InputError

_MOST_NODES = 1_000_000


@dataclass(frozen=True, eq=False)
class NetworkValues:
    """`LeafValues` from each player's network, which sees the position as that player does.

    Where all share one network and one result tells the others, only the last mover is asked.
    """

    engine: Engine
    networks: Sequence[nn.Module]

    def __call__(self, codes: Codes, last_movers: Ints) -> Floats:
        traits, players = traits_of(self.engine), np.arange(len(self.networks))
        if traits.kind == "other" or len(set(self.networks)) > 1:
            views = (
                self._ask(own, codes, np.full(len(codes), p)) for p, own in enumerate(self.networks)
            )
            return np.column_stack([*views])
        own = self._ask(self.networks[0], codes, last_movers)[:, None]
        others = own if traits.kind == "team" else 2 * traits.mean - own
        return np.where(players == last_movers[:, None], own, others)

    def _ask(self, network: nn.Module, codes: Codes, players: Ints) -> Floats:
        logits = forward(network, view(self.engine, codes, players))[:, 0]
        values: Floats = expit(logits.astype(np.float64))
        return values


def best_first(engine: Engine, networks: Sequence[nn.Module], nodes: int) -> BestFirst:
    """`networks` has each player's."""
    traits, values = traits_of(engine), NetworkValues(engine, networks)
    return BestFirst(engine, values, nodes, traits.merges, widest=traits.widest)


def at_a_glance(engine: Engine, networks: Sequence[nn.Module]) -> BestFirst:
    """The bare networks as a searcher, which values each move and no more."""
    return replace(best_first(engine, networks, nodes=0), merges=False)


def with_search(game: Game, trained: Policy, nodes: int) -> Policy:
    """A trained policy that searches best first, on whichever engine deals its games."""
    if not 1 <= nodes <= _MOST_NODES:
        raise InputError(f"searchN needs from 0 to {_MOST_NODES:,} nodes, as in RUN:search100.")
    return _searching(_search, afterstate_networks(game, trained), nodes)


def with_lookahead(game: Game, trained: Policy, depth: int) -> Policy:
    """A trained policy that searches `depth` further moves, likewise."""
    return _searching(_look_ahead, afterstate_networks(game, trained), depth)


def _searching(search: Callable[..., Floats], networks: Sequence[nn.Module], size: int) -> Policy:
    """Networks of different stages disagree, so one player's values never come from two of them.

    TD's know only their own player's result. Those of `agent=search` know everyone's.
    """
    if not all(isinstance(next(own.children(), None), EvaluationFunction) for own in networks):
        return partial(search, networks, size)
    searchers = {own: partial(search, [own] * len(networks), size) for own in networks}
    return combine([searchers[own] for own in networks])


def _search(networks: Sequence[nn.Module], nodes: int, decisions: Decisions) -> Floats:
    return best_first(positions(decisions)[0], networks, nodes)(decisions)


def _look_ahead(networks: Sequence[nn.Module], depth: int, decisions: Decisions) -> Floats:
    engine, _ = positions(decisions)
    return Lookahead(engine, NetworkValues(engine, networks), depth)(decisions)


def afterstate_networks(game: Game, trained: Policy) -> list[nn.Module]:
    """Each player's network, which must value positions."""
    lineup = trained.lineup if isinstance(trained, Combined) else [trained] * len(game.roles)
    own = [p.network for p in lineup if isinstance(p, NetworkPolicy) and p.reading == "afterstate"]
    if len(own) < len(lineup):
        raise InputError(
            "search needs a network that values positions, and this run's scores actions. Train "
            "with agent=search or agent=td, or search without a network, as in mcts:100."
        )
    return own

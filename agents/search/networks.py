"""Searching with a trained network."""

from functools import partial

import numpy as np
from scipy.special import expit

from ludometer.agents.policies.network import NetworkPolicy, forward, view
from ludometer.agents.search.lookahead import LeafValues, Lookahead
from ludometer.engine import Engine
from ludometer.game import Game
from ludometer.policy import Combined, Decisions, Policy, positions
from ludometer.support.arrays import Codes, Floats, Ints
from ludometer.support.errors import InputError


def state_values(engine: Engine, trained: Policy) -> LeafValues:
    """What a trained policy expects each player to score, from a position just after a move.

    Each player's value comes from its own network, which sees the position as that player does.
    """
    networks = _afterstate_networks(engine.game, trained)

    def value(codes: Codes, players: Ints) -> Floats:
        logits = np.empty(len(codes))
        for player in np.unique(players):
            rows = players == player
            seen = view(engine, codes[rows], players[rows])
            logits[rows] = forward(networks[player].network, seen)[:, 0]
        values: Floats = expit(logits)
        return values

    return value


def with_lookahead(game: Game, trained: Policy, depth: int) -> Policy:
    """A trained policy that searches `depth` further moves, on whichever engine deals its games."""
    _afterstate_networks(game, trained)
    return partial(_search, trained, depth)


def _search(trained: Policy, depth: int, decisions: Decisions) -> Floats:
    engine, _ = positions(decisions)
    return Lookahead(engine, state_values(engine, trained), depth)(decisions)


def _afterstate_networks(game: Game, trained: Policy) -> list[NetworkPolicy]:
    lineup = trained.lineup if isinstance(trained, Combined) else [trained] * len(game.roles)
    networks = [p for p in lineup if isinstance(p, NetworkPolicy) and p.reading == "afterstate"]
    if len(networks) < len(lineup):
        raise InputError(
            "lookahead needs a network that values positions, and this run's scores actions. "
            "Train with agent=td, or search without a network, as in mcts:100."
        )
    return networks

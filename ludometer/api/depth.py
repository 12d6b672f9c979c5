"""Who stands on the ladder of `analyse`. Each is made from a POLICY, so that `play` can seat it."""

from collections.abc import Mapping, Sequence

import numpy as np

from ludometer.agents.policies.ladder import DILUTIONS, thinkers
from ludometer.agents.policies.players import as_policy, name_of
from ludometer.batch import move_limit
from ludometer.envs.prepared import PreparedGame
from ludometer.measure.depth import Entrant, Field
from ludometer.measure.play_statistics.watching import Table
from ludometer.oracle.base import Oracle
from ludometer.policy import Player, Policy, with_noise

# How many positions a network asks about for each legal action of each choice that it weighs.
_NETWORKS_LOOKUPS = 2
# A function in plain Python takes about as long as so many.
_BOTS_LOOKUPS, _TRIAL_GAMES = 5, 4


def own_entrants(prepared: PreparedGame, players: Mapping[str, Player]) -> list[Entrant]:
    """A designer's players, each tried in a few games, so that a bug shows before the long work."""
    entrants = [
        Entrant(name_of(player), name, "own", as_policy(prepared, player), lookups=_BOTS_LOOKUPS)
        for name, player in players.items()
    ]
    for entrant in entrants:
        table = Table(prepared.engine, move_limit(prepared.game), np.random.default_rng(0))
        table.watch(entrant.policy, _TRIAL_GAMES)
    return entrants


def solved_top(oracle: Oracle, perfect: bool) -> list[Entrant]:
    label = "Perfect play" if perfect else "The best play found"
    return [Entrant("oracle", label, "best", oracle, lookups=1, most_games=oracle.affordable_games)]


def estimated_top(quick: Policy, best: Policy, search_steps: float) -> list[Entrant]:
    """`RUN` stands for the analysis's own folder, which may be moved."""
    if best is quick:
        return [Entrant("RUN", "The best play found", "best", best, lookups=_NETWORKS_LOOKUPS)]
    return [
        Entrant("RUN:search0", "Trained, at a glance", "thinker", quick, lookups=_NETWORKS_LOOKUPS),
        Entrant(
            "RUN", "The best play found", "best", best, lookups=_NETWORKS_LOOKUPS * search_steps
        ),
    ]


def field(prepared: PreparedGame, top: Sequence[Entrant], own: Sequence[Entrant]) -> Field:
    searchers = [
        Entrant(name, label, "thinker", as_policy(prepared, name), playouts, per_action)
        for name, label, playouts, per_action in thinkers(prepared.game)
    ]
    quick = top[0]
    diluted = [
        Entrant(
            f"{quick.name}@{accuracy}",
            label,
            "diluted",
            with_noise(quick.policy, 1 - accuracy),
            lookups=quick.lookups,
            most_games=quick.most_games,
        )
        for accuracy, label in DILUTIONS.items()
    ]
    return Field(searchers, diluted, top, own)

"""Turning what users give as opponents into a policy for each player."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, TypeAlias

import ludometer
from ludometer.errors import InputError, unknown
from ludometer.game import Game, role_names
from ludometer.policy import Policy, random_policy

if TYPE_CHECKING:
    from stable_baselines3.common.base_class import BaseAlgorithm

Player: TypeAlias = "Policy | str | BaseAlgorithm"
Players: TypeAlias = "Player | Mapping[str, Player]"


def lineup_of(game: Game, players: Players, *, taken: int | None = None) -> list[Policy]:
    """A policy per player. A mapping need not cover the player whose place is `taken`."""
    if not isinstance(players, Mapping):
        return [_as_policy(game, players)] * len(game.roles)
    for role in players:
        if role not in game.roles:
            raise unknown("role", role, role_names(game))
    for player, role in enumerate(game.roles):
        if role not in players and player != taken:
            raise InputError(f"no policy is given for the role {role!r}.")
    policies = {role: _as_policy(game, policy) for role, policy in players.items()}
    return [policies.get(role, random_policy) for role in game.roles]


def _as_policy(game: Game, policy: Player) -> Policy:
    # Through the lazy public name: policies are loaded by a higher layer than this one.
    return policy if callable(policy) else ludometer.load_policy(game, policy)

"""Turning what users give as opponents into a policy for each player."""

from collections.abc import Mapping
from os import PathLike
from typing import TYPE_CHECKING, TypeAlias

import ludometer
from ludometer.envs.prepared import PreparedGame
from ludometer.game import role_names
from ludometer.policy import Policy, bare, random_policy
from ludometer.support.errors import InputError, unknown

if TYPE_CHECKING:
    from stable_baselines3.common.base_class import BaseAlgorithm

Player: TypeAlias = "Policy | str | PathLike[str] | BaseAlgorithm"
Players: TypeAlias = "Player | Mapping[str, Player]"


def lineup_of(
    prepared: PreparedGame, players: Players, *, taken: int | None = None
) -> list[Policy]:
    """A policy per player. A mapping need not cover the player whose place is `taken`."""
    game = prepared.game
    if not isinstance(players, Mapping):
        return [as_policy(prepared, players)] * len(game.roles)
    for role in players:
        if role not in game.roles:
            raise unknown("role", role, role_names(game))
    for player, role in enumerate(game.roles):
        if role not in players and player != taken:
            raise InputError(f"no policy is given for the role {role!r}.")
    policies = {role: as_policy(prepared, policy) for role, policy in players.items()}
    return [policies.get(role, random_policy) for role in game.roles]


def as_policy(prepared: PreparedGame, player: Player) -> Policy:
    """Through the lazy public name, since a higher layer than this one knows the players."""
    return bare(ludometer.load_policy(prepared, player))

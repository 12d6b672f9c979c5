"""Saving and loading a trained policy for every role of a game."""

from collections.abc import Mapping
from dataclasses import asdict
from pathlib import Path
from typing import Any, get_args

from ludometer.agents.array_files import read_arrays, write_arrays
from ludometer.agents.network import NetworkPolicy, Reading, input_size, layer_sizes, weights_of
from ludometer.arrays import Snapshot, nest, part
from ludometer.envs.engines import engine_of
from ludometer.envs.registry import Identity, identify
from ludometer.errors import InputError
from ludometer.game import Game
from ludometer.policy import Policy, combine
from ludometer.terminal import notify

POLICY_FORMAT = 1


def save_policies(path: Path, game: Game, policies: Mapping[str, NetworkPolicy]) -> None:
    """Write each role's network. Roles that share one share its copy in the file."""
    distinct = list(dict.fromkeys(policies.values()))
    header = {
        "format": POLICY_FORMAT,
        "game": asdict(identify(game)),
        "readings": [policy.reading for policy in distinct],
        "roles": {role: distinct.index(policy) for role, policy in policies.items()},
    }
    arrays: Snapshot = {}
    for index, policy in enumerate(distinct):
        arrays |= nest(str(index), weights_of(policy.network))
    write_arrays(path, header, arrays)


def load_policies(path: Path, game: Game, device: str) -> Policy:
    """One policy that plays each role with that role's network."""
    header, arrays = read_arrays(path, POLICY_FORMAT)
    try:
        _require_same_game(path, Identity(**header["game"]), identify(game))
        networks = [
            _network(game, part(str(index), arrays), reading, device)
            for index, reading in enumerate(header["readings"])
        ]
        return combine([networks[header["roles"][role]] for role in game.roles])
    except (LookupError, TypeError) as error:
        raise InputError(f"{path} does not hold networks that fit {identify(game)}.") from error


def _require_same_game(path: Path, saved: Identity, wanted: Identity) -> None:
    if _rules_of(saved) != _rules_of(wanted):
        raise InputError(
            f"{path} was trained for {saved}, not for {wanted}. Give that game and its settings."
        )
    if saved.layout_version != wanted.layout_version:
        raise InputError(
            f"{path} reads version {saved.layout_version} of {saved.name}'s observations and "
            f"actions, and this game has version {wanted.layout_version}."
        )
    if saved.rules_version != wanted.rules_version:
        notify(f"Warning: the game's rules have been edited since {path} was trained.")


def _rules_of(identity: Identity) -> tuple[str, dict[str, Any]]:
    """A user's game is the same wherever its file lies, so only its class's name counts."""
    settings = dict(identity.settings)
    if "path" in settings:
        settings["path"] = str(settings["path"]).rpartition(":")[2]
    return identity.name, settings


def _network(game: Game, weights: Snapshot, reading: Reading, device: str) -> NetworkPolicy:
    sizes = layer_sizes(weights)
    outputs = 1 if reading == "afterstate" else game.num_actions
    fits = (sizes[0], sizes[-1]) == (input_size(engine_of(game)), outputs)
    if not (fits and reading in get_args(Reading)):
        raise LookupError(f"no {reading} network of sizes {sizes} can play this game")
    return NetworkPolicy.from_weights(game, weights, reading, device)

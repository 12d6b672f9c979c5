"""Saving and loading a trained policy for every role of a game."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any, NamedTuple, get_args

import numpy as np
from numpy.typing import ArrayLike
from torch import nn

from ludometer.agents.learners.custom import make_learner, untrained_network
from ludometer.agents.policies.devices import placed
from ludometer.agents.policies.layers import Layer, build_layers, describe_layers
from ludometer.agents.policies.network import (
    ActionSelection,
    NetworkPolicy,
    forward,
    input_size,
    set_weights,
    weights_of,
)
from ludometer.envs.prepared import PreparedGame, prepare
from ludometer.envs.registry import Identity, is_fixed, make_game
from ludometer.policy import Decisions, Policy, combine, decisions_in, on_forced, samples
from ludometer.storage.array_files import read_arrays, write_arrays
from ludometer.storage.migrations import former_rules_digest, upgrade_game, upgrade_policy
from ludometer.support.arrays import Snapshot, nest, part
from ludometer.support.errors import InputError
from ludometer.support.terminal import notify
from ludometer.support.user_code import load_member

POLICY_FORMAT = 2


def write_policies(
    path: Path,
    prepared: PreparedGame,
    policies: Mapping[str, NetworkPolicy],
    agent: Mapping[str, Any] | None = None,
    search: int = 0,
) -> None:
    """Write each role's network. Roles that share one share its copy in the file.

    `agent` is the settings of the learner, which alone can rebuild a network of its own design.
    `search` is the nodes that the policy searches with, if any.
    """
    distinct = list(dict.fromkeys(policies.values()))
    layers = [describe_layers(policy.network) for policy in distinct]
    header = {
        "format": POLICY_FORMAT,
        "game": asdict(prepared.identity),
        "readings": [policy.reading for policy in distinct],
        "layers": layers,
        "roles": {role: distinct.index(policy) for role, policy in policies.items()},
        "agent": None if all(layers) else agent,
        "search": search,
    }
    arrays: Snapshot = {}
    for index, policy in enumerate(distinct):
        # A stack's layers may have names, and are stored by number.
        network = nn.Sequential(*policy.network) if layers[index] else policy.network  # type: ignore[misc]
        arrays |= nest(str(index), weights_of(network))
    write_arrays(path, header, arrays)


def search_in(path: Path) -> int:
    """The nodes that a file's networks are to search with, or 0."""
    nodes = read_arrays(path, POLICY_FORMAT)[0].get("search")
    return nodes if isinstance(nodes, int) else 0


def load_policies(path: Path, prepared: PreparedGame, device: str, learner: str | None) -> Policy:
    """One policy that plays each role with that role's network.

    A file never makes us run code: only `learner`, which the user typed, is loaded.
    """
    if trained_on := _in_stored_layout(path, prepared):
        return _InLayout(trained_on, load_policies(path, trained_on, device, learner))
    with _opened(path, prepared) as (header, arrays, seated):
        networks = []
        for index, reading in enumerate(header["readings"]):
            weights = part(str(index), arrays)
            if layers := header["layers"][index]:
                network: nn.Module = build_layers(layers, weights)
            else:
                network = _learners_network(path, prepared, header["agent"], learner)
                set_weights(network, weights)
            require_fit(prepared, network.eval(), reading)
            networks.append((network, reading))
        lineup = [networks[index] for index in seated]
    # Whatever fails from here on is no fault of the file's.
    policies = {own: NetworkPolicy(prepared.game, placed(own[0], device), own[1]) for own in lineup}
    return combine([policies[own] for own in lineup])


@dataclass(frozen=True, eq=False)
class _InLayout:
    """A policy that sees each decision as another layout of its game's observations shows it."""

    prepared: PreparedGame
    policy: Policy

    @property
    def samples(self) -> bool:
        return samples(self.policy)

    @property
    def on_forced(self) -> Callable[[Decisions], object] | None:
        show = on_forced(self.policy)
        return show and (lambda decisions: show(decisions_in(self.prepared.engine, decisions)))

    def __call__(self, decisions: Decisions) -> ArrayLike:
        return self.policy(decisions_in(self.prepared.engine, decisions))


def _in_stored_layout(path: Path, prepared: PreparedGame) -> PreparedGame | None:
    """The same game with other observations, if the file reads those and the game offers them."""
    with _explained(path, prepared):
        saved, wanted = Identity(**read_arrays(path, POLICY_FORMAT)[0]["game"]), prepared.identity
    is_setting = is_fixed(prepared.game) and "layout_version" in saved.settings | wanted.settings
    if is_setting and saved.layout_version != wanted.layout_version:
        _require_same_rules(path, saved, wanted)
        settings = upgrade_game(wanted.name, wanted.settings)
        settings["layout_version"] = saved.layout_version
        return prepare(make_game(wanted.name, **settings))
    return None


class StoredNetwork(NamedTuple):
    """`layers` is None for a network of its learner's own design."""

    weights: Snapshot
    layers: list[Layer] | None


def read_networks(path: Path, prepared: PreparedGame) -> dict[str, StoredNetwork]:
    """Each role's network, which is not built."""
    with _opened(path, prepared) as (header, arrays, seated):
        networks = {}
        for role, index in zip(prepared.game.roles, seated, strict=True):
            weights = part(str(index), arrays)
            networks[role] = StoredNetwork(weights, header["layers"][index])
        return networks


@contextmanager
def _opened(
    path: Path, prepared: PreparedGame
) -> Iterator[tuple[dict[str, Any], Snapshot, list[int]]]:
    """The header and arrays of a file for this game, and the number of each player's network."""
    header, arrays = read_arrays(path, POLICY_FORMAT)
    with _explained(path, prepared):
        saved = Identity(**header["game"])
        _require_same_game(path, saved, prepared)
        header = upgrade_policy(header, arrays)
        yield header, arrays, [header["roles"][role] for role in _seats(saved, prepared)]


@contextmanager
def _explained(path: Path, prepared: PreparedGame) -> Iterator[None]:
    try:
        yield
    except (LookupError, TypeError, RuntimeError) as error:
        raise InputError(f"{path} does not hold networks that fit {prepared.identity}.") from error


def require_fit(prepared: PreparedGame, network: nn.Module, reading: ActionSelection) -> None:
    """Raise `RuntimeError`, as torch itself does, if the network cannot play this game."""
    outputs = 1 if reading == "afterstate" else prepared.game.num_actions
    scores = forward(network, np.zeros((1, input_size(prepared.engine)), np.float32))
    if reading not in get_args(ActionSelection) or scores.shape != (1, outputs):
        raise RuntimeError(f"a {reading!r} network needs {outputs} outputs, not {scores.size}")


def _learners_network(
    path: Path, prepared: PreparedGame, agent: Mapping[str, Any], learner: str | None
) -> nn.Module:
    if learner is None:
        raise InputError(
            f"{path} holds a network of its learner's own design, and loading it runs that code. "
            f"If you trust the class, add it to the policy's name, as in "
            f"{path.parent}:{agent['path']}"
        )
    kind = load_member(learner, "the learner", "mine.py:Mine")
    return untrained_network(
        prepared.engine, lambda arena: make_learner(arena, kind, agent["args"])
    )


def _require_same_rules(path: Path, saved: Identity, wanted: Identity) -> None:
    if saved.rules != wanted.rules:
        raise InputError(
            f"{path} was trained for {saved}, not for {wanted}. Give that game and its settings."
        )


def _require_same_game(path: Path, saved: Identity, prepared: PreparedGame) -> None:
    wanted = prepared.identity
    _require_same_rules(path, saved, wanted)
    if saved.layout_version != wanted.layout_version:
        raise InputError(
            f"{path} reads version {saved.layout_version} of {saved.name}'s observations and "
            f"actions, and this game has version {wanted.layout_version}."
        )
    if saved.rules_version in (wanted.rules_version, former_rules_digest(prepared.game)):
        return
    if "rules_version" in wanted.settings:
        notify(
            f"Warning: {path} was trained under version {saved.rules_version} of the rules, "
            f"and plays under version {wanted.rules_version}."
        )
    else:
        notify(f"Warning: the rules have changed: they were edited after {path} was trained.")


def _seats(saved: Identity, prepared: PreparedGame) -> tuple[str, ...]:
    """Each player's role as the file names it, so that a network keeps the seat that it learnt."""
    alike = saved.settings.get("first_player") == prepared.identity.settings.get("first_player")
    return prepared.game.roles if alike else prepared.game.roles[::-1]

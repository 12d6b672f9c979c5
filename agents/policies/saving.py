"""`save_policy`: a network trained elsewhere, stored so that every command can play it."""

import os
from collections.abc import Mapping
from copy import deepcopy
from pathlib import Path
from typing import Any, get_args

import numpy as np
from stable_baselines3.common.base_class import BaseAlgorithm
from torch import nn

from ludometer.agents.policies.files import require_fit, write_policies
from ludometer.agents.policies.layers import describe_layers, fixed_linear
from ludometer.agents.policies.loaded import LoadedPolicy
from ludometer.agents.policies.network import ActionSelection, NetworkPolicy, input_size
from ludometer.agents.policies.players import as_policy
from ludometer.agents.sb3.models import model_network
from ludometer.envs.prepared import AnyGame, PreparedGame, prepare
from ludometer.game import player_of, role_names
from ludometer.policy import Combined
from ludometer.storage.documents import RESULT_FILE
from ludometer.storage.runs import POLICY_FILES, RUN_FILE
from ludometer.support.errors import InputError, unknown


def save_policy(
    game: AnyGame,
    policy: Any,
    folder: str | os.PathLike[str],
    *,
    reading: ActionSelection = "greedy",
) -> None:
    """Store a policy in a folder, whose path is then a POLICY.

    `policy` is a Stable-Baselines3 model, an `nn.Sequential` from observations to a score for each
    action, a trained policy, or a mapping from every role to those. `reading` says how the first
    two play: "greedy" takes the best legal score, and "softmax" samples.
    """
    prepared, path = prepare(game), Path(folder).expanduser()
    roles = role_names(prepared.game)
    if reading not in get_args(ActionSelection):
        raise unknown("reading", reading, ("greedy", "softmax"))
    if any((path / name).exists() for name in (RUN_FILE, RESULT_FILE)):
        raise InputError(f"{path} holds a run and its own policy. Save this one elsewhere.")
    by_role = policy if isinstance(policy, Mapping) else dict.fromkeys(roles, policy)
    if by_role.keys() != set(roles):
        raise InputError(f"give a policy for each role, and no other: {', '.join(roles)}.")
    networks = {role: _as_network(prepared, by_role[role], role, reading) for role in roles}
    write_policies(path / POLICY_FILES[None], prepared, networks)


def _as_network(
    prepared: PreparedGame, policy: Any, role: str, reading: ActionSelection
) -> NetworkPolicy:
    if isinstance(policy, str | os.PathLike | LoadedPolicy):
        policy = as_policy(prepared, policy)
    if isinstance(policy, Combined):
        policy = policy.lineup[player_of(prepared.game, role)]
    if isinstance(policy, NetworkPolicy):
        policy, reading = policy.network, policy.reading
    if isinstance(policy, BaseAlgorithm):
        policy = model_network(prepared, policy)
    if not (isinstance(policy, nn.Sequential) and describe_layers(policy) and policy.state_dict()):
        raise InputError(
            f"cannot store a {type(policy).__name__} as plain arrays. Give a Stable-Baselines3 "
            "model with an MlpPolicy, or an nn.Sequential of linear layers and common activations. "
            "A function needs no saving: name it as FILE.py:function."
        )
    # Layers with names cannot be inserted among.
    network = nn.Sequential(*deepcopy(policy)).cpu().eval()
    _ignore_role(network, prepared)
    try:
        require_fit(prepared, network, reading)
    except RuntimeError as error:
        raise InputError(f"this network does not fit {prepared.identity}: {error}.") from error
    return NetworkPolicy(prepared.game, network, reading)


def _ignore_role(network: nn.Sequential, prepared: PreparedGame) -> None:
    """Stored networks are also given the role. One that reads observations alone ignores it."""
    seen, given = prepared.engine.observation_size, input_size(prepared.engine)
    first = next((layer for layer in network if isinstance(layer, nn.Linear)), None)
    if not first or first.in_features != seen:
        return
    if first is network[0]:
        # With no further layer, a learner of the same shape can start from it.
        first.weight = nn.Parameter(nn.functional.pad(first.weight, (0, given - seen)))
        first.in_features = given
    else:
        network.insert(0, fixed_linear(np.eye(seen, given), np.zeros(seen)))

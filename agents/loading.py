"""Turning a POLICY string into a policy."""

import os
from pathlib import Path
from typing import TYPE_CHECKING

from ludometer.envs.registry import as_game, extension, identify, registration
from ludometer.errors import InputError
from ludometer.game import Game
from ludometer.oracle.solving import oracle_of
from ludometer.policy import Policy, random_policy, with_noise

if TYPE_CHECKING:
    from stable_baselines3.common.base_class import BaseAlgorithm

FINAL_FILE = "policy.safetensors"
SELFPLAY_FILE = "selfplay.safetensors"

_SELFPLAY_SUFFIX = ":selfplay"


def load_policy(
    game: Game | str,
    name: "str | os.PathLike[str] | BaseAlgorithm | Policy",
    *,
    device: str = "auto",
) -> Policy:
    """A policy for every role of a game.

    `name` is `random`, `oracle`, `oracle@0.9` (the oracle's move with that probability, else a
    random one), one of the game's scripted players, a run's folder, `FOLDER:selfplay`, or a
    Stable-Baselines3 model. A policy is returned as it is.
    """
    game = as_game(game)
    if callable(name):
        return name
    if not isinstance(name, str | os.PathLike):
        from ludometer.agents.external import model_policy  # imports torch

        return model_policy(game, name)
    name = os.fspath(name)
    if name == "random":
        return random_policy
    if name == "oracle":
        return oracle_of(game)
    if name.startswith("oracle@"):
        noise = 1 - _probability(name)
        return with_noise(oracle_of(game), noise)

    folder = Path(name.removesuffix(_SELFPLAY_SUFFIX)).expanduser()
    file = folder / (SELFPLAY_FILE if name.endswith(_SELFPLAY_SUFFIX) else FINAL_FILE)
    # A bare name means the scripted player, even if a folder has that name too.
    scripted = None if os.sep in name else extension(game, "scripted")
    policy: Policy | None = scripted(game, name) if scripted else None
    return policy or _trained(game, name, file, device)


def _probability(name: str) -> float:
    try:
        probability = float(name.removeprefix("oracle@"))
    except ValueError:
        probability = -1
    if not 0 <= probability <= 1:
        raise InputError(f"{name!r} needs a probability from 0 to 1, as in oracle@0.9.")
    return probability


def _trained(game: Game, name: str, file: Path, device: str) -> Policy:
    # os.path answers False, where pathlib raises, for a name too long to be a file's.
    if os.path.isfile(file):  # noqa: PTH113
        from ludometer.agents.policy_files import load_policies  # imports torch

        return load_policies(file, game, device)
    if name and os.path.isdir(file.parent):  # noqa: PTH112
        holder = "self-play" if file.name == SELFPLAY_FILE else "a finished `train` run"
        raise InputError(f"{file.parent} has no {file.name}, which only {holder} leaves.")
    names = ["random", "oracle", "oracle@0.9", *registration(game).examples]
    raise InputError(
        f"unknown policy {name!r} for {identify(game).name}. Give a run's folder, or a name "
        f"such as: {', '.join(names)}."
    )

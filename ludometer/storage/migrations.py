"""Every reader of an older format. The rest of the code knows only today's.

Releases are named by commit: 2210310 was the first, and 45dd1de the second.
"""

import hashlib
import json
import re
import sys
from collections.abc import Mapping
from pathlib import Path
from types import CodeType, FunctionType
from typing import Any

import numpy as np

from ludometer.support.arrays import Snapshot, nest, part

Document = dict[str, Any]

_NO_MAGNET = {"magnet": None, "magnet_span": 0.2}
_OWN_CRITIC = {"critic": "own", "draws": 1, "parts": 1, "bfloat16": False}
# For each setting that a stored run may lack, the value that does what that run did.
# A row is (command, section, the section's `name` if that matters, settings).
ADDED_SETTINGS: tuple[tuple[str, str | None, str | None, Document], ...] = (
    ("solve", None, None, {"effort": 1.0}),
    ("train", None, None, {"start_from": None, "snapshots": False, "logger": None}),
    ("analyse", None, None, {"players": []}),
    ("train", "protocol", None, {"response_scale": 1.0, "keep_selfplay": False}),
    ("train", "curve", None, {"plot": True}),
    ("train", "agent", "dqn", {"optimizer": "adam"}),
    ("train", "agent", "td", {"optimizer": "adam", "bfloat16": False}),
    ("train", "agent", "ppo", {"optimizer": "adam", **_NO_MAGNET, **_OWN_CRITIC}),
)
# What a game's record means by a setting that it leaves out.
_IMPLIED_BY_GAME = {"openspiel": {"first_player": 0, "returns": "unless_duel", "layout_version": 1}}
# The version of the rules that is played in place of a deleted one, by (game, deleted version).
_REPLACED_RULES = {("bang", "1"): 2}

_RENAMED_SINCE_CHECKPOINT_1 = {
    r"^current/learner/(games/|first_deal)": r"current/arena/\1",
    r"^(finished/\d+)/weights/": r"\1/module/",
    r"^(finished/\d+)/policy/": r"\1/network/",
}


def upgrade_config(command: str, stored: Mapping[str, Any]) -> Document:
    """A stored run's config, as a run that did the same would record it today."""
    config = {key: dict(v) if isinstance(v, dict) else v for key, v in stored.items()}
    for of_command, key, name, added in ADDED_SETTINGS:
        section: Any = config.get(key) if key else config
        is_there = of_command == command and isinstance(section, dict)
        if is_there and name in (None, section.get("name")):
            section |= added | section
    if isinstance(agent := config.get("agent"), dict) and agent.get("name") == "ppo":
        # Keys that did nothing were once accepted with any value.
        if agent.get("whole_games") is False or agent.get("magnet") is None:
            agent |= _NO_MAGNET
        if agent.get("critic") == "own":
            agent |= _OWN_CRITIC
    return config


def under_todays_rules(config: Document) -> Document:
    """The config that carries on a run whose version of the rules may have been deleted."""
    if isinstance(game := config.get("game"), dict):
        stored = str(game.get("name")), str(game.get("rules_version"))
        if version := _REPLACED_RULES.get(stored):
            return config | {"game": game | {"rules_version": version}}
    return config


def upgrade_game(name: str, recorded: Document) -> Document:
    """The settings that make the game that a run recorded, whatever the defaults are today."""
    return _IMPLIED_BY_GAME.get(name, {}) | recorded


def upgrade_run(record: Document, folder: Path) -> Document:
    """The `run.json` of a run that has stored its work. Format 1 has no checksums.

    Release 2210310 listed no files either, so its run takes what lies beside it for its own.
    """
    if isinstance(record.get("files"), list):
        return record
    return record | {"files": [path.name for path in folder.iterdir()]}


def upgrade_result(result: Document, folder: Path) -> Document:
    """A `result.json` or a `run.json`, with the keys that earlier releases left out."""
    if isinstance(config := result.get("config"), dict):
        result = result | {"config": upgrade_config(str(result.get("command")), config)}
    if result.get("command") == "train" and "kept_stage" not in result:
        # Only a run that keeps its self-play policy has a file for its responses.
        kept = "selfplay" if (folder / "response.safetensors").exists() else "response"
        result = result | {"kept_stage": kept}
    return result


def upgrade_policy(header: Document, arrays: Snapshot) -> Document:
    """A policy's header. Format 1 has no `layers`: they are linear, with ReLU between them."""
    if header["format"] > 1:
        return header
    networks = range(len(header["readings"]))
    return header | {"layers": [_relu_layers(part(str(index), arrays)) for index in networks]}


def _relu_layers(weights: Snapshot) -> list[Document]:
    layers: list[Document] = []
    for index in range(0, len(weights), 2):
        outputs, inputs = weights[f"{index}.weight"].shape
        layers.append({"kind": "Linear", "in_features": inputs, "out_features": outputs})
        layers.append({"kind": "ReLU", "inplace": True})
    return layers[:-1]


def upgrade_checkpoint(header: Document, arrays: Snapshot) -> Snapshot:
    """A training checkpoint's arrays."""
    if header["format"] > 1:
        return arrays
    for old, new in _RENAMED_SINCE_CHECKPOINT_1.items():
        arrays = {re.sub(old, new, name): array for name, array in arrays.items()}
    if not (state := part("current/learner", arrays)):
        return arrays
    # A learner's state was flat, and so had no layout. Only PPO recorded its first deal.
    layout = json.dumps({"dict": [[name, {"array": name}] for name in state]})
    lacking = {
        "learner/layout": np.frombuffer(layout.encode(), np.uint8),
        "arena/first_deal": np.array([len(arrays["current/arena/games/seats"])]),
    }
    return nest("current", lacking) | arrays


def former_digests(game: object, agent: Any = None) -> dict[str, object]:
    """How releases up to 45dd1de knew a user's game and learner, by a config's dotted key."""
    digests = {"game.rules_version": former_rules_digest(game)}
    if learner := getattr(agent, "learner", None):
        # A class with no file, as in a notebook, was known by its own code.
        digests["agent.version"] = _digest(_source(agent.path) or repr(_code_of(learner)).encode())
    return digests


def former_rules_digest(game: object) -> object:
    """The `rules_version` that releases up to 45dd1de stored: for a user's game, of one file."""
    members = getattr(game, "__dict__", {})
    if known := members.get("_source_digest") or getattr(game, "rules_version", None):
        return known
    data = {name: value for name, value in members.items() if name[0] != "_"}
    try:
        text = json.dumps(data, skipkeys=True, default=lambda v: getattr(v, "tolist", list)())
    except ValueError:  # data that holds itself, which those releases could not store
        return None
    source = source_digest(f"{type(game).__module__}:{type(game).__name__}")
    return _digest(f"{source}{text}".encode())


def source_digest(path: str) -> str:
    """How releases up to 45dd1de knew a loaded `FILE.py:name` or `module:name`: by its file."""
    return _digest(_source(path))


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:12]


def _source(path: str) -> bytes:
    source = path.rpartition(":")[0]
    file = source if source.endswith(".py") else getattr(sys.modules.get(source), "__file__", None)
    found = Path(file or "").expanduser()
    return found.read_bytes() if found.is_file() else b""


def _code_of(value: object) -> object:
    """Instructions and constants. File names, lines and addresses differ at each start."""
    match value:
        case type():
            own = (kind for kind in value.__mro__ if kind.__module__ == value.__module__)
            members = (member for kind in own for member in vars(kind).items())
            return [
                _code_of(member)
                for name, member in members
                if name != "__firstlineno__" and not isinstance(member, type)
            ]
        case FunctionType():
            keywords = tuple((value.__kwdefaults__ or {}).values())
            return _code_of((value.__code__, value.__defaults__, keywords))
        case CodeType():
            return value.co_code, value.co_names, _code_of(value.co_consts)
        case tuple():
            return [_code_of(inner) for inner in value]
    return value if isinstance(value, str | int | float) else None

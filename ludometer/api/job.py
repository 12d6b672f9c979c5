"""One run of a function that writes files: its validated settings, its game and its folder."""

from collections.abc import Mapping
from contextlib import AbstractContextManager
from dataclasses import dataclass, field
from functools import cached_property
from os import PathLike
from pathlib import Path
from types import FunctionType
from typing import Any, Generic, TypeVar

from omegaconf import MISSING

from ludometer.agents.policies.players import name_of, player_version
from ludometer.envs.prepared import PreparedGame, prepare
from ludometer.envs.registry import game_from
from ludometer.policy import Player
from ludometer.result import Result
from ludometer.storage.documents import result_document, write_result
from ludometer.storage.files import remove_own
from ludometer.storage.migrations import former_digests
from ludometer.storage.runs import (
    CHECKPOINT_FILE,
    PLAYER_VERSIONS,
    claim,
    flatten,
)
from ludometer.support.errors import InputError, unknown
from ludometer.support.fingerprint.digest import fingerprint, short_digest
from ludometer.support.settings import Settings

Schema = TypeVar("Schema", bound=Settings)

_PLAYER_KEYS = ("policy", "start_from", "opponents")


@dataclass(frozen=True)
class Job(Generic[Schema]):
    command: str
    prepared: PreparedGame
    settings: Schema
    folder: Path
    # What the names in the setting `players` stand for, where they are not POLICY strings.
    players: Mapping[str, Player] = field(default_factory=dict)

    @cached_property
    def config(self) -> dict[str, Any]:
        """What the run records of itself."""
        identity = self.prepared.identity
        # With the version, a finished run is not taken for the answer after its rules are edited.
        game = {"name": identity.name, **identity.settings, "rules_version": identity.rules_version}
        config = {"game": game, **self.settings.model_dump(mode="json")}
        versions = _player_versions(config)
        if self.command == "analyse" and (players := self.entrants().values()):
            versions["players"] = short_digest(repr([*map(_version, players)]).encode())
        return config | ({PLAYER_VERSIONS: versions} if versions else {})

    def entrants(self) -> dict[str, Player]:
        """The players that the setting `players` names."""
        names = getattr(self.settings, "players", ())
        return {name: self.players.get(name, name) for name in names}

    def claim(self) -> AbstractContextManager[None]:
        """Hold the job's folder."""
        formerly = former_digests(self.prepared.game, getattr(self.settings, "agent", None))
        return claim(self.folder, self.command, self.config, formerly)

    def finish(self, body: Mapping[str, Any]) -> Result:
        """Write result.json in place of any checkpoint, and return what it holds."""
        document = result_document(self.command, {"config": self.config, **body})
        write_result(self.folder, document)
        remove_own(self.folder / CHECKPOINT_FILE)
        return Result(document)


def _player_versions(config: Mapping[str, Any]) -> dict[str, str]:
    names = {key: name for key in _PLAYER_KEYS if isinstance(name := config.get(key), str)}
    return {key: found for key, name in names.items() if (found := player_version(name))}


def _version(player: Player) -> tuple[str, str | None]:
    if isinstance(player, str | PathLike):
        return name_of(player), player_version(name_of(player))
    return name_of(player), fingerprint(player) if isinstance(player, FunctionType) else None


def parse(values: Mapping[str, Any], schema: type[Schema]) -> tuple[PreparedGame, Schema]:
    """The game, and the command's other settings."""
    if unset := [key for key, value in flatten(values).items() if value == MISSING]:
        raise InputError(f"{unset[0]}= is required. --help shows the settings.")
    game = values.get("game")
    if not isinstance(game, dict) or "name" not in game:
        raise InputError("choose a game, as in game=blackjack.")
    rules = game_from(game)
    settings = parse_settings(values, schema)
    return prepare(rules), settings


def parse_settings(values: Mapping[str, Any], schema: type[Schema]) -> Schema:
    """The settings other than the game's."""
    others = _without(values, "game", PLAYER_VERSIONS)
    for key in others.keys() - schema.model_fields.keys():
        raise unknown("key", key, ["game", *schema.model_fields, "out"])
    return schema(**others)


def _without(section: Mapping[Any, Any], *dropped: str) -> dict[str, Any]:
    return {str(key): value for key, value in section.items() if key not in dropped}

"""One job of a Hydra command: its validated settings, its game and its folder."""

import hashlib
import re
from collections.abc import Callable, Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, Generic, TypeVar, cast

from hydra.core.hydra_config import HydraConfig
from hydra.types import RunMode
from omegaconf import MISSING, DictConfig, OmegaConf

from ludometer.agents.policies.players import player_version
from ludometer.cli.overrides import typed_keys
from ludometer.envs.prepared import PreparedGame, prepare
from ludometer.envs.registry import former_version, game_from
from ludometer.result import Result
from ludometer.storage.documents import result_document, write_result
from ludometer.storage.files import remove_own
from ludometer.storage.runs import (
    CHECKPOINT_FILE,
    PLACEMENT_KEYS,
    PLAYER_VERSIONS,
    claim,
    flatten,
    inherited_config,
    keep_stored,
    keys_at_default,
)
from ludometer.support.errors import InputError, unknown
from ludometer.support.settings import Settings
from ludometer.support.terminal import notify
from ludometer.support.user_code import former_class_digest

Schema = TypeVar("Schema", bound=Settings)
# From a game, a config and its dotted keys that were typed, to the config to run.
Refit = Callable[[PreparedGame, dict[str, Any], set[str]], dict[str, Any]]

_PLAYER_KEYS = ("policy", "start_from", "opponents")
_LONGEST_FOLDER_NAME = 150


@dataclass(frozen=True)
class Job(Generic[Schema]):
    command: str
    prepared: PreparedGame
    settings: Schema
    folder: Path

    @cached_property
    def config(self) -> dict[str, Any]:
        """What the run records of itself."""
        identity = self.prepared.identity
        # With the version, a finished run is not taken for the answer after its rules are edited.
        game = {"name": identity.name, **identity.settings, "rules_version": identity.rules_version}
        config = {"game": game, **self.settings.model_dump(mode="json")}
        return config | ({PLAYER_VERSIONS: found} if (found := _player_versions(config)) else {})

    def claim(self) -> AbstractContextManager[None]:
        """Hold the job's folder."""
        at_default = keys_at_default(self.settings)
        if isinstance(self.prepared.game, Settings):
            at_default |= keys_at_default(self.prepared.game, "game.")
        formerly = {"game.rules_version": former_version(self.prepared.game)}
        if learner := getattr(agent := getattr(self.settings, "agent", None), "learner", None):
            formerly["agent.version"] = former_class_digest(cast(Any, agent).path, learner)
        return claim(self.folder, self.command, self.config, at_default, formerly)

    def finish(self, body: Mapping[str, Any]) -> Result:
        """Write result.json in place of any checkpoint, and return what it holds."""
        document = result_document(self.command, {"config": self.config, **body})
        write_result(self.folder, document)
        remove_own(self.folder / CHECKPOINT_FILE)
        return Result(document)


def _player_versions(config: Mapping[str, Any]) -> dict[str, str]:
    names = {key: name for key in _PLAYER_KEYS if isinstance(name := config.get(key), str)}
    return {key: found for key, name in names.items() if (found := player_version(name))}


@contextmanager
def open_job(
    command: str, config: DictConfig, schema: type[Schema], refit: Refit | None = None
) -> Iterator[Job[Schema]]:
    """Validate a composed config, and hold the job's folder while it runs.

    A run that is already in the folder keeps every setting that was not typed. A new one's
    settings pass through `refit`, for defaults that cannot be known until its game is loaded.
    """
    values = cast(dict[str, Any], OmegaConf.to_container(config, resolve=True))
    folder = _folder(values.pop("out"))
    try:
        with _named_in_sweeps(folder):
            if stored := inherited_config(folder, command, values):
                values = keep_stored(stored, values, typed_keys(values))
            prepared, settings = parse(values, schema)
            if refit and not stored:
                settings = parse_settings(refit(prepared, values, typed_keys(values)), schema)
            job = Job(command, prepared, settings, folder)
    except InputError:
        if _sweeping():
            # Leave a record, so that a report lists this job as failed rather than missing it.
            with claim(folder, command, values):
                raise
        raise
    with _named_in_sweeps(folder), job.claim():
        yield job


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


def _sweeping() -> bool:
    return HydraConfig.get().mode == RunMode.MULTIRUN


@contextmanager
def _named_in_sweeps(folder: Path) -> Iterator[None]:
    """Hydra raises a sweep's first failure only, so each job reports its own."""
    try:
        yield
    except Exception as error:
        if _sweeping():
            notify(f"{folder} failed: {error}")
        raise


def _folder(out: object) -> Path:
    if not isinstance(out, str) or not out:
        raise InputError("out= needs a folder's path.")
    root = Path(out).expanduser()
    return root / job_name(list(HydraConfig.get().overrides.task)) if _sweeping() else root


def job_name(overrides: list[str]) -> str:
    """A sweep job's folder, from its settings alone, so that a requeued job finds it again.

    It avoids `=` and `,`, so that it can be given to `policy=` unquoted.
    """
    pairs = sorted(override.lstrip("+").partition("=")[::2] for override in overrides)
    text = "_".join(f"{key}-{value}" for key, value in pairs if key not in PLACEMENT_KEYS)
    name = re.sub(r"[^A-Za-z0-9._+@-]+", "-", text)[:_LONGEST_FOLDER_NAME]
    if name != text:
        name += "_" + hashlib.sha256(text.encode()).hexdigest()[:8]
    return name or "defaults"

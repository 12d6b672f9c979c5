"""One job of a Hydra command: its validated settings, its game and its folder."""

import hashlib
import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Generic, TypeVar, cast

from hydra.core.hydra_config import HydraConfig
from hydra.types import RunMode
from omegaconf import MISSING, DictConfig, OmegaConf

from ludometer.envs.registry import identify, make_game
from ludometer.errors import InputError, unknown
from ludometer.game import Game
from ludometer.results import result_document, write_result
from ludometer.runs import PLACEMENT_KEYS, claim, flatten
from ludometer.settings import Settings
from ludometer.terminal import notify

Schema = TypeVar("Schema", bound=Settings)

_LONGEST_FOLDER_NAME = 150


@dataclass(frozen=True)
class Job(Generic[Schema]):
    command: str
    game: Game
    settings: Schema
    folder: Path
    config: dict[str, Any]

    def finish(self, body: Mapping[str, Any]) -> dict[str, Any]:
        """Write result.json, and return what it holds."""
        document = result_document(self.command, {"config": self.config, **body})
        write_result(self.folder, document)
        return document


@contextmanager
def open_job(command: str, config: DictConfig, schema: type[Schema]) -> Iterator[Job[Schema]]:
    """Validate a composed config, and hold the job's folder while it runs."""
    values = cast(dict[str, Any], OmegaConf.to_container(config, resolve=True))
    folder = _folder(values.pop("out"))
    try:
        with _named_in_sweeps(folder):
            game, settings = parse(values, schema)
    except InputError:
        if _sweeping():
            # Leave a record, so that a report lists this job as failed rather than missing it.
            with claim(folder, command, values):
                raise
        raise
    identity = identify(game)
    # With the version, a finished run is not taken for the answer after its rules are edited.
    rules = {"name": identity.name, **identity.settings, "rules_version": identity.rules_version}
    recorded = {"game": rules, **settings.model_dump(mode="json")}
    with _named_in_sweeps(folder), claim(folder, command, recorded):
        yield Job(command, game, settings, folder, recorded)


def parse(values: Mapping[str, Any], schema: type[Schema]) -> tuple[Game, Schema]:
    """The game, and the command's other settings."""
    if unset := [key for key, value in flatten(values).items() if value == MISSING]:
        raise InputError(f"{unset[0]}= is required. --help shows the settings.")
    others = dict(values)
    game = others.pop("game", None)
    if not isinstance(game, dict) or "name" not in game:
        raise InputError("choose a game, as in game=blackjack.")
    for key in others.keys() - schema.model_fields.keys():
        raise unknown("key", key, ["game", *schema.model_fields, "out"])
    settings = {str(key): value for key, value in game.items() if key != "name"}
    return make_game(game["name"], **settings), schema(**others)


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

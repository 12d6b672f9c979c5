"""From a config that Hydra composed to a job, alone or in a sweep."""

import hashlib
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, cast

from hydra.core.hydra_config import HydraConfig
from hydra.types import RunMode
from omegaconf import DictConfig, OmegaConf

from ludometer.api.job import Job, Schema, parse
from ludometer.cli.overrides import typed_keys
from ludometer.envs.prepared import PreparedGame
from ludometer.storage.runs import (
    PLACEMENT_KEYS,
    claim,
    inherited_config,
    keep_stored,
)
from ludometer.support.errors import HiddenInformationError, InputError, SkippedError
from ludometer.support.terminal import notify

# From a config, its dotted keys that were typed and whether it is a stored run's, to what will run.
Parser = Callable[[dict[str, Any], set[str], bool], tuple[PreparedGame, Schema]]

_LONGEST_FOLDER_NAME = 150


@contextmanager
def open_job(
    command: str, config: DictConfig, schema: type[Schema], parser: Parser[Schema] | None = None
) -> Iterator[Job[Schema]]:
    """Validate a composed config, and hold the job's folder while it runs.

    A run that is already in the folder keeps every setting that was not typed.
    """
    values = cast(dict[str, Any], OmegaConf.to_container(config, resolve=True))
    folder = _folder(values.pop("out"))
    try:
        with _named_in_sweeps(folder):
            if stored := inherited_config(folder, command, values):
                values = keep_stored(stored, values, typed_keys(values))
            prepared, settings = (
                parser(values, typed_keys(values), bool(stored))
                if parser
                else parse(values, schema)
            )
            job = Job(command, prepared, settings, folder)
    except InputError:
        if _sweeping():
            # Leave a record, so that a report lists this job as failed rather than missing it.
            with claim(folder, command, values):
                raise
        raise
    with _named_in_sweeps(folder), job.claim():
        try:
            yield job
        except HiddenInformationError as error:
            # A suite is for every learner, so some of its games are not for this one.
            if _sweeping() and prepared.registration.budget:
                raise SkippedError("The learner needs a game with nothing hidden.") from error
            raise


def _sweeping() -> bool:
    return HydraConfig.get().mode == RunMode.MULTIRUN


@contextmanager
def _named_in_sweeps(folder: Path) -> Iterator[None]:
    """Hydra raises a sweep's first failure only, so each job reports its own."""
    try:
        yield
    except SkippedError as reason:
        notify(f"{folder} is skipped. {reason}")
    except Exception as error:
        if _sweeping() and not isinstance(error, BrokenPipeError):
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

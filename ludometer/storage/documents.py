"""`result.json`, and the same JSON for commands that print it."""

import dataclasses
import json
import platform
from collections.abc import Mapping
from importlib.metadata import version
from pathlib import Path
from typing import Annotated, Any, Literal, TypeVar

import numpy as np
from pydantic import BaseModel, ConfigDict, Field, ValidationError

from ludometer.figure import Figure
from ludometer.result import Result
from ludometer.scale import WINS, Scale
from ludometer.storage.files import write_text
from ludometer.storage.migrations import upgrade_result
from ludometer.support.errors import InputError

RESULT_FORMAT = 2
RESULT_FILE = "result.json"

_RECORDED_PACKAGES = ("ludometer", "numpy", "scipy", "numba", "torch", "stable-baselines3")

Model = TypeVar("Model", bound=BaseModel)


class _Game(BaseModel):
    model_config = ConfigDict(extra="forbid")
    name: str
    settings: dict[str, Any]


class _Layout(BaseModel):
    """What must be sound in a result with roles, for it to be shown again."""

    command: Literal["train", "solve", "evaluate", "analyse"]
    game: _Game
    notes: list[str]
    roles: Annotated[dict[str, dict[str, Figure | None]], Field(min_length=1)]
    outcome_bounds: Scale = WINS
    solver: dict[str, Any] = {}


def result_document(command: str, body: Mapping[str, Any]) -> dict[str, Any]:
    """A command's findings under the header that every result has."""
    versions = {"python": platform.python_version()} | {p: version(p) for p in _RECORDED_PACKAGES}
    return {"format": RESULT_FORMAT, "command": command, "versions": versions, "notes": [], **body}


def to_json(document: Any) -> str:
    """Strict JSON, with figures as objects. NaN is a bug, so it raises."""
    return json.dumps(document, indent=2, allow_nan=False, default=_plain) + "\n"


def _plain(value: Any) -> Any:
    if dataclasses.is_dataclass(value) and not isinstance(value, type):
        return dataclasses.asdict(value)
    if isinstance(value, np.generic | np.ndarray):
        return value.tolist()
    raise TypeError(f"{type(value).__name__} has no JSON form")


def write_result(folder: Path, document: Mapping[str, Any]) -> None:
    """Write a run's `result.json` atomically."""
    write_text(folder / RESULT_FILE, to_json(document))


def read_result(folder: Path) -> Result:
    """The inverse of `write_result`."""
    path = folder / RESULT_FILE
    document = upgrade_result(read_document(path, RESULT_FORMAT), folder)
    validated(_Layout, document, path)
    try:
        return Result.from_document(document)
    except (TypeError, ValueError) as error:
        raise InputError(f"{path} is damaged: one of its figures is wrong.") from error


def validated(layout: type[Model], document: Mapping[str, Any], path: Path) -> Model:
    """The document as this model, or an error that says where it is damaged."""
    try:
        return layout.model_validate(document)
    except ValidationError as error:
        where = ".".join(map(str, error.errors()[0]["loc"]))
        raise InputError(f"{path} is damaged: {where} is missing or wrong.") from error


def read_document(path: Path, newest_format: int) -> dict[str, Any]:
    """Read one of the project's versioned JSON files."""
    try:
        document = json.loads(path.read_text(encoding="utf-8-sig"))
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}.") from error
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path} is damaged: it is not valid JSON.") from error
    return require_format(document, path, newest_format)


def require_format(document: Any, path: Path, newest_format: int) -> dict[str, Any]:
    """Refuse a document that has no format version, or one from a later release."""
    if not isinstance(document, dict) or type(document.get("format")) is not int:
        raise InputError(f"{path} is damaged or not ludometer's: it has no format version.")
    if document["format"] > newest_format:
        raise InputError(
            f"{path} has format {document['format']}, and this release reads up to "
            f"{newest_format}. Upgrade ludometer."
        )
    return document

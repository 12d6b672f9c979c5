"""A run's folder: claiming it, and recording what runs there and how that ended."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from ludometer.errors import InputError
from ludometer.files import remove_partial_files, writable_folder, write_text
from ludometer.results import RESULT_FILE, read_document, to_json

RUN_FORMAT = 1
RUN_FILE = "run.json"
CHECKPOINT_FILE = "checkpoint.safetensors"

# These say where and on what a run goes, so it may change them when it resumes.
PLACEMENT_KEYS = ("out", "device", "threads", "checkpoint_seconds")


@contextmanager
def claim(folder: Path, command: str, config: Mapping[str, Any]) -> Iterator[None]:
    """Hold the folder for one run, unless it has other work or a live run.

    `run.json` keeps the command and config from the start, and gains `error` if the run fails.
    """
    lock = FileLock(writable_folder(folder) / ".lock")
    try:
        lock.acquire(blocking=False)
    except Timeout:
        raise InputError(f"a run is live in {folder}. Wait for it, or give another out=.") from None
    try:
        record = {"format": RUN_FORMAT, "command": command, "config": dict(config)}
        _require_same_run(folder, record)
        remove_partial_files(folder)
        if not (folder / RESULT_FILE).exists():
            write_text(folder / RUN_FILE, to_json(record))
        try:
            yield
        except Exception as error:
            with suppress(InputError):
                if not (folder / RESULT_FILE).exists():
                    write_text(folder / RUN_FILE, to_json(record | {"error": _summary(error)}))
            raise
    finally:
        lock.release()


def _summary(error: Exception) -> str:
    return str(error) if isinstance(error, InputError) else f"{type(error).__name__}: {error}"


def flatten(config: Mapping[str, Any], prefix: str = "") -> dict[str, Any]:
    """A nested config under dotted keys, as they are typed on a command line."""
    flat: dict[str, Any] = {}
    for key, value in config.items():
        name = f"{prefix}{key}"
        flat |= flatten(value, f"{name}.") if isinstance(value, Mapping) else {name: value}
    return flat


def _require_same_run(folder: Path, record: dict[str, Any]) -> None:
    if not any((folder / name).exists() for name in (RESULT_FILE, CHECKPOINT_FILE)):
        return
    # A result describes itself, so a folder that kept nothing else is still known.
    source = RUN_FILE if (folder / RUN_FILE).exists() else RESULT_FILE
    held = read_document(folder / source, RUN_FORMAT)
    if held.get("command") != record["command"] or not isinstance(held.get("config"), dict):
        raise InputError(f"{folder} holds a `{held.get('command')}` run. Give another out=.")
    old, new = flatten(held["config"]), flatten(record["config"])
    changes = [
        f"{key}={old.get(key)}, not {new.get(key)}"
        for key in old | new
        if old.get(key) != new.get(key) and key not in PLACEMENT_KEYS
    ]
    if changes:
        shown = "; ".join(changes[:3]) + ("; and more" if len(changes) > 3 else "")
        raise InputError(f"{folder} holds a run with other settings ({shown}). Give another out=.")

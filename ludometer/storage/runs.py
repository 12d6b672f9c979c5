"""A run's folder: claiming it, and recording what runs there and how that ended."""

import os
import re
import sys
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from ludometer.storage.array_files import is_array_file, is_damaged, read_arrays
from ludometer.storage.documents import RESULT_FILE, read_document, to_json
from ludometer.storage.files import (
    checksum,
    keeping,
    remove_partial_files,
    set_aside,
    write_text,
    writing,
)
from ludometer.storage.locks import locked
from ludometer.storage.migrations import under_todays_rules, upgrade_config, upgrade_run
from ludometer.support.errors import InputError, SkippedError
from ludometer.support.terminal import notify
from ludometer.support.user_code import refusing_exit

RUN_FORMAT = 2
RUN_FILE = "run.json"
CURVE_FILE = "curve.csv"
# It has the whole curve, and is there only while another program keeps curve.csv from changing.
SPARE_CURVE_FILE = "curve.latest.csv"
# Apart from the curve, which is the same whenever a run is repeated.
CPU_FILE = "cpu.csv"
EVENTS_FOLDER = "tensorboard"
WEIGHTS_FILE = "weights.safetensors"
CHECKPOINT_FILE = "checkpoint.safetensors"
# By what follows the folder in a POLICY: `RUN`, `RUN:selfplay` or `RUN:response`.
POLICY_FILES = {
    None: "policy.safetensors",
    "selfplay": "selfplay.safetensors",
    "response": "response.safetensors",
}
# What other commands read of a `train` run.
_TRAINED = (*POLICY_FILES.values(), WEIGHTS_FILE, CURVE_FILE, SPARE_CURVE_FILE, CPU_FILE)

# These say where a run goes, on what, and what it records. So it may change them when it resumes.
PLACEMENT_KEYS = ("out", "device", "threads", "checkpoint_seconds", "snapshots", "logger")
# The section of a config with a digest of each player that its settings name by a path.
PLAYER_VERSIONS = "player_versions"
# A folder with neither a result nor a checkpoint passes on none of its settings.
TRAIN_AGAIN = "repeat the run's first command, with all its settings, to train again."


def snapshot_file(folder: Path, stage: str, step: int) -> Path:
    """Its folder is a POLICY. A stage has a role's name in it, which may be any text."""
    name = re.sub(r"\W", "_", stage)
    return folder / "snapshots" / f"{name}-{step}" / POLICY_FILES[None]


@contextmanager
def claim(
    folder: Path,
    command: str,
    config: Mapping[str, Any],
    formerly: Mapping[str, object] | None = None,
) -> Iterator[None]:
    """Hold the folder for one run, unless it has other work or a live run.

    `run.json` keeps the command and config from the start, and gains `error` if the run fails,
    or `skipped` if its sweep passes over it.
    It also lists the files that the run has written, which alone the run replaces.
    `formerly` has an earlier release's digests, by dotted key, of the code in the config.
    """

    def refuse() -> None:
        raise InputError(f"a run is live in {folder}. Wait for it, or give another out=.") from None

    with locked(folder / ".lock", refuse):
        has_former = _require_same_run(folder, command, config, formerly or {})
        remove_partial_files(folder)
        record = _Record(folder, command, config)
        if (folder / RESULT_FILE).exists():
            _require_whole_networks(folder, record.files)
        else:
            record.begin()
        if has_former:
            notify(
                f"note: the release that began {folder} knew your class by its own file alone. If "
                "you have since edited what that imports or reads, give another out=."
            )
            record.save()  # so that any later edit is noticed
        try:
            with keeping(record), refusing_exit():
                yield
        except Exception as error:
            with suppress(InputError):
                if not (folder / RESULT_FILE).exists():
                    is_skipped = isinstance(error, SkippedError)
                    record.save(**{"skipped" if is_skipped else "error": _summary(error)})
            raise


class _Record:
    """`run.json`, which is also the ledger of the files that the run has written."""

    def __init__(self, folder: Path, command: str, config: Mapping[str, Any]) -> None:
        self._folder, self._command = folder.absolute(), command
        self._header = {"format": RUN_FORMAT, "command": command, "config": dict(config)}
        self._resumes = stored_config(folder, command) is not None
        held: dict[str, Any] = {}
        with suppress(InputError):
            held = read_document(folder / RUN_FILE, RUN_FORMAT)
        if not {"command", "config"} <= held.keys() and (folder / RUN_FILE).is_file():
            set_aside(folder / RUN_FILE)
            held = {}
        names = (config.get(key) for key in config.get(PLAYER_VERSIONS, ()))
        self._players = [Path(str(name)).expanduser().resolve() for name in names]
        self._is_repeat = held.get("config") == config
        # Each file's checksum before and after its last write, which may have failed.
        self.files: dict[str, list[str]] = {}
        held = upgrade_run(held, folder) if self._resumes else held
        if isinstance(files := held.get("files"), list):
            checksums = held.get("checksums") if isinstance(held.get("checksums"), dict) else None
            self.files = {str(name): (checksums or {}).get(str(name), []) for name in files}

    def begin(self) -> None:
        """Leave nothing that this run would read before writing it, or that would pass for its."""
        folder = self._folder
        left = set() if self._resumes and CHECKPOINT_FILE in self.files else {CHECKPOINT_FILE}
        if not (self._resumes or self._is_repeat):
            # What another run finished training is not this one's to replace.
            trained = (folder / POLICY_FILES[None]).exists()
            kept = (n for n, sums in self.files.items() if trained or "/" in n or not sums)
            left |= {name.partition("/")[0] for name in kept}
            for path in [path for path in folder.iterdir() if path.name not in left]:
                if path.is_file() and self.is_ours(path) and not self._is_asked_for(path):
                    with writing(path):
                        path.unlink()
            left |= set(_TRAINED if self._command == "train" else ())
            self.files = {}
        for path in sorted(folder.iterdir()):
            if path.name in left and not self._is_asked_for(path):
                set_aside(path)
        self.save()

    def _is_asked_for(self, path: Path) -> bool:
        """Whether the settings name it, as `start_from=` may a policy that the last run left."""
        if path.name in _TRAINED:
            return path.parent.resolve() in self._players
        return any(player.is_relative_to(path.resolve()) for player in self._players)

    def save(self, **ending: str) -> None:
        checksums = {name: sums for name, sums in sorted(self.files.items()) if sums}
        record = self._header | {"files": sorted(self.files), "checksums": checksums} | ending
        write_text(self._folder / RUN_FILE, to_json(record), ours=True)

    def covers(self, path: Path) -> bool:
        return path.absolute().is_relative_to(self._folder)

    def is_ours(self, path: Path) -> bool:
        name = self._name(path)
        if path.name == CHECKPOINT_FILE:  # large and often written, so known by its header
            return (name in self.files or name != path.name) and is_array_file(path)
        with suppress(KeyError, OSError):
            known = self.files[name]  # format 1 has no checksums
            return not known or checksum(path).hex() in known or is_damaged(path)
        return False

    def record(self, path: Path, content: Path) -> None:
        name, known = self._name(path), self.files.get(self._name(path))
        latest = [] if path.name == CHECKPOINT_FILE else [checksum(content).hex()]
        if known is None or known[-1:] != latest:
            held = [checksum(path).hex()] if latest and path.is_file() else []
            self.files[name] = [*held, *latest]
            self.save()

    def forget(self, path: Path) -> None:
        self.files.pop(self._name(path), None)
        self.save()

    def _name(self, path: Path) -> str:
        return path.absolute().relative_to(self._folder).as_posix()


def _require_whole_networks(folder: Path, written: Collection[str]) -> None:
    for path in (
        folder / name for name in (*POLICY_FILES.values(), WEIGHTS_FILE) if name in written
    ):
        if not path.exists():
            notify(f"Warning: this run has finished, but {path} is gone.")
            continue
        try:
            read_arrays(path, newest_format=sys.maxsize)
        except InputError as error:
            raise InputError(
                f"{error} Restore it, or delete {folder / RESULT_FILE} and {TRAIN_AGAIN}"
            ) from error


def _summary(error: Exception) -> str:
    return str(error) if isinstance(error, InputError) else f"{type(error).__name__}: {error}"


def flatten(config: Mapping[str, Any], prefix: str = "") -> dict[str, Any]:
    """A nested config under dotted keys, as they are typed on a command line."""
    flat: dict[str, Any] = {}
    for key, value in config.items():
        name = f"{prefix}{key}"
        flat |= flatten(value, f"{name}.") if isinstance(value, Mapping) else {name: value}
    return flat


def keep_stored(
    stored: Mapping[str, Any], new: Mapping[str, Any], typed: Collection[str]
) -> dict[str, Any]:
    """The config that carries on a stored run: its own, but for the dotted keys that were typed.

    `claim` refuses the outcome if a typed setting differs from the run's.
    """
    kept = dict(stored)
    for key, value in new.items():
        inside = {name.removeprefix(f"{key}.") for name in typed if name.startswith(f"{key}.")}
        section = stored.get(key, {})
        if inside and isinstance(value, Mapping) and isinstance(section, Mapping):
            # Another game or agent shares no settings with the stored one.
            replaced = "name" in inside and value.get("name") != section.get("name")
            kept[key] = value if replaced else keep_stored(section, value, inside)
        elif inside or key in typed:
            kept[key] = value
    return kept


def stored_config(folder: Path, command: str) -> dict[str, Any] | None:
    """The config of the run in the folder, or None if it has no result and no checkpoint."""
    # Path.exists would raise for a folder that `claim` can explain.
    has_run, has_result, has_checkpoint = (
        os.path.exists(folder / name)  # noqa: PTH110
        for name in (RUN_FILE, RESULT_FILE, CHECKPOINT_FILE)
    )
    if not (has_result or (has_run and has_checkpoint)):
        return None
    # A result describes itself, so a folder that kept nothing else is still known.
    source = RUN_FILE if has_run else RESULT_FILE
    held = read_document(folder / source, RUN_FORMAT)
    if held.get("command") != command or not isinstance(config := held.get("config"), dict):
        raise InputError(f"{folder} holds a `{held.get('command')}` run. Give another out=.")
    return upgrade_config(command, config)


def inherited_config(folder: Path, command: str, new: Mapping[str, Any]) -> dict[str, Any] | None:
    """What a run keeps, unless it was typed: its own stored config, or that of its `start_from`."""
    if (own := stored_config(folder, command)) or not isinstance(new.get("start_from"), str):
        return own and under_todays_rules(own)
    source = Path(new["start_from"]).expanduser()
    if not os.path.exists(source / POLICY_FILES[None]):  # noqa: PTH110
        return None
    held = stored_config(source, command)
    return held and under_todays_rules(held) | {"start_from": new["start_from"]}


def _require_same_run(
    folder: Path,
    command: str,
    config: Mapping[str, Any],
    formerly: Mapping[str, object],
) -> bool:
    """Returns whether the folder's run has any of the digests `formerly`."""
    if (stored := stored_config(folder, command)) is None:
        return False
    # Other commands would replace their figures with those of other rules.
    carried_on = under_todays_rules(stored) if command in ("train", "analyse") else stored
    old, new, free = flatten(carried_on), flatten(config), set(PLACEMENT_KEYS)
    # Only these keep what they stored. They need no player that is gone once they have finished.
    compared = old.keys() & new.keys() if command in ("train", "analyse") else set()
    free |= {key for key in old | new if key.startswith(f"{PLAYER_VERSIONS}.")} - compared
    if command == "analyse" and old.get("effort", 0) < new.get("effort", 0):
        free.add("effort")
    changed = [key for key in old | new if old.get(key) != new.get(key) and key not in free]
    vouched = [key for key in changed if key in old and formerly.get(key) == old[key]]
    if changed := [key for key in changed if key not in vouched]:
        can_extend = "start_from" in config and (folder / POLICY_FILES[None]).exists()
        advice = f", and start_from={folder} if it should train on from this one" * can_extend
        raise InputError(f"{_difference(folder, changed, old, new)}. Give another out={advice}.")
    if carried_on != stored:
        notify(
            f"Warning: the run in {folder} began under version {stored['game']['rules_version']} "
            f"of the rules. Any games still to play follow version {new['game.rules_version']}."
        )
    return bool(vouched)


def _difference(
    folder: Path, keys: list[str], old: Mapping[str, Any], new: Mapping[str, Any]
) -> str:
    """Other settings give other digests, so an edit is named only if nothing else differs."""
    edits = {"game.rules_version": "the rules have", "agent.version": "the learner has"}
    for key in keys:
        if key.startswith(f"{PLAYER_VERSIONS}."):
            edits[key] = f"the player {new.get(key.partition('.')[2])} has"
    settings = [key for key in keys if key not in edits or not isinstance(new.get(key), str)]
    changes = [f"{key}={old.get(key)}, not {new.get(key)}" for key in settings or keys]
    shown = "; ".join(changes[:3]) + ("; and more" if len(changes) > 3 else "")
    if settings:
        return f"{folder} holds a run with other settings ({shown})"
    return f"{edits[keys[0]]} changed since the run in {folder} ({shown})"

"""Arrays with a JSON header in one safetensors file: no pickle, and any damage is noticed."""

import hashlib
import json
import sys
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np
from safetensors import SafetensorError, safe_open
from safetensors.numpy import save

from ludometer.storage.documents import require_format
from ludometer.storage.files import atomic_path
from ludometer.support.arrays import Snapshot
from ludometer.support.errors import InputError


def write_arrays(path: Path, header: dict[str, Any], arrays: Snapshot) -> None:
    """Write atomically. `header` must hold the file's `format` version."""
    text = json.dumps(header)
    arrays = {name: np.asarray(array, order="C") for name, array in arrays.items()}
    with atomic_path(path) as partial:
        partial.write_bytes(save(arrays, {"ludometer": text, "sha256": _checksum(text, arrays)}))


def read_arrays(path: Path, newest_format: int) -> tuple[dict[str, Any], Snapshot]:
    """The header and arrays that `write_arrays` wrote."""
    try:
        with safe_open(path, framework="numpy") as file:
            metadata = file.metadata() or {}
            arrays = {name: file.get_tensor(name) for name in file.keys()}  # noqa: SIM118
        header = json.loads(metadata["ludometer"])
    except OSError as error:
        raise InputError(f"cannot read {path}: {error}.") from error
    except (SafetensorError, KeyError, TypeError, ValueError) as error:
        raise InputError(f"{path} is damaged, or was not written by ludometer.") from error
    header = require_format(header, path, newest_format)
    if metadata.get("sha256") != _checksum(metadata["ludometer"], arrays):
        raise InputError(f"{path} is damaged: its content does not match its checksum.")
    return header, arrays


def arrays_digest(path: Path) -> str:
    """A digest of the arrays alone, which a run that is repeated gives again."""
    return _checksum("", read_arrays(path, sys.maxsize)[1])


def is_array_file(path: Path) -> bool:
    """Whether `write_arrays` wrote it, as far as its header shows."""
    with suppress(OSError, ValueError, LookupError, TypeError), path.open("rb") as file:
        length = min(int.from_bytes(file.read(8), "little"), path.stat().st_size)
        return "ludometer" in json.loads(file.read(length))["__metadata__"]
    return False


def is_damaged(path: Path) -> bool:
    """Whether it is an array file of ours that can no longer be read."""
    if is_array_file(path):
        try:
            read_arrays(path, sys.maxsize)
        except InputError:
            return True
    return False


def _checksum(header: str, arrays: Snapshot) -> str:
    digest = hashlib.sha256(header.encode())
    for name, array in sorted(arrays.items()):
        digest.update(f"{name}{array.dtype.str}{array.shape}".encode())
        digest.update(array.data)
    return digest.hexdigest()

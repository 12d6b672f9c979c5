"""The small JSON files in Ur's cache: named lists of numbers, with a checksum."""

import json
import zlib
from pathlib import Path
from typing import Any, Final

from ludometer.storage.files import write_text

# Raise it with any change to the numbering of positions, or that an earlier release would misread.
FORMAT: Final = 1


def write_record(path: Path, **lists: list[Any]) -> None:
    """Write a record atomically."""
    record = {"format": FORMAT, **lists}
    write_text(path, json.dumps(record | {"checksum": _checksum(record)}) + "\n", ours=True)


def read_record(path: Path, rates: str) -> dict[str, Any]:
    """A record, whose list of `rates` is empty if the file is missing or damaged."""
    try:
        record = dict(json.loads(path.read_bytes()))
        stored = record.pop("checksum", None)  # the first release wrote none
        in_range = all(0 <= rate <= 1 for rate in record[rates])
        if record["format"] == FORMAT and in_range and stored in (None, _checksum(record)):
            return record
    except (OSError, ValueError, KeyError, TypeError):
        pass
    return {rates: []}


def _checksum(record: dict[str, Any]) -> int:
    return zlib.crc32(json.dumps(record).encode())

"""Solved values on disk: `NAME.f32` holds them, and `NAME.json` records which stages are finished.

The values are little-endian float32 sheets in the order of solving, so a file cut short at any
point, by a kill or otherwise, is still good up to its last whole stage. So is a damaged one, up to
the first stage whose checksum fails.
"""

import json
import os
import zlib
from contextlib import suppress
from itertools import product
from pathlib import Path
from typing import Any, Final

import numpy as np

from ludometer.oracle.ur.layout import Layout
from ludometer.oracle.ur.stage import LEAD, SIDES, Counts, Sheet, StageSolver
from ludometer.storage.files import write_text, writing
from ludometer.support.errors import InputError
from ludometer.support.terminal import notify

_VALUE = np.dtype("<f4")
_CHUNK_BYTES = 1 << 20

# Raise it with any change to the numbering of positions, or that an earlier release would misread.
FORMAT: Final = 1


class ValueTable:
    """Each unfinished position's payoff to the side that is to roll.

    In a `symmetric` table both sides play alike, so one sheet serves for either. A table that is
    not `kept` does not wait for the disk: after a power cut, its checksums tell what was lost.
    """

    def __init__(self, layout: Layout, stem: Path, *, symmetric: bool, kept: bool = True) -> None:
        self.layout = layout
        self.path = stem.with_suffix(".f32")
        self._record = stem.with_suffix(".json")
        self._symmetric, self._kept = symmetric, kept
        counts = range(layout.rules.pieces - 1, -1, -1)
        self.stages: list[Counts] = [
            (lead, rival)
            for lead, rival in product(counts, counts)
            if lead >= rival or not symmetric
        ]
        self._starts: dict[tuple[int, int, int], int] = {}
        self._ends: list[int] = []
        end = 0
        for off in self.stages:
            for side in self._stored_sides(off):
                self._starts[self._key(side, off[side], off[1 - side])] = end
                end += layout.positions(off[side], off[1 - side])
            self._ends.append(end * _VALUE.itemsize)

    def residuals(self) -> list[float]:
        """The last sweep's largest change, for each stage that is safely on disk."""
        recorded = self._recorded("residuals")
        written = self._bytes_written()
        return [value for value, end in zip(recorded, self._ends, strict=False) if end <= written]

    def is_ready(self) -> bool:
        """Whether every stage is there, as it was written."""
        if len(residuals := self.residuals()) < len(self.stages):
            return False
        if not self._recorded("checksums"):
            # The first release kept none. A cache that cannot be written stays unchecked.
            with suppress(InputError):
                self._record_stages(residuals)
            return True
        return self._sound_stages() == len(self.stages)

    def drop_damaged_stages(self) -> None:
        """Forget the first stage whose checksum fails, and those that were solved from it."""
        residuals, sound = self.residuals(), self._sound_stages()
        if sound < len(residuals):
            notify(f"{self.path} is damaged, so part of it is being solved again.")
            self._record_stages(residuals[:sound])

    def has(self, off: Counts) -> bool:
        """Whether a stage is safely on disk."""
        return self.stages.index(off) < len(self.residuals())

    def bytes_to_write(self) -> int:
        """How much the file has yet to grow."""
        return max(self._ends[-1] - self._bytes_written(), 0)

    def append(self, stage: StageSolver, residual: float) -> None:
        """Store the first stage that is missing."""
        residuals, off = self.residuals(), stage.off
        if self.stages.index(off) != len(residuals):
            raise InputError(f"{self.path} was changed while it was being solved. Run again.")
        # The record may claim more than a truncated file holds, and the file is about to grow.
        self._record_stages(residuals)
        with writing(self.path):
            self.path.touch()
            with self.path.open("rb+") as file:
                file.seek(self.start(LEAD, *off) * _VALUE.itemsize)
                for side in self._stored_sides(off):
                    file.write(stage.rolling(side).astype(_VALUE, copy=False).data)
                if self._kept:
                    file.flush()
                    os.fsync(file.fileno())
        self._record_stages([*residuals, residual])

    def start(self, side: int, my_off: int, their_off: int) -> int:
        """How many values precede the sheet in which `side` is to roll."""
        return self._starts[self._key(side, my_off, their_off)]

    def sheet(self, side: int, my_off: int, their_off: int) -> Sheet:
        """The sheet in which `side` is to roll, mapped into memory."""
        start = self.start(side, my_off, their_off)
        return self._map(start, self.layout.positions(my_off, their_off))

    def values(self) -> Sheet:
        """A finished table's whole file, mapped into memory."""
        return self._map(0, self._ends[-1] // _VALUE.itemsize)

    def delete(self) -> None:
        """Remove both files."""
        with writing(self.path):
            self._record.unlink(missing_ok=True)
            self.path.unlink(missing_ok=True)

    def _recorded(self, name: str) -> list[float]:
        return list(read_record(self._record, "residuals").get(name, []))

    def _record_stages(self, residuals: list[float]) -> None:
        checksums = self._recorded("checksums")[: len(residuals)]
        checksums += map(self._checksum, range(len(checksums), len(residuals)))
        write_record(self._record, residuals=residuals, checksums=checksums)

    def _sound_stages(self) -> int:
        finished = len(self.residuals())
        checksums = enumerate(self._recorded("checksums")[:finished])
        return next((n for n, stored in checksums if stored != self._checksum(n)), finished)

    def _checksum(self, stage: int) -> int:
        """The stage's CRC-32. It is read in chunks, since a map would stay in memory."""
        start, end = [0, *self._ends][stage : stage + 2]
        checksum = 0
        with self.path.open("rb") as file:
            file.seek(start)
            for at in range(start, end, _CHUNK_BYTES):
                checksum = zlib.crc32(file.read(min(_CHUNK_BYTES, end - at)), checksum)
        return checksum

    def _map(self, start: int, count: int) -> Sheet:
        return np.asarray(np.memmap(self.path, _VALUE, "r", start * _VALUE.itemsize, count))

    def _key(self, side: int, my_off: int, their_off: int) -> tuple[int, int, int]:
        return LEAD if self._symmetric else side, my_off, their_off

    def _stored_sides(self, off: Counts) -> tuple[int, ...]:
        return (LEAD,) if self._symmetric and off[0] == off[1] else SIDES

    def _bytes_written(self) -> int:
        return self.path.stat().st_size if self.path.is_file() else 0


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

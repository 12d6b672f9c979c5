"""Solved values on disk: `NAME.f32` holds them, and `NAME.json` records which stages are finished.

The values are little-endian float32 sheets in the order of solving, so a file cut short at any
point, by a kill or otherwise, is still good up to its last whole stage.
"""

import json
import os
from itertools import product
from pathlib import Path
from typing import Any, Final

import numpy as np

from ludometer.errors import InputError
from ludometer.files import write_text, writing
from ludometer.oracle.ur.layout import Layout
from ludometer.oracle.ur.stage import LEAD, SIDES, Counts, Sheet, Stage

# Raise it with any change to the files or to the numbering of positions.
FORMAT: Final = 1

_VALUE = np.dtype("<f4")


class Table:
    """Each unfinished position's payoff to the side that is to roll.

    In a `symmetric` table both sides play alike, so one sheet serves for either.
    """

    def __init__(self, layout: Layout, stem: Path, *, symmetric: bool) -> None:
        self.layout = layout
        self.path = stem.with_suffix(".f32")
        self._record = stem.with_suffix(".json")
        self._symmetric = symmetric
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
        recorded = read_numbers(self._record, "residuals")
        written = self._bytes_written()
        return [value for value, end in zip(recorded, self._ends, strict=False) if end <= written]

    def is_finished(self) -> bool:
        """Whether every stage is there."""
        return len(self.residuals()) == len(self.stages)

    def bytes_to_write(self) -> int:
        """How much the file has yet to grow."""
        return max(self._ends[-1] - self._bytes_written(), 0)

    def append(self, stage: Stage, residual: float) -> None:
        """Store the first stage that is missing."""
        residuals, off = self.residuals(), stage.off
        if self.stages.index(off) != len(residuals):
            raise InputError(f"{self.path} was changed while it was being solved. Run again.")
        # The record may claim more than a truncated file holds, and the file is about to grow.
        write_numbers(self._record, "residuals", residuals)
        with writing(self.path):
            self.path.touch()
            with self.path.open("rb+") as file:
                file.seek(self.start(LEAD, *off) * _VALUE.itemsize)
                for side in self._stored_sides(off):
                    file.write(stage.rolling(side).astype(_VALUE, copy=False).data)
                file.flush()
                os.fsync(file.fileno())
        write_numbers(self._record, "residuals", [*residuals, residual])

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

    def _map(self, start: int, count: int) -> Sheet:
        return np.asarray(np.memmap(self.path, _VALUE, "r", start * _VALUE.itemsize, count))

    def _key(self, side: int, my_off: int, their_off: int) -> tuple[int, int, int]:
        return LEAD if self._symmetric else side, my_off, their_off

    def _stored_sides(self, off: Counts) -> tuple[int, ...]:
        return (LEAD,) if self._symmetric and off[0] == off[1] else SIDES

    def _bytes_written(self) -> int:
        return self.path.stat().st_size if self.path.is_file() else 0


def write_numbers(path: Path, key: str, numbers: list[float]) -> None:
    """Write a small record atomically."""
    write_text(path, json.dumps({"format": FORMAT, key: numbers}) + "\n")


def read_numbers(path: Path, key: str) -> list[float]:
    """A record's numbers, all from 0 to 1. A missing or damaged record has none."""
    try:
        record: Any = json.loads(path.read_bytes())
        numbers = [float(number) for number in record[key]]
        sound = record["format"] == FORMAT and all(0 <= number <= 1 for number in numbers)
    except (OSError, ValueError, KeyError, TypeError):
        return []
    return numbers if sound else []

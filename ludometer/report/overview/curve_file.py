"""Reading a run's curve.csv."""

import csv
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from ludometer.arrays import Floats
from ludometer.storage.runs import CURVE_FILE
from ludometer.text import spreadsheet_text

_PARTS = ("", "_low", "_high")
# These repeat other figures, or may be undefined.
_UNUSED = ("worst_case", "agent_sampled", "random_sampled", "skill", "edge")


@dataclass(frozen=True)
class Trace:
    """`series` has each figure's values, lows and highs: 3 × steps."""

    steps: Floats
    series: dict[str, Floats]
    # The last step of each stage that another follows.
    stage_ends: dict[str, float]


def read_traces(folder: Path, roles: Sequence[str]) -> dict[str, Trace]:
    """These roles' curves, or none if the file is missing or damaged."""
    try:
        with (folder / CURVE_FILE).open(encoding="utf-8-sig", newline="") as file:
            rows = list(csv.DictReader(file))
        return {
            role: _trace([row for row in rows if row["role"] == spreadsheet_text(role)])
            for role in roles
        }
    except (OSError, ValueError, LookupError, TypeError, csv.Error):
        return {}


def _trace(rows: list[dict[str, str]]) -> Trace:
    names = ["agent", *(n for n in rows[0] if f"{n}_low" in rows[0] and n not in _UNUSED)]
    # A run that an earlier release began has no exploitability at first.
    names = [name for name in names if name != "exploitability" or rows[0][name]]
    series = {
        name: np.array([[float(row[name + part]) for row in rows] for part in _PARTS])
        for name in dict.fromkeys(names)
    }
    for figures in series.values():
        value, low, high = figures
        if not (np.isfinite(figures).all() and (low <= value).all() and (value <= high).all()):
            raise ValueError("not a finite value inside its interval")
    steps = np.array([int(row["step"]) for row in rows], np.float64)
    ends = {row["stage"]: float(step) for row, step in zip(rows, steps, strict=True)}
    del ends[rows[-1]["stage"]]
    return Trace(steps, series, ends)

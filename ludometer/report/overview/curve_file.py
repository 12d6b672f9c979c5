"""Reading a run's curve.csv."""

import csv
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from ludometer.measure.curves import is_response
from ludometer.storage.runs import CURVE_FILE
from ludometer.support.arrays import Floats
from ludometer.support.text import spreadsheet_text

_PARTS = ("", "_low", "_high")
# These repeat other figures, or may be undefined.
_UNUSED = ("worst_case", "agent_sampled", "random_sampled", "skill", "edge")


@dataclass(frozen=True)
class Trace:
    """`series` has each figure's values, lows and highs: 3 × steps."""

    steps: Floats
    series: dict[str, Floats]
    # The last step of each stage before a response.
    stage_ends: dict[str, float]


def read_traces(folder: Path, roles: Sequence[str], keeps_selfplay: bool) -> dict[str, Trace]:
    """These roles' curves, up to the policy that the run keeps. A damaged file gives none."""
    try:
        with (folder / CURVE_FILE).open(encoding="utf-8-sig", newline="") as file:
            rows = list(csv.DictReader(file))
        if keeps_selfplay and any(row["stage"] == "selfplay" for row in rows):
            rows = [row for row in rows if not is_response(row["stage"])]
        return {
            role: _trace([row for row in rows if row["role"] == spreadsheet_text(role)])
            for role in roles
        }
    except (OSError, ValueError, LookupError, TypeError, csv.Error):
        return {}


def _trace(rows: list[dict[str, str]]) -> Trace:
    names = ["agent", *(n for n in rows[0] if f"{n}_low" in rows[0] and n not in _UNUSED)]
    # A point may lack exploitability, as where its policy stalls.
    names = [name for name in names if name != "exploitability" or all(r[name] for r in rows)]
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
    return Trace(steps, series, {k: v for k, v in ends.items() if not is_response(k)})

"""Stored runs read back: how each ended, its curves, and the number that a tuner minimises."""

import csv
import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from math import inf
from pathlib import Path
from statistics import fmean
from typing import Any, Literal

import numpy as np
from pydantic import BaseModel, field_validator

from ludometer.envs.registry import GAMES
from ludometer.figure import Figure
from ludometer.measure.curves import SHORTFALLS, is_response
from ludometer.measure.play_statistics.analysis import Analysis
from ludometer.measure.regret.records import Breakdown
from ludometer.measure.skill_curve.records import SkillCurves
from ludometer.result import Result
from ludometer.scale import WINS, Scale
from ludometer.storage.documents import RESULT_FILE, RESULT_FORMAT, read_document, validated
from ludometer.storage.migrations import upgrade_result
from ludometer.storage.runs import (
    CHECKPOINT_FILE,
    CURVE_FILE,
    EVENTS_FOLDER,
    POLICY_FILES,
    RUN_FILE,
    RUN_FORMAT,
    SPARE_CURVE_FILE,
    flatten,
)
from ludometer.support.arrays import Floats
from ludometer.support.errors import InputError
from ludometer.support.terminal import notify
from ludometer.support.text import spreadsheet_text

Status = Literal["finished", "failed", "skipped", "unfinished", "unreadable", "duplicate"]

_PARTS = ("", "_low", "_high")
# These repeat other figures, or may be undefined.
_UNUSED = ("worst_case", "agent_sampled", "random_sampled", "skill", "edge")


class Record(BaseModel):
    """What a report reads of result.json, or of run.json while there is no result."""

    command: str
    config: dict[str, Any]
    error: str | None = None
    skipped: str | None = None
    notes: list[str] = []
    roles: dict[str, dict[str, Figure | None]] = {}
    outcome_bounds: Scale = WINS
    game_length: Figure | None = None
    game_turns: Figure | None = None
    skill_curve: SkillCurves | None = None
    regret_parts: dict[str, Breakdown] = {}

    @field_validator("outcome_bounds")
    @classmethod
    def _is_a_range(cls, bounds: Scale) -> Scale:
        if not 0 < bounds.span < inf:
            raise ValueError("not a range")
        return bounds


@dataclass(frozen=True)
class Run:
    """`settings` are under dotted keys. `problem` says why a run is not counted."""

    name: str
    folder: Path
    status: Status
    problem: str = ""
    record: Record = field(default_factory=lambda: Record(command="", config={}))
    settings: dict[str, Any] = field(default_factory=dict)
    analysis: Analysis | None = None
    result: Result = field(default_factory=Result)

    @property
    def settled(self) -> bool | None:
        """None where there is no evidence either way, as in training with no oracle."""
        settled = self.result.get("settled")
        solved = any("optimal" in figures for figures in self.record.roles.values())
        return settled if settled is False or (settled is True and solved) else None

    @property
    def keeps_selfplay(self) -> bool:
        return self.result.get("kept_stage") == "selfplay"


def find_runs(folders: Sequence[Path]) -> list[Run]:
    """Every run in or below these folders, once, named by its path from the folder they share."""
    seen: set[Path] = set()
    found: list[Path] = []
    roots = [Path(os.path.normpath(folder.absolute())) for folder in folders]
    for given, root in zip(folders, roots, strict=True):
        if not root.is_dir():
            raise InputError(f"{given} is not a folder. Give a run's folder, or one above it.")
        found += _run_folders(root, seen)
    if not found:
        raise InputError(
            f"there is no run in {', '.join(map(str, folders))}: a run's folder has a {RUN_FILE} "
            f"or a {RESULT_FILE}."
        )
    shared = Path(os.path.commonpath(roots))
    base = shared.parent if shared in found else shared
    return [read_run(folder.relative_to(base).as_posix(), folder) for folder in found]


def _run_folders(root: Path, seen: set[Path]) -> Iterator[Path]:
    # A folder that cannot be listed may hold runs, so it is reported rather than passed over.
    closed: list[OSError] = []
    for path, below, files in os.walk(root, onerror=closed.append, followlinks=True):
        folder = Path(path)
        if (real := folder.resolve()) in seen:
            below.clear()
            continue
        seen.add(real)
        is_run = RESULT_FILE in files or RUN_FILE in files
        if is_run:
            yield folder
        events = EVENTS_FOLDER if is_run else None
        below[:] = sorted(name for name in below if not name.startswith(".") and name != events)
    yield from (Path(error.filename) for error in closed)


def read_run(name: str, folder: Path) -> Run:
    """The run in a folder, however it ended."""
    finished = os.path.lexists(folder / RESULT_FILE)
    file, newest = (RESULT_FILE, RESULT_FORMAT) if finished else (RUN_FILE, RUN_FORMAT)
    try:
        document = upgrade_result(read_document(folder / file, newest), folder)
        record = validated(Record, document, folder / file)
        analysed = finished and record.command == "analyse"
        analysis = validated(Analysis, document, folder / file) if analysed else None
    except InputError as error:
        return Run(name, folder, "unreadable", str(error).replace(str(folder / file), file))

    settings = flatten(record.config)
    if finished:
        run = Run(name, folder, "finished", "", record, settings, analysis, Result(document))
        _add_baseline_rates(run)
        # Runs that keep their responses are another group, whatever they were asked to keep.
        if (folder / POLICY_FILES["selfplay"]).exists() and not run.keeps_selfplay:
            settings["protocol.keep_selfplay"] = False
        return run
    if record.error is not None:
        return Run(name, folder, "failed", record.error, record, settings)
    if record.skipped is not None:
        return Run(name, folder, "skipped", record.skipped, record, settings)
    saved = "a checkpoint" if (folder / CHECKPOINT_FILE).exists() else "no checkpoint"
    problem = f"It is still running or was stopped, and has {saved}."
    return Run(name, folder, "unfinished", problem, record, settings)


def _add_baseline_rates(run: Run) -> None:
    """Without an oracle, self-play's `agent` is against the run's own opponents and ranks nothing.

    The kept policy's point on the curve is against a baseline that all the game's runs share, and
    so is the `agent` of a run whose opponents were that baseline.
    """
    record, settings = run.record, run.settings
    if any("regret" in figures for figures in record.roles.values()):
        return
    opponents = settings.get("opponents")
    if opponents == GAMES.get(str(settings.get("game.name")), GAMES["custom"]).curve_opponent:
        for figures in record.roles.values():
            figures["vs_baseline"] = figures.get("agent")
    elif record.command == "train" and opponents is None:
        for role, trace in read_traces(run.folder, list(record.roles), run.keeps_selfplay).items():
            value, low, high = trace.series["agent"][:, -1]
            record.roles[role]["vs_baseline"] = Figure(value, low, high, "sampled")


def objective(folder: Path, must_mix: bool) -> float | None:
    """The mean over roles of the first figure that compares one run with another.

    A win rate is negated. After self-play the run's own is against itself, and will not do.
    """
    run = read_run(folder.name, folder)
    names = ["regret", "vs_baseline"]
    if run.settings.get("opponents"):
        names = ["agent"]
    elif must_mix:
        names.insert(0, "exploitability")
    for name in names:
        figures = [own.get(name) for own in run.record.roles.values()]
        if figures and all(figures):
            mean = fmean(figure.value for figure in figures if figure)
            return mean if name in SHORTFALLS else -mean
    problem = run.problem or f"Its {CURVE_FILE} is missing or damaged."
    notify(f"Warning: {folder} has no objective to tune by. {problem}")
    return None


@dataclass(frozen=True)
class Trace:
    """`series` has each figure's values, lows and highs: 3 × steps."""

    steps: Floats
    series: dict[str, Floats]
    # The last step of each stage before a response.
    stage_ends: dict[str, float]


def read_traces(folder: Path, roles: Sequence[str], keeps_selfplay: bool) -> dict[str, Trace]:
    """These roles' curves, up to the policy that the run keeps. A damaged file gives none."""
    name = SPARE_CURVE_FILE if (folder / SPARE_CURVE_FILE).exists() else CURVE_FILE
    try:
        with (folder / name).open(encoding="utf-8-sig", newline="") as file:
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

"""What a run shows while it goes: TensorBoard's events, curve.csv, and any tracker or callback.

TensorBoard draws a chart per tag and a line per folder. So each line has a folder of its own, and
they share a tag such as `ROLE/win_rate_vs_oracle`. Every chart's steps are those of curve.csv.
"""

import os
import re
import time
from collections import defaultdict
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, Self

from tensorboard.compat.proto.event_pb2 import Event
from tensorboard.compat.proto.summary_pb2 import Summary
from tensorboard.plugins.hparams.summary_v2 import hparams_pb
from tensorboard.summary.writer.record_writer import RecordWriter

from ludometer.agents.training.trackers import Tracker
from ludometer.glossary import FIGURES
from ludometer.measure.curves import (
    SHORTFALLS,
    Callback,
    Point,
    best_possible,
    is_range,
    is_response,
    write_curve,
)
from ludometer.result import Result
from ludometer.scale import WINS, Scale
from ludometer.storage.files import remove_own, writing
from ludometer.storage.runs import CURVE_FILE, EVENTS_FOLDER, SPARE_CURVE_FILE, flatten
from ludometer.support.errors import InputError
from ludometer.support.terminal import notify

_LINES = ("agent", "optimal", "random")
# A sweep's jobs leave these to curve.csv. They would bury the agents' lines, and with more than
# 40 folders the Scalars view opens empty.
_SAMPLED_LINES = ("agent_sampled", "agent_sampled_low", "agent_sampled_high", "random_sampled")
_SWEEP_FILE = "multirun.yaml"
# Tells our event files from any that the user keeps in the same folder.
_SUFFIX = ".ludometer"


class Logger:
    """Starts empty: a resumed run replays its checkpoint's points, so none is ever doubled.

    If the run `keeps_selfplay`, the `agent` line ends with that policy, and `response` goes on.
    `opponent` is the POLICY that the curves are against, unless the game is solo.
    """

    def __init__(
        self,
        run: Path,
        config: Mapping[str, Any],
        baselines: Sequence[str],
        scale: Scale = WINS,
        callback: Callback | None = None,
        keeps_selfplay: bool = False,
        opponent: str | None = None,
    ) -> None:
        self._versus = _versus(opponent)
        self._finally_versus = _versus(opponent and (config.get("opponents") or "selfplay"))
        self._level = ("mean_outcome" if scale.in_points else "win_rate") + self._versus
        self._scale, self._callback, self._keeps_selfplay = scale, callback, keeps_selfplay
        self._tracker = Tracker(config["logger"], run, config) if config.get("logger") else None
        self._run, self._folder = run, run / EVENTS_FOLDER
        self._points: list[Point] = []
        self._in_sweep = in_sweep = (run.parent / _SWEEP_FILE).exists()
        self._lines = (*_LINES, *baselines, *(() if in_sweep else _SAMPLED_LINES))
        self._unwritten: dict[str, list[Any]] = defaultdict(list)
        # TensorBoard reads a folder's files in the order of their names.
        self._file_name = f"events.out.tfevents.{time.time():.6f}.{os.getpid()}{_SUFFIX}"
        settings = flatten(config)
        with writing(self._folder):
            for events in self._folder.glob(f"*/events.out.tfevents.*{_SUFFIX}"):
                events.unlink()
        hparams = {k: v if isinstance(v, int | float) else str(v) for k, v in settings.items()}
        # The table shows only the start of an id, and merges runs that share one.
        summary = hparams_pb(hparams, trial_id=f"{run.name} in {run.parent}")
        self._unwritten["agent"].append(Event(wall_time=time.time(), summary=summary))
        self._flush()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, _: object, error: BaseException | None, __: object) -> None:
        if self._tracker:
            self._tracker.end(error)

    def add_points(self, points: Sequence[Point]) -> None:
        for point in points:
            self._mark_change_of_stage(point)
            self._draw(self._known(point))
            self._points.append(point)
        self._flush()
        if self._points:
            with suppress(InputError):  # the next point tries again, and `add_results` insists
                self._write_curve()
        for point in points:
            figures = {
                k: v for k, v in self._known(point).items() if k not in ("role", "stage", "step")
            }
            if self._keeps_selfplay:
                figures["is_response"] = float(is_response(point["stage"]))
            self._track(point["role"], figures, point["step"])
            if self._callback:
                self._callback(dict(point))

    def _write_curve(self) -> None:
        """On Windows, a file that is open in a spreadsheet cannot be replaced or removed."""
        curve, spare = self._run / CURVE_FILE, self._run / SPARE_CURVE_FILE
        try:
            write_curve(curve, self._points)
            remove_own(spare)
        except InputError:
            if not spare.exists():
                notify(f"note: {curve} cannot be replaced, so the curve is in {spare.name}.")
            write_curve(spare, self._points)

    def _known(self, point: Point) -> Point:
        """Without the values of figures that have only a range."""
        return {k: v for k, v in point.items() if not is_range(point, k, self._scale)}

    def _mark_change_of_stage(self, point: Point) -> None:
        """An upright line, as tall as the chart so far. TensorBoard keeps one value for a step."""
        before = [each for each in self._points if each["role"] == point["role"]]
        if self._in_sweep or not before or before[-1].get("stage") == point.get("stage"):
            return
        last, tag = before[-1], f"{point['role']}/{self._level}"
        levels = [each[line] for each in before for line in _LINES if line in each]
        self._add(f"{last['stage']}_ends", tag, min(levels), last["step"])
        self._add(f"{last['stage']}_ends", tag, max(levels), last["step"] + 1)

    def _draw(self, point: Point) -> None:
        role, step = point["role"], point["step"]
        own = "response" if self._keeps_selfplay and is_response(point["stage"]) else "agent"
        for line in self._lines:
            if own == "agent" or not line.startswith("agent_"):
                tag = f"{role}/{self._level}"
                self._add(own if line == "agent" else line, tag, point.get(line), step)
        for name in (*SHORTFALLS, "model_steps"):
            self._add(own, f"{role}/{name}", point.get(name), step)
        for name in ("skill", "edge"):
            self._add(own, f"{role}/{name}{self._versus}", point.get(name), step)
        for name, value in best_possible(point, self._scale).items():
            self._add("optimal", f"{role}/{name}{self._versus}", value, step)

    def add_diagnostics(self, stage: str, step: int, diagnostics: Mapping[str, float]) -> None:
        for name, value in diagnostics.items():
            self._add("agent", f"train_{stage}/{name}", value, step)
        self._track(f"train_{stage}", diagnostics, step)

    def add_results(self, result: Result) -> None:
        """The final figures, for the HParams table to sort by."""
        self._write_curve()
        end = max(point["step"] for point in self._points)
        for role, own in result.roles.items():
            figures = {name: figure for name, figure in own.items() if result.knows(figure)}
            for name, figure in figures.items():
                if figure and FIGURES[name].headline:
                    versus = "" if name in SHORTFALLS else self._finally_versus
                    self._add("agent", f"result/{role}/{name}{versus}", figure.value, end)
            self._track(f"result/{role}", {k: v.value for k, v in figures.items() if v}, end)
        self._flush()

    def _track(self, prefix: str, values: Mapping[str, float | None], step: int) -> None:
        if self._tracker:
            self._tracker.log(
                {f"{prefix}/{k}": v for k, v in values.items() if v is not None}, step
            )

    def _add(self, line: str, tag: str, value: float | None, step: int) -> None:
        if value is not None:
            summary = Summary(value=[Summary.Value(tag=tag, simple_value=value)])
            self._unwritten[line].append(Event(wall_time=time.time(), step=step, summary=summary))

    def _flush(self) -> None:
        """Not by TensorBoard's own writer, whose thread would die of an error out of our sight."""
        for line, events in self._unwritten.items():
            path = self._folder / line / self._file_name
            with writing(path):
                path.parent.mkdir(parents=True, exist_ok=True)
                with path.open("ab") as file:
                    header = Event(wall_time=time.time(), file_version="brain.Event:2")
                    for event in events if file.tell() else (header, *events):
                        RecordWriter(file).write(event.SerializeToString())
        self._unwritten.clear()


def _versus(policy: str | None) -> str:
    """The end of a tag. A slash in it would begin another group of charts."""
    return "_vs_" + re.sub(r"[^\w.@+-]", "_", Path(policy).name) if policy else ""

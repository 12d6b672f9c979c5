"""What a run shows while it goes: TensorBoard's events, curve.csv, and any tracker or callback.

TensorBoard draws a chart per tag and a line per folder. So each line has a folder of its own, and
they share the tag `ROLE/win_rate`, or `ROLE/mean_outcome` in a game of points.
"""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, Self

from tensorboard.plugins.hparams.summary_v2 import hparams_pb
from torch.utils.tensorboard import SummaryWriter

from ludometer.agents.training.trackers import Tracker
from ludometer.glossary import FIGURES
from ludometer.measure.curves import SHORTFALLS, Callback, Point, best_possible, write_curve
from ludometer.result import Figures
from ludometer.scale import WINS, Scale
from ludometer.storage.files import writing
from ludometer.storage.runs import EVENTS_FOLDER, flatten

_LINES = ("agent", "optimal", "random")
# A sweep's jobs leave these to curve.csv. They would bury the agents' lines, and with more than
# 40 folders the Scalars view opens empty.
_SAMPLED_LINES = ("agent_sampled", "agent_sampled_low", "agent_sampled_high", "random_sampled")
_SWEEP_FILE = "multirun.yaml"
# Tells our event files from any that the user keeps in the same folder.
_SUFFIX = ".ludometer"


class Logger:
    """Starts empty: a resumed run replays its checkpoint's points, so none is ever doubled."""

    def __init__(
        self,
        run: Path,
        config: Mapping[str, Any],
        baselines: Sequence[str],
        scale: Scale = WINS,
        callback: Callback | None = None,
    ) -> None:
        self._scale, self._callback = scale, callback
        self._tracker = Tracker(config["logger"], run, config) if config.get("logger") else None
        self._run, self._folder = run, run / EVENTS_FOLDER
        self._points: list[Point] = []
        in_sweep = (run.parent / _SWEEP_FILE).exists()
        self._lines = (*_LINES, *baselines, *(() if in_sweep else _SAMPLED_LINES))
        self._writers: dict[str, Any] = {}
        settings = flatten(config)
        with writing(self._folder):
            for events in self._folder.glob(f"*/events.out.tfevents.*{_SUFFIX}"):
                events.unlink()
            hparams = {k: v if isinstance(v, int | float) else str(v) for k, v in settings.items()}
            # The table shows only the start of an id, and merges runs that share one.
            summary = hparams_pb(hparams, trial_id=f"{run.name} in {run.parent}")
            self._writer("agent").file_writer.add_summary(summary)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, _: object, error: BaseException | None, __: object) -> None:
        self.close()
        if self._tracker:
            self._tracker.end(error)

    def add_points(self, points: Sequence[Point]) -> None:
        for point in points:
            self._draw(point)
        for writer in self._writers.values():
            writer.flush()
        self._points += points
        if self._points:
            write_curve(self._run, self._points)
        for point in points:
            figures = {k: v for k, v in point.items() if k not in ("role", "stage", "step")}
            self._track(point["role"], figures, point["step"])
            if self._callback:
                self._callback(dict(point))

    def _draw(self, point: Point) -> None:
        role, step = point["role"], point["step"]
        level = "mean_outcome" if self._scale.in_points else "win_rate"
        for line in self._lines:
            self._add(line, f"{role}/{level}", point.get(line), step)
        for name in (*SHORTFALLS, "skill", "edge"):
            self._add("agent", f"{role}/{name}", point.get(name), step)
        for name, value in best_possible(point, self._scale).items():
            self._add("optimal", f"{role}/{name}", value, step)

    def add_diagnostics(self, stage: str, step: int, diagnostics: Mapping[str, float]) -> None:
        for name, value in diagnostics.items():
            self._add("agent", f"train_{stage}/{name}", value, step)
        self._track(f"train_{stage}", diagnostics, step)

    def add_results(self, roles: Mapping[str, Figures]) -> None:
        """The final figures, for the HParams table to sort by."""
        for role, figures in roles.items():
            for name, figure in figures.items():
                if figure and FIGURES[name].headline:
                    self._add("agent", f"result/{role}/{name}", figure.value, 0)
            self._track(f"result/{role}", {k: v.value for k, v in figures.items() if v}, 0)

    def close(self) -> None:
        for writer in self._writers.values():
            writer.close()

    def _track(self, prefix: str, values: Mapping[str, float | None], step: int) -> None:
        if self._tracker:
            self._tracker.log(
                {f"{prefix}/{k}": v for k, v in values.items() if v is not None}, step
            )

    def _add(self, line: str, tag: str, value: float | None, step: int) -> None:
        if value is not None:
            self._writer(line).add_scalar(tag, value, step)

    def _writer(self, line: str) -> Any:
        if line not in self._writers:
            self._writers[line] = SummaryWriter(str(self._folder / line), filename_suffix=_SUFFIX)
        return self._writers[line]

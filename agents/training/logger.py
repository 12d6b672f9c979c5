"""A run's TensorBoard events.

TensorBoard draws a chart per tag and a line per folder. So each line has a folder of its own, and
they share the tag `ROLE/win_rate`.
"""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from tensorboard.plugins.hparams.summary_v2 import hparams_pb
from torch.utils.tensorboard import SummaryWriter

from ludometer.analysis.curves import Point
from ludometer.analysis.scores import Figures
from ludometer.files import writing
from ludometer.runs import flatten

_LINES = ("agent", "optimal", "random")
# A sweep's jobs leave these to curve.csv. They would bury the agents' lines, and with more than
# 40 folders the Scalars view opens empty.
_SAMPLED_LINES = ("agent_sampled", "agent_sampled_low", "agent_sampled_high", "random_sampled")
_SWEEP_FILE = "multirun.yaml"
# Tells our event files from any that the user keeps in the same folder.
_SUFFIX = ".ludometer"


class Board:
    """Starts empty: a resumed run replays its checkpoint's points, so none is ever doubled."""

    def __init__(self, run: Path, config: Mapping[str, Any], baselines: Sequence[str]) -> None:
        self._folder = run / "tensorboard"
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

    def add_point(self, point: Point) -> None:
        role, step = point["role"], point["step"]
        for line in self._lines:
            self._add(line, f"{role}/win_rate", point.get(line), step)
        for name in ("regret", "skill"):
            self._add("agent", f"{role}/{name}", point.get(name), step)
        if optimal := point.get("optimal"):
            self._add("optimal", f"{role}/skill", 1 - point["random"] / optimal, step)

    def add_diagnostics(self, stage: str, step: int, diagnostics: Mapping[str, float]) -> None:
        for name, value in diagnostics.items():
            self._add("agent", f"train_{stage}/{name}", value, step)

    def add_results(self, roles: Mapping[str, Figures]) -> None:
        """The final figures, for the HParams table to sort by."""
        for role, figures in roles.items():
            for name in ("agent", "agent_skill", "regret", "best_response_gain"):
                if figure := figures.get(name):
                    self._add("agent", f"result/{role}/{name}", figure.value, 0)

    def flush(self) -> None:
        for writer in self._writers.values():
            writer.flush()

    def close(self) -> None:
        for writer in self._writers.values():
            writer.close()

    def _add(self, line: str, tag: str, value: float | None, step: int) -> None:
        if value is not None:
            self._writer(line).add_scalar(tag, value, step)

    def _writer(self, line: str) -> Any:
        if line not in self._writers:
            self._writers[line] = SummaryWriter(str(self._folder / line), filename_suffix=_SUFFIX)
        return self._writers[line]

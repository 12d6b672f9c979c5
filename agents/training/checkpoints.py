"""A run's progress in one file, and stopping only when it is saved."""

import signal
import threading
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from types import FrameType
from typing import Any, Self

from ludometer.measure.curves import Point
from ludometer.storage.array_files import read_arrays, write_arrays
from ludometer.storage.migrations import upgrade_checkpoint
from ludometer.storage.runs import CHECKPOINT_FILE
from ludometer.support.arrays import Snapshot, nest, part

CHECKPOINT_FORMAT = 3

_LOGGED = ("points", "diagnostics", "cpu_seconds", "timings")

# Slurm warns with SIGUSR2 under submitit, and commonly with SIGUSR1 elsewhere.
_STOP_SIGNALS = [
    getattr(signal, name)
    for name in ("SIGINT", "SIGTERM", "SIGUSR1", "SIGUSR2")
    if hasattr(signal, name)
]


@dataclass
class Checkpoint:
    """Each finished stage's weights, the state of the stage after them, and what was logged."""

    finished: dict[str, Snapshot] = field(default_factory=dict)
    current: Snapshot = field(default_factory=dict)
    points: list[Point] = field(default_factory=list)
    diagnostics: list[tuple[str, int, dict[str, float]]] = field(default_factory=list)
    # The time spent learning so far, and as it stood at each stage and step of the curves.
    cpu_seconds: float = 0
    timings: list[tuple[str, int, float]] = field(default_factory=list)

    @classmethod
    def load(cls, folder: Path) -> Self:
        """The folder's checkpoint, or an empty one."""
        if not (folder / CHECKPOINT_FILE).exists():
            return cls()
        header, arrays = read_arrays(folder / CHECKPOINT_FILE, CHECKPOINT_FORMAT)
        arrays = upgrade_checkpoint(header, arrays)
        finished = {
            name: part(f"finished/{i}", arrays) for i, name in enumerate(header["finished"])
        }
        logged = {name: header[name] for name in _LOGGED if name in header}
        return cls(finished, part("current", arrays), **logged)

    def save(self, folder: Path) -> None:
        header = {
            "format": CHECKPOINT_FORMAT,
            "finished": list(self.finished),
            **{name: getattr(self, name) for name in _LOGGED},
        }
        arrays = nest("current", self.current)
        for index, result in enumerate(self.finished.values()):
            arrays |= nest(f"finished/{index}", result)
        write_arrays(folder / CHECKPOINT_FILE, header, arrays)


class HeldSignals:
    """Holds back signals to stop until `release`. A second Ctrl-C does not wait."""

    def __init__(self) -> None:
        self.pending: list[int] = []
        self._usual: dict[int, Callable[[int, FrameType | None], Any] | int | None] = {}

    def __enter__(self) -> Self:
        if threading.current_thread() is threading.main_thread():
            self._usual = {number: signal.signal(number, self._hold) for number in _STOP_SIGNALS}
        return self

    def __exit__(self, *_: object) -> None:
        for number, handler in self._usual.items():
            signal.signal(number, signal.SIG_DFL if handler is None else handler)
        pending, self.pending = self.pending, []
        for number in pending:
            signal.raise_signal(number)

    def release(self) -> None:
        """Let held signals act. This returns if they are ignored, as submitit does SIGTERM."""
        self.__exit__()
        self.__enter__()

    def _hold(self, number: int, _: FrameType | None) -> None:
        if number == signal.SIGINT and number in self.pending:
            self.pending.remove(number)
            raise KeyboardInterrupt
        self.pending.append(number)

"""Ctrl-C and SIGTERM under the local launcher: every job saves, and then every process ends.

Left alone, joblib answers Ctrl-C, or the death of one worker, by killing all the workers, and
SIGTERM orphans them. So here no process dies of a signal. The sweep passes it on and waits, running
jobs are interrupted, and later ones are skipped.
"""

import multiprocessing
import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from types import FrameType
from typing import Any

from omegaconf import DictConfig

from ludometer.support.errors import InputError
from ludometer.support.terminal import notify

_SIGNALS = (signal.SIGINT, signal.SIGTERM)


@dataclass
class _Process:
    """Where this process stands. With one job at a time, it is both the sweep and its worker."""

    stopped_by: int | None = None
    in_job: bool = False


_this = _Process()


@contextmanager
def stopping_together(launcher: DictConfig) -> Iterator[None]:
    """Run a sweep, which a signal ends only once its local jobs have saved."""
    is_local = launcher._target_.endswith(".JoblibLauncher")
    if not is_local or threading.current_thread() is not threading.main_thread():
        yield
        return
    from joblib import parallel  # type: ignore[import-untyped]

    # Hydra asks for this backend by name, and has no setting for how its workers start.
    backend = parallel.BACKENDS["loky"]
    parallel.register_parallel_backend("loky", partial(backend, initializer=_listen))
    usual = {number: signal.signal(number, _stop_sweep) for number in _SIGNALS}
    try:
        yield
    finally:
        parallel.register_parallel_backend("loky", backend)
        for number, handler in usual.items():
            signal.signal(number, handler or signal.SIG_DFL)
        stopped_by, _this.stopped_by = _this.stopped_by, None
        if stopped_by:
            _end_workers()
            notify("Stopped. To carry on, repeat the command with the same out=.")
            raise KeyboardInterrupt if stopped_by == signal.SIGINT else SystemExit(128 + stopped_by)


@contextmanager
def stoppable() -> Iterator[None]:
    """Run a job. Hydra takes an `InputError` for the end of that job alone, and goes on waiting."""
    try:
        _this.in_job = True
        if _this.stopped_by:
            raise KeyboardInterrupt
        yield
    except KeyboardInterrupt:
        if not _this.stopped_by:
            raise
        raise InputError("it was stopped by a signal.") from None
    finally:
        _this.in_job = False


def _listen() -> None:
    for number in _SIGNALS:
        signal.signal(number, _stop_job)


def _stop_job(number: int, _: FrameType | None) -> None:
    if not _this.stopped_by:
        _this.stopped_by = number
        if _this.in_job:
            raise KeyboardInterrupt


def _stop_sweep(number: int, frame: FrameType | None) -> None:
    if _this.stopped_by and number == signal.SIGINT:
        raise KeyboardInterrupt
    # With SIGTERM, since a terminal has sent them its Ctrl-C too, and a second would not wait.
    for worker in _workers():
        worker.terminate()
    _stop_job(number, frame)


def _workers() -> list[Any]:
    return [child for child in multiprocessing.active_children() if child.name.startswith("Loky")]


def _end_workers() -> None:
    from joblib.externals.loky import get_reusable_executor  # type: ignore[import-untyped]

    if _workers():
        get_reusable_executor(reuse=True).shutdown(kill_workers=True)

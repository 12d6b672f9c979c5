"""The one pool of worker processes: loky's, which are spawned on every system.

They do not import `__main__`, so a script needs no guard, and a notebook's classes travel by value.
"""

import io
import multiprocessing
import os
import pickle
import signal
import sys
import threading
import warnings
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import FIRST_EXCEPTION, Future, wait
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from functools import _lru_cache_wrapper, lru_cache
from multiprocessing.connection import Connection
from types import FunctionType, ModuleType
from typing import Any, Self, TypeVar

import cloudpickle
from joblib.externals import loky

from ludometer.support.errors import InputError
from ludometer.support.fingerprint.digest import fingerprint
from ludometer.support.fingerprint.objects import is_library
from ludometer.support.resources import capped_by, cpu_share
from ludometer.support.terminal import notify, progress
from ludometer.support.user_code import refusing_exit

Answer = TypeVar("Answer")
Advance = Callable[[float], None]
# A task is given a function to call with the work that it has just done.
Task = Callable[[Advance], Answer]

_SECONDS_BETWEEN_LOOKS = 0.2
_THREAD_VARIABLES = [f"{name}_NUM_THREADS" for name in ("OMP", "OPENBLAS", "MKL", "NUMBA")]
# A terminal and Slurm send these to every process of a job. They are the parent's to act on.
STOP_SIGNALS = [
    getattr(signal, name)
    for name in ("SIGINT", "SIGTERM", "SIGUSR1", "SIGUSR2")
    if hasattr(signal, name)
]


class UnsendableError(Exception):
    """Workers cannot be given a true copy of what they need."""


class Pool:
    """Workers that start on first use, and end with the `with` block or with this process.

    Each gets one copy of the `shared` objects, to which tasks may refer at no cost. It imports the
    user's modules afresh, so it checks that they are as they are here, and calls `is_true_copy`.
    """

    def __init__(
        self,
        *shared: object,
        size: int | None = None,
        is_true_copy: Callable[[], bool] = lambda: True,
    ) -> None:
        self._shared, self._is_true_copy = shared, is_true_copy
        may_have_children = not multiprocessing.current_process().daemon
        self.size = (size or cpu_share()) if may_have_children else 1
        self._in_this_process = self.size < 2
        self._executor: Any = None
        self._resources = ExitStack()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.close()

    def close(self) -> None:
        """Kill the workers. Further work starts new ones."""
        self._executor = None
        self._resources.close()

    def submit(self, function: Callable[..., Answer], *arguments: object) -> Future[Answer]:
        """Have a worker make one call."""
        call = _dumps((function, arguments), self._shared)
        with _signals_blocked():
            self._executor = self._executor or self._start()
            future: Future[Answer] = self._executor.submit(_call, call)
        return future

    def run_all(self, title: str, tasks: Sequence[Task[Answer]], work: float) -> list[Answer]:
        """`run` under one progress bar."""
        with progress(title, work) as advance:
            return self.run(tasks, advance)

    def run(self, tasks: Sequence[Task[Answer]], advance: Advance) -> list[Answer]:
        """Each task's answer. Longer tasks should come first.

        A task may be begun twice. Ctrl-C interrupts those that are running, and waits for them.
        """
        answers: dict[int, Answer] = {}
        while not self._in_this_process and len(tasks) > 1 and len(answers) < len(tasks):
            try:
                self._gather(tasks, answers, advance)
            except (UnsendableError, loky.BrokenProcessPool) as error:
                self._recover(error)
        return [answers[i] if i in answers else task(advance) for i, task in enumerate(tasks)]

    def _gather(
        self, tasks: Sequence[Task[Answer]], answers: dict[int, Answer], advance: Advance
    ) -> None:
        futures: dict[int, Future[Answer]] = {}
        try:
            for index, task in enumerate(tasks):
                if index not in answers:
                    futures[index] = self.submit(task, _report)
            self._wait(list(futures.values()), advance)
        except (KeyboardInterrupt, SystemExit):
            if futures:
                self._to_interrupt.close()
                while wait(futures.values(), _SECONDS_BETWEEN_LOOKS).not_done:
                    self._take_reports(advance)
            self.close()
            raise
        finally:
            answers |= {i: f.result() for i, f in futures.items() if f.done() and not f.exception()}

    def _wait(self, futures: list[Future[Answer]], advance: Advance) -> None:
        with warnings.catch_warnings():
            # loky replaces a worker that has grown, between tasks.
            warnings.filterwarnings("ignore", "A worker stopped while some jobs")
            while futures:
                done, waiting = wait(futures, _SECONDS_BETWEEN_LOOKS, FIRST_EXCEPTION)
                for future in done:
                    future.result()
                self._take_reports(advance)
                futures = list(waiting)

    def _take_reports(self, advance: Advance) -> None:
        while not self._reports.empty():
            advance(self._reports.get())

    def _recover(self, error: Exception) -> None:
        self.close()
        if not isinstance(error, loky.process_executor.TerminatedWorkerError):
            self.size, self._in_this_process = 1, True
            notify(f"Working in one process, as the work cannot be sent to others: {error}")
        elif self.size > 1:
            self.size //= 2
            notify("A worker process was killed, perhaps for want of memory. Fewer will carry on.")
        else:
            raise InputError(
                "a worker process was killed even when it worked alone, perhaps for want of "
                "memory. Finished work is kept: to carry on, repeat the command with the same out=."
            ) from error

    def _start(self) -> Any:
        shared = _dumps((self._shared, self._is_true_copy))
        context = loky.backend.get_context("loky")
        # Closing a pipe reaches a worker on Windows too, and a killed parent closes its own.
        interrupt, self._to_interrupt = context.Pipe(duplex=False)
        lifeline, to_lifeline = context.Pipe(duplex=False)
        self._reports = context.SimpleQueue()
        for pipe in (interrupt, self._to_interrupt, lifeline, to_lifeline, self._reports):
            self._resources.callback(pipe.close)
        share = max(cpu_share() // self.size, 1)
        threads = {name: str(capped_by(name, share)) for name in _THREAD_VARIABLES}
        executor = loky.ProcessPoolExecutor(
            self.size,
            context=context,
            initializer=_begin,
            initargs=(shared, self._reports, interrupt, lifeline),
            # With one hash seed, an answer does not depend on which worker gave it.
            env={"PYTHONHASHSEED": "0", **threads},
        )
        self._resources.callback(executor.shutdown, kill_workers=True)
        return executor


@contextmanager
def _signals_blocked() -> Iterator[None]:
    """Processes inherit this, which protects loky's own, and a worker until it has its handlers."""
    if sys.platform == "win32":
        yield
        return
    usual = signal.pthread_sigmask(signal.SIG_BLOCK, STOP_SIGNALS)
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, usual)


class _Pickler(cloudpickle.Pickler):  # type: ignore[misc]
    """Writes a shared object as its number, and notes the user's code that it meets."""

    def __init__(self, file: io.BytesIO, shared: Sequence[object]) -> None:
        super().__init__(file)
        self._numbers = {id(value): number for number, value in enumerate(shared)}
        self.main_classes: dict[str, type] = {}
        self.imported: set[Any] = set()

    def persistent_id(self, value: object) -> int | None:
        return self._numbers.get(id(value))

    def reducer_override(self, value: Any) -> Any:
        if isinstance(value, _lru_cache_wrapper) and value.__module__ == "__main__":
            return _cached, (value.__wrapped__, value.cache_parameters())  # or it goes by its name
        if isinstance(value, type) and value.__module__ == "__main__":
            self.main_classes[value.__qualname__] = value
        reduced = super().reducer_override(value)
        if reduced is NotImplemented and _is_users_import(value):
            self.imported.add(value)
        return reduced


def _cached(function: Callable[..., Any], parameters: dict[str, Any]) -> Any:
    return lru_cache(**parameters)(function)


def _is_users_import(value: object) -> bool:
    if not isinstance(value, type | FunctionType | ModuleType | _lru_cache_wrapper):
        return False
    name = value.__name__ if isinstance(value, ModuleType) else value.__module__
    return not is_library(name, getattr(sys.modules.get(name), "__file__", None))


def _dumps(value: object, shared: Sequence[object] = ()) -> bytes:
    pickler = _Pickler(file := io.BytesIO(), shared)
    try:
        pickler.dump(value)
        digests = [(code, fingerprint(code, dir(code))) for code in pickler.imported]
        pickler.dump((dict(pickler.main_classes), digests))
    except Exception as error:
        raise UnsendableError(error) from error
    return file.getvalue()


# The rest runs in a worker.


@dataclass
class _Worker:
    pickled: bytes
    reports: Any
    shared: Sequence[object] | None = None
    interrupted: bool = False
    busy: bool = False


_worker: _Worker


class _Unpickler(pickle.Unpickler):
    def persistent_load(self, number: int) -> object:
        return (_worker.shared or ())[number]


def _loads(data: bytes) -> Any:
    unpickler = _Unpickler(io.BytesIO(data))
    value, (main_classes, digests) = unpickler.load(), unpickler.load()
    # Plain pickle, which packs states, finds a class by its name.
    vars(sys.modules["__main__"]).update(main_classes)
    for code, digest in digests:
        if fingerprint(code, dir(code)) != digest:
            raise UnsendableError(f"{code.__name__} has changed since it was imported.")
    return value


def _begin(shared: bytes, reports: Any, interrupt: Connection, lifeline: Connection) -> None:
    global _worker
    _worker = _Worker(shared, reports)
    for number in STOP_SIGNALS:
        signal.signal(number, _on_signal)
    if sys.platform != "win32":
        signal.pthread_sigmask(signal.SIG_UNBLOCK, STOP_SIGNALS)
    threading.Thread(target=_obey_parent, args=(interrupt, lifeline), daemon=True).start()


def _obey_parent(interrupt: Connection, lifeline: Connection) -> None:
    multiprocessing.connection.wait([interrupt])
    _worker.interrupted = True
    signal.raise_signal(signal.SIGTERM)  # as a signal, so that training saves first
    multiprocessing.connection.wait([lifeline])
    os._exit(1)


def _on_signal(*_: object) -> None:
    if _worker.interrupted and _worker.busy:
        _worker.busy = False
        raise KeyboardInterrupt


def _call(call: bytes) -> Any:
    try:
        _worker.busy = True
        _on_signal()
        function, arguments = _received(call)
        with refusing_exit():  # here, where it is known who called it
            return function(*arguments)
    finally:
        _worker.busy = False


def _received(call: bytes) -> Any:
    try:
        if _worker.shared is None:
            shared, is_true_copy = _loads(_worker.pickled)
            if not is_true_copy():
                raise UnsendableError("a copy of it behaves differently.")
            _worker.shared = shared
        return _loads(call)
    except Exception as error:
        raise UnsendableError(str(error)) from error


def _report(amount: float) -> None:
    _worker.reports.put(amount)

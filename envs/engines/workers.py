"""Forked processes that apply one function to a queue of jobs.

A fork inherits the game, wherever it was defined, and hashes as its parent does. Workers only save
time: when one fails in any way they all stop, and the caller does the job itself and meets the
failure there, where it can be reported.
"""

import ctypes
import os
import signal
import sys
import warnings
from collections import deque
from collections.abc import Callable
from contextlib import suppress
from multiprocessing import Pipe
from multiprocessing.connection import Connection
from typing import Any, Generic, NoReturn, TypeVar

import numba

from ludometer.envs.validation.stalls import patience
from ludometer.support.resources import usable_cpus

Answer = TypeVar("Answer")

# Past this many, they would wait for the parent to take their answers.
_MOST_WORKERS = 8
_PR_SET_PDEATHSIG = 1


def _cpus() -> int:
    """A sweep gives each job its share through Numba's setting. Only Linux forks safely."""
    return min(usable_cpus(), numba.config.NUMBA_NUM_THREADS) if sys.platform == "linux" else 1


class Workers(Generic[Answer]):
    """Answers come back in the order of their jobs. Each worker has one job at a time."""

    def __init__(self, work: Callable[..., Answer]) -> None:
        self._work = work
        self._pids: list[int] = []
        self.idle: deque[Connection] = deque()
        self._busy: deque[Connection] = deque()

    def __len__(self) -> int:
        return len(self._pids)

    def __enter__(self) -> None:
        """They start only when asked, and stop however the block ends."""

    def __exit__(self, *error: object) -> None:
        self.stop()

    def start(self) -> None:
        """Fork, if there are CPUs to spare."""
        cpus = _cpus()
        with suppress(OSError), warnings.catch_warnings():
            warnings.filterwarnings("ignore", ".*fork", DeprecationWarning)
            for _ in range(min(cpus, _MOST_WORKERS) if cpus > 1 else 0):
                (ours, theirs), parent = Pipe(), os.getpid()
                if not (pid := os.fork()):
                    self._serve(theirs, parent)
                theirs.close()
                self._pids.append(pid)
                self.idle.append(ours)

    def submit(self, *arguments: Any) -> None:
        """Give a job to an idle worker."""
        self._busy.append(self.idle.popleft())
        with suppress(OSError):  # `collect` will find it dead
            self._busy[-1].send(arguments)

    def collect(self) -> Answer | None:
        """The answer to the oldest job, or None if the workers have stopped."""
        with suppress(EOFError, OSError):
            if self._busy and self._busy[0].poll(min(patience(), 3600)):
                answer: Answer = self._busy[0].recv()
                self.idle.append(self._busy.popleft())
                return answer
        self.stop()
        return None

    def stop(self) -> None:
        """End the workers, and forget their jobs."""
        while self._pids:
            with suppress(ProcessLookupError, ChildProcessError):
                os.kill(pid := self._pids.pop(), signal.SIGKILL)
                os.waitpid(pid, 0)
        for connections in (self.idle, self._busy):
            while connections:
                connections.pop().close()

    def _serve(self, connection: Connection, parent: int) -> NoReturn:
        try:
            # Ctrl-C and a scheduler's warnings are the parent's to handle. Its death ends us.
            signal.pthread_sigmask(signal.SIG_BLOCK, signal.valid_signals())
            ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, ctypes.c_ulong(signal.SIGKILL))
            while os.getppid() == parent:
                connection.send(self._work(*connection.recv()))
        finally:
            os._exit(0)

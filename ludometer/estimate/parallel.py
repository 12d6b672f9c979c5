"""Running independent tasks on every core, with one progress bar for them all."""

import multiprocessing
import os
import signal
import sys
import threading
import time
from collections.abc import Callable, Sequence
from concurrent.futures import FIRST_EXCEPTION, ProcessPoolExecutor, wait
from concurrent.futures.process import BrokenProcessPool
from typing import Any, TypeVar

import torch

from ludometer.support.errors import InputError
from ludometer.support.resources import usable_cpus
from ludometer.support.terminal import progress
from ludometer.support.user_code import refusing_exit

Answer = TypeVar("Answer")
# A task is given a function to call with the work that it has just done.
Task = Callable[[Callable[[float], None]], Answer]

_SECONDS_BETWEEN_LOOKS = 0.2

# In a worker: its tasks and the work done, which it inherits and so needs no copy of.
_inherited: tuple[Sequence[Task[Any]], Any]


def worker_count() -> int:
    """Forked workers inherit the user's game as it is, but forking is safe only in these cases."""
    safe = sys.platform == "linux" and not torch.cuda.is_available()
    return usable_cpus() if safe and not multiprocessing.current_process().daemon else 1


def run_all(title: str, tasks: Sequence[Task[Answer]], work: float) -> list[Answer]:
    """Each task's answer. Longer tasks should come first."""
    if (workers := min(worker_count(), len(tasks))) < 2:
        with progress(title, work) as advance:
            return [task(advance) for task in tasks]

    context = multiprocessing.get_context("fork")
    done, shown, before = context.Value("d"), 0.0, set(multiprocessing.active_children())
    with ProcessPoolExecutor(workers, context, _start, (tasks, done, os.getpid())) as pool:
        try:
            futures = [pool.submit(_run, index) for index in range(len(tasks))]
            with progress(title, work) as advance:
                while not all(future.done() for future in futures):
                    for future in wait(futures, _SECONDS_BETWEEN_LOOKS, FIRST_EXCEPTION).done:
                        future.result()
                    advance((now := done.value) - shown)
                    shown = now
        except BaseException as error:
            for worker in set(multiprocessing.active_children()) - before:
                worker.kill()
            if isinstance(error, BrokenProcessPool):
                raise InputError(
                    "a worker process was killed, perhaps for want of memory. Finished work is "
                    "kept: to carry on, repeat the command with the same out=."
                ) from error
            raise
        return [future.result() for future in futures]


def _start(tasks: Sequence[Task[Any]], done: Any, parent: int) -> None:
    global _inherited
    _inherited = tasks, done
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent ends its workers itself
    threading.Thread(target=_end_with, args=(parent,), daemon=True).start()


def _end_with(parent: int) -> None:
    while os.getppid() == parent:
        time.sleep(_SECONDS_BETWEEN_LOOKS)
    os._exit(1)


def _run(index: int) -> Any:
    tasks, done = _inherited

    def advance(amount: float) -> None:
        with done.get_lock():
            done.value += amount

    with refusing_exit():  # here, where it is known who called it
        return tasks[index](advance)

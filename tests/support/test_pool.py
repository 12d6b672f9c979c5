import multiprocessing
import os
import signal
import subprocess
import sys
import threading
import time
from contextlib import contextmanager
from functools import partial
from types import ModuleType

import psutil
import pytest

from ludometer import InputError, prepare
from ludometer.support import pool as pools
from ludometer.support.errors import RulesError
from ludometer.support.pool import STOP_SIGNALS, Pool


@pytest.fixture(autouse=True)
def _no_fork_and_no_process_left(monkeypatch):
    monkeypatch.delattr(os, "fork", raising=False)
    before = multiprocessing.active_children()
    yield
    assert multiprocessing.active_children() == before


def test_workers_answer_in_order_report_progress_and_get_one_copy_of_what_is_shared(monkeypatch):
    shown, shared = [], []
    monkeypatch.setattr(pools, "progress", contextmanager(lambda *_: (yield shown.append)))
    monkeypatch.setattr(pools, "cpu_share", lambda: 7)

    def square(number, advance):
        advance(number)
        shared.append(number)
        return number**2, os.getpid(), len(shared), os.environ["NUMBA_NUM_THREADS"]

    with Pool(shared, size=2) as pool:
        answers = pool.run_all("test", [partial(square, n) for n in range(5)], 10)
    squares, workers, calls, threads = zip(*answers, strict=True)
    assert squares == (0, 1, 4, 9, 16)
    assert os.getpid() not in workers
    assert max(calls) >= 3
    assert set(threads) == {"3"}
    assert sorted(shown) == [0, 1, 2, 3, 4]


@pytest.mark.parametrize("bad", ["rule", "exit"])
def test_one_failure_ends_every_worker(bad):
    def fail(_):
        if bad == "exit":
            sys.exit(0)
        raise RulesError("a broken rule")

    with pytest.raises(InputError, match=bad), Pool(size=2) as pool:
        pool.run_all("test", [fail, lambda _: time.sleep(3600)], 2)


def test_a_dead_workers_task_is_done_again(tmp_path):
    def die_once(_):
        if not (tmp_path / "died").exists():
            (tmp_path / "died").touch()
            os._exit(0)
        return "done"

    with Pool(size=2) as pool:
        assert pool.run_all("test", [die_once, lambda _: 1], 2) == ["done", 1]


def test_a_task_that_kills_every_worker_is_an_error_of_one_line():
    with pytest.raises(InputError, match="was killed") as caught, Pool(size=2) as pool:
        pool.run_all("test", [lambda _: os._exit(9), lambda _: 1], 2)
    assert len(caught.value.lines) == 1


@pytest.mark.parametrize(
    "make",
    [lambda: Pool(threading.Lock(), size=2), lambda: Pool(size=2, is_true_copy=lambda: False)],
    ids=["no pickle", "untrue copy"],
)
def test_what_cannot_be_copied_is_worked_on_here(make, capsys):
    with make() as pool:
        assert pool.run_all("test", [lambda _: os.getpid()] * 2, 2) == [os.getpid()] * 2
    assert "Working in one process" in capsys.readouterr().err


def test_a_schedulers_signals_are_left_to_the_parent(tmp_path):
    def signalled(_):
        for number in STOP_SIGNALS:
            signal.raise_signal(number)
        return os.getpid()

    usual = signal.signal(STOP_SIGNALS[-1], lambda *_: (tmp_path / "handled").touch())
    try:
        with Pool(size=2) as pool:
            assert os.getpid() not in pool.run_all("test", [signalled] * 2, 2)
            assert pool.size == 2
    finally:
        signal.signal(STOP_SIGNALS[-1], usual)
    assert not (tmp_path / "handled").exists()


def test_ctrl_c_lets_running_tasks_save_with_no_signal_between_processes(tmp_path, monkeypatch):
    def interrupt(_):
        if len(list(tmp_path.glob("began*"))) == 2 and not (tmp_path / "once").exists():
            (tmp_path / "once").touch()
            raise KeyboardInterrupt

    def work(name, advance):
        try:
            (tmp_path / f"began {name}").touch()
            while True:
                advance(1)
                time.sleep(0.01)
        finally:
            (tmp_path / f"saved {name}").touch()

    monkeypatch.setattr(pools, "progress", contextmanager(lambda *_: (yield interrupt)))
    # As on Windows, where this cannot be caught.
    monkeypatch.setattr(
        multiprocessing.process.BaseProcess, "terminate", lambda p: os.kill(p.pid, 9)
    )
    with pytest.raises(KeyboardInterrupt), Pool(size=2) as pool:
        pool.run_all("test", [partial(work, name) for name in "abc"], 1)
    assert sorted(path.name for path in tmp_path.glob("saved*")) == ["saved a", "saved b"]


def test_workers_of_a_script_without_a_guard_die_with_it(tmp_path):
    (script := tmp_path / "script.py").write_text("""
import os, time
from ludometer.support.pool import Pool
def work(_):
    os.write(1, b"%d\\n" % os.getpid())
    time.sleep(3600)
Pool(size=2).run_all("test", [work, work], 2)
""")
    with subprocess.Popen([sys.executable, script], stdout=subprocess.PIPE) as parent:
        workers = [psutil.Process(int(parent.stdout.readline())) for _ in range(2)]
        assert {worker.ppid() for worker in workers} == {parent.pid}
        parent.kill()
        # The pipe closes when the last process that holds it has gone.
        assert parent.communicate(timeout=120)[0] == b""


RACE = """
import functools
from typing import NamedTuple
from ludometer import CHANCE, OVER

RARE_PRIZE = 1

class State(NamedTuple):
    steps: int
    last: str

@functools.cache
def triangle(n):
    return n and n + triangle(n - 1)

class Race:
    roles, num_actions, perfect_information = ("runner",), 2, True
    def __init__(self): self._seen = {}
    def start(self): return State(0, "")
    def mover(self, state): return OVER if state.steps == 30 or state.last == "stop" else 0
    def chances(self, state): return []
    def actions(self, state): return [0, 1]
    def step(self, state, move): return State(state.steps + move, ("stop", "run")[move])
    def outcome(self, state): return [RARE_PRIZE if state.steps == 30 else 0]
    def observe(self, state, player): return self._seen.setdefault(state, [triangle(state.steps)])
"""


@pytest.mark.medium
@pytest.mark.parametrize(
    ("name", "prize", "in_workers"),
    [("__main__", 0.5, True), ("race", 1, True), ("race", 0.5, False)],
)
def test_workers_play_the_rules_as_they_are_here(name, prize, in_workers, tmp_path, monkeypatch):
    module = ModuleType(name)
    if name != "__main__":
        module.__file__ = str(tmp_path / "race.py")
        (tmp_path / "race.py").write_text(RACE)
        monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setitem(sys.modules, name, module)
    monkeypatch.setattr(pools, "cpu_share", lambda: 2)
    exec(compile(RACE, vars(module).get("__file__", "<cell>"), "exec"), vars(module))
    module.RARE_PRIZE = prize
    prepared = prepare(module.Race()).without_oracle()

    def ask(_):
        return os.getpid(), prepared.identity, prepared.engine.graph.outcomes.max()

    with prepared.pool() as pool:
        for process, identity, best in pool.run_all("test", [ask, ask], 2):
            assert (identity, best) == (prepared.identity, prize)
            assert (process != os.getpid()) == in_workers

import shutil
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

import numba
import psutil
import pytest

from ludometer import InputError
from ludometer.envs.ur.game import Ur, UrBlitz
from ludometer.oracle.ur import resources, stage
from ludometer.oracle.ur.cache import Cache
from ludometer.oracle.ur.table import Table
from support.ur import every_rule_set

GAME = Ur(pieces=3)
STAGES = 6


@pytest.fixture(scope="module")
def good_bytes():
    return Cache(GAME).optimal().path.read_bytes()


@pytest.fixture
def cache(good_bytes, tmp_path, monkeypatch):
    monkeypatch.setenv("LUDOMETER_CACHE", str(tmp_path))
    return Cache(GAME)


@pytest.fixture
def solved(cache, monkeypatch):
    """The residual of every stage solved during the test."""
    residuals, append = [], Table.append

    def counting(table, stage, residual):
        residuals.append(residual)
        append(table, stage, residual)

    monkeypatch.setattr(Table, "append", counting)
    return residuals


def test_a_folder_belongs_to_one_rule_set():
    games = [*every_rule_set(1), Ur(pieces=2)]
    assert len({Cache(game).folder for game in games}) == len(games)
    assert Cache(UrBlitz(pieces=1)).folder == Cache(Ur(**UrBlitz(pieces=1).model_dump())).folder


def test_two_jobs_solve_once(cache, solved):
    with ThreadPoolExecutor(2) as pool:
        rates = list(pool.map(lambda _: Cache(GAME).floors("optimal"), range(2)))
    assert rates[0] == rates[1]
    assert len(solved) == STAGES + GAME.pieces**2
    assert [file.name for file in cache.folder.glob("*.f32")] == ["optimal.f32"]


@pytest.mark.parametrize(("keep", "redone"), [(-1, 1), (100_000, 3), (0, STAGES)])
def test_a_truncated_table_is_rebuilt_from_its_last_whole_stage(
    cache, solved, good_bytes, keep, redone
):
    cache.optimal().path.write_bytes(good_bytes[:keep])
    assert cache.optimal().path.read_bytes() == good_bytes
    assert len(solved) == STAGES + redone


@pytest.mark.parametrize("text", ['{"format": 1, "resi', "[]", '{"format": 0, "residuals": [0]}'])
def test_a_damaged_record_is_not_believed(cache, solved, good_bytes, text):
    cache.optimal()
    (cache.folder / "optimal.json").write_text(text)
    assert cache.optimal().path.read_bytes() == good_bytes
    assert len(solved) == 2 * STAGES


def test_a_table_emptied_while_it_is_solved_keeps_no_wrong_stage(cache, good_bytes, monkeypatch):
    sweep = stage.Stage.sweep

    def emptying(self):
        if self.off == (1, 1):
            (cache.folder / "optimal.f32").unlink(missing_ok=True)
        return sweep(self)

    with monkeypatch.context() as patch:
        patch.setattr(stage.Stage, "sweep", emptying)
        with pytest.raises(InputError, match="Run again"):
            cache.optimal()
    assert cache.optimal().path.read_bytes() == good_bytes


KILLED_WHILE_WRITING = """
import os, signal
from ludometer.envs.ur.game import Ur
from ludometer.oracle.ur.cache import Cache
from ludometer.oracle.ur.stage import Stage

sheets, rolling = iter(range(7, -1, -1)), Stage.rolling
Stage.rolling = lambda *a: rolling(*a) if next(sheets) else os.kill(os.getpid(), signal.SIGKILL)
Cache(Ur(pieces=3)).optimal()
"""


def test_a_killed_solve_resumes(cache, solved, good_bytes):
    killed = subprocess.run([sys.executable, "-c", KILLED_WHILE_WRITING], check=False)
    assert killed.returncode == -signal.SIGKILL
    assert cache.optimal().path.read_bytes() == good_bytes
    assert len(solved) == 2


@pytest.mark.parametrize("threads", [1, 5])
def test_threads_do_not_change_a_bit(cache, good_bytes, monkeypatch, threads):
    monkeypatch.setattr(numba.config, "NUMBA_NUM_THREADS", threads)
    monkeypatch.setattr(stage, "_MIN_SHARE_ROWS", 100)
    assert cache.optimal().path.read_bytes() == good_bytes


def test_too_little_disk_is_refused_beforehand(cache, solved, monkeypatch):
    monkeypatch.setattr(shutil, "disk_usage", lambda _: SimpleNamespace(free=500_000))
    with pytest.raises(InputError, match=r"1\.1 MB of disk .* 0\.5 MB is free.*LUDOMETER_CACHE"):
        cache.optimal()
    assert not solved


def test_too_little_memory_is_refused_beforehand(cache, solved, monkeypatch):
    monkeypatch.setattr(psutil, "virtual_memory", lambda: SimpleNamespace(available=1_000_000))
    with pytest.raises(InputError, match=r"of memory, and 1\.0 MB is free"):
        cache.optimal()
    assert not solved


@pytest.mark.parametrize(
    ("line", "file"),
    [("0::/job/step", "job/memory.max"), ("4:memory:/job", "memory/job/memory.limit_in_bytes")],
)
def test_a_jobs_memory_limit_counts(tmp_path, monkeypatch, line, file):
    monkeypatch.setattr(resources, "_OWN_GROUPS", tmp_path / "own")
    monkeypatch.setattr(resources, "_ALL_GROUPS", tmp_path)
    (tmp_path / "own").write_text(line)
    (tmp_path / file).parent.mkdir(parents=True)
    (tmp_path / file).write_text("max\n")
    resources.require_memory(1_000)
    (tmp_path / file).write_text("999\n")
    with pytest.raises(InputError, match="of memory"):
        resources.require_memory(1_000)


def test_a_cache_that_cannot_be_written_is_explained(tmp_path, monkeypatch):
    (tmp_path / "file").touch()
    monkeypatch.setenv("LUDOMETER_CACHE", str(tmp_path / "file"))
    with pytest.raises(InputError, match="cannot write"):
        Cache(GAME).optimal()

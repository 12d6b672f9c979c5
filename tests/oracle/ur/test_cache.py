import json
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
from ludometer.oracle.ur import solver, stage
from ludometer.oracle.ur.cache import OPPONENTS, Cache
from ludometer.oracle.ur.table import ValueTable, write_record
from support.games import ROOT
from support.ur import every_rule_set

GAME = Ur(pieces=3)
STAGES = 6


@pytest.fixture(scope="module")
def good_bytes():
    return Cache(GAME).optimal().path.read_bytes()


def all_floors(cache):
    return [rate for opponent in OPPONENTS for rate in cache.floors(opponent)]


@pytest.fixture(scope="module")
def good_floors():
    return all_floors(Cache(GAME))


@pytest.fixture
def cache(good_bytes, good_floors, tmp_path, monkeypatch):
    monkeypatch.setenv("LUDOMETER_CACHE", str(tmp_path))
    return Cache(GAME)


@pytest.fixture
def solved(cache, monkeypatch):
    """The residual of every stage solved during the test."""
    residuals, append = [], ValueTable.append

    def counting(table, stage, residual):
        residuals.append(residual)
        append(table, stage, residual)

    monkeypatch.setattr(ValueTable, "append", counting)
    return residuals


def test_a_folder_belongs_to_one_rule_set():
    games = [*every_rule_set(1), Ur(pieces=2)]
    assert len({Cache(game).folder for game in games}) == len(games)
    assert Cache(UrBlitz(pieces=1)).folder == Cache(Ur(**UrBlitz(pieces=1).model_dump())).folder


def test_two_jobs_solve_once(cache, solved):
    with ThreadPoolExecutor(2) as pool:
        rates = list(pool.map(lambda _: Cache(GAME).floors("optimal"), range(2)))
    assert rates[0] == rates[1]
    assert len(solved) == STAGES + 2 * GAME.pieces**2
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


def flip_a_bit(path, at):
    content = bytearray(path.read_bytes())
    content[at] ^= 1
    path.write_bytes(content)


@pytest.mark.parametrize(("at", "redone"), [(-1, 1), (100_000, 3), (0, STAGES)])
def test_one_flipped_bit_is_noticed_and_mended(cache, solved, good_bytes, capsys, at, redone):
    flip_a_bit(cache.optimal().path, at)
    assert cache.optimal().path.read_bytes() == good_bytes
    assert len(solved) == STAGES + redone
    assert "is damaged" in capsys.readouterr().err


def test_a_floor_with_a_changed_digit_is_solved_again(cache):
    rates, record = cache.floors("optimal"), cache.folder / "floor-optimal.json"
    flip_a_bit(record, record.read_text().index("0.") + 4)
    assert cache.floors("optimal") == rates


def test_a_table_without_checksums_opens_and_gains_them(cache, solved, good_bytes):
    table, record = cache.optimal(), cache.folder / "optimal.json"
    record.write_text(json.dumps({"format": 1, "residuals": table.residuals()}))
    cache.optimal()
    assert len(solved) == STAGES
    flip_a_bit(table.path, -1)
    assert cache.optimal().path.read_bytes() == good_bytes


def test_a_table_emptied_while_it_is_solved_keeps_no_wrong_stage(cache, good_bytes, monkeypatch):
    sweep = stage.StageSolver.sweep

    def emptying(self, *arguments):
        if self.off == (1, 1):
            (cache.folder / "optimal.f32").unlink(missing_ok=True)
        return sweep(self, *arguments)

    with monkeypatch.context() as patch:
        patch.setattr(stage.StageSolver, "sweep", emptying)
        with pytest.raises(InputError, match="Run again"):
            cache.optimal()
    assert cache.optimal().path.read_bytes() == good_bytes


KILLED_WHILE_WRITING = """
import os, signal
from ludometer.envs.ur.game import Ur
from ludometer.oracle.ur.cache import Cache
from ludometer.oracle.ur.stage import StageSolver

sheets, rolling = iter(range(7, -1, -1)), StageSolver.rolling
kill = lambda: os.kill(os.getpid(), signal.SIGKILL)
StageSolver.rolling = lambda *a: rolling(*a) if next(sheets) else kill()
Cache(Ur(pieces=3)).optimal()
"""


def test_a_killed_solve_resumes(cache, solved, good_bytes):
    killed = subprocess.run([sys.executable, "-c", KILLED_WHILE_WRITING], check=False)
    assert killed.returncode == -signal.SIGKILL
    assert cache.optimal().path.read_bytes() == good_bytes
    assert len(solved) == 2


@pytest.mark.parametrize("threads", [1, 5])
def test_threads_do_not_change_a_bit(cache, good_bytes, good_floors, monkeypatch, threads):
    monkeypatch.setattr(numba.config, "NUMBA_NUM_THREADS", threads)
    monkeypatch.setattr(stage, "_MIN_SHARE_ROWS", 100)
    assert cache.optimal().path.read_bytes() == good_bytes
    assert all_floors(cache) == good_floors


def test_a_new_solve_gives_the_first_releases_table_and_floors(cache):
    fresh = Cache(Ur(pieces=2))
    stored = ROOT / "tests" / "release" / "stored" / "2210310" / "cache" / fresh.folder.name
    assert fresh.optimal().path.read_bytes() == (stored / "optimal.f32").read_bytes()
    for opponent in OPPONENTS:
        rates = json.loads((stored / f"floor-{opponent}.json").read_text())["win_rates"]
        assert fresh.floors(opponent) == pytest.approx(rates, abs=1e-7)


def test_floors_stopped_between_their_two_tables_resume(cache, solved, good_floors, monkeypatch):
    append = ValueTable.append

    def stopping(table, stage, residual):
        if (table.path.stem, stage.off) == ("working-exploiting", (1, 0)):
            raise KeyboardInterrupt
        append(table, stage, residual)

    with monkeypatch.context() as patch:
        patch.setattr(ValueTable, "append", stopping)
        with pytest.raises(KeyboardInterrupt):
            cache.floors("optimal")
    assert all_floors(cache) == good_floors
    assert len(solved) == STAGES + 2 * GAME.pieces**2


def test_a_stored_floor_stays_when_the_other_is_solved(cache, good_floors):
    cache.optimal()
    write_record(cache.folder / "floor-optimal.json", win_rates=[0.25, 0.125])
    assert cache.floors("exploiting") == good_floors[2:]
    assert cache.floors("optimal") == [0.25, 0.125]


@pytest.mark.medium
@pytest.mark.parametrize("overshoot", [0.0, 1.0])
def test_floors_do_not_depend_on_the_overshoot(cache, solved, good_floors, monkeypatch, overshoot):
    monkeypatch.setattr(solver, "_FLOOR", solver._FLOOR._replace(overshoot=overshoot))
    assert all_floors(cache) == pytest.approx(good_floors, abs=1e-7)
    assert max(solved) <= solver.RESIDUAL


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


def test_a_cache_that_cannot_be_written_is_explained(tmp_path, monkeypatch):
    (tmp_path / "file").touch()
    monkeypatch.setenv("LUDOMETER_CACHE", str(tmp_path / "file"))
    with pytest.raises(InputError, match="cannot write"):
        Cache(GAME).optimal()

import errno
import fcntl
import subprocess
import sys

import pytest

from ludometer import InputError
from ludometer.storage import locks
from ludometer.storage.runs import claim

HOLD_AND_DIE = """
import os, sys
from filelock import SoftFileLease
lease = SoftFileLease(sys.argv[1], lease_duration=0.3)
lease.acquire()
os._exit(0)
"""


def fail_flock(monkeypatch, code):
    def flock(*_):
        raise OSError(code, errno.errorcode[code])

    monkeypatch.setattr(fcntl, "flock", flock)


@pytest.mark.parametrize("code", [errno.ENOSYS, errno.ENOLCK, errno.EOPNOTSUPP])
def test_a_folder_is_claimed_and_released_without_flock(code, tmp_path, monkeypatch):
    fail_flock(monkeypatch, code)
    for _ in range(2):
        with claim(tmp_path, "solve", {}):
            assert (tmp_path / ".lock.lease").exists()
        assert not (tmp_path / ".lock.lease").exists()


@pytest.mark.slow
def test_a_live_run_keeps_a_second_out_without_flock(tmp_path, monkeypatch):
    fail_flock(monkeypatch, errno.ENOLCK)
    monkeypatch.setattr(locks, "_LEASE_SECONDS", 3.0)
    second = "\n".join(
        [
            "import errno, fcntl, sys; from pathlib import Path",
            "from ludometer.storage import locks, runs",
            "def flock(*_): raise OSError(errno.ENOLCK, '')",
            "fcntl.flock, locks._LEASE_SECONDS = flock, 3.0",
            "runs.claim(Path(sys.argv[1]), 'solve', {}).__enter__()",
        ]
    )
    with claim(tmp_path, "solve", {}):
        ran = subprocess.run([sys.executable, "-c", second, tmp_path], capture_output=True)
    assert b"InputError: a run is live" in ran.stderr


def test_the_lease_of_a_job_killed_on_another_node_runs_out(tmp_path, monkeypatch):
    lease = tmp_path / ".lock.lease"
    subprocess.run([sys.executable, "-c", HOLD_AND_DIE, lease], check=True)
    lines = lease.read_text().splitlines()
    (host,) = [line for line in lines if line.startswith("host=")]
    lease.write_text(lease.read_text().replace(host, "host=another-node"))
    fail_flock(monkeypatch, errno.ENOSYS)
    monkeypatch.setattr(locks, "_LEASE_SECONDS", 0.3)
    with locks.locked(tmp_path / ".lock", lambda: None):
        assert "another-node" not in lease.read_text()


def test_any_other_failure_to_lock_is_explained(tmp_path, monkeypatch):
    fail_flock(monkeypatch, errno.EIO)
    with pytest.raises(InputError, match="cannot write"), claim(tmp_path, "solve", {}):
        pass

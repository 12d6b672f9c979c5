import os
import signal
import subprocess
import time

import psutil
import pytest

from ludometer.agents.training.checkpoints import Checkpoint
from support.running import TINY, script


def wait_for(condition, sweep=None):
    deadline = time.monotonic() + 300
    while not condition():
        assert time.monotonic() < deadline
        assert sweep is None or sweep.poll() is None
        time.sleep(0.2)


def is_alive(process):
    try:
        return process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


@pytest.mark.slow
@pytest.mark.parametrize(
    ("send", "number", "workers"),
    [(os.killpg, signal.SIGINT, 2), (os.kill, signal.SIGTERM, 2), (os.kill, signal.SIGTERM, 1)],
    ids=["ctrl-c", "sigterm", "one-at-a-time"],
)
def test_running_jobs_save_and_no_process_is_left(send, number, workers, tmp_path):
    settings = [*TINY, "steps=1000000000", "checkpoint_seconds=1000", "seed=0,1,2"]
    launcher = ["-m", "hydra/launcher=local", f"hydra.launcher.n_jobs={workers}"]
    command = script("train", *settings, *launcher, f"out={tmp_path}")
    with subprocess.Popen(command, stderr=subprocess.PIPE, start_new_session=True) as sweep:
        try:
            wait_for(lambda: len(list(tmp_path.glob("*/curve.csv"))) == workers, sweep)
            time.sleep(1)
            children = psutil.Process(sweep.pid).children(recursive=True)
            send(sweep.pid, number)
            errors = sweep.communicate(timeout=300)[1].decode()
        except BaseException:
            os.killpg(sweep.pid, signal.SIGKILL)
            raise
    wait_for(lambda: not any(map(is_alive, children)))

    assert sweep.returncode == 128 + number
    assert "Traceback" not in errors
    assert "leaked" not in errors
    runs = [path.parent for path in tmp_path.glob("*/run.json")]
    assert len(runs) == workers
    for run in runs:
        assert Checkpoint.load(run).current
        assert '"error"' not in (run / "run.json").read_text()

import json
import re
import subprocess
from contextlib import contextmanager

import pytest

from ludometer.cli.main import main
from support.games import ROOT
from support.running import read_result, script
from support.slurm import is_loopback, one_node_cluster, wait_for

pytestmark = pytest.mark.slurm

TRAIN = script("train")
SETTINGS = ["game=blackjack", "steps=600000", "curve.points=10", "curve.games=200", "device=cpu"]
ROOM = ["hydra.launcher.cpus_per_task=1", "hydra.launcher.mem_gb=8"]  # the node has two CPUs
SWEEP = ["-m", "hydra/launcher=slurm", *ROOM, "seed=0,1", *SETTINGS]

# The example's learner, which dawdles while a file exists. So the test decides how long a job runs.
PATIENT = f"""
import pathlib, runpy, sys, time

class Patient(runpy.run_path("{ROOT}/examples/own_learner.py")["Reinforce"]):
    def learn(self, progress):
        if pathlib.Path(__file__).with_name("hold").exists():
            print("Dawdling", file=sys.stderr, flush=True)
            time.sleep(2)
        return super().learn(progress)
"""


@contextmanager
def running(command, folder, env):
    """Yields a function that waits for a condition while the sweep runs. It must end well."""
    log = folder / "sweep.log"
    with log.open("w") as output:
        sweep = subprocess.Popen(command, cwd=folder, env=env, stdout=output, stderr=output)

    def until(condition, what):
        def check():
            assert sweep.poll() is None, log.read_text()
            return condition()

        return wait_for(check, what)

    try:
        yield until
        assert sweep.wait(600) == 0, log.read_text()
    finally:
        sweep.kill()


@pytest.fixture(scope="module")
def cluster():
    with one_node_cluster() as started:
        yield started


def test_a_requeued_job_resumes_and_ends_as_an_unbroken_one(cluster, tmp_path):
    def training():
        curves = tmp_path.glob("outputs/*/*seed-1*/curve.csv")
        return next((c for c in curves if len(c.read_text().splitlines()) > 2), None)

    # With no out=, the folder is named by the time, and a requeued job must still find it.
    with running([*TRAIN, *SWEEP], tmp_path, cluster.env) as until:
        folder = until(training, "the second job to train").parent
        (job,) = (path.name for path in folder.parent.glob(".submitit/*_1"))
        listening = cluster.listening()
        # The warning that Slurm sends before a job's time limit.
        cluster.run("scancel", "--signal=USR2", job)

    assert {"slurmctld", "slurmd", "srun"} <= {program for program, _ in listening}
    assert all(is_loopback(address) for _, address in listening), listening

    record = cluster.run("scontrol", "show", "job", job)
    for expected in ("Restarts=1", "Requeue=1", "TimeLimit=04:00:00", "gpu:1"):
        assert expected in record
    (errors,) = folder.parent.glob(f".submitit/{job}/*.err")
    assert errors.read_text().count("Resuming from the checkpoint") == 1
    assert "this job holds a GPU, and trains on the CPU" in errors.read_text()
    assert len(list(tmp_path.glob("outputs/*/*/result.json"))) == 2
    assert len(list(tmp_path.glob("outputs/*"))) == 1

    unbroken = tmp_path / "unbroken"
    assert main(["train", *SETTINGS, "seed=1", f"out={unbroken}"]) == 0
    assert (folder / "curve.csv").read_text() == (unbroken / "curve.csv").read_text()
    resumed, whole = (json.loads((f / "result.json").read_text()) for f in (folder, unbroken))
    assert resumed["roles"] == whole["roles"]


@pytest.mark.slow
def test_a_sweep_survives_pre_emption_and_a_time_limit_with_home_read_only(cluster, tmp_path):
    (tmp_path / "patient.py").write_text(PATIENT)
    (tmp_path / "hold").touch()
    learner = ["agent=custom", f"agent.path={tmp_path}/patient.py:Patient", "agent.envs=64"]
    settings = [*learner, "steps=128000", "curve.games=50", "checkpoint_seconds=1000"]
    limit = ["hydra.launcher.timeout_min=2", "hydra.launcher.signal_delay_s=45"]
    command = [*TRAIN, "-m", "hydra/launcher=slurm_cpu", *limit, "seed=0,1", *settings, "out=sweep"]
    # Not even root can make a file in /proc.
    elsewhere = ("LUDOMETER_CACHE", "NUMBA_CACHE_DIR", "MPLCONFIGDIR", "XDG_")
    env = {k: v for k, v in cluster.env.items() if not k.startswith(elsewhere)} | {"HOME": "/proc"}

    def logs():
        return [path.read_text() for path in tmp_path.glob("sweep/.submitit/*_[01]/*.err")]

    def both_say(words, times=1):
        return lambda: [log.count(words) >= times for log in logs()] == [True, True]

    with running(command, tmp_path, env) as until:
        until(both_say("Dawdling"), "both jobs to train")
        urgent = ["--partition=urgent", "--cpus-per-task=2", "--output=/dev/null", "--wrap=true"]
        cluster.run("sbatch", *urgent)
        until(both_say("Resuming from the checkpoint"), "both to resume after pre-emption")
        until(both_say("Resuming from the checkpoint", 2), "both to resume after the time limit")
        (tmp_path / "hold").unlink()

    for log in logs():
        assert re.search("(?s)DUE TO PREEMPTION.*Resuming.*this job is timed-out.*Resuming", log)
        assert "holds a GPU" not in log
    for folder in tmp_path.glob("sweep/.submitit/*_[01]"):
        record = cluster.run("scontrol", "show", "job", folder.name)
        assert int(re.search(r"Restarts=(\d+)", record)[1]) >= 2
        assert "gpu" not in record
    for seed in (0, 1):
        (job,), unbroken = tmp_path.glob(f"sweep/*seed-{seed}*"), tmp_path / f"unbroken-{seed}"
        assert main(["train", *settings, f"seed={seed}", f"out={unbroken}"]) == 0
        assert (job / "curve.csv").read_text() == (unbroken / "curve.csv").read_text()
        assert read_result(job)["roles"] == read_result(unbroken)["roles"]


def test_a_request_that_slurm_refuses_is_explained(cluster, tmp_path):
    command = [*TRAIN, *SWEEP, "hydra.launcher.partition=absent", f"out={tmp_path}"]
    done = subprocess.run(command, env=cluster.env, capture_output=True, text=True, timeout=300)
    assert done.returncode == 2
    assert "Slurm refused the sweep" in done.stderr
    assert "absent" in done.stderr
    assert "Traceback" not in done.stderr

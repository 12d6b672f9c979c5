import json
import subprocess

import pytest

from ludometer.scripts.cli import main
from support.running import script
from support.slurm import is_loopback, one_node_cluster, wait_for

pytestmark = pytest.mark.slurm

TRAIN = script("train")
SETTINGS = ["game=blackjack", "steps=600000", "curve.points=10", "curve.games=200", "device=cpu"]
SWEEP = ["-m", "hydra/launcher=slurm", "seed=0,1", *SETTINGS]


@pytest.fixture(scope="module")
def cluster():
    with one_node_cluster() as running:
        yield running


def test_a_requeued_job_resumes_and_ends_as_an_unbroken_one(cluster, tmp_path):
    log = tmp_path / "sweep.log"
    with log.open("w") as output:
        # With no out=, the folder is named by the time, and a requeued job must still find it.
        sweep = subprocess.Popen(
            [*TRAIN, *SWEEP], cwd=tmp_path, env=cluster.env, stdout=output, stderr=output
        )
    try:

        def training():
            assert sweep.poll() is None, log.read_text()
            curves = tmp_path.glob("outputs/*/*seed-1*/curve.csv")
            return next((c for c in curves if len(c.read_text().splitlines()) > 2), None)

        folder = wait_for(training, "the second job to train").parent
        (job,) = (path.name for path in folder.parent.glob(".submitit/*_1"))
        listening = cluster.listening()
        # The warning that Slurm sends before a job's time limit.
        cluster.run("scancel", "--signal=USR2", job)
        assert sweep.wait(600) == 0, log.read_text()
    finally:
        sweep.kill()

    assert {"slurmctld", "slurmd", "srun"} <= {program for program, _ in listening}
    assert all(is_loopback(address) for _, address in listening), listening

    record = cluster.run("scontrol", "show", "job", job)
    for expected in ("Restarts=1", "Requeue=1", "TimeLimit=04:00:00", "gpu:1"):
        assert expected in record
    (errors,) = folder.parent.glob(f".submitit/{job}/*.err")
    assert errors.read_text().count("Resuming from the checkpoint") == 1
    assert len(list(tmp_path.glob("outputs/*/*/result.json"))) == 2
    assert len(list(tmp_path.glob("outputs/*"))) == 1

    unbroken = tmp_path / "unbroken"
    assert main(["train", *SETTINGS, "seed=1", f"out={unbroken}"]) == 0
    assert (folder / "curve.csv").read_text() == (unbroken / "curve.csv").read_text()
    resumed, whole = (json.loads((f / "result.json").read_text()) for f in (folder, unbroken))
    assert resumed["roles"] == whole["roles"]


def test_a_request_that_slurm_refuses_is_explained(cluster, tmp_path):
    command = [*TRAIN, *SWEEP, "hydra.launcher.partition=absent", f"out={tmp_path}"]
    done = subprocess.run(command, env=cluster.env, capture_output=True, text=True, timeout=300)
    assert done.returncode == 2
    assert "Slurm refused the sweep" in done.stderr
    assert "absent" in done.stderr
    assert "Traceback" not in done.stderr

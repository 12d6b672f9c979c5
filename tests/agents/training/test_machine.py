import json
import os
import re
import subprocess
import sys

import pytest
import torch

from ludometer import InputError, prepare
from ludometer.agents.training import machine
from ludometer.agents.training.plan import plan
from ludometer.api.train import training_settings
from ludometer.cli.main import main
from support.running import TINY, ludometer

GB = 10**9


@pytest.fixture(autouse=True)
def _four_cpus_and_eight_gigabytes(monkeypatch):
    monkeypatch.setattr(machine, "usable_cpus", lambda: 4)
    monkeypatch.setattr(machine, "available_memory", lambda: 8 * GB)
    threads = torch.get_num_threads()
    yield
    torch.set_num_threads(threads)


def take(agent="ppo", args=None, **settings):
    game = prepare("blackjack")
    settings = training_settings(game, agent, args, **settings)
    return machine.take_machine(game.engine, settings, plan(game.game, settings))


def test_a_run_names_its_device_and_warns_of_nothing(tmp_path, capsys):
    result = ludometer("train", tmp_path, *TINY, "device=cpu")
    assert result["machine"] == {"device": "cpu", "threads": 1}
    said = capsys.readouterr().err
    assert re.search(r"Device: cpu, with 1 thread. Training needs about \d+ MB", said)
    assert "Warning" not in said


@pytest.mark.parametrize(
    ("settings", "culprit"),
    [
        (f"agent.hidden=[{','.join(['8192'] * 8)}]", "agent.hidden"),
        ("agent=dqn agent.buffer_size=0 agent.envs=65536 agent.n_steps=4096", "agent.n_steps"),
        ("agent=dqn agent.buffer_size=1000000000 steps=1000000000", "agent.buffer_size"),
        ("agent.envs=65536 agent.n_steps=4096", "agent.n_steps"),
        ("agent=dqn agent.batch_size=1000000 agent.hidden=[8192]", "agent.batch_size"),
    ],
)
def test_what_cannot_fit_is_refused_with_the_setting_to_lower(settings, culprit, tmp_path, capsys):
    assert main(["train", *settings.split(), f"out={tmp_path}"]) == 2
    error = capsys.readouterr().err.splitlines()[-1]
    assert "8.0 GB is free" in error
    assert culprit in error


def test_tds_draws_of_chance_count_towards_its_memory(capsys):
    take(agent="td", args={"envs": 65_536, "draws": 1000})
    # Such a run peaks at 2.25 GB, with its libraries.
    assert "needs about 2.2 GB" in capsys.readouterr().err


def test_what_may_just_fit_is_warned_of(capsys):
    take(args={"hidden": [8192, 6144]})
    said = capsys.readouterr().err
    assert "Warning: training needs about" in said
    assert "very slow on a CPU" in said


def test_threads_keep_to_the_jobs_cpus(monkeypatch, capsys):
    assert take(threads=1024).threads == torch.get_num_threads() == 4
    assert "threads=1024 is more than the 4 CPUs" in capsys.readouterr().err
    monkeypatch.setenv("OMP_NUM_THREADS", "2")
    assert take(threads="auto").threads == 2
    monkeypatch.delenv("OMP_NUM_THREADS")
    assert take(threads="auto").threads == 4
    assert "Warning" not in capsys.readouterr().err


@pytest.mark.parametrize("threads", [0, 2000, True, "all"])
def test_a_bad_number_of_threads_is_one_sentence(threads):
    with pytest.raises(InputError, match=r"^[^.]*from 1 to 1024, or auto\.$"):
        take(threads=threads)


def test_a_job_that_holds_a_gpu_is_warned_only_if_it_is_idle(monkeypatch, capsys):
    monkeypatch.setenv("SLURM_GPUS_ON_NODE", "1")
    monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
    monkeypatch.setattr(torch.cuda, "current_device", lambda: 0)
    monkeypatch.setattr(torch.cuda, "get_device_name", lambda _: "a stand-in")
    monkeypatch.setattr(torch.cuda, "mem_get_info", lambda _: (16 * GB, 16 * GB))
    assert take().device == "cpu"
    assert "holds a GPU, and trains on the CPU" in capsys.readouterr().err
    assert take(args={"hidden": [512, 512]}).device == "cuda (a stand-in)"
    assert "Warning" not in capsys.readouterr().err


PEAK = """
import json, re, sys, ludometer

def peak(name, **args):
    quick = {"curve": {"points": 1, "games": 10}, "games": 10, "checkpoint_seconds": 0}
    steps = 3 * args["envs"] * args["n_steps"]
    ludometer.train("blackjack", sys.argv[1], args=args, out=name, steps=steps, **quick)
    # ru_maxrss would start from the size of the process that spawned this one.
    return 1024 * int(re.search("VmHWM:(.*)kB", open("/proc/self/status").read())[1])

before = peak("small", envs=64, n_steps=2)
print(peak("large", **json.loads(sys.argv[2])) - before)
"""


@pytest.mark.slow
@pytest.mark.skipif(sys.platform != "linux", reason="reads Linux's peak memory")
@pytest.mark.parametrize(
    ("agent", "args"),
    [
        ("ppo", {"hidden": [2048, 2048], "envs": 64, "n_steps": 2, "epochs": 1}),
        ("dqn", {"hidden": [2048, 2048], "envs": 64, "n_steps": 2, "batch_size": 64, "updates": 1}),
        ("td", {"hidden": [2048, 2048, 2048], "envs": 16, "n_steps": 1}),
        ("ppo", {"hidden": [256], "envs": 16384, "n_steps": 8, "batch_size": 2**17, "epochs": 1}),
    ],
)
def test_the_estimate_is_near_the_real_peak(agent, args, tmp_path):
    command = [sys.executable, "-c", PEAK, agent, json.dumps(args)]
    env = os.environ | {"CUDA_VISIBLE_DEVICES": ""}
    done = subprocess.run(
        command, cwd=tmp_path, env=env, capture_output=True, text=True, check=True
    )
    estimate = 1e6 * int(re.findall(r"needs about (\d+) MB", done.stderr)[-1])
    print(f"estimate / peak = {estimate / int(done.stdout):.2f}")
    assert estimate == pytest.approx(int(done.stdout), rel=0.35)

import json
import os
import shlex
from importlib.resources import files

import hydra
import pytest
from hydra._internal.core_plugins.basic_sweeper import BasicSweeper
from hydra.core.hydra_config import HydraConfig
from hydra.core.override_parser.overrides_parser import OverridesParser
from omegaconf import OmegaConf

from ludometer.agents.training.settings import TrainSettings
from ludometer.api.job import parse
from ludometer.cli.hydra_app import launch
from ludometer.cli.jobs import job_name
from ludometer.cli.main import main
from ludometer.envs.registry import GAMES
from ludometer.support.errors import InputError

BUILT_IN = [name for name, entry in GAMES.items() if not entry.external]

PROBE = """
import os
from pathlib import Path

from ludometer import OVER


class Probe:
    roles, num_actions, perfect_information = ("player",), 2, True

    def __init__(self, folder, fate):
        if fate == "killed" and not Path(folder, fate).exists():
            Path(folder, fate).write_text(os.environ.get("NUMBA_NUM_THREADS", ""))
            os._exit(9)

    def start(self): return -1
    def mover(self, state): return 0 if state < 0 else OVER
    def chances(self, state): return []
    def actions(self, state): return [0, 1]
    def step(self, state, move): return move
    def outcome(self, state): return [state]
    def observe(self, state, player): return [state]
"""


def compose(command, overrides):
    with hydra.initialize_config_module("ludometer.conf", version_base="1.3"):
        return hydra.compose(command, overrides, return_hydra_config=True)


@pytest.mark.medium
@pytest.mark.parametrize("launcher", ["basic", "local"])
def test_a_failing_job_leaves_the_others_whole(launcher, tmp_path, capfd):
    sweep = ["game.ranks=3,0,4", "-m", f"hydra/launcher={launcher}", f"out={tmp_path}"]
    assert main(["solve", *sweep]) == 2
    errors = capfd.readouterr().err
    assert "a job failed: ranks=0" in errors
    assert "Traceback" not in errors

    result = json.loads((tmp_path / "game.ranks-4" / "result.json").read_text())
    assert result["roles"]["player"]["optimal"]["value"] == pytest.approx(89 / 210)
    assert (tmp_path / "game.ranks-3" / "result.json").exists()
    assert not (tmp_path / "game.ranks-0" / "result.json").exists()
    assert "ranks=0" in json.loads((tmp_path / "game.ranks-0" / "run.json").read_text())["error"]


def test_the_sweeper_gets_what_each_job_returns(tmp_path):
    def task(config):
        return config.seed / 2

    (jobs,) = launch("solve", task, ["-m", "seed=1,3", f"out={tmp_path}"])
    assert [job.return_value for job in jobs] == [0.5, 1.5]
    assert launch("solve", task, ["seed=5"]) == 2.5


@pytest.mark.medium
def test_jobs_share_the_cores_and_one_that_is_killed_is_run_again(tmp_path, monkeypatch, capfd):
    monkeypatch.delenv("NUMBA_NUM_THREADS", raising=False)
    monkeypatch.setattr("ludometer.support.pool.cpu_share", lambda: 6)
    (tmp_path / "probe.py").write_text(PROBE)
    game = ["game=custom", f"game.path={tmp_path}/probe.py:Probe", f"+game.args.folder={tmp_path}"]
    launcher = ["-m", "hydra/launcher=local", "hydra.launcher.n_jobs=2"]
    fates = "+game.args.fate=killed,spared"
    assert main(["solve", *launcher, *game, fates, f"out={tmp_path}/out"]) == 0
    assert "A worker process was killed" in capfd.readouterr().err
    assert (tmp_path / "killed").read_text() == "3"
    assert len(list(tmp_path.glob("out/*/result.json"))) == 2


@pytest.mark.parametrize("jobs", ["0", "two", "1.5"])
def test_a_bad_number_of_jobs_is_refused(jobs, tmp_path, capsys):
    launcher = ["-m", "hydra/launcher=local", f"hydra.launcher.n_jobs={jobs}"]
    assert main(["solve", *launcher, f"out={tmp_path}"]) == 2
    assert f"n_jobs={jobs} is not valid" in capsys.readouterr().err


@pytest.mark.parametrize(("threads", "jobs"), [(1, 8), (3, 2), (64, 1), ("auto", 8)])
def test_as_many_jobs_run_at_once_as_have_room_for_their_threads(threads, jobs, monkeypatch):
    monkeypatch.setattr("ludometer.cli.launchers.cpu_share", lambda: 8)
    config = compose("train", ["hydra/launcher=local", f"threads={threads}"])
    assert config.hydra.launcher.n_jobs == jobs


@pytest.mark.parametrize(
    ("settings", "cpus", "gpus"),
    [
        ("hydra/launcher=slurm_cpu threads=3 +sweep=ur", 3, None),
        ("hydra/launcher=slurm_gpu +preset=bang_gpu", 8, 1),
        ("hydra/launcher=slurm threads=12", 12, 1),
    ],
)
def test_the_request_to_slurm_can_be_read_without_submitting(settings, cpus, gpus, capsys):
    assert main(["train", *settings.split(), "out=here", "--cfg", "hydra", "--resolve"]) == 0
    launcher = OmegaConf.create(capsys.readouterr().out).launcher
    assert (launcher.cpus_per_task, launcher.gpus_per_node) == (cpus, gpus)
    assert launcher.submitit_folder.startswith("here/")


@pytest.mark.parametrize("launcher", ["slurm", "submitit_slurm", "local"])
def test_a_launcher_without_a_sweep_is_refused(launcher, tmp_path, capsys):
    assert main(["solve", f"hydra/launcher={launcher}", f"out={tmp_path}/run"]) == 2
    (message,) = capsys.readouterr().err.splitlines()
    assert "Add -m" in message
    assert not any(tmp_path.iterdir())


@pytest.mark.parametrize("launcher", ["slurm", "submitit_slurm"])
@pytest.mark.parametrize("sweep", ["-m", "hydra.mode=MULTIRUN"])
def test_slurm_is_refused_where_there_is_none(launcher, sweep, tmp_path, monkeypatch, capsys):
    monkeypatch.setenv("PATH", str(tmp_path))
    assert main(["solve", sweep, f"hydra/launcher={launcher}", f"out={tmp_path}/run"]) == 2
    assert "has no Slurm" in capsys.readouterr().err
    assert not list(tmp_path.rglob("*.json"))


def test_a_sweep_that_sbatch_refuses_is_explained(tmp_path, monkeypatch, capsys):
    for program in ("sbatch", "srun"):
        (tmp_path / program).write_text("#!/bin/sh\necho no such partition >&2\nexit 1\n")
        (tmp_path / program).chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path))
    assert main(["solve", "-m", "hydra/launcher=slurm", f"out={tmp_path}/run"]) == 2
    assert "Slurm refused the sweep: no such partition" in capsys.readouterr().err


def test_every_game_has_an_example_sweep():
    examples = {path.name for path in files("ludometer.conf").joinpath("sweep").iterdir()}
    assert examples >= {f"{name}.yaml" for name in BUILT_IN}


def parse_train(*typed):
    values = OmegaConf.to_container(compose("train", list(typed)))
    del values["hydra"], values["out"]
    return parse(values, TrainSettings)


@pytest.mark.medium
@pytest.mark.parametrize("name", BUILT_IN)
def test_an_example_sweep_has_valid_jobs(name):
    params = compose("train", [f"+sweep={name}"]).hydra.sweeper.params
    overrides = OverridesParser.create().parse_overrides([f"{k}={v}" for k, v in params.items()])
    (jobs,) = BasicSweeper.split_arguments(overrides, None)
    first_seeds = [job for job in jobs if "seed=0" in job]
    assert 1 < len(first_seeds) < len(jobs)
    for job in first_seeds:
        prepared, _ = parse_train(f"+sweep={name}", *job)
        assert prepared.identity.name == name


def test_the_long_preset_outranks_urs_tuned_settings():
    (_, long), (_, usual) = parse_train("+sweep=ur_long"), parse_train("game=ur", "agent=td")
    assert long.agent.optimizer == usual.agent.optimizer == "soap"
    assert long.agent.hidden[0] > usual.agent.hidden[0]
    assert long.protocol.selfplay_scale > usual.protocol.selfplay_scale


def test_a_sweep_into_the_home_folder(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path / "home"))
    monkeypatch.chdir(tmp_path)
    assert main(["solve", "-m", "seed=0,1", "out=~/x"]) == 0
    assert [path.name for path in tmp_path.iterdir()] == ["home"]
    assert {"multirun.yaml", "seed-0", "seed-1"} <= set(os.listdir(tmp_path / "home/x"))  # noqa: PTH208


def jobs_of(line, out):
    """Each job's learner, game and folder."""
    jobs = []

    def record(config):
        jobs.append((config.agent, config.game, job_name(HydraConfig.get().overrides.task)))

    launch("train", record, [*shlex.split(line), f"out={out}"])
    return jobs


@pytest.mark.medium
def test_each_job_of_a_mixed_sweep_takes_its_own_keys(tmp_path):
    line = (
        "-m agent=dqn,custom agent.path='my file.py:A' +agent.args.k=1,2 agent.hidden=[8,4] "
        "agent.envs=4 game=ur,blackjack game.pieces=2"
    )
    jobs = jobs_of(line, tmp_path)
    assert [(a.name, a.get("args"), g.name, g.get("pieces")) for a, g, _ in jobs] == [
        (name, args, *game)
        for name, args in [("dqn", None), ("custom", {"k": 1}), ("custom", {"k": 2})]
        for game in [("ur", 2), ("blackjack", None)]
    ]
    assert {agent.envs for agent, _, _ in jobs} == {4}
    assert (jobs[0][0].hidden, jobs[-1][0].path) == ([8, 4], "my file.py:A")
    # So a job that was run by itself is not run again.
    (alone,) = jobs_of("-m agent=dqn agent.hidden=[8,4] agent.envs=4 game=blackjack", tmp_path)
    assert alone[2] == jobs[1][2]


@pytest.mark.medium
def test_learners_that_a_sweeps_file_lists_take_their_own_keys(tmp_path):
    jobs = jobs_of("+sweep=blackjack seed=0 agent.epsilon=0.25", tmp_path)
    assert [agent.get("epsilon") for agent, _, _ in jobs] == [None, 0.25, 0.25]


def test_a_key_that_no_job_has_is_refused(tmp_path):
    with pytest.raises(InputError, match=r"unknown key 'agent\.epsilonn'"):
        jobs_of("-m agent=ppo,dqn agent.epsilonn=0.1", tmp_path)

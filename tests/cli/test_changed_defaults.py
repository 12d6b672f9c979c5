"""A run in out= keeps the settings that were not typed, whatever conf/ now says."""

import json

import pytest

from ludometer.api.job import Job
from ludometer.cli.main import main
from support.running import TINY, ludometer, read_result


@pytest.fixture(autouse=True)
def _own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.mark.medium
def test_train_with_nothing_else_typed_finds_the_runs_own_game_and_agent(tmp_path, capsys):
    ludometer("train", tmp_path, "game=blackjack2", "agent=dqn", *TINY, "steps=1")
    for typed in ([], ["agent=dqn", "game=blackjack2"], ["agent.envs=64"], ["threads=2"]):
        assert main(["train", f"out={tmp_path}", *typed]) == 0
        assert "already finished" in capsys.readouterr().err
    for typed in ("agent=ppo", "game=blackjack", "game.ranks=5", "agent={envs:32}", "games=20000"):
        assert main(["train", f"out={tmp_path}", typed]) == 2
        assert "other settings" in capsys.readouterr().err


@pytest.mark.medium
def test_a_stopped_run_resumes_from_its_folder_alone(tmp_path, monkeypatch, capsys):
    def interrupted(*_):
        raise KeyboardInterrupt

    typed = ["game=blackjack2", "agent=dqn", *TINY, "steps=512", "checkpoint_seconds=0"]
    whole = ludometer("train", tmp_path / "whole", *typed)
    with monkeypatch.context() as patch:
        patch.setattr(Job, "finish", interrupted)
        assert main(["train", "out=stopped", *typed]) == 130
    resumed = ludometer("train", tmp_path / "stopped")
    assert "Resuming" in capsys.readouterr().err
    assert (resumed["config"], resumed["roles"]) == (whole["config"], whole["roles"])


def test_a_result_alone_gives_its_settings(tmp_path):
    first = ludometer("solve", tmp_path, "game.ranks=3", "floor=false")
    (tmp_path / "run.json").unlink()
    assert ludometer("solve", tmp_path) == first


def test_a_run_of_other_rules_is_still_refused(tmp_path, capsys):
    ludometer("solve", tmp_path)
    record = json.loads((tmp_path / "run.json").read_text())
    record["config"]["game"]["rules_version"] = 0
    (tmp_path / "run.json").write_text(json.dumps(record))
    assert main(["solve", f"out={tmp_path}"]) == 2
    assert "game.rules_version=0" in capsys.readouterr().err


@pytest.mark.medium
@pytest.mark.parametrize(
    ("group", "text"),
    [
        ("+sweep", "# @package _global_\nseed: 0"),
        ("+sweep", "# @package _global_\ndefaults:\n  - override /game: blackjack"),
        ("game", "name: blackjack2\nranks: 4"),
    ],
)
@pytest.mark.parametrize("search", ["--config-dir=own", "hydra.searchpath=[file://own]"])
def test_what_a_users_own_file_sets_counts_as_typed(group, text, search, tmp_path, capsys):
    ludometer("solve", tmp_path / "run", "game=blackjack2", "game.ranks=3", "seed=1")
    (folder := tmp_path / "own" / group.lstrip("+")).mkdir(parents=True)
    (folder / "mine.yaml").write_text(text)
    assert main(["solve", "out=run", search, f"{group}=mine"]) == 2
    assert "other settings" in capsys.readouterr().err


def test_what_a_preset_sets_counts_as_typed(tmp_path, capsys):
    ludometer("tournament", tmp_path, "game=blackjack2", "players=[random,oracle]", "games=10")
    assert main(["tournament", f"out={tmp_path}", "preset=principles"]) == 2
    assert "other settings (players=" in capsys.readouterr().err


ELSEWHERE = [pytest.param(name, marks=pytest.mark.slow) for name in ("local", "submitit_local")]


@pytest.mark.parametrize("launcher", ["basic", *ELSEWHERE])
def test_a_sweeps_job_keeps_its_settings_too(launcher, tmp_path):
    ludometer("solve", tmp_path / "seed-1", "seed=1", "floor=false")
    assert main(["solve", "-m", f"hydra/launcher={launcher}", "seed=1,2", f"out={tmp_path}"]) == 0
    floors = [read_result(tmp_path / f"seed-{seed}")["config"]["floor"] for seed in (1, 2)]
    assert floors == [False, True]

"""Every command that writes keeps a user's file that is in its way, and replaces only its own."""

import json
import os
import shutil

import numpy as np
import pytest
from torch import nn

import ludometer
from ludometer.agents.policies.files import POLICY_FORMAT
from ludometer.cli.main import COMMANDS, main
from ludometer.storage.array_files import read_arrays
from ludometer.storage.files import write_text
from ludometer.storage.runs import claim
from support.flag_commands import EXAMPLES
from support.running import TINY

SMALL_UR = "game=ur game.pieces=2"
TRAIN = f"train game=blackjack2 {' '.join(TINY)} out=."
slow = pytest.mark.slow


@pytest.fixture(autouse=True)
def _in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def backups(folder):
    return {path.name: path.read_text() for path in folder.glob("*.backup-*")}


WRITERS = [
    (
        TRAIN,
        "curve.csv curve.png policy.safetensors selfplay.safetensors checkpoint.safetensors "
        "weights.safetensors",
    ),
    ("solve skill_curve=true curve.games=100 out=.", "skill_curve.png run.json"),
    ("solve -m seed=0,1 out=.", "multirun.yaml"),
    pytest.param("analyse effort=0.05 out=.", "report.html run.json", marks=slow),
    ("evaluate policy=random out=.", "run.json"),
    (
        "tournament game=blackjack2 players=[random,oracle] games=20 out=.",
        "matches.png ratings.png",
    ),
    ("dice 2d6 --plot dice.png", "dice.png"),
    ("irt EXAMPLES/lsat6.csv --csv irt.csv --plot irt.png", "irt.csv irt.png"),
    ("grade EXAMPLES/made_up_bang_log.csv --csv g.csv --html g.html", "g.csv g.html"),
    ("report STORED/solve --out page.html", "page.html"),
    pytest.param(f"evolve {SMALL_UR} generations=2 out=.", "evolution.png ratings.png", marks=slow),
    pytest.param(
        "simulate a=random b=random c=random d=random --games 3 --out log.csv",
        "log.csv",
        marks=slow,
    ),
]


def test_every_command_is_tested_here_or_writes_nothing():
    lines = [getattr(case, "values", case)[0] for case in WRITERS]
    assert COMMANDS.keys() - {line.split()[0] for line in lines} == {"play", "rate"}


@pytest.mark.medium
@pytest.mark.plots
@pytest.mark.parametrize(("line", "files"), WRITERS, ids=lambda text: text.split()[0])
def test_a_file_in_the_way_survives_and_a_rerun_adds_no_more(line, files, tmp_path, capsys):
    stored = EXAMPLES.parent / "tests/release/stored/2210310/finished"
    words = [
        word.replace("EXAMPLES", str(EXAMPLES)).replace("STORED", str(stored))
        for word in line.split()
    ]
    kept = {name.replace(".", ".backup-1."): f"my own {name}" for name in files.split()}
    for name in files.split():
        (tmp_path / name).write_text(f"my own {name}")

    assert main(words) == 0
    notices = capsys.readouterr().err
    assert backups(tmp_path) == kept
    assert all(f"kept as {name}" in notices for name in kept)

    assert main(words) == 0
    assert backups(tmp_path) == kept


def test_save_policy_keeps_a_file_in_its_way(tmp_path):
    (tmp_path / "policy.safetensors").write_text("mine")
    width = ludometer.prepare("blackjack").engine.observation_size
    for _ in range(2):
        ludometer.save_policy("blackjack", nn.Sequential(nn.Linear(width, 2)), tmp_path)
    assert backups(tmp_path) == {"policy.backup-1.safetensors": "mine"}


def test_a_result_that_is_not_ours_is_left_alone(tmp_path):
    (tmp_path / "result.json").write_text('{"accuracy": 0.9}')
    assert main(["solve", "out=."]) == 2
    assert (tmp_path / "result.json").read_text() == '{"accuracy": 0.9}'


def test_our_own_output_is_replaced_until_the_user_edits_it(tmp_path):
    path = tmp_path / "t.csv"
    path.touch()
    write_text(path, "first")
    write_text(path, "second")
    assert not backups(tmp_path)
    for edit in ("edited", "edited again"):
        path.write_text(edit)
        write_text(path, "third")
    assert backups(tmp_path) == {"t.backup-1.csv": "edited", "t.backup-2.csv": "edited again"}


def test_without_a_cache_only_what_differs_is_kept(tmp_path, monkeypatch):
    (tmp_path / "no folder").touch()
    monkeypatch.setenv("LUDOMETER_CACHE", str(tmp_path / "no folder"))
    for text in ("same", "same", "other"):
        write_text(tmp_path / "t.csv", text)
    assert backups(tmp_path) == {"t.backup-1.csv": "same"}


def test_a_resumed_and_moved_run_still_tells_its_files_from_the_users(tmp_path):
    with claim(tmp_path / "a", "train", {}):
        write_text(tmp_path / "a/curve.csv", "half")
        write_text(tmp_path / "a/checkpoint.safetensors", "half")
    folder = shutil.move(tmp_path / "a", tmp_path / "b")
    (folder / "curve.png").write_text("mine")
    with claim(folder, "train", {}):
        write_text(folder / "curve.csv", "whole")
        write_text(folder / "curve.png", "whole")
    assert backups(folder) == {"curve.backup-1.png": "mine"}
    assert json.loads((folder / "run.json").read_text())["files"] == [
        "checkpoint.safetensors",
        "curve.csv",
        "curve.png",
    ]


def test_a_pipe_is_not_replaced_by_a_file(tmp_path):
    os.mkfifo(tmp_path / "pipe")
    with pytest.raises(ludometer.InputError, match="pipe"):
        write_text(tmp_path / "pipe", "text")
    assert (tmp_path / "pipe").is_fifo()


@pytest.mark.medium
def test_a_finished_run_with_a_policy_cut_short_is_no_success(tmp_path, capsys):
    assert main(TRAIN.split()) == 0
    policy = tmp_path / "policy.safetensors"
    whole = read_arrays(policy, POLICY_FORMAT)
    policy.write_bytes(policy.read_bytes()[:-100])
    assert main(TRAIN.split()) == 2
    assert "policy.safetensors is damaged" in capsys.readouterr().err

    (tmp_path / "result.json").unlink()
    assert main(TRAIN.split()) == 0
    np.testing.assert_equal(read_arrays(policy, POLICY_FORMAT), whole)
    assert not backups(tmp_path)

    policy.unlink()
    assert main(TRAIN.split()) == 0
    assert "policy.safetensors is gone" in capsys.readouterr().err


@pytest.mark.medium
def test_other_settings_keep_what_a_run_without_its_result_had_trained(tmp_path):
    assert main(TRAIN.split()) == 0
    trained = (tmp_path / "policy.safetensors").read_bytes()
    (tmp_path / "result.json").unlink()
    assert main([*TRAIN.split(), "seed=1"]) == 0
    assert (tmp_path / "policy.backup-1.safetensors").read_bytes() == trained


@pytest.mark.medium
def test_a_finished_run_leaves_a_checkpoint_that_was_put_there_and_checks_its_weights(tmp_path):
    assert main(TRAIN.split()) == 0
    mine = tmp_path / "checkpoint.safetensors"
    assert not mine.exists()
    mine.write_text("mine")
    assert main(TRAIN.split()) == 0
    assert mine.read_text() == "mine"
    os.truncate(tmp_path / "weights.safetensors", 1000)
    assert main(TRAIN.split()) == 2

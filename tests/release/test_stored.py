"""What release 2210310 stored still opens. Only commands are used here: the rest is private."""

import csv
import json
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pytest
from release.regenerate import (
    FINISHED,
    POLICIES,
    STORED,
    UNFINISHED,
    evaluation,
    weights_digest,
)

from support.running import ludometer, main, read_curve, read_result, script

FIGURES = json.loads((STORED / "figures.json").read_text())
TRAINED = [name for name, line in FINISHED.items() if line.startswith("train")]


@pytest.fixture(autouse=True)
def _in_a_copy(tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(STORED, tmp_path / "stored"))
    monkeypatch.setenv("LUDOMETER_CACHE", str(Path("cache").absolute()))


def run(line, out):
    command, *settings = line.split()
    return ludometer(command, Path(out), *settings)


def assert_holds(found, stored, tolerance=1e-6):
    """Everything stored is found again. Later releases may add keys."""
    if isinstance(stored, dict):
        for key, value in stored.items():
            assert_holds(found[key], value, tolerance)
    elif isinstance(stored, list):
        for pair in zip(found, stored, strict=True):
            assert_holds(*pair, tolerance)
    else:
        assert found == pytest.approx(stored, abs=tolerance)


def contents(folder, pattern):
    return {path: path.read_bytes() for path in Path(folder).rglob(pattern)}


@pytest.mark.parametrize("name", [name for name in FINISHED if name not in TRAINED])
def test_a_command_repeated_in_its_folder_gives_the_stored_figures(name):
    stored = read_result(Path("finished", name))
    del stored["versions"], stored["format"], stored["notes"]
    assert_holds(run(FINISHED[name], f"finished/{name}"), stored)


@pytest.mark.parametrize("name", TRAINED)
def test_a_finished_run_is_shown_and_not_trained_again(name, capsys):
    folder = Path("finished", name)
    stored, policies = read_result(folder), contents(folder, "*.safetensors")
    assert_holds(run(FINISHED[name], folder)["roles"], stored["roles"], tolerance=0)
    assert contents(folder, "*.safetensors") == policies
    assert not (folder / "tensorboard").exists()
    shown = capsys.readouterr().out
    for figures in stored["roles"].values():
        agent = figures["agent"]
        assert format(agent["value"], ".6f" if agent["method"] == "exact" else ".4f") in shown


@pytest.mark.parametrize("policy", POLICIES)
def test_a_policy_plays_as_it_did(policy):
    # Networks compute in float32, whose last bits differ between CPUs.
    assert_holds(run(evaluation(policy), "out")["roles"], FIGURES["policies"][policy], 1e-5)


def test_a_custom_games_policy_follows_its_file_without_a_warning(capsys):
    Path("moved").mkdir()
    Path("pig.py").rename("moved/pig.py")
    line = evaluation("finished/afterstate").replace("pig.py", "moved/pig.py")
    assert_holds(run(line, "out")["roles"], FIGURES["policies"]["finished/afterstate"], 1e-5)
    assert "edited" not in capsys.readouterr().err


def test_a_report_reads_every_run():
    assert main(["report", "finished", "unfinished", "--out", "all.html"]) == 0
    rows = list(csv.DictReader(Path("all.csv").read_text(encoding="utf-8-sig").splitlines()))
    for name in set(FINISHED) - {"tournament"}:
        for role, figures in read_result(Path("finished", name))["roles"].items():
            (row,) = (r for r in rows if (Path(r["run"]).name, r["role"]) == (name, role))
            for figure in {"optimal", "agent"} & set(figures):
                assert float(row[figure]) == pytest.approx(figures[figure]["value"], abs=1e-6)
    unfinished = {Path(row["run"]).name for row in rows if row["status"] == "unfinished"}
    assert unfinished == set(UNFINISHED)


@pytest.mark.parametrize("name", UNFINISHED)
def test_an_unfinished_run_carries_on_from_its_checkpoint(name):
    folder, release = Path("unfinished", name), FIGURES["resumed"][name]
    stored = read_curve(folder)
    # A run that started again would draw the same points, unless its seed were another.
    record = json.loads((folder / "run.json").read_text())
    record["config"]["seed"] = 1
    (folder / "run.json").write_text(json.dumps(record))

    result = run(f"{UNFINISHED[name][0]} seed=1", folder)

    curve = read_curve(folder)
    assert_holds(curve[: len(stored)], stored)
    assert len(curve) > len(stored)
    assert [f"{p['role']} {p['stage']} {p['step']}" for p in curve] == release["points"]
    for role, figures in release["roles"].items():
        assert set(figures) <= set(result["roles"][role])
        assert_holds(result["roles"][role], {key: figures[key] for key in ("optimal", "random")})
    assert not (folder / "checkpoint.safetensors").exists()


@pytest.mark.slow
@pytest.mark.parametrize("name", UNFINISHED)
def test_a_resumed_run_ends_as_an_unbroken_one(name):
    """Which it can only if the optimiser, buffer, pool and games in progress were all read."""
    (line, _), release = UNFINISHED[name], FIGURES["resumed"][name]
    run(line, "unbroken")
    if weights_digest(Path("unbroken")) != release["weights"]:
        pytest.skip("training rounds differently here than where the checkpoint was written")
    folder = Path("unfinished", name)
    roles = run(line, folder)["roles"]
    for role, figures in release["roles"].items():
        # The release gave a trained response's gain, which the exact one can only exceed.
        gain = "best_response_gain"
        assert_holds(roles[role], {key: own for key, own in figures.items() if key != gain})
        if figures.get(gain):
            assert roles[role][gain]["value"] >= figures[gain]["value"] - 1e-6
    assert weights_digest(folder) == release["weights"]


def test_an_ur_table_and_its_floors_are_opened_and_not_solved_again():
    (folder,) = Path("cache").iterdir()
    # Solving would give the stored values again, so the copies are marked.
    table = np.fromfile(folder / "optimal.f32", "<f4")
    (table / 2).tofile(folder / "optimal.f32")
    for name, rates in {"optimal": [0.2, 0.15], "exploiting": [0.1, 0.05]}.items():
        path = folder / f"floor-{name}.json"
        path.write_text(json.dumps(json.loads(path.read_text()) | {"win_rates": rates}))

    # In a process of its own, as this one may remember the game's oracle.
    subprocess.run(script(*FINISHED["solve_ur"].split(), "out=out"), check=True)

    roles = read_result(Path("out"))["roles"]
    stored = read_result(Path("finished/solve_ur"))["roles"]["first"]["optimal"]["value"]
    assert roles["first"]["optimal"]["value"] - 0.5 == pytest.approx((stored - 0.5) / 2, abs=1e-6)
    assert [role["random"]["value"] for role in roles.values()] == [0.2, 0.15]
    assert [role["random_exploited"]["value"] for role in roles.values()] == [0.1, 0.05]

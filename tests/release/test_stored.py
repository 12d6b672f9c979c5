"""What past releases stored still opens, plays and resumes, through public doors alone.

Each release's manifest.json lists its folders, the commands that made them, and what it measured.
"""

import csv
import json
import shutil
import subprocess
import sys
from pathlib import Path
from unittest.mock import MagicMock

import numpy as np
import pytest

from ludometer import load_policy, make_game
from support.running import main, read_curve, read_result

pytestmark = pytest.mark.medium

STORED = Path(__file__).parent / "stored"
MANIFESTS = {
    file.parent.name: json.loads(file.read_text())
    for file in sorted(STORED.glob("*/manifest.json"))
}
# Networks compute in float32, whose last bits differ between CPUs.
ROUNDING = 1e-5


def each(section, *commands, having=""):
    """A test for each entry of every manifest that these commands made, and that has this file."""
    cases = [
        pytest.param(release, name, entry, id=f"{release}-{name}")
        for release, manifest in MANIFESTS.items()
        for name, entry in manifest[section].items()
        if entry["command"].startswith(commands)
        and (not having or (STORED / release / section / name / having).exists())
    ]
    assert cases
    return pytest.mark.parametrize(("release", "name", "entry"), cases)


every_release = pytest.mark.parametrize("release", MANIFESTS)


@pytest.fixture(autouse=True)
def _in_a_copy(release, tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(STORED / release, tmp_path / release))
    for source in STORED.glob("*.py"):
        shutil.copy(source, source.name)


@pytest.fixture(autouse=True)
def mlflow(monkeypatch):
    """A stand-in for the tracking service's client."""
    package = MagicMock(__spec__=MagicMock())
    package.entities.Metric = lambda key, value, timestamp, step: (key, step)
    package.MlflowClient().create_run().info.run_id = "another run"
    monkeypatch.setitem(sys.modules, "mlflow", package)
    monkeypatch.setitem(sys.modules, "mlflow.entities", package.entities)
    return package.MlflowClient()


def run(line, out):
    assert main([*line.split(), f"out={out}"]) == 0
    return read_result(Path(out))


def assert_holds(found, stored):
    """Everything stored is found again. A figure that is not exact may come from other deals."""
    if not isinstance(stored, dict):
        assert found == pytest.approx(stored, abs=ROUNDING)
    elif stored.get("method", "exact") != "exact":
        widths = sum(figure["high"] - figure["low"] for figure in (found, stored))
        assert found["value"] == pytest.approx(stored["value"], abs=widths + ROUNDING)
    else:
        for key, value in stored.items():
            assert_holds(found[key], value)


def contents(folder):
    files = [*folder.rglob("*.safetensors"), *folder.glob("curve.csv")]
    return {file: file.read_bytes() for file in files}


@each("finished", "train", "analyse")
def test_a_finished_run_is_shown_and_not_made_again(release, name, entry, capsys):
    folder = Path("finished", name)
    roles, files = read_result(folder)["roles"], contents(folder)
    assert run(entry["command"], folder)["roles"] == roles
    assert contents(folder) == files
    shown = capsys.readouterr().out
    for role, figures in roles.items():
        if "agent" in figures:
            digits = 6 if figures["agent"]["method"] == "exact" else 4
            assert f"{figures['agent']['value']:.{digits}f}" in shown
        else:
            assert role in shown
            assert role in (folder / "report.html").read_text("utf-8")


@each("finished", "solve", "evaluate")
def test_a_command_repeated_in_its_folder_gives_the_stored_figures(release, name, entry):
    stored = read_result(folder := Path("finished", name))["roles"]
    assert_holds(run(entry["command"], folder)["roles"], stored)


@each("finished", "tournament")
def test_a_tournament_can_be_repeated_in_its_folder(release, name, entry):
    stored = read_result(folder := Path("finished", name))["ratings"]
    assert list(run(entry["command"], folder)["ratings"]) == list(stored)
    assert not list(folder.glob("*backup*"))


@every_release
def test_a_report_reads_every_run(release):
    assert main(["report", "finished", "unfinished", "--out", "all.html"]) == 0
    with Path("all.csv").open(encoding="utf-8-sig", newline="") as file:
        rows = {(Path(row["run"]), row["role"]): row for row in csv.DictReader(file)}
    for folder in Path("finished").iterdir():
        for role, figures in read_result(folder).get("roles", {}).items():
            for figure in {"optimal", "agent"} & set(figures):
                assert_holds(float(rows[folder, role][figure]), figures[figure]["value"])
    unfinished = {folder for (folder, _), row in rows.items() if row["status"] == "unfinished"}
    assert unfinished == set(Path("unfinished").iterdir())


@each("policies", "evaluate")
def test_a_policy_plays_as_it_did(release, name, entry):
    # That release scored poker by hands won, and a policy does not choose how it is scored.
    scoring = " game.returns=false" if "kuhn_poker" in entry["command"] else ""
    roles = run(entry["command"] + scoring, "out")["roles"]
    assert_holds({role: figures["agent"] for role, figures in roles.items()}, entry["agent"])


@every_release
def test_a_bang_policy_makes_the_recorded_moves(release):
    act = load_policy(make_game("bang", players=4), "finished/bang").act
    with np.load(STORED / "45dd1de/bang_moves.npz") as held:
        seen = zip(held["observations"], held["masks"], held["roles"].tolist(), strict=True)
        same = held[release] == [act(view, mask, role=role) for view, mask, role in seen]
    assert same.mean() > 0.98  # rounding may break a tie the other way


@every_release
def test_a_policy_follows_its_games_file_without_a_warning(release, capsys):
    Path("moved").mkdir()
    Path("pig.py").rename("moved/pig.py")
    entry = next(e for e in MANIFESTS[release]["policies"].values() if "pig.py" in e["command"])
    roles = run(entry["command"].replace("pig.py", "moved/pig.py"), "out")["roles"]
    assert_holds({role: figures["agent"] for role, figures in roles.items()}, entry["agent"])
    assert "Warning" not in capsys.readouterr().err


@each("finished", "train", having="weights.safetensors")
def test_a_new_run_starts_from_the_stored_weights(release, name, entry):
    old = read_curve(folder := Path("finished", name))
    run(f"train start_from={folder} steps=128 curve.points=1", "more")
    start = read_curve(Path("more"))[0]
    end = [p for p in old if (p["role"], p["stage"]) == (start["role"], start["stage"])][-1]
    assert start["step"] == end["step"]
    if name != "bang":  # whose curve is sampled
        assert_holds(float(start["agent"]), float(end["agent"]))


@each("unfinished", "train")
def test_an_unfinished_run_carries_on_to_its_end(release, name, entry):
    stored = read_curve(folder := Path("unfinished", name))
    # A run that started again would draw the same points, unless its seed were another.
    record = json.loads((folder / "run.json").read_text())
    record["config"]["seed"] = 1
    (folder / "run.json").write_text(json.dumps(record))

    roles = run(f"{entry['command']} seed=1", folder)["roles"]

    curve = read_curve(folder)
    for found, point in zip(curve, stored, strict=False):
        assert {key: found[key] for key in point} == point
    assert len(curve) > len(stored)
    assert [f"{p['role']} {p['stage']} {p['step']}" for p in curve] == entry["points"]
    assert all("agent" in roles[point["role"]] for point in curve)
    assert (folder / "policy.safetensors").exists()
    assert not (folder / "checkpoint.safetensors").exists()


@each("unfinished", "train", having="mlflow.json")
def test_a_tracked_run_carries_on_the_services_run(release, name, entry, mlflow):
    held = json.loads(Path("unfinished", name, "mlflow.json").read_text())
    run(entry["command"], f"unfinished/{name}")
    calls = mlflow.log_batch.call_args_list
    assert {call.args[0] for call in calls} == {held["id"]}
    assert all(step > held["sent"].get(key, -1) for call in calls for key, step in call.args[1])


@each("unfinished", "analyse")
def test_an_unfinished_estimate_starts_again_with_its_files_kept(release, name, entry, capsys):
    folder = Path("unfinished", name)
    held = {file.read_bytes() for file in folder.rglob("*.safetensors")}
    roles = run(entry["command"], folder)["roles"]
    assert "starts again" in capsys.readouterr().err
    assert held <= {file.read_bytes() for file in folder.rglob("*") if file.is_file()}
    assert (folder / "report.html").exists()
    for role, figures in read_result(Path("finished/solved"))["roles"].items():
        # So brief an estimate need not be close.
        near = pytest.approx(figures["optimal"]["value"], abs=0.15)
        assert roles[role]["optimal"]["value"] == near


@pytest.mark.parametrize("release", ["2210310"])
def test_an_ur_table_and_its_floors_are_opened_and_not_solved_again(release, monkeypatch):
    (folder,) = Path("cache").iterdir()
    # Solving would give the stored values again, so the copies are marked.
    table = np.fromfile(folder / "optimal.f32", "<f4")
    (table / 2).tofile(folder / "optimal.f32")
    for name, rates in {"optimal": [0.2, 0.15], "exploiting": [0.1, 0.05]}.items():
        path = folder / f"floor-{name}.json"
        path.write_text(json.dumps(json.loads(path.read_text()) | {"win_rates": rates}))

    # In a process of its own, as this one may remember the game's oracle.
    monkeypatch.setenv("LUDOMETER_CACHE", str(Path("cache").absolute()))
    program = Path(sys.executable).with_name("ludometer")
    subprocess.run([program, "solve", "game=ur", "game.pieces=2", "out=out"], check=True)

    roles = read_result(Path("out"))["roles"]
    stored = read_result(Path("finished/solve_ur"))["roles"]["first"]["optimal"]["value"]
    assert roles["first"]["optimal"]["value"] - 0.5 == pytest.approx((stored - 0.5) / 2, abs=1e-6)
    assert [role["random"]["value"] for role in roles.values()] == [0.2, 0.15]
    assert [role["random_exploited"]["value"] for role in roles.values()] == [0.1, 0.05]

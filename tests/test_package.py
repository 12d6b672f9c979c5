"""The package as a whole: its public names, its layers, and what an install contains."""

import csv
import os
import re
import shutil
import subprocess
import sys
import zipfile
from importlib.metadata import version
from pathlib import Path

import pytest

import ludometer
import ludometer.envs
from support.games import ROOT

SOURCES = ["ludometer", "envs", "agents", "scripts", "conf"]


@pytest.mark.parametrize("package", [ludometer, ludometer.envs])
def test_every_public_name_loads_and_is_documented(package):
    manual = (ROOT / "docs" / "reference" / "python.md").read_text()
    for name in package.__all__:
        assert getattr(package, name) is not None
        assert f"`{name}" in manual


def test_the_version_is_the_installed_one():
    assert ludometer.__version__ == version("ludometer")


@pytest.mark.medium
def test_solving_and_evaluating_never_import_torch():
    code = (
        "import sys, ludometer; ludometer.evaluate('blackjack', 'oracle@0.5'); print(*sys.modules)"
    )
    assert "torch" not in subprocess.check_output([sys.executable, "-c", code], text=True).split()


@pytest.fixture(scope="module")
def checkout(tmp_path_factory):
    """A copy of the sources, free of any earlier build's leftovers."""
    copy = tmp_path_factory.mktemp("checkout")
    leftovers = shutil.ignore_patterns("__pycache__")
    for folder in (*SOURCES, "examples"):
        shutil.copytree(ROOT / folder, copy / folder, symlinks=True, ignore=leftovers)
    for name in ("pyproject.toml", "README.md", "LICENSE"):
        shutil.copy(ROOT / name, copy)
    return copy


@pytest.fixture(scope="module")
def wheel(checkout, tmp_path_factory):
    folder = tmp_path_factory.mktemp("wheel")
    build = [sys.executable, "-m", "build", "--wheel", "--no-isolation", "--outdir", folder]
    subprocess.run([*build, checkout], check=True, capture_output=True)
    return next(folder.glob("*.whl"))


def test_the_wheel_has_every_source_and_config_file(checkout, wheel):
    wanted = {
        f"ludometer/{path.relative_to(checkout).as_posix().removeprefix('ludometer/')}"
        for folder in SOURCES
        for path in (checkout / folder).rglob("*")
        if path.is_file()
    }
    with zipfile.ZipFile(wheel) as archive:
        assert wanted - set(archive.namelist()) == set()


@pytest.mark.slow
def test_the_researchers_tutorial_runs_as_written_from_the_wheel(wheel, tmp_path):
    site, folder = tmp_path / "site", tmp_path / "empty"
    install = [sys.executable, "-m", "pip", "install", "--no-deps", "--no-index", "--target"]
    subprocess.run([*install, site, wheel], check=True, capture_output=True)
    folder.mkdir()
    page = (ROOT / "docs/tutorials/research.md").read_text("utf-8")
    for source, name in re.findall(r"(?ms)^```python\n(# (\S+)\n.*?)^```", page):
        (folder / name).write_text(source)
    script = "".join(re.findall(r"(?ms)^```sh\n(.*?)^```", page))
    programs = [str(site / "bin"), str(Path(sys.executable).parent), os.environ["PATH"]]
    env = os.environ | {"PYTHONPATH": str(site), "PATH": os.pathsep.join(programs)}
    subprocess.run(["bash", "-ec", script], cwd=folder, env=env, check=True)

    paper = folder / "paper"
    for name in re.findall(r"paper/([\w-]+\.\w+)", page):
        assert (paper / name).stat().st_size
    table = (paper / "learners-on-7-games.tex").read_text()
    learners = {"Planner", *(f"{name} (stored)" for name in ("ppo", "dqn", "td", "search"))}
    assert set(re.findall(r"(?m)^ +(.+) & 3 & ", table)) == learners
    with (paper / "curves.csv").open(newline="") as file:
        rows = [row for row in csv.DictReader(file) if row["band"] == "stratified bootstrap"]
    first, *_, last = (float(row["value"]) for row in rows if row["group"] == "Planner")
    assert last > first + 0.3

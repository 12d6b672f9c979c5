"""The package as a whole: its public names, its layers, and what an install contains."""

import ast
import shutil
import subprocess
import sys
import zipfile

import pytest

import ludometer
import ludometer.envs
from support.games import ROOT

LAYERS = ["core", "envs", "oracle", "analysis", "agents", "scripts"]


@pytest.mark.parametrize("package", [ludometer, ludometer.envs])
def test_every_public_name_loads_and_is_documented(package):
    manual = (ROOT / "docs" / "python.md").read_text()
    for name in package.__all__:
        assert getattr(package, name) is not None
        assert f"`{name}" in manual


def imported_modules(path):
    for node in ast.walk(ast.parse(path.read_text())):
        if isinstance(node, ast.ImportFrom):
            yield node.module
        elif isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)


@pytest.mark.parametrize("layer", LAYERS)
def test_imports_follow_the_layers(layer):
    forbidden = tuple(f"ludometer.{above}." for above in LAYERS[LAYERS.index(layer) + 1 :])
    forbidden += () if layer == "agents" else ("torch.",)
    for path in set((ROOT / layer).rglob("*.py")) - {ROOT / "core" / "__init__.py"}:
        assert not [m for m in imported_modules(path) if f"{m}.".startswith(forbidden)], path


def test_solving_and_evaluating_never_import_torch():
    code = (
        "import sys, ludometer; ludometer.evaluate('blackjack', 'oracle@0.5'); print(*sys.modules)"
    )
    assert "torch" not in subprocess.check_output([sys.executable, "-c", code], text=True).split()


@pytest.fixture(scope="module")
def checkout(tmp_path_factory):
    """A copy of the sources, free of any earlier build's leftovers."""
    copy = tmp_path_factory.mktemp("checkout")
    for folder in [*LAYERS, "conf"]:
        shutil.copytree(ROOT / folder, copy / folder, ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("pyproject.toml", "README.md", "LICENSE"):
        shutil.copy(ROOT / name, copy)
    return copy


def test_the_wheel_has_every_source_and_config_file(checkout, tmp_path):
    wanted = {
        f"ludometer/{path.relative_to(checkout).as_posix().removeprefix('core/')}"
        for folder in [*LAYERS, "conf"]
        for path in (checkout / folder).rglob("*")
        if path.is_file()
    }
    build = [sys.executable, "-m", "build", "--wheel", "--no-isolation", "--outdir", tmp_path]
    subprocess.run([*build, checkout], check=True, capture_output=True)
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        assert wanted - set(wheel.namelist()) == set()

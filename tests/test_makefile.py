import shutil
import subprocess
import sys

import pytest

# It links itself into .venv unless an interpreter is there, as venv does. Its pip always fails.
PYTHON = """#!/bin/sh
[ "$1" = -c ] && exec {real} -c "import sys; sys.version_info = (3, {minor}, 0); $2"
mkdir -p .venv/bin && ([ -e .venv/bin/python ] || ln -s "$0" .venv/bin/python)
"""


@pytest.mark.skipif(not shutil.which("make"), reason="needs make")
def test_a_failed_install_does_not_keep_its_interpreter(tmp_path, pytestconfig):
    for name in ("Makefile", "pyproject.toml", "constraints.txt"):
        shutil.copy(pytestconfig.rootpath / name, tmp_path)

    def install(minor):
        python = tmp_path / f"python3.{minor}"
        python.write_text(PYTHON.format(real=sys.executable, minor=minor))
        python.chmod(0o755)
        make = ["make", "install", f"PYTHON={python}"]
        return subprocess.run(make, cwd=tmp_path, capture_output=True, text=True).stderr

    assert "Python 3.11 to 3.13 is needed" in install(9)
    assert not (tmp_path / ".venv").exists()
    for minor in (11, 13):
        install(minor)
        assert (tmp_path / ".venv/bin/python").resolve().name == f"python3.{minor}"

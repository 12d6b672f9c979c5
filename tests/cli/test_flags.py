import os
import subprocess
import sys

import pytest

from support.flag_commands import EXAMPLES, run_command


@pytest.mark.parametrize(
    ("arguments", "part"),
    [
        (["grade"], "Missing argument 'FILE'"),
        (["grade", "log.csv", "--model", "best"], "'best' is not one of"),
        (["grade", "log.csv", "--csv", "grades.XLSX"], "end 'grades.XLSX' with .csv"),
        (["dice", "3d6", "--plot", "dice.svg"], "written as PNG"),
        (["irt", "answers.csv", "--jso"], "No such option: --jso"),
        (["simulate", "a=random", "--out", "log.csv", "--games", "0"], "equal to 1"),
        (["grade", "log.csv", "--csv", "--json"], "should come before --json"),
        (["dice", "3d6", "--skill"], "requires an argument"),
    ],
)
def test_a_bad_flag_is_one_line(capsys, arguments, part):
    [line] = run_command(capsys, *arguments).error.splitlines()
    assert part in line
    assert line.endswith(f"See `ludometer {arguments[0]} --help`.")


def test_flags_take_negative_numbers_and_stand_anywhere(capsys):
    for flags in (["--skill", "-2", "1d20"], ["--skill=-2", "--", "1d20"]):
        mechanics = run_command(capsys, "dice", "--json", "3d6", *flags).json["mechanics"]
        assert [each["skill"] for each in mechanics.values()] == [-2, -2]


def test_a_models_name_may_be_in_capitals(capsys, tmp_path):
    (file := tmp_path / "answers.csv").write_text("a,b,c\n1,0,1\n0,1,1\n1,1,0\n0,0,1\n1,0,0")
    assert run_command(capsys, "irt", file, "--model", "1PL", "--json").json["model"] == "1pl"


def test_help_loads_no_numerical_library():
    program = """
import sys
from ludometer.cli.main import main
for command in ("report", "dice", "irt", "grade", "rate", "simulate"):
    assert main([command, "--help"]) == 0
assert not {"hydra", "matplotlib", "numba", "numpy", "scipy", "torch"} & set(sys.modules)
"""
    subprocess.run([sys.executable, "-c", program], check=True, stdout=subprocess.DEVNULL)


def test_no_output_overwrites_the_input_or_another_output(capsys, tmp_path):
    log, link, out = tmp_path / "log.csv", tmp_path / "link.csv", tmp_path / "out"
    log.write_text("kept")
    link.symlink_to(log)
    assert "is the file being read" in run_command(capsys, "grade", link, "--csv", log).error
    assert "two outputs" in run_command(capsys, "grade", log, "--csv", out, "--html", out).error
    assert log.read_text() == "kept"


def test_a_script_runs_by_its_path_and_prints_names_in_any_locale(tmp_path):
    (tmp_path / "results.csv").write_text("winner,loser\nJosé,Bob\nBob,José", encoding="utf-8")
    command = [sys.executable, EXAMPLES.parent / "scripts" / "rate.py", tmp_path / "results.csv"]
    done = subprocess.run(
        command, env=os.environ | {"PYTHONIOENCODING": "ascii"}, capture_output=True, check=True
    )
    assert rb"Jos\xe9" in done.stdout

import subprocess
import sys

import pytest

from support.flag_commands import EXAMPLES, run_command


@pytest.mark.parametrize(
    ("arguments", "part"),
    [
        (["grade"], "required: FILE"),
        (["grade", "log.csv", "--model", "best"], "invalid choice: 'best'"),
        (["grade", "log.csv", "--csv", "grades.XLSX"], "end 'grades.XLSX' with .csv"),
        (["dice", "3d6", "--plot", "dice.svg"], "written as PNG"),
        (["irt", "answers.csv", "--jso"], "unrecognized arguments: --jso"),
        (["simulate", "a=random", "--out", "log.csv", "--games", "0"], "whole number from 1"),
    ],
)
def test_a_bad_flag_is_one_line(capsys, arguments, part):
    [line] = run_command(capsys, *arguments).error.splitlines()
    assert part in line
    assert line.endswith(f"See `ludometer {arguments[0]} --help`.")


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
        command, env={"PYTHONIOENCODING": "ascii"}, capture_output=True, check=True
    )
    assert rb"Jos\xe9" in done.stdout

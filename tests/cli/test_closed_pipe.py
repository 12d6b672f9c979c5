"""`ludometer … | head` ends quietly, and what was finished is kept."""

import os
import subprocess

import pytest

from ludometer.cli.shell import PIPE_CLOSED
from support.running import read_result, script


@pytest.mark.medium
@pytest.mark.parametrize(
    ("arguments", "folder"),
    [
        (["analyse", "effort=0.05"], "."),
        (["solve", "skill_curve=true"], "."),
        (["solve", "-m", "seed=1"], "game.ranks-4_seed-1"),
    ],
)
def test_a_closed_pipe_ends_a_command_quietly(arguments, folder, tmp_path):
    reader, writer = os.pipe()
    os.close(reader)
    ended = subprocess.run(
        script(*arguments, "game.ranks=4", f"out={tmp_path}"),
        stdout=writer,
        stderr=subprocess.PIPE,
        text=True,
        env=os.environ | {"PYTHONUNBUFFERED": "1"},
    )
    os.close(writer)
    assert ended.returncode == PIPE_CLOSED
    assert [word for word in ("rror", "failed", "pipe") if word in ended.stderr] == []
    assert read_result(tmp_path / folder)["roles"]

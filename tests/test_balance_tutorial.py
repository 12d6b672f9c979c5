"""The tutorial's code, commands and output, as a reader meets them."""

import re
import shlex

import pytest

from ludometer.cli.main import main
from support.games import ROOT


@pytest.mark.slow
def test_the_tutorial_shows_what_happens(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    page, rules = (
        (ROOT / "docs" / "tutorials" / "balance.md").read_text("utf-8"),
        tmp_path / "hamlet.py",
    )
    for language, block in re.findall(r"(?ms)^```(\w+)\n(.*?)^```", page):
        if language == "python":
            rules.write_text(block)
        for command, shown in re.findall(r"(?ms)^\$ ludometer (.*?)\n(.*?)(?=^\$|\Z)", block):
            assert main(shlex.split(command)) == 0
            printed = "".join(capsys.readouterr()).splitlines()
            assert set(shown.splitlines()) - {"...", *printed} == set()
    assert "No flaw found." in printed

"""A program written against release 2210310 keeps working."""

import pytest
from release.program import PARTS


@pytest.mark.plots
@pytest.mark.parametrize("part", PARTS, ids=lambda part: part.__name__)
def test_the_program(part, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    part()

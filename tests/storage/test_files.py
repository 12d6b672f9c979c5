import csv

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ludometer import InputError
from ludometer.storage.documents import read_document
from ludometer.storage.files import atomic_path, write_csv, write_text
from ludometer.support.terminal import show_table
from ludometer.support.text import printable


def test_a_failed_write_leaves_the_old_file_and_nothing_else(tmp_path):
    write_text(tmp_path / "kept", "old")

    def fail_halfway():
        with atomic_path(tmp_path / "kept") as partial:
            partial.write_text("ne")
            raise OSError(28, "No space left on device")

    with pytest.raises(InputError, match="No space left"):
        fail_halfway()
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [("kept", "old")]


def test_csv_text_cannot_become_a_formula_but_numbers_stay_numbers(tmp_path):
    write_csv(tmp_path / "t.csv", ["@name"], [["=1+1"], [" -2+3"], [-2.5], ["Zoë"]])
    with (tmp_path / "t.csv").open(encoding="utf-8-sig", newline="") as file:
        assert [row[0] for row in csv.reader(file)] == ["'@name", "'=1+1", "' -2+3", "-2.5", "Zoë"]


@given(st.text())
def test_printable_text_has_no_control_characters(text):
    assert not any(ord(char) < 32 or 127 <= ord(char) < 160 for char in printable(text))


def test_tables_show_markup_and_escapes_as_text(capsys):
    show_table("[red]t", ["name"], [["[bold]x\x1b[2J"]])
    shown = capsys.readouterr().out
    assert "[red]t" in shown
    assert r"[bold]x\x1b[2J" in shown


@pytest.mark.parametrize(
    ("text", "message"),
    [("{", "not valid JSON"), ("[]", "no format version"), ('{"format": 2}', "Upgrade")],
)
def test_unreadable_documents_are_refused_by_name(tmp_path, text, message):
    (tmp_path / "result.json").write_text(text)
    with pytest.raises(InputError, match=rf"result\.json.*{message}"):
        read_document(tmp_path / "result.json", 1)

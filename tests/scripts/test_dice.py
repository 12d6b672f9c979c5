import pytest

from support.flag_commands import run_command


def test_json(capsys):
    mechanics = run_command(capsys, "dice", "3d6", "--json", "Nd10s7").json["mechanics"]
    three_d6 = mechanics["3d6"]
    assert three_d6["distribution"]["10"] == pytest.approx(27 / 216)
    assert three_d6["matched"]["largest_gap"] == pytest.approx(0.0324, abs=5e-5)
    row, column = three_d6["skills"].index(1), three_d6["difficulties"].index(12)
    assert three_d6["success"][row][column] == 0.5
    assert mechanics["Nd10s7"]["kind"] == "binomial pool"


def test_tables_and_an_overlay(capsys, tmp_path):
    out = run_command(capsys, "dice", "1d20", "d100", "1d2", "--plot", tmp_path / "dice.png").out
    assert "0.0787" in out
    assert "some rows" in out
    assert (tmp_path / "dice.png").read_bytes().startswith(b"\x89PNG")


def test_absurd_dice(capsys):
    assert (
        "1000000d1000000: the number of dice"
        in run_command(capsys, "dice", "1000000d1000000").error
    )

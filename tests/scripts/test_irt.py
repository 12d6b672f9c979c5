import csv

import pytest

from support.flag_commands import EXAMPLES, run_command

LSAT = EXAMPLES / "lsat6.csv"


def test_json(capsys):
    result = run_command(capsys, "irt", LSAT, "--model", "1PL", "--json").json
    assert result["log_likelihood"] == pytest.approx(-2466.938, abs=0.005)
    assert result["aic"] < result["bic"]
    assert result["converged"] is True
    item = result["items"]["item3"]
    assert item["difficulty"]["value"] == pytest.approx(-0.3176, abs=0.005)
    assert item["upper"] == {"value": 1, "low": 1, "high": 1, "method": "exact"}
    assert 0 < item["standard_errors"]["slope"] < 0.1
    abilities = [ability["value"] for ability in result["abilities"]]
    assert (abilities[0], abilities[-1]) == (min(abilities), max(abilities))


def test_warnings_reach_the_terminal(capsys):
    outcome = run_command(capsys, "irt", LSAT, "--model", "4pl")
    assert "NOT CONVERGED" in outcome.out
    assert "cannot identify a 4PL" in outcome.err


def test_abilities_and_curves_are_written(capsys, tmp_path):
    answers, table, plot = (
        tmp_path / "answers.csv",
        tmp_path / "abilities.csv",
        tmp_path / "curves.png",
    )
    answers.write_text("name,$a^$,b,c\n=1+1,1,1,1\nBob,0,1,0\nCy,0,0,0\nDi,1,0,1\nEd,0,0,1\nFay,,,")
    assert (
        run_command(capsys, "irt", answers, "--model", "1pl", "--csv", table, "--plot", plot).status
        == 0
    )
    rows = {row["person"]: row["ability"] for row in csv.DictReader(table.read_text().splitlines())}
    assert float(rows["'=1+1"]) > float(rows["Bob"]) > float(rows["Cy"])
    assert rows["Fay"] == ""
    assert plot.read_bytes().startswith(b"\x89PNG")


def test_the_nameless_go_by_their_row_in_the_file(capsys, tmp_path):
    answers, table = tmp_path / "answers.csv", tmp_path / "abilities.csv"
    answers.write_text("a,b,c\n0,1,0\n1,x,0\n,,\n1,1,1\n0,0,0\n1,0,1\n0,0,1")
    flags = ["--model", "1pl", "--skip-bad-rows", "--json", "--csv", table]
    assert run_command(capsys, "irt", answers, *flags).json["rows"] == [2, 5, 6, 7, 8]
    rows = csv.DictReader(table.read_text().splitlines())
    abilities = {row["person"]: float(row["ability"]) for row in rows}
    assert max(abilities, key=abilities.get) == "row 5"
    assert min(abilities, key=abilities.get) == "row 6"


def test_names_that_the_font_lacks_get_one_note(capsys, tmp_path, recwarn):
    answers = tmp_path / "answers.csv"
    answers.write_text("問一,問二\x1b,c\n1,1,1\n0,1,0\n0,0,0\n1,0,1\n0,0,1", encoding="utf-8")
    err = run_command(capsys, "irt", answers, "--model", "1pl", "--plot", tmp_path / "a.png").err
    (note,) = [line for line in err.splitlines() if line.startswith("note: The plot")]
    assert "問一" in note
    assert "\x1b" not in err
    assert not [each for each in recwarn if "Glyph" in str(each.message)]

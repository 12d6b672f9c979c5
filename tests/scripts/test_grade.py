import codecs
import csv
from html.parser import HTMLParser

import pytest

from support.flag_commands import EXAMPLES, run_command
from support.logs import HEADER

EXAMPLE = EXAMPLES / "made_up_bang_log.csv"
AWKWARD = ["<script>alert(1)</script>", "=SUM(A1)", "\x1b[31m[bold]Red", "$x^$ 官 {{7*7}}"]


class Page(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.tags, self.texts = set(), []
        self.feed(path.read_text(encoding="utf-8"))

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)

    def handle_data(self, text):
        self.texts.append(text)


def test_json(capsys):
    result = run_command(capsys, "grade", EXAMPLE, "--json").json
    assert (result["command"], result["model"], result["games"]) == ("grade", "by-size", 120)
    ace = result["players"]["Ace"]
    assert ace["games"] == EXAMPLE.read_text().count("Ace")
    assert ace["grade"]["low"] < ace["grade"]["value"] == ace["wins"] / ace["expected"]
    assert list(result["win_rates"]) == ["5", "6", "7", "8", "all"]


def test_the_adjusted_model_shows_whether_it_helps(capsys):
    result = run_command(capsys, "grade", EXAMPLE, "--model", "adjusted", "--json").json
    loss = {name: figure["value"] for name, figure in result["log_loss"].items()}
    assert loss["difference"] == pytest.approx(loss["adjusted"] - loss["by_size"])
    out = run_command(capsys, "grade", EXAMPLE, "--model", "adjusted").out
    for title in (
        "Grades from 120 games",
        "Renegades counted as Law",
        "Effects of players",
        "log-loss",
    ):
        assert title in out


@pytest.mark.filterwarnings("error")
def test_names_stay_text(capsys, tmp_path):
    log, table, page = tmp_path / "<b>log.csv", tmp_path / "grades.csv", tmp_path / "grades.html"
    turns = [AWKWARD[turn:] + AWKWARD[:turn] for turn in range(4)]
    rows = ["Law,{},,,{},{},,{},".format(*names) for names in turns]
    log.write_text("\n".join([HEADER, *rows]), encoding="utf-8")
    outcome = run_command(capsys, "grade", log, "--csv", table, "--html", page)

    shown = [name.replace("\x1b", r"\x1b") for name in AWKWARD]
    assert all(name in outcome.out for name in shown)
    assert table.read_bytes().startswith(codecs.BOM_UTF8)
    written = list(csv.DictReader(table.read_text(encoding="utf-8-sig").splitlines()))
    assert {row["player"] for row in written} == {name.replace("=", "'=") for name in shown}
    assert {(row["rank"], row["grade"]) for row in written} == {("1", "1.0")}
    parsed = Page(page)
    assert not parsed.tags & {"script", "b"}
    # Once in the chart and once in the table.
    assert [parsed.texts.count(name) for name in shown] == [2] * 4


def test_a_bad_log_leaves_earlier_output_alone(capsys, tmp_path):
    log, table = tmp_path / "log.csv", tmp_path / "grades.csv"
    log.write_text(f"{HEADER}\nNobody,a,,,b,c,,d,")
    table.write_text("earlier")
    assert (
        "row 2, column A (Winning Team)" in run_command(capsys, "grade", log, "--csv", table).error
    )
    assert table.read_text() == "earlier"

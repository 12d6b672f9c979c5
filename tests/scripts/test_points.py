"""Whatever shows a game in points shows its own units, and never a win rate."""

import csv
import io
import re

import pytest

from ludometer import OVER, tournament
from ludometer.cli.main import main
from ludometer.report.overview.contents import compile_report
from support.games import FORMS, Drawn
from support.running import TINY, ludometer, read_curve, read_events

# One die with one reroll: random play scores 3.5, and perfect play 4.25.
ONE_DIE = [
    "game=custom",
    f"game.path={FORMS / 'chance_box.py'}:ChanceBox",
    "+game.args={dice:1,rerolls:1}",
]


@pytest.fixture(scope="module")
def runs(tmp_path_factory):
    folder = tmp_path_factory.mktemp("runs")
    for seed in range(2):
        ludometer("train", folder / str(seed), *ONE_DIE, *TINY, "steps=256", f"seed={seed}")
    return folder


def test_solve_leads_with_the_edge_and_names_the_lowest_outcome(tmp_path, capsys):
    ludometer("solve", tmp_path, *ONE_DIE)
    shown = capsys.readouterr().out
    order = r"edge +0.750000.*optimal mean outcome +4.250000.*skill score \(low = 1\) +0.230769"
    assert re.search(order, shown, re.DOTALL)
    assert "win rate" not in shown


def test_a_skill_curve_is_refused_with_the_reason(tmp_path, capsys):
    assert main(["solve", *ONE_DIE, "skill_curve=true", f"out={tmp_path}"]) == 2
    assert "scored in points" in capsys.readouterr().err


def test_curves_and_tensorboard_are_in_points(runs):
    last, events = read_curve(runs / "0")[-1], read_events(runs / "0")
    assert [float(last["random"]), float(last["optimal"])] == pytest.approx([3.5, 4.25])
    assert float(last["edge"]) + float(last["regret"]) == pytest.approx(0.75)
    assert float(last["agent_sampled_low"]) < 4.25 < 1.5 + float(last["agent_sampled_high"])
    tags = ("mean_outcome", "edge", "skill")
    best = [events["optimal", f"player/{tag}"][-1][1] for tag in tags]
    assert best == pytest.approx([4.25, 0.75, 0.75 / 3.25])
    assert not any("win_rate" in tag for _, tag in events)


def test_a_report_is_in_points(runs, tmp_path):
    assert main(["report", str(runs), "--out", str(tmp_path / "page.html")]) == 0
    page = (tmp_path / "page.html").read_text()
    assert "mean outcome" in page
    assert "(low = 1)" in page
    assert "win rate" not in page
    assert not re.search(r"\d%</text>", page)
    (standing,) = compile_report([runs]).standings
    assert standing.measurements["edge"].figure.value == pytest.approx(0.75)
    with (tmp_path / "page.groups.csv").open() as file:
        (agent,) = (row for row in csv.DictReader(file) if row["figure"] == "agent")
    assert 1 <= float(agent["low"]) <= float(agent["iqm"]) <= float(agent["high"]) <= 6


def test_play_hints_and_reviews_in_points(capsys, monkeypatch):
    monkeypatch.setattr("sys.stdin", io.StringIO("h\n1\n"))
    assert main(["play", *ONE_DIE, "seed=0"]) == 0
    shown = capsys.readouterr().out
    face = re.search(r"a die shows (\d)", shown)[1]
    assert re.search(rf"keep {face} +expects {face}.0000.*\n.*keep none +expects 3.5000", shown)
    assert f"You score {face}." in shown
    assert re.search(r"at the start +4.250\s", shown)
    assert "%" not in shown


def test_a_tournament_counts_the_higher_outcome_as_the_win():
    """The bold move scores less than the meek one, but more than the rival does."""
    graph = {"start": (0, ["meek", "bold"]), "meek": (OVER, (8, 9)), "bold": (OVER, (-2, -5))}
    players = {
        name: lambda decisions, action=action: [action] * len(decisions)
        for action, name in enumerate(["meek", "bold"])
    }
    (match,) = tournament(Drawn(graph, outcome_bounds=(-5, 9)), players, games=10)["matches"]
    assert (match["wins_a"], match["wins_b"], match["draws"]) == (0, 10, 0)

"""A report claims no more than its runs know."""

import csv
import json

import pytest

from ludometer.figure import Figure, exact
from ludometer.report.overview.contents import compile_report
from ludometer.report.overview.drawings import Drawings
from ludometer.report.overview.learning import races
from ludometer.report.overview.tables import agents_tables, games_table
from support.flag_commands import run_command
from support.run_folders import solved, trained


def amend(folder, figures=None, **keys):
    result = json.loads((folder / "result.json").read_text()) | keys
    result["roles"]["role0"] |= figures or {}
    (folder / "result.json").write_text(json.dumps(result))
    return folder


def rows(path):
    return list(csv.DictReader(path.read_text().splitlines()))


def test_exploitability_lies_between_nothing_and_all_the_optimum(tmp_path):
    for seed, lost in enumerate([0, 0, 0.4]):
        amend(trained(tmp_path / str(seed), 0.4, seed), {"exploitability": exact(lost)})
    (group,) = compile_report([tmp_path]).groups
    found = group.roles["role0"]["exploitability"].iqm
    assert (found.low, found.high) == (0, 0.4)


def test_unsettled_runs_are_named_everywhere(tmp_path, capsys):
    for seed, (name, settled) in enumerate({"good": True, "poor": False, "open": None}.items()):
        amend(trained(tmp_path / name, 0.3, seed), settled=settled)
    out = run_command(capsys, "report", tmp_path).out
    page = (tmp_path / "report.html").read_text().replace("\u00a0", " ")
    for text in (out, page):
        assert "1 no, 1 not known, 1 yes" in text
        listed = text.partition("Runs that have not settled")[2].partition("They are counted")[0]
        assert [name in listed for name in ("good", "poor", "open")] == [False, True, False]
    assert "ppo (1 of 3 not settled)" in page
    verdicts = {row["run"]: row["settled"] for row in rows(tmp_path / "report.csv")}
    assert verdicts == {"good": "true", "poor": "false", "open": ""}


def test_a_stored_claim_to_have_settled_needs_an_oracle(tmp_path):
    amend(trained(tmp_path, 0.3, oracle=False), settled=True)
    (table,) = agents_tables(compile_report([tmp_path]).groups)
    assert table.rows[0][table.header.index("settled")] == "not known"


@pytest.mark.parametrize("make", [solved, lambda folder: trained(folder, 0.3)])
def test_one_equilibrium_is_not_shown_as_the_value(make, tmp_path, capsys):
    one = Figure(0.3737, 0.25, 0.75, "estimated")
    amend(make(tmp_path / "run"), {"optimal": one, "skill": one, "regret": one}, settled=True)
    out = run_command(capsys, "report", tmp_path).out
    assert "0.2500 to 0.7500" in out
    assert not any("3737" in path.read_text() for path in tmp_path.glob("report.*"))
    assert "3737" not in out
    report = compile_report([tmp_path])
    assert games_table(report.standings).rows[0][-1] != "oracle"
    for race in races(report.groups)[0]:
        assert (race.ranges, [*race.levels]) == ({"optimal": (0.25, 0.75)}, ["random"])
        assert "regret" not in race.bands[0].series


def test_a_learner_keeps_its_colour_whatever_its_rank(tmp_path):
    for game, rates in {"blackjack": (0.39, 0.3, 0.25), "ur": (0.25, 0.39, 0.3)}.items():
        for rate, (name, lr) in zip(rates, [("ppo", 1), ("dqn", 1), ("dqn", 2)], strict=True):
            trained(tmp_path / f"{game}{rate}", rate, game=game, agent={"name": name, "lr": lr})
    pens = Drawings(compile_report([tmp_path])).pens
    labels = ("ppo", "dqn agent.lr=1", "dqn agent.lr=2")
    assert all(pens["blackjack", label] == pens["ur", label] for label in labels)
    assert len({pens["ur", label]["color"] for label in labels}) == 3


def test_steps_of_different_meanings_have_different_axes(tmp_path, capsys):
    for name, agent in {"a": {}, "b": {"name": "td"}, "c": {"critic": "central"}}.items():
        trained(tmp_path / name, 0.3, agent=agent)
    ((race,), _) = races(compile_report([tmp_path]).groups)
    assert [band.unit.split()[0] for band in race.bands] == ["choices", "moves", "moves"]
    run_command(capsys, "report", tmp_path)
    page = (tmp_path / "report.html").read_text()
    assert page.count("steps: moves by any player") == page.count("steps: choices by the") == 2


def test_runs_that_kept_their_responses_are_a_group_apart(tmp_path):
    for seed, keys in enumerate([{}, {"kept_stage": "selfplay"}]):
        folder = trained(tmp_path / str(seed), 0.3, seed, protocol={"keep_selfplay": True})
        (amend(folder, **keys) / "selfplay.safetensors").touch()
    labels = [group.label for group in compile_report([tmp_path]).groups]
    assert labels == [f"ppo protocol.keep_selfplay={kept}" for kept in ("false", "true")]

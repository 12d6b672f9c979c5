"""In `trained`, random play wins 0.2 and optimal play 0.4. So a rate of 0.35 closes 0.75."""

import csv
import re

import pytest

from ludometer.measure.trials import stored_baselines
from ludometer.report.html import Section
from ludometer.report.overview.comparison_tables import by_game_tables, comparison_tables
from ludometer.report.overview.contents import compile_report
from ludometer.report.overview.paper import as_latex
from support.flag_commands import run_command
from support.run_folders import interrupted, trained


def train(folder, learner, games, agent=None, **settings):
    """`games` has each seed's score. A run takes a CPU second for every 500 steps."""
    for game, scores in games.items():
        for seed, score in enumerate(scores):
            run, own = folder / f"{learner}{agent}-{game}-{seed}", {"name": learner} | (agent or {})
            name, _, of_suite = game.partition(":")
            rules = {"id": of_suite} if of_suite else None
            trained(run, 0.2 + 0.2 * score, seed, name, rules, agent=own, **settings)
            rows = "".join(f"response,{250 * point},{point / 2}\n" for point in range(5))
            (run / "cpu.csv").write_text(f"stage,step,cpu_seconds\n{rows}")


def study(folder):
    return compile_report([folder]).study


def labels(comparison):
    return [entry.entrant.label for entry in comparison.entries]


def test_scores_are_shares_of_the_edge(tmp_path):
    train(tmp_path, "ppo", {"a": [0.1, 0.5], "b": [0.7, 1.0]})
    train(tmp_path, "dqn", {"a": [-0.5, 0.3], "b": [1.0, 0.2]})
    (comparison,) = study(tmp_path).comparisons
    ppo, dqn = comparison.entries
    assert (ppo.score[0], dqn.score[0]) == pytest.approx((0.6, 0.25))
    assert ppo.curve[0] == pytest.approx([0, 0.15, 0.3, 0.45, 0.6])
    assert ppo.cpu_seconds.tolist() == [0, 0.5, 1, 1.5, 2]
    # Of four pairs, three wins in the first game, and two wins and a tie in the second.
    assert ppo.improvement_on(dqn)[0] == pytest.approx(5.5 / 8)
    (scores,) = by_game_tables(study(tmp_path))
    assert dict(zip(scores.header, scores.rows[0], strict=True))["ppo"] == "0.30 ± 0.28"


def test_learners_are_compared_only_on_games_that_they_all_finished(tmp_path):
    train(tmp_path, "ppo", {"a": [0.9], "b": [0.9], "hard": [0.0]})
    train(tmp_path, "td", {"a": [0.8], "b": [0.8], "hard": [1.0]})
    interrupted(tmp_path / "tdNone-hard-0", error="it diverged")
    whole, shared = study(tmp_path).comparisons
    assert (whole.games, labels(whole)) == (["a", "b", "hard"], ["ppo"])
    assert (shared.games, labels(shared)) == (["a", "b"], ["ppo", "td"])
    (table,) = comparison_tables(whole)
    assert "for want of some of these games: td" in table.remark
    assert table.rows[0][2] == "0.60"  # one seed gives no interval


def test_a_game_with_more_seeds_weighs_no_more(tmp_path):
    train(tmp_path, "ppo", {"a": [1.0] * 8, "b": [0.0, 0.0]})
    (entry,) = study(tmp_path).comparisons[0].entries
    assert (entry.seeds, entry.score[0]) == (2, 0.5)


def test_tuning_by_game_is_one_learner_and_an_edit_is_another(tmp_path):
    for game, own in {"a": 1, "b": 2}.items():
        train(tmp_path, "ppo", {game: [0.5]}, {"lr": own})
        train(tmp_path, "custom", {game: [0.5]}, {"path": "x.py:X", "version": f"v{own}"})
        for updates in (1, 2):
            train(tmp_path, "dqn", {game: [0.5]}, {"lr": own, "updates": updates})
    assert {own.label: list(own.trials) for own in study(tmp_path).entrants} == {
        "ppo": ["a", "b"],
        "dqn agent.updates=1": ["a", "b"],
        "dqn agent.updates=2": ["a", "b"],
        "X agent.version=v1": ["a"],
        "X agent.version=v2": ["b"],
    }


def test_a_game_without_an_oracle_and_a_damaged_file_are_left_out(tmp_path):
    train(tmp_path, "ppo", {"a": [0.1, 0.5], "b": [0.7, 0.9]})
    trained(tmp_path / "bang", 0.3, game="bang", oracle=False)
    curve = tmp_path / "ppoNone-a-0" / "curve.csv"
    curve.write_text("".join(curve.read_text().splitlines(keepends=True)[:3]))
    (tmp_path / "ppoNone-b-1" / "cpu.csv").write_text("stage,step\n")
    found = study(tmp_path)
    (entry,) = found.comparisons[0].entries
    assert (found.unscored, entry.scores.tolist(), entry.cpu_seconds) == (
        ["bang"],
        [[0.5, 0.7]],
        None,
    )


def test_runs_of_the_suite_meet_the_stored_learners_that_play_their_games(tmp_path):
    train(tmp_path, "mine", {"suite:nim": [1.0], "suite:leduc_poker": [1.0]})
    both, nim = study(tmp_path).comparisons
    assert set(labels(both)) == {"mine", "ppo (stored)", "dqn (stored)"}
    assert (nim.games, both.subject.entrant.label) == (["nim"], "mine")
    stored = stored_baselines().learners["td"].games["nim"]
    td = nim.entries[labels(nim).index("td (stored)")]
    expected = [1 - regrets[-1] / stored.edge for regrets in stored.regret]
    assert td.scores[:, 0] == pytest.approx(expected, abs=1e-6)
    assert "budgets of steps are not equal in nim" in comparison_tables(nim)[0].remark


def test_another_version_of_the_suite_meets_none(tmp_path):
    train(tmp_path, "mine", {"suite:nim": [1.0], "suite:pig": [1.0]})
    for result in tmp_path.glob("*/result.json"):
        result.write_text(result.read_text().replace('"rules_version": 1', '"rules_version": 99'))
    assert [own.label for own in study(tmp_path).entrants] == ["mine"]


def test_text_stays_text_in_latex():
    table = Section("A_b", ["x", "y"], [["*\\input{z} & 5%", "-0.5 [-1, 2] a-1"]], "$x^2$")
    latex = as_latex(table, "a-b")
    assert r"\caption{A\_b. \$x\textasciicircum{}2\$}" in latex
    assert r"{*}\textbackslash{}input\{z\} \& 5\% & $-$0.5 {[}$-$1, 2{]} a-1 \\" in latex


@pytest.mark.medium
def test_export_writes_each_chart_table_and_curve(tmp_path, capsys):
    train(tmp_path / "runs", "ppo", {"suite:nim": [0.2, 0.6]})
    outcome = run_command(
        capsys, "report", tmp_path / "runs", "--export", paper := tmp_path / "a/b"
    )
    assert (outcome.status, outcome.err) == (0, "")
    page = (tmp_path / "runs/report.html").read_text()
    assert len([*paper.glob("*.pdf")]) == len([*paper.glob("*.svg")]) == page.count("<svg")
    figure = (paper / "curves-on-1-game.pdf").read_bytes()
    assert figure.startswith(b"%PDF")
    assert b"/Type3" not in figure
    assert "td (stored)" in (paper / "scores-on-1-game.svg").read_text()
    table = (paper / "learners-on-1-game.tex").read_text()
    # Two seeds of one game say little: the bootstrap's ± 0.2 grows by √2 × 12.71 / 1.96.
    assert r"ppo & 2 & 0.40 {[}$-$1.43, 1.00{]} &  & 1,000 & 2.0 \\" in table
    assert re.search(r"ppo +2 +0.40 \[.1.43, 1.00\]", outcome.out)

    with (paper / "curves.csv").open(newline="") as file:
        rows = [r for r in csv.DictReader(file) if (r["group"], r["step"]) == ("ppo", "1000")]
    found = {(row["figure"], row["band"]): float(row["value"]) for row in rows}
    assert found["share", "stratified bootstrap"] == pytest.approx(0.4)
    assert found["share", "range of seeds"] == pytest.approx(0.4)
    assert found["regret", "interval over seeds"] == pytest.approx(0.12)

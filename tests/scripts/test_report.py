import csv

import pytest

from support.chromium import browser_tab
from support.flag_commands import run_command
from support.run_folders import interrupted, solved, trained
from support.running import TINY, ludometer

HOSTILE = ["<script>document.title='run'<", "=1+1", '"><img src=x>', "red\x1b[31m"]


def read_csv(path):
    with path.open(newline="", encoding="utf-8") as file:
        return list(csv.DictReader(file))


def hostile_runs(folder):
    for seed, name in enumerate(HOSTILE):
        trained(folder / name, 0.3 + seed / 100, seed, agent={"name": "<b>=1+1"})
    interrupted(folder / HOSTILE[0], error="<script>failed</script>")
    solved(folder / "game", "</text><script>名")


@pytest.mark.medium
def test_real_runs_are_reported_with_their_own_figures(tmp_path, capsys):
    runs = [ludometer("train", tmp_path / f"s{seed}", *TINY, f"seed={seed}") for seed in (0, 1)]
    ludometer("solve", tmp_path / "solved", "skill_curve=true")
    capsys.readouterr()
    outcome = run_command(capsys, "report", tmp_path)
    assert (outcome.status, outcome.err) == (0, "")

    regrets = [run["roles"]["player"]["regret"]["value"] for run in runs]
    assert [float(row["regret"]) for row in read_csv(tmp_path / "report.csv")[:2]] == regrets
    (group,) = (r for r in read_csv(tmp_path / "report.groups.csv") if r["figure"] == "regret")
    assert (group["group"], group["runs"]) == ("ppo", "2")
    assert float(group["iqm"]) == pytest.approx(sum(regrets) / 2)
    page = (tmp_path / "report.html").read_text()
    for shown in (f"{sum(regrets) / 2:.4f}", "0.5541", "Fitted skill curves"):
        assert shown in outcome.out
        assert shown in page
    assert page.count("<svg") == 3


def test_names_stay_text_in_the_page_the_csv_and_the_terminal(tmp_path, capsys):
    hostile_runs(tmp_path)
    outcome = run_command(capsys, "report", tmp_path)
    assert outcome.status == 0
    page = (tmp_path / "report.html").read_text()
    assert "&lt;script&gt;document" in page
    assert not any(tag in page for tag in ("<script", "<img", "<b>"))
    assert "\x1b" not in page + outcome.out
    rows = {row["run"]: row["status"] for row in read_csv(tmp_path / "report.csv")}
    assert (rows["'=1+1"], rows[HOSTILE[0]]) == ("finished", "failed")
    assert "3 of 4" in outcome.out


def test_a_sweep_in_which_every_job_failed_is_still_reported(tmp_path, capsys):
    interrupted(trained(tmp_path / "run", 0.3), error="out of memory")
    for _ in range(2):
        assert "out of memory" in run_command(capsys, "report", tmp_path).out
    assert "out of memory" in (tmp_path / "report.html").read_text()


def test_bad_input_is_refused_and_overwrites_nothing(tmp_path, capsys):
    assert "no run in" in run_command(capsys, "report", tmp_path).error
    assert "not a folder" in run_command(capsys, "report", tmp_path / "absent").error
    curve = (trained(tmp_path, 0.3) / "curve.csv").read_text()
    for out, message in [("curve.html", "in the way"), ("result.json", "web page")]:
        assert message in run_command(capsys, "report", tmp_path, "--out", tmp_path / out).error
    assert (tmp_path / "curve.csv").read_text() == curve
    assert not list(tmp_path.glob("*.html"))


SPILLING_TEXT = """
[...document.querySelectorAll('svg text')].filter(text => {
    const a = text.getBoundingClientRect(), b = text.closest('svg').getBoundingClientRect();
    return a.left < b.left - 2 || a.right > b.right + 2 || a.bottom > b.bottom + 2;
}).map(text => text.textContent)
"""


@pytest.mark.browser
def test_the_page_in_a_browser(tmp_path, capsys):
    hostile_runs(tmp_path)
    trained(tmp_path / "bang", 0.5, game="bang", oracle=False)
    ludometer("solve", tmp_path / "solved", "game=blackjack2", "skill_curve=true")
    (tmp_path / "games.csv").write_text("game,<i>owners\nbang,20\nblackjack,5\nblackjack2,1\n")
    assert (
        run_command(capsys, "report", tmp_path, "--popularity", tmp_path / "games.csv").status == 0
    )
    url = (tmp_path / "report.html").as_uri()

    with browser_tab() as tab:
        tab.open(url, width=1280)
        assert [r["request"]["url"] for r in tab.announced("Network.requestWillBeSent")] == [url]
        assert tab.announced("Log.entryAdded") == []
        assert tab.evaluate("document.querySelectorAll('script, img, b, i').length") == 0
        assert HOSTILE[0] in tab.evaluate("document.getElementById('problems').innerText")

        charts = tab.evaluate(
            "[...document.querySelectorAll('figure svg')].map(chart => "
            "[chart.closest('article').id, chart.clientHeight, chart.textContent])"
        )
        homes = ["games", "popularity", "skill-curves", "agents", "agents"]
        assert [home for home, _, _ in charts] == homes
        assert all(height > 200 for _, height, _ in charts)
        assert "of the players that were found" in charts[0][2]
        assert "blackjack2: dealer" in charts[2][2]
        assert "optimal" in charts[4][2]
        assert tab.evaluate(SPILLING_TEXT) == []
        links = "[...document.querySelectorAll('nav a')].map(a => !!document.querySelector(a.hash))"
        assert tab.evaluate(links) == [True] * 6

        assert "=1+1 (seed 1)" not in tab.evaluate("document.body.innerText")
        tab.evaluate("document.querySelectorAll('summary').forEach(summary => summary.click())")
        assert "=1+1 (seed 1)" in tab.evaluate("document.body.innerText")

        tab.open(url, width=390)
        assert tab.evaluate("document.documentElement.scrollWidth") <= 390


@pytest.mark.medium
def test_a_win_rate_names_its_opponents_and_the_curves_mark_their_stages(tmp_path, capsys):
    for name, more in {"own": [], "given": ["opponents=random"]}.items():
        ludometer("train", tmp_path / name, "game=blackjack2", *TINY, *more)
    lines = run_command(capsys, "report", tmp_path).out.splitlines()
    rows = {line.split()[1]: line for line in lines if line.startswith("ppo ")}
    assert "own self-play" in rows["opponents=null"]
    assert rows["opponents=random"].split()[3] == "random"
    page = (tmp_path / "report.html").read_text()
    assert "can stand above the ceiling" in page
    assert page.count("self-play ends") == 2


def test_tensorboards_lines_get_the_reports_names(tmp_path, capsys):
    runs, links = tmp_path / "runs", tmp_path / "links"
    for name, (seed, lr) in {"a": (0, 0.1), "b": (1, 0.1), "c": (0, "../x")}.items():
        folder = trained(runs / name, 0.3, seed, agent={"lr": lr})
        for line in ("agent", "agent_sampled", "optimal"):
            (folder / "tensorboard" / line).mkdir(parents=True)
    interrupted(runs / "c")
    (group := links / "blackjack" / "ppo agent.lr=0.1").mkdir(parents=True)
    (group / "seed 0").write_text("mine")

    for _ in range(2):
        assert run_command(capsys, "report", runs, "--tensorboard", links).status == 0
    found = {
        str(link.relative_to(links / "blackjack")): str(link.resolve().relative_to(runs))
        for link in links.glob("*/*/*")
        if link.is_symlink()
    }
    assert found == {
        "ppo agent.lr=0.1/seed 0": "a/tensorboard/agent",
        "ppo agent.lr=0.1/seed 1": "b/tensorboard/agent",
        "ppo agent.lr=0.1/optimal": "a/tensorboard/optimal",
        "ppo agent.lr=.._x/seed 0": "c/tensorboard/agent",
        "ppo agent.lr=.._x/optimal": "c/tensorboard/optimal",
    }
    assert [path.read_text() for path in group.glob("*backup*")] == ["mine"]

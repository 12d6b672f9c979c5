import csv
import html
import json
import re
import shutil
from pathlib import Path

import pytest

from ludometer import analyse
from ludometer.cli.main import main
from ludometer.figure import Figure, exact
from ludometer.measure.play_statistics.analysis import read_analysis
from ludometer.measure.play_statistics.records import Finding, Option
from ludometer.measure.play_statistics.wording import number, percent, score
from ludometer.report.analysis.answers import answers, show_analysis
from ludometer.report.analysis.balance import option_charts
from ludometer.report.analysis.page import tiles, write_analysis
from ludometer.report.charts import lines
from support.chromium import browser_tab
from support.games import ROOT, coin_toss
from support.race import Race

ROLES = ("<script>document.title='x'</script>", '"><img src=x>\x1b[31m')
WORDS = ("<u>walk</u>\nfast", "{{ 7 * 7 }}", "W" * 200, '" onmouseover="<u>')

HEADLINES_END = "document.querySelector('.finding').getBoundingClientRect().bottom"
POSITIONS_OVERFLOW = "[...document.querySelectorAll('pre')].map(p => p.scrollWidth > p.clientWidth)"


class Wordy(Race):
    def render(self, state, player):
        return f"{super().render(state, player)}\n{'a long line of prose, ' * 12}\n{'#' * 60}"

    def stats(self, state):
        return super().stats(state) | {"winner": self.roles[state[2][1] > state[2][0]]}


@pytest.fixture(scope="module")
def hostile(tmp_path_factory):
    folder = tmp_path_factory.mktemp("hostile")
    game = Wordy(goal=5, head_start=2, stumble=True, roles=ROLES, words=WORDS)
    analyse(game, effort=0.05, out=folder)
    return folder


def test_names_stay_text(hostile, capsys):
    page = (hostile / "report.html").read_text()
    show_analysis(read_analysis(hostile), hostile)
    out = capsys.readouterr().out
    assert not any(markup in page for markup in ("<script", "<img", "<u>", '" onmouseover="'))
    assert "&lt;script&gt;" in page
    assert WORDS[1] in page
    assert "\x1b" not in page + out
    assert (out.count("FINDING"), len(out.splitlines())) == (
        2,
        3 + 1 + len(answers(read_analysis(hostile))),
    )


def test_the_page_leads_with_findings_and_shows_a_stat_that_is_text(hostile):
    page, analysis = html.unescape((hostile / "report.html").read_text()), read_analysis(hostile)
    assert page.index(analysis.findings[0].advice[:5]) < page.index("Levels of skill")
    share = percent(analysis.play.texts["winner"].shares[ROLES[0]].value)
    assert re.search(rf"(?s)<bdi>winner</bdi>.*?</script></bdi>.*? {share}</span>", page)


def test_options_are_grouped_by_choice_and_those_at_fault_are_in_view(hostile):
    def option(choice, number):
        name = f"card {number}"
        return Option(choice, name, 1, None, exact(number / 100), f"{choice}: {name}")

    options = [option(choice, number) for choice in "abcdef" for number in range(20)]
    dead = Finding("dead_action", "", "", names=("f: card 0",))
    update = {"options": options, "findings": [dead]}
    shown, more = option_charts(read_analysis(hostile).model_copy(update=update))
    assert [chart.title[-2] for chart in shown] == list("fabc")
    rows = [bar.row for bar in shown[0].bars]
    assert [(row.label, row.tag) for row in (rows[0], rows[-1])] == [
        ("card 19", ""),
        ("card 0", "never worth taking"),
    ]
    assert sum(len(chart.bars) for chart in (*shown, *more)) == len(options)


def test_a_ban_cost_that_is_a_range_is_not_taken_for_a_share_of_games_lost(hostile):
    option = Option("buy", "card", 1, None, Figure(0.45, 0.42, 0.5, "estimated"), "buy: card")
    analysis = read_analysis(hostile).model_copy(update={"options": [option], "settled": False})
    said = answers(analysis)["options"][1]
    assert said.endswith('may not take "card" loses 42 to 50 wins in 100.')


def test_an_unsettled_estimate_says_so_first_and_what_to_try(hostile, tmp_path, capsys):
    result = json.loads((hostile / "result.json").read_text()) | {"settled": False}
    result["play"]["solved"], result["config"]["effort"] = False, 2
    (tmp_path / "result.json").write_text(json.dumps(result))
    write_analysis(tmp_path / "report.html", analysis := read_analysis(tmp_path))
    show_analysis(analysis, tmp_path)
    assert "Try effort=8." in capsys.readouterr().out.splitlines()[0]
    page = (tmp_path / "report.html").read_text()
    assert page.index("Try effort=8.") < page.index("Skill score")
    assert "Solved" not in page


def estimated(value, low, high):
    return Figure(value, low, high, "estimated")


@pytest.fixture(scope="module")
def race(tmp_path_factory):
    analyse(Race(roles=["racer"] * 2), effort=0.01, out=(folder := tmp_path_factory.mktemp("race")))
    return (folder / "result.json").read_text()


@pytest.fixture
def shown(race, tmp_path, capsys):
    """The terminal's and the page's words, for the race with made-up estimates."""

    def show(settled, solved=False, **figures):
        result = json.loads(race) | {"settled": settled} | ({} if solved else {"evidence": {}})
        del result["checks"]
        own = {
            "optimal": estimated(0.77, 0.41, 0.93),
            "best_found": None if solved else Figure(0.58, 0.57, 0.59, "sampled"),
            "random": estimated(0.23, 0.11, 0.35),
            "skill": estimated(0.69, 0.15, 0.88),
        }
        result["roles"] = {"racer": {name: f for name, f in (own | figures).items() if f}}
        result["play"] |= {"solved": solved, "hidden": True}
        first, second = result["play"]["seats"]
        first["best"], second["best"] = own["optimal"], estimated(0.23, 0.07, 0.59)
        (tmp_path / "result.json").write_text(json.dumps(result))
        write_analysis(tmp_path / "report.html", analysis := read_analysis(tmp_path))
        show_analysis(analysis, Path("report.html"))
        page = (tmp_path / "report.html").read_text()
        return capsys.readouterr().out, re.sub(r"(?s)<style>.*?</style>|<[^>]*>", "", page)

    return show


@pytest.mark.parametrize(("settled", "solved"), [(False, False), (None, False), (False, True)])
def test_what_is_not_known_is_a_range_and_never_one_number(shown, settled, solved):
    for text in shown(settled, solved):
        text = text.partition("Does it stay open?")[0]
        assert all(span in text for span in ("41% to 93%", "11% to 35%", "0.15 to 0.88"))
        assert not any(value in text for value in ("77%", "23%", "0.69", "playing perfectly"))
        assert ("With the best play found" in text) == ("in hindsight" in text) == (not solved)
        assert "could not tell" in text.lower()
        assert "No flaw found" not in text


def test_a_score_that_is_not_known_has_no_place_among_the_landmarks(shown):
    for settled in (False, True):
        ladder = re.search(r"(?is)solved games.*?Ur with one piece", shown(settled)[1])[0]
        assert ("racer 1" in ladder) == settled


def test_a_settled_estimate_is_called_a_forecast(shown):
    for text in shown(True):
        assert "a forecast whose record is on the calibration page" in text
        assert '"racer 1" is forecast to win 77% [41% to 93%]' in html.unescape(text)
        assert "95% interval" not in text


def test_an_estimate_without_the_best_play_found_still_opens(shown):
    assert all("would win 41% to 93%" in text for text in shown(False, best_found=None))


def test_training_that_lost_to_random_play_is_said_to_have_failed(shown):
    assert all("Training failed" in text for text in shown(False, random=estimated(0.7, 0.6, 0.8)))
    assert not any("failed" in text for text in shown(False))
    assert "random play does better" not in shown(False, random=estimated(0.7, 0.5, 0.8))[0]
    level = {"random": Figure(0.58, 0.57, 0.59, "sampled")}
    assert "Either training failed or the game is luck" in shown(None, **level)[0]
    assert "Training failed" in shown(False, optimal=estimated(0.95, 0.9, 1), **level)[0]


def test_random_play_has_one_figure_which_names_its_seat(race, tmp_path):
    (tmp_path / "result.json").write_text(race)
    write_analysis(tmp_path / "report.html", analysis := read_analysis(tmp_path))
    rate, page = percent(analysis.roles["racer"]["random"].value), tmp_path / "report.html"
    assert [readout[:2] for readout in tiles(analysis)[-1].readouts] == [("as racer 1", rate)]
    rows = re.findall(
        r'([Rr]andom[^<]*)</bdi></span>\s*<span class="value">(.*)</span>', page.read_text()
    )
    assert rows == [("random", rate), ("Random, as racer 1", rate)]


@pytest.mark.parametrize("state", ["clear", "unknown"])
def test_only_checks_that_are_all_clear_are_green(race, state, tmp_path):
    result = json.loads(race)
    result["checks"][0]["state"] = state
    (tmp_path / "result.json").write_text(json.dumps(result))
    write_analysis(tmp_path / "report.html", read_analysis(tmp_path))
    assert ('"finding none"' in (tmp_path / "report.html").read_text()) == (state == "clear")


def test_points_are_never_called_wins(tmp_path):
    analyse(Race(goal=4, points=True, head_start=1), effort=0.05, out=tmp_path)
    page = (tmp_path / "report.html").read_text()
    assert "Points that skill is worth" in page
    assert "(low = -8)" in page
    assert not any(words in page for words in ("Wins", "seat wins", "wins in 100"))


def test_draws_are_not_passed_off_as_wins(tmp_path):
    analyse(Race(goal=3, moves=4, draw_within=1), effort=0.01, out=tmp_path)
    said = answers(analysis := read_analysis(tmp_path))
    for key in ("skill", "fairness", "upsets", "openness"):
        assert "A tie counts" in said[key][1]
    assert all("ties shared" in tile.hint for tile in tiles(analysis) if "wins" in tile.label)


def test_a_lone_players_upsets_are_not_called_wins(tmp_path):
    analyse("blackjack", effort=0.01, out=tmp_path)
    assert tiles(read_analysis(tmp_path))[-1].label == "Random play comes out ahead"


def test_a_game_without_a_move_has_a_page(tmp_path):
    result = analyse(coin_toss(), effort=0.01, out=tmp_path)
    assert result["findings"] == []
    assert "nobody had a choice" in (tmp_path / "report.html").read_text()


def test_one_move_is_not_plural(hostile):
    analysis = read_analysis(hostile).model_copy(update={"game_length": Figure(1, 1, 1, "exact")})
    assert answers(analysis)["length"][1].startswith("A game lasts 1 move on")


def test_a_damaged_result_is_named(hostile, tmp_path, capsys):
    shutil.copytree(hostile, tmp_path / "run")
    path = tmp_path / "run" / "result.json"
    path.write_text(path.read_text().replace('"upsets"', '"surprises"'))
    assert main(["report", str(tmp_path)]) == 0
    assert "play.upsets is missing" in capsys.readouterr().out


def test_the_landmarks_are_the_documented_scores():
    results = (ROOT / "docs" / "results.md").read_text()
    with (ROOT / "ludometer" / "report" / "analysis" / "landmarks.csv").open() as file:
        for row in csv.DictReader(file):
            standing, skill = map(re.escape, (row["standing"], row["skill"]))
            assert re.search(rf"\| {standing} \|[^|]*\|[^|]*\| {skill} \|", results), row
            assert not row["levels"] or f"| {row['title']} | {row['levels']} [" in results


def test_rounding_never_makes_a_certainty():
    shares = [0, 1e-14, 0.004, 0.05, 0.5, 0.996, 0.99999, 1]
    written = ["0%", "<0.1%", "0.4%", "5%", "50%", "99.6%", ">99.9%", "100%"]
    assert list(map(percent, shares)) == written
    assert list(map(number, [0, -0.01234, 7.0, 12345.6])) == ["0", "−0.0123", "7", "12,346"]
    assert list(map(score, [-0.001, 0.9971, 1])) == ["0.00", "0.997", "1.00"]


def test_a_line_is_drawn_against_its_own_axis():
    figures = [Figure(-2, -3, -1, "sampled"), None, Figure(4, 4, 4, "exact")]
    chart = lines("", "", ["a", "b", "c"], {"": figures}, number)
    levels, (first, last) = dict(chart.levels), chart.series[""]
    assert (first.y, last.y) == (levels["−2"], levels["4"])
    assert 0 <= first.low < first.y < first.high < levels["0"]
    assert [first.x, last.x] == [dict(chart.ticks)[label] for label in "ac"]


@pytest.mark.browser
def test_the_page_in_a_browser(hostile):
    url = (hostile / "report.html").as_uri()
    with browser_tab() as tab:
        for width in (1280, 360):
            tab.open(url, width)
            assert [r["request"]["url"] for r in tab.announced("Network.requestWillBeSent")] == [
                url
            ]
            assert tab.announced("Log.entryAdded") == []
            assert tab.evaluate("document.querySelectorAll('script, img, u').length") == 0
            assert tab.evaluate("document.documentElement.scrollWidth") <= width
            assert ROLES[0] in tab.evaluate("document.getElementById('fairness').innerText")
            for key in {*answers(read_analysis(hostile)), "story"} - {"moves"}:
                assert tab.evaluate(f"document.querySelector('#{key} .chart').clientHeight") > 40
            assert tab.evaluate(HEADLINES_END) < 600
            overflows = tab.evaluate(POSITIONS_OVERFLOW)
            assert overflows
            assert not any(overflows)

import json

import pytest

from ludometer.cli.main import main
from ludometer.report.overview.contents import compile_report
from ludometer.report.overview.variants import variant_charts, variants_table
from support.flag_commands import run_command
from support.race import RACE, BruteForce, Race
from support.running import ludometer


@pytest.fixture(scope="module")
def result(tmp_path_factory):
    game = ["game=custom", f"game.path={RACE}", "+game.args={goal:3,moves:4}"]
    return ludometer("analyse", tmp_path_factory.mktemp("race"), *game, "effort=0.02")


def store(folder, result, skill=None, config=None, **args):
    """The result again, as if for other settings. Given a `skill`, as an estimate."""
    result = json.loads(json.dumps(result))
    result["config"]["game"]["args"] |= args
    result["config"] |= config or {}
    if skill:
        result["play"]["solved"], result["config"]["oracle"] = False, False
        result["roles"]["red"]["skill"] = {
            "value": skill,
            "low": skill - 0.1,
            "high": skill + 0.1,
            "method": "estimated",
        }
    home = folder / f"run{len(list(folder.iterdir()))}"
    home.mkdir()
    (home / "result.json").write_text(json.dumps(result))
    return home


def outline(folder):
    sweeps = compile_report([folder]).sweeps
    return [(s.game, s.setting, [variant.value for variant in s.variants]) for s in sweeps]


def test_a_sweep_is_drawn_against_its_setting(tmp_path, capsys):
    game = ["game=custom", f"game.path={RACE}", "+game.args.goal=5", "+game.args.head_start=2,0"]
    assert main(["analyse", "-m", *game, "effort=0.02", f"out={tmp_path}"]) == 0
    assert "What does head_start change in Race?" in run_command(capsys, "report", tmp_path).out
    assert "Mean of steps" in (tmp_path / "report.html").read_text()

    (sweep,) = compile_report([tmp_path]).sweeps
    assert [(row[0], row[-1]) for row in variants_table(sweep).rows] == [
        ("0", "none"),
        ("2", "unfair seats"),
    ]
    wins = next(chart for chart in variant_charts(sweep) if chart.title == "Wins at the best level")
    truths = [BruteForce(g).value(g.start()) for g in (Race(goal=5), Race(goal=5, head_start=2))]
    assert [point.y / 100 for point in wins.series["red"]] == pytest.approx(truths, abs=1e-3)


def test_values_are_in_the_order_of_numbers(result, tmp_path):
    for bonus in (10, -1, 0.25, 0.5, 2):
        store(tmp_path, result, bonus=bonus)
    store(tmp_path, result)
    assert outline(tmp_path) == [("Race", "bonus", ["default", "-1", "0.25", "0.5", "2", "10"])]


def test_a_grid_is_drawn_along_its_longest_side(result, tmp_path):
    for goal in (3, 4):
        for moves in (4, 5, 6):
            store(tmp_path, result, goal=goal, moves=moves)
    assert outline(tmp_path) == [(f"Race (goal={n})", "moves", ["4", "5", "6"]) for n in (3, 4)]


def test_settings_that_change_together_share_an_axis(result, tmp_path):
    for goal in (3, 4):
        store(tmp_path, result, goal=goal, moves=2 * goal)
    assert outline(tmp_path) == [("Race", "goal, moves", ["3, 6", "4, 8"])]


def test_an_estimate_is_marked_and_seeds_do_not_narrow_it(result, tmp_path):
    store(tmp_path, result, skill=0.9, config={"effort": 0.01})
    for seed in range(4):
        store(tmp_path, result, skill=0.5, config={"seed": seed})
    standing = compile_report([tmp_path]).standings[0]
    skill = standing.measurements["skill"]
    assert (skill.exact, standing.source) == (False, "analyse effort=0.02")
    assert (skill.figure.low, skill.figure.high) == pytest.approx((0.4, 0.6))
    assert outline(tmp_path) == []

    store(tmp_path, result, config={"effort": 0.001})
    assert compile_report([tmp_path]).standings[0].source == "oracle"


def test_a_report_leaves_the_page_of_an_analysis_alone(result, tmp_path, capsys):
    home = store(tmp_path, result)
    (home / "report.html").write_text("the analysis")
    assert "overview.html" in run_command(capsys, "report", home).out
    assert (home / "report.html").read_text() == "the analysis"


@pytest.mark.parametrize("settled", [True, False, None])
def test_only_a_settled_estimate_is_shown_as_one_number(settled, result, tmp_path, capsys):
    estimate = result | {"settled": settled, "evidence": {}}
    for goal in (3, 4):
        store(tmp_path, estimate, skill=0.6137, goal=goal)
    out = run_command(capsys, "report", tmp_path).out
    files = [path.read_text() for path in tmp_path.glob("report.*")]
    assert [("0.6137" in text) for text in (out, *files)] == [settled is True] * 4
    assert "oracle" not in out
    (sweep,) = compile_report([tmp_path]).sweeps
    cell = "0.61 [0.51 to 0.71]" if settled else "0.51 to 0.71"
    assert variants_table(sweep).rows[0][1] == cell
    chart = (tmp_path / "report.html").read_text().split("<bdi>Skill score")[1].split("<h3>")[0]
    assert (
        'class="dot" style' in chart.split('<span class="series-1">')[2].split("</span>")[0]
    ) == (settled is True)

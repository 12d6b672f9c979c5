import json
import shutil
from math import log10

import pytest

from ludometer.records.tables import Source
from ludometer.report.overview.contents import compile_report
from ludometer.report.overview.learning import best_first, races
from ludometer.report.overview.popularity import read_ratings
from ludometer.report.overview.tables import agents_tables
from ludometer.support.errors import InputError
from support.run_folders import interrupted, solved, trained


def test_groups_are_named_by_the_settings_that_differ(tmp_path):
    trained(tmp_path / "a", 0.3, seed=0)
    trained(tmp_path / "b", 0.3, seed=1, device="cuda")
    trained(tmp_path / "c", 0.3, agent={"lr": 0.1})
    trained(tmp_path / "d", 0.3, agent={"name": "dqn", "lr": 0.5, "updates": 2})
    trained(tmp_path / "e", 0.3, game="ur")
    groups = compile_report([tmp_path]).groups
    assert {(g.game, g.label): [run.name for run in g.runs] for g in groups} == {
        ("blackjack", "ppo agent.lr=0.01"): ["a", "b"],
        ("blackjack", "ppo agent.lr=0.1"): ["c"],
        ("blackjack", "dqn"): ["d"],
        ("ur", "ppo"): ["e"],
    }


def test_namesakes_are_told_apart_and_ordered_by_number(tmp_path):
    solved(tmp_path / "a", rules={"ranks": 10, "copies": 2})
    solved(tmp_path / "b", rules={"ranks": 4, "copies": 2})
    solved(tmp_path / "c", "custom", {"path": "games/pig.py:Pig", "args": {}})
    solved(tmp_path / "d", "custom", {"path": "games/pig.py:Pig", "args": {"goal": 9}})
    solved(tmp_path / "e", "openspiel", {"id": "nim", "args": {}})
    games = [standing.game for standing in compile_report([tmp_path]).standings]
    assert games == ["blackjack (ranks=4)", "blackjack (ranks=10)", "nim", "Pig", "Pig (goal=9)"]


def test_every_run_is_listed_and_no_seed_counts_twice(tmp_path):
    runs = {name: trained(tmp_path / name, 0.3, seed) for seed, name in enumerate("abcdef")}
    interrupted(runs["b"], error="the disk is full")
    interrupted(runs["c"])
    (runs["d"] / "result.json").write_text('{"format": 1, "comm')
    (runs["e"] / "result.json").write_text('{"format": 99}')
    damaged = (runs["f"] / "result.json").read_text().replace('"value": 0.3', '"value": NaN')
    (runs["f"] / "result.json").write_text(damaged)
    shutil.copytree(runs["a"], tmp_path / "g")
    (tmp_path / "loop").symlink_to(tmp_path)

    report = compile_report([tmp_path, runs["a"]])
    statuses = ["finished", "failed", "unfinished", *["unreadable"] * 3, "duplicate"]
    assert [run.status for run in report.runs] == statuses
    assert report.runs[1].problem == "the disk is full"
    assert "Upgrade" in report.runs[4].problem
    (group,) = report.groups
    assert [[run.name for run in part] for part in (group.runs, group.lacking)] == [
        ["a"],
        ["b", "c"],
    ]


def test_curves_are_averaged_over_seeds_and_a_cut_one_is_named(tmp_path):
    for seed, rate in enumerate([0.21, 0.32, 0.34, 0.4, 0.3]):
        folder = trained(tmp_path / f"run{seed}", rate, seed)
    lines = (folder / "curve.csv").read_text().splitlines()
    (folder / "curve.csv").write_text("\n".join(lines[:3]))
    (race,), (note,) = races(compile_report([tmp_path]).groups)
    value, low, high = race.bands[0].series["agent"]
    assert value == pytest.approx([0.2, 0.2325, 0.265, 0.2975, 0.33])
    assert low[-1] < 0.32 < 0.34 < high[-1]
    assert race.levels == pytest.approx({"optimal": 0.4, "random": 0.2})
    assert "run4" in note


@pytest.mark.parametrize("hidden", [False, True])
def test_with_hidden_information_groups_are_ranked_by_exploitability(tmp_path, hidden):
    for steps, rate, exploitability in ((1, 0.39, 0.2), (2, 0.35, 0.1)):
        file = trained(tmp_path / str(steps), rate, steps=steps) / "result.json"
        result = json.loads(file.read_text())
        figures = result["roles"]["role0"]
        figures["exploitability"] = figures["regret"] | dict.fromkeys(
            ("value", "low", "high"), exploitability
        )
        if hidden:
            figures["random_lenient"] = figures["random"]
            file.with_name("response.safetensors").touch()
        file.write_text(json.dumps(result))
    groups = compile_report([tmp_path]).groups
    (table,), ((race,), _) = agents_tables(groups), races(groups)
    assert table.rows[0][0] == ("ppo steps=2" if hidden else "ppo steps=1")
    assert ("exploitability" in table.header) == ("at their dots" in race.remark) == hidden


def test_without_an_oracle_groups_are_ranked_against_the_shared_baseline(tmp_path):
    flattered = trained(tmp_path / "a", 0.9, oracle=False, steps=1)
    shutil.copy(trained(tmp_path / "b", 0.3, oracle=False, steps=2) / "curve.csv", flattered)
    trained(tmp_path / "c", 0.5, oracle=False, steps=3)
    best, *others = best_first(compile_report([tmp_path]).groups, "role0")
    assert best.label == "ppo steps=3"
    assert [g.roles["role0"]["vs_baseline"].iqm.value for g in others] == pytest.approx([0.3, 0.3])


@pytest.mark.parametrize(("game", "baseline"), [("bang", "scripted"), ("custom", "random")])
def test_a_run_against_the_baseline_is_ranked_with_self_play(tmp_path, game, baseline):
    for rate, opponents in ((0.3, None), (0.7, baseline), (0.9, "weak_run")):
        trained(tmp_path / str(rate), rate, game=game, oracle=False, opponents=opponents)
    ranked = best_first(compile_report([tmp_path]).groups, "role0")
    assert [group.settings["opponents"] for group in ranked] == [baseline, None, "weak_run"]
    assert ranked[0].roles["role0"]["vs_baseline"].iqm.value == 0.7


def test_a_game_stands_on_its_oracle_or_else_on_its_longest_training(tmp_path):
    trained(tmp_path / "a", 0.25)
    trained(tmp_path / "b", 0.8, game="bang", oracle=False)
    trained(tmp_path / "c", 0.5, game="bang", oracle=False, steps=9000)
    bang, blackjack = (standing.measurements for standing in compile_report([tmp_path]).standings)
    assert (blackjack["skill"].figure.value, blackjack["skill"].exact) == (0.5, True)
    assert not blackjack["length"].exact
    assert bang["skill"].figure.value == pytest.approx(0.6)
    assert bang["elo_span"].figure.value == pytest.approx(400 * log10(4))
    assert not any(measurement.exact for measurement in bang.values())


def test_an_exactly_measured_agent_still_only_estimates_the_game(tmp_path):
    file = trained(tmp_path, 0.25) / "result.json"
    result = json.loads(file.read_text())
    del result["roles"]["role0"]["skill"]
    file.write_text(json.dumps(result))
    (standing,) = compile_report([tmp_path]).standings
    assert standing.measurements["skill"].figure.value == pytest.approx(0.2)
    assert not standing.measurements["skill"].exact


def ratings(tmp_path, text):
    (tmp_path / "games.csv").write_text(text)
    return read_ratings(Source(tmp_path / "games.csv", None, None, False))


@pytest.fixture
def games(tmp_path):
    solved(tmp_path / "a", "ur", {"pieces": 2, "dice": 4}, floors=(0.3, 0.1))
    solved(tmp_path / "b", "ur", {"pieces": 7, "dice": 4}, floors=(0.01,))
    solved(tmp_path / "c", "ur_blitz", floors=(0.1,))
    solved(tmp_path / "d", "bang", floors=(0.3,))
    solved(tmp_path / "e", "blackjack", floors=(0.35,))
    return [tmp_path]


def test_popularity_has_one_point_a_game(games, tmp_path):
    text = "Game,Owners\nur (pieces=2),30\nUr game.pieces=7,40\nUr Blitz,20\nBang!,10\nChess,99\n"
    popularity = compile_report(games, ratings(tmp_path, text)).popularity
    points = {point.game: point.skill.figure.value for point in popularity.points}
    expected = {"bang": 0.25, "ur (pieces=2)": 0.5, "ur_blitz": 0.75, "ur (pieces=7)": 0.975}
    assert points == pytest.approx(expected)
    assert popularity.correlation.value == pytest.approx(1 - 6 * 2 / (4 * 15))
    assert all(name in " ".join(popularity.notes) for name in ("Chess", "blackjack"))


def test_popularity_tells_apart_games_named_alike_but_for_case(tmp_path):
    solved(tmp_path / "a", "custom", {"path": "pig.py:Pig"}, floors=(0.2,))
    solved(tmp_path / "b", "openspiel", {"id": "pig"}, floors=(0.1,))
    (point,) = compile_report(
        [tmp_path], ratings(tmp_path, "game,sales\npig,1\n")
    ).popularity.points
    assert (point.game, point.skill.figure.value) == ("pig", 0.75)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("game,sales\nur,1\n", "could be any of"),
        ("game,sales\nbang,1\nBANG,2\n", "could be bang"),
        ("game,sales\nchess,1\n", "names none of the games"),
        ("game,sales,year\nbang,1,2003\n", "--column popularity=NAME"),
        ("game,sales\nbang,many\n", "row 2, column B"),
        ("game;sales\nbang;1.200\nblackjack;950\n", "two ways"),
        ("game,sales\nbang,1,200\n", "more cells"),
    ],
)
def test_a_doubtful_popularity_file_is_refused(games, tmp_path, text, message):
    with pytest.raises(InputError, match=message):
        compile_report(games, ratings(tmp_path, text))


@pytest.mark.parametrize(
    ("cells", "numbers"),
    [
        (["7.125", "6.5", "n/a"], [7.125, 6.5]),
        (["7,125", "6,5"], [7.125, 6.5]),
        (["1,200", "2,500,000", "950"], [1200, 2_500_000, 950]),
        (["1.200", "2.500.000"], [1200, 2_500_000]),
        (["1\u00a0200 €", "-3", "1e3"], [1200, -3, 1000]),
    ],
)
def test_a_column_gives_away_how_it_writes_numbers(tmp_path, cells, numbers):
    text = "game\tpopularity\n" + "".join(f"g{i}\t{cell}\n" for i, cell in enumerate(cells))
    assert [number for _, number in ratings(tmp_path, text).figures.values()] == numbers

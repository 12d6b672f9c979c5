import json

import pytest

import ludometer as library
from ludometer import OVER
from ludometer.cli.main import main
from ludometer.support.errors import RulesError
from support.games import Drawn
from support.race import RACE, BruteForce, Race
from support.running import ludometer, read_result

SMALL_RACE = ["game=custom", f"game.path={RACE}", "+game.args={goal:4,moves:6}"]


def test_a_solved_game_gets_exact_figures_a_page_and_a_dozen_lines(tmp_path, capsys):
    result = ludometer("analyse", tmp_path / "a", *SMALL_RACE, "effort=0.05")
    out, err = capsys.readouterr()
    assert "Plan: solve the game's" in err
    assert len(out.splitlines()) <= 12
    assert str(tmp_path / "a" / "report.html") in out
    assert "Is it fair?" in (tmp_path / "a" / "report.html").read_text()
    assert result["roles"] == ludometer("solve", tmp_path / "s", *SMALL_RACE)["roles"]
    assert result["settled"] is True


def test_a_finished_run_is_shown_again_and_a_lost_page_redrawn(tmp_path, capsys):
    first = ludometer("analyze", tmp_path, "effort=0.05")
    shown, page = capsys.readouterr().out, (tmp_path / "report.html").read_text()
    (tmp_path / "report.html").unlink()
    assert ludometer("analyse", tmp_path) == first
    assert capsys.readouterr().out == shown
    assert (tmp_path / "report.html").read_text() == page


def test_the_function_gives_what_the_command_does(tmp_path):
    result = library.analyse("blackjack", effort=0.05, out=tmp_path / "f")
    assert result.roles["player"]["skill"].value == pytest.approx(0.5541, abs=1e-4)
    assert json.loads(json.dumps(result["play"])) == read_result(tmp_path / "f")["play"]
    assert ludometer("analyse", tmp_path / "c", "effort=0.05") == read_result(tmp_path / "f")


@pytest.mark.parametrize("setting", ["effort=0", "effort=lots", "oracle=perhaps", "steps=5"])
def test_a_bad_setting_is_named(setting, tmp_path, capsys):
    assert main(["analyse", setting, f"out={tmp_path}"]) == 2
    assert setting.partition("=")[0] in capsys.readouterr().err


@pytest.mark.parametrize(
    ("member", "rule", "complaint"),
    [
        ("stats", lambda _: [1], "Give a dict"),
        ("stats", lambda _: {"rounds": [3]}, "finite number"),
        ("stats", lambda _: {"rounds": float("nan")}, "finite number"),
        ("describe", lambda *_: 1 / 0, "ZeroDivisionError"),
        ("render", lambda *_: 1 / 0, "ZeroDivisionError"),
    ],
)
def test_a_bug_in_the_games_words_is_found_before_the_work(
    member, rule, complaint, tmp_path, capsys
):
    game = Race(goal=3, moves=4)
    setattr(game, member, rule)
    with pytest.raises(RulesError, match=complaint):
        library.analyse(game, out=tmp_path)
    assert "Plan" not in capsys.readouterr().err


@pytest.mark.slow
def test_an_estimate_resumes_after_a_stop(tmp_path, capsys, monkeypatch):
    arguments = ["analyse", *SMALL_RACE, "+game.args.points=true", f"out={tmp_path}"]

    def stop(*_):
        raise KeyboardInterrupt

    with monkeypatch.context() as patch:
        patch.setattr("ludometer.api.analyse.play_statistics", stop)
        assert main([*arguments, "oracle=false", "effort=0.002"]) != 0
    assert main([*arguments, "effort=0.001"]) == 2
    capsys.readouterr()

    assert main(arguments) == 0
    assert "Resuming" in capsys.readouterr().err
    result, game = read_result(tmp_path), Race(goal=4, moves=6, points=True)
    optimal = result["roles"]["red"]["optimal"]
    assert optimal["method"] == "estimated"
    assert optimal["value"] == pytest.approx(BruteForce(game).value(game.start()), abs=0.5)
    assert not result["play"]["solved"]
    assert not (tmp_path / "checkpoint.safetensors").exists()
    unbroken = ludometer(
        "analyse", tmp_path / "whole", *arguments[1:-1], "oracle=false", "effort=0.002"
    )
    assert result == unbroken


def test_a_game_whose_equilibria_differ_is_not_settled(tmp_path):
    graph = {
        "first": (0, ["left", "right"]),
        "left": (1, ["big", "miss"]),
        "right": (1, ["miss", "small"]),
        "big": (OVER, (1, 0.5)),
        "small": (OVER, (0.5, 1)),
        "miss": (OVER, (0, 0)),
    }
    game = Drawn(graph, perfect_information=False, observe=lambda state, player: [0])
    result = library.analyse(game, effort=0.01, out=tmp_path)
    assert (result["settled"], result["findings"]) == (False, [])
    assert "playing perfectly" not in (tmp_path / "report.html").read_text()


def test_training_without_an_oracle_points_to_analyse(tmp_path):
    game = Race(goal=3, moves=4)
    game.draw = lambda _, rng: rng.integers(2)
    small = {"envs": 16, "n_steps": 4, "batch_size": 32, "hidden": [8]}
    curve = {"points": 1, "games": 10}
    result = library.train(game, args=small, steps=64, games=10, curve=curve, out=tmp_path)
    assert "against these opponents only" in result.notes[0]
    assert "`ludometer analyse`" in result.notes[0]

import shutil

import pytest

from ludometer import InputError, load_policy, make_game, solve
from ludometer.cli.main import main
from support.games import FORMS, PIG
from support.running import TINY, ludometer


def first_wins(game):
    return solve(game, floor=False)["roles"]["first"]["optimal"].value


def test_pig_to_2_by_hand():
    # Any face but 1 wins at once, so p = 5/6 + (1 - p)/6.
    assert first_wins(make_game("custom", path=PIG, args={"goal": 2})) == pytest.approx(6 / 7)


@pytest.mark.slow
def test_pig_to_100_meets_neller_and_presser():
    assert first_wins(make_game("custom", path=PIG)) == pytest.approx(0.5306, abs=5e-5)


def test_a_module_and_its_arguments_from_the_command_line(tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(FORMS)
    result = ludometer("solve", tmp_path, "game=custom", "game.path=pig:Pig", "+game.args.goal=2")
    assert result["game"]["settings"] == {"path": "pig:Pig", "args": {"goal": 2}}
    assert result["roles"]["first"]["optimal"]["value"] == pytest.approx(6 / 7)


@pytest.mark.medium
def test_a_policy_follows_a_moved_file_but_a_run_notices_edited_rules(tmp_path, capsys):
    copy = shutil.copy(FORMS / "pig.py", tmp_path / "mine.py")
    arguments = ["game=custom", f"game.path={copy}:Pig", "+game.args.goal=6", *TINY]
    ludometer("train", tmp_path / "run", *arguments)
    assert callable(load_policy(make_game("custom", path=PIG, args={"goal": 6}), tmp_path / "run"))
    with pytest.raises(InputError, match="was trained for"):
        load_policy(make_game("custom", path=PIG, args={"goal": 7}), tmp_path / "run")

    copy.write_text(copy.read_text().replace("move == 1", "move == 2"))
    assert main(["train", f"out={tmp_path / 'run'}", *arguments]) == 2
    assert "rules_version" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"path": "pig.py"}, "needs a class"),
        ({"path": "nowhere.py:Pig"}, "no file nowhere.py"),
        ({"path": "no_such_module:Pig"}, "ModuleNotFoundError"),
        ({"path": PIG + "g"}, "Did you mean 'Pig'"),
        ({"path": PIG, "args": {"gaol": 5}}, "unexpected keyword argument 'gaol'"),
        ({"path": PIG, "args": {"goal": 0}}, "at least 1"),
    ],
)
def test_what_cannot_be_loaded_is_explained(settings, message):
    with pytest.raises(InputError, match=message):
        make_game("custom", **settings)

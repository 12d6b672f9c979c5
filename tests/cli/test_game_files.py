"""A game's file on the command line, in place of `game=custom game.path=…`."""

import os
import subprocess
from pathlib import Path

import pytest

from ludometer import InputError
from ludometer.cli.game_files import spelt_out
from ludometer.cli.main import main
from support.running import ludometer, read_result, script

COIN = """
class Coin:
    roles, num_actions, perfect_information = ("player",), 2, True

    def __init__(self, prize=1):
        self.prize = prize

    def start(self): return None
    def mover(self, state): return 0 if state is None else -2
    def actions(self, state): return [0, 1]
    def step(self, state, move): return move
    def outcome(self, state): return [state * self.prize]
    def observe(self, state, player): return [float(state or 0)]
"""
RULES = "from ludometer.rules import Rules\n"
PICK = """
class Pick({}):
    def __init__(self): Rules.__init__(self, players=1)
    def play(self): return [self.choose(0, "side", [0, 1])]
"""


@pytest.fixture(autouse=True)
def in_own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("coin.py").write_text(COIN)


@pytest.mark.parametrize(
    ("source", "game"),
    [
        (COIN + "class Card: pass\nAlias = Coin", "Coin"),
        (RULES + PICK.format("Rules"), "Pick"),
        (RULES + "class Base(Rules): pass" + PICK.format("Base"), "Pick"),
        (RULES + "class Base(Rules):\n    def play(self): pass" + PICK.format("Base"), "Pick"),
        (COIN.replace("prize=1", "prize") + "class Gold(Coin): pass", "Gold"),
        (COIN.replace("roles,", "_,") + "class Gold(Coin): roles = ('a',)", "Gold"),
        (COIN.replace("Coin", "_Coin") + "class Gold(_Coin): pass", "Gold"),
        ("from coin import Coin\nclass Gold(Coin): pass", "Gold"),
        (COIN.replace("def observe", "def look"), "Coin"),
    ],
)
def test_a_file_stands_for_its_one_game(source, game):
    Path("mine.py").write_text(source)
    assert spelt_out(["seed=1", "mine.py"]) == [
        "game=custom",
        f"game.path=mine.py:{game}",
        "seed=1",
    ]


@pytest.mark.parametrize(
    ("source", "others", "message"),
    [
        (COIN + "class Gold(Coin): pass", [], "several games.*mine.py:Coin, mine.py:Gold"),
        (RULES + COIN + PICK.format("Rules"), [], "several games.*mine.py:Coin, mine.py:Pick"),
        (RULES + "from coin import Coin", [], "mine.py defines no game"),
        ("1 / 0", [], r"cannot load mine.py: ZeroDivisionError.*line 1"),
        (COIN, ["game=ur"], "mine.py and game=ur each name a game"),
        (COIN, ["lost.py"], "there is no file lost.py"),
    ],
)
def test_a_file_that_names_no_one_game_is_refused(source, others, message):
    Path("mine.py").write_text(source)
    with pytest.raises(InputError, match=message):
        spelt_out(["mine.py", *others])


def test_settings_that_name_files_are_left_alone():
    settings = ["policy=mine.py:play", "game.path=coin.py:Coin", "out=a.py", "~seed", ""]
    assert spelt_out(settings) == settings


def test_both_spellings_are_one_run():
    long = ludometer("solve", Path("run"), "game=custom", "game.path=coin.py:Coin")
    for short in ("coin.py", "coin.py:Coin"):
        assert ludometer("solve", Path("run"), short)["config"] == long["config"]
    assert main(["solve", "coin.py", "+game.args.prize=0.5", "out=run"]) == 2


def test_both_spellings_of_a_sweep_use_the_same_folders():
    Path("gold.py").write_text(COIN.replace("Coin", "Gold"))
    long = ["game=custom", "game.path=coin.py:Coin,gold.py:Gold"]
    for games in (long, ["coin.py,gold.py"], ["coin.py", "gold.py:Gold"]):
        assert main(["solve", "-m", *games, "out=sweep"]) == 0
        assert len(list(Path("sweep").glob("*/result.json"))) == 2


@pytest.mark.skipif(os.name == "nt", reason="it would write outside its own folder")
@pytest.mark.parametrize(
    "file", [r"C:\my games (2)\a.py", r"\\host\a.py", "2026.py", "a=b.py", "a,b.py", "jeu é.py"]
)
def test_any_path_works_unquoted(file):
    Path(file).write_text(COIN)
    assert ludometer("solve", Path("run"), file)["game"]["settings"]["path"] == f"{file}:Coin"


def test_a_script_takes_a_file_and_arguments_for_it():
    subprocess.run(script("solve", "coin.py", "+game.args.prize=0.5", "out=run"), check=True)
    assert read_result(Path("run"))["roles"]["player"]["optimal"]["value"] == 0.5

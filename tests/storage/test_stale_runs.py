"""A folder never answers for other rules, players or settings, and loses nothing of a user's."""

import hashlib
import json
import shutil
import sys
from pathlib import Path

import pytest

from ludometer import InputError
from ludometer.cli.main import main
from ludometer.storage.array_files import write_arrays
from ludometer.storage.files import write_text
from ludometer.storage.runs import CHECKPOINT_FILE, claim
from support.games import ROOT
from support.running import TINY, read_result

GAME = """
from pathlib import Path

class Bet:
    roles, num_actions, perfect_information = ("solo",), 2, True
    def start(self): return None
    def mover(self, state): return 0 if state is None else -2
    def chances(self, state): return []
    def actions(self, state): return [0, 1]
    def step(self, state, move): return move
    def observe(self, state, player): return [0]
    def outcome(self, state):  # the prizes
        return [float(Path(__file__).with_name("prizes.csv").read_text().split(",")[state])]
"""
BET = ["game=custom", "game.path=bet.py:Bet"]
PLAYER = (
    "def play(decisions):\n    return decisions.masks / decisions.masks.sum(1, keepdims=True)\n"
)


@pytest.fixture(autouse=True)
def _beside_a_game(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", list(sys.path))
    Path("bet.py").write_text(GAME)
    Path("prizes.csv").write_text("0.25,0.5")
    Path("mine.py").write_text(PLAYER)


def test_an_edited_table_is_refused_in_the_old_folder_and_is_a_game_of_its_own(capsys):
    assert main(["solve", *BET, "out=runs/a"]) == 0
    Path("bet.py").write_text(GAME.replace("the prizes", "what is won"))
    assert main(["solve", *BET, "out=runs/a"]) == 0

    Path("prizes.csv").write_text("0.25,0.75")
    assert main(["solve", *BET, "out=runs/a"]) == 2
    assert "the rules have changed" in capsys.readouterr().err
    assert main(["solve", *BET, "out=runs/b"]) == 0
    best = [read_result(Path("runs", n))["roles"]["solo"]["optimal"]["value"] for n in "ab"]
    assert best == [0.5, 0.75]
    assert main(["report", "runs", "--out", "all.html"]) == 0
    assert "duplicate" not in Path("all.csv").read_text()


@pytest.mark.medium
def test_a_run_with_the_digest_of_an_earlier_release_opens_and_notices_later_edits():
    shutil.copy(ROOT / "examples/own_learner.py", "learner.py")
    train = ["train", *BET, "agent=custom", "agent.path=learner.py:Reinforce", "steps=64", "out=a"]
    assert main([*train, "curve.points=2"]) == 0
    record = json.loads(Path("a/run.json").read_text())
    for section, key, file in (("game", "rules_version", "bet"), ("agent", "version", "learner")):
        record["config"][section][key] = hashlib.sha256(
            Path(f"{file}.py").read_bytes()
        ).hexdigest()[:12]
    Path("a/run.json").write_text(json.dumps(record))
    Path("bet.py").write_text(GAME.replace("[state]", "[1 - state]"))
    assert main(train) == 2
    Path("bet.py").write_text(GAME)
    assert main(train) == 0
    Path("prizes.csv").write_text("0.25,0.75")
    assert main(train) == 2


@pytest.mark.medium
def test_a_run_does_not_answer_for_an_edited_opponent(capsys):
    train = ["train", "game=blackjack2", *TINY, "opponents=mine.py:play", "out=a"]
    assert main(train) == 0
    Path("mine.py").write_text(f"# At random.\n{PLAYER}")
    assert main(train) == 0
    Path("mine.py").write_text(PLAYER.replace("return ", "return 1.0 * "))
    assert main(train) == 2
    assert "the player mine.py:play has changed" in capsys.readouterr().err


def test_evaluate_measures_an_edited_policy_again():
    evaluate, found = ["evaluate", *BET, "policy=mine.py:play", "out=a"], []
    for row in ("1, 0", "0, 1"):
        Path("mine.py").write_text(f"def play(decisions): return decisions.masks * [{row}]")
        assert main(evaluate) == 0
        found.append(read_result(Path("a")))
    assert [result["roles"]["solo"]["agent"]["value"] for result in found] == [0.25, 0.5]
    assert found[0]["config"] != found[1]["config"]


@pytest.mark.medium
@pytest.mark.parametrize("is_a_runs", [False, True])
def test_solving_again_leaves_a_users_checkpoint(is_a_runs):
    assert main(["solve", *BET, "out=a"]) == 0
    mine = Path("a", CHECKPOINT_FILE)
    write_arrays(mine, {"format": 1}, {}) if is_a_runs else mine.write_text("mine")
    content = mine.read_bytes()
    assert main(["solve", *BET, "out=a"]) == 0
    assert mine.read_bytes() == content

    Path("a/result.json").unlink()
    assert main(["solve", *BET, "out=a"]) == 0
    assert Path("a/checkpoint.backup-1.safetensors").read_bytes() == content


def test_a_runs_file_is_the_users_once_they_have_edited_it():
    for text in ("first", "second", "third"):
        with claim(Path("a"), "solve", {}):
            write_text(Path("a/page.html"), text)
        if text == "second":
            Path("a/page.html").write_text("with my notes")
    assert {path.name: path.read_text() for path in Path("a").glob("*.html")} == {
        "page.html": "third",
        "page.backup-1.html": "with my notes",
    }


@pytest.mark.parametrize("finished", [False, True])
def test_a_run_with_other_settings_finds_nothing_of_the_last_ones(finished):
    names = ["response.safetensors", "snapshots/s-1/policy.safetensors", "networks/x/log.txt"]
    with claim(Path("a"), "train", {"seed": 0}):
        for name in [*names, *["policy.safetensors"] * finished]:
            write_text(Path("a", name), name)
    Path("a/notes.txt").write_text("mine")
    with claim(Path("a"), "train", {"seed": 1}):
        assert not any(Path("a", name).exists() for name in [*names, "policy.safetensors"])
    assert Path("a/notes.txt").read_text() == "mine"
    assert Path("a/snapshots.backup-1/s-1/policy.safetensors").exists()
    assert Path("a/response.backup-1.safetensors").exists() == finished


def test_a_new_run_may_start_from_what_the_last_one_left():
    with claim(Path("a"), "train", {}):
        write_text(Path("a/rescued/policy.safetensors"), "trained")
    config = {"start_from": "a/rescued", "player_versions": {"start_from": "1"}}
    with claim(Path("a"), "train", config):
        assert Path("a/rescued/policy.safetensors").exists()


EXITS = {
    "on loading": ("bet.py", f"{GAME}\nraise SystemExit(0)"),
    "in the constructor": ("bet.py", f"{GAME}    def __init__(self): raise SystemExit(0)"),
    "in a rule": ("bet.py", f"{GAME}    def outcome(self, state): raise SystemExit(0)"),
    "in a policy": ("mine.py", "def play(decisions): raise SystemExit(0)"),
}


@pytest.mark.parametrize("where", EXITS)
def test_an_exit_in_a_users_code_is_no_success(where, capsys):
    Path(EXITS[where][0]).write_text(EXITS[where][1])
    assert main(["evaluate", *BET, "policy=mine.py:play", "out=a"]) == 2
    assert EXITS[where][0] in capsys.readouterr().err


def test_an_exit_anywhere_in_a_run_is_recorded_as_its_failure():
    with pytest.raises(InputError, match="cut short"), claim(Path("a"), "analyse", {}):
        sys.exit()
    assert "cut short" in json.loads(Path("a/run.json").read_text())["error"]

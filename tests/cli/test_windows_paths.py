"""Windows paths, which elsewhere are just files with odd names."""

import os
from pathlib import Path

import pytest
from hydra.core.override_parser.overrides_parser import OverridesParser

from ludometer import InputError, evaluate, load_policy
from ludometer.cli.overrides import quoted
from support.games import FORMS, ROOT
from support.running import ludometer

pytestmark = pytest.mark.skipif(os.name == "nt", reason="it would write outside its own folder")

STAY = "def play(decisions):\n    return [0] * len(decisions)\n"


@pytest.fixture(autouse=True)
def in_own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def written(name, source):
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    Path(name).write_text(source)
    return name


@pytest.mark.parametrize(
    "file", [r"C:\games\mine.py", "C:/games/mine.py", r"C:\a@b (x86)\mine.py", r"\\host\mine.py"]
)
def test_a_function_is_a_policy(file):
    written("C/policy.safetensors", "a run that is named as the drive is")
    name = f"{written(file, STAY)}:play"
    wanted = evaluate("blackjack", lambda decisions: [0] * len(decisions)).roles["player"]["agent"]
    found = ludometer("evaluate", Path("scored"), f"policy={name}")
    assert found["roles"]["player"]["agent"]["value"] == wanted.value
    assert found["config"]["player_versions"]["policy"]
    assert evaluate("blackjack", f"{name}@1").roles["player"]["agent"] == wanted


def test_a_missing_file_is_named():
    with pytest.raises(InputError, match=r"there is no file C:\\games\\mine.py"):
        load_policy("blackjack", r"C:\games\mine.py:play")


def test_a_game_a_learner_and_a_run_are_found():
    game = written(r"C:\games\pig.py", (FORMS / "pig.py").read_text())
    learner = written(r"D:\code\own.py", (ROOT / "examples/own_learner.py").read_text())
    pig = ["game=custom", f"game.path={game}:Pig", "+game.args.goal=4", "games=50"]
    agent = ["agent=custom", f"agent.path={learner}:Reinforce", "steps=1", "curve.games=50"]
    ludometer("train", Path(r"E:\runs\a"), *pig, *agent, "curve.points=1")
    names = (r"E:\runs\a", rf"E:\runs\a:{learner}:Reinforce")
    first, second = (
        ludometer("evaluate", Path(f"scored{at}"), *pig, f"policy={name}")["roles"]
        for at, name in enumerate(names)
    )
    assert first == second


@pytest.mark.parametrize("key", ["policy", "game.path", "agent.path"])
@pytest.mark.parametrize("paths", [[r"\\host\a.py:A"], [r"C:\=x\a.py:A"], ["C:\\a\\", ".\\b\\"]])
def test_backslashes_are_not_escapes(key, paths):
    (read,) = OverridesParser.create().parse_overrides([quoted(f"{key}={','.join(paths)}")])
    assert ([each.text for each in read.value().list] if paths[1:] else [read.value()]) == paths

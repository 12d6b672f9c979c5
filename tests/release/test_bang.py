"""Bang! under the rules of release 2210310, against what that release played and stored."""

import json
import shutil
from pathlib import Path

import gymnasium
import pytest
from release.regenerate import weights_digest
from release.regenerate_bang import EVALUATE, STORED, TRAIN, env_checksum, games_checksum

from ludometer import evaluate, load_policy, make_game
from ludometer.envs import aec_env, gym_env
from support.running import ludometer, main, read_curve, read_result

FIGURES = json.loads((STORED / "figures.json").read_text())


@pytest.fixture(autouse=True)
def _in_a_copy(tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(STORED, tmp_path / "stored"))


def run(line, out):
    command, *settings = line.split()
    return ludometer(command, Path(out), *settings)


def rates(roles):
    return {role: [f[k]["value"] for k in ("agent", "agent_random")] for role, f in roles.items()}


@pytest.mark.parametrize(
    "players", [5, *(pytest.param(n, marks=pytest.mark.slow) for n in (4, 6, 7, 8))]
)
def test_version_1_plays_the_releases_games_bit_for_bit(players):
    game = make_game("bang", players=players, rules_version=1)
    assert games_checksum(game) == FIGURES["games"][str(players)]


@pytest.mark.filterwarnings("ignore:.*Bang-v0 is out of date")
def test_each_environment_id_keeps_its_own_rules():
    old, new = (gymnasium.make(f"ludometer/Bang-v{n}", opponents="scripted") for n in (0, 1))
    assert env_checksum(old) == FIGURES["env"] != env_checksum(new)
    names = [aec_env(make_game("bang", rules_version=n)).metadata["name"] for n in (1, 2)]
    assert names == ["bang_v0", "bang_v1"]


def test_a_policy_is_evaluated_under_the_rules_that_it_recorded(capsys):
    result = run(EVALUATE, "out")
    assert rates(result["roles"]) == rates(FIGURES["policy"])
    assert result["config"]["game"]["rules_version"] == 1
    assert "Warning" not in capsys.readouterr().err


def test_so_it_is_from_python():
    game = make_game("bang", players=4)
    roles = evaluate(game, Path("finished"), opponents="scripted", games=100)["roles"]
    for role, (agent, _) in rates(FIGURES["policy"]).items():
        assert roles[role]["agent"].value == agent
    opponents = {"outlaw": "scripted", "renegade": "finished@0.9"}
    first = make_game("bang", players=4, rules_version=1)
    assert env_checksum(gym_env(game, opponents=opponents)) == env_checksum(
        gym_env(first, opponents=opponents)
    )


def test_play_follows_its_opponents(monkeypatch, capsys):
    monkeypatch.setattr("builtins.input", lambda _: "q")
    assert main(["play", "game=bang", "game.players=4", "opponents=finished", "seed=0"]) == 0
    assert "rules_version=1)" in capsys.readouterr().out


def test_simulate_follows_its_players(capsys):
    table = ["a=finished", "b=random", "c=random", "d=random"]
    assert main(["simulate", *table, "--games", "2", "--out", "log.csv"]) == 0
    assert "Playing with the game's rules_version=1" in capsys.readouterr().err


def test_a_policy_can_be_put_under_todays_rules_with_a_warning(capsys):
    assert run(f"{EVALUATE} game.rules_version=2", "out")["game"]["settings"]["rules_version"] == 2
    assert "trained with the game's rules_version=1" in capsys.readouterr().err
    load_policy(make_game("bang", players=4), "finished")
    assert "trained with the game's rules_version=1" in capsys.readouterr().err


def test_a_finished_run_is_shown_and_not_trained_again():
    stored = read_result(Path("finished"))
    assert run(TRAIN, "finished")["roles"] == stored["roles"]


def test_an_unfinished_run_cannot_change_its_rules(capsys):
    assert main([*TRAIN.split(), "game.rules_version=2", "out=unfinished"]) == 2
    assert "game.rules_version=1, not 2" in capsys.readouterr().err


@pytest.mark.slow
def test_an_unfinished_run_carries_on_under_its_own_rules():
    folder = Path("unfinished")
    assert run(TRAIN, folder)["config"]["game"]["rules_version"] == 1
    points = [[(p["role"], p["step"]) for p in read_curve(f)] for f in (folder, Path("finished"))]
    assert points[0] == points[1]


@pytest.mark.slow
def test_a_resumed_run_ends_with_the_releases_weights():
    run(f"{TRAIN} game.rules_version=1 protocol.keep_selfplay=false", "unbroken")
    if weights_digest(Path("unbroken")) != FIGURES["weights"]:
        pytest.skip("training rounds differently here than where the checkpoint was written")
    run(TRAIN, "unfinished")
    assert weights_digest(Path("unfinished")) == FIGURES["weights"]

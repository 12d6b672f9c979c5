"""`Rules` go wherever a game does: one game with nothing hidden, and one with hidden hands."""

import io
import re
import runpy
from functools import partial

import cloudpickle
import pytest
from gymnasium.utils.env_checker import check_env
from gymnasium.vector import AsyncVectorEnv
from pettingzoo.test import api_test, seed_test

from ludometer import make_game, solve
from ludometer.cli.main import main
from ludometer.envs import aec_env, gym_env
from support.games import ROOT
from support.running import TINY, ludometer

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")

PIG = [f"{ROOT}/examples/pig.py:Pig", "+game.args={goal:9,sides:4}"]
COURT = [f"{ROOT}/examples/court.py:Court"]
each_game = pytest.mark.parametrize("game", [PIG, COURT], ids=["pig", "court"])


def made(game):
    return make_game("custom", path=game[0], args={"goal": 9, "sides": 4} if game == PIG else {})


@each_game
def test_gymnasium_and_pettingzoo_accept_it(game):
    game = made(game)
    check_env(gym_env(game, role="second", render_mode="ansi"), skip_close_check=True)
    api_test(aec_env(game), num_cycles=50)
    seed_test(partial(aec_env, game), num_cycles=20)


@pytest.mark.slow
@each_game
def test_a_spawned_process_deals_the_same_game(game):
    maker = partial(gym_env, made(game), role="second")
    envs = AsyncVectorEnv([maker], context="spawn")
    try:
        assert envs.reset(seed=3)[0][0].tolist() == maker().reset(seed=3)[0].tolist()
    finally:
        envs.close()


def test_a_scripts_own_rules_survive_the_pickling_of_vector_envs():
    pig = runpy.run_path(f"{ROOT}/examples/pig.py")["Pig"](goal=2)
    # Within one process, cloudpickle finds the class again and gives it the sent methods.
    sent = cloudpickle.loads(cloudpickle.dumps(pig))
    assert solve(sent).roles["first"]["optimal"].value == pytest.approx(6 / 7)


@each_game
def test_a_trained_policy_is_stored_and_measured_again(game, tmp_path):
    trained = ludometer("train", tmp_path / "run", *game, *TINY, "protocol.selfplay_scale=1")
    policy = f"policy={tmp_path / 'run'}"
    again = ludometer("evaluate", tmp_path / "again", *game, policy, "opponents=random", "games=20")
    assert again["game"] == trained["game"]
    assert again["roles"].keys() == trained["roles"].keys()


def test_search_beats_random_play(tmp_path):
    game = [*PIG, "policy=mcts:30", "games=60"]
    first = ludometer("evaluate", tmp_path, *game)["roles"]["first"]
    assert first["agent"]["value"] > first["random"]["value"]


@pytest.mark.slow
@each_game
def test_a_sweep_is_reported_and_an_estimate_has_its_page(game, tmp_path):
    sweep = ["-m", "hydra/launcher=local", "agent=ppo,dqn", f"out={tmp_path / 'sweep'}"]
    assert main(["train", *sweep, *game, "steps=2048", "games=100", "curve.points=1"]) == 0
    assert main(["report", str(tmp_path / "sweep")]) == 0
    result = ludometer("analyse", tmp_path / "page", *game, "oracle=false", "effort=0.03")
    assert result["roles"]["first"]["skill"]["method"] == "estimated"
    assert (tmp_path / "page" / "report.html").exists()


@pytest.mark.parametrize("seed", range(3))
def test_play_tells_each_event_as_the_person_sees_it(seed, monkeypatch, capsys):
    monkeypatch.setattr("sys.stdin", io.StringIO("1\n" * 100))
    assert main(["play", *COURT, "role=second", "hints=false", f"seed={seed}"]) == 0
    shown = capsys.readouterr().out
    assert set(re.findall(r"(?m)^(?:first|third) draws (.*)", shown)) == {"a card"}
    assert re.search(r"(?m)^second draws [A-Z]", shown)
    assert re.search(r"(?m)^first chooses play: [A-Z]", shown)
    assert not re.search(r"(first|third) is shown|hand of (first|third): [A-Z]", shown)


def test_play_keeps_a_secret_bid_until_it_is_shown(monkeypatch, capsys):
    monkeypatch.setattr("sys.stdin", io.StringIO("1\n" * 100))
    game = [f"{ROOT}/examples/goofspiel.py", "+game.args.cards=3"]
    assert main(["play", *game, "role=second", "seed=0"]) == 0
    told = re.findall(r"(?m)^(\w+ (?:chooses|is shown))", capsys.readouterr().out)
    assert told == ["second chooses", "second is shown"] * 3

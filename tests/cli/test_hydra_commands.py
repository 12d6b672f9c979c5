import io
import subprocess

import hydra
import pytest
from omegaconf import OmegaConf

from ludometer import make_game
from ludometer.agents.training.settings import TrainSettings
from ludometer.api.job import parse
from ludometer.cli.jobs import job_name
from ludometer.cli.main import COMMANDS, main
from ludometer.cli.overrides import quoted
from ludometer.envs.registry import GAMES, identify
from support.games import ROOT
from support.running import TINY, ludometer, read_result, script


@pytest.mark.medium
def test_solve_as_a_script_writes_a_new_folder_under_outputs(tmp_path):
    shown = subprocess.check_output(script("solve", "game=blackjack2"), cwd=tmp_path, text=True)
    (folder,) = (tmp_path / "outputs").iterdir()
    result = read_result(folder)
    assert {"format", "command", "game", "config", "versions", "notes"} <= set(result)
    assert result["game"]["settings"] == {"ranks": 4, "copies": 2, "bust_above": 8}
    rate = pytest.approx(881 / 1260)
    exact = {"value": rate, "low": rate, "high": rate, "method": "exact"}
    assert result["roles"]["dealer"]["optimal"] == exact
    assert "0.487692" in shown


def test_without_the_floor_only_the_optimum_is_reported(tmp_path):
    assert list(ludometer("solve", tmp_path, "floor=false")["roles"]["player"]) == ["optimal"]


def test_evaluate_measures_regret_against_optimal_play_whoever_the_opponents(tmp_path):
    arguments = ["game=blackjack2", "policy=random", "opponents=oracle@0.5"]
    dealer = ludometer("evaluate", tmp_path, *arguments)["roles"]["dealer"]
    assert dealer["regret"]["value"] == pytest.approx(881 / 1260 - 14443 / 40320)
    assert dealer["agent"]["value"] > dealer["vs_optimal"]["value"]
    assert dealer["agent_skill"]["value"] == 0


@pytest.mark.medium
@pytest.mark.parametrize("name", ["2026_01", "mes résultats (1)", "a=b,c"])
def test_any_folder_name_works_unquoted(name, tmp_path, monkeypatch):
    for key in ("start_from", "against"):
        assert quoted(f"{key}={name}") == f"{key}='{name}'"
    monkeypatch.chdir(tmp_path)
    assert main(["train", f"out={name}", *TINY, "steps=1"]) == 0
    scored = ludometer("evaluate", tmp_path / "scored", f"policy={name}")["roles"]["player"]
    assert scored["agent"] == read_result(tmp_path / name)["roles"]["player"]["agent"]


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("trian", "Did you mean 'train'"),
        ("train game=blakjack", "unknown game 'blakjack'. Did you mean 'blackjack'"),
        ("train agent=sarsa", "unknown agent 'sarsa'"),
        ("train stpes=5", "Did you mean 'steps'"),
        ("train +stpes=5", "Did you mean 'steps'"),
        ("train game.rnks=5", "Did you mean 'game.ranks'"),
        ("train +game.rnks=5", "Did you mean 'ranks'"),
        ("train +agent.learning_rate=1", "unknown key 'learning_rate'"),
        ("train game.ranks=2 game.copies=1", "too small to deal"),
        ("train game.ranks=true", "should be a number"),
        ("train steps=-1", "steps=-1 is not valid"),
        ("train agent.lr=abc", "lr='abc' is not valid"),
        ("train agent.lr=nan", "lr=nan is not valid"),
        ("train seed=1,2", "add -m"),
        ("train blackjack", "key=value"),
        ("train seed=range(3)", "add -m"),
        ("train gmae.ranks=3", "Did you mean 'game'"),
        ("train -m agent=3,4", "by name"),
        ("train +sweep=ur seed=0,1 stpes=5", "Did you mean 'steps'"),
        ("solve agent=ppo", "unknown key 'agent'"),
        ("solve +seed=1", "already at 'seed'"),
        ("solve seed=${nothing}", "nothing"),
        ("solve --json", "unrecognized arguments: --json"),
        ("solve --cfg best", "invalid choice"),
        ("solve --cfg job -m", "only one of"),
        ("solve --resolve", "goes with --cfg"),
        ("solve --config-dir absent", "not a folder"),
        ("solve --config-name absent", "Cannot find primary config"),
        ("solve --experimental-rerun a_file", "pickle"),
        ("train out=a_file/run", "cannot write to a_file/run"),
        ("train opponents=nobody", "unknown policy 'nobody'"),
        ("train game=bang agent=td", "hidden information"),
        ("train agent=dqn agent.buffer_size=1e15", "Lower agent.buffer_size"),
        ("solve game=bang", "`analyse` estimates"),
        ("solve game=custom", "game.path= is required"),
        ("solve game=null", "by name"),
        ("train agent=3", "by name"),
        ("solve game=openspiel game.id=pig game.args.winscore=9", "+game.args.winscore="),
        ("solve game.ranks=13 game.copies=30 game.bust_above=99", "of free memory"),
        ("evaluate", "policy= is required"),
        ("evaluate game=bang policy=scripted", "opponents=random"),
        ("evaluate policy=random games=1e12", "games="),
    ],
)
def test_bad_input_gets_one_message_and_status_2(command, message, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "a_file").touch()
    assert main(command.split()) == 2
    shown = capsys.readouterr()
    (error,) = [line for line in shown.err.splitlines() if line.startswith("error: ")]
    assert message in error
    assert shown.err.endswith(f"{error}\n")
    assert not shown.out


@pytest.mark.medium
@pytest.mark.parametrize("flag", ["--help", "-h"])
@pytest.mark.parametrize("command", COMMANDS)
def test_every_command_has_help_and_a_script(command, flag, capsys):
    assert main([command, flag]) == 0
    assert f"ludometer {command}" in capsys.readouterr().out
    assert (ROOT / "scripts" / f"{command}.py").exists()


@pytest.mark.parametrize("agent", ["ppo", "dqn", "td"])
@pytest.mark.parametrize("name", [name for name, entry in GAMES.items() if not entry.external])
def test_shipped_configs_are_valid_and_match_the_games_defaults(name, agent):
    with hydra.initialize_config_module("ludometer.conf", version_base="1.3"):
        values = OmegaConf.to_container(hydra.compose("train", [f"game={name}", f"agent={agent}"]))
    del values["out"]
    assert parse(values, TrainSettings)[1].agent.name == agent
    assert values["game"] == {"name": name, **identify(make_game(name)).settings}


def test_a_flag_with_a_value_may_stand_between_settings(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "own" / "sweep").mkdir(parents=True)
    (tmp_path / "own" / "sweep" / "mine.yaml").write_text("# @package _global_\nseed: 7\n")
    assert main(["solve", "+sweep=mine", "--config-dir", "own", "out=run"]) == 0
    assert read_result(tmp_path / "run")["config"]["seed"] == 7


@pytest.mark.parametrize(
    ("flags", "part"),
    [
        ("--cfg job seed=5", "seed: 5"),
        ("game=ur -c job -p game --resolve", "pieces: 7"),
        ("--info defaults", "game/blackjack"),
        ("--hydra-help", "--multirun"),
        ("-cn play --cfg job", "hints: true"),
        ("-cp ../conf --cfg job", "floor: true"),
        ("-sc install=bash", "complete"),
    ],
)
def test_hydras_own_flags_answer_without_running(flags, part, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    assert main(["solve", *flags.split()]) == 0
    assert part in capsys.readouterr().out
    assert not any(tmp_path.iterdir())


def test_a_jobs_folder_depends_on_its_settings_alone():
    assert job_name(["seed=1", "out=x", "device=cpu", "agent=dqn"]) == "agent-dqn_seed-1"
    awkward = [job_name([f"policy={path}"]) for path in ("../a/b", "../a b", "x" * 999)]
    assert len(set(awkward)) == 3
    assert all("/" not in name and len(name) < 200 for name in awkward)


def test_a_terminal_that_lacks_a_character_spells_it_out(tmp_path, monkeypatch):
    monkeypatch.setattr("sys.stdout", terminal := io.TextIOWrapper(io.BytesIO(), "cp1252"))
    assert main(["solve", f"out={tmp_path}/碁"]) == 0
    assert rb"\u7881" in terminal.buffer.getvalue()


def test_an_unknown_agents_name_is_refused_plainly(tmp_path, capsys):
    assert main(["train", "agent.name=pop", f"out={tmp_path}"]) == 2
    assert capsys.readouterr().err.startswith("error: unknown agent 'pop'. Did you mean 'ppo'?")

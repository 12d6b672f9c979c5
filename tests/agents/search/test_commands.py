"""The searchers by name, as commands meet them."""

import io
import signal

import numpy as np
import pytest

from ludometer import load_policy, prepare
from ludometer.agents.search.networks import NetworkValues
from ludometer.agents.search.searcher import Lookahead
from ludometer.agents.training.stage import StageRun
from ludometer.cli.main import main
from ludometer.policy import afterstates, probabilities
from ludometer.support.errors import InputError
from support.games import PIG, shootout
from support.running import TINY, ludometer, read_result
from support.search import choices, pig

GAME = ["game=custom", f"game.path={PIG}", "+game.args.goal=10"]


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    folder = tmp_path_factory.mktemp("runs") / "td"
    ludometer("train", folder, *GAME, "agent=td", *TINY)
    return folder


@pytest.mark.parametrize("stage", ["", ":selfplay"])
def test_a_runs_values_are_those_that_it_plays_by(run, stage):
    game = prepare(pig(10))
    trained, decisions = load_policy(game, f"{run}{stage}"), choices(game.engine, 20)
    value = NetworkValues(game.engine, [trained.policy.network] * 2)
    rows, _, after = afterstates(game.engine, decisions)
    values = value(after, movers := decisions.players[rows])[np.arange(len(rows)), movers]
    values = values.reshape(-1, 2)
    assert 0 < values.min() < values.max() < 1
    assert np.array_equal(values.argmax(axis=1), probabilities(trained, decisions).argmax(axis=1))
    for depth in (1, 2):
        named = load_policy(game, f"{run}{stage}:lookahead{depth}")
        assert np.array_equal(named(decisions), Lookahead(game.engine, value, depth)(decisions))


def test_each_players_values_come_from_its_own_response_alone(run):
    game = prepare(pig(10))
    networks = [own.network for own in load_policy(game, f"{run}:response").policy.lineup]
    rows, _, after = afterstates(game.engine, decisions := choices(game.engine, 20))
    values = NetworkValues(game.engine, networks)(after, decisions.players[rows])
    for player, network in enumerate(networks):
        alone = NetworkValues(game.engine, [network] * 2)(after, np.full(len(rows), player))
        assert values[:, player] == pytest.approx(alone[:, player])


def test_lookahead_is_evaluated_exactly(run, tmp_path):
    result = ludometer("evaluate", tmp_path, *GAME, f"policy={run}:lookahead2", "games=10")
    assert result["roles"]["first"]["regret"]["method"] == "exact"


@pytest.mark.medium
def test_enough_search_makes_a_poor_network_perfect(run):
    game = prepare(pig(10))
    decisions = choices(game.engine, 5)
    bare, searching = (load_policy(game, f"{run}:search{nodes}") for nodes in (0, 5000))
    assert np.array_equal(bare(decisions), load_policy(game, run)(decisions))
    assert searching(decisions) == pytest.approx(game.oracle(decisions))


@pytest.mark.slow
def test_they_enter_tournaments_and_play_against_people(run, tmp_path, monkeypatch, capsys):
    players = ["mcts:4", "mcts:4@0.5", f"{run}:lookahead1@0.9"]
    result = ludometer("tournament", tmp_path, *GAME, f"players=[{','.join(players)}]", "games=20")
    assert set(result["ratings"]) == set(players)
    for name in ("mcts:4", f"{run}:lookahead1"):
        monkeypatch.setattr("sys.stdin", io.StringIO("1\n" * 200))
        assert main(["play", *GAME, f"opponents={name}", "seed=1"]) == 0
        assert "To play this game again" in capsys.readouterr().out


@pytest.mark.slow
@pytest.mark.parametrize("agent", ["ppo", "td"])
def test_training_against_mcts_resumes_exactly(agent, tmp_path, monkeypatch):
    arguments = ["game=blackjack2", f"agent={agent}", "opponents=mcts:2", *TINY, "steps=1024"]
    whole = ludometer("train", tmp_path / "whole", *arguments)
    iterate = StageRun.iterate

    def interrupted(stage):
        if stage.done == 1:
            signal.raise_signal(signal.SIGINT)
        return iterate(stage)

    monkeypatch.setattr(StageRun, "iterate", interrupted)
    usual = signal.signal(signal.SIGINT, signal.default_int_handler)
    statuses = [main(["train", f"out={tmp_path / 'broken'}", *arguments]) for _ in range(3)]
    signal.signal(signal.SIGINT, usual)
    assert statuses == [130, 130, 0]
    assert read_result(tmp_path / "broken")["roles"] == whole["roles"]
    assert whole["roles"]["dealer"]["agent"]["method"] != "exact"


@pytest.mark.parametrize(
    ("name", "message"),
    [
        *((f"mcts{end}", "simulations from 1 to") for end in ("", ":0", ":-1", ":many", ":9" * 2)),
        ("mcts:1000000000", "simulations from 1 to"),
        ("{run}:lookahead3", "write .*lookahead1 or"),
        ("{run}:lookahead", "write .*lookahead1 or"),
        *((f"{{run}}:search{end}", "from 0 to 1,000,000") for end in ("", "2000000", "9" * 30)),
        ("oracle:lookahead1", "needs a finished `train` run"),
    ],
)
def test_a_wrong_name_is_explained(run, name, message):
    with pytest.raises(InputError, match=message):
        load_policy(pig(10), name.format(run=run))


def test_a_network_that_scores_actions_is_pointed_to_td(tmp_path):
    ludometer("train", tmp_path, "game=blackjack", *TINY, "steps=256")
    with pytest.raises(InputError, match="agent=td"):
        load_policy("blackjack", f"{tmp_path}:lookahead1")


@pytest.mark.parametrize("name", ["mcts:10", "some_run:lookahead1", "some_run:search10"])
def test_hidden_information_is_refused(name):
    with pytest.raises(InputError, match="hidden information"):
        load_policy(shootout(perfect_information=False), name)

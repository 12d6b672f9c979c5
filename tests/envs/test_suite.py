"""The suite's games, its sweep, and the curves that are stored of it."""

import csv
import itertools
import json
from functools import cache
from types import SimpleNamespace

import numpy as np
import pytest
from numba.core.compiler_lock import global_compiler_lock

import ludometer
from ludometer.agents.training import clock
from ludometer.agents.training.stage import StageRun
from ludometer.api.train import training_settings
from ludometer.conf import read_config
from ludometer.envs.prepared import prepare
from ludometer.envs.suite.game import suite
from ludometer.measure.runs import find_runs
from ludometer.measure.trials import stored_baselines
from ludometer.policy import random_policy
from ludometer.scale import scale_of
from ludometer.support.errors import InputError
from support.running import main

GAMES = list(suite()["games"])
HIDDEN = ["leduc_poker", "liars_dice", "goofspiel"]


def suite_game(name):
    return prepare(ludometer.make_game("suite", id=name))


@cache
def best_in_the_box(tiles):
    """The tiles that are left open, on average, in the best play of Shut the Box."""

    def after(throw):
        sets = (s for n in range(1, 5) for s in itertools.combinations(tiles, n) if sum(s) == throw)
        return min((best_in_the_box(tiles - set(s)) for s in sets), default=sum(tiles))

    return sum(after(a + b) for a in range(1, 7) for b in range(1, 7)) / 36


def first_players_optimum(name):
    """From theory, from the literature, or by a search that shares no code with the solver."""
    throws = itertools.product(range(1, 5), repeat=3)
    return {
        "shut_the_box": lambda: 45 - best_in_the_box(frozenset(range(1, 10))),
        "chance_box": lambda: 3 * 14 / 3,  # a die with two rerolls is worth 14/3
        "nim": lambda: np.mean([a ^ b ^ c != 0 for a, b, c in throws]),
        "tic_tac_toe": lambda: 0.5,
        "dots_and_boxes": lambda: 3,
        "leduc_poker": lambda: -0.085606,
        "goofspiel": lambda: 0,
    }.get(name, lambda: None)()


def test_the_sweep_has_every_game():
    swept = read_config("sweep/suite")["hydra"]["sweeper"]["params"]["game.id"]
    assert swept.replace(",", " ").split() == GAMES


def test_an_unknown_game_is_refused():
    with pytest.raises(InputError, match="Did you mean 'nim'"):
        ludometer.make_game("suite", id="nimm")


@pytest.mark.medium
@pytest.mark.parametrize("name", GAMES)
def test_a_game_is_the_one_that_the_stored_curves_are_of(name):
    prepared = suite_game(name)
    oracle, scale = prepared.require_oracle(), scale_of(prepared.game)
    assert oracle.has_one_value
    assert prepared.game.perfect_information == (name not in HIDDEN)
    if (known := first_players_optimum(name)) is not None:
        assert scale.low + scale.span * oracle.optimal()[0] == pytest.approx(known, abs=1e-5)

    players, edges = len(prepared.game.roles), {}
    for player, role in reversed(list(enumerate(prepared.game.roles))):
        lineup = [random_policy if seat == player else oracle for seat in range(players)]
        edges[role] = scale.span * (oracle.optimal()[player] - oracle.win_rates(lineup)[player])
    stored = stored_baselines().learners["ppo"].games[name]
    assert np.mean([*edges.values()]) == pytest.approx(stored.edge, abs=1e-5)


def test_the_stored_curves_are_whole_and_of_this_suite():
    baselines = stored_baselines()
    assert baselines.suite_version == suite()["version"]
    assert baselines.learners.keys() == {"ppo", "dqn", "td", "search"}
    for learner, own in baselines.learners.items():
        playable = [name for name in GAMES if learner in ("ppo", "dqn") or name not in HIDDEN]
        assert sorted(own.games) == sorted(playable)
        for name, trials in own.games.items():
            assert trials.steps == np.linspace(0, suite()["games"][name]["steps"], 9).tolist()
            assert trials.shares.shape == np.shape(trials.cpu_seconds) == (len(own.seeds), 9)
            assert trials.shares.max() <= 1


@pytest.mark.medium
def test_the_budget_outranks_tuned_settings_but_not_typed_ones():
    usual, longer = (training_settings(suite_game("leduc_poker"), **s) for s in ({}, {"steps": 9}))
    assert (usual.steps, longer.steps) == (suite()["games"]["leduc_poker"]["steps"], 9)
    assert (usual.protocol.selfplay_scale, usual.protocol.response_scale) == (1, 0)
    assert usual.agent.magnet


@pytest.mark.medium
def test_the_sweep_skips_what_a_learner_cannot_play(tmp_path):
    brief = ["agent=td", "seed=0", "steps=64", "agent.envs=16", "curve.points=2"]
    sweep = ["+sweep=suite", "game.id=nim,leduc_poker", *brief, f"out={tmp_path}/sweep"]
    assert main(["train", *sweep]) == 0
    runs = {run.settings["game.id"]: run for run in find_runs([tmp_path])}
    assert (runs["nim"].status, runs["leduc_poker"].status) == ("finished", "skipped")
    with (runs["nim"].folder / "cpu.csv").open() as file:
        assert [row["step"] for row in csv.DictReader(file)] == ["0", "32", "64"]
    assert not (runs["nim"].folder / "curve.png").exists()

    alone = ["game=suite", "game.id=leduc_poker", *brief, f"out={tmp_path}/alone"]
    assert main(["train", *alone]) == 2
    assert "hidden information" in json.loads((tmp_path / "alone/run.json").read_text())["error"]


@pytest.mark.medium
def test_only_learning_is_timed(tmp_path, monkeypatch):
    """By a clock on which an iteration takes 1, a kernel 100 to compile, and a point 10,000."""
    now, iterate = [0.0], StageRun.iterate

    def spend(seconds):
        now[0] += seconds

    def timed(run):
        spend(1)
        with global_compiler_lock, global_compiler_lock:
            spend(100)
        return iterate(run)

    monkeypatch.setattr(clock, "time", SimpleNamespace(process_time=lambda: now[0]))
    monkeypatch.setattr(StageRun, "iterate", timed)
    brief = {"args": {"envs": 16}, "steps": 128, "curve": {"points": 2}, "out": tmp_path}
    ludometer.train(suite_game("nim"), "td", callback=lambda _: spend(10_000), **brief)
    with (tmp_path / "cpu.csv").open() as file:
        assert [float(row["cpu_seconds"]) for row in csv.DictReader(file)] == [0, 2, 4]

"""Self-play with hidden information: its defaults, its policies, and that it converges."""

import json

import numpy as np
import pytest

from ludometer import evaluate, prepare, train
from ludometer.agents.learners.mmd import find_repeats
from ludometer.api.train import training_settings
from support.games import FORMS, example
from support.running import TINY, ludometer, read_curve, read_events

KUHN = ["game=custom", f"game.path={FORMS}/kuhn_poker.py:Kuhn"]
BRIEF = {"curve": {"points": 1, "games": 2}, "games": 2}


def nash_conv(result):
    return sum(figures["exploitability"].value for figures in result.roles.values())


def test_repeats_are_the_rows_with_one_input_and_one_mask():
    rng = np.random.default_rng(0)
    seen, masks = rng.integers(2, size=(500, 5)).astype(np.float32), rng.random((500, 2)) < 0.5
    firsts, kinds = find_repeats(seen, masks)
    rows = np.hstack([seen, masks])
    assert (rows[firsts][kinds] == rows).all()
    assert len(firsts) == len(np.unique(rows, axis=0))


@pytest.mark.medium
def test_kuhn_poker_converges_and_the_runs_policy_is_the_self_play_one(tmp_path):
    game = prepare(example("kuhn_poker.py:Kuhn"))
    result = train(game, args={"n_steps": 4}, steps=25_000, out=tmp_path, **BRIEF)
    # Uniform play has a NashConv of 11/12, and the best policy that never mixes has 1/3.
    assert nash_conv(result) < 0.05
    assert result["settled"]
    for name in (f"{tmp_path}", f"{tmp_path}:selfplay"):
        assert nash_conv(evaluate(game, name)) == pytest.approx(nash_conv(result))
    responses = evaluate(game, f"{tmp_path}:response", opponents=str(tmp_path))
    for role, figures in result.roles.items():
        assert responses.roles[role]["agent"].value == pytest.approx(figures["agent"].value)

    first = [point for point in read_curve(tmp_path) if point["role"] == "first"]
    assert float(first[1]["exploitability"]) == pytest.approx(
        result.roles["first"]["exploitability"].value
    )
    assert "first/exploitability" in str(read_events(tmp_path))


def test_a_short_run_is_not_settled_and_keeps_what_was_typed(tmp_path, capsys):
    result = ludometer("train", tmp_path, *KUHN, *TINY, "steps=16", "agent.lr=0.001")
    assert result["settled"] is False
    assert "NOT SETTLED" in capsys.readouterr().out
    agent = json.loads((tmp_path / "run.json").read_text())["config"]["agent"]
    assert (agent["lr"], agent["greedy"], agent["magnet"]) == (0.001, False, 0.05)


def test_dqn_says_that_it_cannot_mix(tmp_path):
    result = ludometer("train", tmp_path, *KUHN, *TINY, "agent=dqn", "steps=256")
    assert any("cannot mix" in note and "agent=ppo" in note for note in result["notes"])


@pytest.mark.parametrize("game", ["bang", "blackjack2", example("pig.py:Pig")])
def test_other_games_keep_their_defaults(game):
    assert training_settings(prepare(game)).agent.model_dump()["magnet"] is None


@pytest.mark.medium
def test_a_game_too_large_to_list_trains_for_fewer_steps(tmp_path):
    whist, kuhn = prepare(example("whist.py:Whist")), prepare(example("kuhn_poker.py:Kuhn"))
    assert training_settings(whist).steps < training_settings(kuhn).steps
    result = train(whist, args={"envs": 16}, steps=64, out=tmp_path, **BRIEF)
    assert result["config"]["agent"]["magnet"]
    assert len(result.roles) == 3

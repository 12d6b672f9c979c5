"""Agents learn, and their closing figures are true."""

import gymnasium
import numpy as np
import pytest
import torch
from sb3_contrib import MaskablePPO

from ludometer import Arena, evaluate, make_game
from ludometer.agents.learners.dqn import DQNLearner
from ludometer.agents.learners.settings import DQNSettings
from ludometer.envs.adapters.gymnasium_env import seat_role
from support.running import TINY, ludometer, read_curve, read_events

QUICK = ["curve.points=2", "curve.games=100", "games=100"]


def values(result, role):
    return {name: figure and figure["value"] for name, figure in result["roles"][role].items()}


@pytest.mark.medium
@pytest.mark.parametrize("agent", ["ppo", "dqn", "td", "search"])
def test_each_agent_learns_blackjack_and_its_saved_policy_plays_the_same(agent, tmp_path):
    trained = values(
        ludometer("train", tmp_path, f"agent={agent}", "steps=1.5e5", *QUICK), "player"
    )
    assert trained["regret"] < 0.005
    assert (
        evaluate("blackjack", str(tmp_path))["roles"]["player"]["agent"].value == trained["agent"]
    )


@pytest.mark.medium
def test_the_protocol_for_two_roles(tmp_path):
    arguments = ["game=blackjack2", "agent=dqn", "steps=60000", "exploit=true", *QUICK]
    result = ludometer("train", tmp_path, *arguments)
    frozen = f"{tmp_path}:selfplay"
    again = evaluate("blackjack2", f"{tmp_path}:response", opponents=frozen)["roles"]
    before = evaluate("blackjack2", frozen, opponents=frozen)["roles"]
    for role in ("player", "dealer"):
        figures = values(result, role)
        assert figures["regret"] < 0.02
        assert figures["agent"] == again[role]["agent"].value
        assert figures["agent_random"] == again[role]["agent_random"].value
        gain = figures["agent"] - before[role]["agent"].value
        assert figures["best_response_gain"] == before[role]["best_response_gain"].value
        assert figures["best_response_gain"] - 0.01 < gain <= figures["best_response_gain"] + 1e-12
        floor = figures["agent_random_exploited"]
        assert floor == pytest.approx(figures["random_exploited"], abs=0.02)
        assert figures["agent_skill_exploited"] == pytest.approx(1 - floor / figures["agent"])
    stages = [point["stage"] for point in read_curve(tmp_path) if point["role"] == "dealer"]
    assert stages == ["selfplay"] * 3 + ["response_dealer"] * 2


@pytest.mark.medium
def test_training_against_a_weak_policy_shows_a_gain(tmp_path):
    arguments = ["game=blackjack2", "opponents=random", "steps=1e5", *QUICK]
    assert values(ludometer("train", tmp_path, *arguments), "player")["best_response_gain"] > 0.2
    assert not (tmp_path / "selfplay.safetensors").exists()


@pytest.mark.medium
def test_watching_changes_nothing_and_the_seed_changes_all(tmp_path):
    def weights(name, *arguments):
        ludometer("train", tmp_path / name, "game=blackjack2", *TINY, *arguments)
        with (tmp_path / name / "policy.safetensors").open("rb") as file:
            header = int.from_bytes(file.read(8), "little")
            return file.read()[header:]

    assert weights("a") == weights("b", "curve.points=5", "curve.games=7") != weights("c", "seed=1")


@pytest.mark.plots
def test_tensorboard_holds_the_curve_with_the_oracle_on_the_same_chart(tmp_path):
    ludometer("train", tmp_path, *TINY)
    events, curve = read_events(tmp_path), read_curve(tmp_path)
    lines = ("agent", "agent_sampled", "agent_sampled_low", "optimal", "random", "random_sampled")
    charts = {(line, "player/win_rate"): line for line in lines}
    charts |= {("agent", f"player/{name}"): name for name in ("regret", "skill")}
    for chart, column in charts.items():
        wanted = [(int(point["step"]), pytest.approx(float(point[column]))) for point in curve]
        assert events[chart] == wanted
    assert [step for step, _ in events["optimal", "player/win_rate"]] == [0, 1024, 2048]
    assert events["optimal", "player/win_rate"][0][1] == pytest.approx(89 / 210)
    assert (tmp_path / "curve.png").read_bytes().startswith(b"\x89PNG")


@pytest.mark.medium
def test_a_game_without_an_oracle_gets_baselines_and_an_estimate(tmp_path):
    result = ludometer(
        "train", tmp_path, "game=bang", "game.players=4", *TINY, "steps=64", "curve.points=1"
    )
    assert result["roles"]["outlaw"]["agent"]["method"] == "sampled"
    assert "estimate" in result["notes"][0]
    assert result["capped_rate"]["method"] == "sampled"
    assert {"scripted", "random"} <= set(read_curve(tmp_path)[0])
    assert ("scripted", "renegade/win_rate_vs_scripted") in read_events(tmp_path)


def test_dqn_never_values_an_illegal_action():
    settings = DQNSettings(
        **{"name": "dqn", "envs": 16, "hidden": [8], "lr": 0.01, "n_steps": 4, "batch_size": 32},
        **{"updates": 1, "buffer_size": 64, "target_interval": 16, "lookahead": 1},
        **{"epsilon": 0.5, "epsilon_final": 0.5, "advantage_scale": 1, "optimizer": "adam"},
    )
    game = make_game("ur", pieces=3)
    seating = seat_role(game, 16, None, "random")
    seating.reset(seating.rows)
    learner = DQNLearner(Arena(seating, np.ones(2), 64, torch.device("cpu"), 1), settings)
    learner.learn(0)  # an illegal action would raise here
    following = torch.tensor(learner.state_dict()["buffer/next_observations"]).flatten(0, 1)
    legal = following[:, -game.num_actions :] > 0
    targets = learner.module.q_net_target(following)
    assert not legal.all()
    assert ((targets > -100) == legal).all()


@pytest.mark.medium
def test_dqn_keeps_a_buffer_to_look_ahead_in_though_none_was_asked_for(tmp_path):
    def curve(size):
        arguments = ("agent=dqn", "agent.lookahead=2", f"agent.buffer_size={size}")
        ludometer("train", tmp_path / str(size), *TINY, *arguments)
        return read_events(tmp_path / str(size))["agent", "player/win_rate"]

    assert curve(0) == curve(400_000) != curve(64 * 4)


@pytest.mark.medium
def test_stock_maskable_ppo_beats_random_through_gym_make():
    env = gymnasium.make("ludometer/Blackjack-v0")
    model = MaskablePPO("MlpPolicy", env, n_steps=512, n_epochs=4, learning_rate=3e-3, seed=0)
    assert evaluate("blackjack", model.learn(1536))["roles"]["player"]["agent"].value > 0.3


@pytest.mark.medium
def test_what_make_run_trains_has_no_regret(tmp_path):
    assert values(ludometer("train", tmp_path, "game=blackjack"), "player")["regret"] == 0


@pytest.mark.slow
@pytest.mark.parametrize("agent", ["ppo", "dqn"])
def test_default_settings_reach_the_optimum(agent, tmp_path):
    runs = [
        ludometer("train", tmp_path / str(seed), f"agent={agent}", f"seed={seed}", *QUICK)
        for seed in range(20)
    ]
    regrets = np.array([values(result, "player")["regret"] for result in runs])
    print(f"{agent}: {np.sum(regrets == 0)} of 20 exact, worst regret {regrets.max():.6f}")
    assert np.sum(regrets == 0) >= 18
    assert regrets.max() < 0.005


@pytest.mark.slow
@pytest.mark.parametrize("agent", ["ppo", "dqn"])
def test_default_settings_find_both_roles_scores(agent, tmp_path):
    result = ludometer("train", tmp_path, "game=blackjack2", f"agent={agent}", "exploit=true")
    player, dealer = values(result, "player"), values(result, "dealer")
    assert max(player["regret"], dealer["regret"]) < 0.005
    assert player["agent_skill"] == pytest.approx(0.656662, abs=0.005)
    assert player["agent_skill_exploited"] == pytest.approx(0.656662, abs=0.005)
    assert 0.4643 - 0.005 < dealer["agent_skill"] < 0.5110 + 0.005
    assert dealer["agent_skill_exploited"] == pytest.approx(0.755675, abs=0.005)

import copy
import warnings

import numpy as np
import pytest
import torch
from sb3_contrib import QRDQN, RecurrentPPO
from stable_baselines3 import A2C, DQN, PPO
from stable_baselines3.common.logger import configure
from stable_baselines3.common.vec_env import VecNormalize
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

from ludometer import (
    InputError,
    OracleCallback,
    evaluate,
    load_policy,
    make_game,
    prepare,
    save_policy,
    sb3_vec_env,
)
from ludometer.envs import gym_env
from support.games import FORMS

PIG = make_game("custom", path=f"{FORMS}/pig.py:Pig", args={"goal": 10})
SMALL = {"policy_kwargs": {"net_arch": [16]}, "seed": 0, "device": "cpu"}
SETTINGS = {
    A2C: {},
    PPO: {"n_steps": 8, "batch_size": 32, "n_epochs": 1},
    DQN: {"buffer_size": 500, "learning_starts": 32},
    QRDQN: {"buffer_size": 500, "learning_starts": 32},
}


def make(algorithm, env):
    return algorithm("MlpPolicy", env, **copy.deepcopy(SMALL), **SETTINGS[algorithm])


def agent(policy, game="blackjack", **more):
    return next(iter(evaluate(game, policy, **{"games": 2} | more).roles.values()))["agent"]


@pytest.mark.parametrize("algorithm", [A2C, QRDQN])
def test_a_model_is_scored_as_it_predicts(algorithm, tmp_path):
    curve = OracleCallback("blackjack", games=10)
    model = make(algorithm, sb3_vec_env("blackjack", 4)).learn(160, callback=curve)
    predicted = agent(lambda d: model.predict(d.observations, deterministic=True)[0])
    save_policy("blackjack", model, tmp_path)
    assert agent(model) == agent(tmp_path) == predicted
    assert agent(copy.deepcopy(load_policy("blackjack", model))) == predicted
    assert curve.points[-1]["agent"] == predicted.value


def recurrent(game):
    kwargs = {"lstm_hidden_size": 8, "n_lstm_layers": 2, "net_arch": []}
    env = sb3_vec_env(game, 2, opponents="oracle")
    model = RecurrentPPO(
        "MlpLstmPolicy", env, n_steps=8, batch_size=16, policy_kwargs=kwargs, seed=3
    )
    with torch.no_grad():
        for weights in model.policy.lstm_actor.parameters():
            weights.mul_(8)
    return model


def test_a_recurrent_model_remembers_each_game_as_predict_does():
    model, differed = recurrent(PIG), 0
    policy, env = load_policy(PIG, model), sb3_vec_env(PIG, 16)
    env.seed(0)
    seen, state, starts = env.reset(), None, np.ones(16, bool)
    for _ in range(30):
        expected, state = model.predict(seen, state, starts, deterministic=True)
        rows = np.flatnonzero(env.action_masks().all(axis=1))
        assert np.array_equal(policy(env.seating.batch.decisions(rows)), expected[rows])
        differed += (expected != model.predict(seen, deterministic=True)[0]).sum()
        seen, _, starts, _ = env.step(
            np.where(env.action_masks().all(axis=1), expected, env.action_masks().argmax(1))
        )
    assert differed, "this model's memory never matters, so the test shows nothing"


def test_a_recurrent_models_figures_are_never_exact():
    curve = OracleCallback("blackjack", games=100)
    model = recurrent("blackjack").learn(16, callback=curve)
    assert curve.points[-1]["agent_low"] < curve.points[-1]["agent_high"]
    figures = evaluate("blackjack", model, games=200).roles["player"]
    assert "exact" not in (figures["agent"].method, figures["regret"].method)
    assert "exploitability" not in figures

    policy = load_policy("blackjack", model)
    with pytest.raises(InputError, match="remembers"):
        prepare("blackjack").oracle.win_rates([lambda decisions: policy(decisions)])
    observation, info = gym_env("blackjack").reset(seed=0)
    with pytest.raises(InputError, match="remembers"):
        policy.act(observation, info["action_mask"])


@pytest.mark.parametrize("algorithm", [PPO, DQN])
@pytest.mark.parametrize("game", ["blackjack", PIG], ids=["one-hot", "numbers"])
def test_missing_statistics_of_vec_normalize_are_noticed(algorithm, game, tmp_path):
    def reloaded(env, **arguments):
        make(algorithm, env).learn(96).save(tmp_path / "model")
        return algorithm.load(tmp_path / "model", device="cpu", **arguments)

    normalised = VecNormalize(sb3_vec_env(game, 4))
    with pytest.warns(UserWarning, match="VecNormalize"):
        load_policy(game, bare := reloaded(normalised))
    with pytest.warns(UserWarning, match="VecNormalize"):
        save_policy(game, bare, tmp_path)
    bare.set_env(VecNormalize(sb3_vec_env(game, 4)))
    with pytest.warns(UserWarning, match="VecNormalize"):
        load_policy(game, bare)
    with warnings.catch_warnings(action="error", category=UserWarning):
        load_policy(
            game, reloaded(sb3_vec_env(game, 1) if algorithm is DQN else sb3_vec_env(game, 4))
        )
        load_policy(game, reloaded(VecNormalize(sb3_vec_env(game, 4), norm_obs=False)))


def test_a_model_reloaded_with_its_statistics_scores_as_it_did(tmp_path):
    env = VecNormalize(sb3_vec_env("blackjack", 4))
    model = make(PPO, env).learn(96)
    model.save(tmp_path / "model")
    env.save(tmp_path / "statistics")
    statistics = VecNormalize.load(tmp_path / "statistics", sb3_vec_env("blackjack", 1))
    predicted = agent(
        lambda d: model.predict(env.normalize_obs(d.observations), None, None, True)[0]
    )
    assert agent(PPO.load(tmp_path / "model", env=statistics)) == agent(model) == predicted

    fresh = VecNormalize(sb3_vec_env("blackjack", 1))
    fresh.reset()
    with pytest.warns(UserWarning, match="statistics are missing"):
        agent(PPO.load(tmp_path / "model", env=fresh))


def test_the_callback_logs_each_step_once_and_on_disk(tmp_path):
    model, curve = (
        make(PPO, sb3_vec_env("blackjack", 4)),
        OracleCallback("blackjack", every=32, games=10),
    )
    model.set_logger(configure(str(tmp_path), ["tensorboard"]))
    model.learn(64, callback=curve)
    model.learn(32, callback=curve, reset_num_timesteps=False)
    logged = EventAccumulator(str(tmp_path)).Reload().Scalars("oracle/agent")
    assert [event.step for event in logged] == [p["step"] for p in curve.points] == [0, 32, 64, 96]
    assert logged[-1].value == pytest.approx(agent(model).value)

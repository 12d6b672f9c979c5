"""Stock trainers learn a built-in game and a user's own. `make verify` installs the libraries."""

import runpy

import gymnasium
import numpy as np
import pytest
import torch
from stable_baselines3 import PPO
from stable_baselines3.common.env_util import make_vec_env
from stable_baselines3.common.vec_env import SubprocVecEnv, VecVideoRecorder

from ludometer import evaluate, make_game, sb3_vec_env
from ludometer.envs import gym_env
from support.games import FORMS, ROOT

pytestmark = pytest.mark.slow

PIG = make_game("custom", path=f"{FORMS}/pig.py:Pig", args={"goal": 20})
gymnasium.register(
    "MyPig-v0", entry_point="ludometer.envs:gym_env", kwargs={"game": PIG, "opponents": "oracle"}
)
GAMES = {"ludometer/Blackjack-v0": make_game("blackjack"), "MyPig-v0": PIG}
QUICK_PPO = {"learning_rate": 3e-3, "gamma": 1, "n_epochs": 4, "seed": 0, "device": "cpu"}

each_game = pytest.mark.parametrize("name", GAMES)


def assert_has_learnt(name, policy):
    """It has closed half of the exact gap between random and optimal play."""
    game = GAMES[name]
    figures = evaluate(game, {game.roles[0]: policy}, games=2).roles[game.roles[0]]
    assert figures["regret"].value < (figures["optimal"].value - figures["random"].value) / 2


def greedy(scores):
    def policy(decisions):
        with torch.no_grad():
            return scores(torch.tensor(decisions.observations)).argmax(dim=1).numpy()

    return policy


@each_game
def test_stable_baselines_by_id(name):
    assert_has_learnt(name, PPO("MlpPolicy", name, n_steps=512, **QUICK_PPO).learn(4096))


@each_game
def test_subprocesses_under_spawn(name):
    game = GAMES[name]
    env = make_vec_env(
        gym_env,
        2,
        env_kwargs={"game": game, "opponents": dict.fromkeys(game.roles, "oracle@0.9")},
        vec_env_cls=SubprocVecEnv,
        vec_env_kwargs={"start_method": "spawn"},
    )
    try:
        assert_has_learnt(name, PPO("MlpPolicy", env, n_steps=256, **QUICK_PPO).learn(4096))
    finally:
        env.close()


@each_game
def test_torchrl(name):
    pytest.importorskip("torchrl")
    from torchrl.envs import GymEnv
    from torchrl.modules import MLP, QValueActor
    from torchrl.objectives import DQNLoss, SoftUpdate

    torch.manual_seed(0)
    env = GymEnv(name)
    env.set_seed(0)
    network = MLP(env.observation_spec["observation"].shape[0], 2, num_cells=[64])
    loss = DQNLoss(QValueActor(network, spec=env.action_spec), action_space=env.action_spec)
    loss.make_value_estimator(gamma=1.0)
    target, optimiser = SoftUpdate(loss, tau=0.2), torch.optim.Adam(loss.parameters(), 1e-2)
    steps = env.rollout(3000, break_when_any_done=False)
    for _ in range(200):
        optimiser.zero_grad()
        loss(steps)["loss"].backward()
        optimiser.step()
        target.step()
    assert_has_learnt(name, greedy(network))


@each_game
def test_tianshou(name):
    pytest.importorskip("tianshou")
    from tianshou.algorithm import DQN
    from tianshou.algorithm.modelfree.dqn import DiscreteQLearningPolicy
    from tianshou.algorithm.optim import AdamOptimizerFactory
    from tianshou.data import Collector, VectorReplayBuffer
    from tianshou.env import DummyVectorEnv
    from tianshou.trainer import OffPolicyTrainerParams
    from tianshou.utils.net.common import Net

    torch.manual_seed(0)
    np.random.seed(0)  # noqa: NPY002
    envs = DummyVectorEnv([lambda: gymnasium.make(name)] * 4)
    envs.seed(0)
    seen, actions = envs.observation_space[0], envs.action_space[0]
    network = Net(state_shape=seen.shape, action_shape=actions.n, hidden_sizes=[64])
    policy = DiscreteQLearningPolicy(model=network, action_space=actions, eps_training=1.0)
    optimiser = AdamOptimizerFactory(lr=3e-3)
    algorithm = DQN(policy=policy, optim=optimiser, gamma=1.0, target_update_freq=20)
    buffer = VectorReplayBuffer(4000, 4)
    algorithm.run_training(
        OffPolicyTrainerParams(
            training_collector=Collector(algorithm, envs, buffer, exploration_noise=True),
            max_epochs=1,
            epoch_num_steps=4000,
            collection_step_num_env_steps=40,
            update_step_num_gradient_steps_per_sample=0.1,
            batch_size=256,
            show_progress=False,
        )
    )
    assert_has_learnt(name, greedy(lambda observations: network(observations)[0]))


@each_game
def test_videos_are_recorded(name, tmp_path):
    moviepy = pytest.importorskip("moviepy")
    single = gymnasium.wrappers.RecordVideo(gymnasium.make(name, render_mode="rgb_array"), tmp_path)
    single.reset(seed=0)
    while not single.step(0)[2]:
        pass
    single.close()
    batch = sb3_vec_env(GAMES[name], 1, render_mode="rgb_array")
    batch = VecVideoRecorder(batch, tmp_path, lambda step: step == 0, video_length=3)
    batch.reset()
    batch.step(np.zeros(1, int))
    batch.close()
    videos = list(tmp_path.glob("*.mp4"))
    assert len(videos) == 2
    for video in videos:
        with moviepy.VideoFileClip(video) as clip:
            assert list(clip.size) == [640, 480]


def test_optuna_tunes_and_prunes(tmp_path, monkeypatch):
    pytest.importorskip("optuna")
    monkeypatch.chdir(tmp_path)
    study = runpy.run_path(str(ROOT / "examples/tune.py"), run_name="__main__")["study"]
    states = [trial.state.name for trial in study.trials]
    assert set(states) == {"COMPLETE", "PRUNED"}
    assert len(list(tmp_path.glob("outputs/*/result.json"))) == states.count("COMPLETE")
    assert study.best_value < 0.01

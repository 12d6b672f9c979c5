import numpy as np
import pytest
import torch
from gymnasium import spaces
from sb3_contrib.common.maskable.buffers import MaskableRolloutBuffer
from stable_baselines3.common.buffers import NStepReplayBuffer, ReplayBuffer

from ludometer.agents.sb3.buffers import (
    DeviceNStepReplay,
    DeviceReplay,
    DeviceRollouts,
    LatestSteps,
)
from support.stand_in_gpu import stand_in_gpu

SPACES = spaces.Box(0, 1, (5,)), spaces.Discrete(3)
ENVS, STEPS = 4, 6


def rollouts(kind, device="cpu"):
    rng, buffer = np.random.default_rng(0), kind(STEPS, *SPACES, device, n_envs=ENVS)
    for _ in range(STEPS):
        seen, actions, rewards = rng.random((ENVS, 5)), rng.integers(3, size=ENVS), rng.random(ENVS)
        values, log_chances = torch.tensor(rng.random((2, ENVS)))
        masks = rng.random((ENVS, 3)) < 0.5
        buffer.add(seen, actions, rewards, rewards < 0.3, values, log_chances, action_masks=masks)
    buffer.compute_returns_and_advantage(torch.zeros(ENVS), np.ones(ENVS, bool))
    np.random.seed(0)  # noqa: NPY002
    return buffer


def replay(kind, device="cpu"):
    rng, buffer = np.random.default_rng(0), kind(ENVS * STEPS, *SPACES, device, n_envs=ENVS)
    for _ in range(STEPS + 2):
        seen, after = rng.random((2, ENVS, 5), np.float32)
        rewards = rng.random(ENVS)
        buffer.add(seen, after, rng.integers(3, size=ENVS), rewards, rewards < 0.3, [{}] * ENVS)
    np.random.seed(0)  # noqa: NPY002
    return buffer


def test_rollouts_give_the_stock_buffers_minibatches():
    ours = list(rollouts(DeviceRollouts).get(10))
    torch.testing.assert_close(ours, list(rollouts(MaskableRolloutBuffer).get(10)), rtol=0, atol=0)


@pytest.mark.parametrize(
    ("kind", "stock"), [(DeviceReplay, ReplayBuffer), (DeviceNStepReplay, NStepReplayBuffer)]
)
def test_a_replay_gives_the_stock_buffers_minibatches(kind, stock):
    torch.testing.assert_close(replay(kind).sample(10), replay(stock).sample(10), rtol=0, atol=0)


def test_the_latest_steps_are_each_dealt_once_a_pass():
    def steps(*minibatches):
        rows = (torch.hstack(minibatch[:5]).tolist() for minibatch in minibatches)
        return sorted(tuple(row) for own in rows for row in own)

    stored, latest = sorted(set(steps(replay(ReplayBuffer).sample(2000)))), replay(LatestSteps)
    assert len(stored) == ENVS * STEPS
    for _ in range(2):
        assert steps(*(latest.sample(10) for _ in range(3))) == stored


def test_rollouts_are_moved_once_and_then_only_each_epochs_order():
    with stand_in_gpu() as gpu:
        buffer = rollouts(DeviceRollouts, "cuda")
        drawn = [minibatch for _ in range(3) for minibatch in buffer.get(2)]
        assert all(column.is_cuda for minibatch in drawn for column in minibatch)
    assert (len(drawn), gpu.uploads) == (36, {"pinned": 1 + 3})


def test_a_replays_observations_are_on_the_device_before_they_are_drawn():
    with stand_in_gpu():
        buffer = replay(DeviceReplay, "cuda")
        assert buffer.observations[0].is_cuda
        assert buffer.next_observations[0].is_cuda
        assert buffer.sample(3).observations.shape == (3, 5)

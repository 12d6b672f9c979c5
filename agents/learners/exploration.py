"""Epsilon-greedy exploration over legal actions."""

import numpy as np
import torch

from ludometer.policy import sample, uniform
from ludometer.support.arrays import Bools, Ints


def explore(greedy: Ints, masks: Bools, epsilon: float) -> Ints:
    """Swap each action, with probability `epsilon`, for a random legal one."""
    # Seeded from torch's global generator, the one that training sets before each iteration.
    rng = np.random.default_rng(int(torch.randint(2**62, ())))
    exploring = rng.random(len(greedy)) < epsilon
    actions = greedy.copy()
    actions[exploring] = sample(uniform(masks[exploring]), rng)
    return actions

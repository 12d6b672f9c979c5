"""A learner with a memory: REINFORCE with a GRU, trained through whole games. Train it with:

ludometer train examples/t_maze.py agent=custom \\
    agent.path=examples/recurrent_learner.py:Recurrent steps=200000
"""

from typing import Any

import torch
from torch import Tensor, nn
from torch.distributions import Categorical

import ludometer


class Network(nn.Module):
    """Its `memory_size` tells Ludometer to carry that many numbers through each seat's game."""

    def __init__(self, inputs: int, memory_size: int, actions: int) -> None:
        super().__init__()
        self.memory_size = memory_size
        self.cell, self.head = nn.GRUCell(inputs, memory_size), nn.Linear(memory_size, actions)

    def forward(self, inputs: Tensor, memory: Tensor) -> tuple[Tensor, Tensor]:
        memory = self.cell(inputs, memory)
        return self.head(memory), memory


def choices(scores: Tensor, masks: Tensor) -> Categorical:
    return Categorical(logits=scores.masked_fill(~masks, -1e9))


class Recurrent:
    reading = "softmax"

    def __init__(
        self, arena: ludometer.Arena, lr: float = 0.02, entropy: float = 0.05, memory: int = 32
    ) -> None:
        self.arena, self.lr, self.entropy = arena, lr * arena.lr_scale, entropy
        self.network = Network(arena.input_size, memory, arena.num_actions).to(arena.device)
        self.critic = nn.Linear(memory, 1).to(arena.device)
        self.optimizer = torch.optim.Adam([*self.network.parameters(), *self.critic.parameters()])

    def act(self, inputs: Tensor, masks: Tensor, rows: ludometer.Rows) -> Tensor:
        scores, rows.memory = self.network(inputs, rows.memory)
        return choices(scores, masks).sample()

    def recall(self, inputs: Tensor, following: Tensor) -> Tensor:
        """The memory after each row, found again so that gradients flow back through its game."""
        every = torch.arange(len(inputs), device=inputs.device)
        rows = every[~torch.isin(every, following)]  # each seat's first
        memory = inputs.new_zeros((len(rows), self.network.memory_size))
        order, memories = [], []
        while len(rows):
            _, memory = self.network(inputs[rows], memory)
            order.append(rows)
            memories.append(memory)
            goes_on = following[rows] >= 0
            rows, memory = following[rows][goes_on], memory[goes_on]
        return torch.cat(memories)[torch.cat(order).argsort()]

    def learn(self, progress: float) -> dict[str, float]:
        played = self.arena.play(self.act)
        memories = self.recall(played.inputs, played.following)
        chosen = choices(self.network.head(memories), played.masks)
        surprise = played.results - self.critic(memories)[:, 0]
        gain = (surprise.detach() * chosen.log_prob(played.actions)).mean()
        entropy, error = chosen.entropy().mean(), surprise.square().mean()

        self.optimizer.param_groups[0]["lr"] = self.lr * (1 - progress)
        self.optimizer.zero_grad()
        (error - gain - self.entropy * (1 - progress) ** 2 * entropy).backward()
        self.optimizer.step()
        return {"entropy": entropy.item(), "value_loss": error.item()}

    def state_dict(self) -> dict[str, Any]:
        return {key: getattr(self, key).state_dict() for key in ("network", "critic", "optimizer")}

    def load_state_dict(self, state: dict[str, Any]) -> None:
        for key, saved in state.items():
            getattr(self, key).load_state_dict(saved)

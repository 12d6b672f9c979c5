"""A user's learner, small enough to store: REINFORCE with one hidden layer."""

import torch
from torch import nn
from torch.distributions import Categorical


class Doubled(nn.Sequential):
    """A network that only its own class can rebuild."""

    def forward(self, inputs):
        return 2 * super().forward(inputs)


class Plain:
    reading = "softmax"
    design = nn.Sequential

    def __init__(self, arena, width=4):
        self.arena = arena
        self.network = self.design(
            nn.Linear(arena.input_size, width), nn.Tanh(), nn.Linear(width, arena.num_actions)
        )
        self.optimizer = torch.optim.Adam(self.network.parameters(), lr=0.03 * arena.lr_scale)

    def choices(self, inputs, masks):
        return Categorical(logits=self.network(inputs).masked_fill(~masks, -1e9))

    def learn(self, progress):
        played = self.arena.play(lambda inputs, masks: self.choices(inputs, masks).sample())
        chosen = self.choices(played.inputs, played.masks).log_prob(played.actions)
        self.optimizer.zero_grad()
        ((0.5 - played.results) * chosen).mean().backward()
        self.optimizer.step()
        return {}

    def state_dict(self):
        return {"network": self.network.state_dict(), "optimizer": self.optimizer.state_dict()}

    def load_state_dict(self, state):
        self.network.load_state_dict(state["network"])
        self.optimizer.load_state_dict(state["optimizer"])


class Unusual(Plain):
    design = Doubled

"""A learner of your own: REINFORCE with a learned baseline. Train it with:

ludometer train game=blackjack agent=custom agent.path=examples/own_learner.py:Reinforce
"""

from typing import Any

import torch
from torch import Tensor, nn
from torch.distributions import Categorical

import ludometer


def two_layers(inputs: int, hidden: int, outputs: int) -> nn.Module:
    return nn.Sequential(nn.Linear(inputs, hidden), nn.ReLU(), nn.Linear(hidden, outputs))


class Reinforce:
    reading = "softmax"

    def __init__(self, arena: ludometer.Arena, lr: float = 0.02, entropy: float = 0.3) -> None:
        self.arena, self.lr, self.entropy = arena, lr * arena.lr_scale, entropy
        self.network = two_layers(arena.input_size, 64, arena.num_actions).to(arena.device)
        self.critic = two_layers(arena.input_size, 64, 1).to(arena.device)
        self.optimizer = torch.optim.Adam([*self.network.parameters(), *self.critic.parameters()])

    def choices(self, inputs: Tensor, masks: Tensor) -> Categorical:
        return Categorical(logits=self.network(inputs).masked_fill(~masks, -1e9))

    def learn(self, progress: float) -> dict[str, float]:
        played = self.arena.play(lambda inputs, masks: self.choices(inputs, masks).sample())
        choices = self.choices(played.inputs, played.masks)
        surprise = played.results - self.critic(played.inputs)[:, 0]
        gain = (surprise.detach() * choices.log_prob(played.actions)).mean()
        entropy, error = choices.entropy().mean(), surprise.square().mean()

        self.optimizer.param_groups[0]["lr"] = self.lr * (1 - progress)
        self.optimizer.zero_grad()
        # With too small a bonus for entropy, it stops trying other moves before it knows them.
        (error - gain - self.entropy * (1 - progress) ** 2 * entropy).backward()
        self.optimizer.step()
        return {"entropy": entropy.item(), "value_loss": error.item()}

    def state_dict(self) -> dict[str, Any]:
        return {key: getattr(self, key).state_dict() for key in ("network", "critic", "optimizer")}

    def load_state_dict(self, state: dict[str, Any]) -> None:
        for key, saved in state.items():
            getattr(self, key).load_state_dict(saved)

"""A learner that plans: expert iteration (Anthony, Tian and Barber, 2017). Train it with:

ludometer train game=blackjack2 agent=custom \\
    agent.path=examples/expert_iteration.py:ExpertIteration steps=200000

The network plays. An expert, which is a search with the critic at its leaves, then looks at each
position that was met. The network learns the expert's move, and the critic its value.
"""

from typing import Any

import torch
from torch import Tensor, nn
from torch.nn.functional import binary_cross_entropy_with_logits, cross_entropy

import ludometer

ILLEGAL = -1e9


def mlp(inputs: int, outputs: int) -> nn.Module:
    layers = nn.Linear(inputs, 64), nn.ReLU(), nn.Linear(64, 64), nn.ReLU(), nn.Linear(64, outputs)
    return nn.Sequential(*layers)


class ExpertIteration:
    reading = "greedy"

    def __init__(
        self, arena: ludometer.Arena, lr: float = 0.003, depth: int = 1, temperature: float = 0.01
    ) -> None:
        self.arena, self.model = arena, arena.model
        self.lr, self.depth, self.temperature = lr * arena.lr_scale, depth, temperature
        self.network = mlp(arena.input_size, arena.num_actions).to(arena.device)
        self.critic = mlp(arena.input_size, 1).to(arena.device)
        self.optimizer = torch.optim.Adam([*self.network.parameters(), *self.critic.parameters()])

    def scores(self, inputs: Tensor, masks: Tensor) -> Tensor:
        return self.network(inputs).masked_fill(~masks, ILLEGAL)

    def appraise(self, states: ludometer.States) -> Tensor:
        """The logit of each player's result, states × players."""
        views = [self.model.inputs(states, player) for player in range(self.arena.num_players)]
        return self.critic(torch.stack(views, 1))[..., 0]

    def search(self, states: ludometer.States, depth: int) -> tuple[Tensor, Tensor]:
        """The worth of each action to its mover, and of the best action to every player."""
        model, masks = self.model, self.model.masks(states)
        rows, actions = masks.nonzero(as_tuple=True)
        origins, probabilities, after = model.chances(model.step(states[rows], actions))
        values, live = model.results(after), model.movers(after) != ludometer.OVER
        if depth > 1:
            values[live] = self.search(after[live], depth - 1)[1]
        else:
            values[live] = self.appraise(after[live]).sigmoid()
        worth = values.new_zeros((*masks.shape, self.arena.num_players))
        worth.index_put_((rows[origins], actions[origins]), probabilities[:, None] * values, True)
        each = torch.arange(len(states), device=masks.device)
        own = worth[each, :, model.movers(states)].masked_fill(~masks, ILLEGAL)
        return own, worth[each, own.argmax(1)]

    def learn(self, progress: float) -> dict[str, float]:
        played = self.arena.play(lambda *seen: self.scores(*seen).softmax(1).multinomial(1)[:, 0])
        states = played.rows.states
        self.optimizer.param_groups[0]["lr"] = self.lr * (1 - progress)
        for rows in torch.randperm(len(states), device=self.arena.device).split(128):
            with torch.no_grad():
                worth, values = self.search(states[rows], self.depth)
            scores = self.scores(played.inputs[rows], played.masks[rows])
            imitation = cross_entropy(scores, (worth / self.temperature).softmax(1))
            error = binary_cross_entropy_with_logits(self.appraise(states[rows]), values)
            self.optimizer.zero_grad()
            (imitation + error).backward()
            self.optimizer.step()
        return {"imitation_loss": imitation.item(), "value_loss": error.item()}

    def state_dict(self) -> dict[str, Any]:
        return {key: getattr(self, key).state_dict() for key in ("network", "critic", "optimizer")}

    def load_state_dict(self, state: dict[str, Any]) -> None:
        for key, saved in state.items():
            getattr(self, key).load_state_dict(saved)

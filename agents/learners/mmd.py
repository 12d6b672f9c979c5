"""PPO that converges in self-play with hidden information, where plain PPO circles.

The policy that plays is pulled toward a magnet, the average of its own recent weights (after
Sokota and others' magnetic mirror descent). It still wanders round the equilibrium, so the magnet
is the policy that is kept. Decisions that look alike are pooled: the networks run once a kind.
"""

from copy import deepcopy
from math import ceil
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from ludometer.agents.learners.arena import Arena
from ludometer.agents.learners.base import ILLEGAL, OPTIMIZERS, GradientLearner, clipped_gain
from ludometer.agents.learners.repeats import draw_by_kind, find_repeats
from ludometer.agents.learners.settings import PPOSettings
from ludometer.agents.learners.whole_games import Choices, blend_returns
from ludometer.agents.policies.network import Reading, mlp
from ludometer.policy import Decisions
from ludometer.support.arrays import Floats, Ints, Observations, Snapshot

# Momentum feeds the circling.
_BETAS = (0.5, 0.99)
_LEAST_SPREAD = 1e-3
_LEAST_CHANCE = 1e-12


class _Kinds(NamedTuple):
    """A row for each kind of decision that an iteration met."""

    seen: Tensor
    masks: Tensor
    chances: Tensor


class RegularisedPPO(GradientLearner):
    """Results are in units of `spread`, twice their standard deviation.

    That is 1 in an even game of wins, and it lets the same weights serve a game in points, most
    of whose results lie in a small part of their range.
    """

    reading: Reading = "softmax"

    def __init__(self, arena: Arena, settings: PPOSettings) -> None:
        self.settings = settings
        arena.stretch_results()  # for its centring: the critic starts at the middle
        if settings.greedy:
            self.reading = "greedy"
        sizes = [arena.input_size, *settings.hidden]
        self._actor, self._critic = _silent([*sizes, arena.num_actions]), _silent([*sizes, 1])
        self.network = deepcopy(self._actor).requires_grad_(False)
        self._iterations = 0
        module = nn.ModuleList([self._actor, self._critic, self.network])
        module.register_buffer("spread", torch.tensor(_LEAST_SPREAD))
        module.to(arena.device)
        optimizer = OPTIMIZERS[settings.optimizer](module[:2].parameters(), betas=_BETAS)
        super().__init__(arena, module, optimizer, settings.lr)

    def learn(self, progress: float) -> dict[str, float]:
        settings, clip = self.settings, self.settings.clip_range
        entropy = settings.entropy ** (1 - progress) * settings.entropy_final**progress
        choices, kind_of, (seen, masks, before) = self._play()
        weights, targets, advantages = self._pool(choices, kind_of, seen)
        with torch.no_grad():
            magnet = _log_chances(self.network, seen, masks).exp()
        # Both pulls are cross-entropies, which hold harder as a move grows rarer. An entropy bonus
        # lets go of a rare move, and an opponent soon forgets how to answer it.
        pull = (settings.magnet or 0) * magnet + entropy * masks / masks.sum(1, keepdim=True)

        def loss_on(rows: Tensor) -> Tensor:
            inputs = seen[rows]
            logs = _log_chances(self._actor, inputs, masks[rows])
            ratio = logs.exp() / before[rows].clamp(min=_LEAST_CHANCE)
            gain = clipped_gain(ratio, advantages[rows], clip)
            error = self._critic(inputs)[:, 0] - targets[rows]
            return torch.mean(weights[rows] * (error**2 - (gain + pull[rows] * logs).sum(1)))

        kinds = len(seen)
        even_batch = ceil(kinds / ceil(kinds / settings.batch_size))
        for _ in range(settings.epochs):
            diagnostics = self._descend(loss_on, kinds, even_batch, self.lr_at(progress))
        self._move_magnet()
        return diagnostics | {"entropy_weight": entropy, "kinds": kinds}

    def state_dict(self) -> Snapshot:
        return super().state_dict() | {"iterations": np.array([self._iterations])}

    def load_state_dict(self, state: Snapshot) -> None:
        super().load_state_dict(state)
        self._iterations = int(state["iterations"][0])

    @torch.no_grad()
    def _move_magnet(self) -> None:
        self._iterations += 1
        rate = 1 / max(self.settings.magnet_span * self._iterations, 1)
        for past, now in zip(self.network.parameters(), self._actor.parameters(), strict=True):
            past.lerp_(now, rate)

    def _play(self) -> tuple[Choices, Ints, _Kinds]:
        """An iteration's choices, each one's kind, and the kinds."""
        met: list[_Kinds] = []
        kind_of: list[Ints] = []
        count = 0

        def act(decisions: Decisions, seen: Observations) -> tuple[Ints, Floats]:
            nonlocal count
            firsts, kinds = find_repeats(seen, decisions.masks)
            inputs, masks = self._tensor(seen[firsts]), self._tensor(decisions.masks[firsts])
            with torch.no_grad():
                chances = _log_chances(self._actor, inputs, masks).exp()
            met.append(_Kinds(inputs, masks, chances))
            kind_of.append(kinds + count)
            count += len(firsts)
            draws = self.arena.seating.rng.random(len(kinds))
            return draw_by_kind(chances.cpu().numpy(), kinds, draws), np.zeros(len(kinds))

        choices = self.arena.whole_games.gather(self.arena.steps, act)
        return choices, np.concatenate(kind_of), _Kinds(*map(torch.cat, zip(*met, strict=True)))

    def _pool(self, choices: Choices, kind_of: Ints, seen: Tensor) -> list[Tensor]:
        """Each kind's weight in the loss, its mean return, and each action's share of advantage."""
        spread = float(self.module.get_buffer("spread").clamp_(min=2 * choices.returns.std()))
        with torch.no_grad():
            values = self._critic(seen)[:, 0].cpu().numpy().astype(np.float64)[kind_of]
        returns = (choices.returns - 0.5) / spread
        blend_returns(returns, values, choices.following, self.settings.gae_lambda)

        visits, actions = np.bincount(kind_of), self.arena.num_actions
        sums = np.bincount(
            kind_of * actions + choices.actions, returns - values, len(seen) * actions
        )
        # An opponent can steer toward a rare decision, so it counts for more than its visits.
        weights = np.sqrt(visits)
        pooled = (
            weights / weights.mean(),
            np.bincount(kind_of, returns) / visits,
            sums.reshape(-1, actions) / visits[:, None],
        )
        return [self._tensor(column.astype(np.float32)) for column in pooled]


def _silent(sizes: list[int]) -> nn.Sequential:
    """A network that answers 0 at first: uniform play, and an even game."""
    network = mlp(sizes)
    *inner, last = (layer for layer in network if isinstance(layer, nn.Linear))
    for layer in inner:
        nn.init.kaiming_normal_(layer.weight)
    nn.init.zeros_(last.weight)
    nn.init.zeros_(last.bias)
    return network


def _log_chances(network: nn.Module, seen: Tensor, masks: Tensor) -> Tensor:
    return torch.where(masks, network(seen), ILLEGAL).log_softmax(1)

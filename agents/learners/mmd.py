"""Magnetic mirror descent (after Sokota and others), as PPO with two pulls in its objective.

It converges in self-play with hidden information, where plain PPO circles. The policy that plays
is pulled toward a magnet, the average of its own recent weights. It still wanders round the
equilibrium, so the magnet is the policy that is kept.

In a small game, thousands of decisions hold a few hundred different inputs. So decisions of one
kind, which look alike, are pooled, and the networks run once a kind.
"""

from copy import deepcopy
from math import ceil
from typing import NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from ludometer.agents.learners.arena import Arena
from ludometer.agents.learners.base import OPTIMIZERS, GradientLearner, clipped_gain
from ludometer.agents.learners.masking import masked, sample_softmax
from ludometer.agents.learners.settings import MMDSettings
from ludometer.agents.learners.whole_games import Rollout, blend_returns
from ludometer.agents.policies.devices import upload
from ludometer.agents.policies.network import ActionSelection, mlp
from ludometer.envs.engines.compiled import compiler
from ludometer.policy import Decisions
from ludometer.support.arrays import Bools, Floats, Ints, Observations, Snapshot

# Momentum feeds the circling.
_BETAS = (0.5, 0.99)
_LEAST_SPREAD = 1e-3
_LEAST_CHANCE = 1e-12


class _Kinds(NamedTuple):
    """A row for each kind of decision that an iteration met."""

    seen: Tensor
    masks: Tensor
    chances: Tensor


class MMD(GradientLearner):
    """Results are in units of `spread`, twice their standard deviation.

    That is 1 in an even game of wins, and it lets the same weights serve a game in points, most
    of whose results lie in a small part of their range.
    """

    def __init__(self, arena: Arena, settings: MMDSettings) -> None:
        self.settings = settings
        arena.scale_rewards()  # for its centring: the critic starts at the middle
        self.reading: ActionSelection = "greedy" if settings.greedy else "softmax"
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
        rollout, kind_of, (seen, masks, before) = self._play()
        weights, targets, advantages = self._pool(rollout, kind_of, seen)
        with torch.no_grad():
            magnet = _log_chances(self.network, seen, masks).exp()
        # Both pulls are cross-entropies, which hold harder as a move grows rarer. An entropy bonus
        # lets go of a rare move, and an opponent soon forgets how to answer it.
        pull = settings.magnet * magnet + entropy * masks / masks.sum(1, keepdim=True)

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

    def _play(self) -> tuple[Rollout, Ints, _Kinds]:
        """An iteration's choices, each one's kind, and the kinds."""
        met: list[_Kinds] = []
        kind_of: list[Ints] = []
        count = 0

        def act(decisions: Decisions, seen: Observations) -> tuple[Ints, Floats]:
            nonlocal count
            firsts, kinds = find_repeats(seen, decisions.masks)
            inputs, masks = upload(self.arena.device, seen[firsts], decisions.masks[firsts])
            with torch.no_grad():
                logs = _log_chances(self._actor, inputs, masks)
            met.append(_Kinds(inputs, masks, logs.exp()))
            kind_of.append(kinds + count)
            count += len(firsts)
            draws = self.arena.seating.rng.random(len(kinds))
            actions, _ = sample_softmax(logs.cpu().numpy().take(kinds, 0), decisions.masks, draws)
            return actions, np.zeros(len(kinds))

        rollout = self.arena.whole_games.gather(self.arena.steps, act)
        return rollout, np.concatenate(kind_of), _Kinds(*map(torch.cat, zip(*met, strict=True)))

    def _pool(self, rollout: Rollout, kind_of: Ints, seen: Tensor) -> list[Tensor]:
        """Each kind's weight in the loss, its mean return, and each action's share of advantage."""
        spread = float(self.module.get_buffer("spread").clamp_(min=2 * rollout.returns.std()))
        with torch.no_grad():
            values = self._critic(seen)[:, 0].cpu().numpy().astype(np.float64)[kind_of]
        returns = (rollout.returns - 0.5) / spread
        blend_returns(returns, values, rollout.following, self.settings.gae_lambda)

        visits, actions = np.bincount(kind_of), self.arena.num_actions
        sums = np.bincount(
            kind_of * actions + rollout.actions, returns - values, len(seen) * actions
        )
        # An opponent can steer toward a rare decision, so it counts for more than its visits.
        weights = np.sqrt(visits)
        pooled = (
            weights / weights.mean(),
            np.bincount(kind_of, returns) / visits,
            sums.reshape(-1, actions) / visits[:, None],
        )
        return upload(self.arena.device, *(column.astype(np.float32) for column in pooled))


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
    return masked(network(seen), masks).log_softmax(1)


def find_repeats(seen: Observations, masks: Bools) -> tuple[Ints, Ints]:
    """The first row of each kind, and each row's kind. A kind is one input with one mask."""
    return _find_repeats(np.ascontiguousarray(seen).view(np.uint32), np.ascontiguousarray(masks))


@compiler()
def _find_repeats(words: NDArray[np.uint32], masks: Bools) -> tuple[Ints, Ints]:
    bits = int(np.log2(len(words) + 1)) + 2
    table = np.full(1 << bits, -1, np.int32)
    firsts, kinds = np.empty(len(words), np.int64), np.empty(len(words), np.int64)
    salts = np.array([_mix(np.uint64(column + 1)) for column in range(words.shape[1])])
    found = 0
    for row in range(len(words)):
        key = np.uint64(0)
        for column in range(words.shape[1]):
            key += salts[column] * np.uint64(words[row, column])
        slot = np.int64(_mix(key) >> np.uint64(64 - bits))
        while table[slot] >= 0 and not _alike(words, masks, row, firsts[table[slot]]):
            slot = (slot + 1) & (len(table) - 1)
        if table[slot] < 0:
            table[slot], firsts[found] = found, row
            found += 1
        kinds[row] = table[slot]
    return firsts[:found], kinds


@compiler()
def _mix(key: np.uint64) -> np.uint64:
    """SplitMix64's finaliser (Steele, Lea and Flood)."""
    key = (key ^ (key >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    key = (key ^ (key >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return key ^ (key >> np.uint64(31))


@compiler()
def _alike(words: NDArray[np.uint32], masks: Bools, row: int, other: int) -> bool:
    # With no early exit, these loops are vectorised.
    differs = False
    for column in range(words.shape[1]):
        differs |= words[row, column] != words[other, column]
    for action in range(masks.shape[1]):
        differs |= masks[row, action] != masks[other, action]
    return not differs

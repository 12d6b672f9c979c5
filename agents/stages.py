"""One stage of training: one learner, in some seats, for some steps."""

from collections.abc import Mapping
from dataclasses import dataclass
from math import ceil

import numpy as np
import torch
from numpy.typing import ArrayLike

from ludometer.agents.config import DQNSettings, PPOSettings, TrainSettings
from ludometer.agents.devices import pick_device
from ludometer.agents.learners.base import Learner
from ludometer.agents.learners.dqn import DQNLearner
from ludometer.agents.learners.imitation import ImitationLearner
from ludometer.agents.learners.ppo import PPOLearner
from ludometer.agents.learners.td import TDLearner
from ludometer.agents.network import (
    NetworkPolicy,
    Reading,
    count_weights,
    input_size,
    set_weights,
    weights_of,
)
from ludometer.agents.starts import random_starts
from ludometer.arrays import Snapshot, nest, part
from ludometer.envs.engines import engine_of
from ludometer.envs.seating import Seating
from ludometer.game import Game
from ludometer.policy import Decisions, Policy, combine, with_noise
from ludometer.seeding import generator

# A game in which the learner never chooses teaches nothing, so it is dealt again.
_REDEALS = 8
_POOL_SHARE = 0.5
_GUEST_SHARE = 0.5


@dataclass(frozen=True)
class Stage:
    """The learner sits as one of `players`. Players with no `frozen` policy use its own."""

    name: str
    steps: int
    players: tuple[int, ...]
    frozen: Mapping[int, Policy]
    # An earlier stage's `weights` to carry on from, its steps, and the share of its rate to use.
    start: Snapshot | None = None
    steps_before: int = 0
    lr_scale: float = 1.0
    # The chance that any move of the others is random, and how many past selves they may be.
    noise: float = 0.0
    pool: int = 0
    # A player that takes half of the pool's turns, and all of them while it is empty.
    guest: Policy | None = None
    # A player to copy, in place of learning from results.
    teacher: Policy | None = None


def iterations_for(steps: int, settings: TrainSettings) -> tuple[int, int]:
    """The number of iterations that cover `steps`, and the steps in each."""
    each = settings.agent.envs * settings.agent.n_steps
    return ceil(steps / each), each


def reading_of(settings: TrainSettings) -> Reading:
    """How the networks of this run are to be read."""
    agent = settings.agent
    if isinstance(agent, PPOSettings):
        return "greedy" if agent.greedy else "softmax"
    return "greedy" if isinstance(agent, DQNSettings) else "afterstate"


def milestones(iterations: int, count: int) -> set[int]:
    """Up to `count` evenly spaced iteration counts, ending with the last."""
    return {ceil(iterations * (index + 1) / count) for index in range(count)}


class StageRun:
    """A stage in progress. Its randomness comes from (seed, stage, iteration) alone."""

    def __init__(self, game: Game, settings: TrainSettings, stage: Stage) -> None:
        self._game, self._settings, self._stage = game, settings, stage
        self.iterations, self.steps_each = iterations_for(stage.steps, settings)
        self.done = 0
        self._pool: list[NetworkPolicy] = []

        rng = self._seed_globals("start")
        seating = Seating(
            game,
            settings.agent.envs,
            stage.players,
            with_noise(self._play_others, stage.noise),
            dealer=random_starts(
                engine_of(game), settings.protocol.random_starts, stage.steps, rng
            ),
            redeals=_REDEALS,
        )
        seating.seed(rng)
        self.learner = _make_learner(seating, settings, stage)
        if stage.start:
            set_weights(self.learner.module, stage.start)
        self.policy = NetworkPolicy(game, self.learner.network, reading_of(settings))
        self._seat_others(rng)
        self.learner.begin()

    def iterate(self) -> dict[str, float]:
        """Play and learn once, at a rate that falls linearly to 0. Returns diagnostics."""
        self._seat_others(self._seed_globals(self.done))
        progress = self.done / self.iterations
        lr = self._settings.agent.lr * self._stage.lr_scale * (1 - progress)
        diagnostics = self.learner.iterate(lr, progress)
        self.done += 1
        if self._stage.pool and self.done in milestones(self.iterations, self._stage.pool + 1):
            self._join_pool(weights_of(self.policy.network))
        return diagnostics

    def result(self) -> Snapshot:
        """What outlives the stage: the `policy` network, and all `weights` for later stages."""
        policy, weights = weights_of(self.policy.network), weights_of(self.learner.module)
        return nest("policy", policy) | nest("weights", weights)

    def snapshot(self) -> Snapshot:
        snapshot = nest("learner", self.learner.snapshot())
        for index, past in enumerate(self._pool):
            snapshot |= nest(f"pool/{index}", weights_of(past.network))
        return snapshot | {"counts": np.array([self.done, len(self._pool)])}

    def restore(self, snapshot: Snapshot) -> None:
        self.learner.restore(part("learner", snapshot))
        self.done, pooled = snapshot["counts"].tolist()
        for index in range(pooled):
            self._join_pool(part(f"pool/{index}", snapshot))

    def _join_pool(self, weights: Snapshot) -> None:
        reading, device = self.policy.reading, self._settings.device
        self._pool.append(NetworkPolicy.from_weights(self._game, weights, reading, device))

    def _seat_others(self, rng: np.random.Generator) -> None:
        # One of the pool at a time keeps the opponents' batches large.
        stage, agent = self._stage, self._settings.agent
        past: Policy = self._pool[rng.integers(len(self._pool))] if self._pool else self.policy
        if stage.guest and (not self._pool or rng.random() < _GUEST_SHARE):
            past = stage.guest
        # In whole games the learner has already taken its own share of the seats.
        share = 1 if isinstance(agent, PPOSettings) and agent.whole_games else _POOL_SHARE
        selves = (past if rng.random() < share else self.policy for _ in self._game.roles)
        self._others = combine([stage.frozen.get(p, own) for p, own in enumerate(selves)])

    def _play_others(self, decisions: Decisions) -> ArrayLike:
        return self._others(decisions)

    def _seed_globals(self, moment: str | int) -> np.random.Generator:
        """SB3 draws from the global generators. Seeding them afresh leaves no state to save."""
        rng = generator(self._settings.seed, self._stage.name, moment)
        torch.manual_seed(int(rng.integers(2**62)))
        np.random.seed(rng.integers(2**32))  # noqa: NPY002
        return rng


def _make_learner(seating: Seating, settings: TrainSettings, stage: Stage) -> Learner:
    agent = settings.agent
    sizes = [input_size(seating.engine), *agent.hidden, seating.game.num_actions]
    device = pick_device(settings.device, count_weights(sizes))
    if isinstance(agent, PPOSettings):
        share = 1 - _POOL_SHARE * bool(stage.pool or stage.guest)
        shares = np.array([share * (p not in stage.frozen) for p in range(len(seating.game.roles))])
        ppo = PPOLearner(seating, agent, device, shares)
        return ImitationLearner(ppo, stage.teacher, agent) if stage.teacher else ppo
    if isinstance(agent, DQNSettings):
        return DQNLearner(seating, agent, device)
    return TDLearner(seating, agent, device)

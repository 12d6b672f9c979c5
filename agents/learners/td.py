"""TD(λ) on afterstates: learn the win rate of the position that each move leads to."""

from typing import NamedTuple

import numpy as np
import torch
from scipy.special import expit
from torch.nn.functional import binary_cross_entropy_with_logits

from ludometer.agents.config import TDSettings
from ludometer.agents.learners.base import Learner, anneal, require_memory
from ludometer.agents.learners.exploration import explore
from ludometer.agents.network import afterstate_inputs, forward, input_size, mlp
from ludometer.arrays import Bools, Floats, Ints, Observations
from ludometer.envs.seating import Seating, StepResult
from ludometer.game import OVER


class _Choice(NamedTuple):
    """The learner's next move in every game. A game that ended without it is not `live`."""

    live: Bools
    actions: Ints
    afterstates: Observations
    best_values: Floats
    greedy: Bools


class TDLearner(Learner):
    def __init__(self, seating: Seating, settings: TDSettings, device: torch.device) -> None:
        self._width = input_size(seating.engine)
        rollout = settings.envs * settings.n_steps
        require_memory(3 * rollout * self._width, "agent.envs or agent.n_steps")
        network = mlp([self._width, *settings.hidden, 1]).to(device)
        super().__init__(seating, network, torch.optim.Adam(network.parameters()), network)
        self._settings = settings
        self._device = device

    def iterate(self, lr: float, progress: float) -> dict[str, float]:
        settings, seating = self._settings, self.seating
        epsilon = anneal(settings.epsilon, settings.epsilon_final, progress)
        choices, results = [self._choose(epsilon)], []
        for _ in range(settings.n_steps):
            results.append(seating.step(seating.rows, choices[-1].actions))
            seating.reset(np.flatnonzero(results[-1].over))
            choices.append(self._choose(epsilon))

        live = np.concatenate([choice.live for choice in choices[:-1]])
        positions = np.concatenate([choice.afterstates for choice in choices[:-1]])
        targets = self._returns(choices, results).ravel()
        return {"loss": self._fit(positions[live], targets[live], lr), "learning_rate": lr}

    def _choose(self, epsilon: float) -> _Choice:
        batch = self.seating.batch
        live = batch.movers != OVER
        games = np.flatnonzero(live)
        rows, moves, seen = afterstate_inputs(batch.decisions(games))
        values = np.full(batch.masks.shape, -np.inf, np.float32)
        values[games[rows], moves] = forward(self.module, seen)[:, 0]

        best = values.argmax(axis=1)
        actions = explore(best, self.seating.masks(), epsilon)
        afterstates = np.zeros((len(batch), self._width), np.float32)
        afterstates[live] = seen[moves == actions[games[rows]]]
        best_values = expit(values[self.seating.rows, best])
        return _Choice(live, actions, afterstates, best_values, actions == best)

    def _returns(self, choices: list[_Choice], results: list[StepResult]) -> Floats:
        """λ-returns of greedy play: an exploring move cuts the trace, as in Watkins's Q(λ)."""
        returns = np.empty((len(results), len(self.seating.rows)))
        later = choices[-1].best_values
        for step in reversed(range(len(results))):
            following = choices[step + 1]
            trace = self._settings.td_lambda * following.greedy
            ahead = (1 - trace) * following.best_values + trace * later
            later = returns[step] = np.where(results[step].over, results[step].rewards, ahead)
        return returns

    def _fit(self, positions: Observations, targets: Floats, lr: float) -> float:
        if not len(targets):
            return 0.0
        self.optimizer.param_groups[0]["lr"] = lr
        features = torch.from_numpy(positions).to(self._device)
        wanted = torch.from_numpy(targets).float().to(self._device)
        for rows in torch.randperm(len(targets)).split(self._settings.batch_size):
            loss = binary_cross_entropy_with_logits(self.module(features[rows])[:, 0], wanted[rows])
            self.optimizer.zero_grad()
            loss.backward()  # type: ignore[no-untyped-call]
            self.optimizer.step()
        return loss.item()

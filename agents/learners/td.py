"""TD(0) on afterstates: learn the seat's win rate in the position that each move leads to.

A position's target is its value one move on, averaged over many draws of the chance between.
"""

import numpy as np
import torch
from scipy.special import expit
from torch.nn.functional import binary_cross_entropy_with_logits

from ludometer.agents.learners.arena import Arena
from ludometer.agents.learners.base import OPTIMIZERS, GradientLearner, anneal
from ludometer.agents.learners.masking import epsilon_greedy
from ludometer.agents.learners.settings import TDSettings
from ludometer.agents.policies.devices import upload
from ludometer.agents.policies.network import ActionSelection, afterstate_scores, forward, mlp, view
from ludometer.agents.policies.precision import half_precision, run
from ludometer.envs.engines.chance import is_worth_redrawing, tally
from ludometer.game import OVER
from ludometer.playout import turns
from ludometer.policy import Decisions, choose, decisions_at, positions
from ludometer.support.arrays import Codes, Floats, Ints


class TDLearner(GradientLearner):
    """A step is any player's move, since the position after each is learnt."""

    reading: ActionSelection = "afterstate"

    def __init__(self, arena: Arena, settings: TDSettings) -> None:
        self.network = network = mlp([arena.input_size, *settings.hidden, 1]).to(arena.device)
        optimizer = OPTIMIZERS[settings.optimizer](network.parameters())
        super().__init__(arena, network, optimizer, settings.lr)
        self.seating, self._engine, self._settings = arena.seating, arena.seating.engine, settings

    def learn(self, progress: float) -> dict[str, float]:
        settings, batch = self._settings, self.seating.batch
        epsilon = anneal(settings.epsilon, settings.epsilon_final, progress)
        diagnostics: dict[str, float] = {}

        def decide(rows: Ints) -> Ints:
            decisions, seats = batch.decisions(rows), self.seating.seats[rows]
            # Anyone's move may explore: targets look ahead afresh, so they stay those of best play.
            actions = epsilon_greedy(self._actions(decisions, seats), decisions.masks, epsilon)
            after = self._engine.step(positions(decisions)[1], actions)
            diagnostics.update(self._fit(after, seats, self.lr_at(progress)))
            return actions

        with half_precision(settings.bfloat16, self.arena.device):
            for _ in range(settings.n_steps):
                next(turns(batch, decide), None)
        self.seating.reset(np.flatnonzero(batch.movers == OVER))
        return diagnostics

    def _actions(self, decisions: Decisions, seats: Ints) -> Ints:
        own = decisions.players == seats
        actions = np.empty(len(decisions), np.int64)
        actions[own] = afterstate_scores(self.network, decisions[own]).argmax(axis=1)
        actions[~own] = choose(self.seating.opponents, decisions[~own], self.seating.rng)
        return actions

    def _fit(self, after: Codes, seats: Ints, lr: float) -> dict[str, float]:
        # The luck of a single draw is far larger than the gaps between moves, and would swamp them.
        draws = self._settings.draws if is_worth_redrawing(self._engine) else 1
        origins, shares, drawn = tally(self._engine, after, draws, self.seating.rng)
        expected = np.bincount(origins, shares * self._values(drawn, seats[origins]), len(after))
        seen, targets = upload(self.arena.device, view(self._engine, after, seats), expected)

        def loss_on(rows: torch.Tensor) -> torch.Tensor:
            scores = run(self.network, seen[rows])[:, 0]
            return binary_cross_entropy_with_logits(scores, targets[rows].float())

        return self._descend(loss_on, len(after), self._settings.batch_size, lr)

    def _values(self, states: Codes, seats: Ints) -> Floats:
        """Each seat's result if the game is over, else its value after the next move."""
        engine, decisions = self._engine, decisions_at(self._engine, states)
        values = engine.outcomes(states)[np.arange(len(states)), seats]
        live = decisions.masks.any(axis=1)
        own, others = live & (decisions.players == seats), live & (decisions.players != seats)
        values[own] = expit(afterstate_scores(self.network, decisions[own]).max(axis=1))
        replies = choose(self.seating.opponents, decisions[others], self.seating.rng)
        seen = view(engine, engine.step(states[others], replies), seats[others])
        values[others] = expit(forward(self.network, seen)[:, 0])
        return values

"""A learner's view of a batch: its own choices, and its result at the end."""

from collections.abc import Callable, Sequence
from itertools import islice
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from ludometer.batch import Batch, require_legal
from ludometer.engine import Engine
from ludometer.envs.adapters.rendering import rendering
from ludometer.game import OVER
from ludometer.playout import following, turns
from ludometer.policy import Policy, has_choice
from ludometer.support.arrays import Bools, Floats, Ints, Observations, Snapshot, nest, part

# Makes a batch of this many games.
Dealer = Callable[[Engine, int, np.random.Generator], Batch]


class StepResult(NamedTuple):
    rewards: Floats
    over: Bools
    capped: Bools


class Seating:
    """Seats a learner in each game, and plays the opponents and the learner's forced moves.

    Each deal seats the learner as one of `players`, at random. A game that ends before the
    learner has a choice is dealt again, up to `redeals` times; failing that it offers one forced
    step, action 0, which pays its result. `pay` gives the results: by default from 0 to 1.
    """

    def __init__(
        self,
        engine: Engine,
        size: int,
        players: Sequence[int],
        opponents: Policy,
        *,
        dealer: Dealer = Batch,
        redeals: int = 0,
        pay: Callable[[Batch, Ints], Floats] = Batch.scaled_outcomes,
    ) -> None:
        self.game = engine.game
        self.engine = engine
        self.rows = np.arange(size)
        self.players = np.array(players)
        self.opponents = opponents
        self.dealer = dealer
        self._redeals = redeals
        self.pay = pay
        # A learner that can begin from anyone's move may limit the moves that it waits for its own.
        self.patience: int | None = None
        self.seats: Ints = np.full(size, players[0])
        self.seed(np.random.default_rng())

    def seed(self, rng: np.random.Generator) -> None:
        """Draw all later deals, and the opponents' choices, from `rng`. Follow with `reset`."""
        self.batch = self.dealer(self.engine, len(self.rows), rng)
        self.rng = rng
        self._fresh = np.ones(len(self.rows), np.bool_)

    def reset(self, rows: Ints) -> None:
        """Deal these games anew, and play them up to the learner's first choice."""
        for _ in range(self._redeals + 1):
            # A new batch comes dealt. Keeping that deal gives one seed one game in every adapter.
            self.batch.reset(rows[~self._fresh[rows]])
            self._fresh[rows] = False
            if len(self.players) > 1:
                self.seats[rows] = self.rng.choice(self.players, len(rows))
            self._play_others(rows)
            rows = rows[self.batch.movers[rows] == OVER]
            if not len(rows):
                break

    def reset_from_seed(self, row: int, seed: int) -> None:
        """`reset` one game as if it were alone. The others' chance is left as it was."""
        stream = self.rng.bit_generator
        shared, stream.state = stream.state, type(stream)(seed).state
        self._fresh[row] = False
        try:
            self.reset(np.array([row]))
        finally:
            stream.state = shared

    def step(self, rows: Ints, actions: ArrayLike) -> StepResult:
        """Play the learner's actions, then all moves up to its next choice or the end."""
        chosen = require_legal(self.accepted(), rows, actions)
        live = self.batch.movers[rows] != OVER
        self.batch.step(rows[live], chosen[live])
        self._play_others(rows)
        rewards = self.pay(self.batch, rows)[np.arange(len(rows)), self.seats[rows]]
        return StepResult(rewards, self.batch.movers[rows] == OVER, self.batch.capped[rows])

    def observations(self, rows: Ints) -> Observations:
        """What the learner sees in these games."""
        return self.batch.observe(rows, self.seats[rows])

    def masks(self) -> Bools:
        """The learner's legal actions in every game. No row is ever empty."""
        masks = self.batch.masks.copy()
        masks[self.batch.movers == OVER, 0] = True
        return masks

    def accepted(self) -> Bools:
        """What `step` takes. A game that is over pays its result even to one who reads no mask."""
        accepted: Bools = self.batch.masks | (self.batch.movers == OVER)[:, None]
        return accepted

    def render(self, row: int, mode: str | None) -> Any:
        """One game as the learner sees it."""
        return rendering(mode, self.game, self.batch, row, int(self.seats[row]))

    def snapshot(self) -> Snapshot:
        return nest("batch", self.batch.snapshot()) | {"seats": self.seats.copy()}

    def restore(self, snapshot: Snapshot) -> None:
        self.batch.restore(part("batch", snapshot))
        self.seats[:] = snapshot["seats"]
        self._fresh[:] = False

    def _play_others(self, rows: Ints) -> None:
        decide = following(self.opponents, self.batch, self.rng)
        for _ in islice(turns(self.batch, decide, rows, self._waiting), self.patience):
            pass

    def _waiting(self, rows: Ints) -> Bools:
        own: Bools = self.batch.movers[rows] == self.seats[rows]
        return own & has_choice(self.batch.masks.take(rows, axis=0))

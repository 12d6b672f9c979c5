"""`arena.model`: the rules over batches of states, for a learner that plans."""

from collections.abc import Sequence
from typing import Any, NamedTuple, Self

import numpy as np
import torch
from torch import Tensor

from ludometer.agents.policies.devices import as_array, upload
from ludometer.agents.policies.network import view
from ludometer.batch import require_legal
from ludometer.engine import Engine
from ludometer.envs.engines.chance import Spread, spread
from ludometer.game import CHANCE, OVER, move_cap
from ludometer.support.arrays import Codes, Ints
from ludometer.support.errors import IllegalActionError, InputError


class States:
    """A batch of states. Index it as a tensor of one dimension, and read it through the model."""

    def __init__(self, codes: Codes) -> None:
        self._codes = codes

    def __len__(self) -> int:
        return len(self._codes)

    def __getitem__(self, rows: Any) -> "States":
        return States(self._codes[self._numbers(rows)])

    def __setitem__(self, rows: Any, states: "States") -> None:
        self._codes[self._numbers(rows)] = states._codes

    def __add__(self, more: "States") -> "States":
        return States(np.concatenate([self._codes, more._codes]))

    def _numbers(self, rows: Any) -> Ints:
        """Whole rows only: engines trust their codes, so no index may reach inside one."""
        if isinstance(rows, slice):
            return np.arange(*rows.indices(len(self)))
        given = _array(rows).reshape(-1)
        if given.size and given.dtype.kind not in "iub":
            raise IndexError(f"states are indexed by whole numbers or booleans, not {given.dtype}")
        return np.arange(len(self))[given] if given.dtype == np.bool_ else given.astype(np.int64)


class Chances(NamedTuple):
    """A row for each state in which chance may stop."""

    # The row of the state that it came from, and its probability from there.
    origins: Tensor
    probabilities: Tensor
    states: States


class Model:
    """Public: all that has no underscore.

    `steps` counts the states that it has made, by an action or by chance, in this stage.
    """

    def __init__(self, engine: Engine, device: torch.device) -> None:
        self._engine, self._device = engine, device
        self.steps = 0

    def __deepcopy__(self, _: object) -> Self:
        """A copy of a learner shares it, or that copy's work would go uncounted."""
        return self

    def start(self, count: int) -> States:
        """Copies of the game's first state, before any chance."""
        return States(self._engine.start(count))

    def movers(self, states: States) -> Tensor:
        """For each state: a player's index, `ludometer.CHANCE` or `ludometer.OVER`."""
        movers = self._engine.movers(states._codes).astype(np.int64)
        if move_cap(self._engine.game):  # a game that has run out of moves offers none
            movers[(movers >= 0) & ~self._engine.masks(states._codes).any(axis=1)] = OVER
        return self._tensor(movers)

    def masks(self, states: States) -> Tensor:
        """The legal actions, states × actions. All false where no player is to move."""
        return self._tensor(self._engine.masks(states._codes))

    def inputs(self, states: States, players: Tensor | Sequence[int] | int) -> Tensor:
        """The network's input for each state, as one player or as the matching player sees it."""
        given, count = _array(players), len(self._engine.game.roles)
        fits = given.shape in ((), (len(states),)) and (given.dtype.kind in "iu" or not given.size)
        if not fits or ((given < 0) | (given >= count)).any():
            raise InputError(
                f"`model.inputs` needs a player from 0 to {count - 1}, or one for each state. "
                "Where chance is to move or the game is over, `movers` is not a player."
            )
        return self._tensor(
            view(self._engine, states._codes, np.full(len(states), given, np.int64))
        )

    def results(self, states: States) -> Tensor:
        """States × players, from 0 to 1 as in `play`. Zero where the game is not over."""
        return self._tensor(self._engine.outcomes(states._codes).astype(np.float32))

    def step(self, states: States, actions: Tensor | Sequence[int]) -> States:
        """The states just after one legal action in each, before any chance."""
        masks = self._engine.masks(states._codes)
        try:
            legal = require_legal(masks, np.arange(len(states)), _array(actions))
        except IllegalActionError as error:
            raise IllegalActionError(f"`model.step` needs legal actions: {error}") from None
        self.steps += len(states)
        return States(self._engine.step(states._codes, legal))

    def chances(self, states: States) -> Chances:
        """Wherever chance may stop. A state that awaits none leads to itself, with certainty."""
        nothing = Spread(np.zeros(0, np.int64), np.zeros(0), states._codes)
        origins, chances, codes = spread(self._engine, states._codes) if len(states) else nothing
        self.steps += int((self._engine.movers(states._codes)[origins] == CHANCE).sum())
        rows, probabilities = upload(self._device, origins, chances.astype(np.float32))
        return Chances(rows, probabilities, States(codes))

    def sample(self, states: States) -> States:
        """One draw of chance from each state, which tells nothing of the dice in real games."""
        self.steps += int((self._engine.movers(states._codes) == CHANCE).sum())
        rng = np.random.default_rng(np.random.randint(2**31))  # noqa: NPY002
        return States(self._engine.settle(states._codes.copy(), rng))

    def _tensor(self, array: np.ndarray) -> Tensor:
        (tensor,) = upload(self._device, array)
        return tensor


def _array(values: Any) -> np.ndarray:
    return as_array(values) if isinstance(values, Tensor) else np.asarray(values)

"""The rules over arrays of games. A code is a row of bytes: one record of `table.TABLE`."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from ludometer.engine import Engine
from ludometer.envs.bang import kernels
from ludometer.envs.bang.kernels import tables_in
from ludometer.envs.bang.observation import observation_size
from ludometer.envs.bang.table import UNDEALT
from ludometer.game import Game, State
from ludometer.support.arrays import Bools, Codes, Floats, Ints, Observations
from ludometer.support.errors import InputError

# A deal is a whole number below this.
DEALS = 2**63


class BangEngine(Engine):
    """Steps games of `Bang` in compiled code. `Bang` itself runs on this, a state at a time."""

    # The deal seeds every later shuffle.
    chance_follows_moves = False

    def __init__(self, game: Game) -> None:
        # The base class would ask the game for an observation, and the game would ask us.
        self.game = game
        self._players = len(game.roles)
        self._num_actions = game.num_actions
        self.observation_size = observation_size(self._players)

    @cached_property
    def _undealt(self) -> Codes:
        return super().start(1)

    def start(self, count: int) -> Codes:
        return self._undealt.repeat(count, axis=0)

    def encode(self, states: Sequence[State]) -> Codes:
        codes = kernels.codes_of(states)
        if (tables_in(codes)["players"] != self._players).any():
            raise InputError(f"this state is not from a game of {self._players} players.")
        return codes

    def decode(self, codes: Codes) -> list[State]:
        return [row.tobytes() for row in codes]

    def movers(self, codes: Codes) -> Ints:
        movers = np.empty(len(codes), np.int64)
        kernels.fill_movers(tables_in(codes), movers)
        return movers

    def masks(self, codes: Codes) -> Bools:
        masks = np.zeros((len(codes), self._num_actions), np.bool_)
        kernels.fill_masks(tables_in(codes), masks)
        return masks

    def step(self, codes: Codes, actions: Ints) -> Codes:
        return self.step_over(codes.copy(), actions)

    def step_over(self, codes: Codes, actions: Ints) -> Codes:
        codes = np.ascontiguousarray(codes)
        kernels.make_moves(tables_in(codes), np.array(actions, np.int64))
        return codes

    def settle(self, codes: Codes, rng: np.random.Generator) -> Codes:
        undealt = np.flatnonzero(tables_in(codes)["phase"] == UNDEALT)
        if not len(undealt):
            return codes
        settled = codes.copy()
        settled[undealt] = self.step_over(codes[undealt], rng.integers(DEALS, size=len(undealt)))
        return settled

    def outcomes(self, codes: Codes) -> Floats:
        outcomes = np.empty((len(codes), self._players))
        kernels.fill_outcomes(tables_in(codes), outcomes)
        return outcomes

    def observe(self, codes: Codes, players: Ints) -> Observations:
        observations = np.zeros((len(codes), self.observation_size), np.float32)
        # Indexing refuses a player who does not exist, which the kernel would not.
        observers = np.full(len(codes), np.arange(self._players)[players])
        kernels.fill_observations(tables_in(codes), observers, observations)
        return observations

"""Recognising a decision in any game: by its own recogniser, by looking it up, or not at all."""

from functools import cached_property
from pkgutil import resolve_name

import numpy as np
from numpy.typing import NDArray

from ludometer.engine import Engine
from ludometer.envs.engines.graph import GraphEngine
from ludometer.envs.prepared import PreparedGame
from ludometer.policy import Decisions, decisions_at
from ludometer.support.arrays import Bools, Codes, Ints, Observations
from ludometer.support.errors import InputError

_NUMBERS_PER_CALL = 2**22


class Observed(Decisions):
    """Decisions whose states are unknown, which is enough for a policy that reads observations."""

    def __init__(
        self, engine: Engine, observations: Observations, players: Ints, masks: Bools
    ) -> None:
        self._engine, self.observations = engine, observations
        self.players, self.masks = players, masks
        self._rng = self._memories = None

    def __getitem__(self, rows: Ints | Bools | slice) -> Decisions:
        return Observed(self._engine, self.observations[rows], self.players[rows], self.masks[rows])

    @property
    def _codes(self) -> Codes:  # type: ignore[override]
        raise InputError(
            "this policy reads the game's state, which cannot be told from this observation. "
            "Give it as `opponents`, or call it with the decisions of a `make_batch`."
        )


class Recogniser:
    """Finds every decision that an observation and its mask could be."""

    def __init__(self, prepared: PreparedGame) -> None:
        self._engine, self._own = prepared.engine, prepared.registration.recogniser

    def __call__(self, observation: Observations, mask: Bools, player: int) -> Decisions:
        """Those of `player`, unless the observation can only be another's."""
        engine = self._engine
        if self._own:
            own: Decisions = resolve_name(self._own)(engine, observation, mask, player)
            return own
        if isinstance(engine, GraphEngine):
            nodes, keys = self._index
            found = decisions_at(engine, nodes[keys == _keys(observation[None])])
            same = (found.observations == observation).all(1) & (found.masks == mask).all(1)
            if players := found.players[same].tolist():
                return found[
                    same & (found.players == (player if player in players else players[0]))
                ]
        return Observed(engine, observation[None], np.array([player]), mask[None])

    @cached_property
    def _index(self) -> tuple[Ints, NDArray[np.uint64]]:
        engine = self._engine
        assert isinstance(engine, GraphEngine)
        nodes = np.flatnonzero((engine.graph.movers >= 0) & (engine.graph.degrees > 1))
        parts = np.array_split(nodes, 1 + len(nodes) * engine.observation_size // _NUMBERS_PER_CALL)
        return nodes, np.concatenate([_keys(engine.observe(p, engine.movers(p))) for p in parts])


def _keys(observations: Observations) -> NDArray[np.uint64]:
    """A hash of each row."""
    weights = np.random.default_rng(0).integers(2**64, size=observations.shape[1], dtype=np.uint64)
    return np.ascontiguousarray(observations).view(np.uint32) @ weights

"""The engine for any game: a plain loop over its rules."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from ludometer.arrays import Bools, Codes, Floats, Ints, Observations, Snapshot
from ludometer.engine import Engine
from ludometer.game import CHANCE, OVER, Game, State


@dataclass(frozen=True, slots=True, eq=False)
class _Position:
    """A state with the moves that reached it, since only moves can be saved without pickle."""

    state: State
    moves: tuple[int, ...] = ()


def draw_chance(game: Game, state: State, rng: np.random.Generator) -> int:
    """A chance move. Listed chances take one uniform number, in the order of their list."""
    if hasattr(game, "draw"):
        return int(game.draw(state, rng))
    remaining = rng.random()
    possible = [(move, chance) for move, chance in game.chances(state) if chance > 0]
    for move, chance in possible:
        remaining -= chance
        if remaining < 0:
            return move
    return possible[-1][0]


class LoopEngine(Engine):
    """Calls the game's own methods, state by state."""

    def encode(self, states: Sequence[State]) -> Codes:
        return _codes(map(_Position, states))

    def decode(self, codes: Codes) -> list[State]:
        return [position.state for position in codes]

    def movers(self, codes: Codes) -> Ints:
        return np.array([self.game.mover(state) for state in self.decode(codes)], np.int64)

    def masks(self, codes: Codes) -> Bools:
        masks = np.zeros((len(codes), self.game.num_actions), np.bool_)
        for mask, state in zip(masks, self.decode(codes), strict=True):
            if self.game.mover(state) >= 0:
                mask[list(self.game.actions(state))] = True
        return masks

    def step(self, codes: Codes, actions: Ints) -> Codes:
        return _codes(map(self._after, codes, actions.tolist()))

    def settle(self, codes: Codes, rng: np.random.Generator) -> Codes:
        def settled(position: _Position) -> _Position:
            while self.game.mover(position.state) == CHANCE:
                position = self._after(position, draw_chance(self.game, position.state, rng))
            return position

        return _codes(map(settled, codes))

    def outcomes(self, codes: Codes) -> Floats:
        outcomes = np.zeros((len(codes), len(self.game.roles)))
        for outcome, state in zip(outcomes, self.decode(codes), strict=True):
            if self.game.mover(state) == OVER:
                outcome[:] = self.game.outcome(state)
        return outcomes

    def observe(self, codes: Codes, players: Ints) -> Observations:
        seen = list(map(self.game.observe, self.decode(codes), players.tolist()))
        return np.array(seen, np.float32).reshape(len(codes), self.observation_size)

    def pack(self, codes: Codes) -> Snapshot:
        return {
            "moves": np.array([move for position in codes for move in position.moves], np.int64),
            "ends": np.cumsum([len(position.moves) for position in codes]),
        }

    def unpack(self, snapshot: Snapshot) -> Codes:
        def replay(moves: Ints) -> _Position:
            position = _Position(self.game.start())
            for move in moves.tolist():
                position = self._after(position, move)
            return position

        return _codes(map(replay, np.split(snapshot["moves"], snapshot["ends"][:-1])))

    def _after(self, position: _Position, move: int) -> _Position:
        return _Position(self.game.step(position.state, move), (*position.moves, move))


def _codes(positions: Iterable[_Position]) -> Codes:
    return np.fromiter(positions, dtype=object)

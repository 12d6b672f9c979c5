"""The engine for any game: a plain loop over its rules."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import reduce
from typing import TypeVar

import numpy as np

from ludometer.engine import Engine
from ludometer.envs.validation.checks import LONGEST_GAME
from ludometer.envs.validation.contract import (
    FAULTS,
    BreachError,
    checked_observations,
    checked_outcome,
    checked_step,
    rules_error,
    weighted_moves,
)
from ludometer.envs.validation.stalls import watch_for_stalls
from ludometer.game import CHANCE, OVER, Game, State
from ludometer.support.arrays import Bools, Codes, Floats, Ints, Observations, Snapshot

Answer = TypeVar("Answer")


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
    possible = weighted_moves(game, state, CHANCE)
    for move, chance in possible:
        remaining -= chance
        if remaining < 0:
            return move
    return possible[-1][0]


def unpack_routes(snapshot: Snapshot) -> list[list[int]]:
    """The moves of each game that a `LoopEngine` packed."""
    return [moves.tolist() for moves in np.split(snapshot["moves"], snapshot["ends"][:-1])]


class LoopEngine(Engine):
    """Calls the game's own methods, state by state. No walk has checked them, so it does."""

    compiled = False

    def __init__(self, game: Game) -> None:
        super().__init__(game)
        watch_for_stalls()

    def encode(self, states: Sequence[State]) -> Codes:
        return _codes(map(_Position, states))

    def decode(self, codes: Codes) -> list[State]:
        return [position.state for position in codes]

    def movers(self, codes: Codes) -> Ints:
        return np.array([_ask(self.game.mover, position) for position in codes], np.int64)

    def masks(self, codes: Codes) -> Bools:
        masks = np.zeros((len(codes), self.game.num_actions), np.bool_)
        for mask, position in zip(masks, codes, strict=True):
            mask[_ask(self._legal_actions, position)] = True
        return masks

    def step(self, codes: Codes, actions: Ints) -> Codes:
        return _codes(map(self._after, codes, actions.tolist()))

    def settle(self, codes: Codes, rng: np.random.Generator) -> Codes:
        return _codes([self._settled(position, rng) for position in codes])

    def outcomes(self, codes: Codes) -> Floats:
        outcomes = np.zeros((len(codes), len(self.game.roles)))
        for row in np.flatnonzero(self.movers(codes) == OVER):
            outcomes[row] = _ask(lambda state: checked_outcome(self.game, state), codes[row])
        return outcomes

    def observe(self, codes: Codes, players: Ints) -> Observations:
        states, size = self.decode(codes), self.observation_size
        return checked_observations(
            self.game, states, players.tolist(), size, lambda row: codes[row].moves
        )

    def routes(self, codes: Codes) -> list[Sequence[int]]:
        return [position.moves for position in codes]

    def pack(self, codes: Codes) -> Snapshot:
        return {
            "moves": np.array([move for position in codes for move in position.moves], np.int64),
            "ends": np.cumsum([len(position.moves) for position in codes]),
        }

    def unpack(self, snapshot: Snapshot) -> Codes:
        start = _Position(self.game.start())
        return _codes([reduce(self._after, moves, start) for moves in unpack_routes(snapshot)])

    def _legal_actions(self, state: State) -> list[int]:
        if (mover := self.game.mover(state)) in (CHANCE, OVER):
            return []
        return [action for action, _ in weighted_moves(self.game, state, mover)]

    def _after(self, position: _Position, move: int) -> _Position:
        return _Position(_ask(self._step, position, move), (*position.moves, move))

    def _step(self, state: State, move: int) -> State:
        return checked_step(self.game, state, move)

    def _settled(self, position: _Position, rng: np.random.Generator) -> _Position:
        game, state = self.game, position.state
        drawn: list[int] = []
        try:
            while game.mover(state) == CHANCE:
                if len(drawn) == LONGEST_GAME:
                    raise BreachError(f"mover() has given CHANCE {LONGEST_GAME:,} times in a row")
                state = checked_step(game, state, move := draw_chance(game, state, rng))
                drawn.append(move)
        except FAULTS as error:
            raise rules_error(error, state, [*position.moves, *drawn]) from error
        return _Position(state, (*position.moves, *drawn)) if drawn else position


def _ask(rule: Callable[..., Answer], position: _Position, *arguments: int) -> Answer:
    """Apply a rule to a position, and name any bug with the moves that reach it."""
    try:
        return rule(position.state, *arguments)
    except FAULTS as error:
        raise rules_error(error, position.state, position.moves) from error


def _codes(positions: Iterable[_Position]) -> Codes:
    return np.fromiter(positions, dtype=object)

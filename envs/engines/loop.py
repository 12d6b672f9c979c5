"""The engine for any game: a plain loop over its rules."""

from bisect import bisect
from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass
from functools import reduce
from itertools import accumulate, chain
from typing import Any, NamedTuple, TypeVar

import numpy as np

from ludometer.engine import Engine
from ludometer.envs.validation.checks import LONGEST_GAME
from ludometer.envs.validation.contract import (
    FAULTS,
    BreachError,
    bounded,
    checked_actions,
    checked_observations,
    checked_outcome,
    checked_step,
    rule_for_moves,
    rules_error,
    weigh,
)
from ludometer.envs.validation.mutation import can_change
from ludometer.envs.validation.stalls import watch_for_stalls
from ludometer.game import CHANCE, OVER, Game, State, move_cap
from ludometer.support.arrays import Bools, Codes, Floats, Ints, Observations, Snapshot

Answer = TypeVar("Answer")


# The route before the last move, and that move. So a move costs the same however long the game is.
_Route = tuple[Any, int] | None


@dataclass(slots=True, eq=False)
class _Position:
    """A state with the moves that reached it, since only moves can be saved without pickle."""

    state: State
    route: _Route = None
    # The moves that players have made. It is counted only in a game with `max_moves`.
    played: int = 0
    # None until the rules have been asked.
    mover: int | None = None
    # Whether `step` is known to be unable to change the state. Search takes many from each.
    is_frozen: bool = False

    @property
    def moves(self) -> list[int]:
        moves, route = [], self.route
        while route:
            route, move = route
            moves.append(move)
        return moves[::-1]

    def __reduce__(self) -> tuple[Any, ...]:
        # A long route is nested too deeply to pickle or copy as it is.
        return _position_after, (self.state, self.moves, self.played)


def _position_after(state: State, moves: Sequence[int], played: int) -> _Position:
    route: _Route = None
    for move in moves:
        route = route, move
    return _Position(state, route, played)


class _Odds(NamedTuple):
    """A list of chances that has been checked, its possible moves, and their running totals."""

    listed: tuple[Any, ...]
    moves: Sequence[int]
    totals: list[float]


# By their length. Dice give the same few lists again and again, and to compare one is quick.
_recent_odds: list[_Odds | None] = [None] * 64


def draw_chance(game: Game, state: State, rng: np.random.Generator) -> int:
    """A chance move. Listed chances take one uniform number, in the order of their list."""
    if hasattr(game, "draw"):
        return int(game.draw(state, rng))
    listed = bounded(game, game.chances(state), CHANCE)
    odds = _recent_odds[place := len(listed) % len(_recent_odds)]
    if odds is None or odds.listed != listed:
        moves, chances = zip(*weigh(game, listed, CHANCE), strict=True)
        # A pair that is a list might be changed later, and never equals its tuple.
        odds = _Odds(tuple(map(tuple, listed)), moves, list(accumulate(map(float, chances))))
        _recent_odds[place] = odds
    return odds.moves[bisect(odds.totals, rng.random(), hi=len(odds.moves) - 1)]


def unpack_routes(snapshot: Snapshot) -> list[list[int]]:
    """The moves of each game that a `LoopEngine` packed."""
    return [moves.tolist() for moves in np.split(snapshot["moves"], snapshot["ends"][:-1])]


class LoopEngine(Engine):
    """Calls the game's own methods, state by state. No walk has checked them, so it does."""

    compiled = False

    def __init__(self, game: Game) -> None:
        super().__init__(game)
        self._cap = move_cap(game)
        watch_for_stalls()

    def encode(self, states: Sequence[State]) -> Codes:
        return _codes(map(_Position, states))

    def decode(self, codes: Codes) -> list[State]:
        return [position.state for position in codes]

    def keys(self, codes: Codes) -> Sequence[Hashable]:
        return [(own.state, own.played) for own in codes] if self._cap else self.decode(codes)

    def adopt(self, source: Engine, codes: Codes) -> Codes:
        """With their routes, which tell how many of `max_moves` are left."""
        return codes if isinstance(source, LoopEngine) else super().adopt(source, codes)

    def movers(self, codes: Codes) -> Ints:
        return np.array(list(map(self._mover, codes)), np.int64)

    def masks(self, codes: Codes) -> Bools:
        legal = list(map(self._legal_actions, codes))
        rows = np.arange(len(codes)).repeat(np.fromiter(map(len, legal), np.int64))
        masks = np.zeros((len(codes), self.game.num_actions), np.bool_)
        masks[rows, np.fromiter(chain.from_iterable(legal), np.int64, len(rows))] = True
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
        routes = self.routes(codes)
        return {
            "moves": np.array([move for moves in routes for move in moves], np.int64),
            "ends": np.cumsum([len(moves) for moves in routes]),
        }

    def unpack(self, snapshot: Snapshot) -> Codes:
        start = _Position(self.game.start())
        return _codes([reduce(self._after, moves, start) for moves in unpack_routes(snapshot)])

    def _mover(self, position: _Position) -> int:
        if position.mover is None:
            position.mover = _ask(self.game.mover, position)
        return position.mover

    def _legal_actions(self, position: _Position) -> Sequence[int]:
        if (mover := self._mover(position)) in (CHANCE, OVER) or position.played == self._cap:
            return ()
        game, state = self.game, position.state
        try:
            listed = bounded(game, rule_for_moves(game, mover)(state), mover)
            return checked_actions(game, listed, mover)
        except FAULTS as error:
            raise rules_error(error, state, position.moves) from error

    def _after(self, position: _Position, move: int) -> _Position:
        game, state = self.game, position.state
        try:
            position.is_frozen = position.is_frozen or not can_change(state)
            after = (
                game.step(state, move) if position.is_frozen else checked_step(game, state, move)
            )
            played = position.played + bool(self._cap and self._mover(position) != CHANCE)
            return _Position(after, (position.route, move), played)
        except FAULTS as error:
            raise rules_error(error, position.state, position.moves) from error

    def _settled(self, position: _Position, rng: np.random.Generator) -> _Position:
        if self._mover(position) != CHANCE:
            return position
        game, state, route = self.game, position.state, position.route
        try:
            for _ in range(LONGEST_GAME):
                state = checked_step(game, state, move := draw_chance(game, state, rng))
                route = route, move
                if (mover := game.mover(state)) != CHANCE:
                    return _Position(state, route, position.played, mover)
            raise BreachError(f"mover() has given CHANCE {LONGEST_GAME:,} times in a row")
        except FAULTS as error:
            raise rules_error(error, state, _Position(state, route).moves) from error


def _ask(rule: Callable[[State], Answer], position: _Position) -> Answer:
    """Apply a rule to a position, and name any bug with the moves that reach it."""
    try:
        return rule(position.state)
    except FAULTS as error:
        raise rules_error(error, position.state, position.moves) from error


def _codes(positions: Iterable[_Position]) -> Codes:
    return np.fromiter(positions, dtype=object)

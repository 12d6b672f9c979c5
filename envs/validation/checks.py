"""Probing a user's game for rules bugs before any number is computed from it."""

from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np

from ludometer.envs.validation.contract import (
    FAULTS,
    BreachError,
    checked_steps,
    outcome_of,
    require_members,
    require_numbers,
    require_repeatable,
    require_size,
    require_unchanged,
    require_value,
    rules_error,
    shares_of,
    weighted_moves,
)
from ludometer.envs.validation.mutation import Imprint
from ludometer.envs.validation.rounding import require_told_apart
from ludometer.envs.validation.stalls import watch_for_stalls
from ludometer.game import CHANCE, OVER, Game, State, move_cap
from ludometer.policy import sample

# The states nearest the start are all checked; random games then sample the deep ones.
_NEAREST_STATES = 1000
_RANDOM_MOVES = 2000
LONGEST_GAME = 50_000
# Where states have very many moves, each part of the check ends after listing this many.
_NEAREST_MOVES, _LISTED_MOVES = 50_000, 1_000_000


def check_rules(game: Game) -> set[float]:
    """Raise `RulesError`, with the moves that reach it, for the first bug found.

    Returns the numbers that the endings on the way paid.
    """
    require_members(game)
    watch_for_stalls()
    probe = _Probe(game)
    probe.check_nearest_states()
    probe.check_random_games()
    return probe.outcomes


@contextmanager
def _blaming(state: State, route: list[int]) -> Iterator[None]:
    try:
        yield
    except FAULTS as error:
        raise rules_error(error, state, route) from error


class _Probe:
    def __init__(self, game: Game) -> None:
        self._game = game
        self._rng = np.random.default_rng(0)
        self._observation_size: int | None = None
        self._listed = 0
        self.outcomes: set[float] = set()
        with _blaming(None, []):
            self._start = game.start()
        with _blaming(self._start, []):
            require_value(self._start, game.start(), None)

    def check_nearest_states(self) -> None:
        routes: dict[State, list[int]] = {self._start: []}
        waiting, successors = deque(routes), {}
        while waiting and len(routes) <= _NEAREST_STATES and self._listed < _NEAREST_MOVES:
            state = waiting.popleft()
            with _blaming(state, routes[state]):
                moves = [move for move, _ in self._moves(state)]
                successors[state] = self._check(state, moves)
            for move, after in zip(moves, successors[state], strict=True):
                if after not in routes:
                    routes[after] = [*routes[state], move]
                    waiting.append(after)
        if not self._game.perfect_information:
            decisions = [state for state in successors if self._game.mover(state) >= 0]
            require_told_apart(self._game, decisions, lambda row: routes[decisions[row]])
        if not (move_cap(self._game) or hasattr(self._game, "draw")):
            for state in _trapped(successors):
                error = BreachError("the game can never end from here")
                raise rules_error(error, state, routes[state])

    def check_random_games(self) -> None:
        checked = 0
        while checked < _RANDOM_MOVES:
            state, decisions = self._start, 0
            route: list[int] = []
            while decisions != move_cap(self._game):
                if self._listed > _LISTED_MOVES and len(route) < _RANDOM_MOVES:
                    return
                with _blaming(state, route):
                    moves = self._moves(state)
                    if not moves:
                        self._check(state, [])
                        break
                    if len(route) == LONGEST_GAME:
                        raise BreachError("random play has not ended. Give the game a max_moves")
                    move = moves[sample(np.array([[w for _, w in moves]], float), self._rng)[0]][0]
                    decisions += self._game.mover(state) != CHANCE
                    # Past its share of checks, a game is played on only to see that it ends.
                    thorough = len(route) < _RANDOM_MOVES
                    after = (
                        self._check(state, [move])[0] if thorough else self._game.step(state, move)
                    )
                state = after
                route.append(move)
            checked += len(route) + 1

    def _moves(self, state: State) -> list[tuple[int, float]]:
        mover = self._game.mover(state)
        if mover == CHANCE and hasattr(self._game, "draw"):
            return [(self._game.draw(state, self._rng), 1)]
        moves = [] if mover == OVER else weighted_moves(self._game, state, mover)
        self._listed += len(moves)
        return moves

    def _check(self, state: State, moves: list[int]) -> list[State]:
        """Check one state and these moves from it. Returns where they lead."""
        game, imprint = self._game, Imprint(state)
        if not moves:
            shares_of(game, outcome := outcome_of(game, state))
            self.outcomes.update(map(float, outcome))
        for player in range(len(game.roles)):
            self._check_observation(state, player)
        require_unchanged(imprint, "observe()" if moves else "outcome() or observe()")
        require_numbers(moves)
        reached = checked_steps(game, state, moves, imprint)
        require_repeatable(game, state, moves, reached)
        return reached

    def _check_observation(self, state: State, player: int) -> None:
        seen = np.asarray(self._game.observe(state, player), np.float32)
        if seen.ndim != 1 or not seen.size or not np.isfinite(seen).all():
            raise BreachError(f"player {player}'s observation is not a flat list of finite numbers")
        self._observation_size = self._observation_size or seen.size
        require_size(seen.size, self._observation_size, player)


def _trapped(successors: dict[State, list[State]]) -> list[State]:
    """The explored states that lead neither to an ending nor to anything unexplored."""
    sources: dict[State, list[State]] = {}
    for state, reached in successors.items():
        for after in reached:
            sources.setdefault(after, []).append(state)
    waiting = [state for state in (*successors, *sources) if not successors.get(state)]
    free = set(waiting)
    while waiting:
        fresh = set(sources.get(waiting.pop(), ())) - free
        free |= fresh
        waiting += fresh
    return [state for state in successors if state not in free]

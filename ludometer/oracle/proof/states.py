"""The tree of a plain `Game`. Its table is a dict of states."""

from collections.abc import Hashable, Sequence
from statistics import median

from ludometer.engine import Engine
from ludometer.envs.validation.contract import (
    FAULTS,
    bounded,
    checked_actions,
    checked_outcome,
    checked_steps,
    rule_for_moves,
    rules_error,
)
from ludometer.envs.validation.mutation import Imprint, can_change
from ludometer.game import CHANCE, OVER, State, move_cap
from ludometer.oracle.proof import search
from ludometer.oracle.proof.search import LUCK, SLOTS, TOO_DEEP, TRAITS, Line
from ludometer.support.arrays import Codes, Floats

# For a state of a few numbers, with its entry.
_BYTES_PER_STATE = 320
# An action is a new kind of move each time that it is taken again, up to this many times.
_REPEATS = 16


class StateSearch:
    """A `Tree` whose table fits in about `room` bytes."""

    steps_per_effort, steps_per_pause = 6_000_000, 2**12

    def __init__(self, engine: Engine, line: Line, room: int) -> None:
        self.line, self._engine, self._game = line, engine, engine.game
        self._cap, self._most = move_cap(engine.game), room // _BYTES_PER_STATE
        self._signs = dict(enumerate(line.signs))
        # For each slot: its state, its key, and the moves that reach it.
        self._states: list[State] = [None] * SLOTS
        self._keys: list[Hashable] = [None] * SLOTS
        self._routes: list[tuple[int, ...]] = [()] * SLOTS
        # Each key's work and bounds.
        self._table: dict[Hashable, tuple[int, float, float]] = {}

    def answer(self, codes: Codes, targets: Floats, lows: Floats, highs: Floats) -> int:
        """As `search.answer`, for these positions of a `LoopEngine`."""
        if len(self._table) > self._most:
            usual = median(work for work, _, _ in self._table.values())
            self._table = {key: own for key, own in self._table.items() if own[0] > usual}
        self._questions = codes
        return search.answer(self, self.line, targets.data, lows, highs)

    def place(self, line: Line, question: int) -> int:
        position = self._questions[question]
        return self._admit(line, 0, position.state, tuple(position.moves))

    def expand(self, line: Line, depth: int) -> int:
        parent, first = line.path[depth], line.ends[depth - 1]
        route = self._routes[parent]
        mover, actions, reached = self._moves(self._states[parent], route)
        if first + len(actions) > SLOTS:
            return TOO_DEEP
        line.ends[depth] = first + len(actions)
        for slot, (action, state) in enumerate(zip(actions, reached, strict=True), first):
            if stop := self._admit(line, slot, state, (*route, action)):
                return stop
            moves_again = line.sign[slot] == line.sign[parent]
            kind = 2 * (int(action) * len(line.signs) + mover) + moves_again
            line.trait[slot] = (kind * _REPEATS + route.count(action) % _REPEATS) % TRAITS
        return 0

    def recall(self, line: Line, slot: int) -> None:
        if known := self._table.get(self._keys[slot]):
            _, line.low[slot], line.high[slot] = known

    def remember(self, line: Line, slot: int) -> None:
        self._table[self._keys[slot]] = line.work[slot], line.low[slot], line.high[slot]

    def _moves(self, state: State, route: Sequence[int]) -> tuple[int, Sequence[int], list[State]]:
        game = self._game
        try:
            mover = game.mover(state)
            listed = bounded(game, rule_for_moves(game, mover)(state), mover)
            actions = checked_actions(game, listed, mover)
            imprint = Imprint(state) if can_change(state) else None
            return int(mover), actions, checked_steps(game, state, actions, imprint)
        except FAULTS as error:
            raise rules_error(error, state, list(route)) from error

    def _admit(self, line: Line, slot: int, state: State, route: tuple[int, ...]) -> int:
        key, line.work[slot] = (state, len(route)) if self._cap else state, 0
        try:
            known = self._table.get(key)
            if (mover := self._game.mover(state)) == OVER:
                return int(search.end(line, slot, checked_outcome(self._game, state)))
        except FAULTS as error:
            raise rules_error(error, state, list(route)) from error
        if mover == CHANCE:
            return LUCK
        if len(route) == self._cap:
            return int(search.end(line, slot, [0.0] * len(line.signs)))
        self._states[slot], self._keys[slot], self._routes[slot] = state, key, route
        line.sign[slot] = self._signs.get(mover)  # `_moves` reports a mover that is no player
        _, line.low[slot], line.high[slot] = known or (0, 0.0, 1.0)
        return 0

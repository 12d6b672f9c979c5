"""`Rules`, compiled, as a `Game`. A state is the bytes of its row."""

import random
import threading
from collections.abc import Callable, Iterable, Mapping, Sequence
from itertools import accumulate
from typing import Any
from zlib import crc32

import numpy as np

from ludometer.game import CHANCE
from ludometer.rules import machine
from ludometer.rules.compiler.code import EVENT_COUNT, EVENT_WIDTH, EVENTS, SCRATCH_SIZE
from ludometer.rules.compiler.native import address_of_step
from ludometer.rules.compiler.program import Program, compile_rules
from ludometer.rules.declarations import MOVER, TURN, Rules, label
from ludometer.rules.machine import PRIVATE, Machine, Row, Rows
from ludometer.rules.observations import Layout, fill_observations
from ludometer.rules.plain import Position, play_plainly, reading
from ludometer.rules.text import Event, seat_names, table_text
from ludometer.scale import scale_of
from ludometer.support.arrays import Ints, Observations
from ludometer.support.errors import IllegalActionError

_thread = threading.local()


def scratch() -> Ints:
    """This thread's. Only the pages that a game touches take memory."""
    if not hasattr(_thread, "scratch"):
        _thread.scratch = np.empty(SCRATCH_SIZE, np.int64)
    own: Ints = _thread.scratch
    return own


class RulesGame:
    """`choices` has each action's choice and option."""

    def __init__(self, rules: Rules) -> None:
        self.rules, self.program = rules, compile_rules(rules)
        self.roles, self.perfect_information = rules.roles, not self.program.hides
        for name in ("outcome_bounds", "max_moves"):
            if (own := getattr(rules, name)) is not None:
                setattr(self, name, own)
        choices = [topic for topic in self.program.topics if topic.verb == "chooses"]
        self.choices = [(topic.name, option) for topic in choices for option in topic.options]
        self.num_actions = max(len(self.choices), 1)
        self.machine, self.width = _machine(self.program, len(self.roles), rules.max_moves or 0)
        self.layout = Layout(self.program, len(self.roles), self.num_actions, scale_of(self))
        if self.layout.is_bounded:
            self.observation_bounds = (0, 1)
        self.first_row = np.zeros(self.width, np.int32)
        self.first_row[: len(self.program.first_row)] = self.program.first_row
        if fault := machine.begin(self.machine, self.first_row, scratch()):
            raise self.bug(fault, self.first_row, [])

    def __reduce__(self) -> tuple[Any, ...]:
        return RulesGame, (self.rules,)

    def bug(self, fault: int, row: Row, route: Sequence[int] | None = None) -> Exception:
        from ludometer.rules.checks import explain  # it replays through this game

        return explain(self, fault, row, route)

    def require_no_fault(self, rows: Rows, at: int, fault: int) -> None:
        if fault == machine.ILLEGAL:
            raise IllegalActionError("a move was made that is not possible in its position.")
        if fault:
            raise self.bug(fault, rows[at])

    @property
    def layout_version(self) -> int:
        """Actions and features follow from the compiler too, so a policy is held to both."""
        actions = repr([(name, label(option)) for name, option in self.choices])
        tables = (self.layout.features.table, self.layout.features.variables)
        return crc32(b"".join(own[..., 1:4].tobytes() for own in tables), crc32(actions.encode()))

    def start(self) -> bytes:
        return self.first_row.tobytes()

    def mover(self, state: bytes) -> int:
        return int(memoryview(state).cast("i")[MOVER])

    def moves(self, rows: Rows) -> tuple[Ints, Ints, Any]:
        """For every move that is possible in these rows: its row, its number and its `weight`."""
        room = 8 * len(rows)
        while True:
            found = np.empty(room, np.int64), np.empty(room, np.int64), np.empty(room)
            if (count := machine.fill_moves(self.machine, rows, *found)) <= room:
                return found[0][:count], found[1][:count], found[2][:count]
            room = count

    def chances(self, state: bytes) -> list[tuple[int, float]]:
        _, moves, weights = self.moves(rows_of([state]))
        return list(zip(moves.tolist(), weights.tolist(), strict=True))

    def actions(self, state: bytes) -> list[int]:
        return [action for action, _ in self.chances(state)]

    def step(self, state: bytes, move: int) -> bytes:
        rows = rows_of([state])
        self.require_no_fault(
            rows, *machine.step_rows(self.machine, rows, np.array([move]), scratch())
        )
        return rows.tobytes()

    def outcome(self, state: bytes) -> list[float]:
        outcomes = np.zeros((1, len(self.roles)))
        machine.fill_outcomes(self.machine, rows_of([state]), 0.0, 1.0, outcomes)
        return list(outcomes[0].tolist())

    def observations(self, rows: Rows, players: Ints) -> Observations:
        if len(players) != len(rows) or ((players < 0) | (players >= len(self.roles))).any():
            raise ValueError(f"each position needs one of the {len(self.roles)} players")
        seen = np.zeros((len(rows), self.layout.size), np.float32)
        fill_observations(self.machine, self.layout.features, rows, players, seen)
        return seen

    def observe(self, state: bytes, player: int) -> Sequence[float]:
        return list(self.observations(rows_of([state]), np.array([player]))[0].tolist())

    def events(self, state: bytes, move: int) -> list[Event]:
        """The move itself, and then all that is shown before the next."""
        self.step(state, move)
        own = scratch()
        fields = (
            own[EVENTS : EVENTS + EVENT_WIDTH * own[EVENT_COUNT]].reshape(-1, EVENT_WIDTH).tolist()
        )
        topics = self.program.topics
        return [
            Event(topics[topic], topics[topic].options[option], *rest)
            for topic, option, *rest in fields
        ]

    def narrate(self, state: bytes, move: int, player: int) -> list[str]:
        """What a player sees happen with this move."""
        told = (event.told_to(player, seat_names(self.roles)) for event in self.events(state, move))
        return [line for line in told if line]

    def describe(self, state: bytes, move: int) -> str:
        if self.mover(state) != CHANCE:
            return f"{self.choices[move][0]}: {label(self.choices[move][1])}"
        event = self.events(state, move)[0]
        return (
            event.name if event.actor < 0 else f"{seat_names(self.roles)[event.actor]} {event.name}"
        )

    def render(self, state: bytes, player: int) -> str:
        with reading(rows_of([state])[0].tolist()):
            if own := getattr(self.rules, "render", None):
                return str(own(player))
            return table_text(
                self.program.declarations, seat_names(self.roles), player, self.program.hides
            )

    def __getattr__(self, name: str) -> Callable[[bytes], Any]:
        """A game has `stats` and `turn_of` only if its rules give them something to say."""
        if name == "stats" and hasattr(self.rules, "stats"):
            return self._stats
        if name == "turn_of" and self.program.has_turns:
            return lambda state: int(rows_of([state])[0, TURN]) or None
        raise AttributeError(name)

    def _stats(self, state: bytes) -> Mapping[str, Any]:
        with reading(rows_of([state])[0].tolist()):
            return dict(self.rules.stats())


def rows_of(states: Sequence[bytes]) -> Rows:
    return np.frombuffer(bytearray(b"".join(states)), np.int32).reshape(len(states), -1)


def _machine(program: Program, players: int, max_moves: int) -> tuple[Machine, int]:
    """With the width of a row, which recall adds to."""
    topics = program.topics

    def firsts(counts: Callable[[Any], bool]) -> list[int]:
        return [*accumulate((len(own.options) * counts(own) for own in topics), initial=0)]

    actions, every = firsts(lambda own: own.verb == "chooses"), firsts(lambda _: True)
    public, private = firsts(lambda own: own.public), firsts(lambda own: own.private)
    choices = [
        (actions[own.topic], actions[own.topic + 1] - actions[own.topic])
        if own.topic >= 0
        else (0, 0)
        for own in program.pauses
    ]
    width = program.width + bool(max_moves)
    first_own = width + 1 + (players + 1) * public[-1]
    *own_recall, end = range(
        first_own, first_own + (players + 1) * (PRIVATE + private[-1]), PRIVATE + private[-1]
    )
    made = Machine(
        address_of_step(program.text),
        players,
        program.menu,
        program.width * bool(max_moves),
        max_moves,
        np.array(choices),
        np.array([every, public, private]).T.copy(),
        width * program.hides,
        public[-1],
        np.array(own_recall),
        np.array([[TURN, *_visible(program, player)] for player in range(players)]),
    )
    return made, end if program.hides else width


def _visible(program: Program, player: int) -> Iterable[int]:
    for own in program.declarations:
        width = own.width // (own.players if own.per_player else 1)
        for owner, at in (divmod(column, width) for column in range(own.width)):
            if own.audience(owner) >> player & 1 or (own.is_pile and at == 0):
                yield own.offset + owner * width + at


def replay(rules: Rules, moves: Iterable[int] = (), seed: int | None = None) -> Position:
    """Run `play` as plain Python through these moves, so that `print` and a debugger work.

    With a `seed` it then plays on at random, to the end. An error in the rules is raised as it is.
    """
    given, rng = iter(moves), random.Random(seed)

    def decide(position: Position) -> int | None:
        if (move := next(given, None)) is not None or seed is None:
            return move
        return rng.choices(list(position.moves), list(position.moves.values()))[0]

    return play_plainly(rules, compile_rules(rules), decide)

"""What a network sees of a position, with the observer's own things first.

With nothing hidden it is the whole row. Otherwise it is what the player sees now, and what it
recalls of the events that it saw, and never a local variable or the place in the rules.
"""

from collections.abc import Iterator, Sequence
from itertools import product
from math import prod
from typing import Any, NamedTuple

import numpy as np

from ludometer.game import OVER
from ludometer.rules.compiler.constants import as_number
from ludometer.rules.compiler.frames import Column
from ludometer.rules.compiler.piles import MOST_MINTED
from ludometer.rules.compiler.program import Program
from ludometer.rules.declarations import MOVER, SITE, TURN, TURN_BEGINS, Declaration
from ludometer.rules.machine import (
    LATEST,
    PRIVATE,
    RECENT,
    TIME_BITS,
    Machine,
    Row,
    Rows,
    inline,
    kernel,
    mark_actions,
    number_at,
    outcome,
)
from ludometer.scale import Scale
from ludometer.support.arrays import Ints, Observations

# How a column becomes features. A thing is one-hot, and so is a seat, counted from the observer's.
# A number is its size and a thermometer, with its bits too if that is coarse. One that has no
# bounds has a thermometer for its first few values.
FLAG, THING, SEAT, NUMBER, COUNT, FRACTION = range(6)
_THERMOMETER, _FIRST_COUNTS = 16, 8
# How much of an event's weight is left after each later one.
_FADING = 0.85


class Reader(NamedTuple):
    """Fields of a row in a table of readers. It is skipped unless `guard` is above `place`."""

    column: int
    feature: int
    encoding: int
    size: int
    # For a seat, where player 0 is among the values.
    first_seat: int = 0
    guard: int = 0
    place: int = -1


class Features(NamedTuple):
    """A game's features, as the kernel needs them."""

    size: int
    # Observers × readers × fields, for the slots and piles.
    table: Ints
    # The readers of each pause's local variables are `variables[starts[n]:starts[n + 1]]`.
    variables: Ints
    starts: Ints
    # Where the features of these begin: who moves, the pause, the legal actions, and the recall.
    header: int
    pauses: int
    actions: int
    recall: int
    events: int
    private_events: int
    # The lowest outcome, and how far the highest is above it.
    low: float
    span: float


class Block(NamedTuple):
    """A slot's or a pile's features. Those of a board have its shape, and then its channels."""

    name: str
    first: int
    shape: tuple[int, ...]


class Layout:
    def __init__(self, program: Program, players: int, actions: int, scale: Scale) -> None:
        self._program, self._players, self.size = program, players, 0
        self.blocks: list[Block] = []
        # Whether every feature lies from 0 to 1.
        self.is_bounded = True
        table = [reader for own in program.declarations for reader in self._declared(own)]
        header, hides = self._take(4 * players + 4), program.hides
        pauses = self._take(0 if hides else len(program.pauses))
        first_action = self._take(actions)
        variables, starts = self._variables()
        events, public, private = (
            sum(len(topic.options) for topic in program.topics if counts(topic)) * hides
            for counts in (lambda _: True, lambda own: own.public, lambda own: own.private)
        )
        recalled = RECENT * (events + players + 1) + 2 * ((players + 1) * public + private)
        recall = self._take(recalled * hides)
        self.features = Features(
            self.size,
            np.array(table, np.int64)
            .reshape(-1, players, len(Reader._fields))
            .swapaxes(0, 1)
            .copy(),
            np.array(variables, np.int64).reshape(-1, len(Reader._fields)),
            np.array(starts),
            *(header, pauses, first_action, recall, events, private),
            *(float(scale.low), float(scale.span)),
        )

    def _take(self, features: int) -> int:
        self.size += features
        return self.size - features

    def _reader(
        self, column: int, values: Sequence[Any] | None, is_fraction: bool = False
    ) -> Reader:
        if values is None:
            self.is_bounded = False
            encoding, width = (FRACTION, 1) if is_fraction else (COUNT, 1 + _FIRST_COUNTS)
            return Reader(column, self._take(width), encoding, 0)
        size, seats = len(values), list(range(self._players))
        whole = [v for v in values[: 2 * self._players + 8] if type(v) is int]
        if len(seats) > 1 and whole == seats and size <= 2 * self._players + 8:
            first = list(values).index(0)
            if list(values[first : first + len(seats)]) == seats:
                return Reader(column, self._take(size), SEAT, size, first)
        if size <= 2:
            return Reader(column, self._take(size - 1), FLAG, size)
        if not (isinstance(values, range) or _are_rising_numbers(values)):
            return Reader(column, self._take(size), THING, size)
        bits = (size - 1).bit_length() * (size - 1 > _THERMOMETER)
        return Reader(column, self._take(1 + min(size - 1, _THERMOMETER) + bits), NUMBER, size)

    def _declared(self, own: Declaration) -> Iterator[list[Reader]]:
        """For each feature's place, what every observer reads there."""
        seats = self._players if own.per_player else 1
        width, first, hides = own.width // seats, self.size, self._program.hides
        for seat, at in product(range(seats), range(width)):
            seen = not hides or own.audience(seat) & 1 or (own.is_pile and at == 0)
            if seen:
                reader = self._reader(0, self._values(own, at))
                columns = (
                    own.offset + (observer + seat) % seats * width + at
                    for observer in range(self._players)
                )
                yield [reader._replace(column=column) for column in columns]
        cells = (seats if not hides or own.seen_by == "all" else 1,) * own.per_player + (
            own.shape or ()
        )
        shape = () if own.is_pile else (*cells, (self.size - first) // prod(cells))
        self.blocks.append(Block(own.name, first, shape or (self.size - first,)))

    def _values(self, own: Declaration, at: int) -> Sequence[Any] | None:
        if not own.is_pile:
            return own.values.listed
        most = self._program.most_cards[own]
        highest = most[at - 1] if at else sum(most)
        # From 1, so that a count is not taken for a seat.
        return None if highest >= MOST_MINTED else range(1, highest + 2)

    def _variables(self) -> tuple[list[Reader], list[int]]:
        readers, starts, known = list[Reader](), [0], dict[int, list[Reader]]()
        for pause in self._program.pauses:
            for variable in () if self._program.hides else pause.variables:
                if variable.number not in known:
                    known[variable.number] = list(self._local(variable.columns))
                readers += [
                    own._replace(
                        column=own.column + variable.offset, guard=own.guard + variable.offset
                    )
                    for own in known[variable.number]
                ]
            starts.append(len(readers))
        return readers, starts

    def _local(self, columns: Sequence[Column]) -> Iterator[Reader]:
        for at, column in enumerate(columns):
            if column.values is None or len(column.values):
                following = columns[at + 1].values if at + 1 < len(columns) else None
                reader = self._reader(at, column.values, is_fraction=following == ())
                yield (
                    reader._replace(guard=at - column.length, place=column.place)
                    if column.length
                    else reader
                )


def _are_rising_numbers(values: Sequence[Any]) -> bool:
    return all(as_number(own) is not None for own in values) and list(values) == sorted(values)


@inline
def _read(readers: Ints, row: Row, observer: int, players: int, seen: Any) -> None:
    for at in range(len(readers)):
        if readers[at, 6] >= 0 and row[readers[at, 5]] <= readers[at, 6]:
            continue
        column, feature, encoding, size = (
            readers[at, 0],
            readers[at, 1],
            readers[at, 2],
            readers[at, 3],
        )
        value = row[np.uint64(column)]
        if encoding == THING:
            seen[np.uint64(feature + value)] = 1
        elif encoding == SEAT:
            seat = value - readers[at, 4]
            seen[
                feature + value + (0 <= seat < players) * (_after(seat, observer, players) - seat)
            ] = 1
        elif encoding == FRACTION:
            seen[feature] = min(max(number_at(row, column), -1e6), 1e6)
        elif encoding == FLAG:
            if size > 1:
                seen[np.uint64(feature)] = value
        else:
            _read_number(value, size, feature, seen)


@inline
def _read_number(value: int, size: int, feature: int, seen: Any) -> None:
    """No branch depends on the value, as the CPU would often guess it wrong."""
    highest = size - 1 if size else _FIRST_COUNTS
    seen[np.uint64(feature)] = value / highest
    steps = value
    if highest > _THERMOMETER:
        steps, bit = (value * _THERMOMETER + highest - 1) // highest, 0
        while highest >> bit:
            seen[np.uint64(feature + 1 + _THERMOMETER + bit)] = value >> bit & 1
            bit += 1
    # Unsigned, or Numba would check each index for a count from the end.
    for step in range(min(highest, _THERMOMETER)):
        seen[np.uint64(feature + 1 + step)] = step < steps


@inline
def _after(seat: int, observer: int, players: int) -> int:
    """How many seats after the observer's."""
    return seat - observer + players * (seat < observer)


@inline
def _read_header(machine: Machine, features: Features, row: Row, observer: int, seen: Any) -> None:
    players, first, mover, is_open = (
        machine.players,
        features.header,
        row[MOVER],
        not machine.recall,
    )
    seen[first + observer] = 1
    if mover == observer or (is_open and mover >= 0):
        seen[first + players + _after(mover, observer, players)] = 1
        mark_actions(machine, row, seen, features.actions)
    if row[TURN]:
        seen[first + 2 * players + _after((row[TURN] - 1) // 2, observer, players)] = 1
    seen[first + 4 * players] = mover == OVER
    if is_open:
        seen[features.pauses + row[SITE]] = 1
        seen[first + 4 * players + 1] = row[TURN_BEGINS]
        seen[first + 4 * players + 2] = row[TURN] > 0 and row[TURN] % 2 == 0
        if machine.counter:
            seen[first + 4 * players + 3] = min(row[machine.counter] / machine.max_moves, 1)
        for player in range(players * (mover == OVER)):
            share = (outcome(machine, row, player) - features.low) / features.span
            seen[first + 3 * players + _after(player, observer, players)] = share


@inline
def _read_tallies(row: Row, column: int, count: int, clock: int, feature: int, seen: Any) -> None:
    for event in range(count):
        tally = row[column + event]
        if tally:
            seen[feature + 2 * event] = 1 - 0.5 ** (tally >> TIME_BITS)
            seen[feature + 2 * event + 1] = _FADING ** ((clock - tally) % (1 << TIME_BITS))


@kernel
def _read_recall(machine: Machine, features: Features, row: Row, observer: int, seen: Any) -> None:
    players, own, feature = machine.players, machine.own_recall[observer], features.recall
    for column in range(own + LATEST, own + PRIVATE):
        if row[column]:
            event, actor = divmod(row[column] - 1, players + 1)
            seen[feature + event] = 1
            seen[
                feature + features.events + (actor and 1 + _after(actor - 1, observer, players))
            ] = 1
        feature += features.events + players + 1
    clock, public = row[machine.recall], machine.public_events
    for actor in range(players + 1):
        first = feature + 2 * public * (actor and 1 + _after(actor - 1, observer, players))
        _read_tallies(row, machine.recall + 1 + actor * public, public, clock, first, seen)
    feature += 2 * public * (players + 1)
    _read_tallies(row, own + PRIVATE, features.private_events, clock, feature, seen)


@kernel
def observe_row(machine: Machine, features: Features, row: Row, observer: int, seen: Any) -> None:
    """`seen` must be all 0."""
    _read(features.table[observer], row, observer, machine.players, seen)
    _read_header(machine, features, row, observer, seen)
    if machine.recall:
        _read_recall(machine, features, row, observer, seen)
    else:
        variables = features.variables[features.starts[row[SITE]] : features.starts[row[SITE] + 1]]
        _read(variables, row, observer, machine.players, seen)


@kernel
def fill_observations(
    machine: Machine, features: Features, rows: Rows, observers: Ints, seen: Observations
) -> None:
    for at in range(len(rows)):
        observe_row(machine, features, rows[at], observers[at], seen[at])

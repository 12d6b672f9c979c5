"""Kernels that play any compiled rules. They call the game's `step` by its address, so they are
themselves compiled only once, and so can a solver's or a search's kernels be that call these."""

from typing import Any, NamedTuple

import numba
import numpy as np
from llvmlite import ir
from numba.cpython.unsafe.numbers import trailing_zeros
from numba.extending import intrinsic
from numpy.typing import NDArray

from ludometer.envs.engines.compiled import compiler
from ludometer.game import CHANCE, OVER
from ludometer.rules.compiler.code import BITS, EVENT_COUNT, EVENT_WIDTH, EVENTS, LARGEST
from ludometer.rules.declarations import MOVER, SITE
from ludometer.support.arrays import Bools, Floats, Ints

Row = NDArray[np.int32]
Rows = NDArray[np.int32]

# Faults that are not the program's own.
ILLEGAL, ENDLESS_CHANCE = -1, -2
LONGEST_CHANCE = 100_000

# What a player recalls, where something is hidden: a digest of all that it has seen, one of the
# table as it last saw it, its latest events, and then a tally of each private event.
DIGEST, VIEW, LATEST, RECENT = 0, 2, 4, 6
PRIVATE = LATEST + RECENT
# A tally is how often an event has happened, above when it last did, in public events.
TIME_BITS, MOST_TALLIED = 16, 255

kernel = compiler("ludometer.rules", "ludometer.rules.compiler.code", _nrt=False)
inline = compiler("ludometer.rules", "ludometer.rules.compiler.code", _nrt=False, forceinline=True)


class Machine(NamedTuple):
    """One game, as kernels need it."""

    address: int
    players: int
    menu: int
    # The column that counts the players' moves, or 0 if there is no `max_moves` to count them for.
    counter: int
    max_moves: int
    # For each pause at a choice, its first action and its number of options.
    choices: Ints
    # For each topic: the number of its first event among all, the public ones and the private ones.
    topics: Ints
    # Where the public clock and tallies begin, or 0 if nothing is hidden, and how many events they
    # have. Then where each player's own recall begins, and the columns that it sees.
    recall: int
    public_events: int
    own_recall: Ints
    visible: Ints


@intrinsic  # type: ignore[untyped-decorator]
def _call_step(context: Any, address: Any, row: Any, move: Any, scratch: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, given: Any) -> Any:
        data = [
            context.make_array(signature.args[at])(context, builder, given[at]).data
            for at in (1, 3)
        ]
        word = ir.IntType(64)
        step = ir.FunctionType(word, [data[0].type, word, data[1].type]).as_pointer()
        return builder.call(builder.inttoptr(given[0], step), [data[0], given[2], data[1]])

    return numba.int64(numba.int64, row, numba.int64, scratch), generate


@inline
def is_offered(machine: Machine, row: Row, option: int) -> bool:
    return bool(row[machine.menu + option // BITS] >> option % BITS & 1)


@inline
def move_range(machine: Machine, row: Row) -> tuple[int, int]:
    """The first number that a move here may have, and the one after the last."""
    if row[MOVER] == CHANCE:
        return 0, int(row[machine.menu + 1])
    first = machine.choices[row[SITE], 0]
    return first, first + machine.choices[row[SITE], 1]


@inline
def mark_actions(machine: Machine, row: Row, marks: Any, offset: int) -> None:
    """Set `marks[offset + action]` for each legal action. Most options are not on offer."""
    first, end = move_range(machine, row)
    for word in range((end - first + BITS - 1) // BITS):
        bits = np.int64(np.uint32(row[machine.menu + word]))
        while bits:
            marks[np.uint64(offset + first + word * BITS + trailing_zeros(bits))] = 1
            bits &= bits - 1


@inline
def weight(machine: Machine, row: Row, move: int) -> float:
    """Of a move within `move_range`: its probability, or 1 for a legal action. Else 0."""
    if row[MOVER] != CHANCE:
        return 1.0 * is_offered(machine, row, move - machine.choices[row[SITE], 0])
    pile = row[machine.menu]
    return float(row[pile + 1 + move] / row[pile] if pile else 1 / row[machine.menu + 1])


@inline
def chance_move(machine: Machine, row: Row, uniform: float) -> int:
    pile = row[machine.menu]
    if not pile:
        return int(uniform * row[machine.menu + 1])
    left, move = int(uniform * row[pile]) - row[pile + 1], 0
    while left >= 0:
        move += 1
        left -= row[pile + 1 + move]
    return move


@inline
def random_move(machine: Machine, row: Row, uniform: float) -> int:
    """A chance move, or one of the legal actions."""
    if row[MOVER] == CHANCE:
        return chance_move(machine, row, uniform)
    first, end = move_range(machine, row)
    count = 0
    for option in range(end - first):
        count += is_offered(machine, row, option)
    left, option = int(uniform * count), -1
    while left >= 0:
        option += 1
        left -= is_offered(machine, row, option)
    return first + option


@kernel
def advance(machine: Machine, row: Row, move: int, scratch: Ints) -> int:
    """Make a move that is known to be possible. Returns 0, or a fault."""
    option = move if row[MOVER] == CHANCE else move - machine.choices[row[SITE], 0]
    if machine.counter and row[SITE] and row[MOVER] >= 0:
        row[machine.counter] += 1
    fault: int = _call_step(machine.address, row, option, scratch)
    if machine.recall and not fault:
        _remember(machine, row, scratch)
    return fault


@inline
def settle_row(machine: Machine, row: Row, rng: np.random.Generator, scratch: Ints) -> int:
    for _ in range(LONGEST_CHANCE):
        if row[MOVER] != CHANCE:
            return 0
        fault = advance(machine, row, chance_move(machine, row, rng.random()), scratch)
        if fault:
            return fault
    return ENDLESS_CHANCE


@inline
def number_at(row: Row, column: int) -> float:
    """The word that takes this column and the next."""
    word = np.int64(row[column + 1]) << 32 | np.int64(row[column]) & 0xFFFFFFFF
    return float(word) if -LARGEST <= word < LARGEST else float(np.int64(word).view(np.float64))


@inline
def outcome(machine: Machine, row: Row, player: int) -> float:
    """In the game's own units, once it is over."""
    return number_at(row, machine.menu + 2 * player)


@inline
def mixed(digest: Any, number: Any) -> Any:
    """A step of a 64-bit hash, after SplitMix."""
    digest = (np.uint64(digest) + np.uint64(number) + np.uint64(1)) * np.uint64(0x9E3779B97F4A7C15)
    digest = (digest ^ digest >> np.uint64(29)) * np.uint64(0xBF58476D1CE4E5B9)
    return digest ^ digest >> np.uint64(32)


@inline
def wide(row: Row, column: int) -> Any:
    return np.uint64(np.uint32(row[column])) | np.uint64(np.uint32(row[column + 1])) << np.uint64(
        32
    )


@inline
def _set_wide(row: Row, column: int, number: Any) -> None:
    row[column], row[column + 1] = np.int32(number), np.int32(number >> np.uint64(32))


@inline
def _tally(row: Row, column: int, clock: int) -> None:
    row[column] = min((row[column] >> TIME_BITS) + 1, MOST_TALLIED) << TIME_BITS | clock


@kernel
def _remember(machine: Machine, row: Row, scratch: Ints) -> None:
    """Add the events of the last step to the recall of those who saw them."""
    players, clock = machine.players, machine.recall
    for first in range(EVENTS, EVENTS + EVENT_WIDTH * scratch[EVENT_COUNT], EVENT_WIDTH):
        topic, option, actor, audience = (
            scratch[first],
            scratch[first + 1],
            scratch[first + 2],
            scratch[first + 3],
        )
        is_public = audience == (1 << players) - 1
        if is_public:
            row[clock] = (row[clock] + 1) % (1 << TIME_BITS)
            event = machine.topics[topic, 1] + option
            _tally(row, clock + 1 + (actor + 1) * machine.public_events + event, row[clock])
        token = 1 + (machine.topics[topic, 0] + option) * (players + 1) + actor + 1
        for player in range(players):
            if audience >> player & 1:
                own = machine.own_recall[player]
                _set_wide(row, own + DIGEST, mixed(wide(row, own + DIGEST), 2 * token + is_public))
                for column in range(own + PRIVATE - 1, own + LATEST, -1):
                    row[column] = row[column - 1]
                row[own + LATEST] = token
                if not is_public:
                    _tally(row, own + PRIVATE + machine.topics[topic, 2] + option, row[clock])
    for player in range(players):
        _look(machine, row, player)


@inline
def _look(machine: Machine, row: Row, player: int) -> None:
    """A step that changes nothing for a player must leave no mark, or it could count the steps."""
    own, view = machine.own_recall[player], np.uint64(0)
    for column in machine.visible[player]:
        view = mixed(view, row[column])
    if row[MOVER] == player:
        first, end = move_range(machine, row)
        view = mixed(view, first)
        for column in range(machine.menu, machine.menu + (end - first + BITS - 1) // BITS):
            view = mixed(view, row[column])
    if view != wide(row, own + VIEW):
        _set_wide(row, own + VIEW, view)
        _set_wide(row, own + DIGEST, mixed(wide(row, own + DIGEST), view))


# Over arrays of rows. Those that play return the row that has a fault, and the fault or 0.


@kernel
def begin(machine: Machine, row: Row, scratch: Ints) -> int:
    return advance(machine, row, 0, scratch)


@kernel
def step_rows(machine: Machine, rows: Rows, moves: Ints, scratch: Ints) -> tuple[int, int]:
    for at in range(len(rows)):
        row, move = rows[at], moves[at]
        first, end = move_range(machine, row)
        if not (first <= move < end and weight(machine, row, move)):
            return at, ILLEGAL
        fault = advance(machine, row, move, scratch)
        if fault:
            return at, fault
    return 0, 0


@kernel
def settle_rows(
    machine: Machine, rows: Rows, rng: np.random.Generator, scratch: Ints
) -> tuple[int, int]:
    for at in range(len(rows)):
        fault = settle_row(machine, rows[at], rng, scratch)
        if fault:
            return at, fault
    return 0, 0


@kernel
def step_at_random(
    machine: Machine, rows: Rows, rng: np.random.Generator, scratch: Ints
) -> tuple[int, int]:
    for at in range(len(rows)):
        fault = advance(machine, rows[at], random_move(machine, rows[at], rng.random()), scratch)
        if fault:
            return at, fault
    return 0, 0


@kernel
def fill_masks(machine: Machine, rows: Rows, masks: Bools) -> None:
    for at in range(len(rows)):
        if rows[at, MOVER] >= 0:
            mark_actions(machine, rows[at], masks[at], 0)


@kernel
def fill_outcomes(machine: Machine, rows: Rows, low: float, span: float, shares: Floats) -> None:
    for at in range(len(rows)):
        for player in range(machine.players * (rows[at, MOVER] == OVER)):
            shares[at, player] = (outcome(machine, rows[at], player) - low) / span


@kernel
def fill_moves(machine: Machine, rows: Rows, origins: Ints, moves: Ints, weights: Floats) -> int:
    """Every possible move of each row, as far as there is room. Returns how many there are."""
    count = 0
    for at in range(len(rows)):
        first, end = move_range(machine, rows[at])
        for move in range(first, end):
            own = weight(machine, rows[at], move)
            if own:
                if count < len(moves):
                    origins[count], moves[count], weights[count] = at, move, own
                count += 1
    return count


@kernel
def hunt(
    machine: Machine,
    start: Row,
    row: Row,
    route: Ints,
    steps: int,
    rng: np.random.Generator,
    scratch: Ints,
) -> tuple[int, int, int]:
    """Play random games until a fault. Returns it or 0, its route's length, and the steps left."""
    length = len(route)
    for left in range(steps, 0, -1):
        if length == len(route) or row[MOVER] == OVER:
            length = 0
            for column in range(len(row)):
                row[column] = start[column]
            if row[MOVER] == OVER:
                break
        route[length] = random_move(machine, row, rng.random())
        length += 1
        fault = advance(machine, row, route[length - 1], scratch)
        if fault:
            return fault, length, left - 1
    return 0, 0, 0

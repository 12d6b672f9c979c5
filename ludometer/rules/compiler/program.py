"""A game's rules as machine code, with all that is known of its rows, moves and events."""

import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from types import FunctionType
from typing import NamedTuple, cast

from ludometer.rules.compiler import frames
from ludometer.rules.compiler.code import (
    BITS,
    EVENT_COUNT,
    HEAP,
    TOP,
    Register,
    live_registers,
    llvm_text,
)
from ludometer.rules.compiler.flow import Const, Line, Memory, Word
from ludometer.rules.compiler.frames import Column
from ludometer.rules.compiler.pauses import Topic
from ludometer.rules.compiler.piles import most_of_each
from ludometer.rules.compiler.sources import definition_of, file_of, quoted
from ludometer.rules.compiler.syntax import Walk
from ludometer.rules.compiler.types import RefusalError
from ludometer.rules.declarations import (
    MOST_COLUMNS,
    SITE,
    TURN_BEGINS,
    Declaration,
    Rules,
    first_row,
    lay_out,
)
from ludometer.support.errors import InputError

_MOST_WALKS = 200
# Room for a list of lists of unknown lengths. One level more would swamp the network's input.
_WIDEST_VARIABLE = 10_000
# Each inlined call is some tens of the compiler's own.
_DEEPEST_CALLS = 20_000
_UNEXPECTED = (
    "this could not be compiled. If it works as plain Python, write it in simpler steps, and "
    "please report this ({})."
)


class Variable(NamedTuple):
    """A local variable at one pause. Other pauses that keep it know it by the same `number`."""

    number: int
    offset: int
    columns: Sequence[Column]


class Pause(NamedTuple):
    """Its `topic` is -1 where the game is over."""

    line: Line
    topic: int
    # The most that it can have.
    moves: int
    variables: Sequence[Variable]


@dataclass(frozen=True)
class Program:
    """A row is the header, the slots and piles, the `menu` of moves, and the local variables."""

    text: str
    declarations: Sequence[Declaration]
    # How many of each kind each pile can ever have.
    most_cards: dict[Declaration, Sequence[int]]
    first_row: Sequence[int]
    menu: int
    variables: int
    width: int
    # By the number in a row's `SITE`. The first is the start, where play never waits.
    pauses: Sequence[Pause]
    topics: Sequence[Topic]
    # By the number that `step` returns, less one.
    faults: Sequence[tuple[Line, str]]
    has_turns: bool

    @property
    def hides(self) -> bool:
        """Only chance and choices make secrets. If all see every one, all can tell the state."""
        return any(topic.private and topic.verb != "is shown" for topic in self.topics)


def compile_rules(rules: Rules) -> Program:
    """Raises an `InputError` that names the line, for Python that is not accepted."""
    if type(rules).play is Rules.play:
        raise InputError(f"{type(rules).__name__} needs a method play(self), which plays the game.")
    memory = Memory(lay_out(rules))
    for declaration in memory.declarations:  # so that options come in the order of their kinds
        memory.constants.type_of_any(declaration.values.listed)
    with _deep_calls():
        for _ in range(_MOST_WALKS):
            memory.types.changed, walk = False, Walk(memory, rules)
            try:
                _walk(walk)
                if not memory.types.changed:
                    return _assemble(walk)
            except RefusalError as error:
                raise InputError(*quoted(walk.line, str(error))) from None
            except InputError:
                raise
            except Exception as error:
                message = _UNEXPECTED.format(f"{type(error).__name__}: {error}")
                raise InputError(*quoted(walk.line, message)) from error
    raise InputError(
        f"a local variable of {type(rules).__name__} can hold ever more different things, as text "
        "that is added to in a loop can. Keep a list of the parts, or use a slot."
    )


@contextmanager
def _deep_calls() -> Iterator[None]:
    usual = sys.getrecursionlimit()
    sys.setrecursionlimit(max(usual, _DEEPEST_CALLS))
    try:
        yield
    finally:
        sys.setrecursionlimit(usual)


def _walk(walk: Walk) -> None:
    """The first block is left for the jump to wherever play has paused."""
    own = cast(FunctionType, type(walk.rules).play)
    walk.line, walk.block = Line(file_of(own), own.__code__.co_firstlineno), walk.new_block()

    def play() -> None:
        walk.call(walk.rules.play)
        walk.line = Line(file_of(own), definition_of(own).end_lineno or 0)
        walk.fail("play() ends without returning an outcome for each player")

    walk.follow([walk.leave()], play)


def _assemble(walk: Walk) -> Program:
    sites, topics, menu = walk.pauses.sites, walk.pauses.topics(), walk.pauses.menu
    bits = max((len(topic.options) for topic in topics if topic.verb == "chooses"), default=0)
    first = menu + max(2 * walk.pauses.players, -(-bits // BITS))
    live, pauses, kept = live_registers(walk.blocks), [Pause(walk.line, -1, 0, ())], []
    for site in sites:
        mask = live[site.resumes] if site.resumes else 0
        kept.append([walk.registers[n] for n in range(mask.bit_length()) if mask >> n & 1])
        walk.line = site.line
        variables = _variables(walk, kept[-1], first, site.names)
        pauses.append(Pause(site.line, site.topic, site.moves, variables))
    ends = [own.offset + len(own.columns) for pause in pauses for own in pause.variables]
    width = max(ends, default=first)

    entry, entries = walk.blocks[0], [walk.blocks[1]]
    for number, (site, registers) in enumerate(zip(sites, kept, strict=True), 1):
        walk.line, walk.variables = site.line, {}
        walk.block, site.pauses.successors = site.pauses, ()
        own = list(zip(registers, pauses[number].variables, strict=True))
        walk.do("store", SITE, number)
        for register, variable in own:
            frames.save(walk, Word(register, register.type), register.type, Const(variable.offset))
        entries.append(walk.new_block())
        walk.block = entries[-1]
        for register, variable in own:
            walk.assign(register, frames.restore(walk, register.type, Const(variable.offset)))
        walk.do("clear", menu, width - menu)
        walk.do("store", TURN_BEGINS, 0)
        walk.block.successors = (site.resumes,) if site.resumes else ()
    walk.block = entry
    walk.do("poke", TOP, HEAP)
    walk.do("poke", EVENT_COUNT, 0)
    entry.selector, entry.successors = walk.operand(walk.emit("load", SITE)), entries

    declarations = walk.memory.declarations
    return Program(
        llvm_text(walk.blocks, list(walk.tables), len(walk.faults)),
        declarations,
        {own: most_of_each(walk, own) for own in declarations if own.is_pile},
        first_row(declarations),
        menu,
        first,
        width,
        pauses,
        topics,
        list(walk.faults),
        walk.pauses.has_turns,
    )


def _variables(
    walk: Walk, registers: Sequence[Register], offset: int, names: dict[Register, str]
) -> list[Variable]:
    variables = []
    for register in registers:
        variables.append(Variable(register.number, offset, frames.columns(walk, register.type)))
        offset += (width := len(variables[-1].columns))
        if width > _WIDEST_VARIABLE or offset > MOST_COLUMNS:
            raise RefusalError(
                f"{names.get(register, 'a local list')} is read again after this line, so every "
                f"position would need room for all that it could hold: {width:,} numbers. Work it "
                "out afresh after this line, or keep it in a slot or a pile."
            )
    return variables

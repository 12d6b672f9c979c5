"""Values, and how they flow through branches and loops, during one walk of the rules."""

from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Callable, Hashable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from math import inf, prod
from typing import Any, NamedTuple

from ludometer.rules.compiler.code import ENDLESS_LOOP, Block, Instruction, Operand, Register
from ludometer.rules.compiler.constants import Constants
from ludometer.rules.compiler.types import NOTHING, WHOLE, Inference, Type, whole
from ludometer.rules.declarations import Declaration

_LONGEST_UNWATCHED_LOOP = 64
# What a variable holds before it is assigned.
UNBOUND: Any = type("Unbound", (), {"__repr__": lambda _: "unbound"})()


class UnreachableError(Exception):
    """Play cannot get past this point, so the walk goes back to the last branch."""


class Value:
    """What an expression gives, as far as the compiler knows it."""

    __slots__ = ()

    def boxed(self, flow: "Flow") -> "Const | Word":
        """As one word, so that it can be stored, or meet other values in a variable."""
        raise NotImplementedError

    def boxed_type(self, flow: "Flow") -> Type:
        return flow.type_of(self.boxed(flow))


@dataclass(frozen=True, eq=False, slots=True)
class Const(Value):
    """Known while compiling. It may be any Python object."""

    value: Any

    def boxed(self, flow: "Flow") -> "Const":
        return self


@dataclass(frozen=True, eq=False, slots=True)
class Word(Value):
    """Known only in play. A list that was just made has its `maker`, and the loops around that."""

    register: Register
    type: Type
    maker: tuple[Hashable, "Loops"] | None = None

    def boxed(self, flow: "Flow") -> "Word":
        return self


# The loops around a point, outermost first: each one's key, and how often it can go round.
Loops = tuple[tuple[int, float], ...]

NONE, FALSE, TRUE = Const(None), Const(False), Const(True)


class Line(NamedTuple):
    file: str
    number: int


@dataclass(frozen=True, eq=False, slots=True)
class Narrowed:
    """A variable of which a test has told more than its `origin` says."""

    value: Value
    origin: "Entry"


@dataclass(eq=False)
class Path:
    """One way to reach a point, not yet joined to the others."""

    block: Block
    variables: dict[Hashable, "Entry"]
    value: Value = NONE


@dataclass(eq=False)
class Phi:
    """A variable where paths join. Most are never read, so it gets a register only when it is."""

    block: Block
    incoming: list[tuple[Path, "Entry"]]
    # At the top of a loop, the key of its type, and the variable.
    carried: tuple[Hashable, Hashable] | None = None
    arriving: Register | None = None
    value: Value | None = None


Entry = Value | Narrowed | Phi


@dataclass(eq=False)
class Loop:
    """The paths that leave the loop's body, by `break` and by `continue`."""

    breaks: list[Path] = field(default_factory=list)
    continues: list[Path] = field(default_factory=list)


class Memory:
    """What one walk leaves to the next."""

    def __init__(self, declarations: Sequence[Declaration]) -> None:
        self.declarations, self.types, self.constants = declarations, Inference(), Constants()
        self.keys: dict[Hashable, int] = {}
        # The variables that each loop changes, and those that are added to somewhere.
        self.changing: dict[Hashable, dict[Hashable, None]] = {}
        self.counters: set[Hashable] = set()
        # All that each choice, roll, draw or showing can come to, and the kinds that `add` makes.
        self.topics: dict[tuple[str, str], Type] = {}
        # For each choice, where the words of its options were first written.
        self.written: dict[str, dict[int, int]] = {}
        self.minted: set[Hashable] = set()


class Flow(ABC):
    """Emits instructions into the current block. There is none where play cannot reach."""

    def __init__(self, memory: Memory) -> None:
        self.memory, self.types, self.constants = memory, memory.types, memory.constants
        self.blocks: list[Block] = []
        self.registers: list[Register] = []
        self.tables: dict[tuple[int, ...], int] = {}
        self.faults: dict[tuple[Line, str], int] = {}
        self.block: Block = self.new_block()
        self.variables: dict[Hashable, Entry] = {}
        # The designer's line, and the call and the node of syntax that are being walked.
        self.line, self.place = Line("", 0), tuple[int, ...]()
        self.loops: Loops = ()
        self._uses: Counter[Hashable] = Counter()

    @abstractmethod
    def call(self, function: Any, *arguments: Value, **keywords: Value) -> Value:
        """What a function gives, be it a `Value` or one of the library's."""

    def key(self, purpose: str) -> int:
        """A number for something that this node does, which is the same in every walk."""
        self._uses[self.place, purpose] += 1
        keys = self.memory.keys
        return keys.setdefault((self.place, purpose, self._uses[self.place, purpose]), len(keys))

    def new_block(self) -> Block:
        self.blocks.append(Block(len(self.blocks)))
        return self.blocks[-1]

    def new_register(self, type: Type) -> Register:
        self.registers.append(Register(len(self.registers), type))
        return self.registers[-1]

    def operand(self, value: Value | int) -> Operand:
        if isinstance(value, int):
            return value
        word = value.boxed(self)
        return word.register if isinstance(word, Word) else self.constants.word(word.value)

    def type_of(self, value: Value) -> Type:
        if isinstance(value, Const):
            return self.constants.type_of(value.value)
        return value.type if isinstance(value, Word) else value.boxed_type(self)

    def typed(self, register: Register, type: Type) -> Const | Word:
        """A register's value, which is a constant if its type leaves only one."""
        if not type:
            self.fail("play should never get here")
        only = self.constants.only_value(type)
        return Const(only[0]) if only else Word(register, type)

    def emit(self, op: str, *operands: Value | int, type: Type = WHOLE) -> Const | Word:
        given, result = tuple(map(self.operand, operands)), self.new_register(type)
        self.block.instructions.append(Instruction(result, op, given))
        return self.typed(result, type)

    def do(self, op: str, *operands: Value | int) -> None:
        given = tuple(map(self.operand, operands))
        self.block.instructions.append(Instruction(None, op, given))

    def assign(self, register: Register, value: Value | int) -> None:
        given = self.operand(value)
        self.block.instructions.append(Instruction(register, "copy", (given,)))

    def fault(self, message: str) -> int:
        return self.faults.setdefault((self.line, message), len(self.faults) + 1)

    def check(self, condition: Const | Word, message: str) -> None:
        """It is a bug in the rules if the condition is 0."""
        if isinstance(condition, Word):
            self.do("check", condition, self.fault(message))
        elif not condition.value:
            self.fail(message)

    def fail(self, message: str) -> Any:
        self.block.selector = self.fault(message)
        raise UnreachableError

    # Paths

    def leave(self, value: Value = NONE) -> Path:
        return Path(self.block, self.variables, value)

    def jump(self, paths: list[Path], value: Value = NONE) -> Any:
        """End this path here, to be joined with the others later."""
        paths.append(self.leave(value))
        raise UnreachableError

    def fork(self, condition: Const | Word) -> tuple[list[Path], list[Path]]:
        """The paths on which a condition is true, and those on which it is false."""
        if isinstance(condition, Const):
            return ([self.leave()], []) if condition.value else ([], [self.leave()])
        no, yes = (Path(self.new_block(), dict(self.variables)) for _ in range(2))
        self.block.successors, self.block.selector = (no.block, yes.block), condition.register
        return [yes], [no]

    def follow(self, paths: Sequence[Path], walk: Callable[[], Value | None]) -> list[Path]:
        """Join the paths and walk on. Returns the path at the end, unless play cannot get there."""
        try:
            self.join(paths)
            return [self.leave(walk() or NONE)]
        except UnreachableError:
            return []

    def branch(
        self,
        condition: Const | Word,
        then: Callable[[], Value | None],
        otherwise: Callable[[], Value | None] = lambda: None,
    ) -> Value:
        yes, no = self.fork(condition)
        return self.join(self.follow(yes, then) + self.follow(no, otherwise))

    def join(self, paths: Sequence[Path]) -> Value:
        """Carry on from where these paths meet, with the value that they bring."""
        if not paths:
            raise UnreachableError
        if len(paths) == 1:
            self.block, self.variables = paths[0].block, paths[0].variables
            return paths[0].value
        self.block, self.variables = self.new_block(), dict(paths[0].variables)
        for path in paths:
            path.block.successors = (self.block,)
        first, unbound = paths[0].variables, Const(UNBOUND)
        differing = {
            name: None
            for path in paths[1:]
            for name, entry in path.variables.items()
            if first.get(name) is not entry
        }
        differing |= {
            name: None for path in paths[1:] for name in first if name not in path.variables
        }
        for name in differing:
            entries = [path.variables.get(name, unbound) for path in paths]
            phi = Phi(self.block, list(zip(paths, entries, strict=True)))
            self.variables[name] = _common_origin(entries) or phi
        return self.read(Phi(self.block, [(path, path.value) for path in paths]))

    def read(self, entry: Entry) -> Value:
        if isinstance(entry, Value):
            return entry
        if isinstance(entry, Narrowed):
            return entry.value
        if entry.value is None:
            self._realise(entry)
        return entry.value or self.fail("play should never get here")

    def names(self) -> dict[Register, str]:
        """The variable that each register is, for messages. It reads nothing."""
        names = {}
        for key, entry in self.variables.items():
            value = entry if isinstance(entry, Value) else entry.value
            if isinstance(value, Word) and isinstance(key, tuple):
                names[value.register] = str(key[1])
        return names

    def _realise(self, phi: Phi) -> None:
        incoming, later = (
            (phi.incoming[:1], phi.incoming[1:]) if phi.carried else (phi.incoming, [])
        )
        values = [self.read(entry) for _, entry in incoming]
        if phi.value is not None:  # reading those went round a loop, and came back to this
            return
        if not phi.carried and all(self._same(values[0], value) for value in values):
            phi.value = values[0]
            return
        # What arrives is copied once more, or variables that swap would overwrite each other.
        phi.arriving = self.new_register(NOTHING)
        types = [
            self._arrive(phi, path, value)
            for (path, _), value in zip(incoming, values, strict=True)
        ]
        type = self.types.join_all(types)
        result = self.new_register(
            self.types.carried(phi.carried[0], type) if phi.carried else type
        )
        phi.block.instructions.insert(0, Instruction(result, "copy", (phi.arriving,)))
        only = self.constants.only_value(result.type)
        phi.value = Const(only[0]) if only else Word(result, result.type)
        for own in later:
            self._come_round(phi, *own)

    def _same(self, one: Value, other: Value) -> bool:
        return one is other or (
            isinstance(one, Const) and isinstance(other, Const) and one.value is other.value
        )

    def _arrive(self, phi: Phi, path: Path, value: Value) -> Type:
        """Add to the end of a path that has already been joined."""
        assert phi.arriving
        now, (target,) = (self.block, self.variables), path.block.successors
        self.block, self.variables, path.block.successors = path.block, {}, ()
        try:
            self.assign(phi.arriving, word := value.boxed(self))
            return self.type_of(word)
        finally:
            path.block, self.block.successors = self.block, (target,)
            self.block, self.variables = now

    def _come_round(self, phi: Phi, path: Path, entry: Entry) -> None:
        assert phi.carried
        key, name = phi.carried
        self.types.carry(
            key, self._arrive(phi, path, self.read(entry)), name in self.memory.counters
        )

    # Loops

    def trips_since(self, earlier: Loops) -> float:
        """How often play can come here, each time that it has passed a point within these loops."""
        return prod(trips for key, trips in self.loops if key not in dict(earlier))

    @contextmanager
    def looping(self, trips: float = inf) -> Iterator[None]:
        """The block is the loop's body. Play goes on only from the paths that leave it."""
        key, entering, top = self.key("loop"), self.leave(), self.new_block()
        entering.block.successors, changing = (top,), self.memory.changing.setdefault(key, {})
        unbound, line = Const(UNBOUND), self.line
        phis = {
            name: Phi(top, [(entering, entering.variables.get(name, unbound))], ((key, name), name))
            for name in changing
        }
        at_top: dict[Hashable, Entry] = entering.variables | phis
        self.block, self.variables = top, dict(at_top)
        self.loops += ((key, trips),)
        with suppress(UnreachableError):
            yield
            if trips > _LONGEST_UNWATCHED_LOOP:
                self.line = line
                self.do("tick", self.fault(ENDLESS_LOOP))
            self.block.successors, back = (top,), self.leave()
            for name, entry in back.variables.items():
                if name not in phis and not _common_origin([at_top.get(name, unbound), entry]):
                    changing[name], self.types.changed = None, True
            for name, phi in phis.items():
                phi.incoming.append((back, back.variables.get(name, unbound)))
            for phi in [phi for phi in phis.values() if phi.arriving]:
                self._come_round(phi, *phi.incoming[-1])
        self.loops = self.loops[:-1]

    def count(
        self,
        start: Value,
        stop: Callable[[], Value],
        body: Callable[[Const | Word], object],
        step: int = 1,
    ) -> None:
        """`for number in range(start, stop(), step)`, with the end looked up each time round."""
        first, last = self.type_of(start), self.type_of(stop())
        low, high = (first.low, last.high - 1) if step > 0 else (last.low + 1, first.high)
        if low > high:
            return
        self.assign(following := self.new_register(WHOLE), start)
        done: list[Path] = []
        with self.looping(inf if high - low == inf else (high - low) // abs(step) + 1):
            ends = (Word(following, WHOLE), stop())[:: 1 if step > 0 else -1]
            more, done = self.fork(self.emit("slt", *ends, type=whole(0, 1)))
            self.join(more)
            body(number := self.emit("copy", Word(following, WHOLE), type=whole(low, high)))
            self.assign(following, self.emit("add", number, step))
        self.join(done)


def _common_origin(entries: Sequence[Entry]) -> Entry | None:
    """The most that is known of a variable on all paths, if none of them has assigned it."""
    lines = []
    for entry in entries:
        lines.append([entry])
        while isinstance(entry, Narrowed):
            lines[-1].append(entry := entry.origin)
    return next((own for own in lines[0] if all(own in line for line in lines)), None)

"""Instructions on 64-bit words, which of their registers are live, and their text for LLVM.

Every value is one word. A whole number is itself, and a fraction has the bits of its double. The
patterns that no double needs stand for constants, and for lists and tuples on the heap.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from ludometer.rules.compiler.types import Type
from ludometer.rules.declarations import MOST_COLUMNS

# A row's menu has a bit for each option, with this many in a column.
BITS = 32
LARGEST = 2**50
TAG_SHIFT = 48
OBJECT, LIST, TUPLE = (tag << TAG_SHIFT for tag in (0x7FF9, 0x7FFA, 0x7FFB))

# The scratch array: the heap's top, this step's events with their count, the lists that have been
# restored by their columns, and then the heap.
TOP, EVENT_COUNT, EVENTS = 0, 1, 2
EVENT_WIDTH, MOST_EVENTS = 4, 512
RESTORED = EVENTS + EVENT_WIDTH * MOST_EVENTS
HEAP, SCRATCH_SIZE = RESTORED + MOST_COLUMNS, 2**21
# A list or a tuple begins with these.
LENGTH, ROOM, DATA, FIRST_ITEM = range(4)
# How often loops may go round between two pauses.
FUEL = 10**7
ENDLESS_LOOP = "this loop never reaches a choice, a roll or a draw"
ENDLESS_LIST = "lists grow without end here, before any choice, roll or draw"


@dataclass(eq=False, slots=True)
class Register:
    number: int
    type: Type


Operand = Register | int


class Instruction(NamedTuple):
    result: Register | None
    op: str
    operands: tuple[Operand, ...]


@dataclass(eq=False, slots=True)
class Block:
    """With one successor it jumps, and with several `selector` picks. With none it returns."""

    number: int
    instructions: list[Instruction] = field(default_factory=list)
    successors: Sequence["Block"] = ()
    selector: Operand = 0


def _unless_ok(fault: int) -> str:
    return f"br i1 {{t}}ok, label {{t}}on, label %fault{{{fault}}}\n{{l}}on:\n"


# In these, {r} is the result, {t} begins the names of temporaries, and {0}, {1} are operands.
_IN_ROW = "{t}at = getelementptr inbounds i32, ptr %row, i64 {0}\n"
_IN_SCRATCH = "{t}at = getelementptr inbounds i64, ptr %scratch, i64 {0}\n"
_IN_TABLE = "{t}at = getelementptr inbounds i64, ptr @table{0}, i64 {1}\n"
_DOUBLE = "{t}a = call double @double(i64 {0})\n"
_DOUBLES = _DOUBLE + "{t}b = call double @double(i64 {1})\n"
_AS_FLAG, _AS_WORD = "\n{r} = zext i1 {t}is to i64", "\n{r} = call i64 @word(double {t}c)"
_COPY = "{r} = add i64 {0}, 0"
_FAMILIES = {
    "{r} = OP i64 {0}, {1}": "add sub mul sdiv srem and or xor shl ashr",
    "{t}is = icmp OP i64 {0}, {1}" + _AS_FLAG: "eq ne slt sle ult",
    _DOUBLES + "{t}is = fcmp OP double {t}a, {t}b" + _AS_FLAG: "olt ole",
    _DOUBLES + "{t}c = OP double {t}a, {t}b" + _AS_WORD: "fadd fsub fmul fdiv frem",
    _DOUBLE + "{t}c = call double @llvm.OP.f64(double {t}a)" + _AS_WORD: "floor rint sqrt",
}
# These have a result, and are dropped if nothing reads it.
_PURE = {
    **{op: text.replace("OP", op) for text, ops in _FAMILIES.items() for op in ops.split()},
    "copy": _COPY,
    "move": "{r} = add i64 %move, 0",
    "select": "{t}is = icmp ne i64 {0}, 0\n{r} = select i1 {t}is, i64 {1}, i64 {2}",
    "load": _IN_ROW + "{t}n = load i32, ptr {t}at\n{r} = sext i32 {t}n to i64",
    "peek": _IN_SCRATCH + "{r} = load i64, ptr {t}at",
    "table": _IN_TABLE + "{r} = load i64, ptr {t}at",
    # A number that nothing reads may overflow, or a mere count would keep equal positions apart.
    "fit": "{t}ok = call i1 @is_whole(i64 {0})\n" + _unless_ok(1) + _COPY,
    "allocate": "{r} = call i64 @allocate(ptr %scratch, i64 {0})\n"
    "{t}ok = icmp ne i64 {r}, 0\n" + _unless_ok(1),
}
_EFFECTS = {
    "check": "{t}ok = icmp ne i64 {0}, 0\n" + _unless_ok(1),
    "store": _IN_ROW + "{t}n = trunc i64 {1} to i32\nstore i32 {t}n, ptr {t}at",
    "poke": _IN_SCRATCH + "store i64 {1}, ptr {t}at",
    "clear": _IN_ROW + "{t}n = mul i64 {1}, 4\n"
    "call void @llvm.memset.p0.i64(ptr {t}at, i8 0, i64 {t}n, i1 0)",
    "push": "{t}ok = call i1 @push(ptr %scratch, i64 {0}, i64 {1})\n" + _unless_ok(2),
    # It does nothing, but its operand is live until here.
    "keep": "",
    "tick": "{t}had = load i64, ptr %fuel\n{t}left = sub i64 {t}had, 1\n"
    "store i64 {t}left, ptr %fuel\n{t}ok = icmp ne i64 {t}left, 0\n" + _unless_ok(0),
}
_TEMPLATES = _PURE | _EFFECTS

_RUNTIME = f"""
declare double @llvm.floor.f64(double)
declare double @llvm.rint.f64(double)
declare double @llvm.sqrt.f64(double)
declare double @llvm.fabs.f64(double)
declare void @llvm.memset.p0.i64(ptr, i8, i64, i1)
declare void @llvm.memcpy.p0.p0.i64(ptr, ptr, i64, i1)

define internal i1 @is_whole(i64 %word) alwaysinline {{
  %raised = add i64 %word, {LARGEST}
  %is = icmp ult i64 %raised, {2 * LARGEST}
  ret i1 %is
}}

define internal double @double(i64 %word) alwaysinline {{
  %whole = call i1 @is_whole(i64 %word)
  %converted = sitofp i64 %word to double
  %bits = bitcast i64 %word to double
  %double = select i1 %whole, double %converted, double %bits
  ret double %double
}}

; 2.0 becomes 2, so that equal numbers are equal words. So do the tiniest doubles, as 0.
define internal i64 @word(double %double) {{
  %size = call double @llvm.fabs.f64(double %double)
  %rounded = call double @llvm.rint.f64(double %double)
  %error = fsub double %double, %rounded
  %off = call double @llvm.fabs.f64(double %error)
  %integral = fcmp olt double %off, 0x0010000000000000
  %small = fcmp olt double %size, {float(LARGEST):.1f}
  %whole = and i1 %integral, %small
  %converted = fptosi double %rounded to i64
  %bits = bitcast double %double to i64
  %word = select i1 %whole, i64 %converted, i64 %bits
  ret i64 %word
}}

; The place of some new words on the heap, or 0 if it is full.
define internal i64 @allocate(ptr %scratch, i64 %words) alwaysinline {{
  %place = load i64, ptr %scratch
  %top = add i64 %place, %words
  store i64 %top, ptr %scratch
  %fits = icmp ule i64 %top, {SCRATCH_SIZE}
  %answer = select i1 %fits, i64 %place, i64 0
  ret i64 %answer
}}

define internal i1 @grow(ptr %scratch, ptr %list, i64 %length) noinline cold {{
  %twice = shl i64 %length, 1
  %room = add i64 %twice, 4
  %place = call i64 @allocate(ptr %scratch, i64 %room)
  %fits = icmp ne i64 %place, 0
  br i1 %fits, label %move, label %done
move:
  %room.at = getelementptr i64, ptr %list, i64 {ROOM}
  %data.at = getelementptr i64, ptr %list, i64 {DATA}
  %data = load i64, ptr %data.at
  %from = getelementptr i64, ptr %scratch, i64 %data
  %to = getelementptr i64, ptr %scratch, i64 %place
  %bytes = shl i64 %length, 3
  call void @llvm.memcpy.p0.p0.i64(ptr %to, ptr %from, i64 %bytes, i1 0)
  store i64 %room, ptr %room.at
  store i64 %place, ptr %data.at
  br label %done
done:
  ret i1 %fits
}}

define internal i1 @push(ptr %scratch, i64 %place, i64 %item) alwaysinline {{
  %list = getelementptr i64, ptr %scratch, i64 %place
  %length = load i64, ptr %list
  %room.at = getelementptr i64, ptr %list, i64 {ROOM}
  %room = load i64, ptr %room.at
  %fits = icmp slt i64 %length, %room
  br i1 %fits, label %put, label %grow
grow:
  %grown = call i1 @grow(ptr %scratch, ptr %list, i64 %length)
  br i1 %grown, label %put, label %full
full:
  ret i1 0
put:
  %data.at = getelementptr i64, ptr %list, i64 {DATA}
  %data = load i64, ptr %data.at
  %end = add i64 %data, %length
  %at = getelementptr i64, ptr %scratch, i64 %end
  store i64 %item, ptr %at
  %longer = add i64 %length, 1
  store i64 %longer, ptr %list
  ret i1 1
}}
"""


def live_registers(blocks: Sequence[Block]) -> dict[Block, int]:
    """A bit for each register that may be read from the top of each block on.

    What only feeds results that nothing reads is not live, and those instructions are dropped.
    """
    live, changed = dict.fromkeys(blocks, 0), True
    while changed:
        changed = False
        for block in reversed(blocks):
            before, live[block] = live[block], _walk_back(block, live)[0]
            changed |= before != live[block]
    for block in blocks:
        block.instructions = _walk_back(block, live)[1][::-1]
    return live


def _walk_back(block: Block, live: dict[Block, int]) -> tuple[int, list[Instruction]]:
    needed, kept = 0, []
    for successor in block.successors:
        needed |= live[successor]
    if isinstance(block.selector, Register):
        needed |= 1 << block.selector.number
    for instruction in reversed(block.instructions):
        if result := instruction.result:
            if not needed >> result.number & 1:
                continue
            needed ^= 1 << result.number
        for operand in instruction.operands:
            if isinstance(operand, Register):
                needed |= 1 << operand.number
        kept.append(instruction)
    return needed, kept


def llvm_text(blocks: Sequence[Block], tables: Sequence[Sequence[int]], faults: int) -> str:
    """`step(row, move, scratch)`, which starts at the first block, and returns 0 or a fault."""
    shared = 0
    for registers in live_registers(blocks).values():
        shared |= registers
    lines = [
        f"@table{number} = private constant [{len(table)} x i64] "
        f"[{', '.join(f'i64 {word}' for word in table)}]"
        for number, table in enumerate(tables)
    ]
    lines += [_RUNTIME, "define i64 @step(ptr noalias %row, i64 %move, ptr noalias %scratch) {"]
    # LLVM turns these into SSA form. Registers that stay within a block are written so at once.
    lines += [f"%r{n} = alloca i64" for n in range(shared.bit_length()) if shared >> n & 1]
    lines += [
        "%fuel = alloca i64",
        f"store i64 {FUEL}, ptr %fuel",
        f"br label %b{blocks[0].number}",
    ]
    for block in blocks:
        lines += _block_text(block, shared)
    lines += [f"fault{fault}:\nret i64 {fault}" for fault in range(1, faults + 1)]
    return "\n".join([*lines, "}"])


def _block_text(block: Block, shared: int) -> Iterator[str]:
    own, names, loads = f"b{block.number}", dict[Register, str](), list[str]()

    def read(operand: Operand) -> str:
        if not isinstance(operand, Register):
            return str(operand)
        if operand not in names:
            names[operand] = f"%{own}.r{operand.number}"
            loads.append(f"{names[operand]} = load i64, ptr %r{operand.number}")
        return names[operand]

    yield f"{own}:"
    for number, (result, op, operands) in enumerate(block.instructions):
        name, given = f"{own}.{number}", list(map(read, operands))
        yield from loads
        loads.clear()
        yield _TEMPLATES[op].format(*given, r=f"%{name}", t=f"%{name}.", l=f"{name}.")
        if result:
            names[result] = f"%{name}"
            if shared >> result.number & 1:
                yield f"store i64 %{name}, ptr %r{result.number}"
    if not block.successors:
        yield f"ret i64 {block.selector}"
        return
    selector, (*firsts, last) = read(block.selector), block.successors
    cases = " ".join(f"i64 {at}, label %b{target.number}" for at, target in enumerate(firsts))
    yield from loads
    yield f"switch i64 {selector}, label %b{last.number} [{cases}]"

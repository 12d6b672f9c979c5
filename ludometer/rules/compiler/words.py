"""Telling apart what a word may be, looking it up in tables, and making lists and tuples."""

from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import islice, product
from math import inf, prod
from typing import Any

import numpy as np

from ludometer.rules.compiler.code import (
    DATA,
    ENDLESS_LIST,
    FIRST_ITEM,
    LENGTH,
    LIST,
    OBJECT,
    ROOM,
    TAG_SHIFT,
    TUPLE,
)
from ludometer.rules.compiler.constants import as_number
from ludometer.rules.compiler.flow import Const, Flow, Value, Word
from ludometer.rules.compiler.types import BOOL, NOTHING, Cell, Kind, RefusalError, Type, whole
from ludometer.rules.declarations import (
    Declaration,
    NotPlayingError,
    Pile,
    Piles,
    Place,
    SlotDict,
    Slots,
    Values,
    as_option,
)

Scalar = Const | Word

MOST_TABLE_ROWS = 2**16
_FIRST_ROOM = 16
_FAILED = object()
_FAILED_WORD = OBJECT - 1


@dataclass(frozen=True, eq=False, slots=True)
class Tuple(Value):
    """A tuple whose items stay in registers, until it has to be one word."""

    items: tuple[Value, ...]

    def boxed(self, flow: Flow) -> Scalar:
        items = [item.boxed(flow) for item in self.items]
        if all(isinstance(item, Const) for item in items):
            return Const(tuple(item.value for item in items if isinstance(item, Const)))
        place = _allocate(flow, len(items), len(items))
        for at, item in enumerate(items, FIRST_ITEM):
            flow.do("poke", flow.emit("add", place, at), item)
        return flow.emit("or", place, TUPLE, type=Tuple(tuple(items)).boxed_type(flow))

    def boxed_type(self, flow: Flow) -> Type:
        return Type(fields=tuple(map(flow.type_of, self.items)), shortest=len(self.items))


def tuple_of(items: Sequence[Value]) -> Value:
    known = [item.value for item in items if isinstance(item, Const)]
    return Const(tuple(known)) if len(known) == len(items) else Tuple(tuple(items))


@dataclass(frozen=True, eq=False, slots=True)
class Part(Value):
    """A slot or a pile under its first `depth` indices, which together make one `index`."""

    declaration: Declaration
    depth: int
    index: Scalar

    @property
    def axes(self) -> tuple[int, ...]:
        return self.declaration.axes[self.depth :]

    def offset(self, flow: Flow) -> Scalar:
        return flow.emit(
            "add", flow.emit("mul", self.index, prod(self.axes)), self.declaration.offset
        )

    def boxed(self, flow: Flow) -> Scalar:
        own = self.declaration
        kind = Slots if not own.is_pile else Pile if len(self.axes) == 1 else Piles
        return gather(
            flow, self.index, [kind(own, at) for at in np.ndindex(own.axes[: self.depth])]
        )


def kind_of(flow: Flow, value: Value) -> str:
    """Of a value that `split` has given."""
    if isinstance(value, Part):
        return "pile" if value.declaration.is_pile and len(value.axes) == 1 else "slots"
    if not isinstance(value, Scalar):
        return "tuple" if isinstance(value, Tuple) else "lazy"
    type = flow.type_of(value)
    if type.objects:
        return str(_kind_of_constant(flow.constants.objects[min(type.objects)]))
    return type.cell.root.kind if type.cell else "tuple" if type.on_heap else "number"


def _kind_of_constant(value: Any) -> Hashable:
    if isinstance(value, Place):
        return value.declaration, len(value.indices)
    if isinstance(value, Mapping):
        return "counter" if hasattr(value, "most_common") else "dict"
    if isinstance(value, set | frozenset):
        return "set"
    if isinstance(value, SlotDict):
        return "dict of slots"
    if isinstance(value, list):
        return "list"
    return "tuple" if isinstance(value, tuple | range) else "object"


def variants(flow: Flow, type: Type, group: Callable[[Any], Hashable]) -> list[Type]:
    """A type's lists, its tuples, each group of its constants, and its numbers."""
    groups: dict[Hashable, set[int]] = {}
    for number in sorted(type.objects):
        groups.setdefault(group(flow.constants.objects[number]), set()).add(number)
    parts = [Type(cell=type.cell), Type(fields=type.fields, shortest=type.shortest)]
    parts += [Type(objects=frozenset(own)) for own in groups.values()]
    return [part for part in (*parts, type.number_part) if part]


def split(
    flow: Flow,
    value: Value,
    each: Callable[[Any], Value | None],
    group: Callable[[Any], Hashable] = _kind_of_constant,
) -> Value:
    """Do `each` in a branch of its own for every kind of thing that the value may be."""

    def given(own: Value) -> Value | None:
        return each(_as_part(flow, own) if group is _kind_of_constant else own)

    def among(word: Word, parts: list[Type]) -> Value | None:
        first, *others = parts
        if not others:
            return given(flow.typed(word.register, first) if first != word.type else word)
        return flow.branch(
            _is_of(flow, word, first),
            lambda: given(flow.typed(word.register, first)),
            lambda: among(word, others),
        )

    if not isinstance(value, Word):
        return given(value) or Const(None)
    parts = flow.constants.remembered(
        ("variants", value.type, group), lambda: variants(flow, value.type, group)
    )
    return among(value, parts) or Const(None)


def alike(value: Any) -> None:
    """For `split`: all constants are one group."""


def _is_of(flow: Flow, word: Word, part: Type) -> Scalar:
    tag = OBJECT if part.objects else LIST if part.cell else TUPLE
    tagged = flow.emit("eq", flow.emit("ashr", word, TAG_SHIFT), tag >> TAG_SHIFT, type=BOOL)
    if part.objects in (frozenset(), word.type.objects):
        return tagged
    inside = {OBJECT + number: 1 for number in part.objects}
    return _mapped(flow, word, inside, 0, BOOL, is_total=False)


def _as_part(flow: Flow, value: Value) -> Value:
    objects = flow.constants.objects_of(flow.type_of(value)) if isinstance(value, Scalar) else []
    if not (objects and isinstance(first := objects[0], Place)):
        return value
    own, depth = first.declaration, len(first.indices)
    if own not in flow.memory.declarations:  # it has no columns
        raise RefusalError(
            "this slot or pile is not the game's own. Declare it in __init__ as self.name, or in a "
            "list or a dict there. For one each, give per_player=True, and no class of players."
        )
    indices = [(place.offset - own.offset) // prod(place.axes) for place in objects]
    return Part(own, depth, gather(flow, position(flow, value, objects), indices))


def _mapped(
    flow: Flow, word: Word, answers: Mapping[int, int], default: int, type: Type, is_total: bool
) -> Scalar:
    """The answer for a word. If the answers are `total`, it is sure to be among them."""
    low, high = min(answers, default=0), max(answers, default=-1)
    if not answers or high - low > MOST_TABLE_ROWS:
        answer: Scalar = Const(default)
        for key, own in answers.items():
            answer = flow.emit("select", flow.emit("eq", word, key), own, answer, type=type)
        return answer
    at: Value = flow.emit("sub", word, low)
    if not is_total:
        at = flow.emit("select", flow.emit("ult", at, high + 1 - low), at, high + 1 - low)
    return _from_table(flow, at, [answers.get(key, default) for key in range(low, high + 2)], type)


def _from_table(flow: Flow, at: Value, words: Sequence[int], type: Type) -> Scalar:
    number = flow.tables.setdefault(tuple(words), len(flow.tables))
    return flow.emit("table", number, at, type=type)


def gather(flow: Flow, at: Scalar, values: Sequence[Any], failure: str = "") -> Scalar:
    """`values[at]`, which must be in range. One that could not be worked out is a bug."""
    if isinstance(at, Const):
        return flow.fail(failure) if values[at.value] is _FAILED else Const(values[at.value])
    low, high = int(max(at.type.low, 0)), int(min(at.type.high, len(values) - 1))
    possible = values[low : high + 1]
    if isinstance(values, range):
        type = flow.constants.type_of_any(possible)
        if (values.start, values.step) == (0, 1):
            return flow.typed(at.register, type)
        return flow.emit("add", flow.emit("mul", at, values.step), values.start, type=type)
    type = flow.constants.type_of_any(value for value in possible if value is not _FAILED)
    if not type:
        flow.fail(failure or "an index is out of range")
    words = [_FAILED_WORD if value is _FAILED else flow.constants.word(value) for value in possible]
    if _FAILED_WORD in words:
        found = _from_table(flow, flow.emit("sub", at, low), words, whole())
        flow.check(flow.emit("ne", found, _FAILED_WORD, type=BOOL), failure)
        return flow.emit("copy", found, type=type)
    return _from_table(flow, flow.emit("sub", at, low), words, type)


def position(flow: Flow, value: Value, options: Sequence[Any]) -> Scalar:
    """The place of the first of these constants that equals the value, or -1."""
    if isinstance(value, Const):
        return Const(_finder(options)(value.value))
    if isinstance(value, Part):
        value = value.boxed(flow)
        return position(flow, value, options)
    if isinstance(value, Tuple):
        return _position_of_items(flow, value.items, options)
    return split(
        flow, value.boxed(flow), partial(_position_of_variant, flow, options), alike
    ).boxed(flow)


def _finder(options: Sequence[Any]) -> Callable[[Any], int]:
    """An option of the value's own type comes before others that equal it, as two enums may."""
    if isinstance(options, range):
        values = Values(options or range(0, 1), "")
        return lambda value: place if options and (place := values.place(value)) is not None else -1
    places: dict[Any, int] = {}
    for at, option in enumerate(options):
        for key in _keys(option):
            places.setdefault(key, at)

    def find(value: Any) -> int:
        if keys := _keys(value):
            return places.get(keys[0], places.get(keys[1], -1))
        return next((at for at, own in enumerate(options) if own is value or own == value), -1)

    return find


def _keys(value: Any) -> tuple[Any, ...]:
    """With its type and without, unless it cannot be hashed."""
    try:
        hash(option := as_option(value))
    except TypeError:
        return ()
    return (type(option), option), (None, option)


def _position_of_variant(flow: Flow, options: Sequence[Any], word: Scalar) -> Value:
    if isinstance(word, Const):
        return position(flow, word, options)
    type, find = word.type, _finder(options)
    if type.on_heap:
        return _position_on_heap(flow, word, options)
    if type.objects:
        answers = {OBJECT + n: find(flow.constants.objects[n]) for n in sorted(type.objects)}
        return _mapped(flow, word, answers, -1, _span(answers.values()), is_total=True)
    if isinstance(options, range) and options.step == 1:
        low, high = type.low - options.start, type.high - options.start
        if type.only_whole and low >= 0 and high < len(options):
            return flow.emit("sub", word, options.start, type=whole(low, high))
        at, found = flow.emit("sub", word, options.start), whole(-1, min(high, len(options) - 1))
        return flow.emit(
            "select", flow.emit("ult", at, len(options)), at, -1, type=found or whole(-1, -1)
        )
    numbers = {int(own) if isinstance(own, int) else as_number(own) for own in options}
    possible = (
        n for n in numbers if n is not None and (type.low <= n <= type.high or type.fractions)
    )
    answers = {flow.constants.word(number): find(number) for number in sorted(possible)}
    known = flow.constants.values_of(type, len(answers))
    is_total = known is not None and all(flow.constants.word(own) in answers for own in known)
    return _mapped(
        flow, word, answers, -1, _span([*answers.values(), *[-1] * (not is_total)]), is_total
    )


def _span(numbers: Any) -> Type:
    return whole(min(numbers), max(numbers))


def _position_on_heap(flow: Flow, word: Word, options: Sequence[Any]) -> Value:
    sizes = {len(option) for option in options if isinstance(option, tuple | list)}
    length, paths = heap_length(flow, word), list[Any]()
    for size in sorted(sizes):
        if flow.type_of(length).low <= size <= flow.type_of(length).high:
            yes, no = flow.fork(flow.emit("eq", length, size, type=BOOL))
            paths += flow.follow(
                yes,
                lambda size=size: _position_of_items(  # type: ignore[misc]
                    flow, [heap_item(flow, word, Const(at)) for at in range(size)], options
                ),
            )
            flow.join(no)
    return flow.join([*paths, flow.leave(Const(-1))])


def _position_of_items(flow: Flow, items: Sequence[Value], options: Sequence[Any]) -> Scalar:
    """Each item's place among the options' own makes a digit, and the digits make one number."""
    fitting = {
        at: option
        for at, option in enumerate(options)
        if isinstance(option, tuple | list) and len(option) == len(items)
    }
    code: Scalar = Const(0)
    codes = dict.fromkeys(fitting, 0)
    for column, item in enumerate(items):
        digits = list(dict.fromkeys(as_option(option[column]) for option in fitting.values()))
        digit = flow.emit("add", position(flow, item, digits), 1)
        code = flow.emit("add", flow.emit("mul", code, len(digits) + 1), digit)
        find = _finder(digits)
        codes = {
            at: own * (len(digits) + 1) + find(fitting[at][column]) + 1 for at, own in codes.items()
        }
        # Numbering the beginnings afresh keeps the tables as small as the options are few.
        ranks = {own: rank for rank, own in enumerate(sorted(set(codes.values())), 1)}
        assert isinstance(code, Word)
        code = _mapped(flow, code, ranks, 0, whole(0, len(ranks)), is_total=False)
        codes = {at: ranks[own] for at, own in codes.items()}
    firsts = {own: at for at, own in reversed(codes.items())}
    return gather(flow, code, [firsts.get(own, -1) for own in range(max(firsts, default=0) + 1)])


def fold(work: Callable[[], Any]) -> Any:
    """Work something out while compiling. An iterator could be read only once, so it is listed."""
    result = work()
    if isinstance(result, Iterator) or type(result).__name__.startswith("dict_"):
        result = tuple(islice(result, MOST_TABLE_ROWS + 1))
        if len(result) > MOST_TABLE_ROWS:
            raise RefusalError(f"this gives over {MOST_TABLE_ROWS:,} items. Use loops over ranges.")
    return result


def tabulate(
    flow: Flow, function: Callable[..., Any], *arguments: Value, key: Hashable = None
) -> Scalar | None:
    """Any function of values that have few possibilities, as a table of all its answers.

    None if they have too many, or if the function reads a slot or a pile.
    """
    if not all(map(_is_data, arguments)):
        return None
    types = tuple(map(flow.type_of, arguments))
    if any(map(holds_lists, types)):
        return None
    work = partial(_answers, flow, function, arguments)
    varies = not all(isinstance(own, Const) for own in arguments)
    table = flow.constants.remembered((key or function, types), work) if varies else work()
    if not table:
        return None
    domains, answers, failure = table
    at: Scalar = Const(0)
    for argument, domain in zip(arguments, domains, strict=True):
        if len(domain) > 1:
            own = position(flow, argument, domain)
            high = (flow.type_of(at).high + 1) * len(domain) - 1
            at = flow.emit("add", flow.emit("mul", at, len(domain)), own, type=whole(0, high))
    return gather(flow, at, answers, failure)


def _is_data(value: Value) -> bool:
    return (
        all(map(_is_data, value.items)) if isinstance(value, Tuple) else isinstance(value, Scalar)
    )


def holds_lists(type: Type) -> bool:
    return type.cell is not None or any(map(holds_lists, type.fields or ()))


def _answers(
    flow: Flow, function: Callable[..., Any], arguments: Sequence[Value]
) -> tuple[list[Sequence[Any]], list[Any], str] | None:
    domains: list[Sequence[Any]] = []
    for own in arguments:
        values = flow.constants.values_of(flow.type_of(own), MOST_TABLE_ROWS)
        if values is None:
            return None
        domains.append([own.value] if isinstance(own, Const) else values)
    if prod(map(len, domains)) > MOST_TABLE_ROWS:
        return None
    answers, failure = [], ""
    for values in product(*domains):
        try:
            answers.append(fold(partial(function, *values)))
        except NotPlayingError:
            return None
        except RefusalError:
            raise
        except Exception as error:  # noqa: BLE001 - a bug only if play gets there
            answers.append(_FAILED)
            failure = failure or f"this can raise {type(error).__name__}: {error}"
    return domains, answers, failure


def _allocate(flow: Flow, length: Value | int, room: Value | int) -> Scalar:
    place = flow.emit("allocate", flow.emit("add", room, FIRST_ITEM), flow.fault(ENDLESS_LIST))
    for at, word in ((LENGTH, length), (ROOM, room), (DATA, flow.emit("add", place, FIRST_ITEM))):
        flow.do("poke", flow.emit("add", place, at), word)
    return place


def new_list(flow: Flow, kind: Kind = "list") -> Word:
    cell = flow.types.cell(key := flow.key("list"), kind)
    cell.mutated |= kind.startswith("defaultdict")  # by being read
    word = empty_on_heap(flow, Type(cell=cell))
    return Word(word.register, word.type, (key, flow.loops))


def empty_on_heap(flow: Flow, type: Type) -> Word:
    longest = type.cell.root.longest if type.cell else len(type.fields or ())
    place = _allocate(flow, 0, int(min(longest, _FIRST_ROOM)))
    word = flow.emit("or", place, LIST if type.cell else TUPLE, type=type)
    assert isinstance(word, Word)
    return word


def header(flow: Flow, word: Value, field: int) -> Scalar:
    """Where a field of a list's or a tuple's header is."""
    return flow.emit("add", flow.emit("and", word, (1 << TAG_SHIFT) - 1), field)


def heap_length(flow: Flow, word: Word) -> Scalar:
    type = word.type
    lengths = (
        whole(0, type.cell.root.longest)
        if type.cell
        else whole(type.shortest, len(type.fields or ()))
    )
    return flow.emit("peek", header(flow, word, LENGTH), type=lengths)


def address(flow: Flow, word: Value, at: Value) -> Scalar:
    return flow.emit("add", flow.emit("peek", header(flow, word, DATA)), at)


def heap_item(flow: Flow, word: Word, at: Scalar) -> Scalar:
    """An item that is known to be there."""
    span, type = flow.type_of(at), word.type
    fields = (own for place, own in enumerate(type.fields or ()) if span.low <= place <= span.high)
    element = type.cell.root.element if type.cell else flow.types.join_all(fields)
    return flow.emit("peek", address(flow, word, at), type=element or NOTHING)


def cell_of(flow: Flow, value: Value) -> Cell:
    """The cell of a list that is about to be changed."""
    if not (isinstance(value, Word) and value.type.cell):
        raise RefusalError(
            "this changes a constant. What changes during a game is a slot, a pile or a local "
            "variable: declare one in __init__, or work on a copy, as with list(...)."
        )
    return value.type.cell.root


def append(flow: Flow, to: Value, item: Value) -> None:
    cell, item = cell_of(flow, to), item.boxed(flow)
    assert isinstance(to, Word)
    maker, loops = to.maker or (None, ())
    flow.types.store(cell, flow.type_of(item))
    flow.types.lengthen(cell, maker, flow.key("append"), flow.trips_since(loops))
    push(flow, to, item)
    if (longest := cell.root.longest) < inf:  # other types rely on it
        length = flow.emit("peek", header(flow, to, LENGTH))
        flow.check(flow.emit("sle", length, int(longest), type=BOOL), ENDLESS_LIST)


def push(flow: Flow, to: Value, item: Value) -> None:
    flow.do("push", header(flow, to, 0), item, flow.fault(ENDLESS_LIST))

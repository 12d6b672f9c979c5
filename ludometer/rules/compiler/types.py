"""What a value may be. The compiler walks the rules again and again until no type grows."""

from collections import Counter
from collections.abc import Hashable, Iterable
from dataclasses import dataclass, field, replace
from itertools import zip_longest
from math import inf
from typing import Literal

Kind = Literal[
    "list", "set", "dict", "counter", "defaultdict(int)", "defaultdict(list)", "defaultdict(set)"
]

_MOST_NUMBERS = 4096
_DEEPEST = 6
# Nested loops can give a bound that no word holds.
_LONGEST_KNOWN = 2**20
# A bound that has moved this often is taken to be endless.
_PATIENCE, _PATIENCE_WITH_LENGTHS = 12, 6


class RefusalError(Exception):
    """Python that the compiler does not accept. The message says what to write instead."""


@dataclass(eq=False)
class Cell:
    """The type of a list, set or dict. Those that can meet in one variable share a cell."""

    kind: Kind
    element: "Type"
    # How many items each statement can add: by the statement that made the list, or None for any.
    additions: dict[Hashable, dict[Hashable, float]] = field(default_factory=dict)
    mutated: bool = False
    merged_into: "Cell | None" = None

    @property
    def root(self) -> "Cell":
        return self.merged_into.root if self.merged_into else self

    @property
    def longest(self) -> float:
        totals = {maker: sum(own.values()) for maker, own in self.additions.items()}
        longest = totals.pop(None, 0) + max(totals.values(), default=0)
        return longest if longest <= _LONGEST_KNOWN else inf


@dataclass(frozen=True, slots=True)
class Type:
    """Any of: a whole number within bounds, a fraction, certain constants, a tuple, a list."""

    low: float = inf
    high: float = -inf
    fractions: bool = False
    # Exactly which numbers, if that is known.
    numbers: frozenset[float] | None = frozenset()
    # Whether its numbers read as False and True.
    boolean: bool = True
    # By their numbers in the table of constants.
    objects: frozenset[int] = frozenset()
    # A tuple has at least the `shortest` of these.
    fields: tuple["Type", ...] | None = None
    shortest: int = 0
    cell: Cell | None = None

    @property
    def has_numbers(self) -> bool:
        return self.low <= self.high or self.fractions

    @property
    def only_numbers(self) -> bool:
        return not self.objects and not self.on_heap

    @property
    def only_whole(self) -> bool:
        return self.only_numbers and not self.fractions

    @property
    def on_heap(self) -> bool:
        return self.fields is not None or self.cell is not None

    @property
    def number_part(self) -> "Type":
        return Type(self.low, self.high, self.fractions, self.numbers, self.boolean)

    def __bool__(self) -> bool:
        return self.has_numbers or not self.only_numbers

    def within(self, low: float, high: float) -> "Type":
        """The same, with its whole numbers cut to these bounds."""
        low, high, numbers = max(low, self.low), min(high, self.high), self.numbers
        if numbers is not None:
            numbers = frozenset(n for n in numbers if isinstance(n, float) or low <= n <= high)
            kept = [n for n in numbers if not isinstance(n, float)]
            low, high = min(kept, default=inf), max(kept, default=-inf)
        low, high = (low, high) if low <= high else (inf, -inf)
        return replace(self, low=low, high=high, numbers=numbers)


def whole(low: float = -inf, high: float = inf) -> Type:
    return Type(low, high, numbers=None, boolean=False) if low <= high else NOTHING


NOTHING = Type()
BOOL = Type(0, 1, numbers=frozenset({0, 1}))
WHOLE = whole()
NUMBER = replace(WHOLE, fractions=True)


class Inference:
    """The types that outlast a walk of the rules: of loops' variables, and of lists' items."""

    def __init__(self) -> None:
        self.changed = False
        self._cells: dict[Hashable, Cell] = {}
        self._carried: dict[Hashable, Type] = {}
        self._growths: Counter[Hashable] = Counter()

    def join(self, one: Type, other: Type, depth: int = 0) -> Type:
        """A type that holds both: `one` itself, if that does."""
        if one is other or not other:
            return one
        if depth > _DEEPEST:
            raise RefusalError("tuples are nested too deeply here. Keep the parts in a list.")
        numbers = None if None in (one.numbers, other.numbers) else one.numbers | other.numbers  # type: ignore[operator]
        fields, shortest = one.fields, one.shortest
        if other.fields is not None:
            pairs = zip_longest(fields or (), other.fields, fillvalue=NOTHING)
            shortest = other.shortest if fields is None else min(shortest, other.shortest)
            fields = tuple(self.join(own, more, depth + 1) for own, more in pairs)
        if one.cell and other.cell:
            self._unify(one.cell.root, other.cell.root)
        joined = Type(
            min(one.low, other.low),
            max(one.high, other.high),
            one.fractions or other.fractions,
            None if numbers is None or len(numbers) > _MOST_NUMBERS else numbers,
            one.boolean and other.boolean,
            one.objects | other.objects,
            fields,
            shortest,
            one.cell or other.cell,
        )
        return one if joined == one else joined

    def join_all(self, types: Iterable[Type]) -> Type:
        joined = NOTHING
        for own in types:
            joined = self.join(joined, own)
        return joined

    def carried(self, key: Hashable, entering: Type) -> Type:
        """The type of a variable at the top of a loop."""
        self._carried[key] = self.join(self._carried.get(key, NOTHING), entering)
        return self._carried[key]

    def carry(self, key: Hashable, returning: Type, counts: bool) -> None:
        """Allow for what a loop's body leaves in it. One that `counts` would grow for ever."""
        held = self._carried[key]
        self._carried[key] = self._grown(key, held, returning, 1 if counts else _PATIENCE)

    def cell(self, key: Hashable, kind: Kind) -> Cell:
        if (key, kind) not in self._cells:
            self._cells[key, kind] = Cell(kind, NOTHING)
        return self._cells[key, kind].root

    def store(self, cell: Cell, element: Type) -> None:
        grown = self._grown(cell.root, cell.root.element, element, _PATIENCE)
        cell.root.element = grown

    def lengthen(self, cell: Cell, maker: Hashable, key: Hashable, items: float) -> None:
        own = cell.root.additions.setdefault(maker, {})
        if items > own.get(key, 0):
            self.changed = True
            self._growths["length", key] += 1
            own[key] = items if self._growths["length", key] <= _PATIENCE_WITH_LENGTHS else inf

    def _grown(self, key: Hashable, held: Type, more: Type, patience: int) -> Type:
        if (joined := self.join(held, more)) is held:
            return held
        self.changed = True
        self._growths["fields", key] += len(joined.fields or ()) > len(held.fields or ())
        if self._growths["fields", key] > _PATIENCE_WITH_LENGTHS:
            raise RefusalError("a tuple grows in this loop. Append to a list, then use tuple(...).")
        if (widened := _widened(held, joined)) != joined:
            self._growths[key] += 1
        return widened if self._growths[key] > patience else joined

    def _unify(self, one: Cell, other: Cell) -> None:
        if one is other:
            return
        if one.kind != other.kind:
            raise RefusalError(
                f"this is sometimes a {one.kind} and sometimes a {other.kind}. Make it one or the "
                "other, as with list(...)."
            )
        other.merged_into, self.changed = one, True
        one.mutated |= other.mutated
        for maker, own in other.additions.items():
            one.additions[maker] = own | one.additions.get(maker, {})
        self.store(one, other.element)


def _widened(held: Type, joined: Type) -> Type:
    """With each bound that has moved taken as far as it can go."""
    if joined.fields is not None and held.fields is not None:
        pairs = zip_longest(held.fields, joined.fields, fillvalue=NOTHING)
        joined = replace(joined, fields=tuple(_widened(*pair) for pair in pairs))
    same_bounds = (joined.low, joined.high) == (held.low, held.high)
    if not held.has_numbers or (same_bounds and joined.numbers == held.numbers):
        return joined
    low = -inf if joined.low < held.low else joined.low
    high = inf if joined.high > held.high else joined.high
    return replace(joined, low=low, high=high, numbers=None, boolean=False)

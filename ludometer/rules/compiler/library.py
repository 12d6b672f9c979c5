"""Lists, sets, dicts, piles and the built-in functions, written in the accepted Python.

Nothing here is ever run. The compiler inlines it wherever the rules use the real thing. A set is a
list without repeats, and a dict is a list of pairs.
"""

# mypy: disable-error-code="empty-body, override"

import builtins
import collections
import itertools
import math
from collections.abc import Iterator
from typing import Any

_ABSENT: Any = object()
# The kinds that have keys, and those whose items can change while they are being read.
DICTS = ("dict", "counter", "defaultdict(int)", "defaultdict(list)", "defaultdict(set)")
_KEYED = (*DICTS, "dict of slots")
_CHANGEABLE = ("list", "slots")

# The compiler itself provides these. The places that they take are known to be in range.


def new(kind: str) -> Any: ...
def size(of: Any) -> int: ...
def nth(of: Any, place: int) -> Any: ...
def put(into: Any, place: int, item: Any) -> None: ...
def push(onto: Any, item: Any) -> None: ...
def shorten(items: Any, length: int) -> None: ...
def indexable(items: Any) -> Any: ...
def pairs(mapping: Any) -> Any: ...
def kind(of: Any) -> str: ...
def rounded(number: Any, how: str) -> int: ...
def kinds(pile: Any) -> Any: ...
def place_of(pile: Any, kind: Any) -> int: ...
def held(pile: Any, place: int) -> int: ...
def change(pile: Any, place: int, more: int) -> None: ...
def mint(pile: Any) -> None: ...
def places(of: Any) -> Iterator[int]: ...
def read(slot: Any) -> Any: ...
def write(slot: Any, value: Any) -> None: ...
def refuse(message: str) -> Any: ...


def between(low: int, number: int, stop: int) -> bool:
    return low <= number < stop


def power(base: Any, exponent: int) -> Any:
    result = 1
    for _ in range(abs(exponent)):
        result *= base
    return 1 / result if exponent < 0 else result


def floored(number: Any, by: Any, rest: Any) -> tuple[Any, Any]:
    """`divmod` of fractions, from the remainder that rounds towards 0."""
    if rest and (rest < 0) != (by < 0):
        rest += by
    return round((number - rest) / by), rest


def fill(slots: Any, values: Any) -> None:
    copied = _deep_list(values)
    if len(copied) != len(slots):
        raise ValueError("a slot is given a list of the wrong length")
    for place, value in enumerate(copied):
        slots[place] = value


def replace_all(items: Any, others: Any) -> None:
    if kind(items) == "slots":
        fill(items, others)
        return
    copied = others.items() if kind(items) in DICTS else others
    copied = list(copied)
    shorten(items, 0)
    for item in copied:
        push(items, item)


def snapshot(items: Any) -> Any:
    return list(items) if kind(items) in _CHANGEABLE else indexable(items)


def transposed(rows: Any) -> Iterator[Any]:
    """`zip(*rows)`."""
    listed = list(rows)
    for place in range(min((len(row) for row in listed), default=0)):
        yield tuple(row[place] for row in listed)


def flattened(lists: Any) -> Iterator[Any]:
    for items in lists:
        yield from items


def zip_from_generator(generator: Any, items: Any) -> Iterator[Any]:
    for place, own in enumerate(generator):
        if place >= size(items):
            return
        yield own, nth(items, place)


def zip_with_generator(items: Any, generator: Any) -> Iterator[Any]:
    """Once the items have run out, the generator is not asked for another."""
    if size(items):
        for place, own in enumerate(generator):
            yield items[place], own
            if place + 1 >= size(items):
                return


def _deep_list(values: Any) -> Any:
    return [_deep_list(value) if kind(value) == "slots" else value for value in values]


def sliced(items: Any, start: Any, stop: Any, step: Any) -> Any:
    listed, step = indexable(items), 1 if step is None else step
    length, lowest = len(listed), 0 if step > 0 else -1
    ends = (0, length) if step > 0 else (length - 1, -1)
    start = ends[0] if start is None else _clipped(start, length, lowest)
    stop = ends[1] if stop is None else _clipped(stop, length, lowest)
    return _like(items, [nth(listed, place) for place in range(start, stop, step)])


def _clipped(end: int, length: int, lowest: int) -> int:
    return min(max(end + length if end < 0 else end, lowest), length + lowest)


def _like(model: Any, items: Any) -> Any:
    return tuple(items) if kind(model) == "tuple" else items


def _sort(items: Any, key: Any, reverse: bool) -> None:
    """By insertion, which is stable, and quick for as few items as a game sorts."""
    keys = items if key is None else [key(item) for item in items]
    for end in range(1, size(items)):
        item, own, place = nth(items, end), nth(keys, end), end
        while place > 0 and (nth(keys, place - 1) < own if reverse else own < nth(keys, place - 1)):
            put(items, place, nth(items, place - 1))
            if key is not None:
                put(keys, place, nth(keys, place - 1))
            place -= 1
        put(items, place, item)
        if key is not None:
            put(keys, place, own)


def _take_out(items: Any, place: int) -> Any:
    taken = nth(items, place)
    for later in range(place + 1, size(items)):
        put(items, later - 1, nth(items, later))
    shorten(items, size(items) - 1)
    return taken


def _put_in(items: Any, place: int, item: Any) -> None:
    push(items, item)
    for later in range(size(items) - 1, place, -1):
        put(items, later, nth(items, later - 1))
    put(items, place, item)


class Collection:
    def __contains__(self: Any, wanted: Any) -> bool:
        return any(item == wanted for item in self)


class Sequence(Collection):
    def __eq__(self: Any, other: Any) -> bool:
        return len(self) == len(other) and all(a == b for a, b in zip(self, other, strict=False))

    def _before(self: Any, other: Any, or_equal: bool) -> Any:
        for own, others in zip(self, other, strict=False):
            if own != others:
                return own < others
        return len(self) < len(other) + or_equal

    def __add__(self: Any, other: Any) -> Any:
        return _like(self, [*self, *other])

    def __mul__(self: Any, times: int) -> Any:
        return _like(self, [item for _ in range(times) for item in self])

    def count(self: Any, wanted: Any) -> int:
        return sum(item == wanted for item in self)

    def index(self: Any, wanted: Any) -> int:
        for place in range(size(self)):
            if nth(self, place) == wanted:
                return place
        raise ValueError("an item is not in the list")

    def copy(self: Any) -> Any:
        return list(self)


class List(Sequence):
    def append(self: Any, item: Any) -> None:
        push(self, item)

    def extend(self: Any, items: Any) -> None:
        for item in list(items):
            push(self, item)

    def insert(self: Any, place: int, item: Any) -> None:
        _put_in(self, _clipped(place, size(self), 0), item)

    def pop(self: Any, place: int = -1) -> Any:
        if not -size(self) <= place < size(self):
            raise IndexError("an item is taken from a list that has none there")
        return _take_out(self, place % size(self))

    def remove(self: Any, item: Any) -> None:
        _take_out(self, self.index(item))

    def clear(self: Any) -> None:
        shorten(self, 0)

    def reverse(self: Any) -> None:
        for place, item in enumerate(self[::-1]):
            put(self, place, item)

    def sort(self: Any, *, key: Any = None, reverse: bool = False) -> None:
        _sort(self, key, reverse)

    # A deque is a list too.

    def popleft(self: Any) -> Any:
        return self.pop(0)

    def appendleft(self: Any, item: Any) -> None:
        _put_in(self, 0, item)

    def rotate(self: Any, steps: int = 1) -> None:
        for place, item in enumerate(list(self)):
            put(self, (place + steps) % size(self), item)


class Set(Collection):
    def __eq__(self: Any, other: Any) -> bool:
        return len(self) == len(other) and self.issubset(other)

    def _before(self: Any, other: Any, or_equal: bool) -> bool:
        return len(self) < len(other) + or_equal and self.issubset(other)

    def add(self: Any, item: Any) -> None:
        # Numbers stay in order, as Python has the small ones.
        place = size(self)
        for earlier in range(size(self)):
            own = nth(self, earlier)
            if own == item:
                return
            if kind(own) == "number" and kind(item) == "number" and own > item:
                place = min(place, earlier)
        _put_in(self, place, item)

    def discard(self: Any, item: Any) -> None:
        if item in self:
            self.remove(item)

    def remove(self: Any, item: Any) -> None:
        _take_out(self, Sequence.index(self, item))

    def update(self: Any, items: Any) -> None:
        for item in items:
            self.add(item)

    def clear(self: Any) -> None:
        shorten(self, 0)

    def copy(self: Any) -> Any:
        return set(self)

    def issubset(self: Any, other: Any) -> Any:
        return all(item in other for item in self)

    def issuperset(self: Any, other: Any) -> bool:
        return all(item in self for item in other)

    def isdisjoint(self: Any, other: Any) -> bool:
        return not any(item in self for item in other)

    def union(self: Any, other: Any) -> Any:
        return {*self, *other}

    def intersection(self: Any, other: Any) -> Any:
        return {item for item in other if item in self}

    def difference(self: Any, other: Any) -> Any:
        return {item for item in self if item not in other}

    def symmetric_difference(self: Any, other: Any) -> Any:
        return set(self).union(other) - self.intersection(other)

    __or__, __and__, __sub__, __xor__ = union, intersection, difference, symmetric_difference


class Dict:
    def __contains__(self: Any, key: Any) -> bool:
        return _find(self, key) >= 0

    def __eq__(self: Any, other: Any) -> bool:
        return len(self) == len(other) and all(
            k in other and other[k] == v for k, v in self.items()
        )

    def __getitem__(self: Any, key: Any) -> Any:
        if (place := _find(self, key)) < 0:
            raise KeyError("a key is not in the dict")
        return nth(pairs(self), place)[1]

    def __setitem__(self: Any, key: Any, value: Any) -> None:
        if (place := _find(self, key)) < 0:
            push(self, (key, value))
        else:
            put(self, place, (key, value))

    def __or__(self: Any, other: Any) -> Any:
        made = self.copy()
        made.update(other)
        return made

    def get(self: Any, key: Any, default: Any = None) -> Any:
        return default if (place := _find(self, key)) < 0 else nth(pairs(self), place)[1]

    def setdefault(self: Any, key: Any, default: Any = None) -> Any:
        if key not in self:
            self[key] = default
        return self[key]

    def pop(self: Any, key: Any, default: Any = _ABSENT) -> Any:
        if (place := _find(self, key)) >= 0:
            return _take_out(self, place)[1]
        if default is _ABSENT:
            raise KeyError("a key is not in the dict")
        return default

    def update(self: Any, other: Any) -> None:
        for key, value in other.items() if kind(other) in _KEYED else other:
            self[key] = value

    def clear(self: Any) -> None:
        shorten(self, 0)

    def copy(self: Any) -> Any:
        return dict(self)

    def items(self: Any) -> Any:
        return [nth(pairs(self), place) for place in range(size(self))]

    def keys(self: Any) -> Any:
        return list(self)

    def values(self: Any) -> Any:
        return [nth(pairs(self), place)[1] for place in range(size(self))]


def live_view(mapping: Any, name: str) -> Iterator[Any]:
    """`items()` or `values()`, for a loop that may assign to the keys that are still to come."""
    for place in places(mapping):
        yield nth(mapping, place) if name == "items" else nth(mapping, place)[1]


def _find(mapping: Any, key: Any) -> int:
    for place in range(size(mapping)):
        if nth(pairs(mapping), place)[0] == key:
            return place
    return -1


class Counter(Dict):
    def __getitem__(self: Any, key: Any) -> Any:
        return self.get(key, 0)

    def update(self: Any, other: Any) -> None:
        for key in other:
            self[key] += other[key] if kind(other) in _KEYED else 1

    def subtract(self: Any, other: Any) -> None:
        for key in other:
            self[key] -= other[key] if kind(other) in _KEYED else 1

    def __eq__(self: Any, other: Any) -> bool:
        if kind(other) != "counter":
            return Dict.__eq__(self, other)
        return all(self[key] == other[key] for key in [*self, *other])

    def _before(self: Any, other: Any, or_equal: bool) -> bool:
        fits = all(self[key] <= other[key] for key in [*self, *other])
        return fits and (or_equal or self != other)

    def __add__(self: Any, other: Any) -> Any:
        return _merged(self, other, lambda own, others: own + others)

    def __sub__(self: Any, other: Any) -> Any:
        return _merged(self, other, lambda own, others: own - others)

    def __or__(self: Any, other: Any) -> Any:
        return _merged(self, other, max)

    def __and__(self: Any, other: Any) -> Any:
        return _merged(self, other, min)

    def copy(self: Any) -> Any:
        return collections.Counter(self)

    def most_common(self: Any, most: Any = None) -> Any:
        return sorted(self.items(), key=lambda pair: pair[1], reverse=True)[:most]

    def elements(self: Any) -> Any:
        return [key for key, count in self.items() for _ in range(count)]

    def total(self: Any) -> Any:
        return sum(self.values())


def _merged(one: Any, other: Any, combine: Any) -> Any:
    made = new("counter")
    for key in [*one, *other]:
        if (count := combine(one[key], other[key])) > 0:
            made[key] = count
    return made


class DefaultDict(Dict):
    """Its kind says what a missing key is given."""

    def __getitem__(self: Any, key: Any) -> Any:
        if key not in self:
            if kind(self) == "defaultdict(int)":
                self[key] = 0
            else:
                self[key] = [] if kind(self) == "defaultdict(list)" else set()
        return Dict.__getitem__(self, key)

    def copy(self: Any) -> Any:
        made = new(kind(self))
        made.update(self)
        return made


class SlotDict:
    def __getitem__(self: Any, key: Any) -> Any:
        return read(self.slots[key])

    def __setitem__(self: Any, key: Any, value: Any) -> None:
        write(self.slots[key], value)

    def get(self: Any, key: Any, default: Any = None) -> Any:
        return self[key] if key in self.slots else default

    def values(self: Any) -> Any:
        return [self[key] for key in self]

    def items(self: Any) -> Any:
        return [(key, self[key]) for key in self]


class Pile:
    def __contains__(self: Any, card: Any) -> Any:
        return self.count(card) > 0

    def count(self: Any, card: Any) -> int:
        return 0 if (place := place_of(self, card)) < 0 else held(self, place)

    def add(self: Any, kind: Any, count: int = 1) -> None:
        mint(self)
        _change(self, kind, count, +1)

    def remove(self: Any, kind: Any, count: int = 1) -> None:
        _change(self, kind, count, -1)

    def move(self: Any, kind: Any, to: Any, count: int = 1) -> None:
        _change(self, kind, count, -1)
        receive(to, kind, count)

    def move_all(self: Any, to: Any) -> None:
        for place, card in enumerate(kinds(self)):
            if count := held(self, place):
                self.move(card, to, count)

    def clear(self: Any) -> None:
        for place in range(len(kinds(self))):
            change(self, place, -held(self, place))


def cards(pile: Any) -> Any:
    return [card for place, card in enumerate(kinds(pile)) for _ in range(held(pile, place))]


def receive(pile: Any, card: Any, count: int) -> None:
    _change(pile, card, count, +1)


def _change(pile: Any, card: Any, count: int, sign: int) -> None:
    if (place := place_of(pile, card)) < 0:
        raise ValueError("a card is not one of the pile's kinds")
    if count < 0:
        raise ValueError("a number of cards is below 0")
    change(pile, place, sign * count)


CLASSES = {
    "tuple": Sequence,
    "slots": Sequence,
    "lazy": Collection,
    "list": List,
    "set": Set,
    **dict.fromkeys(DICTS, DefaultDict),
    "dict": Dict,
    "counter": Counter,
    "dict of slots": SlotDict,
    "pile": Pile,
}
PYTHON_TYPES: dict[str, type] = {"number": int, "tuple": tuple, "list": list, "set": set}
PYTHON_TYPES |= dict.fromkeys(DICTS, collections.defaultdict)
PYTHON_TYPES |= {"dict": dict, "counter": collections.Counter}
CHANGING = {"append", "extend", "insert", "pop", "remove", "clear", "reverse", "sort", "add"}
CHANGING |= {"discard", "update", "setdefault", "popitem", "popleft", "appendleft", "rotate"}
CHANGING |= {"subtract", "difference_update", "intersection_update", "extendleft", "fill"}
CHANGING |= {"heappush", "heappop", "heapify", "insort_left", "insort_right"}


def _list(items: Any = ()) -> Any:
    return [item for item in items]  # noqa: C416


def _set(items: Any = ()) -> Any:
    return {item for item in items}  # noqa: C416


def _dict(items: Any = ()) -> Any:
    made = new("dict")
    Dict.update(made, items)
    return made


def _counter(items: Any = ()) -> Any:
    made = new("counter")
    Counter.update(made, items)
    return made


def _defaultdict(factory: Any) -> Any:
    if factory is int or factory is float:
        return new("defaultdict(int)")
    if factory is list or factory is set:
        return new("defaultdict(list)" if factory is list else "defaultdict(set)")
    return refuse("a defaultdict is of int, float, list or set. Use a dict, and its setdefault.")


def _fromkeys(keys: Any, value: Any = None) -> Any:
    return {key: value for key in keys}  # noqa: C420


def _sorted(items: Any, *, key: Any = None, reverse: bool = False) -> Any:
    _sort(listed := list(items), key, reverse)
    return listed


def _extreme(values: Any, key: Any, default: Any, is_max: bool) -> Any:
    if len(values) == 2 and key is None:
        first, second = values
        return second if (first < second if is_max else second < first) else first
    best = best_key = _ABSENT
    for value in values[0] if len(values) == 1 else values:
        own = value if key is None else key(value)
        if best_key is _ABSENT or (best_key < own if is_max else own < best_key):
            best, best_key = value, own
    if best is not _ABSENT:
        return best
    if default is _ABSENT:
        raise ValueError("min or max is given nothing, and no default=")
    return default


def _min(*values: Any, key: Any = None, default: Any = _ABSENT) -> Any:
    return _extreme(values, key, default, False)


def _max(*values: Any, key: Any = None, default: Any = _ABSENT) -> Any:
    return _extreme(values, key, default, True)


def _any(items: Any) -> bool:
    for item in items:  # noqa: SIM110
        if item:
            return True
    return False


def _all(items: Any) -> bool:
    for item in items:  # noqa: SIM110
        if not item:
            return False
    return True


def _next(items: Any, default: Any = _ABSENT) -> Any:
    for item in items:
        return item
    if default is _ABSENT:
        raise ValueError("next finds nothing, and has no default")
    return default


def _iter(items: Any) -> Iterator[Any]:
    yield from items


def _enumerate(items: Any, start: int = 0) -> Iterator[Any]:
    if kind(items) == "lazy":
        for item in items:
            yield start, item
            start += 1
        return
    listed = indexable(items)
    for place in places(listed):
        yield start + place, nth(listed, place)


def _reversed(items: Any) -> Iterator[Any]:
    listed = indexable(items)
    for place in range(size(listed) - 1, -1, -1):
        if place >= size(listed):
            return
        yield listed[place]


def _map(function: Any, *lists: Any) -> Iterator[Any]:
    for items in zip(*lists, strict=False):
        yield function(*items)


def _filter(function: Any, items: Any) -> Iterator[Any]:
    for item in items:
        if item if function is None else function(item):
            yield item


def _count(start: int = 0, step: int = 1) -> Iterator[int]:
    while True:
        yield start
        start += step


def _cycle(items: Any) -> Iterator[Any]:
    if kind(items) in _CHANGEABLE:
        # Python reads the list itself the first time round, and after that what it saw then.
        seen, place, is_first = [], 0, True
        while True:
            if is_first and place < size(items):
                seen.append(nth(items, place))
            elif place == size(seen):
                place, is_first = 0, False
            if not seen:
                return
            yield nth(seen, place)
            place += 1
    listed = indexable(items)
    while len(listed):
        yield from listed


def _islice(items: Any, first: int, stop: Any = _ABSENT) -> Iterator[Any]:
    if stop is _ABSENT:
        first, stop = 0, first
    if stop != 0:
        for count, item in enumerate(items, 1):
            if count > first:
                yield item
            if count == stop:
                return


def _accumulate(numbers: Any) -> Iterator[Any]:
    total = 0
    for number in numbers:
        total += number
        yield total


def _chain(*lists: Any) -> Iterator[Any]:
    for items in lists:
        yield from items


def _pairwise(items: Any) -> Iterator[Any]:
    previous = _ABSENT
    for item in items:
        if previous is not _ABSENT:
            yield previous, item
        previous = item


def _prod(numbers: Any, *, start: Any = 1) -> Any:
    for number in numbers:
        start *= number
    return start


def _abs(number: Any) -> Any:
    return -number if number < 0 else number


def _divmod(number: int, by: int) -> tuple[int, int]:
    return number // by, number % by


def _int(number: Any) -> Any:
    return -math.floor(-number) if number < 0 else math.floor(number)


def _float(number: Any) -> Any:
    return number + 0


def _floor(number: Any) -> int:
    return rounded(number, "floor")


def _ceil(number: Any) -> int:
    return -rounded(-number, "floor")


def _round(number: Any, digits: Any = None) -> Any:
    if digits is None:
        return rounded(number, "rint")
    scale = 10 ** abs(digits)
    if digits < 0:
        return rounded(number / scale, "rint") * scale
    scaled = number * scale
    if scaled % 1 == 0.5:
        # 0.15 is a little less than it looks. Splitting its bits finds what the product lost.
        spread = number * (2**27 + 1)
        high = spread - (spread - number)
        if lost := high * scale - scaled + (number - high) * scale:
            scaled += 0.5 if lost > 0 else -0.5
    return rounded(scaled, "rint") / scale


# These make something that may then be changed, so they are never worked out while compiling.
MAKERS: dict[Any, Any] = {list: _list, set: _set, dict: _dict, sorted: _sorted}
MAKERS |= {collections.Counter: _counter, dict.fromkeys: _fromkeys}
MAKERS |= {collections.deque: _list, collections.defaultdict: _defaultdict}
# And these never end, or use up what they read.
MAKERS |= {itertools.count: _count, itertools.cycle: _cycle, iter: _iter, next: _next}
FUNCTIONS: dict[Any, Any] = {
    getattr(module, function.__name__[1:]): function
    for module, functions in (
        (builtins, (_min, _max, _any, _all, _enumerate, _reversed, _map, _filter)),
        (builtins, (_abs, _divmod, _int, _float, _round)),
        (itertools, (_accumulate, _chain, _islice, _pairwise)),
        (math, (_prod, _floor, _ceil)),
    )
    for function in functions
}
FUNCTIONS |= {frozenset: _set, itertools.chain.from_iterable: flattened}
# What stands in for a call whose one argument has a star.
STARRED: dict[Any, Any] = {zip: transposed, itertools.chain: flattened, min: _min, max: _max}

"""What a designer declares: the `Rules` class, its slots and its piles.

A position is one row of whole numbers, and each slot and pile owns some of its columns. The objects
here hold no contents. They read and write the row of the game that is being played as plain Python.
"""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextvars import ContextVar
from dataclasses import dataclass, fields, is_dataclass
from enum import Enum
from functools import cached_property
from math import prod
from operator import index
from typing import Any, Literal, Protocol, get_args
from weakref import WeakKeyDictionary

from ludometer.support.errors import InputError
from ludometer.support.user_code import calling_line, defining_line

SeenBy = Literal["all", "owner", "nobody"]

# Who saw an event is a bit for each player, in one column.
MOST_PLAYERS = 30
MOST_COLUMNS = 100_000
_MOST_VALUES = 2**30
_ORDINALS = ("first", "second", "third", "fourth", "fifth", "sixth", "seventh", "eighth", "ninth")

# The first columns of every row. Slots and piles follow.
SITE, MOVER, TURN, TURN_BEGINS, HEADER = range(5)


class Table(Protocol):
    """A game in progress as plain Python."""

    row: list[int]

    def choose(self, player: int, name: str, options: list[Any], secret: bool) -> Any: ...

    def roll(self, faces: Sequence[Any], seen_by: int | None) -> Any: ...

    def draw(self, source: "Pile", to: "Pile | None") -> Any: ...

    def show(self, player: int, name: str, value: Any) -> None: ...


playing: ContextVar[Table] = ContextVar("playing")


class NotPlayingError(InputError):
    """A slot or pile was used while no game was in progress."""


def _table() -> Table:
    try:
        return playing.get()
    except LookupError:
        raise NotPlayingError(
            "slots and piles have contents only during play(), stats() and render(). Set a game "
            "up at the top of play(), or give the slot a start=."
        ) from None


def label(value: Any) -> str:
    """A value as people read it. A card goes by its `name`, or else by its fields."""
    if isinstance(value, Enum):
        return str(value.name)
    if isinstance(name := getattr(value, "name", None), str):
        return name
    has_own_words = any("__str__" in vars(own) for own in type(value).__mro__[:-1])
    if is_dataclass(value) and not has_own_words:
        value = [getattr(value, field.name) for field in fields(value)]
    if isinstance(value, tuple | list) and not has_own_words:
        return " ".join(map(label, value)) or "nothing"
    return str(value)


def as_option(value: Any) -> Any:
    """A list is offered, stored and shown as a tuple."""
    return tuple(map(as_option, value)) if type(value) in (list, tuple) else value


class Values(Sequence[Any]):
    """Distinct values in order. A row holds a value's place among them."""

    def __init__(self, values: Iterable[Any], what: str) -> None:
        self._places: dict[Any, int] = {}
        if isinstance(values, range) and len(values) > _MOST_VALUES:
            raise ValueError(f"{what} may be {_MOST_VALUES:,} at most, not {len(values):,}")
        if not isinstance(values, range):
            try:
                values = sorted(values, key=repr) if isinstance(values, set | frozenset) else values
                values = tuple(dict.fromkeys(values))
            except TypeError:
                raise TypeError(
                    f"{what} must be a list of numbers, strings, None, enum members, named tuples "
                    f"or frozen dataclasses, such as range(10), and not {values!r:.80}"
                ) from None
            self._places = {value: place for place, value in enumerate(values)}
        if not values:
            raise ValueError(f"{what} must be at least one")
        self.listed: Sequence[Any] = values

    def __len__(self) -> int:
        return len(self.listed)

    def __getitem__(self, place: Any) -> Any:
        return self.listed[place]

    def place(self, value: Any) -> int | None:
        if isinstance(self.listed, range):
            whole = hasattr(value, "__int__") and value % 1 == 0 and int(value) in self.listed
            return self.listed.index(int(value)) if whole else None
        return self._places.get(as_option(value))

    def __str__(self) -> str:
        if isinstance(self.listed, range) and self.listed.step == 1:
            return f"{self[0]} to {self[-1]}"
        return ", ".join(map(label, self.listed[:12])) + ", …" * (len(self) > 12)


# Kept apart from the declarations, so that moving a line does not make another game.
_lines: WeakKeyDictionary["Declaration", str] = WeakKeyDictionary()


@dataclass(eq=False)
class Declaration:
    """A slot or a pile, for all its players. `lay_out` gives it its name and its columns."""

    values: Values
    per_player: bool
    seen_by: SeenBy
    # A pile has no shape. Its columns are its size, and then a count of each kind.
    shape: tuple[int, ...] | None
    start: Any
    name: str = ""
    offset: int = 0
    players: int = 0

    def __post_init__(self) -> None:
        if self.seen_by not in get_args(SeenBy):
            raise ValueError(f'seen_by is "all", "owner" or "nobody", not {self.seen_by!r}')
        if self.seen_by == "owner" and not self.per_player:
            raise ValueError('seen_by="owner" needs per_player=True, or there is no owner')
        _lines[self] = calling_line()

    @property
    def line(self) -> str:
        """Where the designer declared it, for errors that are found later."""
        return _lines.get(self, "")

    @property
    def is_pile(self) -> bool:
        return self.shape is None

    @property
    def axes(self) -> tuple[int, ...]:
        own = (len(self.values) + 1,) if self.shape is None else self.shape
        return (self.players,) * self.per_player + own

    @property
    def width(self) -> int:
        return prod(self.axes)

    def audience(self, owner: int | None) -> int:
        """A bit for each player who sees it."""
        if self.seen_by == "owner" and owner is not None:
            return 1 << owner
        return (1 << self.players) - 1 if self.seen_by == "all" else 0

    def first_columns(self) -> list[int]:
        """What its columns hold when a game begins."""
        if self.is_pile:
            return [sum(self.start), *self.start] * (self.players if self.per_player else 1)
        return self._filled(self.start, self.axes)

    def _filled(self, start: Any, axes: tuple[int, ...]) -> list[int]:
        if not (axes and isinstance(start, list)) and (at := self.values.place(start)) is not None:
            return [at] * prod(axes)
        if not (axes and isinstance(start, Sequence)) or isinstance(start, str):
            raise ValueError(
                f"{self.name}{self.line} cannot start at {start!r}: it holds {self.values}"
            )
        # Like NumPy, a list of fewer dimensions is repeated along the first.
        if len(start) != axes[0] or _depth(start, self.values) < len(axes):
            return self._filled(start, axes[1:]) * axes[0]
        return [column for part in start for column in self._filled(part, axes[1:])]


def _depth(start: Any, values: Values) -> int:
    nested = isinstance(start, list) or (isinstance(start, tuple) and values.place(start) is None)
    return 1 + _depth(start[0], values) if nested and start else 0


@dataclass(frozen=True, repr=False)
class Place:
    """Some of a declaration's columns: all, or those under the first few indices."""

    declaration: Declaration
    indices: tuple[int, ...] = ()

    @property
    def axes(self) -> tuple[int, ...]:
        return self.declaration.axes[len(self.indices) :]

    @cached_property
    def offset(self) -> int:
        axes = self.declaration.axes
        steps = (at * prod(axes[depth + 1 :]) for depth, at in enumerate(self.indices))
        return self.declaration.offset + sum(steps)

    @property
    def owner(self) -> int | None:
        return self.indices[0] if self.declaration.per_player and self.indices else None

    @property
    def name(self) -> str:
        return self.declaration.name + (str(list(self.indices)) if self.indices else "")

    def __repr__(self) -> str:
        return repr(list(self)) if playing.get(None) and self.axes else self.name  # type: ignore[call-overload]


class Slots(Place):
    """A slot with a shape, or one for each player, or part of such. It reads like a list."""

    def __len__(self) -> int:
        return self.axes[0]

    def __iter__(self) -> Iterator[Any]:
        return (self[at] for at in range(len(self)))

    def __getitem__(self, key: Any) -> Any:
        if isinstance(key, slice):
            return list(self)[key]
        return self.under(key).read()

    def __setitem__(self, key: Any, value: Any) -> None:
        (self if key == slice(None) else self.under(key)).write(value)

    def __eq__(self, other: object) -> bool:
        if playing.get(None) and isinstance(other, list | Slots):
            return list(self) == list(other)
        return super().__eq__(other)

    __hash__ = Place.__hash__

    def __add__(self, other: Iterable[Any]) -> list[Any]:
        return [*self, *other]

    def __radd__(self, other: Iterable[Any]) -> list[Any]:
        return [*other, *self]

    def count(self, value: Any) -> int:
        return list(self).count(value)

    def index(self, value: Any) -> int:
        return list(self).index(value)

    def copy(self) -> list[Any]:
        return list(self)

    def under(self, key: Any) -> "Slots":
        indices = [index(at) for at in (key if isinstance(key, tuple) else (key,))]
        fits = (-size <= at < size for at, size in zip(indices, self.axes, strict=False))
        if len(indices) > len(self.axes) or not all(fits):
            raise IndexError(f"{self.name}{indices} is out of range, as its shape is {self.axes}")
        wrapped = (at % size for at, size in zip(indices, self.axes, strict=False))
        return Slots(self.declaration, (*self.indices, *wrapped))

    def read(self) -> Any:
        return self if self.axes else self.declaration.values[_table().row[self.offset]]

    def write(self, value: Any) -> None:
        if self.axes:
            if not isinstance(value, Iterable) or len(parts := _copied(value)) != len(self):
                raise ValueError(f"{self.name} needs a list of {len(self)}, not {value!r}")
            for at, part in enumerate(parts):
                self[at] = part
        elif (place := self.declaration.values.place(value)) is None:
            raise ValueError(f"{self.name} holds {self.declaration.values}, and not {value!r}")
        else:
            _table().row[self.offset] = place


def _copied(values: Iterable[Any]) -> list[Any]:
    return [_copied(value) if isinstance(value, Slots) else value for value in values]


class SlotDict:
    """A dict of slots, which reads and assigns what they hold."""

    def __init__(self, slots: dict[Any, Slots]) -> None:
        self.slots = slots

    def __len__(self) -> int:
        return len(self.slots)

    def __iter__(self) -> Iterator[Any]:
        return iter(self.slots)

    def __getitem__(self, key: Any) -> Any:
        return self.slots[key].read()

    def __setitem__(self, key: Any, value: Any) -> None:
        self.slots[key].write(value)

    def __repr__(self) -> str:
        return repr(dict(self))

    def get(self, key: Any, default: Any = None) -> Any:
        return self[key] if key in self.slots else default

    def keys(self) -> list[Any]:
        return list(self)

    def values(self) -> list[Any]:
        return [self[key] for key in self]

    def items(self) -> list[tuple[Any, Any]]:
        return [(key, self[key]) for key in self]


class Piles(Place):
    """A pile for each player."""

    def __len__(self) -> int:
        return self.declaration.players

    def __getitem__(self, player: int) -> "Pile":
        if not -len(self) <= index(player) < len(self):
            raise IndexError(f"{self.name} has a pile for each player, and none for {player}")
        return Pile(self.declaration, (player % len(self),))

    def __iter__(self) -> Iterator["Pile"]:
        return (self[player] for player in range(len(self)))


class Pile(Place):
    """A heap without order. It is read in the order of its kinds, as it was when reading began."""

    def __len__(self) -> int:
        return _table().row[self.offset]

    def __iter__(self) -> Iterator[Any]:
        kinds = self.declaration.values
        return iter([kind for kind in kinds for _ in range(self.count(kind))])

    def __getitem__(self, key: Any) -> Any:
        return list(self)[key]

    def __reversed__(self) -> Iterator[Any]:
        return iter(list(self)[::-1])

    def __contains__(self, kind: Any) -> bool:
        return self.count(kind) > 0

    def count(self, kind: Any) -> int:
        place = self.declaration.values.place(kind)
        return 0 if place is None else _table().row[self.offset + 1 + place]

    def add(self, kind: Any, count: int = 1) -> None:
        self._change(kind, count, +1)

    def remove(self, kind: Any, count: int = 1) -> None:
        if (held := self.count(kind)) < count:
            raise ValueError(f"{self.name} has {held or 'no'} {label(kind)} to give")
        self._change(kind, count, -1)

    def _change(self, kind: Any, count: int, sign: int) -> None:
        if (place := self.declaration.values.place(kind)) is None:
            raise ValueError(f"{self.name} holds {self.declaration.values}, and not {kind!r}")
        if index(count) < 0:
            raise ValueError(f"a number of cards cannot be {count}")
        row = _table().row
        row[self.offset] += sign * count
        row[self.offset + 1 + place] += sign * count

    def move(self, kind: Any, to: "Pile", count: int = 1) -> None:
        self.remove(kind, count)
        to.add(kind, count)

    def move_all(self, to: "Pile") -> None:
        for kind in self:
            self.move(kind, to)

    def clear(self) -> None:
        for kind in self:
            self.remove(kind)


_FIRST: Any = object()


def slot(
    values: Iterable[Any],
    *,
    start: Any = _FIRST,
    per_player: bool = False,
    shape: int | Sequence[int] = (),
    seen_by: SeenBy = "all",
) -> Any:
    """A place for one of `values`: at first `start`, or else the first of them."""
    held = Values(values, "a slot's values")
    axes = tuple(map(index, shape if isinstance(shape, Sequence) else (shape,)))
    if min(axes, default=1) < 1:
        raise ValueError(f"a slot's shape needs sizes of at least 1, not {shape}")
    return Slots(
        Declaration(held, per_player, seen_by, axes, held[0] if start is _FIRST else start)
    )


def pile(kinds: Iterable[Any], *, per_player: bool = False, seen_by: SeenBy = "all") -> Any:
    """A heap of cards or dice. A list of kinds starts empty, and a dict gives each one's count."""
    kinds = kinds if isinstance(kinds, Mapping | set | frozenset) else list(kinds)
    held = Values(kinds, "a pile's kinds")
    if len(held) < len(kinds):
        twice = Counter(kinds).most_common(1)[0][0]
        raise ValueError(
            f"a list names a pile's kinds once each, and starts empty, but {label(twice)} is there "
            "twice. To start with these cards, write pile(collections.Counter(cards))"
        )
    counts = [index(kinds[kind]) if isinstance(kinds, Mapping) else 0 for kind in held]
    if min(counts) < 0:
        raise ValueError("a pile cannot start with fewer than none of a kind")
    declaration = Declaration(held, per_player, seen_by, None, counts)
    return (Piles if per_player else Pile)(declaration)


class Rules:
    """A game told as its rulebook tells it. Declare the pieces in `__init__`, and write `play`."""

    def __init__(
        self,
        players: int | None = None,
        *,
        roles: Sequence[str] | None = None,
        outcome_bounds: tuple[float, float] | None = None,
        max_moves: int | None = None,
    ) -> None:
        count = len(roles) if players is None and roles is not None else players
        if count is None or not 1 <= index(count) <= MOST_PLAYERS:
            raise ValueError(f"give players=N or roles=(...), for 1 to {MOST_PLAYERS} players")
        if roles is None:
            later = [f"player {number + 1}" for number in range(len(_ORDINALS), count)]
            roles = (*_ORDINALS, *later)[:count] if count > 1 else ("player",)
        if isinstance(roles, str) or len(roles) != count:
            raise ValueError(f"roles needs a name for each of the {count} players")
        self.players, self.roles = range(count), tuple(roles)
        # A class may have set these itself.
        self.outcome_bounds = outcome_bounds or getattr(self, "outcome_bounds", None)
        self.max_moves = max_moves or getattr(self, "max_moves", None)

    def play(self) -> Any:
        """Play the whole game, and return an outcome for each player."""
        raise NotImplementedError(f"{type(self).__name__} needs a play() method")

    def choose(
        self,
        player: int,
        name: str,
        options: Iterable[Any],
        *,
        among: Iterable[Any] | None = None,
        secret: bool = False,
    ) -> Any:
        """The option that `player` takes. `among` is all that could ever be offered."""
        if not (offered := list(map(as_option, options))):
            raise ValueError(f"the choice {name!r} has no options")
        return _table().choose(self._seat(player), name, offered, secret)

    def roll(self, faces: int | Sequence[Any], *, seen_by: int | None = None) -> Any:
        """A number from 1 to `faces`, or one of a list of faces, all equally likely."""
        sides = list(faces) if isinstance(faces, Iterable) else range(1, index(faces) + 1)
        if not sides:
            raise ValueError("a die needs at least one face")
        return _table().roll(sides, None if seen_by is None else self._seat(seen_by))

    def draw(self, source: Pile, to: Pile | None = None) -> Any:
        """Take a random card from a pile. Whoever sees `to` sees it, and with no `to` all do."""
        if not source:
            raise ValueError(f"{source.name} is empty, so nothing can be drawn from it")
        source.remove(card := _table().draw(source, to))
        if to is not None:
            to.add(card)
        return card

    def show(self, player: int, name: str, value: Any) -> None:
        """Tell one player something. A list or a pile is told an item at a time."""
        for item in list(value) if isinstance(value, list | Pile | Slots) else [value]:
            _table().show(self._seat(player), name, item)

    def begin_turn(self, player: int) -> None:
        """Mark the start of a turn, for counting and for search."""
        row, turn = _table().row, 2 * self._seat(player) + 1
        # A second turn in a row needs another number. A count would keep equal positions apart.
        row[TURN], row[TURN_BEGINS] = turn + (row[TURN] == turn), 1

    def _seat(self, player: int) -> int:
        if index(player) not in self.players:
            raise ValueError(f"there is no player {player}: they are 0 to {self.players[-1]}")
        return index(player)

    def __getattribute__(self, name: str) -> Any:
        try:
            value = object.__getattribute__(self, name)
        except AttributeError:
            if name in ("players", "roles"):
                raise AttributeError(
                    f"call super().__init__(players=N) before you use self.{name}"
                ) from None
            raise
        is_single = type(value) is Slots and not (value.declaration.per_player or value.axes)
        return value.read() if is_single else value

    def __setattr__(self, name: str, value: Any) -> None:
        held = vars(self).get(name)
        if name in ("play", "choose", "roll", "draw", "show", "begin_turn"):
            raise AttributeError(f"self.{name} is a method of Rules, so give this another name")
        if playing.get(None) and isinstance(held, Slots):
            held.write(value)
        elif isinstance(held, Place) and not isinstance(value, Place):
            raise AttributeError(
                f"this would replace the declaration of {name}. Give a slot its first value with "
                "start=, and change a pile with its methods"
            )
        else:
            object.__setattr__(self, name, value)


def lay_out(rules: Rules) -> list[Declaration]:
    """Give each of a game's slots and piles its name and its columns."""
    if not isinstance(vars(rules).get("players"), range):
        raise InputError(
            f"{type(rules).__name__}.__init__{defining_line(type(rules).__init__)} must call "
            "super().__init__(players=N), and leave self.players as that sets it: the range of "
            "the players."
        )
    for name in dir(type(rules)):
        if isinstance(place := getattr(type(rules), name), Place):
            raise InputError(
                f"declare {name}{place.declaration.line} in __init__, as self.{name}, and not in "
                "the class."
            )
    found = _declared(rules)
    offset = HEADER
    for declaration, name in found.items():
        declaration.name, declaration.offset, declaration.players = name, offset, len(rules.players)
        offset += declaration.width
    if offset > MOST_COLUMNS:
        widest = max(found, key=lambda declaration: declaration.width)
        raise InputError(
            f"the slots and piles hold {offset:,} numbers. The most is {MOST_COLUMNS:,}, and "
            f"{widest.name}{widest.line} takes {widest.width:,}."
        )
    return list(found)


def _declared(rules: Rules) -> dict[Declaration, str]:
    """Each with its name. A dict of slots is made to read like a dict of their values."""
    found: dict[Declaration, str] = {}
    for name, value in vars(rules).items():
        if isinstance(value, dict) and {*map(type, value.values())} == {Slots}:
            vars(rules)[name] = value = SlotDict(value)
        for path, place in _places(name, value):
            is_single = isinstance(place, Slots) and not place.declaration.shape
            if is_single and not isinstance(value, Slots | SlotDict):
                raise InputError(
                    f"self.{path}{place.declaration.line} cannot be a slot of its own. Make "
                    f"self.{name} one slot, with shape= or per_player=True, or else a dict that "
                    "has only slots in it."
                )
            if found.setdefault(place.declaration, path) != path:
                first = found[place.declaration] + place.declaration.line
                raise InputError(f"{path} is the same as {first}. Declare each.")
    return found


def _places(path: str, value: Any) -> Iterator[tuple[str, Place]]:
    """Slots and piles may also stand in a list or a dict."""
    value = value.slots if isinstance(value, SlotDict) else value
    if isinstance(value, Place):
        yield path, value
    elif isinstance(value, dict | list | tuple):
        for key, inner in value.items() if isinstance(value, dict) else enumerate(value):
            if isinstance(inner, Place | list | tuple | dict):
                yield from _places(f"{path}[{label(key)}]", inner)


def first_row(declarations: Sequence[Declaration]) -> list[int]:
    """The header, slots and piles before `play` begins."""
    try:
        return [0] * HEADER + [column for own in declarations for column in own.first_columns()]
    except ValueError as error:
        raise InputError(f"{error}.") from error

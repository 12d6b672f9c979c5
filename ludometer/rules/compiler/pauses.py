"""Where play stops and waits: for a choice, a roll or a draw, and at its end."""

import operator
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import partial
from math import inf
from typing import Any, Literal, NamedTuple

from ludometer.game import CHANCE, OVER
from ludometer.rules.compiler import library, operations, piles
from ludometer.rules.compiler.arithmetic import bounded, calculate, less, number
from ludometer.rules.compiler.code import (
    BITS,
    EVENT_COUNT,
    EVENT_WIDTH,
    EVENTS,
    MOST_EVENTS,
    Block,
    Register,
)
from ludometer.rules.compiler.constants import as_number
from ludometer.rules.compiler.flow import FALSE, NONE, Const, Flow, Line, Value
from ludometer.rules.compiler.functions import each_value, on_pile
from ludometer.rules.compiler.operations import as_sequence, iterate, length, truth
from ludometer.rules.compiler.types import BOOL, NOTHING, RefusalError, Type, whole
from ludometer.rules.compiler.words import Part, Scalar, gather, kind_of, position, split, tabulate
from ludometer.rules.declarations import MOVER, TURN, TURN_BEGINS, Rules, as_option
from ludometer.scale import Scale

Verb = Literal["chooses", "rolls", "draws", "is shown"]

MOST_OPTIONS = 8192
# A die or a number that is shown must lie this near 0, where nothing else bounds it.
_FARTHEST = 256


class Topic(NamedTuple):
    """A kind of event, and all that it can come to."""

    verb: Verb
    name: str
    options: Sequence[Any]
    # Whether all may see it, and whether only some may.
    public: bool
    private: bool


@dataclass(eq=False)
class Site:
    """A place in the rules at which play pauses. The one that is `over` never resumes."""

    line: Line
    topic: int
    moves: int
    pauses: Block
    resumes: Block | None
    names: dict[Register, str] = field(default_factory=dict)


class Pauses:
    """The methods of `Rules`, compiled.

    The columns from `menu` on say what may come next: a bit for each option of a choice; for
    chance, the column of the pile's size or else 0, and the number of moves; or the outcomes.
    """

    def __init__(self, flow: Flow, players: int, menu: int, scale: Scale) -> None:
        self.flow, self.players, self.menu, self.scale = flow, players, menu, scale
        self.sites: list[Site] = []
        self.has_turns = False
        self._public, self._private = set[int](), set[int]()
        self._everybody = Const((1 << players) - 1)
        self.methods: dict[Any, Callable[..., Value | None]] = {
            getattr(Rules, name): getattr(self, name)
            for name in ("choose", "roll", "draw", "show", "begin_turn")
        }

    def choose(
        self,
        player: Value,
        name: Value,
        options: Value,
        *,
        among: Value = NONE,
        secret: Value = FALSE,
    ) -> Value:
        flow, seat = self.flow, self._seat(player)
        offered = as_sequence(flow, options)
        audience = self._audience(flow.branch(truth(flow, secret), lambda: seat, lambda: NONE))
        return each_value(flow, name, lambda own: self._choose(seat, own, offered, among, audience))

    def _choose(
        self, seat: Scalar, name: Const, offered: Value, among: Value, audience: Value
    ) -> Value:
        flow, possible = self.flow, NOTHING
        given = not (isinstance(among, Const) and among.value is None)
        self._note_order(name, among if given else offered)

        def allow(option: Value) -> None:
            nonlocal possible
            possible = flow.types.join(possible, self._listed(flow.type_of(option), given))

        def offer(option: Value) -> None:
            if not given:
                allow(option)
            place = position(flow, option, self._topic("chooses", name, possible)[1])
            flow.check(
                less(flow, Const(-1), place), f"an option of {name.value!r} is not in among="
            )
            column = flow.emit("add", flow.emit("sdiv", place, BITS), self.menu)
            bit = flow.emit("shl", 1, flow.emit("srem", place, BITS))
            flow.do("store", column, flow.emit("or", flow.emit("load", column), bit))

        if given:
            iterate(flow, among, allow)
        flow.check(
            less(flow, Const(0), length(flow, offered)), f"the choice {name.value!r} has no options"
        )
        iterate(flow, offered, offer)
        topic, options = self._topic("chooses", name, possible)
        move = self._pause(topic, seat, len(options))
        self._tell(topic, move, seat, audience)
        # Another place in the rules may offer more under the same name.
        taken = gather(flow, move, options)
        return taken if given else flow.emit("copy", taken, type=possible)

    def roll(self, faces: Value, *, seen_by: Value = NONE) -> Value:
        def of(own: Value) -> Value:
            counted = kind_of(flow, own) == "number"
            sides = own if counted else as_sequence(flow, own)
            count = number(flow, sides) if counted else length(flow, sides)
            most = MOST_OPTIONS if flow.type_of(count).high <= MOST_OPTIONS else _FARTHEST
            count = bounded(flow, count, 1, most, f"a die needs from 1 to {most:,} faces")
            flow.do("store", self.menu + 1, count)
            site = len(self.sites)
            move = self._pause(-1, Const(CHANCE), flow.type_of(count).high)
            flow.do("keep", count)
            face: Value
            if counted:
                face = calculate(flow, operator.add, move, Const(1))
            else:
                face = operations.nth(flow, sides, move)
            self.sites[site].topic = self._report("rolls", Const("roll"), face, roller(), audience)
            return face

        def roller() -> Value:
            return split(
                flow,
                seen_by,
                lambda own: self._on_turn() if kind_of(flow, own) == "object" else own,
            )

        flow, audience = self.flow, self._audience(seen_by)
        return split(flow, faces, of)

    def draw(self, source: Value, to: Value = NONE) -> Value:
        def into(pile: Part, own: Value) -> Value:
            if isinstance(own, Const) and own.value is None:
                return self._draw(pile, None)
            return on_pile(flow, own, partial(self._draw, pile))

        flow = self.flow
        return on_pile(flow, source, lambda pile: split(flow, to, lambda own: into(pile, own)))

    def _draw(self, source: Part, to: Part | None) -> Value:
        flow, kinds, name = self.flow, source.declaration.values.listed, source.declaration.name
        flow.check(
            less(flow, Const(0), piles.pile_size(flow, source)),
            f"a card is drawn from {name}, which is empty",
        )
        flow.do("store", self.menu, source.offset(flow))
        flow.do("store", self.menu + 1, len(kinds))
        site, move = len(self.sites), self._pause(-1, Const(CHANCE), len(kinds))
        piles.change(flow, source, move, Const(-1))
        card = gather(flow, move, kinds)
        audience = self._seeing(source, to) if to else self._everybody
        if to:
            flow.call(library.receive, to, card, Const(1))
        owner = next(
            (own.index for own in (to, source) if own and own.declaration.per_player), None
        )
        topic = Const((to or source).declaration.name)
        self.sites[site].topic = self._report(
            "draws", topic, card, owner or self._on_turn(), audience
        )
        return card

    def show(self, player: Value, name: Value, value: Value) -> None:
        flow, seat = self.flow, self._seat(player)

        def of(own: Value) -> None:
            if (kind := kind_of(flow, own)) in ("list", "slots", "pile"):
                iterate(flow, own, tell)
            elif kind not in ("number", "object", "tuple"):
                raise RefusalError("show takes a value, a list or a pile. Use sorted(...) on this.")
            else:
                tell(own)

        def tell(item: Value) -> None:
            if (
                kind_of(flow, item) == "number"
                and (type := flow.type_of(item)).high - type.low > MOST_OPTIONS
            ):
                message = f"a number that is shown must be from -{_FARTHEST} to {_FARTHEST}"
                item = bounded(flow, item, -_FARTHEST, _FARTHEST, message)
            each_value(flow, name, lambda own: report(own, item))

        def report(name: Const, item: Value) -> None:
            self._report("is shown", name, item, seat, self._only(seat))

        split(flow, value, of)

    def begin_turn(self, player: Value) -> None:
        flow, self.has_turns = self.flow, True
        turn = flow.emit("add", flow.emit("mul", self._seat(player), 2), 1)
        flow.do(
            "store", TURN, flow.emit("add", turn, flow.emit("eq", flow.emit("load", TURN), turn))
        )
        flow.do("store", TURN_BEGINS, 1)

    def finish(self, outcomes: Value) -> None:
        flow, (low, high) = self.flow, self.scale
        wanted = f"play() must return an outcome for each player, as a list of {self.players}"
        bounds = f"an outcome is not from {low:g} to {high:g}. For points, give outcome_bounds="

        def of(own: Value) -> None:
            alone = self.players == 1 and kind_of(flow, own) == "number"
            if not alone and kind_of(flow, own) not in ("list", "tuple", "slots", "lazy"):
                flow.fail(wanted)
            if not alone:
                own = as_sequence(flow, own)
                flow.check(operations.equals(flow, length(flow, own), Const(self.players)), wanted)
            for player, outcome in enumerate(
                [own] if alone else operations.unpack(flow, own, self.players)
            ):
                outcome = number(flow, outcome, "outcomes that are numbers")
                for pair in ((Const(float(low)), outcome), (outcome, Const(float(high)))):
                    flow.check(flow.emit("ole", *pair, type=BOOL), bounds)
                flow.do("store", self.menu + 2 * player, outcome)
                flow.do("store", self.menu + 2 * player + 1, flow.emit("ashr", outcome, 32))

        split(flow, outcomes, of)
        flow.do("store", MOVER, OVER)
        self.sites.append(Site(flow.line, -1, 0, flow.block, None))

    def topics(self) -> list[Topic]:
        return [
            Topic(verb, name, self._options(name, type), at in self._public, at in self._private)  # type: ignore[arg-type]
            for at, ((verb, name), type) in enumerate(self.flow.memory.topics.items())
        ]

    def _pause(self, topic: int, mover: Scalar, moves: float) -> Scalar:
        flow = self.flow
        flow.do("store", MOVER, mover)
        resumes = flow.new_block()
        self.sites.append(Site(flow.line, topic, int(moves), flow.block, resumes, flow.names()))
        flow.block.successors, flow.block = (resumes,), resumes
        flow.do("keep", mover)
        return flow.emit("move", type=whole(0, moves - 1))

    def _seat(self, player: Value) -> Scalar:
        return bounded(
            self.flow, player, 0, self.players - 1, f"players are numbered 0 to {self.players - 1}"
        )

    def _on_turn(self) -> Scalar:
        """The player whose turn it is, or -1."""
        flow = self.flow
        return flow.emit("ashr", flow.emit("sub", flow.emit("load", TURN), 1), 1)

    def _audience(self, alone: Value) -> Value:
        """A bit for one player, or for all if it is None."""

        def of(own: Value) -> Scalar:
            if isinstance(own, Const) and own.value is None:
                return self._everybody
            return self._only(self._seat(own))

        return split(self.flow, alone, of)

    def _only(self, seat: Scalar) -> Scalar:
        return gather(self.flow, seat, [1 << player for player in range(self.players)])

    def _seeing(self, source: Part, to: Part) -> Scalar:
        def seeing(one: int, other: int) -> int:
            return source.declaration.audience(one) | to.declaration.audience(other)

        key = "seeing", source.declaration, to.declaration
        return tabulate(self.flow, seeing, source.index, to.index, key=key) or self._everybody

    def _listed(self, type: Type, given: bool = False) -> Type:
        """The same values, each one a constant."""
        constants = self.flow.constants

        def listed() -> Type | None:
            values = constants.values_of(type, MOST_OPTIONS)
            return None if values is None else constants.type_of_any(list(map(as_option, values)))

        found: Type | None = (
            listed() if type.cell else constants.remembered(("listed", type), listed)
        )
        if found is None:
            raise RefusalError(
                f"this could be more than {MOST_OPTIONS:,} different things. "
                + (
                    "Split the choice into steps."
                    if given
                    else "In a choice, give all that could ever be offered, as in among=range(100)."
                )
            )
        return found

    def _topic(self, verb: Verb, name: Const, possible: Type) -> tuple[int, Sequence[Any]]:
        if not isinstance(name.value, str):
            raise RefusalError(
                'the name comes second, and is text, as in self.choose(player, "move", moves).'
            )
        flow, key = self.flow, (verb, name.value)
        held = flow.memory.topics.get(key)
        flow.memory.topics[key] = joined = flow.types.join(held or NOTHING, possible)
        flow.types.changed |= joined is not held
        return list(flow.memory.topics).index(key), self._options(name.value, joined)

    def _note_order(self, name: Const, options: Value) -> None:
        """Options that are written out are numbered in that order."""
        if isinstance(options, Const) and isinstance(options.value, list | tuple | dict):
            written = self.flow.memory.written.setdefault(str(name.value), {})
            for option in options.value:
                if (word := self.flow.constants.word(as_option(option))) not in written:
                    written[word], self.flow.types.changed = len(written), True

    def _options(self, name: str, type: Type) -> Sequence[Any]:
        constants, written = self.flow.constants, self.flow.memory.written.get(name, {})

        def rank(value: Any) -> tuple[Any, ...]:
            if value.__class__ is tuple:
                return 2, len(value), *map(rank, value)
            return (0, constants.number(value)) if as_number(value) is None else (1, value)

        def ordered() -> Sequence[Any]:
            if (values := constants.values_of(type, MOST_OPTIONS)) is None:
                raise RefusalError(
                    f"this has more than {MOST_OPTIONS:,} options in all. Split it into steps."
                )
            return sorted(values, key=lambda v: (written.get(constants.word(v), inf), rank(v)))

        options: Sequence[Any] = constants.remembered((name, type, len(written)), ordered)
        return options

    def _report(self, verb: Verb, name: Const, value: Value, actor: Value, audience: Value) -> int:
        topic, options = self._topic(verb, name, self._listed(self.flow.type_of(value)))
        self._tell(topic, position(self.flow, value, options), actor, audience)
        return topic

    def _tell(self, topic: int, option: Value, actor: Value, audience: Value) -> None:
        flow = self.flow
        if (seen := flow.type_of(audience)).high == self._everybody.value:
            self._public.add(topic)
        if seen.low < self._everybody.value:
            self._private.add(topic)
        count = flow.emit("peek", EVENT_COUNT)
        flow.check(
            flow.emit("slt", count, MOST_EVENTS, type=BOOL),
            f"over {MOST_EVENTS} things are shown at once",
        )
        first = flow.emit("add", flow.emit("mul", count, EVENT_WIDTH), EVENTS)
        for at, word in enumerate((topic, option, actor, audience)):
            flow.do("poke", flow.emit("add", first, at), word)  # type: ignore[arg-type]
        flow.do("poke", EVENT_COUNT, flow.emit("add", count, 1))

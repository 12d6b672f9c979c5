"""The table of any `Rules`, made from their declarations: piles as cards, and shapes as boards."""

import copy
import random
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from math import prod
from typing import Any, NamedTuple

import numpy as np

from ludometer.game import CHANCE, OVER
from ludometer.play.views.base import Clicks, Line, Scene, Step, View
from ludometer.rules.compiler.program import Program
from ludometer.rules.declarations import TURN, Declaration, Rules, label
from ludometer.rules.game import RulesGame, rows_of
from ludometer.rules.plain import Position, play_plainly
from ludometer.rules.text import Event
from ludometer.support.errors import InputError

_NAMES_A_PLAYER = re.compile(r"(?i)\b(target|player|opponent|rival|victim|partner|whom?)$")
_TRIAL_GAMES, _TRIAL_MOVES = 20, 500


class _Part(NamedTuple):
    """A slot or a pile of one owner's, or of nobody's, as the viewer sees it."""

    declaration: Declaration
    owner: int | None
    place: str
    # A slot's columns, or a pile's count of each kind. Empty if the viewer may not see them.
    seen: list[int]
    # Of a pile.
    size: int

    @property
    def cards(self) -> Counter[str]:
        kinds = self.declaration.values if self.declaration.is_pile else ()
        return Counter({label(kind): n for kind, n in zip(kinds, self.seen, strict=False) if n})

    @property
    def is_dice(self) -> bool:
        return self.declaration.is_pile and "dice" in self.declaration.name

    def holds(self, kind: Any) -> int:
        at = self.declaration.values.place(kind)
        return self.seen[at] if self.seen and at is not None else 0


class RulesView(View):
    """`Rules` say who sees each event, slot and pile, so this tells all that the player sees."""

    template = "rules"
    game: RulesGame

    def begin(self, start: bytes) -> None:
        self._labels = [plate.label for plate in self.plates]
        self._of_players = _choices_of_players(self.game.rules, self.game.program)
        self._rolls: list[str] = []
        self._after_roll, self._own_text = False, ""
        super().begin(start)

    def tell(self, step: Step) -> list[Line]:
        events = [*map(self._with_names, self.game.events(step.before, step.move))]
        told = [(event, event.told_to(self.player, self._labels)) for event in events]
        lines = [Line(text, own.actor if own.actor >= 0 else None) for own, text in told if text]
        if told[0][1]:
            is_roll = events[0].topic.verb == "rolls"
            if is_roll:
                self._rolls = [*self._rolls[-7:] * self._after_roll, label(events[0].option)]
            self._after_roll = is_roll
        changes = self._changes(step, events[0] if told[0][1] else None)
        return lines + [Line(text, minor=True) for text in changes]

    def words(self, state: bytes, move: int) -> str:
        name, option = self.game.choices[move]
        return f"{name}: {self._labels[option] if name in self._of_players else label(option)}"

    def scene(self, state: bytes) -> Scene:
        things: dict[int | None, list[Scene]] = {
            own: [] for own in [None, *range(len(self.plates))]
        }
        parts = [*self._parts(state)]
        for part in parts:
            if part.seen or part.declaration.is_pile:
                things[part.owner].append(self._drawn(part))
        turn, mover = (int(rows_of([state])[0, TURN]) - 1) // 2, self.game.mover(state)
        is_open = mover == OVER or (self.game.perfect_information and mover != CHANCE)
        active = mover if is_open else turn
        count = len(self.plates)
        seats = [
            {"seat": at, "plate": self.plates[at], "things": things[at], "active": at == active}
            for at in ((self.player + later) % count for later in range(count))
        ]
        # It stays as it is while chance moves, or a secret roll would show.
        if hasattr(self.game.rules, "render") and mover != CHANCE:
            self._own_text = self.text(state)
        return {
            "seats": seats,
            "shared": things[None],
            "rolls": [] if any(part.is_dice and part.size for part in parts) else self._rolls,
            "text": self._own_text,
        }

    def question(self, state: bytes) -> str:
        return f"Choose: {self.game.choices[self.game.actions(state)[0]][0]}"

    def clicks(self, state: bytes, actions: Sequence[int]) -> dict[int, Clicks]:
        name = self.game.choices[actions[0]][0]
        offered = {action: self.game.choices[action][1] for action in actions}
        if name in self._of_players:
            return {action: Clicks([f"seat-{option}"]) for action, option in offered.items()}
        mine = (self.game.mover(state), None)
        parts = [p for own in mine for p in self._parts(state) if p.owner == own and p.seen]
        every = [option for own, option in self.game.choices if own == name]
        results = self._results(state, actions)
        found = [_on_pile(part, offered, results) for part in parts if part.declaration.is_pile]
        boards = [part for part in parts if part.declaration.shape]
        found += [_by_effect(part, offered, every, results) for part in boards]
        found += [_by_coordinates(part, offered, every) for part in boards]
        return next(filter(None, found), {})

    def _results(self, state: bytes, actions: Sequence[int]) -> dict[int, dict[str, _Part]]:
        """The table after each action. With anything hidden, to look ahead would be to peek."""
        results = {}
        for action in actions if self.game.perfect_information else ():
            with suppress(InputError):  # it is told if the action is taken
                after = self._parts(self.game.step(state, action))
                results[action] = {part.place: part for part in after}
        return results

    def _parts(self, state: bytes) -> Iterator[_Part]:
        row = rows_of([state])[0]
        for number, own in enumerate(self.game.program.declarations):
            owners = range(own.players) if own.per_player else [None]
            by_owner = row[own.offset : own.offset + own.width].reshape(len(owners), -1).tolist()
            for owner, columns in zip(owners, by_owner, strict=True):
                seen = columns[own.is_pile :] if own.audience(owner) >> self.player & 1 else []
                size = columns[0] if own.is_pile else 0
                yield _Part(own, owner, f"{number}-{owner}", seen, size)

    def _drawn(self, part: _Part) -> Scene:
        own = part.declaration
        thing = {"name": own.name.replace("_", " "), "place": part.place}
        if own.is_pile:
            cards = [(at, label(own.values[at]), n) for at, n in enumerate(part.seen) if n]
            return thing | {"kind": "pile", "size": part.size, "cards": cards, "dice": part.is_dice}
        cells = [self._cell(own, own.values[at]) for at in part.seen]
        kind, width = ("board", own.shape[-1]) if own.shape else ("value", 1)
        return thing | {"kind": kind, "cells": cells, "width": width, "shape": own.shape}

    def _cell(self, own: Declaration, value: Any) -> tuple[str, int | None]:
        """Its words, and the player whom it stands for, if any."""
        if type(value) is int and _holds_players(own, self.game.rules):
            return self._labels[value], value
        if value is None or type(value) is bool:
            return {True: "yes", False: "no", None: ""}[value], None
        return label(value), None

    def _with_names(self, event: Event) -> Event:
        if event.topic.verb == "chooses" and event.topic.name in self._of_players:
            return event._replace(option=self._labels[event.option])
        return event

    def _changes(self, step: Step, told: Event | None) -> Iterator[str]:
        """What a move does to the piles and single slots in sight, beyond what was `told`."""
        pairs = zip(self._parts(step.before), self._parts(step.after), strict=True)
        changed = [(old, new) for old, new in pairs if old.seen != new.seen]
        gained = sum((new.cards - old.cards for old, new in changed), Counter[str]())
        for old, new in changed:
            own = new.declaration
            name = own.name + ("" if new.owner is None else f" of {self._labels[new.owner]}")
            if own.shape == ():
                yield f"{name}: {self._cell(own, own.values[new.seen[0]])[0] or 'none'}"
            is_theirs = told and new.owner in (None, told.actor)
            named = Counter([label(told.option)] if told and is_theirs else [])
            # A card that moves in sight is told once, where it arrives.
            lost = old.cards - new.cards - gained
            for verb, cards in (("loses", lost), ("gains", new.cards - old.cards)):
                if cards and cards != named and not new.is_dice:
                    names = (card + f" ×{count}" * (count > 1) for card, count in cards.items())
                    yield f"{name} {verb} {', '.join(names)}"


def _holds_players(own: Declaration, rules: Rules) -> bool:
    """As in `slot(self.players)` or `slot([None, *self.players])`, but not `slot(range(2))`."""
    values = own.values.listed
    if isinstance(values, range):
        return values is rules.players
    whole = [value for value in values if type(value) is int]
    return whole == [*rules.players] and len(values) > len(whole) > 1


def _on_pile(
    part: _Part, offered: dict[int, Any], results: dict[int, dict[str, _Part]]
) -> dict[int, Clicks]:
    """The pile must hold every card on offer and, as far as can be told, lose the chosen one."""
    places = {action: part.declaration.values.place(card) for action, card in offered.items()}
    cards = {action: offered[action] for action, at in places.items() if at is not None}

    def is_taken(action: int) -> bool:
        left = {other: after[part.place].holds(cards[action]) for other, after in results.items()}
        return action not in left or left[action] < max(left.values())

    if not (all(map(part.holds, cards.values())) and any(map(is_taken, cards))):
        return {}
    return {action: Clicks([f"{part.place}-{places[action]}"]) for action in cards}


def _by_effect(
    board: _Part, offered: dict[int, Any], every: list[Any], results: dict[int, dict[str, _Part]]
) -> dict[int, Clicks]:
    """Where each option changes one cell of its own. A column's number takes the whole column."""
    cells = {}
    for action, after in results.items():
        changed = np.flatnonzero(np.not_equal(board.seen, after[board.place].seen))
        if len(changed) == 1:
            cells[action] = int(changed[0])
    if len({*cells.values()}) < len(offered):
        return {}
    width = board.declaration.axes[-1]
    column = range(0, len(board.seen) * (len(every) == width), width)
    return {
        action: Clicks(
            [f"{board.place}-{cell}"], [f"{board.place}-{cell % width + top}" for top in column]
        )
        for action, cell in cells.items()
    }


def _by_coordinates(board: _Part, offered: dict[int, Any], every: list[Any]) -> dict[int, Clicks]:
    """Where options are cells, as `(y, x)` or counted from 0, or paths such as `(from, to)`."""
    shape = board.declaration.shape or ()
    numbers = [option for option in every if type(option) is int]

    def path(option: Any) -> list[int]:
        if type(option) is int:
            return [option] if sorted(numbers) == [*range(prod(shape))] else []
        try:
            cells = np.array(option, ndmin=1).reshape(-1, len(shape))
            return [int(cell) for cell in np.ravel(np.ravel_multi_index(tuple(cells.T), shape))]
        except (TypeError, ValueError):
            return []

    if not all(path(option) for option in every if type(option) in (int, tuple)):
        return {}
    paths = {action: path(o) for action, o in offered.items() if type(o) in (int, tuple)}
    return {a: Clicks([f"{board.place}-{cell}" for cell in cells]) for a, cells in paths.items()}


class _Player(int):
    """A number that came from `self.players`."""


def _choices_of_players(rules: Rules, program: Program) -> set[str]:
    """The choices whose options are players, as their names say or as some plain games show."""
    numbered = {
        topic.name
        for topic in program.topics
        if topic.verb == "chooses"
        and all(type(option) is int and option in rules.players for option in topic.options)
    }
    found = set(filter(_NAMES_A_PLAYER.search, numbered))
    twin, rng = copy.copy(rules), random.Random(0)

    def choose(player: int, name: str, options: Any, **settings: Any) -> Any:
        offered = list(options)
        if name in numbered and all(type(option) is _Player for option in offered):
            found.add(name)
        return rules.choose(player, name, offered, **settings)

    def decide(position: Position) -> int | None:
        return rng.choice([*position.moves]) if rng.random() > 1 / _TRIAL_MOVES else None

    vars(twin).update(players=[*map(_Player, rules.players)], choose=choose)
    for _ in range(_TRIAL_GAMES):
        if found != numbered:
            with suppress(Exception):  # a bug is told if play reaches it
                play_plainly(twin, program, decide)
    return found

"""Positions and events in words, as one player sees them."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from ludometer.rules.compiler.pauses import Topic
from ludometer.rules.declarations import Declaration, Pile, Slots, label


class Event(NamedTuple):
    """`actor` is the player whom it concerns, or -1. `audience` has a bit for each who sees it."""

    topic: Topic
    option: Any
    actor: int
    audience: int

    @property
    def name(self) -> str:
        """Without who did it, as in `play: Baron` or `rolls 4`."""
        verb, name, what = self.topic.verb, self.topic.name, label(self.option)
        return f"{name}: {what}" if verb in ("chooses", "is shown") else f"{verb} {what}"

    def told_to(self, player: int, seats: Sequence[str]) -> str | None:
        """None if the player sees nothing of it. Any draw shows in the sizes of the piles."""
        who, verb = seats[self.actor] if self.actor >= 0 else "chance", self.topic.verb
        if not self.audience >> player & 1:
            return f"{who} draws a card" if verb == "draws" else None
        return (
            f"{who} {verb} {self.name}" if verb in ("chooses", "is shown") else f"{who} {self.name}"
        )


def seat_names(roles: Sequence[str]) -> list[str]:
    """The roles, numbered where several players share one."""
    return [
        role if roles.count(role) == 1 else f"{role} {seat + 1}" for seat, role in enumerate(roles)
    ]


def table_text(
    declarations: Sequence[Declaration], seats: Sequence[str], player: int, hides: bool
) -> str:
    """All that a player sees of the position that is being read."""
    return "\n".join(line for own in declarations for line in _lines(own, seats, player, hides))


def _lines(own: Declaration, seats: Sequence[str], player: int, hides: bool) -> Iterator[str]:
    for owner in range(len(seats)) if own.per_player else [None]:
        name = own.name if owner is None else f"{own.name} of {seats[owner]}"
        indices, seen = (
            () if owner is None else (owner,),
            not hides or own.audience(owner) >> player & 1,
        )
        if own.is_pile:
            pile = Pile(own, indices)
            counts = {label(kind): pile.count(kind) for kind in own.values if kind in pile}
            cards = ", ".join(
                kind if count == 1 else f"{kind} ×{count}" for kind, count in counts.items()
            )
            yield f"{name}: {(cards if seen else f'{len(pile)} unseen') if pile else 'empty'}"
        elif seen:
            first, *grid = _grid(Slots(own, indices).read())
            yield from (
                [f"{name}:", *(f"  {row}" for row in (first, *grid))]
                if grid
                else [f"{name}: {first}"]
            )


def _grid(value: Any) -> list[str]:
    """A line for each index but the last."""
    if not isinstance(value, Slots):
        return [label(value)]
    if len(value.axes) > 1:
        return [line for part in value for line in _grid(part)]
    width = max(len(_cell(own)) for own in value.declaration.values[:1000])
    return [" ".join(f"{_cell(own):>{width}}" for own in value)]


def _cell(value: Any) -> str:
    return "." if value is None or value is False else "x" if value is True else label(value)

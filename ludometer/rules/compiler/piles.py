"""A pile's columns: its size, and then how many it has of each kind."""

import operator
from collections.abc import Sequence

from ludometer.rules.compiler.arithmetic import bounded, calculate
from ludometer.rules.compiler.flow import Flow, Value
from ludometer.rules.compiler.types import whole
from ludometer.rules.compiler.words import Part, Scalar
from ludometer.rules.declarations import Declaration

# Of a kind that `add` makes, so that the cards in the box do not tell how many there can be.
MOST_MINTED = 9999


def most_of_each(flow: Flow, pile: Declaration) -> Sequence[int]:
    """How many of each of its kinds a pile can ever have."""
    minted = flow.memory.minted

    def count() -> list[int]:
        piles = [own for own in flow.memory.declarations if own.is_pile]
        in_box = dict.fromkeys(pile.values, 0)
        for own in piles:
            for kind, start in zip(own.values, own.start, strict=True):
                in_box[kind] = in_box.get(kind, 0) + start * (own.players if own.per_player else 1)
        return [max(in_box[kind], MOST_MINTED * (kind in minted), 1) for kind in pile.values]

    most: list[int] = flow.constants.remembered(("most", pile, len(minted)), count)
    return most


def pile_size(flow: Flow, pile: Part) -> Scalar:
    return flow.emit(
        "load", pile.offset(flow), type=whole(0, sum(most_of_each(flow, pile.declaration)))
    )


def held(flow: Flow, pile: Part, place: Value) -> Scalar:
    """How many it has of the kind in this place."""
    type = whole(0, max(most_of_each(flow, pile.declaration)))
    return flow.emit("load", _column(flow, pile, place), type=type)


def change(flow: Flow, pile: Part, place: Value, more: Scalar) -> None:
    name, most = pile.declaration.name, max(most_of_each(flow, pile.declaration))
    count = calculate(flow, operator.add, held(flow, pile, place), more)
    count = bounded(
        flow, count, 0, float("inf"), f"a card is taken from {name}, which has none of it"
    )
    count = bounded(flow, count, 0, most, f"{name} gets more than {most:,} of one kind")
    flow.do("store", _column(flow, pile, place), count)
    flow.do("store", pile.offset(flow), flow.emit("add", pile_size(flow, pile), more))


def mint(flow: Flow, pile: Part) -> None:
    """Note that cards of this pile's kinds are made during play."""
    if new := set(pile.declaration.values) - flow.memory.minted:
        flow.memory.minted |= new
        flow.types.changed = True


def _column(flow: Flow, pile: Part, place: Value) -> Scalar:
    return flow.emit("add", flow.emit("add", pile.offset(flow), 1), place)

from dataclasses import dataclass, field
from enum import IntEnum
from typing import NamedTuple

import pytest

from ludometer import OVER, solve
from ludometer.envs.engines import tabulation
from ludometer.support.errors import RulesError


class Sword(NamedTuple):
    level: int


class Shield(NamedTuple):
    level: int


@dataclass(frozen=True)
class Pouch:
    coins: int = field(compare=False)


class Suit(IntEnum):
    HEARTS = 1


PAIRS = [
    (Sword(1), Shield(1)),
    (1, True),
    (1, 1.0),
    (1, Suit.HEARTS),
    (Pouch(1), Pouch(2)),
    ((0, (Sword(1),)), (0, (Shield(1),))),
    (frozenset({1}), frozenset({True})),
]


class Carry:
    """Walk, pick one of two things, and carry it to the end. The second takes `detour` steps."""

    roles, num_actions, perfect_information = ("solo",), 2, True

    def __init__(self, things, prizes, detour=0):
        self.things, self.prizes, self.detour = things, prizes, detour

    def start(self):
        return (0, None, 0)

    def mover(self, state):
        return OVER if state[0] == 20 else 0

    def actions(self, state):
        return (0, 1) if state[0] == 10 else (0,)

    def step(self, state, move):
        place, thing, delay = state
        if place == 10:
            return (11, self.things[move], move * self.detour)
        return (place, thing, delay - 1) if delay else (place + 1, thing, 0)

    def outcome(self, state):
        return [self.prizes[repr(state[1]) == repr(self.things[1])]]

    def observe(self, state, player):
        return [state[0]]


@pytest.mark.medium
@pytest.mark.parametrize("packed", [False, True])
@pytest.mark.parametrize("detour", [0, 3], ids=["side by side", "far apart"])
@pytest.mark.parametrize("things", PAIRS, ids=repr)
def test_equal_states_must_play_out_alike(things, detour, packed, monkeypatch):
    monkeypatch.setattr(tabulation, "_LARGE", 4 if packed else 10**6)
    with pytest.raises(RulesError, match=r"equals the state .* outcome\(\) tells them apart after"):
        solve(Carry(things, (0, 1), detour))
    harmless = solve(Carry(things, (1, 1), detour))
    assert harmless["solver"]["states"] == 21 + detour


@dataclass(frozen=True)
class Heaps:
    sizes: frozenset
    order: tuple = field(compare=False)


class Mirrored(Carry):
    """Take one from either heap. Heaps in the other order are the same position."""

    def start(self):
        return Heaps(frozenset({3}), (3, 3))

    def mover(self, state):
        return 0 if all(state.order) else OVER

    def actions(self, state):
        return (0, 1)

    def step(self, state, move):
        order = tuple(size - (heap == move) for heap, size in enumerate(state.order))
        return Heaps(frozenset(order), order)

    def outcome(self, state):
        return [max(state.order) / 3]

    def observe(self, state, player):
        return state.order


def test_mirror_images_may_be_one_state():
    result = solve(Mirrored((), ()))
    assert (result.roles["solo"]["optimal"].value, result["solver"]["states"]) == (1, 9)

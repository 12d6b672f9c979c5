"""Rules that change their state, exit, stall or list too much, wherever they are called from."""

import itertools
import random
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
import pytest

from ludometer import CHANCE, OVER, Batch, InputError, solve
from ludometer.envs.engines import expansion, tabulation
from ludometer.envs.engines.loop import LoopEngine
from ludometer.envs.engines.tabulation import tabulate
from ludometer.envs.validation.checks import check_rules
from ludometer.envs.validation.mutation import Imprint, can_change


@dataclass(unsafe_hash=True)
class Place:
    depth: int
    notes: dict = field(default_factory=lambda: {"seen": [0]}, compare=False, repr=False)


class Corridor:
    """Walk on with 0 or give up with 1. At the far end a coin is tossed, and either side wins."""

    roles, num_actions, perfect_information = ("walker",), 2, True

    def __init__(self, length=3, **faults):
        self.length, self.faults = length, faults

    def _maybe(self, rule, state, usual):
        return (
            self.faults[rule](state)
            if state.depth == self.length and rule in self.faults
            else usual
        )

    def start(self):
        return Place(0)

    def mover(self, state):
        usual = 0 if 0 <= state.depth < self.length else OVER
        return self._maybe("mover", state, CHANCE if state.depth == self.length else usual)

    def chances(self, state):
        return self._maybe("chances", state, [(0, 0.5), (2, 0.5)])

    def actions(self, state):
        return self._maybe("actions", state, [0, 1])

    def step(self, state, move):
        return self._maybe("step", state, Place(-1 if move == 1 else state.depth + 1))

    def outcome(self, state):
        return [state.depth > 0]

    def observe(self, state, player):
        return [state.depth]


def walk(game):
    batch = Batch(LoopEngine(game), 1, np.random.default_rng(0))
    for _ in range(game.length):
        batch.step(np.arange(1), [0])


def spin(state):
    while True:
        with suppress(Exception):
            sum(range(100))


def advance_in_place(state):
    state.depth += 1
    return state


def scribble(state):
    state.notes["seen"].append(1)
    return Place(-1)


@pytest.mark.parametrize("caller", [check_rules, tabulate, walk])
@pytest.mark.parametrize(
    ("faults", "message"),
    [
        ({"step": advance_in_place}, r"step\(state, \d\) mutated"),
        ({"step": scribble}, r"step\(state, \d\) mutated"),
        (
            {"step": lambda _: sys.exit(0)},
            r"step\(\) \(.*test_faults.py, line \d+\) called sys.exit",
        ),
        ({"mover": spin}, r"mover\(\) .* has not returned after 0.3 s"),
        ({"chances": lambda _: time.sleep(60)}, r"chances\(\) .* has not returned"),
        ({"chances": lambda _: ((n, 1e-6) for n in range(10**6))}, r"chances\(\) lists more than"),
        ({"mover": lambda _: 0, "actions": lambda _: itertools.count()}, "List each once"),
    ],
)
def test_the_rule_and_the_moves_are_named(caller, faults, message, monkeypatch):
    if "has not returned" in message:
        monkeypatch.setenv("LUDOMETER_RULE_SECONDS", "0.3")
    with pytest.raises(InputError, match=rf"after the moves \[0, 0, 0\], .*{message}"):
        caller(Corridor(**faults))


def test_a_stall_is_caught_in_any_thread(monkeypatch):
    monkeypatch.setenv("LUDOMETER_RULE_SECONDS", "0.3")
    with ThreadPoolExecutor() as pool, pytest.raises(InputError, match="has not returned"):
        pool.submit(check_rules, Corridor(step=spin)).result()


def test_many_calls_that_each_return_are_no_stall(monkeypatch):
    class Slow(Corridor):
        def mover(self, state):
            time.sleep(0.03)
            return super().mover(state)

    monkeypatch.setenv("LUDOMETER_RULE_SECONDS", "0.5")
    assert len(tabulate(Slow(25)).states) == 28


@pytest.mark.medium
@pytest.mark.parametrize("packed_from", [100, 10**6])
@pytest.mark.parametrize(
    ("faults", "message"),
    [
        ({"step": advance_in_place}, r"step\(state, 0\) mutated"),
        ({"chances": lambda state: scribble(state) and [(0, 1)]}, r"chances\(\) mutated"),
        ({"step": lambda _: Place(-random.getrandbits(60))}, "unequal states"),
    ],
)
def test_a_bug_beyond_the_first_check_is_refused(packed_from, faults, message, monkeypatch):
    monkeypatch.setattr(tabulation, "_LARGE", packed_from)
    with pytest.raises(InputError, match=rf"after 1500 moves that begin \[0, 0, .*{message}"):
        solve(Corridor(1500, **faults))


def test_chance_that_never_ends_is_refused_as_it_is_played():
    class Spinning(Corridor):
        def mover(self, state):
            return CHANCE

        def start(self):
            return 0

        def chances(self, state):
            return [(0, 1)]

        def step(self, state, move):
            return 0

        def observe(self, state, player):
            return [0]

    with pytest.raises(InputError, match="CHANCE 50,000 times in a row"):
        walk(Spinning())


class Board:
    __slots__ = ("__dict__", "_legal", "cells", "owner")

    def __init__(self):
        self._legal, self._memo, self.cells, self.owner = None, {1: 2}, np.zeros(3), self
        self._pile = [{"top": (0, [1])}]

    @cached_property
    def score(self):
        return 0


@pytest.mark.parametrize(
    ("touch", "is_change"),
    [
        (lambda board: board.score, False),
        (lambda board: setattr(board, "_legal", [0]), False),
        (lambda board: board._memo.update({3: 4}), False),
        (lambda board: board._memo.update({1: 4}), True),
        (lambda board: board.cells.fill(1), True),
        (lambda board: board._pile[0]["top"][1].pop(), True),
        (lambda board: setattr(board, "winner", 0), True),
    ],
)
def test_a_change_at_any_depth_counts_and_a_filled_cache_does_not(touch, is_change):
    imprint = Imprint((0, (board := Board(),)))
    touch(board)
    assert imprint.is_outdated() == is_change


@dataclass(frozen=True)
class Frozen:
    held: object = field(compare=False)


@pytest.mark.parametrize("wrap", [lambda inner: (0, inner), Frozen])
def test_only_a_state_that_holds_something_mutable_is_watched(wrap):
    fixed, loose = frozenset({(1, "a")}), [1]
    for _ in range(5000):
        fixed, loose = wrap(fixed), wrap(loose)
    assert not can_change(fixed)
    assert can_change(loose)


@pytest.mark.parametrize("draw", [random.random, np.random.random])
def test_a_global_generator_is_noticed_where_steps_are_not_repeated(draw, monkeypatch):
    monkeypatch.setattr(expansion, "_ALWAYS_REPEATED", 0)
    monkeypatch.setattr(expansion, "_REPEAT_EVERY", 1000)
    with pytest.raises(InputError, match=r"after the moves \[0, 0, 0\], .*unequal states"):
        tabulate(Corridor(step=lambda _: Place(-1 - draw())))


@pytest.mark.medium
@pytest.mark.parametrize("result", [1.5, -1, float("nan"), "won", None, [1], np.ones(2)])
def test_a_bad_outcome_beyond_the_first_check_is_refused(result):
    class Overpaid(Corridor):
        def outcome(self, state):
            return [result if state.depth > 0 else 0]

    with pytest.raises(InputError, match=r"after 1501 moves .* and end \[0, .*the outcome is"):
        solve(Overpaid(1500))

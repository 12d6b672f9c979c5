"""Ur's compiled rules over arrays. A code is the game's own state, as an int64."""

from collections.abc import Sequence

import numpy as np

from ludometer.engine import NumberedEngine
from ludometer.envs.engines.compiled import compiler
from ludometer.envs.ur import observation
from ludometer.envs.ur import rules as ur
from ludometer.envs.ur.bits import spread
from ludometer.envs.ur.game import Ur
from ludometer.envs.ur.rules import SOURCES, Rules
from ludometer.game import CHANCE, State
from ludometer.support.arrays import Bools, Codes, Floats, Ints, Observations

kernel = compiler(*SOURCES)


class UrEngine(NumberedEngine):
    """Compiled loops over the rules."""

    def __init__(self, game: Ur) -> None:
        super().__init__(game)
        self.rules = game.rules

    def encode(self, states: Sequence[State]) -> Codes:
        return np.array(states, np.int64)

    def decode(self, codes: Codes) -> list[State]:
        states: list[State] = codes.tolist()
        return states

    def movers(self, codes: Codes) -> Ints:
        movers = np.empty(len(codes), np.int64)
        _fill_movers(as_ints(codes), movers)
        return movers

    def masks(self, codes: Codes) -> Bools:
        legal = np.empty(len(codes), np.int64)
        _fill_actions(self.rules, as_ints(codes), legal)
        return spread(legal.reshape(-1, 1), (self.rules.goal + 1,), np.bool_)

    def step(self, codes: Codes, actions: Ints) -> Codes:
        after = np.array(codes, np.int64)
        _act(self.rules, after, as_ints(actions))
        return after

    def settle(self, codes: Codes, rng: np.random.Generator) -> Codes:
        after = np.array(codes, np.int64)
        _roll(self.rules, after, rng.random(np.count_nonzero(self.movers(after) == CHANCE)))
        return after

    def branch(self, codes: Codes, limits: Ints) -> tuple[Ints, Floats, Codes]:
        ways = np.array(self.rules.ways)
        rows, rolls = np.nonzero(np.outer(limits >= np.count_nonzero(ways), ways))
        after = as_ints(codes[rows])
        # A roll's first throw follows those of all lower rolls.
        _roll(self.rules, after, (ways.cumsum() - ways)[rolls] / ur.THROWS)
        return rows, ways[rolls] / ur.THROWS, after

    def outcomes(self, codes: Codes) -> Floats:
        outcomes = np.empty((len(codes), 2))
        _fill_outcomes(as_ints(codes), outcomes)
        return outcomes

    def observe(self, codes: Codes, players: Ints) -> Observations:
        return observation.observe(self.rules, as_ints(codes), as_ints(players))


def as_ints(array: Codes) -> Ints:
    """The array in the one layout that kernels are compiled for."""
    return np.ascontiguousarray(array, np.int64)


@kernel
def _fill_movers(states: Ints, movers: Ints) -> None:
    for row in range(len(states)):
        movers[row] = ur.mover(states[row])


@kernel
def _fill_actions(rules: Rules, states: Ints, legal: Ints) -> None:
    for row in range(len(states)):
        legal[row] = ur.actions(rules, states[row])


@kernel
def _act(rules: Rules, states: Ints, actions: Ints) -> None:
    for row in range(len(states)):
        states[row] = ur.after_action(rules, states[row], actions[row])


@kernel
def _roll(rules: Rules, states: Ints, uniforms: Floats) -> None:
    used = 0
    for row in range(len(states)):
        if ur.mover(states[row]) == CHANCE:
            states[row] = ur.after_roll(states[row], ur.roll_from(rules, uniforms[used]))
            used += 1


@kernel
def _fill_outcomes(states: Ints, outcomes: Floats) -> None:
    for row in range(len(states)):
        for player in range(2):
            outcomes[row, player] = ur.has_won(states[row], player)

"""Human-like players: principles that each keep their best moves, applied in order."""

import re
from dataclasses import dataclass
from typing import Final, cast

import numpy as np
from numpy.typing import NDArray

from ludometer.agents.ur.scores import PRINCIPLE_BITS, SOURCES, Principle, score, survivors
from ludometer.envs.engines.compiled import compiler
from ludometer.envs.ur import rules as ur
from ludometer.envs.ur.engine import UrEngine, as_ints
from ludometer.envs.ur.game import Ur
from ludometer.envs.ur.rules import Rules
from ludometer.policy import Decisions, Policy, positions, uniform
from ludometer.support.arrays import Bools, Floats, Ints
from ludometer.support.errors import InputError, unknown

kernel = compiler(*SOURCES)

PRINCIPLES: Final = tuple(principle.name.lower() for principle in Principle)
ILLEGAL: Final = -1


@dataclass(frozen=True)
class Filter:
    """A policy: uniform over the moves that are left after each principle in turn."""

    principles: tuple[str, ...]

    def __post_init__(self) -> None:
        for name in self.principles:
            if name not in PRINCIPLES:
                raise unknown("principle", name, PRINCIPLES)
            if self.principles.count(name) > 1:
                raise InputError(
                    f"{self} repeats {name!r}. Use each principle at most once: "
                    f"{', '.join(PRINCIPLES)}."
                )

    def __str__(self) -> str:
        return "+".join(self.principles)

    @property
    def packed(self) -> int:
        """The principles in the form that kernels take."""
        numbers = (Principle[name.upper()] for name in self.principles)
        return sum(number << PRINCIPLE_BITS * place for place, number in enumerate(numbers))

    def __call__(self, decisions: Decisions) -> Floats:
        kept = np.empty(decisions.masks.shape, np.bool_)
        _fill_kept(*_rules_and_states(decisions), self.packed, kept)
        return uniform(kept)


def load_filter(game: Ur, name: str) -> Policy | None:
    """The filter with a name such as `hit+safe+extra`, or None for any other kind of name."""
    if name in PRINCIPLES or re.fullmatch(r"[A-Za-z ]*(\+[A-Za-z ]*)+", name):
        return Filter(tuple(part.strip() for part in name.split("+")))
    return None


def move_scores(decisions: Decisions) -> NDArray[np.int8]:
    """Decisions × `PRINCIPLES` × actions: each move's score, 0 or more, or `ILLEGAL`."""
    scores = np.full((len(decisions), len(PRINCIPLES), decisions.masks.shape[1]), ILLEGAL, np.int8)
    _fill_scores(*_rules_and_states(decisions), scores)
    return scores


def _rules_and_states(decisions: Decisions) -> tuple[Rules, Ints]:
    engine, codes = positions(decisions)
    states = codes if isinstance(engine, UrEngine) else np.array(decisions.states)
    return cast(Ur, engine.game).rules, as_ints(states)


@kernel
def _fill_kept(rules: Rules, states: Ints, principles: int, kept: Bools) -> None:
    for row in range(len(states)):
        actions = survivors(rules, principles, states[row])
        for action in range(kept.shape[1]):
            kept[row, action] = actions >> action & 1


@kernel
def _fill_scores(rules: Rules, states: Ints, scores: NDArray[np.int8]) -> None:
    for row in range(len(states)):
        mine, theirs, _, roll = ur.unpack(states[row])
        legal = ur.actions(rules, states[row])
        for action in range(scores.shape[2]):
            if legal >> action & 1:
                for place in range(scores.shape[1]):
                    scores[row, place, action] = score(rules, place + 1, mine, theirs, roll, action)

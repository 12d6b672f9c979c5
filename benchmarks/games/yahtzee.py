"""Solitaire Yahtzee as a `Game`, with the rules and the actions of examples/yahtzee.py."""

from collections import Counter
from collections.abc import Sequence
from functools import cache
from itertools import combinations, combinations_with_replacement, product
from typing import NamedTuple

from ludometer import CHANCE, OVER

FACES, DICE, BOXES, UPPER_BOXES = range(1, 7), 5, 13, 6
BONUS, BONUS_AT, HIGHEST = 35, 63, 375

Dice = tuple[int, ...]
# An action fills a box or, from BOXES on, keeps some dice. A chance move is the dice thrown.
KEEPS = [kept for size in range(DICE) for kept in combinations_with_replacement(FACES, size)]
THROWS = [*KEEPS, *combinations_with_replacement(FACES, DICE)]


class Sheet(NamedTuple):
    empty: tuple[int, ...] = tuple(range(BOXES))
    upper: int = 0
    total: int = 0
    dice: Dice = ()
    throws_left: int = 3


@cache
def odds(count: int) -> list[tuple[int, float]]:
    ways = Counter(tuple(sorted(dice)) for dice in product(FACES, repeat=count))
    return [(THROWS.index(dice), number / len(FACES) ** count) for dice, number in ways.items()]


@cache
def keeps(dice: Dice) -> tuple[int, ...]:
    subsets = {kept for size in range(DICE) for kept in combinations(dice, size)}
    return tuple(sorted(BOXES + KEEPS.index(kept) for kept in subsets))


@cache
def points(dice: Dice) -> list[int]:
    alike, pips = [dice.count(face) for face in FACES], sum(dice)
    run = max(map(len, "".join("x" if count else " " for count in alike).split()))
    return [
        *(face * dice.count(face) for face in FACES),
        *(pips * (max(alike) >= 3), pips * (max(alike) >= 4), 25 * (2 in alike and 3 in alike)),
        *(30 * (run >= 4), 40 * (run >= 5), 50 * (5 in alike), pips),
    ]


class Yahtzee:
    roles, num_actions, perfect_information = ("player",), BOXES + len(KEEPS), True
    outcome_bounds = (0, HIGHEST)

    def start(self) -> Sheet:
        return Sheet()

    def mover(self, state: Sheet) -> int:
        return OVER if not state.empty else 0 if len(state.dice) == DICE else CHANCE

    def chances(self, state: Sheet) -> Sequence[tuple[int, float]]:
        return odds(DICE - len(state.dice))

    def actions(self, state: Sheet) -> Sequence[int]:
        return state.empty + keeps(state.dice) if state.throws_left else state.empty

    def step(self, state: Sheet, move: int) -> Sheet:
        empty, upper, total, dice, throws_left = state
        if len(dice) < DICE:
            return Sheet(empty, upper, total, tuple(sorted(dice + THROWS[move])), throws_left - 1)
        if move >= BOXES:
            return Sheet(empty, upper, total, KEEPS[move - BOXES], throws_left)
        gain = points(dice)[move]
        raised = min(upper + gain * (move < UPPER_BOXES), BONUS_AT)
        gain += BONUS * (upper < raised == BONUS_AT)
        return Sheet(tuple(box for box in empty if box != move), raised, total + gain)

    def outcome(self, state: Sheet) -> Sequence[float]:
        return [state.total]

    def observe(self, state: Sheet, player: int) -> Sequence[float]:
        empty, upper, total, dice, throws_left = state
        seen: list[float] = [box in empty for box in range(BOXES)]
        seen += [dice.count(face) > count for face in FACES for count in range(DICE)]
        return [*seen, upper / BONUS_AT, total / HIGHEST, throws_left > 0, throws_left > 1]

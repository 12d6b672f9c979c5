"""The six ways in which dice turn skill into an outcome, and their notation."""

import re
from dataclasses import dataclass
from enum import StrEnum
from typing import TypeAlias

import icepool  # type: ignore[import-untyped]

from ludometer.analysis.tables.cells import quoted
from ludometer.errors import InputError

Die: TypeAlias = "icepool.Die[int]"

MAX_DICE, MAX_SIDES, MAX_TOTAL, MAX_MODIFIER = 100, 1000, 2000, 1000

NOTATION = """\
  1d20      uniform scale   one die plus skill
  3d6       sum of dice     several dice plus skill
  Nd10s7    binomial pool   skill is the number of dice; count those of 7 or more
  Nd6       general pool    skill is the number of dice; add them
  dN        step dice       skill is the die's size
  Nd10max   max-die pool    skill is the number of dice; keep the highest"""

_PATTERN = re.compile(
    r"(?P<dice>n|\d*)d(?P<sides>n|%|\d+)"
    r"(?:(?:s|>=)(?P<threshold>\d+)|(?P<highest>max|kh1?)|(?P<modifier>[+-]\d+))?",
    re.ASCII,
)
_LONGEST_NOTATION = 60
_USUAL_POOL, _USUAL_STEP = 3, 8
_SKILLS_SHOWN = 7


class Kind(StrEnum):
    """What the skill is, and what is read from the dice."""

    UNIFORM = "uniform scale"
    SUM = "sum of dice"
    BINOMIAL = "binomial pool"
    GENERAL = "general pool"
    STEP = "step dice"
    MAX = "max-die pool"


@dataclass(frozen=True)
class Mechanic:
    """A mechanic, and the skill at which it is compared with the logistic model."""

    name: str
    kind: Kind
    dice: int
    sides: int
    threshold: int
    skill: int

    @property
    def adds_skill(self) -> bool:
        return self.kind in (Kind.UNIFORM, Kind.SUM)

    @property
    def point(self) -> int:
        """One point of skill. For step dice that is the next size: d4, d6, d8 and so on."""
        return 2 if self.kind is Kind.STEP else 1

    def skills(self) -> range:
        """The levels around `skill` that are worth tabulating."""
        first = self.skill - self.point * (_SKILLS_SHOWN // 2)
        if not self.adds_skill:
            weakest = min(self.skill, 4 + self.skill % 2 if self.kind is Kind.STEP else 1)
            first = max(first, weakest)
        return range(first, first + self.point * _SKILLS_SHOWN, self.point)

    def outcome(self, skill: int) -> Die:
        """The exact distribution of the outcome."""
        die = icepool.d(skill if self.kind is Kind.STEP else self.sides)
        match self.kind:
            case Kind.UNIFORM | Kind.SUM:
                return self.dice @ die + skill
            case Kind.BINOMIAL:
                return skill @ die.map(lambda face: int(face >= self.threshold))
            case Kind.GENERAL:
                return skill @ die
            case Kind.STEP:
                return die
            case Kind.MAX:
                return die.highest(skill)


def parse_mechanic(text: str, skill: int | None = None) -> Mechanic:
    """Read the notation. The skill may be written in it, as in `3d6+2` or `5d10s7`, or given."""
    name = "".join(text.split())
    parts = _PATTERN.fullmatch(name.lower()) if len(name) <= _LONGEST_NOTATION else None
    kind = _kind(parts) if parts else None
    if parts is None or kind is None:
        raise InputError(
            f"{quoted(text)} is not a dice mechanic. Write one like these:\n{NOTATION}"
        )
    dice = int(parts["dice"]) if parts["dice"].isdigit() else None
    sides = int(parts["sides"].replace("%", "100").replace("n", "0"))
    if kind in (Kind.UNIFORM, Kind.SUM):
        written, usual = int(parts["modifier"]) if parts["modifier"] else None, 0
    elif kind is Kind.STEP:
        written, usual = None, _USUAL_STEP
    else:
        written, usual = dice, _USUAL_POOL
    level = next(choice for choice in (written, skill, usual) if choice is not None)
    if skill not in (None, level):
        raise InputError(
            f"{name} has a skill of {level} already. Leave it out, or leave out --skill."
        )
    if kind is Kind.STEP:
        sides = level
    elif kind not in (Kind.UNIFORM, Kind.SUM):
        dice = level
    mechanic = Mechanic(
        name, kind, 1 if dice is None else dice, sides, int(parts["threshold"] or 0), level
    )
    _check(mechanic)
    return mechanic


def _kind(parts: re.Match[str]) -> Kind | None:
    if parts["sides"] == "n":
        return Kind.STEP if parts[0] in ("dn", "1dn") else None
    if parts["threshold"]:
        return Kind.BINOMIAL
    if parts["highest"]:
        return Kind.MAX
    if parts["dice"] == "n":
        return None if parts["modifier"] else Kind.GENERAL
    return Kind.UNIFORM if int(parts["dice"] or 1) == 1 else Kind.SUM


def _check(mechanic: Mechanic) -> None:
    dice, sides = mechanic.dice, mechanic.sides
    limits = [
        ("the number of dice", dice, 1, MAX_DICE),
        ("the number of sides", sides, 2, MAX_SIDES),
    ]
    if mechanic.kind is Kind.BINOMIAL:
        limits.append(("the threshold", mechanic.threshold, 2, sides))
    if mechanic.kind in (Kind.SUM, Kind.GENERAL):
        limits.append(("dice times sides", dice * sides, 2, MAX_TOTAL))
    if mechanic.adds_skill:
        limits.append(("the modifier", mechanic.skill, -MAX_MODIFIER, MAX_MODIFIER))
    for what, value, low, high in limits:
        if not low <= value <= high:
            raise InputError(
                f"{mechanic.name}: {what} must be from {low:,} to {high:,}, not {value:,}."
            )

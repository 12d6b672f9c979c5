"""The ways in which dice turn skill into an outcome, and their notation."""

import re
from dataclasses import dataclass
from enum import StrEnum
from math import ceil, log
from typing import TypeAlias

import icepool  # type: ignore[import-untyped]

from ludometer.support.errors import InputError
from ludometer.support.text import quoted

Die: TypeAlias = "icepool.Die[int]"

MAX_DICE, MAX_SIDES, MAX_TOTAL, MAX_MODIFIER = 100, 1000, 2000, 1000
# Choosing among dice takes far longer than adding them.
MAX_DICE_TO_KEEP_FROM, MAX_TOTAL_TO_KEEP_FROM = 20, 400
# A die's explosions are followed until more are at most this likely.
NEGLIGIBLE = 1e-9

NOTATION = """\
  1d20      uniform scale   one die plus skill
  3d6       sum of dice     several dice plus skill
  Nd10s7    binomial pool   skill is the number of dice; count those of 7 or more
  Nd6       general pool    skill is the number of dice; add them
  dN        step dice       skill is the die's size
  Nd10max   max-die pool    skill is the number of dice; keep the highest
  4d6kh3    kept dice       the highest 3 plus skill; kl keeps the lowest; 4d6d1 or 4d6-L drops it
  4d6r1k3   rerolls         roll each 1 again until it is not; ro rolls again only once
  3d6!      exploding dice  the top face rolls again and adds; also Nd6! and dN!
  4dF       Fudge dice      faces of -1, 0 and 1; also NdF"""

_PATTERN = re.compile(
    r"(?P<dice>n|\d*)d(?:(?P<fudge>f)|(?P<sides>n|%|\d+))"
    r"(?:(?P<reroll>r[or]?)(?P<rerolled><=\d+|\d+(?:(?P=reroll)\d+)*))?"
    r"(?:(?:s|>=)(?P<threshold>\d+)|(?P<highest>max|kh?1?)|"
    r"(?:(?P<explodes>!)|(?P<choice>k[hl]?|d[hl]|d(?=\d)|-[hl])(?P<chosen>\d*))?(?P<modifier>[+-]\d+)?)",
    re.ASCII,
)
_DROPS_LOWEST, _DROPS_HIGHEST = ("d", "dl", "-l"), ("dh", "-h")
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
    KEEP = "kept dice"


_ADD_SKILL = (Kind.UNIFORM, Kind.SUM, Kind.KEEP)


@dataclass(frozen=True)
class Mechanic:
    """A mechanic, and the skill at which it is compared with the logistic model."""

    name: str
    kind: Kind
    dice: int
    sides: int
    threshold: int
    skill: int
    fudge: bool = False
    explodes: bool = False
    # How many of the dice count, and whether those are the lowest.
    kept: int = 0
    keeps_lowest: bool = False
    # The faces that are rolled again: once, or until another comes up.
    rerolled: frozenset[int] = frozenset()
    rerolls_once: bool = False

    @property
    def adds_skill(self) -> bool:
        return self.kind in _ADD_SKILL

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
        sides = skill if self.kind is Kind.STEP else self.sides
        die = icepool.Die([-1, 0, 1]) if self.fudge else icepool.d(sides)
        if self.rerolled:
            die = die.reroll(self.rerolled, depth=1 if self.rerolls_once else "inf")
        if self.explodes:
            die = die.explode(depth=explosions(sides))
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
            case Kind.KEEP:
                keep = die.lowest if self.keeps_lowest else die.highest
                return keep(self.dice, self.kept) + skill


def explosions(sides: int) -> int:
    """How many times in a row a die may explode."""
    return ceil(round(log(NEGLIGIBLE, 1 / sides), 9)) - 1


def parse_mechanic(text: str, skill: int | None = None) -> Mechanic:
    """Read the notation. The skill may be written in it, as in `3d6+2` or `5d10s7`, or given."""
    name = "".join(text.split())
    parts = _PATTERN.fullmatch(name.lower()) if len(name) <= _LONGEST_NOTATION else None
    kind = _kind(parts) if parts else None
    if parts is None or kind is None:
        raise InputError(
            f"{quoted(text)} is not a dice mechanic. Write one like these:", *NOTATION.splitlines()
        )
    dice = int(parts["dice"]) if parts["dice"].isdigit() else None
    sides = 3 if parts["fudge"] else int(parts["sides"].replace("%", "100").replace("n", "0"))
    if kind in _ADD_SKILL:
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
    elif kind not in _ADD_SKILL:
        dice = level
    dice, chosen = 1 if dice is None else dice, int(parts["chosen"] or 1)
    mechanic = Mechanic(
        name,
        kind,
        dice,
        sides,
        int(parts["threshold"] or 0),
        level,
        fudge=bool(parts["fudge"]),
        explodes=bool(parts["explodes"]),
        kept=dice - chosen if parts["choice"] in _DROPS_LOWEST + _DROPS_HIGHEST else chosen,
        keeps_lowest=parts["choice"] in ("kl", *_DROPS_HIGHEST),
        rerolled=_faces(parts["rerolled"] or ""),
        rerolls_once=parts["reroll"] == "ro",
    )
    _check(mechanic)
    return mechanic


def _faces(text: str) -> frozenset[int]:
    """`<=2` and `1r2` are both 1 and 2."""
    faces = [min(int(face), MAX_SIDES + 1) for face in re.findall(r"\d+", text)]
    return frozenset([*faces, *range(1, faces[0])] if text.startswith("<=") else faces)


def _kind(parts: re.Match[str]) -> Kind | None:
    if parts["reroll"] and (parts["fudge"] or parts["explodes"]):
        return None
    if parts["fudge"] and (parts["threshold"] or parts["explodes"]):
        return None
    if parts["sides"] == "n":
        return Kind.STEP if parts[0].removesuffix("!") in ("dn", "1dn") else None
    if parts["threshold"]:
        return Kind.BINOMIAL
    if parts["highest"]:
        return Kind.MAX
    if parts["dice"] == "n":
        return None if parts["modifier"] or parts["choice"] else Kind.GENERAL
    if parts["choice"]:
        return Kind.KEEP
    flat = int(parts["dice"] or 1) == 1 and not (parts["explodes"] or parts["reroll"])
    return Kind.UNIFORM if flat else Kind.SUM


def _check(mechanic: Mechanic) -> None:
    dice, sides = mechanic.dice, mechanic.sides
    keeps = mechanic.kind is Kind.KEEP
    limits = [
        ("the number of dice", dice, 1, MAX_DICE_TO_KEEP_FROM if keeps else MAX_DICE),
        ("the number of sides", sides, 2, MAX_SIDES),
    ]
    if mechanic.kind is Kind.BINOMIAL:
        limits.append(("the threshold", mechanic.threshold, 2, sides))
    if mechanic.kind in (Kind.SUM, Kind.GENERAL):
        limits.append(("dice times sides", dice * sides, 2, MAX_TOTAL))
    if mechanic.explodes and mechanic.kind is not Kind.STEP and sides > 1:
        most = dice * sides * (explosions(sides) + 1)
        limits.append(("the highest total, with explosions,", most, 2, MAX_TOTAL))
    limits += [("a face that is rolled again", face, 1, sides) for face in mechanic.rerolled]
    if mechanic.rerolled and not mechanic.rerolls_once:
        limits.append(("the number of faces rolled again", len(mechanic.rerolled), 1, sides - 2))
        if mechanic.kind is Kind.BINOMIAL:
            left = set(range(1, min(sides, MAX_SIDES) + 1)) - mechanic.rerolled or {1}
            limits.append(("the threshold", mechanic.threshold, min(left) + 1, max(left)))
    if keeps:
        limits.append(("the number of dice kept", mechanic.kept, 1, dice))
        limits.append(("dice times sides", dice * sides, 2, MAX_TOTAL_TO_KEEP_FROM))
    if mechanic.adds_skill:
        limits.append(("the modifier", mechanic.skill, -MAX_MODIFIER, MAX_MODIFIER))
    for what, value, low, high in limits:
        if not low <= value <= high:
            raise InputError(
                f"{mechanic.name}: {what} must be from {low:,} to {high:,}, not {value:,}."
            )

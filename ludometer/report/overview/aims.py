"""`--aim NAME=LOW..HIGH`: the range in which a designer wants some figures of an analysis."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from math import inf, isnan
from typing import NamedTuple

from ludometer.figure import Figure
from ludometer.measure.play_statistics.analysis import Analysis
from ludometer.measure.play_statistics.distributions import THE_REST, unlisted
from ludometer.measure.play_statistics.wording import Writer, number, percent, score
from ludometer.report.analysis.answers import levels
from ludometer.support.errors import InputError, unknown

_EXAMPLE = "as in --aim seats=45%..55% or --aim length=..40"
_OWN = "stats."


class Family(NamedTuple):
    """Figures that one name stands for. A lone figure's own name is empty.

    Those that are counted in a `unit` cannot be percentages.
    """

    members: Mapping[str, Figure | None]
    write: Writer
    unit: str = ""


@dataclass(frozen=True)
class Aim:
    """It is met if every figure that `name` stands for lies from `low` to `high`."""

    name: str
    low: float
    high: float
    typed: str

    @classmethod
    def parse(cls, typed: str) -> "Aim":
        name, _, limits = typed.rpartition("=")
        ends = limits.split("..")
        try:
            low, high = _end(ends[0], -inf), _end(ends[-1], inf)
        except ValueError:
            low = high = float("nan")
        if not name.strip() or len(ends) != 2 or "..." in limits or isnan(high - low):
            raise InputError(f"--aim {typed!r} should be NAME=LOW..HIGH, {_EXAMPLE}.")
        if not any(end.strip() for end in ends) or low > high:
            raise InputError(f"--aim {typed!r} needs a range with the lower end first, {_EXAMPLE}.")
        return cls(name.strip(), low, high, typed)

    def select(self, analysis: Analysis, others: Sequence[Analysis]) -> Family:
        """A whole family, as in `seats`, or some of its members, as in `ban_cost.Dragon`."""
        known = families(analysis, others)
        if self.name in known:
            return known[self.name]
        for name, family in known.items():
            if (wanted := self.name.removeprefix(f"{name}.")) != self.name:
                return family._replace(members=_named(family.members, wanted))
        return Family({}, number)

    def require_in(self, analyses: Sequence[Analysis]) -> None:
        """Refuse a name that none of these has a figure for, or a range in the wrong units."""
        selected = (self.select(analysis, analyses) for analysis in analyses)
        if not (found := [family for family in selected if any(family.members.values())]):
            if self.name in families(analyses[0], ()):
                raise InputError(f"--aim {self.typed!r} is on a figure that these runs lack.")
            raise unknown("aim", self.name, _names(analyses, self.name.partition(".")[0]))
        ends = [abs(end) for end in (self.low, self.high) if abs(end) < inf]
        if all(family.write in (percent, score) for family in found) and max(ends, default=0) > 1:
            raise InputError(
                f"--aim {self.typed!r} is on a share, which is at most 1. Write 45% or 0.45."
            )
        if all(family.unit for family in found) and "%" in self.typed.rpartition("=")[2]:
            raise InputError(f"--aim {self.typed!r} is in {found[0].unit}. Leave out the %.")


def _end(text: str, missing: float) -> float:
    text = text.strip()
    return float(text[:-1]) / 100 if text.endswith("%") else float(text or missing)


def _named(members: Mapping[str, Figure | None], wanted: str) -> dict[str, Figure | None]:
    """By the whole name, or else by what follows its choice or event, or else by its last words."""
    for before in (None, ": ", " "):
        found = {
            name: figure
            for name, figure in members.items()
            if (name == wanted if before is None else name.endswith(before + wanted))
        }
        if found:
            break
    return found


def families(analysis: Analysis, others: Sequence[Analysis]) -> dict[str, Family]:
    """All that may be aimed at."""
    play, depth, write = analysis.play, analysis.depth, analysis.write
    deals = {f"{d.event}: {d.outcome}": d.result for d in analysis.deals if not d.routine}
    bans = {option.action: option.ban_cost for option in analysis.options}
    unit = "points" * analysis.scale.in_points
    built_in = {
        "seats": Family({seat.name: seat.best for seat in play.seats}, write, unit),
        "draws": Family({"": play.draws}, percent),
        "length": Family({"": analysis.game_length}, number, "moves"),
        "turns": Family({"": analysis.game_turns}, number, "turns"),
        "levels": Family({"": depth.levels if depth else None}, levels, "levels"),
        "beginner": Family({"": depth.beginner if depth else None}, percent),
        "skill": Family(analysis.figures("skill"), score),
        "ban_cost": Family(bans, write, unit),
        "deals": Family(deals, write, unit),
    }
    own = {name: Family({"": found.mean}, number) for name, found in play.numbers.items()}
    own |= {name: Family(text_shares(name, analysis, others), percent) for name in play.texts}
    return built_in | {_OWN * (name in built_in) + name: family for name, family in own.items()}


def text_shares(name: str, analysis: Analysis, others: Sequence[Analysis]) -> dict[str, Figure]:
    """The shares of one of the game's own texts, with the values that only `others` list."""
    if not (tally := analysis.play.texts.get(name)):
        return {}
    tallies = (other.play.texts.get(name) for other in others)
    texts = [text for seen in tallies if seen for text in seen.shares if text != THE_REST]
    return dict.fromkeys(texts, unlisted(tally)) | tally.shares


def _names(analyses: Sequence[Analysis], typed: str) -> list[str]:
    """Every family that has a figure, and the members of the one that was typed."""
    names: dict[str, None] = {}
    for analysis in analyses:
        for name, family in families(analysis, ()).items():
            present = [member for member, figure in family.members.items() if figure]
            inner = [
                f"{name}.{one.rpartition(': ')[2]}" for one in present if one and name == typed
            ]
            names |= dict.fromkeys([name, *inner[:40]] if present else [])
    return list(names)

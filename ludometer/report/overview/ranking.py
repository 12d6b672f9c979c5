"""Which setting of a game is best: by the aims that it meets, then its findings, then its fairness.

One setting is behind another only if it still is with every interval at its most favourable end,
and the other's at its least. Otherwise they are too close to call.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from math import inf
from typing import Literal, NamedTuple

from ludometer.figure import Figure
from ludometer.measure.play_statistics.analysis import Analysis
from ludometer.measure.play_statistics.findings import peers
from ludometer.measure.play_statistics.records import Flaw
from ludometer.report.analysis.answers import FLAWS
from ludometer.report.html import Section
from ludometer.report.overview.aims import Aim
from ludometer.report.overview.groups import Group, gather
from ludometer.report.overview.variants import Sweep, Variant, verdict, whole_sweeps
from ludometer.support.errors import InputError
from ludometer.support.text import listed, quoted

# Exact figures that differ by no more than this are equal.
_DECIMALS = 9
_NAMED = 6


class Span(NamedTuple):
    """How far something is from ideal: at best, as measured, and at worst."""

    least: float
    likely: float
    most: float


@dataclass(frozen=True)
class Outcome:
    """How a setting did on one aim. `text` has the figure that is furthest off, or least inside."""

    aim: Aim
    miss: Span
    text: str

    @property
    def state(self) -> Literal["met", "unsure", "missed"]:
        return "missed" if self.miss.least else "unsure" if self.miss.most else "met"


@dataclass(frozen=True)
class Place:
    """`unfairness` is the widest gap between two seats, or two outcomes of one deal, in words."""

    variant: Variant
    outcomes: list[Outcome]
    unfairness: str
    contends: bool

    @property
    def headlines(self) -> list[str]:
        found = (finding for one in self.variant.analyses for finding in one.findings)
        return list(dict.fromkeys(finding.headline for finding in found))

    @property
    def verdict(self) -> str:
        return verdict(self.variant)

    @property
    def is_settled(self) -> bool:
        return all(one.settled for one in self.variant.analyses)


@dataclass(frozen=True)
class Ranking:
    """The best first. Those that `contend` may be the best."""

    game: str
    setting: str
    aims: Sequence[Aim]
    places: list[Place]

    @property
    def question(self) -> str:
        if len(self.places) == 1:
            return f"Does {self.game} meet the aims?"
        return (
            f"Which {'setting' if ',' in self.setting else self.setting} is best for {self.game}?"
        )

    @property
    def is_decided(self) -> bool:
        return sum(place.contends for place in self.places) == 1

    @property
    def answer(self) -> str:
        best, *rivals = (place for place in self.places if place.contends)
        name, said = best.variant.label, []
        missing = (any(one.state == "missed" for one in own.outcomes) for own in self.places)
        if len(self.places) > 1 and all(missing):
            said.append("No setting meets every aim.")
        if rivals:
            others = listed([one.variant.label for one in rivals], _NAMED)
            said.append(f"{name} leads, but is too close to call against {others}.")
        elif len(self.places) > 1:
            said.append(f"{name} is best.")
        states = gather(best.outcomes, lambda outcome: outcome.state)
        if list(states) == ["met"]:
            said.append("It meets every aim.")
        elif states:
            verbs = {"met": "meets", "unsure": "may or may not meet", "missed": "misses"}
            parts = (
                f"{verb} {listed([one.aim.typed for one in states[state]])}"
                for state, verb in verbs.items()
                if state in states
            )
            said.append(f"It {'; '.join(parts)}.")
        if best.headlines:
            said.append(f"It still has {listed([FLAWS[kind] for kind in _found(best.variant)])}.")
        return " ".join(said)

    @property
    def method(self) -> str:
        first = "the aims that they meet, by how far they miss the rest, by " * bool(self.aims)
        return f"Settings are ranked by {first}their findings, and then by fairness."

    def standing(self, place: Place) -> str:
        if not place.contends or len(self.places) == 1:
            return ""
        return "best" if self.is_decided else "too close to call"

    def table(self) -> Section:
        def cells(place: Place) -> list[str]:
            on_aims = [f"{one.state}: {one.text}" for one in place.outcomes]
            return on_aims or [place.verdict, place.unfairness or "-"]

        rows = [[one.variant.value, *cells(one), self.standing(one)] for one in self.places]
        columns = [aim.typed for aim in self.aims] or ["findings", "widest gap"]
        return Section(self.question, [self.setting, *columns, ""], rows, self.answer)


def rankings(groups: Sequence[Group], aims: Sequence[Aim]) -> list[Ranking]:
    """One for each game that was analysed in several versions, or in any if there are aims."""
    sweeps = [sweep for sweep in whole_sweeps(groups) if aims or len(sweep.variants) > 1]
    if aims and not sweeps:
        raise InputError("--aim needs finished `analyse` runs, and there is none in these folders.")
    for aim in aims:
        aim.require_in([one for sweep in sweeps for one in sweep.analyses])
    return [_rank(sweep, aims) for sweep in sweeps]


def _rank(sweep: Sweep, aims: Sequence[Aim]) -> Ranking:
    variants = sweep.variants
    outcomes = [[_outcome(aim, variant, sweep) for aim in aims] for variant in variants]
    # Aims have units of their own, so each miss counts as a share of that aim's largest.
    units = [
        max((one.miss.likely for one in column if one.miss.likely < inf), default=0) or 1
        for column in zip(*outcomes, strict=True)
    ]
    anywhere = {kind for variant in variants for kind in _found(variant)}
    gaps = list(map(_unfairness, variants))

    def key(at: int, case: int) -> tuple[float, ...]:
        """Lower is better. `case` is a field of `Span`."""
        misses = [one.miss[case] for one in outcomes[at]]
        distance = sum(miss / unit for miss, unit in zip(misses, units, strict=True))
        flaws = {*_found(variants[at]), *(anywhere & _unknown(variants[at]) if case == 2 else ())}
        gravity = [kind in flaws for kind in FLAWS]
        blamed = len({n for one in variants[at].analyses for f in one.findings for n in f.names})
        return sum(map(bool, misses)), distance, len(flaws), *gravity, blamed, gaps[at][0][case]

    order = sorted(range(len(variants)), key=lambda at: _likely_then_sure(key(at, 1), key(at, 2)))
    worst_of_best = key(order[0], 2)
    places = [
        Place(variants[at], outcomes[at], gaps[at][1], key(at, 0) <= worst_of_best) for at in order
    ]
    return Ranking(sweep.game, sweep.setting, aims, places)


def _likely_then_sure(likely: tuple[float, ...], worst: tuple[float, ...]) -> tuple[float, ...]:
    """An aim that is surely met, or a check that is clear, goes before one that only may be."""
    aims, distance, *flaws, gap = likely
    return aims, distance, worst[0], *flaws, worst[2], gap


def _outcome(aim: Aim, variant: Variant, sweep: Sweep) -> Outcome:
    figures = variant.figures(lambda one: aim.select(one, sweep.analyses).members)
    if not figures:
        return Outcome(aim, Span(inf, inf, inf), "not measured")

    def beyond(low: float, high: float) -> float:
        """Negative for what is inside."""
        return round(max(aim.low - low, high - aim.high), _DECIMALS)

    cases = [
        (beyond(one.high, one.low), beyond(one.value, one.value), beyond(one.low, one.high))
        for one in figures.values()
    ]
    miss = Span(*(max(0, *case) for case in zip(*cases, strict=True)))
    name, figure = list(figures.items())[max(range(len(cases)), key=lambda at: cases[at][1])]
    write = aim.select(variant.analyses[0], sweep.analyses).write
    return Outcome(aim, miss, f"{name * (len(figures) > 1)} {variant.say(figure, write)}".strip())


def _found(variant: Variant) -> list[Flaw]:
    kinds = {finding.kind for one in variant.analyses for finding in one.findings}
    return [kind for kind in FLAWS if kind in kinds]


def _unknown(variant: Variant) -> set[Flaw]:
    checks = (check for one in variant.analyses for check in one.checks)
    return {check.kind for check in checks if check.state == "unknown"}


def _unfairness(variant: Variant) -> tuple[Span, str]:
    """With the words for it."""
    gaps = variant.figures(_gaps)
    if not gaps:
        return Span(0, 0, 0), ""
    ends = zip(*((gap.low, gap.value, gap.high) for gap in gaps.values()), strict=True)
    name = max(gaps, key=lambda name: gaps[name].value)
    said = f"{variant.say(gaps[name], variant.analyses[0].write)} {name}"
    return Span(*(round(max(end), _DECIMALS) for end in ends)), said


def _gaps(analysis: Analysis) -> dict[str, Figure | None]:
    compared = {
        "between seats" + f" of {seats[0].role}" * (len(groups) > 1): [
            *{seat.side: seat.best for seat in seats}.values()
        ]
        for groups in [peers(analysis.play.seats)]
        for seats in groups
    }
    for event, deals in gather(analysis.deals, lambda deal: deal.event).items():
        if not deals[0].routine:
            compared[f"from {quoted(event)}"] = [deal.result for deal in deals]
    return {name: _gap(results) for name, results in compared.items() if len(results) > 1}


def _gap(results: Sequence[Figure]) -> Figure:
    """From the best to the worst, with all that their intervals allow."""
    last, *_, top = sorted(results, key=lambda result: result.value)
    pairs = [(a, b) for i, a in enumerate(results) for j, b in enumerate(results) if i != j]
    least = max(0, *(one.low - other.high for one, other in pairs))
    most = max(one.high - other.low for one, other in pairs)
    method = "estimated" if "estimated" in (top.method, last.method) else top.method
    return Figure(top.value - last.value, least, most, method)

"""What a rule changes: analysed versions of one game, as a table and as charts along a setting."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from math import inf, isfinite

from ludometer.figure import Figure
from ludometer.measure.aggregates import averaged
from ludometer.measure.play_statistics.analysis import Analysis
from ludometer.measure.play_statistics.wording import Writer, number, percent, phrase, score
from ludometer.measure.runs import Run
from ludometer.report.analysis.answers import FLAWS, accuracy_label, all_clear, levels
from ludometer.report.charts import MOST_LINES, Lines, Point, lines
from ludometer.report.html import Section
from ludometer.report.overview.aims import text_shares
from ludometer.report.overview.games import by_game, trust
from ludometer.report.overview.groups import (
    Group,
    Typed,
    game_of,
    gather,
    telling_keys,
    typed_settings,
)
from ludometer.support.text import quoted

# Some figures of an analysis, by name.
Reader = Callable[[Analysis], Mapping[str, Figure | None]]

Figures = dict[str, Figure | None]
Series = dict[str, list[Figure | None]]
# A game's own settings, and the runs that have them.
Version = tuple[Typed, Group]

_MOST_MEASURES, _MOST_DEALS = 12, 1
_DEFAULT = " (default)"
_WORD = re.compile(r"[^\W_]+")


@dataclass(frozen=True)
class Variant:
    """A value of the setting, with an analysis for each seed. Its `label` is as typed."""

    value: str
    label: str
    runs: list[Run]

    @property
    def analyses(self) -> list[Analysis]:
        return [run.analysis for run in self.runs if run.analysis]

    @property
    def place(self) -> float | None:
        """The value as a number. One that is none, such as `null`, has no place among the rest."""
        with suppress(ValueError):
            if isfinite(place := float(self.value.removesuffix(_DEFAULT))):
                return place
        return None

    def say(self, figure: Figure, write: Writer) -> str:
        return (phrase if self.knows(figure) else _range)(figure, write)

    def knows(self, figure: Figure | None) -> bool:
        """Whether one of its `figures` may be shown as one number."""
        return all(run.result.knows(figure) for run in self.runs)

    def figures(self, read: Reader) -> dict[str, Figure]:
        """Each figure, averaged over the seeds that have it."""
        found = [(name, f) for one in self.analyses for name, f in read(one).items() if f]
        return {
            name: averaged([figure for _, figure in pairs])
            for name, pairs in gather(found, lambda pair: pair[0]).items()
        }


@dataclass(frozen=True)
class Sweep:
    game: str
    setting: str
    variants: list[Variant]

    @property
    def analyses(self) -> list[Analysis]:
        return [one for variant in self.variants for one in variant.analyses]

    def series(self, read: Reader) -> Series:
        """Each figure's course along the setting."""
        found = [variant.figures(read) for variant in self.variants]
        return {name: [own.get(name) for own in found] for own in found for name in own}


def find_sweeps(groups: Sequence[Group]) -> list[Sweep]:
    """For each game that was analysed in more than one version, those that are drawn."""
    return [
        sweep
        for game, versions in _versions(groups).items()
        if len(versions) > 1
        for sweep in _sweeps(game, versions)
    ]


def whole_sweeps(groups: Sequence[Group]) -> list[Sweep]:
    """One for each game that was analysed, with all its versions."""
    return [
        _sweep(game, telling_keys([own for own, _ in versions]), versions)
        for game, versions in _versions(groups).items()
    ]


def _versions(groups: Sequence[Group]) -> dict[str, list[Version]]:
    analysed = by_game([group for group in groups if group.runs[0].analysis]).values()
    chosen = [max(rivals, key=trust) for rivals in analysed]
    named = [(*game_of(typed_settings(group.runs[0])), group) for group in chosen]
    return {
        game: [(own, group) for _, own, group in versions]
        for game, versions in gather(named, lambda entry: entry[0]).items()
    }


def _sweeps(game: str, versions: list[Version]) -> Iterator[Sweep]:
    """A grid is drawn along its longest side, once for each value of the other settings."""
    keys = telling_keys([own for own, _ in versions])
    swept = [max(keys, key=lambda key: len({own.get(key) for own, _ in versions}))]
    fixed = [key for key in keys if key not in swept]
    rows = gather(versions, lambda version: _values(version, fixed, named=True))
    if min(map(len, rows.values())) < 2:
        swept, rows = keys, {"": versions}
    for others, row in rows.items():
        yield _sweep(f"{game} ({others})" if others else game, swept, row)


def _sweep(game: str, keys: Sequence[str], versions: list[Version]) -> Sweep:
    variants = [
        Variant(
            _values(version, keys) or "default",
            _values(version, keys, named=True) or game,
            version[1].runs,
        )
        for version in versions
    ]
    variants.sort(key=lambda variant: -inf if variant.place is None else variant.place)
    return Sweep(game, ", ".join(keys) or "setting", variants)


def _values(version: Version, keys: Sequence[str], named: bool = False) -> str:
    own, analysis = version[0], version[1].runs[0].analysis
    defaults = (
        {key: f"{value}{_DEFAULT}" for key, value in analysis.defaults.items()} if analysis else {}
    )
    said = (f"{key}=" * named + (defaults | own).get(key, "default") for key in keys)
    return ", ".join(said)


def _range(figure: Figure, write: Writer) -> str:
    return f"{write(figure.low)} to {write(figure.high)}"


def variants_table(sweep: Sweep) -> Section:
    """A row for each value, with the first role's skill and the first seat's result."""
    first = sweep.variants[0].analyses[0]
    role, seat, in_points = next(iter(first.roles)), first.play.seats[0].name, _in_points(sweep)
    name, label, write = ("edge", "edge", number) if in_points else ("skill", "skill score", score)
    columns: dict[str, tuple[Reader, str, Writer]] = {
        f"{label} as {first.seat_of(role)}": (lambda one: one.figures(name), role, write),
        f"{seat} {'averages' if in_points else 'wins'}": (_best, seat, _outcome_writer(sweep)),
        "moves": (_lengths, "all moves", number),
    }

    if sweep.series(_levels):
        columns["levels"] = (_levels, "", levels)

    def cells(variant: Variant) -> Iterator[str]:
        for read, key, writer in columns.values():
            figure = variant.figures(read).get(key)
            yield variant.say(figure, writer) if figure else "-"
        if has_bans:
            costs = variant.figures(_ban_costs)
            top = max(costs, key=lambda name: costs[name].value, default=None)
            yield "-" if top is None else f"{top} {variant.say(costs[top], _outcome_writer(sweep))}"

    has_bans = bool(sweep.series(_ban_costs))
    rows = [[variant.value, *cells(variant), verdict(variant)] for variant in sweep.variants]
    several = any(len(variant.analyses) > 1 for variant in sweep.variants)
    return Section(
        f"What does {sweep.setting} change in {sweep.game}?",
        [sweep.setting, *columns, *["largest ban cost"] * has_bans, "findings"],
        rows,
        "Over several seeds, figures and the ends of their intervals are averaged." * several,
    )


def verdict(variant: Variant) -> str:
    flaws = dict.fromkeys(FLAWS[found.kind] for one in variant.analyses for found in one.findings)
    states = {one.settled for one in variant.analyses}
    caveat = (
        " (not settled)" if False in states else " (not known to have settled)" * (None in states)
    )
    nothing = "none" if all(map(all_clear, variant.analyses)) else "could not tell"
    return (", ".join(flaws) or nothing) + caveat


def variant_charts(sweep: Sweep) -> list[Lines]:
    """Those that have something to show, in the order of the page of one game."""
    outcome, results = _outcome_writer(sweep), "Mean points" if _in_points(sweep) else "Wins"
    whole = 0 if _in_points(sweep) else 1
    charts: list[tuple[str, Reader, Writer, float]] = [
        (f"{results} lost without each option", _ban_costs, outcome, 0),
        *(
            (f"{results} by {quoted(event)}", partial(_dealt, event), outcome, whole)
            for event in _events(sweep)[:_MOST_DEALS]
        ),
        (f"{results} at the best level", _best, outcome, whole),
        ("Levels of skill", _levels, levels, 0),
        ("A beginner against the best play", _beginner, percent, 0),
        ("Use of each action at a real choice", _uses, percent, 1),
        ("Points that skill is worth", _edges, number, 0),
        ("Skill score", lambda one: one.figures("skill"), score, whole),
        (f"{results} with all at random", _random, outcome, whole),
        ("Moves in a game", _lengths, number, 0),
        ("Games without a winner", _endings, percent, 0),
        ("How often the weaker player wins", _upsets, percent, 0),
        ("Does it stay open?", _suspense, percent, 1),
        ("Lead changes in a game", _lead_changes, number, 0),
    ]
    drawn = [(title, sweep.series(read), write, top) for title, read, write, top in charts]
    for name, means in list(sweep.series(_measures).items())[:_MOST_MEASURES]:
        drawn.append((f"Mean of {name}", {"": means}, number, 0))
    for name in list({name: None for one in sweep.analyses for name in one.play.texts})[
        :_MOST_MEASURES
    ]:
        drawn.append((name, sweep.series(partial(_texts, name, sweep)), percent, 1))
    return [
        _lines(title, sweep, _most_telling(series, sweep), write, top)
        for title, series, write, top in drawn
        if any(figure and figure.value for course in series.values() for figure in course)
    ]


def _lines(title: str, sweep: Sweep, series: Series, write: Writer, top: float) -> Lines:
    values = [variant.value.removesuffix(_DEFAULT) for variant in sweep.variants]
    chart = lines(title, sweep.setting, values, series, write, top)
    is_numeric = any(variant.place is not None for variant in sweep.variants)

    def points(name: str) -> Iterator[Point]:
        present = [(v, f) for v, f in zip(sweep.variants, series[name], strict=True) if f]
        for point, (variant, figure) in zip(chart.series[name], present, strict=True):
            yield replace(
                point,
                hint=f"{variant.value}: {name} {variant.say(figure, write)}",
                known=variant.knows(figure),
                apart=is_numeric and variant.place is None,
            )

    return replace(chart, series={name: list(points(name)) for name in series})


def _most_telling(series: Series, sweep: Sweep) -> Series:
    """As many as a chart has colours: what the setting or a finding names, then what changes most.

    A change counts only beyond the intervals.
    """
    swept = set(_WORD.findall(sweep.setting.casefold()))
    blamed = {name for one in sweep.analyses for found in one.findings for name in found.names}

    def interest(name: str) -> tuple[bool, bool, float]:
        figures = [figure for figure in series[name] if figure]
        change = max(figure.low for figure in figures) - min(figure.high for figure in figures)
        return not swept.isdisjoint(_WORD.findall(name.casefold())[-1:]), name in blamed, change

    if len(series) <= MOST_LINES:
        return series
    return {name: series[name] for name in sorted(series, key=interest, reverse=True)[:MOST_LINES]}


def _events(sweep: Sweep) -> list[str]:
    deals = (deal for one in sweep.analyses for deal in one.deals)
    return list(dict.fromkeys(deal.event for deal in deals if not deal.routine))


def _in_points(sweep: Sweep) -> bool:
    return any(variant.analyses[0].scale.in_points for variant in sweep.variants)


def _outcome_writer(sweep: Sweep) -> Writer:
    return number if _in_points(sweep) else percent


def _edges(one: Analysis) -> Figures:
    return {**one.figures("edge")} if one.scale.in_points else {}


def _best(one: Analysis) -> Figures:
    return {seat.name: seat.best for seat in one.play.seats}


def _random(one: Analysis) -> Figures:
    return {seat.name: seat.random for seat in one.play.seats}


def _lengths(one: Analysis) -> Figures:
    return {"all moves": one.game_length, "real choices": one.play.choices.mean}


def _endings(one: Analysis) -> Figures:
    return {"drawn": one.play.draws, "unfinished": one.play.capped}


def _upsets(one: Analysis) -> Figures:
    return {accuracy_label(upset): upset.rate for upset in one.play.upsets}


def _uses(one: Analysis) -> Figures:
    return {action.name: action.use for action in one.play.actions}


def _suspense(one: Analysis) -> Figures:
    found = one.play.suspense
    return {"halfway leader wins": found.halfway, "comebacks": found.comebacks} if found else {}


def _lead_changes(one: Analysis) -> Figures:
    return {"": one.play.suspense.lead_changes} if one.play.suspense else {}


def _measures(one: Analysis) -> Figures:
    return {name: found.mean for name, found in one.play.numbers.items()}


def _ban_costs(one: Analysis) -> Figures:
    return {option.action: option.ban_cost for option in one.options}


def _dealt(event: str, one: Analysis) -> Figures:
    return {deal.outcome: deal.result for deal in one.deals if deal.event == event}


def _levels(one: Analysis) -> Figures:
    return {"": one.depth.levels} if one.depth else {}


def _beginner(one: Analysis) -> Figures:
    return {"": one.depth.beginner} if one.depth else {}


def _texts(name: str, sweep: Sweep, one: Analysis) -> Figures:
    return {**text_shares(name, one, sweep.analyses)}

"""Analysed versions of one game, lined up along the setting that tells them apart."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from math import inf, isnan

from ludometer.figure import Figure
from ludometer.report.analysis.contents import Analysis
from ludometer.report.overview.games import by_game, trust
from ludometer.report.overview.groups import (
    Group,
    Typed,
    game_of,
    gather,
    telling_keys,
    typed_settings,
)
from ludometer.report.overview.runs import Run
from ludometer.report.overview.statistics import averaged

# Some figures of an analysis, by name.
Reader = Callable[[Analysis], Mapping[str, Figure | None]]


@dataclass(frozen=True)
class Variant:
    """A value of the setting, with an analysis for each seed."""

    value: str
    runs: list[Run]

    @property
    def analyses(self) -> list[Analysis]:
        return [run.analysis for run in self.runs if run.analysis]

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

    def series(self, read: Reader) -> dict[str, list[Figure | None]]:
        """Each figure's course along the setting."""
        found = [variant.figures(read) for variant in self.variants]
        return {name: [own.get(name) for own in found] for own in found for name in own}


def find_sweeps(groups: Sequence[Group]) -> list[Sweep]:
    """One for each game that was analysed in more than one version."""
    analysed = by_game([group for group in groups if group.runs[0].analysis]).values()
    chosen = [max(rivals, key=trust) for rivals in analysed]
    named = [(*game_of(typed_settings(group.runs[0])), group) for group in chosen]
    return [
        sweep
        for game, versions in gather(named, lambda entry: entry[0]).items()
        if len(versions) > 1
        for sweep in _sweeps(game, [(own, group) for _, own, group in versions])
    ]


def _sweeps(game: str, versions: list[tuple[Typed, Group]]) -> Iterator[Sweep]:
    """A grid is drawn along its longest side, once for each value of the other settings."""
    keys = telling_keys([own for own, _ in versions])
    swept = [max(keys, key=lambda key: len({own.get(key) for own, _ in versions}))]
    fixed = [key for key in keys if key not in swept]
    rows = gather(versions, lambda version: _values(version[0], fixed, named=True))
    if min(map(len, rows.values())) < 2:
        swept, rows = keys, {"": versions}
    for others, row in rows.items():
        variants = [Variant(_values(own, swept), group.runs) for own, group in row]
        variants.sort(key=lambda variant: _as_number(variant.value))
        yield Sweep(f"{game} ({others})" if others else game, ", ".join(swept), variants)


def _values(own: Typed, keys: Sequence[str], named: bool = False) -> str:
    return ", ".join(f"{key}=" * named + own.get(key, "default") for key in keys)


def _as_number(value: str) -> float:
    try:
        return inf if isnan(float(value)) else float(value)
    except ValueError:
        return inf

"""Every chart that Matplotlib draws of a report, for the page and for `--export` alike."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from math import ceil

from matplotlib.figure import Figure as Chart

from ludometer.report.overview import charts
from ludometer.report.overview.comparison import MOST_DRAWN, Comparison, Study
from ludometer.report.overview.comparison_charts import (
    PANELS_IN_A_ROW,
    draw_by_game,
    draw_curves,
    draw_scores,
    lines_in,
)
from ludometer.report.overview.comparison_tables import SHARE, exploitability
from ludometer.report.overview.contents import Report
from ludometer.report.overview.games import MEASURES
from ludometer.report.overview.learning import Race, races
from ludometer.report.plots.style import new_chart
from ludometer.support.text import counted

MOST_GAME_ROWS = 60
MOST_SKILL_CURVES = 28
MOST_PANELS = 24

_WIDTH = 11
# Narrower, so that their text can still be read across a paper's page.
_PAPER_WIDTH = 8.5


@dataclass(frozen=True)
class Drawing:
    """`draw(chart, *contents)`, on a chart of this size in inches."""

    title: str
    height: float
    draw: Callable[..., None]
    contents: Sequence[object]
    remark: str = ""
    width: float = _WIDTH

    @contextmanager
    def chart(self) -> Iterator[Chart]:
        with new_chart(self.width, self.height) as chart:
            self.draw(chart, *self.contents)
            yield chart


class Drawings:
    """Nothing is drawn until its `chart` is asked for."""

    def __init__(self, report: Report) -> None:
        self._report = report
        self.races, self.notes = races(report.groups)

    def __iter__(self) -> Iterator[Drawing]:
        if study := self._report.study:
            for comparison in study.comparisons:
                yield from self.comparison(comparison)
            yield from self.by_game(study)
        yield from filter(None, (self.games(), self.skill_curves(), self.popularity()))
        yield from map(self.race, self.races)

    @cached_property
    def pens(self) -> charts.Pens:
        lines = [
            (band.learner, race.game, band.label) for race in self.races for band in race.bands
        ]
        entrants = self._report.study.entrants if self._report.study else []
        lines += [(own.learner, charts.ACROSS_GAMES, own.label) for own in entrants]
        return charts.choose_pens(lines)

    def race(self, race: Race) -> Drawing:
        labels = [*(band.label for band in race.bands), *race.levels, *race.ranges]
        height = 0.6 + 2.8 * len({band.unit for band in race.bands}) + _legend_height(labels)
        title = f"Learning curves for {race.role}"
        return Drawing(title, height, charts.draw_race, (race, self.pens), race.remark)

    def games(self) -> Drawing | None:
        standings = self._report.standings
        if not (shown := standings[:MOST_GAME_ROWS]):
            return None
        in_wins = any(not standing.scale.in_points for standing in shown)
        contents = shown, list(MEASURES) if in_wins else ["skill", "length"]
        remark = _first_of(len(shown), len(standings))
        return Drawing("Games", 1.2 + 0.33 * len(shown), charts.draw_games, contents, remark)

    def skill_curves(self) -> Drawing | None:
        if not (curves := self._report.role_curves):
            return None
        shown = dict(list(curves.items())[:MOST_SKILL_CURVES])
        height, remark = 4 + _legend_height(list(shown)), _first_of(len(shown), len(curves))
        return Drawing("Skill curves", height, charts.draw_skill_curves, [shown], remark)

    def popularity(self) -> Drawing | None:
        if not ((popularity := self._report.popularity) and popularity.points):
            return None
        return Drawing("Skill and popularity", 5, charts.draw_popularity, [popularity])

    def comparison(self, comparison: Comparison) -> list[Drawing]:
        games, contents = counted(len(comparison.games), "game"), (comparison, self.pens)
        legend = _legend_height([entry.entrant.label for entry in comparison.drawn], _PAPER_WIDTH)
        remark = _first_of(len(comparison.drawn), len(comparison.entries))
        steps = (
            "TD and a central critic count every player's moves as steps, search the choices that "
            "it weighs, and other learners their own choices. Work with a model costs only time."
        )
        return [
            Drawing(f"Scores on {games}", 2.8, draw_scores, contents, remark, _PAPER_WIDTH),
            Drawing(f"Curves on {games}", 3 + legend, draw_curves, contents, steps, _PAPER_WIDTH),
        ]

    def by_game(self, study: Study) -> Iterator[Drawing]:
        """The score and exploitability, by steps and by time, of the learners drawn elsewhere."""
        drawn = (entry.entrant for each in study.comparisons for entry in each.drawn)
        entrants = list(dict.fromkeys(drawn))[:MOST_DRAWN]
        legend = _legend_height([own.label for own in entrants], _PAPER_WIDTH)
        figures = {
            "Scores": (SHARE, lambda trials: trials.shares),
            "Exploitability": ("exploitability", exploitability),
        }
        for name, (figure, curves_of) in figures.items():
            found = [(g, own) for g in study.games if (own := [*lines_in(g, entrants, curves_of)])]
            games = dict(found[:MOST_PANELS])
            height = 0.4 + 1.8 * ceil(len(games) / PANELS_IN_A_ROW) + legend
            remark = "Lines are means, in bands from the lowest seed to the highest. "
            remark += _first_of(len(games), len(found))
            is_timed = any(line.cpu_seconds is not None for own in games.values() for line in own)
            for unit, is_known in {"steps": games, "CPU time": is_timed}.items():
                if is_known:
                    title, contents = (
                        f"{name} by {unit}",
                        (games, figure, unit != "steps", self.pens),
                    )
                    yield Drawing(title, height, draw_by_game, contents, remark, _PAPER_WIDTH)


def _first_of(shown: int, total: int) -> str:
    return f"The chart has the first {shown} of the table's {total} rows." if shown < total else ""


def _legend_height(labels: Sequence[str], width: float = _WIDTH) -> float:
    return 0.22 * ceil(len(labels) / charts.legend_columns(labels, width))

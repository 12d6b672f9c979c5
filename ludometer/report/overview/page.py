"""The report as one web page, which needs no other file and runs no script."""

import os
import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from math import ceil
from pathlib import Path
from typing import Any
from urllib.parse import quote

from ludometer.measure.runs import Run
from ludometer.report.analysis.page import PAGE_FILE
from ludometer.report.html import Section, write_page
from ludometer.report.overview import charts, tables
from ludometer.report.overview.contents import Report
from ludometer.report.overview.games import MEASURES, by_game
from ludometer.report.overview.learning import Race, races
from ludometer.report.overview.regret import losses
from ludometer.report.overview.variants import variant_charts, variants_table
from ludometer.report.plots.style import inline_svg, new_chart
from ludometer.report.skill_curve import fits_table, upsets_table
from ludometer.support.text import listed

MOST_GAME_ROWS = 60
MOST_SKILL_CURVES = 28

_WIDTH = 11


def write_report(path: Path, report: Report) -> None:
    """Write the page atomically."""
    drawn, notes = races(report.groups)
    pens = charts.choose_pens(drawn)
    lost, left_out = losses(report.groups)
    write_page(
        path,
        "report.html.j2",
        title="ludometer report",
        census=tables.census(report.runs),
        problems=tables.problems_table(report.runs),
        unsettled=tables.unsettled_table(report.runs),
        agents=[_foldable(table) for table in tables.agents_tables(report.groups)],
        learning=[(race, _race_chart(race, pens)) for race in drawn],
        learning_notes=notes,
        losses=lost,
        losses_remark=left_out,
        rankings=report.rankings,
        link=partial(_link, path),
        sweeps=[(variants_table(sweep), variant_charts(sweep)) for sweep in report.sweeps],
        games=_games(report),
        skill_curves=_skill_curves(report),
        popularity=_popularity(report),
        groups=tables.groups_table(report.groups),
        notes=_notes(report),
    )


def _link(page: Path, run: Run) -> str:
    """Relative, so that the pages can be moved together."""
    target = os.path.relpath((run.folder / PAGE_FILE).resolve(), page.resolve().parent)
    return quote(os.fsencode(Path(target).as_posix()))


def _race_chart(race: Race, pens: charts.Pens) -> str:
    labels = [*(band.label for band in race.bands), *race.levels, *race.ranges]
    rows = len({band.unit for band in race.bands})
    return _svg(charts.draw_race, 0.6 + 2.8 * rows + _legend_height(labels), race, pens)


def _games(report: Report) -> dict[str, Any] | None:
    if not (shown := report.standings[:MOST_GAME_ROWS]):
        return None
    measures = list(MEASURES) if any(not s.scale.in_points for s in shown) else ["skill", "length"]
    return {
        "chart": _svg(charts.draw_games, 1.2 + 0.33 * len(shown), shown, measures),
        "remark": _first_of(len(shown), len(report.standings)),
        "table": _foldable(tables.games_table(report.standings)),
    }


def _skill_curves(report: Report) -> dict[str, Any] | None:
    if not (curves := report.role_curves):
        return None
    shown = dict(list(curves.items())[:MOST_SKILL_CURVES])
    return {
        "chart": _svg(charts.draw_skill_curves, 4 + _legend_height(list(shown)), shown),
        "remark": _first_of(len(shown), len(curves)),
        "table": _foldable(fits_table(curves)),
        "upsets": [
            replace(upsets_table(found.upsets), title=game)
            for game, found in report.skill_curves.items()
        ],
    }


def _popularity(report: Report) -> dict[str, Any] | None:
    if not (popularity := report.popularity):
        return None
    return {
        "chart": _svg(charts.draw_popularity, 5, popularity) if popularity.points else "",
        "table": tables.popularity_table(popularity),
        "notes": popularity.notes,
    }


def _notes(report: Report) -> list[str]:
    """The runs' own caveats, each once, with the games that it is about."""
    games: dict[str, dict[str, None]] = {}
    for game, groups in by_game(report.groups).items():
        for note in (n for group in groups for run in group.runs for n in run.record.notes):
            games.setdefault(note, {})[game] = None
    return [f"{listed(list(names), most=6)}: {note}" for note, names in games.items()]


def _foldable(table: Section) -> Section:
    """A figure that lacks room may then break before its interval, and nowhere else."""
    rows = [
        [name, *(re.sub(r"(?<=[,~*]) (?=[-\d])", "\u00a0", c) for c in cells)]
        for name, *cells in table.rows
    ]
    return replace(table, rows=rows)


def _first_of(shown: int, total: int) -> str:
    return f"The chart has the first {shown} of the table's {total} rows." if shown < total else ""


def _legend_height(labels: Sequence[str]) -> float:
    return 0.22 * ceil(len(labels) / charts.legend_columns(labels))


def _svg(draw: Callable[..., None], height: float, *contents: object) -> str:
    with new_chart(_WIDTH, height) as chart:
        draw(chart, *contents)
        return inline_svg(chart)

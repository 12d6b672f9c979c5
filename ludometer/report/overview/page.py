"""The report as one web page, which needs no other file and runs no script."""

import os
import re
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any
from urllib.parse import quote

from ludometer.measure.runs import Run
from ludometer.report.analysis.page import PAGE_FILE
from ludometer.report.html import Section, write_page
from ludometer.report.overview import tables
from ludometer.report.overview.comparison_tables import by_game_tables, comparison_tables
from ludometer.report.overview.contents import Report
from ludometer.report.overview.drawings import Drawing, Drawings
from ludometer.report.overview.games import by_game
from ludometer.report.overview.regret import losses
from ludometer.report.overview.variants import variant_charts, variants_table
from ludometer.report.plots.style import inline_svg
from ludometer.report.skill_curve import fits_table, upsets_table
from ludometer.support.text import listed


def write_report(path: Path, report: Report) -> None:
    """Write the page atomically."""
    drawings = Drawings(report)
    lost, left_out = losses(report.groups)
    write_page(
        path,
        "report.html.j2",
        title="ludometer report",
        census=tables.census(report.runs),
        problems=tables.problems_table(report.runs),
        unsettled=tables.unsettled_table(report.runs),
        agents=[_foldable(table) for table in tables.agents_tables(report.groups)],
        learners=_learners(report, drawings),
        learning=[(race.role, _drawn(drawings.race(race))) for race in drawings.races],
        learning_notes=drawings.notes,
        losses=lost,
        losses_remark=left_out,
        rankings=report.rankings,
        link=partial(_link, path),
        sweeps=[(variants_table(sweep), variant_charts(sweep)) for sweep in report.sweeps],
        games=_games(report, drawings.games()),
        skill_curves=_skill_curves(report, drawings.skill_curves()),
        popularity=_popularity(report, drawings.popularity()),
        groups=tables.groups_table(report.groups),
        notes=_notes(report),
    )


def _link(page: Path, run: Run) -> str:
    """Relative, so that the pages can be moved together."""
    target = os.path.relpath((run.folder / PAGE_FILE).resolve(), page.resolve().parent)
    return quote(os.fsencode(Path(target).as_posix()))


def _learners(report: Report, drawings: Drawings) -> list[dict[str, Any]]:
    """The tables and charts of each comparison, and then those by game."""
    if not (study := report.study):
        return []
    parts = [(comparison_tables(c), drawings.comparison(c)) for c in study.comparisons]
    parts.append((by_game_tables(study), list(drawings.by_game(study))))
    return [
        {"tables": list(map(_foldable, sections)), "charts": list(map(_drawn, own))}
        for sections, own in parts
    ]


def _games(report: Report, drawing: Drawing | None) -> dict[str, Any] | None:
    if not drawing:
        return None
    return _drawn(drawing) | {"table": _foldable(tables.games_table(report.standings))}


def _skill_curves(report: Report, drawing: Drawing | None) -> dict[str, Any] | None:
    if not drawing:
        return None
    return _drawn(drawing) | {
        "table": _foldable(fits_table(report.role_curves)),
        "upsets": [
            replace(upsets_table(found.upsets), title=game)
            for game, found in report.skill_curves.items()
        ],
    }


def _popularity(report: Report, drawing: Drawing | None) -> dict[str, Any] | None:
    if not (popularity := report.popularity):
        return None
    return {
        "chart": _drawn(drawing)["chart"] if drawing else "",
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


def _drawn(drawing: Drawing) -> dict[str, Any]:
    with drawing.chart() as chart:
        return {"chart": inline_svg(chart), "title": drawing.title, "remark": drawing.remark}

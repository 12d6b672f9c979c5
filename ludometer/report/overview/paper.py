"""`--export`: the report's charts as PDF and SVG, its tables as LaTeX, and its curves as CSV."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path

from ludometer.report.html import Section
from ludometer.report.overview.comparison import Study
from ludometer.report.overview.comparison_charts import Line, lines_in, lines_of
from ludometer.report.overview.comparison_tables import exploitability
from ludometer.report.overview.contents import Report
from ludometer.report.overview.drawings import Drawings
from ludometer.report.overview.learning import races
from ludometer.report.overview.tables import figures_tables
from ludometer.report.plots.style import save_chart
from ludometer.storage.files import write_csv, write_text
from ludometer.support.text import printable

CURVES_FILE = "curves.csv"

_COLUMNS = [
    "game",
    "role",
    "group",
    "figure",
    "step",
    "cpu_seconds",
    "value",
    "low",
    "high",
    "band",
]
_LONGEST_NAME = 60  # characters, of up to four bytes each
_IN_LATEX = str.maketrans(
    {character: f"\\{character}" for character in "#$%&_{}"}
    | {character: f"{{{character}}}" for character in "[]*"}  # they would continue a row's `\\`
    | {"\\": r"\textbackslash{}", "^": r"\textasciicircum{}", "~": r"\textasciitilde{}"}
    | {"<": "$<$", ">": "$>$", "|": "$|$", "±": r"$\pm$", "−": "$-$", "×": r"$\times$"}
)


def export_report(folder: Path, report: Report) -> None:
    """Each file is named by its title on the page."""
    drawings = list(Drawings(report))
    for name, drawing in zip(_names([d.title for d in drawings]), drawings, strict=True):
        with drawing.chart() as chart:
            save_chart(chart, folder / f"{name}.pdf", "pdf")
            chart.set_layout_engine("none")  # it has been laid out
            save_chart(chart, folder / f"{name}.svg", "svg")
    tables = figures_tables(report)
    for name, table in zip(_names([table.title for table in tables]), tables, strict=True):
        write_text(folder / f"{name}.tex", as_latex(table, name))
    rows = [*(_study_rows(report.study) if report.study else ()), *_role_rows(report)]
    write_csv(folder / CURVES_FILE, _COLUMNS, rows)


def _names(titles: Sequence[str]) -> Iterator[str]:
    """Without the underscores that LaTeX minds. A name that repeats is numbered."""
    seen: Counter[str] = Counter()
    for title in titles:
        name = "-".join(re.findall(r"[^\W_]+", title.lower()))[:_LONGEST_NAME].strip("-")
        seen[name] += 1
        yield name if seen[name] == 1 else f"{name}--{seen[name]}"


def as_latex(table: Section, label: str) -> str:
    """A `table` that shrinks to fit the line. It needs the packages booktabs and graphicx."""

    def row(cells: Sequence[str]) -> str:
        return f"    {' & '.join(map(_escaped, cells))} \\\\"

    lines = [
        r"\begin{table}",
        r"  \centering\small",
        rf"  \caption{{{_escaped(f'{table.title}. {table.remark}'.strip())}}}",
        rf"  \label{{tab:{label}}}",
        r"  \resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}{%",
        rf"  \begin{{tabular}}{{l{'r' * (len(table.header) - 1)}}}",
        r"    \toprule",
        row(table.header),
        r"    \midrule",
        *map(row, table.rows),
        r"    \bottomrule",
        r"  \end{tabular}}",
        r"\end{table}",
    ]
    return "\n".join(lines) + "\n"


def _escaped(text: str) -> str:
    with_minus = re.sub(r"(?<![^\s\[(])-(?=\d)", "−", printable(text))
    return with_minus.translate(_IN_LATEX)


def _study_rows(study: Study) -> Iterator[list[object]]:
    for comparison in study.comparisons:
        games = " + ".join(comparison.games)
        for entry, line in zip(comparison.entries, lines_of(comparison.entries), strict=True):
            yield from _rows(games, "share", line, "stratified bootstrap" * (entry.seeds > 1))
    for figure, curves_of in {
        "share": lambda t: t.shares,
        "exploitability": exploitability,
    }.items():
        for game in study.games:
            for line in lines_in(game, study.entrants, curves_of):
                yield from _rows(game, figure, line, "range of seeds")


def _rows(game: str, figure: str, line: Line, band: str) -> Iterator[list[object]]:
    for place, step in enumerate(line.steps):
        seconds = None if line.cpu_seconds is None else line.cpu_seconds[place]
        value, *ends = line.band[:, place]
        numbers = [round(step), seconds, value, *(ends if band else [None, None])]
        yield [game, "", line.entrant.label, figure, *numbers, band]


def _role_rows(report: Report) -> Iterator[list[object]]:
    """Every group's learning curves, with those that the page has no room for."""
    for race in races(report.groups, whole=True)[0]:
        role = race.role.removeprefix(f"{race.game}: ")
        for band in race.bands:
            for figure, series in band.series.items():
                for step, numbers in zip(band.steps, series.T, strict=True):
                    start = [race.game, role, band.group, figure, round(step), None]
                    yield [*start, *numbers, "interval over seeds"]

"""The grades as one web page, with a chart."""

from pathlib import Path

from ludometer.records.grading.grades import Grades
from ludometer.report.grades.sections import sections
from ludometer.report.html import write_page
from ludometer.report.plots.style import BLUE, GREY, inline_svg, new_chart
from ludometer.support.text import printable

_MOST_CHARTED = 60
_LABEL_LENGTH = 28


def write_grades_page(grades: Grades, log_name: str, path: Path) -> None:
    """A page that needs no other file."""
    ranking, *details = sections(grades)
    write_page(
        path,
        "grades.html.j2",
        title=f"Grades: {log_name}",
        chart=_chart(grades),
        ranking=ranking,
        details=details,
        notes=grades.notes,
    )


def _chart(grades: Grades) -> str:
    graded = {name: player.grade for name, player in grades.players.items() if player.grade}
    busiest = set(sorted(graded, key=lambda name: -grades.players[name].games)[:_MOST_CHARTED])
    shown = {name: figure for name, figure in graded.items() if name in busiest}
    with new_chart(7.5, 0.9 + 0.3 * max(len(shown), 1)) as chart:
        axes = chart.add_subplot()
        places, figures = range(len(shown)), shown.values()
        axes.axvline(1, color=GREY, linewidth=1)
        axes.hlines(places, [f.low for f in figures], [f.high for f in figures], color=BLUE)
        axes.plot([figure.value for figure in figures], places, "o", color=BLUE)
        axes.set_yticks(places, [_shortened(printable(name)) for name in shown])
        axes.set_ylim(len(shown) - 0.4, -0.6)
        axes.set_xlabel("wins over expected wins, with 95% intervals")
        if len(shown) < len(graded):
            axes.set_title(f"The {len(shown)} players with the most games", fontsize="medium")
        return inline_svg(chart)


def _shortened(name: str) -> str:
    return name if len(name) <= _LABEL_LENGTH else f"{name[: _LABEL_LENGTH - 1]}…"

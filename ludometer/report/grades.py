"""The grades as tables of text, in the terminal and on a page."""

import textwrap
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

from ludometer.records.grading.grades import Grades, WinRates
from ludometer.report.charts import Bars, Row, bars, extent
from ludometer.report.html import Section, write_page
from ludometer.support.terminal import say, show_table
from ludometer.support.text import counted

_REMARK_WIDTH = 80

_MOST_CHARTED = 60

if TYPE_CHECKING:
    from ludometer.records.grading.adjusted import Effect, LogLoss

CSV_HEADER = "rank player games wins expected grade low high log10_bayes_factor evidence".split()  # noqa: SIM905

_MOST_TEAMS_ACROSS = 6
_EXPECTED_FROM = {
    "overall": "the teams that they were dealt",
    "by-size": "the teams that they were dealt and the number of players",
    "adjusted": "their teams, teammates and opponents, and any characters and seats",
}


def ranks(grades: Grades) -> Iterator[int | None]:
    """Each player's place. Equal grades share one, and no grade has none."""
    places: dict[float, int] = {}
    for place, player in enumerate(grades.players.values(), start=1):
        yield places.setdefault(round(player.grade.value, 9), place) if player.grade else None


def csv_rows(grades: Grades) -> Iterator[list[object]]:
    """The ranked table, under `CSV_HEADER`."""
    for rank, (name, p) in zip(ranks(grades), grades.players.items(), strict=True):
        figure = (p.grade.value, p.grade.low, p.grade.high) if p.grade else (None,) * 3
        yield [rank, name, p.games, p.wins, p.expected, *figure, p.log10_bayes_factor, p.evidence]


def sections(grades: Grades) -> Iterator[Section]:
    """The ranking first, then the win rates, then what the adjusted model found."""
    yield _ranking(grades)
    if grades.win_rates:
        yield _win_rates("Win rates by team and player count", grades.win_rates)
    if grades.win_rates_renegades_as_law:
        yield _win_rates(
            "The same, with Renegades counted as Law", grades.win_rates_renegades_as_law
        )
    for kind, effects in (grades.effects or {}).items():
        if effects:
            yield _effects(kind, effects)
    if grades.log_loss:
        yield _log_loss(grades.log_loss)


def _ranking(grades: Grades) -> Section:
    return Section(
        f"Grades from {counted(grades.games, 'game')} ({grades.model} model)",
        ["player", "rank", "games", "wins", "expected", "grade [95% interval]", "more than luck?"],
        [
            [
                name,
                str(rank or ""),
                f"{p.games:,}",
                f"{p.wins:,}",
                f"{p.expected:,.1f}",
                f"{p.grade:.2f}" if p.grade else "none",
                p.evidence or "",
            ]
            for rank, (name, p) in zip(ranks(grades), grades.players.items(), strict=True)
        ],
        f"A grade is a player's wins over the wins expected from {_EXPECTED_FROM[grades.model]}. "
        "Above 1 is better than expected. The last column weighs the evidence that the player "
        'really differs from 1, up or down; "against" points to luck alone.',
    )


def _win_rates(title: str, rates: dict[str, WinRates]) -> Section:
    teams = list(rates["all"].teams)
    if len(teams) > _MOST_TEAMS_ACROSS:
        rows = [
            [team, size, f"{rate:.0%}"]
            for team in teams
            for size, row in rates.items()
            if (rate := row.teams.get(team))
        ]
        return Section(title, ["team", "players", "win rate"], rows)
    rows = [
        [size, f"{row.games:,}", *(f"{row.teams[t]:.0%}" if t in row.teams else "" for t in teams)]
        for size, row in rates.items()
    ]
    return Section(title, ["players", "games", *teams], rows)


def _effects(kind: str, effects: "dict[str, Effect]") -> Section:
    header = [kind.removesuffix("s"), "times", "log-odds [95% interval]"]
    rows = [[name, f"{e.games:,}", f"{e.log_odds:+.2f}"] for name, e in effects.items()]
    remark = "Above 0 helps the team, compared with the average: +0.4 turns an even game into 60%."
    if kind != "players":
        header.append("real?")
        for row, effect in zip(rows, effects.values(), strict=True):
            row.append("yes" if effect.claimed else "not shown")
        remark = (
            "Among so many intervals, a few miss 0 by luck. An effect is called real only if it "
            "stands after allowing for that."
        )
    return Section(f"Effects of {kind}", header, rows, remark)


def _log_loss(loss: "LogLoss") -> Section:
    if loss.difference.high < 0:
        verdict = "The adjusted model predicts better, so it has earned its keep."
    elif loss.difference.low > 0:
        verdict = "The adjusted model predicts worse on this log. Prefer by-size."
    else:
        verdict = "This log cannot tell the two models apart. By-size is the simpler."
    figures = {"adjusted": loss.adjusted, "by-size": loss.by_size, "difference": loss.difference}
    return Section(
        "Predicting games that the model has not seen (lower is better)",
        ["model", "log-loss [95% interval]"],
        [[name, f"{figure:.3f}"] for name, figure in figures.items()],
        verdict,
    )


def show_grades(grades: Grades) -> None:
    """Each table, and its remark."""
    for section in sections(grades):
        show_table(section.title, section.header, section.rows)
        if section.remark:
            say(*textwrap.wrap(section.remark, _REMARK_WIDTH), "")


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


def _chart(grades: Grades) -> Bars:
    graded = {name: player.grade for name, player in grades.players.items() if player.grade}
    busiest = set(sorted(graded, key=lambda name: -grades.players[name].games)[:_MOST_CHARTED])
    rows = [Row(name, figure) for name, figure in graded.items() if name in busiest]
    some = f", for the {len(rows)} players with the most games" * (len(rows) < len(graded))
    axis = extent((row.figure for row in rows), 1)
    return bars(f"Wins over expected wins{some}", rows, "{:.2f}".format, axis, mark=1)

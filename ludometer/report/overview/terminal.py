"""The report in the terminal, cut short where the page has more."""

from ludometer.report.overview import tables
from ludometer.report.overview.contents import Report
from ludometer.report.overview.variant_charts import variants_table
from ludometer.report.skill_curve import fits_table
from ludometer.support.terminal import notify, say, show_table

_MOST_ROWS = 30
_MOST_TABLES = 16


def show_report(report: Report) -> None:
    """The tables that have rows, and a count of the runs."""
    agents = tables.agents_tables(report.groups)
    sections = [tables.games_table(report.standings), fits_table(report.role_curves)]
    sections += map(variants_table, report.sweeps[:_MOST_TABLES])
    sections += agents[:_MOST_TABLES]
    sections += [tables.popularity_table(report.popularity)] if report.popularity else []
    for section in (
        *sections,
        tables.unsettled_table(report.runs),
        tables.problems_table(report.runs),
    ):
        if section.rows:
            show_table(section.title, section.header, section.rows[:_MOST_ROWS])
        if len(section.rows) > _MOST_ROWS:
            say(f"The page has all {len(section.rows):,} rows.\n")
        if section.rows and section.remark:
            say(f"{section.remark}\n")
    if len(agents) > _MOST_TABLES:
        say(f"The page has the agents of all {len(agents):,} roles.")
    if report.popularity:
        notify(report.popularity.read_as)
        for note in report.popularity.notes:
            notify(f"note: {note}")
    say(tables.census(report.runs))

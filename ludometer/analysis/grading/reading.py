"""Reading a log in any of its forms."""

from ludometer.analysis.grading import bang_rows, player_rows, team_rows
from ludometer.analysis.grading.log import Log
from ludometer.analysis.tables import Source, read_form


def read_log(source: Source, *, any_winners: bool = False) -> Log:
    """`any_winners` allows games that no team won, or that several did."""
    table = read_form(source, [bang_rows.FORM, *player_rows.FORMS, team_rows.FORM])
    if bang_rows.WINNER in table.roles:
        return bang_rows.read_bang_rows(table).finish()
    read = player_rows.read_player_rows if "game" in table.roles else team_rows.read_team_rows
    return read(table, any_winners).finish()

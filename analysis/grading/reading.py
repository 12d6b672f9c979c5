"""Reading a log in either form."""

from ludometer.analysis.grading import game_rows, player_rows
from ludometer.analysis.grading.log import Log
from ludometer.analysis.tables import Source, read_form


def read_log(source: Source, *, any_winners: bool = False) -> Log:
    """`any_winners` allows games that no team won, or that several did."""
    table, form, columns = read_form(source, [game_rows.FORM, player_rows.FORM])
    if form is game_rows.FORM:
        return game_rows.read_game_rows(table, columns)
    return player_rows.read_player_rows(table, columns, any_winners=any_winners)

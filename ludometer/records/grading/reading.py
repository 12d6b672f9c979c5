"""Reading a log in any of its forms."""

import re
from dataclasses import replace

from ludometer.records.grading import bang_rows, player_rows, score_rows, score_sheet, team_rows
from ludometer.records.grading.log import Log
from ludometer.records.tables import Source, read_form


def read_log(source: Source, *, any_winners: bool = False) -> Log:
    """`any_winners` allows games that no team won, or that several did."""
    scores = score_sheet.FORM
    if any(re.search("(?i)score|places", role) for role, _ in source.columns):
        scores = replace(scores, find_header=list)  # The header is the row that has those columns.
    table = read_form(source, [bang_rows.FORM, *player_rows.FORMS, team_rows.FORM, scores])
    if bang_rows.WINNER in table.roles:
        return bang_rows.read_bang_rows(table).finish()
    if "game" in table.roles:
        read = player_rows.read_player_rows
    elif score_sheet.is_score_sheet(table):
        read = score_sheet.read_score_sheet
    elif "winner" not in table.roles or score_rows.has_scorelines(table, "winner"):
        read = score_rows.read_scored_sides
    else:
        read = team_rows.read_team_rows
    return read(table, any_winners).finish()

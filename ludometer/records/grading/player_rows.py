"""The log of any game, with a row for each player in each game."""

import re
from collections import Counter
from dataclasses import replace

import numpy as np

from ludometer.envs.bang.cards import DEPUTY, OUTLAW, RENEGADE, SHERIFF
from ludometer.records import player_rows
from ludometer.records.draws import read_draws
from ludometer.records.grading import bang
from ludometer.records.grading.log import Entries, unknown_winners
from ludometer.records.tables import BAD, EMPTY, Table, read_names
from ludometer.records.tables.cells import fold, truth
from ludometer.support.arrays import Bools, Ints, firsts, numbered
from ludometer.support.text import counted, listed, quoted

FORMS = player_rows.forms(
    "playername name",
    {
        "team": "side faction teamname alignment team(id|number|no)",
        "role": "roles",
        "seat": "seats seatnumber seatno",
        "character": "characters char",
    },
)
_USUAL_ROLE = np.array([DEPUTY, OUTLAW, RENEGADE])


def read_player_rows(table: Table, any_winners: bool) -> Entries:
    """An entry for each row."""
    player, at = read_names(table, ["player"], required=1), table.place("player")
    game, named_game = player_rows.read_games(table)
    _refuse_several_in_a_cell(table)
    if "team" in table.roles:
        cells = np.array(table.cells("team"), object)
        cells[~np.isin(game, game[table.marks(table.place("team"), bool)])] = ""
        table.rewrite("team", cells.tolist())  # `NA` for all of a game is no team.
    is_bang = bang.is_bang(table.cells("team"))
    team = player.beside({at: "team"}, bang.parse_team if is_bang else None)
    if "team" in table.roles:
        # A game without any teams is each for themselves.
        lacking = (team.codes == EMPTY) & (is_bang | np.isin(game, game[team.codes != EMPTY]))
        table.complain(np.flatnonzero(lacking), "team", "it names no team.")
    unused_roles = None if is_bang else table.roles.pop("role", None)
    if unused_roles and "team" not in table.roles:
        table.notes.append("Every role is taken to win as often. If not, use --column team=NAME.")
    result = np.full(len(table), table.place(list(table.roles)[2]))
    won = _winners(table, game)
    if "won" in table.roles:
        won[np.isin(game, game[read_draws(table, player.names, decisive=False)])] = 0
    entries = Entries(
        game=game,
        won=replace(player, column=result, codes=won),
        player=player,
        team=team,
        seat=player.beside({at: "seat"}, bang.parse_seat if is_bang else None),
        character=player.beside({at: "character"}),
        role=table.codes("role", bang.parse_role),
        is_bang=is_bang,
    )
    # One unreadable cell should not be reported again as a fault of its whole game.
    sound = ~entries.in_games_with((named_game == BAD) | (team.codes == BAD))
    entries.check_results(sound, any_winners | player_rows.has_any_winners(table, game))
    if is_bang:
        _check_roles(entries, sound & ~entries.in_games_with(entries.role == BAD))
    return entries


def _refuse_several_in_a_cell(table: Table) -> None:
    """`Ash & Bo` is two players if Ash comes again in other company."""
    at = table.place("player")
    teams = {frozenset(re.split(r" [&+/] | and |/", text.casefold())) for text in table.typed(at)}
    uses = Counter(name for team in teams for name in team)
    if at not in table.chosen and any(
        len(t) > 1 and max(map(uses.__getitem__, t)) > 1 for t in teams
    ):
        advice = f"If so, give each their own row. If not, add {table.flag('player', at)}"
        raise table.column_error(at, f"does a cell name several players? {advice}.")


def _winners(table: Table, game: Ints) -> Ints:
    """From yes and no, the winner's name on each of a game's rows, or the best place or score."""
    if "won" not in table.roles:
        return player_rows.best(game, player_rows.read_standings(table, game)).astype(np.int64)
    said = np.array([*map(fold, table.cells("won"))], object)
    for role in ("team", "player") if any(truth(text) is None for text in set(said)) else ():
        own = (said == [*map(fold, table.cells(role))]) & (said != "")
        if (said == said[firsts(game)]).all() and own.any():
            unknown = unknown_winners(table, table.place("won"), ~np.isin(game, game[own]))
            return np.where(unknown, BAD, own)
    return player_rows.read_standings(table, game).astype(np.int64)


def _check_roles(entries: Entries, sound: Bools) -> None:
    """Refuse impossible roles where they are logged. Elsewhere, point out unusual teams."""
    table, given, team = entries.team.table, entries.role, np.maximum(entries.team.codes, 0)
    role = np.where(given >= 0, given, _USUAL_ROLE[team])
    misplaced = sound & (bang.TEAM_OF_ROLE[role] != team)
    for row in np.flatnonzero(misplaced):
        title, side = bang.ROLE_TITLES[role[row]], bang.TEAMS[team[row]]
        table.complain([row], "role", f"the role {title} is not on the team {side}.")

    logged = entries.in_games_with((given >= 0) & (team == bang.LAW))
    first_of_team = firsts(numbered(entries.game, team)) == entries.team.row
    role[~logged & first_of_team & (team == bang.LAW)] = SHERIFF
    openers = np.unique(entries.game, return_index=True)[1]
    checked = sound & ~entries.in_games_with(misplaced)
    titles, unusual = table.cells("game"), []
    for game, (_, problem) in bang.role_problems(entries.game, role, len(openers)).items():
        row = openers[game]
        if checked[row] and logged[row]:
            table.complain([row], "role", f"in game {quoted(titles[row])}, {problem}")
        elif checked[row]:
            unusual.append(quoted(titles[row]))
    if unusual:
        table.notes.append(
            f"Bang!'s rules never deal the teams of {counted(len(unusual), 'game')}: "
            f"{listed(unusual)}. Check that no player is missing."
        )

"""The log of any team game, with a row for each player in each game."""

from collections import Counter
from collections.abc import Callable

import numpy as np

from ludometer.analysis.grading import bang
from ludometer.analysis.grading.entries import (
    Entries,
    Field,
    check_repeats,
    finish,
    firsts,
    parse_seat,
    role_counts,
    role_problems,
)
from ludometer.analysis.grading.log import Log, numbered
from ludometer.analysis.tables import BAD, EMPTY, Form, Names, Table
from ludometer.analysis.tables.cells import (
    CellError,
    counted,
    fold,
    is_empty,
    is_spreadsheet_error,
    listed,
    quoted,
    yes_or_no,
)
from ludometer.analysis.tables.forms import Columns
from ludometer.arrays import Bools, Ints
from ludometer.envs.bang.cards import DEPUTY, OUTLAW, RENEGADE, SHERIFF

FORM = Form(
    "a player a row, for any game: game, player, team, won, and optionally role, seat, character",
    required=["game", "player", "team", "won"],
    optional=["role", "seat", "character"],
    synonyms={
        "game": ["game id", "game number", "game no", "match", "match id"],
        "player": ["player name", "name"],
        "team": ["side", "faction"],
        "won": ["win", "winner", "result", "outcome"],
        "role": ["roles"],
        "seat": ["seats", "seat number", "seat no"],
        "character": ["characters", "char"],
    },
)

# With this share of its teams in Bang!'s words a log is of Bang!, and the rest are slips.
_MOSTLY = 0.75
_USUAL_ROLE = np.array([DEPUTY, OUTLAW, RENEGADE])


def read_player_rows(table: Table, columns: Columns, *, any_winners: bool) -> Log:
    """The log, or an error that lists every row at fault. A game is kept or left out whole."""

    def field(name: str, parse: Callable[[str], int], names: Names | None = None) -> Field:
        codes = table.codes(columns.get(name), parse)
        return Field(codes, np.full(len(table), columns.get(name, columns["team"])), names)

    def named(name: str) -> Field:
        names = Names(table, [columns.get(name)])
        return field(name, names.required if name in FORM.required else names.optional, names)

    is_bang = _is_bang(table.cells(columns["team"]))
    games = table.codes(columns["game"], _game_parser())
    entries = Entries(
        table,
        row=np.arange(len(table)),
        # A row that names no game stands alone.
        game=numbered(np.where(games == BAD, -1 - np.arange(len(table)), games)),
        won=table.codes(columns["won"], yes_or_no),
        player=named("player"),
        team=field("team", bang.parse_team) if is_bang else named("team"),
        role=field("role", bang.parse_role if is_bang else lambda _: EMPTY),
        seat=field("seat", parse_seat) if is_bang else named("seat"),
        character=named("character"),
    )
    check_repeats(entries)
    # One unreadable cell should not be reported again as a fault of its whole game.
    sound = ~entries.in_games_with((games == BAD) | (entries.team.codes == BAD))
    _check_results(
        entries, columns, sound & ~entries.in_games_with(entries.won == BAD), any_winners
    )
    if is_bang:
        _check_roles(entries, columns, sound & ~entries.in_games_with(entries.role.codes == BAD))
    return finish(entries, table.settle(entries.game))


def _is_bang(cells: list[str]) -> bool:
    teams = Counter[int | None]()
    for text, times in Counter(cells).items():
        teams[bang.known_team(text)] += times
    both_sides = teams[bang.LAW] > 0 and teams[bang.OUTLAWS] > 0
    return both_sides and len(cells) - teams[None] >= _MOSTLY * len(cells)


def _game_parser() -> Callable[[str], int]:
    seen: dict[str, int] = {}

    def parse(text: str) -> int:
        if is_empty(text) or is_spreadsheet_error(text):
            raise CellError("it names no game. Put the game's number on each of its rows.")
        # Unlike in a name, a space counts here: `1 12` is not `11 2`.
        return seen.setdefault(" ".join(map(fold, text.split())), len(seen))

    return parse


def _check_results(entries: Entries, columns: Columns, sound: Bools, any_winners: bool) -> None:
    table, won = entries.table, entries.won
    leader = firsts(entries.sides())
    split = sound & (won != won[leader])
    for entry in np.flatnonzero(split):
        teammate = table.numbers[leader[entry]]
        problem = f"the result differs from a teammate's in row {teammate}. A team wins together."
        table.complain(entry, columns["won"], problem)
    if any_winners:
        return

    leads = leader == entries.row
    sides, winners = np.bincount(entries.game, leads), np.bincount(entries.game, leads * (won == 1))
    opens_game = sound & ~entries.in_games_with(split) & (firsts(entries.game) == entries.row)
    alone = " (a Renegade wins alone)" if entries.is_bang else ""
    faults = [
        (sides == 1, "game", "has only one team"),
        ((sides > 1) & (winners == 0), "won", "has no winner"),
        (winners > 1, "won", f"has more than one winning team{alone}"),
    ]
    titles = table.cells(columns["game"])
    for faulty, column, fault in faults:
        for entry in np.flatnonzero(opens_game & faulty[entries.game]):
            problem = f"game {quoted(titles[entry])} {fault}. If that is right, add --any-winners."
            table.complain(entry, columns[column], problem)


def _check_roles(entries: Entries, columns: Columns, sound: Bools) -> None:
    """Refuse impossible roles where they are logged. Elsewhere, point out unusual teams."""
    given, team = entries.role.codes, np.maximum(entries.team.codes, 0)
    role = np.where(given >= 0, given, _USUAL_ROLE[team])
    misplaced = sound & (bang.TEAM_OF_ROLE[role] != team)
    for entry in np.flatnonzero(misplaced):
        title, side = bang.ROLE_TITLES[role[entry]], bang.TEAMS[team[entry]]
        entries.complain(entry, entries.role, f"the role {title} is not on the team {side}.")

    logged = entries.in_games_with((given >= 0) & (team == bang.LAW))
    first_of_team = firsts(numbered(entries.game, team)) == entries.row
    role[~logged & first_of_team & (team == bang.LAW)] = SHERIFF
    openers: Ints = np.unique(entries.game, return_index=True)[1]
    checked = sound & ~entries.in_games_with(misplaced)
    titles, unusual = entries.table.cells(columns["game"]), []
    for game, (_, problem) in role_problems(role_counts(entries.game, role, len(openers))).items():
        entry = openers[game]
        if checked[entry] and logged[entry]:
            entries.complain(entry, entries.role, f"in game {quoted(titles[entry])}, {problem}")
        elif checked[entry]:
            unusual.append(quoted(titles[entry]))
    if unusual:
        entries.table.notes.append(
            f"Bang!'s rules never deal the teams of {counted(len(unusual), 'game')}: "
            f"{listed(unusual)}. Check that no player is missing."
        )

"""The Bang! log with a game in each row and a column for each role."""

import re
from collections.abc import Callable

import numpy as np

from ludometer.analysis.grading import bang
from ludometer.analysis.grading.entries import (
    Entries,
    Field,
    check_repeats,
    finish,
    parse_seat,
    role_counts,
    role_problems,
)
from ludometer.analysis.grading.log import Log
from ludometer.analysis.tables import BAD, EMPTY, Form, Names, Table
from ludometer.analysis.tables.cells import CellError, fold, keyword, listed, quoted
from ludometer.analysis.tables.forms import Columns
from ludometer.arrays import Ints
from ludometer.envs.bang.cards import DEPUTY, OUTLAW, RENEGADE, SHERIFF

WINNER = "Winning Team"
SLOTS = {
    "Sheriff": SHERIFF,
    "Deputy 1": DEPUTY,
    "Deputy 2": DEPUTY,
    "Outlaw 1": OUTLAW,
    "Outlaw 2": OUTLAW,
    "Outlaw 3": OUTLAW,
    "Renegade 1": RENEGADE,
    "Renegade 2": RENEGADE,
}
DETAILS = ("Seat", "Character")

_ALWAYS_FILLED = ("Sheriff", "Outlaw 1", "Outlaw 2", "Renegade 1")
# Read so that a player in one of them is reported, not overlooked.
_ALL_SLOTS = SLOTS | {"Deputy 3": DEPUTY, "Outlaw 4": OUTLAW, "Renegade 3": RENEGADE}
_SHORT = {"Deputy 1": "Deputy", "Outlaw 1": "Outlaw", "Renegade 1": "Renegade"}
# Each may be a name, or a way of saying that nobody had the role.
_PLACEHOLDERS = ("na", "nan", "none", "null", "nil", "nobody", "empty", "x", "0", ".", "/", "_")
_ROLE_WORD = re.compile("deput|^dep.?$|^vice|outlaw|bandit|renegade")

FORM = Form(
    f"a Bang! game a row: {', '.join([WINNER, *SLOTS])}",
    required=[WINNER, *_ALWAYS_FILLED],
    optional=[slot for slot in _ALL_SLOTS if slot not in _ALWAYS_FILLED]
    + [f"{slot} {detail}" for slot in SLOTS for detail in DETAILS],
    synonyms={
        WINNER: ["winner", "winners", "winning side", "won by", "who won", "win", "won", "result"],
        "Sheriff": ["sherriff", "sherif"],
    }
    | {
        f"{slot} {detail}".strip(): [f"{short} {detail}"]
        for slot, short in _SHORT.items()
        for detail in ("", *DETAILS)
    },
)

# Only the second Renegade needs a code beside the teams': the first is the one who wins by default.
_SECOND_RENEGADE = len(bang.TEAMS)


def read_game_rows(table: Table, columns: Columns) -> Log:
    """The log, or an error that lists every row at fault."""
    slots = [slot for slot in _ALL_SLOTS if slot in columns]
    names = Names(table, [columns[slot] for slot in slots])
    nobody = _placeholders(table, columns, slots)
    _refuse_unread_roles(table, columns, names, nobody)
    grid = np.stack(
        [
            table.codes(
                columns[slot], lambda text: EMPTY if text in nobody else names.optional(text)
            )
            for slot in slots
        ],
        axis=1,
    )
    row, slot_of = np.nonzero(grid != EMPTY)
    slot_columns = np.array([columns[slot] for slot in slots])
    slot_roles = np.array([_ALL_SLOTS[slot] for slot in slots])
    role = slot_roles[slot_of]

    def detail(kind: str, parse: Callable[[str], int], its_names: Names | None = None) -> Field:
        places = [columns.get(f"{slot} {kind}") for slot in slots]
        codes = np.stack([table.codes(place, parse) for place in places], axis=1)
        return Field(codes[row, slot_of], np.array([p or 0 for p in places])[slot_of], its_names)

    characters = Names(table, [columns.get(f"{slot} Character") for slot in slots])
    entries = Entries(
        table,
        row=row,
        game=row,
        won=_winners(table, columns[WINNER], row, role),
        player=Field(grid[row, slot_of], slot_columns[slot_of], names),
        team=Field(bang.TEAM_OF_ROLE[role], slot_columns[slot_of]),
        role=Field(role, slot_columns[slot_of]),
        seat=detail("Seat", parse_seat),
        character=detail("Character", characters.optional, characters),
    )
    check_repeats(entries)
    for game, (at_fault, problem) in role_problems(role_counts(row, role, len(table))).items():
        its_slots = np.flatnonzero(slot_roles == at_fault)
        blanks = its_slots[grid[game, its_slots] == EMPTY]
        table.complain(game, slot_columns[[*blanks, *its_slots[::-1], 0][0]], problem)
    return finish(entries, table.settle())


def _refuse_unread_roles(table: Table, columns: Columns, names: Names, nobody: set[str]) -> None:
    """A game without one Deputy or Renegade can still be legal, so nothing else would tell."""
    for place, title in enumerate(table.header):
        # A name in merged cells stands over the first of its columns only.
        merged = not title and place - 1 in columns.values()
        suspect = place not in columns.values() and (merged or _ROLE_WORD.search(keyword(title)))
        if suspect and any(text in names for text in set(table.cells(place)) - nobody):
            raise table.column_error(
                place,
                f"it holds players, but their role is unclear. Name it as one of {listed([*SLOTS])}"
                ", or give it a quite different name to have it ignored.",
            )


def _placeholders(table: Table, columns: Columns, slots: list[str]) -> set[str]:
    """Words such as `none`, unless somebody of that name has had a role that every game has."""
    cells = {slot: set(table.cells(columns[slot])) for slot in slots}
    people = {fold(text) for slot in _ALWAYS_FILLED for text in cells[slot]}
    words = set(_PLACEHOLDERS) - people
    found = {text for texts in cells.values() for text in texts if fold(text) in words}
    if found:
        table.notes.append(f"Read as an unused role: {listed(sorted(map(quoted, found)))}.")
    return found


def _parse_winner(text: str) -> int:
    team = bang.parse_team(text)
    word = keyword(text)
    if team != bang.RENEGADES or word.endswith("1") or not word[-1].isdigit():
        return team
    if word.endswith("2"):
        return _SECOND_RENEGADE
    raise CellError(f"{quoted(text)} is unclear. Write Renegade, with the winner as Renegade 1.")


def _winners(table: Table, column: int, row: Ints, role: Ints) -> Ints:
    """1 for each entry that won. Entries are in order of row and slot."""
    winner = table.codes(column, _parse_winner)
    is_renegade = role == RENEGADE
    second = is_renegade & np.roll(is_renegade, 1) & (row == np.roll(row, 1))
    won = np.where(second, _SECOND_RENEGADE, bang.TEAM_OF_ROLE[role]) == winner[row]
    for game in np.setdiff1d(np.flatnonzero(winner == _SECOND_RENEGADE), row[second]):
        table.complain(game, column, "Renegade 2 won, but the game does not have two Renegades.")
    return np.where(winner[row] == BAD, BAD, won)

"""The Bang! log with a game in each row and a column for each role."""

import re
from dataclasses import replace

import numpy as np

from ludometer.envs.bang.cards import RENEGADE
from ludometer.records.grading import bang
from ludometer.records.grading.log import Entries
from ludometer.records.tables import Field, Form, Table, read_names
from ludometer.records.tables.cells import CellError, fold, keyword
from ludometer.support.arrays import Ints
from ludometer.support.text import listed, quoted

WINNER = "Winning Team"
WINNER_NAMES = "winner winners winningside wonby whowon win won result"
SLOTS = {
    slot: bang.parse_role(slot)
    for slot in ("Sheriff", "Deputy 1", "Deputy 2", "Outlaw 1", "Outlaw 2", "Outlaw 3")
} | {"Renegade 1": RENEGADE, "Renegade 2": RENEGADE}
DETAILS = ("Seat", "Character")

_ALWAYS_FILLED = ("Sheriff", "Outlaw 1", "Outlaw 2", "Renegade 1")
# The last three are read so that a player in one of them is reported, not overlooked.
_ALL_SLOTS = (*SLOTS, "Deputy 3", "Outlaw 4", "Renegade 3")
_COLUMNS = (*_ALL_SLOTS, *(f"{slot} {detail}" for slot in SLOTS for detail in DETAILS))
# `Deputy` is `Deputy 1`.
_NAMES = {name: keyword(name).replace("1", "") for name in _COLUMNS} | {
    "Sheriff": "sherriff sherif"
}
# Each may be a name, or a way of saying that nobody had the role.
_PLACEHOLDERS = ("na", "nan", "none", "null", "nil", "nobody", "empty", "x", "0", ".", "/", "_")
_ROLE_WORD = re.compile("deput|^dep.?$|^vice|outlaw|bandit|renegade")
# Only the second Renegade needs a code beside the teams': the first is the one who wins by default.
_SECOND_RENEGADE = len(bang.TEAMS)

FORM = Form(
    f"a Bang! game a row: {', '.join([WINNER, *SLOTS])}",
    {WINNER: WINNER_NAMES} | {slot: _NAMES[slot] for slot in _ALWAYS_FILLED},
    _NAMES,
)


def read_bang_rows(table: Table) -> Entries:
    """Every role that somebody had."""
    slots = {table.place(slot): slot for slot in _ALL_SLOTS if slot in table.roles}
    nobody = placeholders(table, list(slots), [table.place(slot) for slot in _ALWAYS_FILLED])
    player = read_names(table, list(slots), split=lambda text: [] if text in nobody else [text])
    _refuse_unread_roles(player, nobody)
    roles = np.array([bang.parse_role(slots.get(at, "")) for at in range(len(table.header))])
    role = roles[player.column]
    for game, (at_fault, problem) in bang.role_problems(player.row, role, len(table)).items():
        own = [at for at in slots if roles[at] == at_fault]
        filled = player.column[slice(*player.row.searchsorted([game, game + 1]))]
        blanks = [at for at in own if at not in filled]
        table.complain([game], [*blanks, *own[::-1], *slots][0], problem)
    return Entries(
        game=player.row,
        won=replace(player, codes=_winners(table, player.row, role)),
        player=player,
        team=replace(player, codes=bang.TEAM_OF_ROLE[role]),
        seat=player.beside({at: f"{slot} Seat" for at, slot in slots.items()}, bang.parse_seat),
        character=player.beside({at: f"{slot} Character" for at, slot in slots.items()}),
        role=role,
        is_bang=True,
    )


def _refuse_unread_roles(player: Field, nobody: set[str]) -> None:
    """A game without one Deputy or Renegade can still be legal, so nothing else would tell."""
    table, unused = player.table, player.table.unused()
    for at in unused:
        # A name in merged cells stands over the first of its columns only.
        merged = not table.titles[at] and at > 0 and at - 1 not in unused
        suspect = merged or _ROLE_WORD.search(table.word(at))
        if suspect and any(text in player.names for text in set(table.cells(at)) - nobody):
            advice = f"Give it one of {listed([*SLOTS])}, or ignore, with --column ROLE=NAME"
            raise table.column_error(at, f"it holds players, but their role is unclear. {advice}.")


def placeholders(table: Table, columns: list[int], always_filled: list[int]) -> set[str]:
    """Words such as `none`, unless somebody of that name has had a role that every game has."""
    words = set(_PLACEHOLDERS) - {fold(t) for at in always_filled for t in set(table.cells(at))}
    found = {text for at in columns for text in set(table.cells(at)) if fold(text) in words}
    if found:
        table.notes.append(f"Read as an unused role: {listed(sorted(map(quoted, found)))}.")
    return found


def _parse_winner(text: str) -> int:
    team, last = bang.parse_team(text), keyword(text)[-1]
    if team == bang.RENEGADES and last in "03456789":
        raise CellError(
            f"{quoted(text)} is unclear. Write Renegade, with the winner as Renegade 1."
        )
    return _SECOND_RENEGADE if team == bang.RENEGADES and last == "2" else team


def _winners(table: Table, row: Ints, role: Ints) -> Ints:
    """1 for each entry that won. Entries are in order of row and slot."""
    winner = table.codes(WINNER, _parse_winner)
    second = (role == RENEGADE) & np.roll(role == RENEGADE, 1) & (row == np.roll(row, 1))
    lacking = np.setdiff1d(np.flatnonzero(winner == _SECOND_RENEGADE), row[second])
    table.complain(lacking, WINNER, "Renegade 2 won, but the game does not have two Renegades.")
    return np.asarray(np.where(second, _SECOND_RENEGADE, bang.TEAM_OF_ROLE[role]) == winner[row])

"""A log as it was read, with what both of its forms must be checked for."""

from dataclasses import dataclass

import numpy as np

from ludometer.analysis.grading import bang
from ludometer.analysis.grading.log import Log, numbered
from ludometer.analysis.tables import EMPTY, Names, Table
from ludometer.analysis.tables.cells import count, counted, is_empty, quoted
from ludometer.arrays import Bools, Ints
from ludometer.envs.bang.cards import ROLES, SHERIFF


@dataclass(frozen=True)
class Field:
    """A code for each entry, the column that it came from, and its names if the user chose them."""

    codes: Ints
    columns: Ints
    names: Names | None = None


@dataclass(frozen=True)
class Entries:
    """Each player in each game, and the table's row that says so. Codes may still be `BAD`."""

    table: Table
    row: Ints
    game: Ints
    won: Ints
    player: Field
    # Without names, these three hold Bang!'s teams and roles, and seat numbers.
    team: Field
    role: Field
    seat: Field
    character: Field

    @property
    def is_bang(self) -> bool:
        return self.team.names is None

    def sides(self) -> Ints:
        """Who wins together: a team, but each Renegade alone."""
        alone = self.is_bang & (self.team.codes == bang.RENEGADES)
        return numbered(self.game, self.team.codes, alone * np.arange(len(self.row)))

    def complain(self, entry: int | np.integer, field: Field, problem: str) -> None:
        """Record a problem in the cell that this entry's field came from."""
        self.table.complain(self.row[entry], field.columns[entry], problem)

    def where(self, entry: int | np.integer, field: Field, seen_from: int | np.integer) -> str:
        """Another entry's place, for a message about `seen_from`."""
        if self.row[entry] == self.row[seen_from]:
            return f"column {self.table.label(int(field.columns[entry]))}"
        return f"row {self.table.numbers[self.row[entry]]}"

    def in_games_with(self, marked: Bools) -> Bools:
        """The entries that share a game with a marked one."""
        return np.isin(self.game, self.game[marked])


def parse_seat(text: str) -> int:
    """A seat's number, or `EMPTY`."""
    return EMPTY if is_empty(text) else count(text)


def firsts(groups: Ints) -> Ints:
    """For each entry, the first entry of its group. Groups are numbered from 0."""
    return np.unique(groups, return_index=True)[1][groups]


def check_repeats(entries: Entries) -> None:
    """Nobody plays twice in a game, and no two people share a seat."""
    for field, wording in (
        (entries.player, "{} is in this game twice"),
        (entries.seat, "seat {} is taken twice"),
    ):
        first = firsts(numbered(entries.game, field.codes))
        for entry in np.flatnonzero((first != np.arange(len(first))) & (field.codes >= 0)):
            code = field.codes[entry]
            what = wording.format(quoted(field.names[code]) if field.names else code)
            entries.complain(
                entry, field, f"{what}: also in {entries.where(first[entry], field, entry)}."
            )


def role_counts(game: Ints, role: Ints, games: int) -> Ints:
    """Games × roles."""
    return np.bincount(game * ROLES + role, minlength=games * ROLES).reshape(games, ROLES)


def role_problems(counts: Ints) -> dict[int, tuple[int, str]]:
    """The games whose roles the rules never deal, each with the role most at fault and why."""
    kind = numbered(*counts.T)
    examples = counts[np.unique(kind, return_index=True)[1]].tolist()
    verdicts = [bang.role_problem(tuple(example)) for example in examples]
    return {game: verdict for game, k in enumerate(kind.tolist()) if (verdict := verdicts[k])}


def finish(entries: Entries, kept_rows: Bools) -> Log:
    """The log of the rows that were kept."""
    kept = kept_rows[entries.row]
    game = numbered(entries.game[kept])
    notes = list(entries.table.notes)

    def resolve(field: Field) -> tuple[list[str], Ints]:
        assert field.names is not None
        notes.extend(field.names.notes(field.codes[kept]))
        return field.names.renumber(field.codes[kept])

    players, player = resolve(entries.player)
    teams, team = (
        (bang.TEAMS, entries.team.codes[kept]) if entries.is_bang else resolve(entries.team)
    )
    characters, character = resolve(entries.character)
    is_sheriff = entries.role.codes[kept] == SHERIFF
    seat = entries.seat.codes[kept]
    if entries.seat.names is not None:
        seats, seat = resolve(entries.seat)
    elif is_sheriff.any():
        seat = _distances(game, seat, is_sheriff)
        seats = [f"{counted(away + 1, 'seat')} from the Sheriff" for away in range(seat.max() + 1)]
    else:
        used = np.unique(seat[seat >= 0])
        seats, seat = list(map(str, used)), np.where(seat < 0, EMPTY, used.searchsorted(seat))
    return Log(
        players=players,
        teams=teams,
        characters=characters,
        seats=seats,
        game=game,
        side=numbered(entries.sides()[kept]),
        player=player,
        team=team,
        character=character,
        seat=seat,
        won=entries.won[kept] == 1,
        is_bang=entries.is_bang,
        seats_from_sheriff=bool(is_sheriff.any()),
        notes=notes,
    )


def _distances(game: Ints, seat: Ints, is_sheriff: Bools) -> Ints:
    """0 beside the Sheriff, 1 a seat further, either way round. Only the seats' order counts.

    `EMPTY` for the Sheriff, and for a game in which a seat or the Sheriff is unknown.
    """
    place = np.lexsort((seat, game)).argsort()
    sheriffs_place = np.full(game.max() + 1, EMPTY)
    sheriffs_place[game[is_sheriff]] = place[is_sheriff]
    sheriffs_place[game[seat < 0]] = EMPTY
    steps = np.abs(place - sheriffs_place[game])
    distance = np.minimum(steps, np.bincount(game)[game] - steps)
    return np.where(sheriffs_place[game] < 0, EMPTY, distance - 1)

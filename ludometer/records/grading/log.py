"""A group's games, whichever form they were kept in, and what all forms are checked for."""

import re
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ludometer.envs.bang.cards import SHERIFF
from ludometer.records.draws import is_draw, unread_draws
from ludometer.records.grading import bang
from ludometer.records.player_rows import ambiguities
from ludometer.records.tables import BAD, EMPTY, Field, Table
from ludometer.records.tables.ambiguities import ask
from ludometer.records.tables.cells import fold
from ludometer.support.arrays import Bools, Ints, firsts, numbered
from ludometer.support.text import counted, quoted

# The team of those who have none, each of whom stands alone.
NO_TEAM = "any side"

_GAMES_TO_TELL = 4
# Labels that give themselves away sooner, after this many games.
_MERE_LABELS = {r"winn(ers?|ing)|won|los(ers?|ing|t)": 1, r"(team|side)?(\d+|a|b)": 2}


@dataclass(frozen=True)
class Log:
    """Each array has an entry for each player in each game: a number from 0, or `EMPTY`.

    A side is those who win or lose one game together: a team, but each Renegade alone.
    """

    players: list[str]
    teams: list[str]
    characters: list[str]
    seats: list[str]
    game: Ints
    side: Ints
    player: Ints
    team: Ints
    character: Ints
    seat: Ints
    won: Bools
    is_bang: bool
    # Whether `seats` are distances from the Sheriff, not places at the table.
    seats_from_sheriff: bool
    # Whether no team is known, so that every side has the same one in `team`.
    sides_alike: bool
    read_as: str
    notes: list[str]

    @property
    def games(self) -> int:
        return int(self.game.max()) + 1

    @cached_property
    def size(self) -> Ints:
        """The number of players in each entry's game."""
        return np.bincount(self.game)[self.game]

    @cached_property
    def teamless(self) -> Bools:
        """The entries whose side is known by nothing but its players."""
        return np.array([team == NO_TEAM for team in self.teams])[self.team]

    @cached_property
    def leaders(self) -> Ints:
        """An entry of each side, which tells the side's game, team and result."""
        return np.unique(self.side, return_index=True)[1]


@dataclass(frozen=True)
class Entries:
    """Each player in each game. Codes may still be `BAD`, and `team` is `EMPTY` if none is logged.

    Bang!'s teams and seats have numbers of their own, and no names. Only Bang! has roles.
    """

    game: Ints
    won: Field
    player: Field
    team: Field
    seat: Field
    character: Field
    role: Ints
    is_bang: bool

    @classmethod
    def of_rows(cls, player: Field, won: Field, team: Field, *, is_bang: bool = False) -> "Entries":
        """From a log with a game a row, and no seats or characters."""
        blank = player.beside({})
        return cls(player.row, won, player, team, blank, blank, blank.codes, is_bang)

    def checked(self, any_winners: bool) -> "Entries":
        """These entries, once the results of all their games have been judged."""
        table = self.won.table
        empty = np.setdiff1d(np.arange(len(table)), self.player.row)
        table.complain(empty, next(iter(table.roles)), "it has no players.")
        self.check_results(np.ones(len(self.game), np.bool_), any_winners)
        return self

    def sides(self) -> Ints:
        """Who wins together: a team, but each Renegade and each player without a team alone."""
        team = self.team.codes
        alone = (team == EMPTY) | (self.is_bang & (team == bang.RENEGADES))
        return numbered(self.game, team, alone * np.arange(len(team)))

    def in_games_with(self, marked: Bools) -> Bools:
        """The entries that share a game with a marked one."""
        return np.isin(self.game, self.game[marked])

    def check_results(self, sound: Bools, any_winners: bool | Bools) -> None:
        """A team wins together, and one team wins. Only the `sound` entries are judged."""
        won, leader, table = self.won.codes, firsts(self.sides()), self.won.table
        sound = sound & ~self.in_games_with((won == BAD) | (self.team.codes == BAD))
        split = sound & (won != won[leader])
        differs = "the result differs from a teammate's in row {}. A team wins together."
        self.won.complain(split, lambda at: differs.format(table.numbers[self.won.row[leader[at]]]))
        leads = leader == np.arange(len(won))
        sides, winners = (np.bincount(self.game, w)[self.game] for w in (leads, leads & (won == 1)))
        judged = (
            sound
            & ~self.in_games_with(split)
            & (firsts(numbered(self.game)) == np.arange(len(won)))
        )
        hint = " (a Renegade wins alone)" if self.is_bang else ""
        hint = " (for teams, use --column team=NAME)" if EMPTY in self.team.codes else hint
        for faulty, fault in (
            (sides == 1, "has only one team"),
            ((sides > 1) & (winners == 0), "has no winner"),
            (winners > 1, f"has more than one winning team{hint}"),
        ):
            rows = self.won.row[judged & faulty & np.logical_not(any_winners)]
            problem = f"this game {fault}. If that is right, add --any-winners."
            table.complain(rows, self.won.column[0], problem)

    def finish(self) -> Log:
        """The log, or an error that lists every row at fault. A game is kept or left out whole."""
        table, row = self.player.table, self.player.row
        self.player.refuse_repeats(self.game)
        self.seat.refuse_repeats(self.game, "seat {} is taken twice")
        best = self.won.codes == 1
        decided = np.bincount(row, self.in_games_with(best), len(table)) > 0
        rest = *unread_draws(table, decided), *ambiguities(self.player, self.game, best)
        ask(table, np.ones(len(table), np.bool_), *rest)
        kept = table.settle(self.game if "game" in table.roles else None)[row]
        game, won, side = numbered(self.game[kept]), self.won.codes[kept] == 1, self.sides()[kept]

        def resolve(field: Field) -> tuple[list[str], Ints]:
            table.notes.extend(field.names.notes(field.codes[kept]))
            return field.names.renumber(field.codes[kept])

        players, player = resolve(self.player)
        teams, team = (bang.TEAMS, self.team.codes[kept]) if self.is_bang else resolve(self.team)
        characters, character = resolve(self.character)
        teamed = team != EMPTY
        echo = bool(teams) and _repeats_result(
            teams, team[teamed], numbered(game[teamed]), won[teamed]
        )
        if alike := not self.is_bang and (echo or not teams):
            if echo:
                victors = quoted(teams[team[won & teamed][0]])
                table.notes.append(
                    f"The teams' labels only repeat the result: {victors} "
                    "never loses. So they were set aside, and the sides taken as alike."
                )
            # Those who lost to one player are not a team for that.
            alone = np.bincount(game, won)[game] == 1
            teams, team, side = [NO_TEAM], 0 * team, numbered(side, alone * np.arange(len(won)))
        elif not teamed.all():
            teams, team = [*teams, NO_TEAM], np.where(teamed, team, len(teams))
        is_sheriff, seat = self.role[kept] == SHERIFF, self.seat.codes[kept]
        if self.seat.names.shown:
            seats, seat = resolve(self.seat)
            if game.max() + 1 >= _GAMES_TO_TELL and _repeats_result(seats, seat, game, won):
                table.notes.append(
                    "No seat both wins and loses. If the seats are the finishing order, add "
                    "--column ignore=NAME for them, or the adjusted model will credit the seats."
                )
        elif is_sheriff.any():
            seat = _distances(game, seat, is_sheriff)
            seats = [f"{counted(n + 1, 'seat')} from the Sheriff" for n in range(seat.max() + 1)]
        else:
            used = np.unique(seat[seat >= 0])
            seats, seat = list(map(str, used)), np.where(seat < 0, EMPTY, used.searchsorted(seat))
        return Log(
            players=players,
            teams=teams,
            characters=characters,
            seats=seats,
            game=game,
            side=numbered(side),
            player=player,
            team=team,
            character=character,
            seat=seat,
            won=won,
            is_bang=self.is_bang,
            seats_from_sheriff=bool(is_sheriff.any()),
            sides_alike=alike,
            read_as=table.read_as,
            notes=table.notes,
        )


def unknown_winners(table: Table, column: int, unmatched: Bools) -> Bools:
    """Refuse the rows whose winner matched nobody, unless drawn. A slip would pass for a draw."""
    said = table.cells(column)
    unknown: Bools = unmatched & (table.codes(column, is_draw, blank=1) == 0)
    for row in np.flatnonzero(unknown):
        problem = f"{quoted(said[row])} is not among the players or teams of this game."
        table.complain([row], column, f"{problem} If nobody won, write draw.")
    return unknown


def _repeats_result(teams: list[str], team: Ints, game: Ints, won: Bools) -> bool:
    """Whether no team ever both wins and loses. In a very short log, real teams do that too."""
    beaten = ~won & np.isin(game, game[won])
    sooner = (
        n for form, n in _MERE_LABELS.items() if all(re.fullmatch(form, fold(t)) for t in teams)
    )
    telling = game.max() + 1 >= next(sooner, _GAMES_TO_TELL)
    return bool(telling and beaten.any() and not np.isin(team[won], team[beaten]).any())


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

"""A group's games, whichever form they were kept in."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ludometer.support.arrays import Bools, Ints

# The team of those who have none, each of whom stands alone.
NO_TEAM = "any side"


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

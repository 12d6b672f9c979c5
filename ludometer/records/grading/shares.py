"""How often each team wins: the two models that need nothing else, and the table of win rates."""

from dataclasses import dataclass

import numpy as np

from ludometer.figure import Figure
from ludometer.measure.intervals import win_rate
from ludometer.records.grading import bang
from ludometer.records.grading.log import Log
from ludometer.support.arrays import Floats, Ints, numbered


@dataclass(frozen=True)
class WinRates:
    """The share of its games that each team won."""

    games: int
    teams: dict[str, Figure]


def overall_chances(log: Log) -> Floats:
    """The share of its games that each entry's team won. Two Renegades each get all of it."""
    played, won = _appearances(log, log.team, len(log.teams))
    chances: Floats = won[log.team] / played[log.team]
    if log.teamless.any():
        chances[log.teamless] = log.won[log.teamless].mean()
    return chances


def by_size_chances(log: Log) -> Floats:
    """How often a player on this team won at this player count.

    Counting players and not teams splits two Renegades' chance between them, and makes expected
    wins sum to actual wins even where a team's size varies.
    """
    cell = numbered(log.size, log.team)
    chances: Floats = (np.bincount(cell, log.won) / np.bincount(cell))[cell]
    return chances


def win_rates(log: Log, *, renegades_as_law: bool = False) -> dict[str, WinRates]:
    """A row for each player count, and one for "all". Sides that are alike have no rates."""
    if log.sides_alike:
        return {}
    team = (
        np.where(log.team == bang.RENEGADES, bang.LAW, log.team) if renegades_as_law else log.team
    )
    sizes = np.unique(log.size)
    cell = sizes.searchsorted(log.size) * len(log.teams) + team
    played, won = _appearances(log, cell, len(sizes) * len(log.teams)).reshape(2, len(sizes), -1)
    played[:, log.team[log.teamless]] = 0
    games = np.bincount(
        np.bincount(log.game)[np.unique(log.game[~log.teamless])], minlength=sizes[-1] + 1
    )
    rows = {str(size): (games[size], played[at], won[at]) for at, size in enumerate(sizes)}
    rows["all"] = (games.sum(), played.sum(axis=0), won.sum(axis=0))
    return {
        label: WinRates(
            int(total), {log.teams[t]: win_rate(wins[t], tries[t]) for t in np.flatnonzero(tries)}
        )
        for label, (total, tries, wins) in rows.items()
        if tries.any()
    }


def _appearances(log: Log, label: Ints, labels: int) -> Ints:
    """For each label, the games that it appears in, and those in which somebody under it won."""
    appearance = numbered(log.game, label)
    played = label[np.unique(appearance, return_index=True)[1]]
    won = played[np.bincount(appearance, log.won) > 0]
    return np.stack([np.bincount(played, minlength=labels), np.bincount(won, minlength=labels)])

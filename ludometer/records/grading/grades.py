"""Each player's grade: actual wins over the wins expected from how often each team wins."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from ludometer.analysis.logistic import jeffreys_grade
from ludometer.figure import Figure
from ludometer.measure.intervals import win_rate
from ludometer.records.grading import bang
from ludometer.records.grading.evidence import grade_figure, log_bayes_factors
from ludometer.records.grading.log import Log
from ludometer.support.arrays import Floats, Ints, numbered
from ludometer.support.errors import unknown
from ludometer.support.text import listed, quoted

if TYPE_CHECKING:
    from ludometer.records.grading.adjusted import Effect, LogLoss

MODELS = ("overall", "by-size", "adjusted")

# Any factor this large is "decisive", and a far larger one would overflow.
_HUGE_LOG_FACTOR = 100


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


@dataclass(frozen=True)
class PlayerGrade:
    """The last three are `None` for a player who was expected to win nothing."""

    games: int
    wins: int
    expected: float
    grade: Figure | None = None
    log10_bayes_factor: float | None = None
    evidence: str | None = None


@dataclass(frozen=True)
class Grades:
    """`players` are ranked, best first. Only the adjusted model has `effects` and `log_loss`."""

    model: str
    games: int
    players: dict[str, PlayerGrade]
    win_rates: dict[str, WinRates]
    win_rates_renegades_as_law: dict[str, WinRates] | None
    effects: "dict[str, dict[str, Effect]] | None"
    log_loss: "LogLoss | None"
    notes: list[str]


def grade_log(log: Log, model: str = "by-size") -> Grades:
    """Grade every player under one of `MODELS`."""
    notes, effects, log_loss = list(log.notes), None, None
    if model == "overall":
        chances = overall_chances(log)
        if log.is_bang and np.any(np.bincount(log.game, log.team == bang.RENEGADES) > 1):
            notes.append(
                "The overall model expects each of two Renegades to win as often as their whole "
                "team, which lowers their grades. The by-size model splits that chance."
            )
    elif model == "by-size":
        chances = by_size_chances(log)
    elif model == "adjusted":
        from ludometer.records.grading.adjusted import fit_adjusted

        fit = fit_adjusted(log)
        chances, effects, log_loss = fit.chances, fit.effects, fit.log_loss
        notes += fit.notes
    else:
        raise unknown("model", model, MODELS)

    players = _ranked(log, chances)
    if ungraded := [quoted(name) for name, player in players.items() if player.grade is None]:
        notes.append(
            f"No grade for {listed(ungraded)}: their teams never won in such games, so their "
            "expected wins are 0."
        )
    if model != "adjusted" and (solitary := _only_ever_alone(log)):
        advice = "Swap roles more often" if log.is_bang else "Name teams by role or side"
        notes.append(
            f"Nobody else ever played on the teams of {listed(solitary)}, so they are compared "
            f"only with themselves. {advice}, or try --model adjusted."
        )
    as_law = win_rates(log, renegades_as_law=True) if log.is_bang else None
    return Grades(model, log.games, players, win_rates(log), as_law, effects, log_loss, notes)


def _ranked(log: Log, chances: Floats) -> dict[str, PlayerGrade]:
    games, wins = np.bincount(log.player), np.bincount(log.player, log.won).astype(float)
    expected = np.bincount(log.player, chances)
    variances = np.bincount(log.player, chances * (1 - chances))
    # Rounded, so that having no evidence at all is a factor of exactly 1.
    factors = log_bayes_factors(log.player, chances, wins).round(9) + 0.0
    words = jeffreys_grade(np.exp(np.minimum(factors, _HUGE_LOG_FACTOR)))
    players = {}
    for at, name in enumerate(log.players):
        played, won, due = int(games[at]), int(wins[at]), float(expected[at])
        players[name] = PlayerGrade(played, won, due)
        if due > 0:
            figure = grade_figure(won, played, due, variances[at])
            players[name] = PlayerGrade(
                played, won, due, figure, factors[at] / np.log(10), str(words[at])
            )
    return dict(sorted(players.items(), key=lambda item: _rank_key(item[1])))


def _rank_key(player: PlayerGrade) -> tuple[float, int]:
    return -round(player.grade.value, 9) if player.grade else np.inf, -player.games


def _only_ever_alone(log: Log) -> list[str]:
    """Players whose teams are theirs alone, as when the team column repeats the name."""
    someone = np.zeros(len(log.teams), np.int64)
    someone[log.team] = log.player
    shared = np.isin(log.team, log.team[someone[log.team] != log.player])
    return [quoted(log.players[at]) for at in np.flatnonzero(np.bincount(log.player, shared) == 0)]

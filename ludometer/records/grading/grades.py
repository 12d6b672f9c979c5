"""Each player's grade: actual wins over expected wins."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from ludometer.analysis.logistic import jeffreys_grade
from ludometer.figure import Figure
from ludometer.records.grading import bang
from ludometer.records.grading.evidence import grade_figure, log_bayes_factors
from ludometer.records.grading.log import Log
from ludometer.records.grading.shares import WinRates, by_size_chances, overall_chances, win_rates
from ludometer.support.arrays import Floats
from ludometer.support.errors import unknown
from ludometer.support.text import listed, quoted

if TYPE_CHECKING:
    from ludometer.records.grading.adjusted import Effect, LogLoss

MODELS = ("overall", "by-size", "adjusted")

# Any factor this large is "decisive", and a far larger one would overflow.
_HUGE_LOG_FACTOR = 100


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

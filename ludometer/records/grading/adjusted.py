"""The model that allows for teammates, opponents, characters and seats."""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array, hstack
from scipy.special import ndtr

from ludometer.figure import Figure, normal
from ludometer.measure.intervals import mean
from ludometer.measure.logits import expit
from ludometer.measure.newton import Optimum
from ludometer.records.grading.choice import Choice
from ludometer.records.grading.evidence import SKILL_SPREAD
from ludometer.records.grading.log import Log
from ludometer.records.tables import EMPTY
from ludometer.support.arrays import Floats, Ints, numbered
from ludometer.support.errors import InputError
from ludometer.support.terminal import OnStep, counting_steps

MAX_EFFECTS = 3000
FALSE_CLAIM_RATE = 0.05
FOLDS = 5

# Prior standard deviations, in log-odds.
_TEAM_SPREAD, _SIZE_SPREAD, _DETAIL_SPREAD = 2.0, 1.0, 0.5
_FEWEST_TO_HOLD_OUT = 2 * FOLDS


@dataclass(frozen=True)
class Effect:
    """What something adds to its side's log-odds, beside the average of its kind."""

    log_odds: Figure
    games: int
    # Whether it stands after correcting for the number of tests. Players are not tested here.
    claimed: bool | None


@dataclass(frozen=True)
class LogLoss:
    """Mean surprise at the winners of games that each model had not seen. Lower is better."""

    adjusted: Figure
    by_size: Figure
    difference: Figure


@dataclass(frozen=True)
class Adjustment:
    """`chances` are each entry's with an average player in that place."""

    chances: Floats
    effects: dict[str, dict[str, Effect]]
    log_loss: LogLoss | None
    notes: list[str]


@dataclass(frozen=True)
class _Factor:
    """One kind of effect. Each entry has a level, to be compared with others in its group."""

    levels: Ints
    spread: float
    names: list[str]
    groups: Ints | None = None

    def design(self, side: Ints) -> csr_array:
        known = self.levels >= 0
        cells = (np.ones(known.sum()), (side[known], self.levels[known]))
        return csr_array(cells, shape=(side.max() + 1, len(self.names)))

    def uses(self) -> Ints:
        return np.bincount(self.levels[self.levels >= 0], minlength=len(self.names))

    def contrasts(self) -> Floats:
        """The matrix that takes each level's group's average, weighted by use, from the level."""
        groups = np.zeros(len(self.names)) if self.groups is None else self.groups
        peers = (groups[:, None] == groups) * self.uses()
        contrasts: Floats = np.eye(len(groups)) - peers / np.maximum(
            peers.sum(axis=1, keepdims=True), 1
        )
        return contrasts


def fit_adjusted(log: Log) -> Adjustment:
    """Fit all the effects together, and test the fit on games held out from it."""
    if np.any(np.bincount(log.game[log.leaders], log.won[log.leaders]) != 1):
        raise InputError(
            "--model adjusted needs exactly one winning team in each game. Use by-size."
        )
    factors = _factors(log)
    sizes = [len(factor.names) for factor in factors.values()]
    if sum(sizes) > MAX_EFFECTS:
        raise InputError(
            f"--model adjusted fits at most {MAX_EFFECTS:,} players, characters, seats and teams, "
            f"and this log has {sum(sizes):,}. Use by-size."
        )
    choice = Choice(
        hstack([factor.design(log.side) for factor in factors.values()], format="csr"),
        log.game[log.leaders],
        log.won[log.leaders],
        np.repeat([factor.spread for factor in factors.values()], sizes),
    )
    with counting_steps("Fitting the adjusted model") as on_step:
        best = choice.fit(on_step)
        enough = log.games >= _FEWEST_TO_HOLD_OUT
        log_loss = _held_out(log, choice, best, on_step) if enough else None
    covariance = np.linalg.inv(best.information)
    figures = {}
    for (kind, factor), end, size in zip(factors.items(), np.cumsum(sizes), sizes, strict=True):
        own, contrasts = slice(end - size, end), factor.contrasts()
        variances = ((contrasts @ covariance[own, own]) * contrasts).sum(axis=1)
        figures[kind] = contrasts @ best.point[own], np.sqrt(np.maximum(variances, 0))

    log_chances = choice.log_chances(best.point)[log.side]
    with np.errstate(divide="ignore"):  # A game's only side is certain to win.
        log_odds = log_chances - np.log(-np.expm1(log_chances))
    notes = [] if best.converged else ["The adjusted fit did not converge. Prefer by-size."]
    if log_loss is None:
        notes.append(f"No held-out log-loss: it needs at least {_FEWEST_TO_HOLD_OUT} games.")
    chances = expit(log_odds - figures["players"][0][log.player])
    return Adjustment(chances, _effects(factors, figures), log_loss, notes)


def _factors(log: Log) -> dict[str, _Factor]:
    # A team's own terms count once for the side, not once for each of its players.
    leads = np.zeros(len(log.side), np.bool_)
    leads[log.leaders] = True
    cell = numbered(log.size, log.team)
    seats = _Factor(log.seat, _DETAIL_SPREAD, [f"seat {seat}" for seat in log.seats])
    if log.seats_from_sheriff:
        # Sitting by the Sheriff may help an Outlaw and a Deputy in opposite ways.
        seats = _Factor(
            np.where(log.seat < 0, EMPTY, log.team * len(log.seats) + log.seat),
            _DETAIL_SPREAD,
            [f"{team}, {seat}" for team in log.teams for seat in log.seats],
            np.arange(len(log.teams)).repeat(len(log.seats)),
        )
    return {
        "teams": _Factor(np.where(leads, log.team, EMPTY), _TEAM_SPREAD, log.teams),
        "sizes": _Factor(np.where(leads, cell, EMPTY), _SIZE_SPREAD, [""] * (cell.max() + 1)),
        "players": _Factor(log.player, SKILL_SPREAD, log.players),
        "characters": _Factor(log.character, _DETAIL_SPREAD, log.characters),
        "seats": seats,
    }


def _effects(
    factors: dict[str, _Factor], figures: dict[str, tuple[Floats, Floats]]
) -> dict[str, dict[str, Effect]]:
    """Each kind's effects, strongest first. A level with nothing to compare it to is left out."""
    rows = [
        (kind, name, int(uses), value, error)
        for kind in ("players", "characters", "seats")
        for name, uses, value, error in zip(
            factors[kind].names, factors[kind].uses(), *figures[kind], strict=True
        )
        if uses and error > 0
    ]
    tested = [row for row in rows if row[0] != "players"]
    stands = holm(np.array([2 * ndtr(-abs(value) / error) for *_, value, error in tested]))
    claimed = {row[:2]: verdict for row, verdict in zip(tested, stands, strict=True)}
    effects: dict[str, dict[str, Effect]] = {"players": {}, "characters": {}, "seats": {}}
    for kind, name, uses, value, error in sorted(rows, key=lambda row: -round(row[3], 6)):
        effects[kind][name] = Effect(
            normal(value, error, "fitted"), uses, claimed.get((kind, name))
        )
    return effects


def holm(p_values: Floats) -> list[bool]:
    """Which tests stand, with at most a `FALSE_CLAIM_RATE` chance that any does by luck."""
    order = p_values.argsort()
    passes = p_values[order] <= FALSE_CLAIM_RATE / np.arange(len(order), 0, -1)
    return list(map(bool, np.logical_and.accumulate(passes)[order.argsort()]))


def _held_out(log: Log, choice: Choice, best: Optimum, on_step: OnStep) -> LogLoss:
    """Each game is predicted once, by models fitted to the other folds."""
    cell = numbered(log.size, log.team)[log.leaders]
    adjusted, by_size = np.zeros(len(cell)), np.zeros(len(cell))
    for fold in range(FOLDS):
        unseen = choice.game % FOLDS == fold
        effects = choice.only(~unseen).refit(best, on_step)
        adjusted[unseen] = choice.log_chances(effects)[unseen]
        # Half a win and half a loss keep a team that has yet to win from being called impossible.
        wins, tries = np.bincount(cell, choice.won & ~unseen), np.bincount(cell, ~unseen)
        shares = ((wins + 0.5) / (tries + 1))[cell]
        by_size[unseen] = np.log(shares / np.bincount(choice.game, shares)[choice.game])[unseen]
    losses = -adjusted[choice.won], -by_size[choice.won]
    return LogLoss(*(mean(loss, "sampled") for loss in (*losses, losses[0] - losses[1])))

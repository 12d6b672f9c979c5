"""Who is on whose side, what each seat can expect, and how the lead changes through a game."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from ludometer.figure import Figure
from ludometer.game import Game, player_of
from ludometer.interests import has_constant_sum
from ludometer.measure.intervals import Rate, widened
from ludometer.measure.play_statistics.distributions import average, share
from ludometer.measure.play_statistics.records import LeadPoint, Suspense
from ludometer.measure.play_statistics.watching import Games
from ludometer.scale import ROUNDING, Scale, scale_of
from ludometer.support.arrays import Bools, Floats, Ints

_STAGES = np.arange(10) / 10
# In units of the spread of outcomes, as the bounds may be loose. In a duel the last two are chances
# of 55 to 45, and of 25 to 75.
_TIED, _CLEAR_LEAD, _FAR_BEHIND = 2e-6, 0.2, 1.0


@dataclass(frozen=True)
class Sides:
    """Each player's side. A lone side has the game itself for a rival.

    In a game of wins that rival wins what the side loses. In points it always scores `par`.
    """

    of_player: Ints
    par: float | None

    @property
    def contested(self) -> bool:
        return bool(self.of_player.any())

    def standings(self, values: Floats) -> Floats:
        """Players' values or outcomes as those of at least two sides."""
        own = values[:, np.unique(self.of_player, return_index=True)[1]]
        if self.contested:
            return own
        return np.hstack([own, 1 - own if self.par is None else np.full_like(own, self.par)])

    def leaders(self, values: Floats, spread: float) -> Floats:
        """Each side's share of the lead."""
        return first_place(self.standings(values), _TIED * spread)

    def winners(self, outcomes: Floats) -> Floats:
        """Each side's share of first place."""
        return first_place(self.standings(outcomes))

    def draws(self, outcomes: Floats, finished: Bools) -> Bools | None:
        """Which games ended with first place shared. A lone side cannot draw on points."""
        if not (self.contested or self.par is None):
            return None
        drawn: Bools = (self.winners(outcomes).max(axis=1) < 1) & finished
        return drawn


def first_place(standings: Floats, tied: float = 0) -> Floats:
    """Each column's share of first place. Those within `tied`, or a rounding error, are level."""
    top = standings.max(axis=1, keepdims=True)
    ahead = standings >= top - tied - ROUNDING * np.abs(top)
    shares: Floats = ahead / ahead.sum(axis=1, keepdims=True)
    return shares


def moves_at(lengths: ArrayLike, played: float) -> Ints:
    """How many moves make this share of games of these lengths."""
    moves: Ints = (np.asarray(lengths) * played + 1e-6).astype(np.int64)
    return moves


def suspense(games: Games, sides: Sides, spread: float, scale: Scale) -> Suspense | None:
    """How open the games that ended stayed. None if there are none.

    The values only name the leader. Whether that side wins is counted, so errors in them make a
    game look more open than it is, and never less.
    """
    starts, lengths = games.starts[~games.capped], games.lengths[~games.capped]
    if not len(starts):
        return None
    standings = sides.standings(games.values)
    winners, tied = sides.winners(games.values[starts + lengths]), _TIED * spread or ROUNDING
    stages = []
    for played in _STAGES.tolist():
        leaders = sides.leaders(games.values[starts + moves_at(lengths, played)], spread)
        stages.append(LeadPoint(played, share((leaders * winners).sum(axis=1))))

    clear, far = _CLEAR_LEAD * spread, _FAR_BEHIND * spread
    deficits = standings.max(axis=1, keepdims=True) - standings
    worst = np.maximum.reduceat(deficits, games.starts)[~games.capped]
    comebacks = ((winners == 1) & (worst >= max(far - tied, tied))).any(axis=1)
    changes = _lead_changes(deficits, starts, lengths, max(clear, tied))
    gaps = (scale.number(gap, "difference") for gap in (clear, far))
    return Suspense(stages, average(changes), share(comebacks), *gaps)


def _lead_changes(deficits: Floats, starts: Ints, lengths: Ints, clear: float) -> Ints:
    """A side takes the lead by being clear of all the rest, so that noise does not count."""
    takers = np.where((deficits < clear).sum(axis=1) == 1, deficits.argmin(axis=1), -1)
    leaders, changes = np.full(len(starts), -1), np.zeros(len(starts), np.int64)
    live = np.arange(len(starts))
    for move in range(lengths.max() + 1):
        live = live[lengths[live] >= move]
        old, new = leaders[live], takers[starts[live] + move]
        changes[live] += (old >= 0) & (new >= 0) & (new != old)
        leaders[live] = np.where(new >= 0, new, old)
    return changes


def seat_names(game: Game) -> list[str]:
    """A role's name, numbered where several players share it."""
    roles = list(game.roles)
    return [
        f"{role} {roles[: player + 1].count(role)}" if roles.count(role) > 1 else role
        for player, role in enumerate(roles)
    ]


def estimated_seats(
    game: Game, games: Games, sides: Ints, optimal: Mapping[str, Figure | None]
) -> list[Figure]:
    """A side has the estimate for one of its seats if there is one, else its result in `games`.

    Where the game's outcomes have a constant sum, so have the values.
    """
    firsts = np.unique(sides, return_index=True)[1]
    given = {
        int(sides[player_of(game, role)]): estimate
        for role, estimate in reversed(list(optimal.items()))
        if estimate
    }
    sampled = [Rate.counted(own, scale_of(game)).figure for own in games.outcomes.T[firsts]]
    figures = [given.get(side, own) for side, own in enumerate(sampled)]
    values = np.array([figure.value for figure in figures])
    free = np.array([side not in given for side in range(len(firsts))])
    if len(firsts) > 1:
        _share_out(values, free, games.outcomes[:, firsts], ~games.capped, np.bincount(sides))
    moved = list(map(_moved, figures, values.tolist()))
    return [
        _with_error_of(estimate, moved[side])
        if free[side] and (estimate := optimal.get(role))
        else moved[side]
        for role, side in zip(game.roles, sides.tolist(), strict=True)
    ]


def _with_error_of(estimate: Figure, sampled: Figure) -> Figure:
    """A seat's sampled result, widened by the error of the estimate for another of its role."""
    error = max(estimate.value - estimate.low, estimate.high - estimate.value)
    if (estimate.low, estimate.high) == (0, 1):  # both ends were cut off, which hides its error
        error = 1
    return widened(sampled.value, sampled.low, sampled.high, error, error)


def _share_out(values: Floats, free: Bools, outcomes: Floats, finished: Bools, sizes: Ints) -> None:
    """Scale the `free` sides' values, or all if none is, to what the others leave of the total."""
    # Partners each get their side's win, but split its points.
    for weights in (np.ones_like(sizes), sizes):
        totals = outcomes @ weights
        if finished.any() and has_constant_sum(outcomes[finished] * weights, 1e-9):
            left = totals.mean() - values[~free] @ weights[~free]
            if not free.any() or left < 0:
                free, left = np.ones_like(free), totals.mean()
            shares = values[free] if values[free].any() else np.ones(free.sum())
            values[free] = (shares * left / (shares @ weights[free])).clip(0, 1)
            return


def _moved(figure: Figure, value: float) -> Figure:
    if np.isclose(value, figure.value, rtol=1e-9, atol=0):
        return figure
    return Figure(value, min(figure.low, value), max(figure.high, value), figure.method)

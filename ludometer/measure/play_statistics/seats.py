"""Each seat's result with perfect play, from estimates that are only of each role's first seat."""

from collections.abc import Mapping

import numpy as np

from ludometer.figure import Figure
from ludometer.game import Game, player_of
from ludometer.measure.intervals import Rate, widened
from ludometer.measure.play_statistics.watching import Games
from ludometer.scale import scale_of
from ludometer.support.arrays import Bools, Floats, Ints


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
        if finished.any() and np.ptp(totals[finished]) <= 1e-9 * totals.max():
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

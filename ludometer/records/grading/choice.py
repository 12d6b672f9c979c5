"""Which side wins a game, as a logistic choice among its sides with normal priors."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.sparse import csr_array

from ludometer.measure.newton import Optimum, maximise
from ludometer.support.arrays import Bools, Floats, Ints
from ludometer.support.terminal import OnStep

# In total log-likelihood: far below what a mean log-loss shows.
_REFIT_TOLERANCE = 1e-5
_BLOCK_ROWS = 8192


@dataclass(frozen=True)
class Choice:
    """A side's chance goes with exp(its row of `design` · effects). Sides are in order of game."""

    design: csr_array
    game: Ints
    won: Bools
    prior_spreads: Floats

    @cached_property
    def _starts(self) -> Ints:
        return np.flatnonzero(np.diff(self.game, prepend=-1))

    @cached_property
    def _sizes(self) -> Ints:
        return np.diff(self._starts, append=len(self.game))

    def only(self, sides: Bools) -> "Choice":
        """The same model of fewer games."""
        return Choice(self.design[sides], self.game[sides], self.won[sides], self.prior_spreads)

    def log_chances(self, effects: Floats) -> Floats:
        """Of each side winning its game."""
        strengths = self.design @ effects
        totals = np.logaddexp.reduceat(strengths, self._starts)
        logs: Floats = strengths - totals.repeat(self._sizes)
        return logs

    def fit(self, on_step: OnStep) -> Optimum:
        """The posterior's peak. The priors make it the only one."""
        return maximise(
            self._log_posterior,
            lambda effects: (self._gradient(effects), self._information(effects)),
            np.zeros(len(self.prior_spreads)),
            on_step=on_step,
        )

    def refit(self, similar: Optimum, on_step: OnStep) -> Floats:
        """The peak, from a fit to these games and a few more. Its curvature is near enough."""
        return maximise(
            self._log_posterior,
            lambda effects: (self._gradient(effects), similar.information),
            similar.point,
            tolerance=_REFIT_TOLERANCE,
            on_step=on_step,
        ).point

    def _log_posterior(self, effects: Floats) -> float:
        penalty = np.square(effects / self.prior_spreads).sum() / 2
        return float(self.log_chances(effects)[self.won].sum() - penalty)

    def _gradient(self, effects: Floats) -> Floats:
        surprises: Floats = self.won - np.exp(self.log_chances(effects))
        gradient: Floats = self.design.T @ surprises - effects / self.prior_spreads**2
        return gradient

    def _information(self, effects: Floats) -> Floats:
        """The covariance of the winner's row of `design`, summed over games, plus the priors'."""
        weighted = self.design.copy()
        weighted.data *= np.exp(self.log_chances(effects)).repeat(np.diff(weighted.indptr))
        sides = len(self.game)
        by_game = csr_array((np.ones(sides), np.arange(sides), np.append(self._starts, sides)))
        means = by_game @ weighted
        information = _inner(self.design, weighted) - _inner(means, means)
        return information + np.diag(self.prior_spreads**-2)


def _inner(left: csr_array, right: csr_array) -> Floats:
    """`left.T @ right` in blocks that fit the processor's cache, which a long log does not."""
    total = np.zeros((left.shape[1], right.shape[1]))
    for start in range(0, left.shape[0], _BLOCK_ROWS):
        rows = slice(start, start + _BLOCK_ROWS)
        total += (left[rows].T @ right[rows]).toarray()
    return total

"""Which side wins a game, as a logistic choice among its sides with normal priors."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.sparse import csr_array

from ludometer.analysis.newton import Optimum, maximise
from ludometer.arrays import Bools, Floats, Ints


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

    def fit(self, start: Floats | None = None, tolerance: float = 1e-10) -> Optimum:
        """The posterior's peak. The priors make it the only one."""
        precisions = self.prior_spreads**-2
        pointers = np.append(self._starts, len(self.game))
        by_game = csr_array((np.ones(len(self.game)), np.arange(len(self.game)), pointers))
        transposed = self.design.T.tocsr()

        def log_posterior(effects: Floats) -> float:
            return float(self.log_chances(effects)[self.won].sum() - precisions @ effects**2 / 2)

        def derivatives(effects: Floats) -> tuple[Floats, Floats]:
            chances = np.exp(self.log_chances(effects))
            weighted = self.design.copy()
            weighted.data *= chances.repeat(np.diff(weighted.indptr))
            means = by_game @ weighted
            information = (transposed @ weighted - means.T.tocsr() @ means).toarray()
            gradient = transposed @ (self.won - chances) - precisions * effects
            return gradient, information + np.diag(precisions)

        start = np.zeros(len(precisions)) if start is None else start
        return maximise(log_posterior, derivatives, start, tolerance=tolerance)

"""The marginal likelihood of answer patterns, with its first and second derivatives.

Ability is standard normal and is integrated out on an even grid, which for such smooth, narrow
integrands needs fewer points than Gauss-Hermite. Item parameters are a matrix with these rows,
and an item's logit is slope × ability + intercept.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from math import ceil

import numpy as np
from numpy.typing import NDArray

from ludometer.measure.logits import expit
from ludometer.records.irt.items import RIGHT, WRONG
from ludometer.support.arrays import Floats

SLOPE, INTERCEPT, LOWER, UPPER = range(4)

_ABILITY_RANGE = 6.0
_FEWEST_NODES, _MOST_NODES = 49, 385
# The sum's relative error is exp(−2π² (posterior sd / spacing)²): here 3e-6 at worst.
_SPACING_IN_SDS = 1.25
_BLOCK_CELLS = 100_000
# Lighter posterior weights are left out of the Hessian's costly terms between items.
_NEGLIGIBLE = 1e-8


class Curves:
    """Each item's chance at each node, nodes × items, and its derivatives."""

    def __init__(self, items: Floats, nodes: Floats) -> None:
        self._nodes = nodes[:, None]
        logits = self._nodes * items[SLOPE] + items[INTERCEPT]
        self._rising, self._falling = expit(logits), expit(-logits)
        self._span = items[UPPER] - items[LOWER]
        self._bell = self._rising * self._falling
        self.right: Floats = items[LOWER] + self._span * self._rising
        self.wrong: Floats = 1 - items[UPPER] + self._span * self._falling

    def first(self) -> Floats:
        """Nodes × parameters × items."""
        by_logit = self._span * self._bell
        return np.stack([by_logit * self._nodes, by_logit, self._falling, self._rising], axis=1)

    def second(self) -> Floats:
        """Nodes × parameters × parameters × items."""
        result = np.zeros((len(self._nodes), 4, 4, len(self._span)))
        bend = self._span * self._bell * (self._falling - self._rising)
        factors = {SLOPE: self._nodes, INTERCEPT: np.ones_like(self._nodes)}
        for row, factor in factors.items():
            for column, other in factors.items():
                result[:, row, column] = bend * factor * other
            result[:, row, UPPER] = result[:, UPPER, row] = self._bell * factor
            result[:, row, LOWER] = result[:, LOWER, row] = -self._bell * factor
        return result


def grid(items: Floats, at_least: int = _FEWEST_NODES) -> Floats:
    """Abilities close enough together for the narrowest posterior that these items can give."""
    curves = Curves(items, np.linspace(-_ABILITY_RANGE, _ABILITY_RANGE, _MOST_NODES))
    steepness = items[SLOPE] * curves.first()[:, INTERCEPT]
    precision = 1 + (steepness**2 / (curves.right * curves.wrong)).sum(axis=1).max()
    gaps = 2 * _ABILITY_RANGE * np.sqrt(precision) / _SPACING_IN_SDS
    # Rounded well up, so that a small change in the items seldom calls for a new grid.
    needed = 16 * ceil(gaps / 16) + 1
    return np.linspace(-_ABILITY_RANGE, _ABILITY_RANGE, np.clip(needed, at_least, _MOST_NODES))


@dataclass(frozen=True)
class _Block:
    """Some patterns, few enough to stay in the processor's cache."""

    right: Floats
    wrong: Floats
    counts: Floats
    log_likelihoods: Floats
    posterior: Floats


@dataclass(frozen=True)
class Marginal:
    """Distinct answer patterns, how many people gave each, and the grid of abilities."""

    patterns: NDArray[np.int8]
    counts: Floats
    nodes: Floats

    def log_likelihood(self, items: Floats) -> float:
        """Of all the answers. A missing one contributes nothing."""
        blocks = self._blocks(Curves(items, self.nodes))
        return float(sum(block.counts @ block.log_likelihoods for block in blocks))

    def abilities(self, items: Floats) -> tuple[Floats, Floats]:
        """Each pattern's posterior mean and standard deviation."""
        powers = np.stack([self.nodes, self.nodes**2], axis=1)
        blocks = self._blocks(Curves(items, self.nodes))
        mean, square = np.concatenate([block.posterior @ powers for block in blocks]).T
        return mean, np.sqrt(np.maximum(square - mean**2, 0))

    def derivatives(self, items: Floats, rows: int) -> tuple[Floats, Floats, Floats]:
        """For the first `rows` parameters, flattened: the gradient, the observed information, and
        the sum of each person's squared score.

        By Louis's identity the Hessian is E[f″/f] − score², where f is the likelihood at one
        ability and E is over the person's posterior.
        """
        curves = Curves(items, self.nodes)
        first = curves.first()[:, :rows]
        width = items.shape[1]
        gradient, squares = np.zeros(rows * width), np.zeros((rows * width,) * 2)
        expected = np.zeros((rows, width, rows, width))
        by_chance = np.zeros_like(curves.right)
        for block in self._blocks(curves):
            scores = _scores(block, curves, first)
            gradient += block.counts @ scores
            scores *= np.sqrt(block.counts)[:, None]
            squares += scores.T @ scores
            people = (block.posterior * block.counts[:, None]).T
            by_chance += people @ block.right / curves.right - people @ block.wrong / curves.wrong
            _add_between_items(expected, block, curves, first)
        each = np.arange(width)
        second = curves.second()[:, :rows, :rows]
        expected[:, each, :, each] = np.einsum("qj,qklj->jkl", by_chance, second)
        return gradient, squares - expected.reshape(squares.shape), squares

    def _blocks(self, curves: Curves) -> Iterator[_Block]:
        log_right, log_wrong = np.log(curves.right).T, np.log(curves.wrong).T
        log_prior = -(self.nodes**2) / 2
        log_prior -= np.log(np.exp(log_prior).sum())
        width = self.patterns.shape[1]
        size = max(_BLOCK_CELLS // max(width, len(self.nodes)), 8 * width)
        for start in range(0, len(self.patterns), size):
            patterns = self.patterns[start : start + size]
            right, wrong = (patterns == RIGHT).astype(float), (patterns == WRONG).astype(float)
            joint = right @ log_right + wrong @ log_wrong + log_prior
            peak = joint.max(axis=1, keepdims=True)
            posterior = np.exp(joint - peak)
            total = posterior.sum(axis=1, keepdims=True)
            counts = self.counts[start : start + size]
            yield _Block(right, wrong, counts, (peak + np.log(total))[:, 0], posterior / total)


def _scores(block: _Block, curves: Curves, first: Floats) -> Floats:
    """Each pattern's gradient, patterns × (parameters × items)."""
    if_right = np.tensordot(block.posterior, first / curves.right[:, None], axes=1)
    if_wrong = np.tensordot(block.posterior, first / curves.wrong[:, None], axes=1)
    scores: Floats = block.right[:, None] * if_right - block.wrong[:, None] * if_wrong
    return scores.reshape(len(scores), -1)


def _add_between_items(expected: Floats, block: _Block, curves: Curves, first: Floats) -> None:
    """Add the terms of E[f″/f] that join two items. Those within an item are overwritten later."""
    # A pattern's posterior is narrow. In order of ability, those near any node are one slice.
    order = block.posterior.argmax(axis=1).argsort()
    right, wrong, counts = block.right[order], block.wrong[order], block.counts[order]
    for node, posterior in enumerate(block.posterior[order].T):
        if len(rows := np.flatnonzero(posterior > _NEGLIGIBLE)):
            near = slice(rows[0], rows[-1] + 1)
            pull = right[near] * (1 / curves.right[node])
            pull -= wrong[near] * (1 / curves.wrong[node])
            pull *= np.sqrt(posterior[near] * counts[near])[:, None]
            expected += first[node, :, :, None, None] * ((pull.T @ pull)[:, None] * first[node])

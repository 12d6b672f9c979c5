"""What holds in every equilibrium of a game with few pure strategies.

Every equilibrium is a correlated one (Aumann, 1974), and those are the solutions of linear
inequalities on the chance of each profile of pure strategies. So a linear program bounds any result
over all equilibria, and where its least and its most meet, the result is proven unique.
"""

from collections.abc import Iterator
from itertools import product
from math import prod

import numpy as np
from scipy import sparse

from ludometer.oracle.hidden.linear_program import maximise
from ludometer.oracle.hidden.sequence_form import TIE_TOLERANCE, SequenceForm
from ludometer.support.arrays import Floats

# On the entries of the linear program, and on the terms that are summed to fill it.
_MOST_ENTRIES, _MOST_WORK = 50_000, 2e8


def has_few_strategies(form: SequenceForm) -> bool:
    """Whether `NormalForm` can list them."""
    sets, ways = form.sets, np.ones(form.size)
    if np.count_nonzero(np.diff(sets.starts) > 1) > _MOST_ENTRIES:
        return False
    for index in reversed(range(len(sets.owners))):
        parent = sets.parents[index]
        ways[parent] *= ways[sets.starts[index] : sets.starts[index + 1]].sum()
        if ways[parent] > _MOST_ENTRIES:
            return False
    counts = ways[: form.players].tolist()
    work = prod(counts) * (form.size + len(form.arrays.payoffs))
    return bool(prod(counts) * sum(counts) <= _MOST_ENTRIES and work <= _MOST_WORK)


class NormalForm:
    """`partners` are all who ever choose, if they share an outcome. Then only their best counts."""

    def __init__(self, form: SequenceForm, partners: list[int]) -> None:
        self._form = form
        self._pure = [_pure_plans(form, player) for player in range(form.players)]
        self._shape = tuple(map(len, self._pure))
        # Profiles × players.
        self._results = results = np.array([*map(form.values, self._profiles())])
        self._allowed = np.ones(len(results), np.bool_)
        if partners:
            shared = results[:, partners[0]]
            self._allowed = shared >= shared.max() - TIE_TOLERANCE * abs(shared.max())
        self._temptations = sparse.vstack([*map(self._temptations_of, range(form.players))])

    def plan(self) -> Floats:
        """Each player's part, by itself, of the correlated equilibrium with the highest total."""
        chances = self._best_for(self._results.sum(axis=1))
        choices = np.unravel_index(np.arange(len(chances)), self._shape)
        parts = [
            np.bincount(own, chances) @ pure for own, pure in zip(choices, self._pure, strict=True)
        ]
        return self._form.plan(self._form.strategy(np.sum(parts, axis=0), self._form.uniform))

    def ceiling(self, player: int) -> tuple[float, float]:
        """The least and the most that a player gets in an equilibrium."""
        return self._range(self._results[:, player], player)

    def against(self, strategy: Floats, player: int) -> tuple[float, float]:
        """The same, when that player leaves it for `strategy`."""
        form, plan = self._form, self._form.plan(strategy)
        plans = (form.swap(profile, player, plan) for profile in self._profiles())
        return self._range(np.array([form.values(plan)[player] for plan in plans]), player)

    def _profiles(self) -> Iterator[Floats]:
        return (np.sum(parts, axis=0) for parts in product(*self._pure))

    def _range(self, results: Floats, player: int) -> tuple[float, float]:
        ends = np.array([self._best_for(sign * results) @ results for sign in (-1, 1)])
        low, high = self._form.origins[player] + self._form.unit * ends
        return low, high

    def _best_for(self, results: Floats) -> Floats:
        objective = (results - results.min()) / (np.ptp(results) or 1)
        bounds = np.outer(self._allowed, [0, 1])
        total = np.ones((1, len(results)))
        chances: Floats = maximise(objective, self._temptations, total, bounds).x.clip(0)
        return chances

    def _temptations_of(self, player: int) -> sparse.csr_array:
        """A row for each two of its strategies: what it gains by the second, if told the first."""
        count = self._shape[player]
        profiles = np.moveaxis(np.arange(len(self._results)).reshape(self._shape), player, 0)
        profiles = profiles.reshape(count, -1)
        own = self._results[profiles, player]
        gains = own[None] - own[:, None]
        gains[np.abs(gains) <= TIE_TOLERANCE * np.abs(own)] = 0
        gains = gains.reshape(count**2, -1)
        largest = np.abs(gains).max(axis=1, keepdims=True)
        gains /= np.where(largest > 0, largest, 1)
        where = np.arange(count**2).repeat(gains.shape[1]), profiles.repeat(count, axis=0).ravel()
        return sparse.csr_array((gains.ravel(), where), (count**2, len(self._results)))


def _pure_plans(form: SequenceForm, player: int) -> Floats:
    """A row for each pure strategy, which is silent on the sets that it avoids."""
    sets = form.sets
    plans: Floats = np.eye(1, form.size, player)
    for index in range(*form.sets_of(player)):
        first, end = sets.starts[index : index + 2]
        if end - first == 1:
            plans[:, first] = plans[:, sets.parents[index]]
            continue
        reaches = plans[:, sets.parents[index]] > 0
        choosing = plans[reaches].repeat(end - first, axis=0)
        choosing[:, first:end] = np.tile(np.eye(end - first), (int(reaches.sum()), 1))
        plans = np.vstack([plans[~reaches], choosing])
    return plans

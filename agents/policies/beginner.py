"""Flat Monte Carlo: try each action in a few random games, and take the one that did best.

Where something is hidden, playing on from the true state would be a look at it. The player then
recalls random games in which it saw the same, or the nearest thing, and took that action. This is
predictive mean matching (Little, 1988), and it reads nothing but observations.
"""

from functools import cached_property

import numpy as np
from scipy.sparse.linalg import lsqr

from ludometer.batch import Batch, move_limit
from ludometer.engine import Engine
from ludometer.envs.prepared import PreparedGame
from ludometer.measure.matches import play_batch
from ludometer.measure.play_statistics.watching import Table
from ludometer.policy import (
    Decisions,
    afterstates,
    decisions_at_once,
    generator_for,
    positions,
    random_policy,
    uniform,
)
from ludometer.support.arrays import Floats, Ints, Observations
from ludometer.support.errors import InputError

BEGINNERS_PLAYOUTS = 4

_MOST_PLAYOUTS = 10_000
_PLAYOUTS_AT_ONCE = 2**14
# The random games that are recalled: by whether the rules are compiled, their moves in all.
_MOVES_RECALLED = {True: 200_000, False: 20_000}
_PILOT_GAMES, _MOST_GAMES, _MOST_NUMBERS = 16, 20_000, 2**24
# Where nothing recalled looks just the same, so many on each side of the nearest stand in for it.
_NEIGHBOURS = 16
_SAME, _RIDGE, _FITTING_STEPS = 1e-9, 4.0, 20


class FlatMonteCarlo:
    """Plays the action that did best in `playouts` random games after it, uniformly over ties."""

    samples = True

    def __init__(self, prepared: PreparedGame, playouts: int) -> None:
        if not 1 <= playouts <= _MOST_PLAYOUTS:
            raise InputError(
                f"playouts:N needs a number of games from 1 to {_MOST_PLAYOUTS:,}, as in "
                "playouts:16."
            )
        self._prepared, self._playouts = prepared, playouts

    def __call__(self, decisions: Decisions) -> Floats:
        game, means = self._prepared.game, np.full(decisions.masks.shape, -np.inf)
        try_out = self._play_on if game.perfect_information else self._recall
        each = self._playouts * int(decisions.masks.sum(axis=1).max(initial=1))
        size = max(min(_PLAYOUTS_AT_ONCE, decisions_at_once(game)) // each, 1)
        for first in range(0, len(decisions), size):
            part = slice(first, first + size)
            means[part][decisions.masks[part]] = try_out(decisions[part]).mean(axis=1)
        return uniform(means >= means.max(axis=1, keepdims=True) - _SAME)

    def _play_on(self, decisions: Decisions) -> Floats:
        """The mover's outcomes, legal actions × playouts."""
        (engine, _), rng = positions(decisions), generator_for(decisions)
        rows, _, after = afterstates(engine, decisions)
        starts = after.repeat(self._playouts, axis=0)
        batch = Batch(engine, len(starts), rng, move_limit(engine.game), starts)
        outcomes = play_batch(batch, _any_action, rng).outcomes
        movers = decisions.players[rows].repeat(self._playouts)
        return outcomes[np.arange(len(starts)), movers].reshape(-1, self._playouts)

    def _recall(self, decisions: Decisions) -> Floats:
        """As `_play_on`, from memory. An action that was never taken is given an even result."""
        rng, (rows, actions) = generator_for(decisions), decisions.masks.nonzero()
        players, outcomes = decisions.players[rows], np.full((len(rows), self._playouts), 0.5)
        for player, action in np.unique(np.column_stack([players, actions]), axis=0).tolist():
            if experience := self._experience.get((player, action)):
                own = (players == player) & (actions == action)
                outcomes[own] = experience.draw(
                    decisions.observations[rows[own]], self._playouts, rng
                )
        return outcomes

    @cached_property
    def _experience(self) -> dict[tuple[int, int], "_Experience"]:
        return _gain_experience(self._prepared.engine)


def _any_action(decisions: Decisions) -> Ints:
    """`random_policy`, but quicker, as an action needs no check that it is a distribution."""
    draws = generator_for(decisions).random(decisions.masks.shape, np.float32)
    actions: Ints = (draws + decisions.masks).argmax(axis=1)
    return actions


class _Experience:
    """How one player's action turned out in random games, in the order of a linear forecast."""

    def __init__(self, observations: Observations, outcomes: Floats) -> None:
        seen = observations.astype(np.float64)
        centred = seen - seen.mean(axis=0), outcomes - outcomes.mean()
        self._weights = lsqr(*centred, damp=_RIDGE, iter_lim=_FITTING_STEPS)[0]
        order = (forecasts := seen @ self._weights).argsort(kind="stable")
        self._forecasts, self._outcomes = forecasts[order], outcomes[order]

    def draw(self, observations: Observations, count: int, rng: np.random.Generator) -> Floats:
        """Outcomes that followed equal observations, or else those with the nearest forecasts."""
        forecasts = observations.astype(np.float64) @ self._weights
        first, end = (self._forecasts.searchsorted(forecasts + gap) for gap in (-_SAME, _SAME))
        spare = _NEIGHBOURS * (end - first < _NEIGHBOURS)
        first, end = (first - spare).clip(min=0), (end + spare).clip(max=len(self._outcomes))
        drawn: Floats = self._outcomes[rng.integers(first, end, (count, len(forecasts))).T]
        return drawn


def _gain_experience(engine: Engine) -> dict[tuple[int, int], _Experience]:
    """By player and action. The games are always the same, so that one name is one player."""
    table = Table(engine, move_limit(engine.game), np.random.default_rng(0))
    pilot = table.watch(random_policy, _PILOT_GAMES)
    affordable = _MOVES_RECALLED[engine.compiled] / max(pilot.lengths.mean(), 1)
    count = max(int(min(affordable, _MOST_GAMES, decisions_at_once(engine.game))), _PILOT_GAMES)
    numbers = count * pilot.choices.mean() * engine.observation_size
    games = table.watch(random_policy, count, keep=_MOST_NUMBERS / max(numbers, 1))
    if not len(sample := games.sample):
        return {}
    players = engine.movers(sample.codes)
    observations = engine.observe(sample.codes, players)
    outcomes = games.outcomes[sample.games, players]
    return {
        (player, action): _Experience(observations[own], outcomes[own])
        for player, action in np.unique(np.column_stack([players, sample.actions]), axis=0).tolist()
        for own in [(players == player) & (sample.actions == action)]
    }

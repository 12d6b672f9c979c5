"""A best response by playouts on the true state: the line of evidence that owes nothing to PPO.

At a choice in a game that was really dealt, the true state is a fair draw from what the player
should believe. Every action is played out from there, so none goes untried, and no critic is
trusted. The results are averaged in a table by information state. A network, fitted to the same
results, is only the table's prior, and answers alone where a state is new.
"""

from typing import NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray

from ludometer.agents.policies.network import forward, mlp
from ludometer.batch import Batch
from ludometer.engine import Engine
from ludometer.estimate.hidden.sides import Side
from ludometer.game import OVER
from ludometer.measure.matches import play_batch
from ludometer.policy import (
    Decisions,
    Policy,
    choose,
    codes_in,
    combine,
    has_choice,
    sample,
    uniform,
)
from ludometer.support.arrays import Bools, Floats, Ints, Observations
from ludometer.support.pool import Advance
from ludometer.support.settings import Settings, Share

Keys = NDArray[np.uint64]

# The response improves after each round of trees.
_ROUNDS = 32
_GAMES_FOR_COVERAGE = 1024
# These limit memory: the moves of a round, a tree's lines at one time, the slots of the table,
# and the numbers that are kept for the network to learn from.
_MOVES_PER_ROUND, _LINES, _SLOTS, _REPLAYED = 200_000, 256, 2**22, 2**25


class SearchSettings(Settings):
    """conf/estimate/hidden.yaml says what each one means."""

    exploration: Share
    prior_playouts: int
    hidden: tuple[int, ...]
    passes: int
    batch_size: int
    lr: float


class _Choices(NamedTuple):
    """Some of the side's choices: what it sees, a key for each action, and the network's answer."""

    seen: Observations
    masks: Bools
    keys: Keys
    prior: Floats

    def take(self, rows: Bools) -> "_Choices":
        return _Choices(self.seen[rows], self.masks[rows], self.keys[rows], self.prior[rows])


class _Level(NamedTuple):
    """Every line of play after so many moves."""

    # The side's result, where the line has ended.
    results: Floats
    live: Ints
    # Live lines × actions: those that are played, each of which is a line of the next level.
    tried: Bools
    # Which live lines try every action, and their choices.
    forks: Ints
    choices: _Choices


class _Table:
    """The advantages found for each key: their sum, and their number."""

    def __init__(self) -> None:
        self._keys = np.zeros(_SLOTS, np.uint64)
        self._sums, self._counts = np.zeros((2, _SLOTS))

    def get(self, keys: Keys) -> tuple[Floats, Floats]:
        slots = self._slots(keys)
        held = self._keys[slots] == keys
        return held * self._sums[slots], held * self._counts[slots]

    def add(self, keys: Keys, advantages: Floats) -> None:
        """A new key takes its slot from any that has been met only once."""
        slots = self._slots(keys)
        new = (self._keys[slots] != keys) & (self._counts[slots] <= 1)
        self._keys[slots[new]], self._sums[slots[new]], self._counts[slots[new]] = keys[new], 0, 0
        held = self._keys[slots] == keys
        np.add.at(self._sums, slots[held], advantages[held])
        np.add.at(self._counts, slots[held], 1.0)

    @staticmethod
    def _slots(keys: Keys) -> Ints:
        return (keys // np.uint64(2**64 // _SLOTS)).astype(np.int64)


class Search:
    """A policy for a `side` among champions. Allies in it see each other's observations.

    No convention could tell them more than that, so it also bounds those that no run found.
    """

    def __init__(
        self,
        engine: Engine,
        champion: Policy,
        side: Side,
        settings: SearchSettings,
        spread: float,
        rng: np.random.Generator,
    ) -> None:
        self._engine, self._champion, self._side = engine, champion, np.array(side)
        self._settings, self._spread, self._rng = settings, spread, rng
        width, actions = len(side) * (engine.observation_size + 1), engine.game.num_actions
        torch.manual_seed(int(rng.integers(2**62)))
        self._network, self._table = mlp([width, *settings.hidden, actions]), _Table()
        self._optimizer = torch.optim.Adam(self._network.parameters(), fused=True)
        # A key is a sum of random numbers: for what is seen, what is legal, and the action.
        self._salts = [
            rng.integers(2**64, size=n, dtype=np.uint64) for n in (width, actions, actions)
        ]
        rows = _REPLAYED // (width + actions) + 1
        self._seen, self._targets = (np.zeros((rows, n), np.float32) for n in (width, actions))
        self._stored = 0

    def __call__(self, decisions: Decisions) -> Ints:
        choices = self._choices(decisions)
        return self._best(choices, *self._table.get(choices.keys))

    def coverage(self, policy: Policy, longest: int) -> float:
        """The share of a policy's games in which the table outweighs the network at each choice."""
        batch = Batch(self._engine, _GAMES_FOR_COVERAGE, self._rng, longest)
        covered, seats = np.ones(len(batch), np.bool_), range(len(self._engine.game.roles))

        def watch(rows: Ints, decisions: Decisions, _: Ints) -> None:
            own = self._has_choice(decisions)
            choices = self._choices(decisions[own])
            scarce = self._table.get(choices.keys)[1] < self._settings.prior_playouts
            covered[rows[own]] &= ~(scarce & choices.masks).any(axis=1)

        lineup = [policy if seat in self._side else self._champion for seat in seats]
        play_batch(batch, combine(lineup), self._rng, watch, lambda rows: ~covered[rows])
        return float(covered.mean())

    def learn(self, moves: int, longest: int, advance: Advance) -> None:
        """Policy iteration, for about this many moves. A line of over `longest` is a loss."""
        each, trees, spent = min(moves / _ROUNDS, _MOVES_PER_ROUND), 1, 0
        while spent < moves:
            levels, stored = self._grow(trees, longest), self._stored
            self._back_up(levels)
            self._fit(self._stored - stored, self._settings.lr * (1 - spent / moves))
            cost = sum(len(level.results) for level in levels)
            advance(min(cost, moves - spent))
            spent, trees = spent + cost, int(np.clip(trees * each / cost, 1, 8 * trees))

    def _grow(self, trees: int, longest: int) -> list[_Level]:
        """Deal games. Each has a trunk, which forks at the side's choices into lines that do not.

        When a trunk ends, another line takes its place, so a long and narrow way is followed too.
        """
        engine, rng = self._engine, self._rng
        batch, levels = Batch(engine, trees, rng, longest), list[_Level]()
        tree, is_trunk = np.arange(trees), np.ones(trees, np.bool_)
        while len(batch):
            results = batch.scaled_outcomes(np.arange(len(batch)))[:, self._side].mean(axis=1)
            live = np.flatnonzero(batch.movers != OVER)
            asked, tree = batch.decisions(live), tree[live]
            is_trunk = _one_of_each(tree, is_trunk[live] + rng.random(len(live)))
            own = self._has_choice(asked)
            choices, actions = self._choices(asked[own]), np.empty_like(live)
            actions[own] = self._best(choices, *self._table.get(choices.keys))
            actions[~own] = choose(self._champion, asked[~own], rng)

            forks = own & is_trunk & (np.bincount(tree)[tree] < _LINES)
            astray = forks & (rng.random(len(live)) < self._settings.exploration)
            actions[astray] = sample(uniform(asked.masks[astray]), rng)
            tried = asked.masks & forks[:, None]
            tried[np.arange(len(live)), actions] = True
            levels.append(
                _Level(results, live, tried, np.flatnonzero(forks), choices.take(forks[own]))
            )
            rows, moves = np.nonzero(tried)
            tree, is_trunk = tree[rows], is_trunk[rows] & (moves == actions[rows])
            after = engine.step(codes_in(engine, asked)[rows], moves)
            batch = Batch(engine, len(after), rng, longest, after, len(levels))
        return levels

    def _back_up(self, levels: list[_Level]) -> None:
        """From the last moves to the first, so that one round can find a plan of many steps."""
        values = np.empty(0)
        for results, live, tried, forks, choices in reversed(levels):
            worth = np.zeros(tried.shape)
            worth[tried] = values
            values, masks, forked = results, choices.masks, worth[forks]
            values[live] = worth.sum(axis=1)
            advantages = (forked - forked.mean(axis=1, where=masks, keepdims=True)) / self._spread
            self._table.add(choices.keys[masks], advantages[masks])
            self._store(choices.seen, np.where(masks, advantages, np.nan))
            # A fork's own playouts have no say in its choice, or it would see the hidden state.
            sums, counts = self._table.get(choices.keys)
            best = self._best(choices, sums - advantages * (counts > 0), counts - (counts > 0))
            values[live[forks]] = forked[np.arange(len(forks)), best]

    def _has_choice(self, decisions: Decisions) -> Bools:
        return np.isin(decisions.players, self._side) & has_choice(decisions.masks)

    def _choices(self, decisions: Decisions) -> _Choices:
        engine, side, masks = self._engine, self._side, decisions.masks
        codes, places = codes_in(engine, decisions), np.searchsorted(side, decisions.players)
        # The mover's own view comes first, so that allies learn as one.
        views = [engine.observe(codes, np.roll(side, -ally)[places]) for ally in range(len(side))]
        seen = np.hstack([*views, np.eye(len(side), dtype=np.float32)[places]])
        by_number, by_mask, by_action = self._salts
        states = seen.view(np.uint32) @ by_number + masks @ by_mask
        prior = forward(self._network, seen).astype(np.float64)
        return _Choices(seen, masks, states[:, None] + by_action, prior)

    def _best(self, choices: _Choices, sums: Floats, counts: Floats) -> Ints:
        weight = self._settings.prior_playouts
        means = (sums + weight * choices.prior) / (counts + weight)
        best: Ints = np.where(choices.masks, means, -np.inf).argmax(axis=1)
        return best

    def _store(self, seen: Observations, targets: Floats) -> None:
        rows = (self._stored + np.arange(len(seen))) % len(self._seen)
        self._seen[rows], self._targets[rows] = seen, targets
        self._stored += len(seen)

    def _fit(self, new: int, lr: float) -> None:
        """Least squares on the legal actions' advantages, over the latest forks."""
        settings, held = self._settings, min(self._stored, len(self._seen))
        self._optimizer.param_groups[0]["lr"] = lr
        for _ in range(0, settings.passes * new, settings.batch_size):
            rows = self._rng.integers(held, size=settings.batch_size)
            seen, targets = map(torch.from_numpy, (self._seen[rows], self._targets[rows]))
            errors = (self._network(seen) - targets.nan_to_num()) * targets.isfinite()
            self._optimizer.zero_grad()
            errors.square().mean().backward()
            self._optimizer.step()


def _one_of_each(groups: Ints, priorities: Floats) -> Bools:
    """Marks the row of highest priority in each group."""
    highest = np.zeros(groups.max(initial=0) + 1)
    np.maximum.at(highest, groups, priorities)
    marked: Bools = priorities == highest[groups]
    return marked

"""Experience from whole games, with the learner in several seats of each.

A vector env seats the learner once per game, and each step waits for its slowest game. With many
players, or with players who are eliminated, most of the work is then spent on the opponents.
"""

from collections.abc import Callable
from math import ceil
from typing import NamedTuple

import numpy as np

from ludometer.agents.network import input_size, inputs
from ludometer.arrays import Bools, Floats, Ints, Observations
from ludometer.batch import Batch
from ludometer.envs.seating import Seating
from ludometer.errors import InputError
from ludometer.game import OVER
from ludometer.policy import Decisions, choose, has_choice

# Given decisions and their network inputs: the actions, and the log of each one's chance.
Actor = Callable[[Decisions, Observations], tuple[Ints, Floats]]
Critic = Callable[[Observations], Floats]

# Dealing a few games too many is cheaper than a further deal, which waits for its slowest game.
_SPARE = 1.08
_MOST_GAMES_PER_DEAL = 65_536
_CRITIC_ROWS = 2048


class Experience(NamedTuple):
    """A row for each of the learner's choices."""

    seen: Observations
    masks: Bools
    actions: Ints
    log_chances: Floats
    values: Floats
    returns: Floats


class _Round(NamedTuple):
    """The learner's choices at one moment. A seat is a game's row × players + the player."""

    rows: slice
    seats: Ints
    masks: Bools
    actions: Ints
    log_chances: Floats


class WholeGames:
    """The learner has the seat that `seating` would give it, and each other with its `shares`."""

    def __init__(self, seating: Seating, shares: Floats, gae_lambda: float) -> None:
        self._seating, self._shares, self._lambda = seating, shares, gae_lambda
        # Kept between calls: asking the system for this much memory afresh is slow.
        self._seen = np.empty((0, input_size(seating.engine)), np.float32)
        self._rounds: list[_Round] = []
        # Enough for the last call's steps, so that one deal usually does. Learners save it.
        self.first_deal = len(seating.rows)

    def gather(self, steps: int, actor: Actor, critic: Critic) -> Experience:
        """At least `steps` choices, valid until the next call. Every game is played to its end."""
        self._rounds = []
        games, dealt, deals = self.first_deal, 0, []
        while self._found < steps:
            deals.append(self._play(games, actor, critic))
            dealt += games
            if not self._found and dealt > _MOST_GAMES_PER_DEAL:
                raise InputError("a role never has a choice. Set agent.whole_games=false.")
            games = self._games_for(steps - self._found, dealt)
        self.first_deal = self._games_for(steps, dealt)
        _, _, masks, actions, log_chances = zip(*self._rounds, strict=True)
        values, returns = zip(*deals, strict=True)
        columns = map(np.concatenate, (masks, actions, log_chances, values, returns))
        return Experience(self._seen[: self._found], *columns)

    def _games_for(self, steps: int, dealt: int) -> int:
        return min(ceil(_SPARE * steps * dealt / (self._found or 1)), _MOST_GAMES_PER_DEAL)

    @property
    def _found(self) -> int:
        return int(self._rounds[-1].rows.stop) if self._rounds else 0

    def _play(self, games: int, actor: Actor, critic: Critic) -> tuple[Floats, Floats]:
        """Add these games' rounds. Returns their choices' values and λ-returns."""
        first_row, first_round = self._found, len(self._rounds)
        batch = self._seating.dealer(self._seating.engine, games, self._seating.rng)
        self._finish(batch, actor)
        values, returns = np.empty((2, self._found))
        for start in range(first_row, self._found, _CRITIC_ROWS):
            rows = slice(start, min(start + _CRITIC_ROWS, self._found))
            values[rows] = critic(self._seen[rows])
        # Each seat's return runs backwards from its result, through its own choices.
        ahead = batch.outcomes(np.arange(games)).flatten()
        for rows, seats, *_ in reversed(self._rounds[first_round:]):
            returns[rows] = ahead[seats]
            ahead[seats] = self._lambda * returns[rows] + (1 - self._lambda) * values[rows]
        return values[first_row:], returns[first_row:]

    def _finish(self, batch: Batch, actor: Actor) -> None:
        seating, rng, players = self._seating, self._seating.rng, len(self._shares)
        own = rng.random((len(batch), players)) < self._shares
        own[np.arange(len(batch)), rng.choice(seating.players, len(batch))] = True
        while len(games := np.flatnonzero(batch.movers != OVER)):
            masks, movers = batch.masks.take(games, axis=0), batch.movers[games]
            actions, choosing = masks.argmax(axis=1), has_choice(masks)
            learning = choosing & own[games, movers]
            if (theirs := choosing & ~learning).any():
                actions[theirs] = choose(seating.opponents, batch.decisions(games[theirs]), rng)
            if learning.any():
                asked = batch.decisions(games[learning])
                rows = self._keep(inputs(seating.game, asked.observations, asked.players))
                chosen, log_chances = actor(asked, self._seen[rows])
                seats = games[learning] * players + asked.players
                self._rounds.append(_Round(rows, seats, asked.masks, chosen, log_chances))
                actions[learning] = chosen
            batch.step(games, actions)

    def _keep(self, seen: Observations) -> slice:
        rows = slice(self._found, self._found + len(seen))
        if rows.stop > len(self._seen):
            larger = np.empty((2 * rows.stop, seen.shape[1]), np.float32)
            larger[: rows.start] = self._seen[: rows.start]
            self._seen = larger
        self._seen[rows] = seen
        return rows

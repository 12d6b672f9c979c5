"""Experience from whole games, with the learner in several seats of each.

A vector env seats the learner once per game, and each step waits for its slowest game. With many
players, or with players who are eliminated, most of the work is then spent on the opponents.
"""

from collections.abc import Callable
from math import ceil
from typing import NamedTuple

import numpy as np

from ludometer.agents.policies.network import input_size, inputs
from ludometer.batch import Batch
from ludometer.envs.adapters.seating import Seating
from ludometer.envs.engines.compiled import compiler
from ludometer.playout import play_out, unless_forced
from ludometer.policy import Decisions, Policy, choose, has_choice, on_forced
from ludometer.support.arrays import Bools, Floats, Ints, Observations
from ludometer.support.errors import InputError

# Given decisions and their network inputs: the actions, and the log of each one's chance.
Actor = Callable[[Decisions, Observations], tuple[Ints, Floats]]
Critic = Callable[[Observations], Floats]

# Dealing a few games too many is cheaper than a further deal, which waits for its slowest game.
_SPARE = 1.08
_MOST_GAMES_PER_DEAL = 65_536
# A choice that this many games never offer is too rare to learn from.
_GAMES_WITHOUT_A_CHOICE = 4096
_CRITIC_ROWS = 2048


class NoChoiceError(InputError):
    """The learner's seats never have a choice, so there is no experience to gather."""


class Rollout(NamedTuple):
    """A row for each of the learner's choices."""

    seen: Observations
    masks: Bools
    actions: Ints
    log_chances: Floats
    values: Floats
    returns: Floats
    # The row of the same seat's next choice, or -1 after its last.
    following: Ints


class _Round(NamedTuple):
    """The learner's choices at one moment. A seat is a game's row × players + the player."""

    rows: slice
    seats: Ints
    masks: Bools
    actions: Ints
    log_chances: Floats


@compiler()
def blend_returns(returns: Floats, values: Floats, following: Ints, gae_lambda: float) -> None:
    """Turn each choice's result into its λ-return, backwards through its seat's own choices."""
    for row in range(len(returns) - 1, -1, -1):
        later = following[row]
        if later >= 0:
            returns[row] = gae_lambda * returns[later] + (1 - gae_lambda) * values[later]


class WholeGames:
    """The learner has the seat that `seating` would give it, and each other with its `shares`."""

    def __init__(self, seating: Seating, shares: Floats) -> None:
        self._seating, self._shares = seating, shares
        # Kept between calls: asking the system for this much memory afresh is slow.
        self._seen = np.empty((0, input_size(seating.engine)), np.float32)
        self._rounds: list[_Round] = []
        # Enough for the last call's steps, so that one deal usually does.
        self.first_deal = len(seating.rows)
        # The games of this call that came before the batch in play, and the choices so far.
        self.dealt = self._choices = 0

    def gather(
        self,
        steps: int,
        actor: Actor,
        critic: Critic | None = None,
        gae_lambda: float = 1,
        *,
        opponents: Policy | None = None,
        with_forced: bool = False,
    ) -> Rollout:
        """At least `steps` choices, valid until the next call. Every game is played to its end.

        Without a critic, a choice's return is its seat's result. Any `opponents` take every seat
        but one. `with_forced`, forced moves have rows too, though they are not steps.
        """
        self._rounds, self.dealt, self._choices = [], 0, 0
        games, deals = self.first_deal, []
        while self._choices < steps:
            first_round = len(self._rounds)
            batch = self._seating.dealer(self._seating.engine, games, self._seating.rng)
            self._finish(batch, actor, opponents, with_forced)
            deals.append(self._score(batch, first_round, critic))
            self.dealt += games
            if self._choices:
                games = self._games_for(steps - self._choices)
            elif (games := _GAMES_WITHOUT_A_CHOICE - self.dealt) <= 0:
                raise NoChoiceError("the learner never has a choice.")
        self.first_deal = self._games_for(steps)
        _, _, masks, actions, log_chances = zip(*self._rounds, strict=True)
        columns = map(np.concatenate, (masks, actions, log_chances, *zip(*deals, strict=True)))
        rollout = Rollout(self._seen[: self._found], *columns)
        if critic:
            blend_returns(rollout.returns, rollout.values, rollout.following, gae_lambda)
        return rollout

    def _games_for(self, steps: int) -> int:
        return min(ceil(_SPARE * steps * self.dealt / self._choices), _MOST_GAMES_PER_DEAL)

    @property
    def _found(self) -> int:
        return int(self._rounds[-1].rows.stop) if self._rounds else 0

    def _score(
        self, batch: Batch, first_round: int, critic: Critic | None
    ) -> tuple[Floats, Floats, Ints]:
        """The values, results and successors of the choices in these finished games."""
        first_row = self._rounds[first_round - 1].rows.stop if first_round else 0
        values, results = np.zeros((2, self._found))
        if critic:
            for start in range(first_row, self._found, _CRITIC_ROWS):
                rows = slice(start, min(start + _CRITIC_ROWS, self._found))
                values[rows] = critic(self._seen[rows])
        outcomes = self._seating.pay(batch, np.arange(len(batch))).flatten()
        following, later = np.empty(self._found, np.int64), np.full(len(outcomes), -1)
        for rows, seats, *_ in reversed(self._rounds[first_round:]):
            results[rows], following[rows] = outcomes[seats], later[seats]
            later[seats] = np.arange(rows.start, rows.stop)
        return values[first_row:], results[first_row:], following[first_row:]

    def _finish(self, batch: Batch, actor: Actor, chosen: Policy | None, with_forced: bool) -> None:
        seating, rng, players = self._seating, self._seating.rng, len(self._shares)
        opponents = chosen or seating.opponents
        own = rng.random((len(batch), players)) < (0 if chosen else self._shares)
        own[np.arange(len(batch)), rng.choice(seating.players, len(batch))] = True

        def decide(games: Ints) -> Ints:
            actions, learning = np.empty_like(games), own[games, batch.movers[games]]
            if not with_forced:
                learning &= has_choice(batch.masks.take(games, axis=0))
            if (theirs := ~learning).any():
                actions[theirs] = choose(opponents, batch.decisions(games[theirs]), rng)
            if learning.any():
                asked = batch.decisions(games[learning])
                rows = self._keep(inputs(seating.game, asked.observations, asked.players))
                taken, log_chances = actor(asked, self._seen[rows])
                seats = games[learning] * players + asked.players
                self._rounds.append(_Round(rows, seats, asked.masks, taken, log_chances))
                self._choices += int(has_choice(asked.masks).sum())
                actions[learning] = taken
            return actions

        someone_remembers = with_forced or on_forced(opponents)
        play_out(batch, decide if someone_remembers else unless_forced(batch, decide))

    def _keep(self, seen: Observations) -> slice:
        rows = slice(self._found, self._found + len(seen))
        if rows.stop > len(self._seen):
            larger = np.empty((2 * rows.stop, seen.shape[1]), np.float32)
            larger[: rows.start] = self._seen[: rows.start]
            self._seen = larger
        self._seen[rows] = seen
        return rows

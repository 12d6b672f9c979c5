"""Playing games within a budget of moves, and keeping what the statistics need of them."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Protocol

import numpy as np

from ludometer.batch import Batch
from ludometer.engine import Engine
from ludometer.game import OVER
from ludometer.playout import following, play_out
from ludometer.policy import Decisions, Policy, choose, codes_in, has_choice
from ludometer.support.arrays import Bools, Codes, Floats, Ints, nest


class Guide(Protocol):
    """Whatever knows what positions are worth, on outcomes from 0 to 1. An `Oracle` is one."""

    @property
    def engine(self) -> Engine: ...

    def values(self, codes: Codes) -> Floats:
        """States × players, for states in which a player is to move or the game is over."""

    def action_values(self, decisions: Decisions) -> Floats:
        """The mover's value after each action, decisions × actions; -inf where illegal."""


@dataclass(frozen=True)
class Choices:
    """A sample of real choices: each one's game, the moves made before it, and what was played."""

    games: Ints
    moves: Ints
    codes: Codes
    actions: Ints

    def __len__(self) -> int:
        return len(self.games)

    def __getitem__(self, rows: Ints) -> "Choices":
        return Choices(self.games[rows], self.moves[rows], self.codes[rows], self.actions[rows])

    def followed_by(self, others: "Choices") -> "Choices":
        """Both samples, with the games of each kept apart."""
        others = replace(others, games=others.games + self.games.max(initial=0) + 1)
        return Choices(
            *map(np.concatenate, zip(vars(self).values(), vars(others).values(), strict=True))
        )


@dataclass(frozen=True)
class Games:
    """A row for each game. `offers` counts the legal actions of all their real choices.

    `values` has, game after game, a row before each move and one for the outcome.
    """

    outcomes: Floats
    lengths: Ints
    choices: Ints
    capped: Bools
    endings: Codes
    offers: int
    sample: Choices
    values: Floats

    def __len__(self) -> int:
        return len(self.lengths)

    @property
    def starts(self) -> Ints:
        """Each game's first row in `values`."""
        return _starts(self.lengths)


def _starts(lengths: Ints) -> Ints:
    starts: Ints = np.cumsum(lengths + 1) - (lengths + 1)
    return starts


@dataclass(frozen=True)
class Table:
    """Where games are played. One that reaches `longest` moves is stopped, as a loss for all."""

    engine: Engine
    longest: int
    rng: np.random.Generator
    advance: Callable[[float], None] = lambda _: None

    def watch(
        self, policy: Policy, games: int, *, keep: float = 0, guide: Guide | None = None
    ) -> Games:
        """Play games, keeping each choice with probability `keep`, and the guide's values."""
        batch, choices, offers = Batch(self.engine, games, self.rng), np.zeros(games, np.int64), 0
        everyone, nobody = np.arange(games), np.empty(0, np.int64)
        kept = [(nobody, nobody, self._codes(batch, nobody), nobody)]
        valued: list[tuple[Ints, Floats]] = []

        def decide(rows: Ints) -> Ints:
            nonlocal offers
            decisions = batch.decisions(rows)
            codes, real = codes_in(self.engine, decisions), has_choice(decisions.masks)
            actions = choose(policy, decisions, self.rng)
            choices[rows] += real
            offers += int(decisions.masks[real].sum())
            some = real & (self.rng.random(len(rows)) < keep)
            kept.append((rows[some], batch.lengths[rows[some]], codes[some], actions[some]))
            if guide:
                valued.append((rows, guide.values(codes)))
            return actions

        outcomes, lengths = self._finish(batch, decide), batch.lengths
        starts = _starts(lengths)
        values = np.zeros(((lengths + 1).sum() if guide else 0, outcomes.shape[1]))
        for move, (rows, worth) in enumerate(valued):
            values[starts[rows] + move] = worth
        if guide:
            values[starts + lengths] = outcomes
        capped = batch.capped | (batch.movers != OVER)
        endings = self._codes(batch, everyone[~capped])
        sample = Choices(*map(np.concatenate, zip(*kept, strict=True)))
        return Games(outcomes, lengths, choices, capped, endings, offers, sample, values)

    def handicap(self, policy: Policy, weaker: Policy, seats: Ints) -> Floats:
        """The outcomes of games in each of which `weaker` takes the matching seat."""
        batch = Batch(self.engine, len(seats), self.rng)

        def decide(rows: Ints) -> Ints:
            actions, weak = np.zeros(len(rows), np.int64), batch.movers[rows] == seats[rows]
            for player, own in ((weaker, weak), (policy, ~weak)):
                actions[own] = choose(player, batch.decisions(rows[own]), self.rng)
            return actions

        return self._finish(batch, decide)

    def replay(self, policy: Policy, codes: Codes, moves: int) -> Floats:
        """The outcomes of games that go on from these states, which that many moves reached."""
        batch = Batch(self.engine, len(codes), self.rng)
        games = nest("games", self.engine.pack(self.engine.settle(codes, self.rng)))
        batch.restore(batch.snapshot() | games | {"lengths": np.full(len(codes), moves)})
        return self._finish(batch, following(policy, batch, self.rng))

    def _finish(self, batch: Batch, decide: Callable[[Ints], Ints]) -> Floats:
        def too_long(rows: Ints) -> Bools:
            self.advance(len(rows))
            return batch.lengths[rows] >= self.longest

        play_out(batch, decide, pause=too_long)
        return batch.scaled_outcomes(np.arange(len(batch)))

    def _codes(self, batch: Batch, rows: Ints) -> Codes:
        return codes_in(self.engine, batch.decisions(rows))

"""Playing games within a budget of moves, and keeping what the statistics need of them."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Protocol

import numpy as np

from ludometer.batch import Batch
from ludometer.engine import Engine
from ludometer.measure.matches import Playouts, play_batch
from ludometer.policy import Decisions, Policy, codes_in, game_rows, has_choice, probabilities
from ludometer.support.arrays import Codes, Floats, Ints

# The usual length to give `move_limit` for a solved game, whose moves are cheap to wait for.
USUAL_SOLVED_MOVES = 1000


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


@dataclass(frozen=True, kw_only=True)
class Games(Playouts):
    """Games that were watched. `offers` counts the legal actions of all their real choices.

    `values` has, game after game, a row before each move and one for the outcome.
    """

    choices: Ints
    endings: Codes
    offers: int
    sample: Choices
    values: Floats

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
        batch = Batch(self.engine, games, self.rng, self.longest)
        choices, offers = np.zeros(games, np.int64), 0
        everyone, nobody = np.arange(games), np.empty(0, np.int64)
        kept = [(nobody, nobody, self._codes(batch, nobody), nobody)]
        valued: list[tuple[Ints, Floats]] = []

        def record(rows: Ints, decisions: Decisions, actions: Ints) -> None:
            nonlocal offers
            self.advance(len(rows))
            codes, real = codes_in(self.engine, decisions), has_choice(decisions.masks)
            choices[rows] += real
            offers += int(decisions.masks[real].sum())
            some = real & (self.rng.random(len(rows)) < keep)
            kept.append((rows[some], batch.lengths[rows[some]], codes[some], actions[some]))
            if guide:
                valued.append((rows, guide.values(codes)))

        played = play_batch(batch, policy, self.rng, record)
        outcomes, lengths = played.outcomes, played.lengths
        starts = _starts(lengths)
        values = np.zeros(((lengths + 1).sum() if guide else 0, outcomes.shape[1]))
        for move, (rows, worth) in enumerate(valued):
            values[starts[rows] + move] = worth
        if guide:
            values[starts + lengths] = outcomes
        endings = self._codes(batch, everyone[~played.capped])
        sample = Choices(*map(np.concatenate, zip(*kept, strict=True)))
        return Games(
            **vars(played),
            choices=choices,
            endings=endings,
            offers=offers,
            sample=sample,
            values=values,
        )

    def handicap(self, policy: Policy, weaker: Policy, seats: Ints) -> Floats:
        """The outcomes of games in each of which `weaker` takes the matching seat."""

        def seated(decisions: Decisions) -> Floats:
            answer = np.zeros(decisions.masks.shape)
            weak = decisions.players == seats[game_rows(decisions)]
            for player, own in ((weaker, weak), (policy, ~weak)):
                if own.any():
                    answer[own] = probabilities(player, decisions[own])
            return answer

        return self._outcomes(Batch(self.engine, len(seats), self.rng, self.longest), seated)

    def replay(self, policy: Policy, codes: Codes, moves: int) -> Floats:
        """The outcomes of games that go on from these states, which that many moves reached."""
        batch = Batch(self.engine, len(codes), self.rng, self.longest, codes, moves)
        return self._outcomes(batch, policy)

    def _outcomes(self, batch: Batch, policy: Policy) -> Floats:
        outcomes = play_batch(batch, policy, self.rng).outcomes
        self.advance(int(batch.lengths.sum()))
        return outcomes

    def _codes(self, batch: Batch, rows: Ints) -> Codes:
        return codes_in(self.engine, batch.decisions(rows))

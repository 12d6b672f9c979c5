"""Playing games within a budget of moves, and keeping what the statistics need of them."""

from collections.abc import Callable
from dataclasses import astuple, dataclass, replace
from typing import Protocol

import numpy as np

from ludometer.batch import Batch
from ludometer.engine import Engine
from ludometer.measure.matches import Playouts, play_batch
from ludometer.oracle.base import Oracle
from ludometer.policy import (
    Decisions,
    Policy,
    choose,
    codes_in,
    game_rows,
    has_choice,
    random_policy,
)
from ludometer.support.arrays import Bools, Codes, Floats, Ints

# The usual length to give `move_limit` for a solved game, whose moves are cheap to wait for.
USUAL_SOLVED_MOVES = 1000

ACCURACIES = (0.9, 0.75, 0.5, 0.0)
# Each handicap, and the replays, take this share of the best players' moves.
SIDE_SHARE = 0.3

_FEWEST_GAMES = 100
# More would take memory, and sharpen nothing that a page can show.
_MOST_EFFORT = 8
# Games are played side by side, each with a number for every action.
_MOST_NUMBERS = 2**24
_TRIAL_GAMES, _TRIAL_MOVES = 32, 200
# Work is counted in the numbers that networks read. A position costs as much as this many more,
# and rules in plain Python multiply it all.
_WORK_PER_MOVE, _WORK_PER_POSITION, _LOOPED = 4000, 100, 8
# A player that sees everything may weigh each action over several draws of chance.
_POSITIONS_PER_ACTION = 2


class ValueFunction(Protocol):
    """Whatever knows what positions are worth, on outcomes from 0 to 1. An `Oracle` is one."""

    @property
    def engine(self) -> Engine: ...

    def values(self, codes: Codes) -> Floats:
        """States × players, for states in which a player is to move or the game is over."""

    def action_values(self, decisions: Decisions) -> Floats:
        """The mover's value after each action, decisions × actions; -inf where illegal."""


@dataclass(frozen=True)
class MoveSample:
    """A sample of real choices: each one's game, the moves made before it, and what was played."""

    games: Ints
    moves: Ints
    codes: Codes
    actions: Ints

    def __len__(self) -> int:
        return len(self.games)

    def __getitem__(self, rows: Ints) -> "MoveSample":
        return MoveSample(self.games[rows], self.moves[rows], self.codes[rows], self.actions[rows])

    def followed_by(self, others: "MoveSample") -> "MoveSample":
        """Both samples, with the games of each kept apart."""
        others = replace(others, games=others.games + self.games.max(initial=0) + 1)
        return MoveSample(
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
    sample: MoveSample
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
        self,
        policy: Policy,
        games: int,
        *,
        keep: float = 0,
        value_function: ValueFunction | None = None,
    ) -> Games:
        """Play games, keeping each choice with probability `keep`, and the values met."""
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
            if value_function:
                valued.append((rows, value_function.values(codes)))

        played = play_batch(batch, policy, self.rng, record)
        outcomes, lengths = played.outcomes, played.lengths
        starts = _starts(lengths)
        values = np.zeros(((lengths + 1).sum() if value_function else 0, outcomes.shape[1]))
        for move, (rows, worth) in enumerate(valued):
            values[starts[rows] + move] = worth
        if value_function:
            values[starts + lengths] = outcomes
        endings = self._codes(batch, everyone[~played.capped])
        sample = MoveSample(*map(np.concatenate, zip(*kept, strict=True)))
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
        return self.mixed(policy, weaker, seats[:, None] == np.arange(len(self.engine.game.roles)))

    def mixed(self, policy: Policy, other: Policy, seats: Bools) -> Floats:
        """The outcomes of games in which `other` takes these seats, games × players."""

        def seated(decisions: Decisions) -> Ints:
            actions = np.zeros(len(decisions), np.int64)
            others = seats[game_rows(decisions), decisions.players]
            for player, own in ((other, others), (policy, ~others)):
                actions[own] = choose(player, decisions[own], self.rng)
            return actions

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


@dataclass(frozen=True)
class Budget:
    """At the best level: moves and games, legal actions to name, and those to judge."""

    moves: float
    games: float
    named: float
    judged: float

    @property
    def all_moves(self) -> float:
        return self.moves * (2 + SIDE_SHARE * (len(ACCURACIES) + 1))

    def times(self, factor: float) -> "Budget":
        return Budget(*(factor * amount for amount in astuple(self)))

    def games_of(self, length: float, part: float = 1) -> int:
        """How many games of this mean length to play, for this part of the budget."""
        affordable = min(self.moves / max(length, 1), self.games)
        return round(part * max(affordable, _FEWEST_GAMES))


# A solved game is played by looking moves up, which is many times as fast.
_SOLVED, _ESTIMATED = (
    Budget(1_500_000, 20_000, 100_000, 0),
    Budget(400_000, 10_000, 200_000, 20_000),
)


def make_budget(value_function: ValueFunction, effort: float) -> Budget:
    """Fixed counts, cut down for a game whose moves are much work for networks."""
    effort, engine = min(effort, _MOST_EFFORT), value_function.engine
    if isinstance(value_function, Oracle):
        budget = _SOLVED.times(min(effort, value_function.affordable_games / _SOLVED.games))
    else:
        budget = _ESTIMATED.times(effort * min(_WORK_PER_MOVE / _work_per_move(engine), 1))
    return replace(budget, games=min(budget.games, _MOST_NUMBERS / engine.game.num_actions))


def _work_per_move(engine: Engine) -> float:
    games = Table(engine, _TRIAL_MOVES, np.random.default_rng(0)).watch(random_policy, _TRIAL_GAMES)
    weighed = engine.game.perfect_information * games.offers / max(int(games.lengths.sum()), 1)
    positions = len(engine.game.roles) + _POSITIONS_PER_ACTION * weighed
    work = positions * (_WORK_PER_POSITION + engine.observation_size)
    return work * (1 if engine.compiled else _LOOPED)

"""What every oracle offers. Oracle players, adjusted evaluation and curves build on this alone."""

import sys
from abc import ABC, abstractmethod
from dataclasses import dataclass, field

import numpy as np

from ludometer.engine import Engine
from ludometer.figure import Figure, exact
from ludometer.policy import Decisions, Lineup, Policy, afterstates, uniform
from ludometer.support.arrays import Codes, Floats, Ints
from ludometer.support.pickling import Rebuildable


@dataclass(frozen=True)
class Floor:
    """A random player's exact win rate against optimal opponents, and against exploiting ones.

    Equilibria may differ in how they treat it, and with hidden information the oracle may be only
    near one. `hardest` is then the floor itself, if that is not simply `random`.
    """

    random: float
    exploited: float | None
    hardest: Figure | None = None
    lenient: Figure | None = None
    # If `random` is only a sample's mean, the outcomes of its games.
    outcomes: Floats | None = field(default=None, compare=False)


def ranged(found: float, low: float, high: float, tolerance: float) -> Figure:
    """A result in the equilibrium that was found, with its range over all. Exact if that is nil."""
    low, high = min(max(low, 0), found), max(min(high, 1), found)
    return exact(found) if high - low <= tolerance else Figure(found, low, high, "estimated")


@dataclass(frozen=True)
class MoveCounts:
    """A player's real choices: states, the actions taken, and `counts` per game, phases × choices.

    Counting stops where play can no longer end. `endless` is the value given up there, per game.
    """

    codes: Codes
    actions: Ints
    counts: Floats
    endless: float


class Oracle(Rebuildable, ABC):
    """Values under optimal play. An oracle is also a policy: uniform over the best actions.

    `tolerance`: actions whose values differ by no more than this are tied, but see `tie_margin`.
    `residual`: the largest change that the solver's last sweep made to any value. With hidden
    information it is the gap: what best responses to the oracle gain in all.
    `notes`: what a reader of the figures must know, such as that the game has other equilibria.
    """

    # False if equilibria may differ in what they give a player, and the oracle plays but one.
    has_one_value = True
    # One that searches for its answers can be asked about only so many games for each figure.
    searches, affordable_games = False, sys.maxsize

    def __init__(
        self, engine: Engine, tolerance: float, residual: float, notes: tuple[str, ...] = ()
    ) -> None:
        self.engine = engine
        self.tolerance = tolerance
        self.residual = residual
        self.notes = notes

    @abstractmethod
    def values(self, codes: Codes) -> Floats:
        """Win rates, states × players, for any states of `engine`: chance and finished ones too."""

    @abstractmethod
    def floor(self, player: int) -> Floor:
        """What `player` wins by playing at random. This may take as long as solving did."""

    def known_floor(self, player: int) -> Floor | None:
        """The floor, if it is quick to get."""
        return self.floor(player)

    def win_rates(self, lineup: Lineup) -> Floats | None:
        """Each player's exact win rate, or None if this oracle cannot evaluate policies."""
        return None

    def best_reply(self, lineup: Lineup, player: int) -> float | None:
        """The most that `player` can win against the rest of a lineup, if that can be exact."""
        return None

    def worst_case(self, policy: Policy, player: int) -> float | None:
        """What a policy wins once its one rival, if any, responds to it, if that can be exact."""
        return None

    def game_length(self) -> float | None:
        """The exact mean number of moves under optimal play, or None if it must be sampled."""
        return None

    def capped_rate(self, lineup: Lineup) -> float | None:
        """The exact share of games that `max_moves` ends, or None if it must be sampled."""
        return None

    def move_counts(self, lineup: Lineup, player: int, cuts: Ints) -> MoveCounts | None:
        """Exactly how often `player` makes each move, or None if that must be sampled.

        A new phase begins once the players have made as many moves as each of the rising `cuts`.
        """
        return None

    def optimal(self) -> Floats:
        """Each player's win rate from the start."""
        start: Floats = self.values(self.engine.start(1))[0]
        return start

    def ceiling(self, player: int) -> Figure:
        """A player's part of `optimal`, with what is known of its error."""
        return exact(self.optimal()[player])

    def against_any_equilibrium(self, policy: Policy, player: int) -> Figure:
        """What a policy wins against optimal opponents. For a game without `has_one_value`."""
        raise NotImplementedError

    def action_values(self, decisions: Decisions) -> Floats:
        """The mover's win rate after each action, decisions × actions; -inf where illegal."""
        rows, actions, after = afterstates(self.engine, decisions)
        values = np.full(decisions.masks.shape, -np.inf)
        values[rows, actions] = self.values(after)[np.arange(len(rows)), decisions.players[rows]]
        return values

    def tie_margin(self, best: Floats) -> Floats:
        """How far below each of these values another may be, and still be tied with it."""
        return np.full_like(best, self.tolerance)

    def __call__(self, decisions: Decisions) -> Floats:
        values = self.action_values(decisions)
        best = values.max(axis=1, keepdims=True)
        return uniform(values >= best - self.tie_margin(best))

"""The rules of a game, written once. Everything else derives from them."""

from collections.abc import Sequence
from typing import Any, Final, NamedTuple, Protocol

from ludometer.support.errors import unknown
from ludometer.support.text import printable

CHANCE: Final = -1
OVER: Final = -2

# Any hashable value that the rules never mutate.
State = Any


class Game(Protocol):
    """Pure rules with explicit chance.

    A game may also have:

    - `render(state, player) -> str` and `describe(state, move) -> str`, for people;
    - `stats(state) -> Mapping[str, float]`: a designer's own measures of a finished game;
    - `max_moves`: after that many moves by players, an unfinished game is a loss for all;
    - `outcome_bounds = (low, high)`, for outcomes in points. A loss is then `low`;
    - `turn_of(state) -> int | None`: a number that changes when a new turn begins;
    - `draw(state, rng) -> int` in place of `chances`, where chance is too large to list;
    - `observation_bounds = (low, high)`, for the observation spaces of its environments;
    - `observation_shape = (channels, rows, columns)`, where an observation is a board.
    """

    @property
    def roles(self) -> tuple[str, ...]:
        """One per player. Players with the same role share a policy."""

    @property
    def num_actions(self) -> int:
        """Actions are numbered from 0 to one less than this."""

    @property
    def perfect_information(self) -> bool:
        """Whether every player may know the whole state."""

    def start(self) -> State:
        """The state before any chance move or action."""

    def mover(self, state: State, /) -> int:
        """A player's index, `CHANCE` or `OVER`."""

    def chances(self, state: State, /) -> Sequence[tuple[int, float]]:
        """Each chance move with its probability."""

    def actions(self, state: State, /) -> Sequence[int]:
        """The mover's legal actions: at least one."""

    def step(self, state: State, move: int, /) -> State:
        """The state after an action or a chance move."""

    def outcome(self, state: State, /) -> Sequence[float]:
        """Per player: 1 for a win, 0 for a loss, 0.5 for a draw; or points, within the bounds."""

    def observe(self, state: State, player: int, /) -> Sequence[float]:
        """What `player` may know, always of one length."""


def may_need_mixing(game: Game) -> bool:
    """Whether good play may have to be random, so as to keep something from an opponent."""
    return len(game.roles) > 1 and not game.perfect_information


def role_names(game: Game) -> tuple[str, ...]:
    """The distinct roles, in the order of their first players."""
    return tuple(dict.fromkeys(game.roles))


def player_of(game: Game, role: str) -> int:
    """The player who stands for a role: where several share it, only this one deviates."""
    if role not in game.roles:
        raise unknown("role", role, role_names(game))
    return game.roles.index(role)


def move_cap(game: Game) -> int | None:
    """The game's own limit on moves by players, if it has one."""
    return getattr(game, "max_moves", None)


class Horizon(NamedTuple):
    """After so many moves by players, a game is drawn, and each player gets `outcome`."""

    moves: int
    outcome: float


def horizon_of(game: Game) -> Horizon | None:
    """Not public: a limit that the states do not count toward, as only stalling reaches it."""
    return getattr(game, "_horizon", None)


def render(game: Game, state: State, player: int) -> str:
    """The state as `player` sees it, in text."""
    if hasattr(game, "render"):
        text = str(game.render(state, player))
        for role in game.roles:  # a line break in a name is not one of the picture's
            text = text.replace(role, printable(role))
        return text
    return repr(state if game.perfect_information else list(game.observe(state, player)))


def describe(game: Game, state: State, move: int) -> str:
    """An action or chance move, in words."""
    return str(game.describe(state, move)) if hasattr(game, "describe") else f"move {move}"

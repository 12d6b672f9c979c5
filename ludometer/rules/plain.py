"""Running `play` as the plain Python that it is. This defines what the compiled rules must do."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

from ludometer.game import CHANCE, OVER
from ludometer.rules.compiler.program import Program
from ludometer.rules.declarations import TURN_BEGINS, Pile, Rules, as_option, playing


@dataclass(frozen=True)
class Position:
    """Where plain play waits: who moves, with each move's probability or 1, or how the game ended.

    `shown` has the player, the name and the value of each `show` since the last move.
    """

    row: Sequence[int]
    mover: int
    moves: dict[int, float]
    shown: Sequence[tuple[int, str, Any]]
    outcomes: Sequence[float] = ()


class _Stop(BaseException):
    """Unwinds `play`, as no code of a designer's catches it."""


class _Table:
    def __init__(
        self, program: Program, row: Sequence[int], decide: Callable[[Position], int | None]
    ) -> None:
        self.row, self._decide, self._shown = list(row), decide, list[tuple[int, str, Any]]()
        choices = [
            (own.name, option)
            for own in program.topics
            if own.verb == "chooses"
            for option in own.options
        ]
        self._actions = {choice: action for action, choice in enumerate(choices)}

    def position(
        self, mover: int, moves: dict[int, float], outcomes: Sequence[float] = ()
    ) -> Position:
        return Position(tuple(self.row), mover, moves, tuple(self._shown), outcomes)

    def _wait(self, mover: int, moves: dict[int, float]) -> int:
        if (move := self._decide(position := self.position(mover, moves))) is None:
            raise _Stop(position)
        if move not in moves:
            raise ValueError(f"the move {move} is not possible here. These are: {list(moves)}")
        self.row[TURN_BEGINS] = 0
        self._shown.clear()
        return move

    def choose(self, player: int, name: str, options: list[Any], secret: bool) -> Any:
        if strays := [option for option in options if (name, option) not in self._actions]:
            raise ValueError(f"{strays[0]!r} is offered for {name!r}, but is not in among=")
        offered = {self._actions[name, option]: option for option in options}
        return offered[self._wait(player, dict.fromkeys(sorted(offered), 1.0))]

    def roll(self, faces: Sequence[Any], seen_by: int | None) -> Any:
        return faces[self._wait(CHANCE, dict.fromkeys(range(len(faces)), 1 / len(faces)))]

    def draw(self, source: Pile, to: Pile | None) -> Any:
        kinds = source.declaration.values
        chances = {
            at: source.count(kind) / len(source) for at, kind in enumerate(kinds) if kind in source
        }
        return kinds[self._wait(CHANCE, chances)]

    def show(self, player: int, name: str, value: Any) -> None:
        self._shown.append((player, name, as_option(value)))


@contextmanager
def _playing(table: Any) -> Iterator[None]:
    token = playing.set(table)
    try:
        yield
    finally:
        playing.reset(token)


def play_plainly(
    rules: Rules, program: Program, decide: Callable[[Position], int | None]
) -> Position:
    """Play until the game ends, or `decide` gives no move."""
    with _playing(table := _Table(program, program.first_row, decide)):
        try:
            outcomes = rules.play()
        except _Stop as stop:
            return stop.args[0]  # type: ignore[no-any-return]
        return table.position(
            OVER, {}, [*outcomes] if hasattr(outcomes, "__iter__") else [outcomes]
        )


class _Still:
    """A position that may be read, and where no play goes on."""

    def __init__(self, row: Sequence[int]) -> None:
        self.row = list(row)

    def __getattr__(self, name: str) -> Any:
        raise RuntimeError(f"only play() may {name}")


def reading(row: Sequence[int]) -> Any:
    """A block in which slots and piles read as they are in this row."""
    return _playing(_Still(row))

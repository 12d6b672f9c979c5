"""Trying compiled rules on first use, and telling a bug by its line and the moves that reach it."""

import random
from collections.abc import Sequence
from math import isclose
from traceback import extract_tb

import numpy as np

from ludometer.envs.validation.contract import require_members
from ludometer.game import OVER
from ludometer.rules import machine
from ludometer.rules.compiler.code import ENDLESS_LIST, ENDLESS_LOOP
from ludometer.rules.compiler.flow import Line
from ludometer.rules.compiler.sources import is_installed, quoted
from ludometer.rules.declarations import SITE, TURN
from ludometer.rules.game import RulesGame, rows_of, scratch
from ludometer.rules.machine import ENDLESS_CHANCE, LONGEST_CHANCE, Row
from ludometer.rules.plain import Position, play_plainly, reading
from ludometer.rules.text import seat_names, table_text
from ludometer.support.errors import RulesError

# Random steps: compiled on first use, both ways on first use, and in search of a bug's route.
_TRIED, _COMPARED, _HUNTED = 200_000, 1500, 5_000_000
_LONGEST_ROUTE, _MOST_GAMES, _MOVES_TOLD = 20_000, 50, 8


def check(game: RulesGame) -> set[float]:
    """Play random games, compiled and as plain Python. Raises `RulesError` unless all is well.

    Returns the outcomes that were met.
    """
    require_members(game)
    if found := _hunt(game, _TRIED):
        raise explain(game, *found)
    return require_agreement(game, _COMPARED, random.Random(0))


def _hunt(
    game: RulesGame, steps: int, wanted: int | None = None
) -> tuple[int, Row, list[int]] | None:
    """The shortest route among the first few that random play finds to a fault."""
    rng, route, found = np.random.default_rng(0), np.empty(_LONGEST_ROUTE, np.int64), []
    for _ in range(_MOST_GAMES):
        row = game.first_row.copy()
        fault, length, steps = machine.hunt(
            game.machine, game.first_row, row, route, steps, rng, scratch()
        )
        if fault and wanted in (None, fault):
            found.append((fault, row, route[:length].tolist()))
        if not steps or (found and _is_endless(game, fault)):
            break
    return min(found, key=lambda own: len(own[2]), default=None)


def _is_endless(game: RulesGame, fault: int) -> bool:
    """Such a fault is slow to meet, and plain Python would never get past it."""
    return fault > 0 and game.program.faults[fault - 1][1] in (ENDLESS_LOOP, ENDLESS_LIST)


def explain(
    game: RulesGame, fault: int, row: Row, route: Sequence[int] | None = None
) -> RulesError:
    """A row does not say how it was reached, so without a route random play looks for one."""
    if fault == ENDLESS_CHANCE:
        line, message = (
            game.program.pauses[row[SITE]].line,
            f"chance has moved {LONGEST_CHANCE:,} times in a row",
        )
    else:
        line, message = game.program.faults[fault - 1]
        if route is None and (found := _hunt(game, _HUNTED, fault)):
            route = found[2]
    if route is None:
        with reading(row.tolist()):
            position = table_text(game.program.declarations, seat_names(game.roles), 0, hides=False)
        return RulesError(*quoted(line, f"{message}."), "The position is:", *position.splitlines())
    if not _is_endless(game, fault):
        line, message = _plain_error(game, route) or (line, message)
    return RulesError(*quoted(line, f"{message.rstrip('.')}."), *_told(game, route))


def _plain_error(game: RulesGame, route: Sequence[int]) -> tuple[Line, str] | None:
    """Python's own words name the values at fault."""
    moves = iter(route)
    try:
        play_plainly(game.rules, game.program, lambda _: next(moves, None))
    except Exception as error:  # noqa: BLE001
        return _located(error)
    return None


def _located(error: Exception) -> tuple[Line, str]:
    frames = extract_tb(error.__traceback__)
    last = next((own for own in reversed(frames) if not is_installed(own.filename)), frames[-1])
    is_ours = last is not frames[-1] and isinstance(error, ValueError | IndexError)
    return Line(
        last.filename, last.lineno or 0
    ), f"{error}" if is_ours else f"{type(error).__name__}: {error}"


def _told(game: RulesGame, route: Sequence[int]) -> list[str]:
    if not route:
        return ["This happens before the first move."]
    state, names = game.start(), []
    for move in route[:-1]:
        names.append(game.describe(state, move))
        state = game.step(state, move)
    # The last move is the one that cannot be made.
    names.append(
        game.describe(state, route[-1]) if game.mover(state) >= 0 else "one more move of chance"
    )
    latest = "; ".join(["…"] * (len(names) > _MOVES_TOLD) + names[-_MOVES_TOLD:])
    return [
        f"This happens after the moves: {latest}.",
        f"To step through it in plain Python: ludometer.rules.replay(rules, {list(route)})",
    ]


def require_agreement(game: RulesGame, steps: int, rng: random.Random) -> set[float]:
    """Play about this many random moves both ways at once, and compare every position."""
    outcomes: set[float] = set()
    for _ in range(_MOST_GAMES):
        if (steps := steps - 1 - _compare_a_game(game, steps, rng, outcomes)) <= 0:
            break
    return outcomes


def _compare_a_game(game: RulesGame, steps: int, rng: random.Random, outcomes: set[float]) -> int:
    state, route, shown = game.start(), list[int](), None

    def compare(plain: Position) -> int | None:
        nonlocal state, shown
        if differs := _difference(game, state, plain, shown):
            raise RulesError(
                *quoted(
                    game.program.pauses[rows_of([state])[0, SITE]].line, _DISAGREES.format(differs)
                ),
                *_told(game, route),
            )
        outcomes.update(plain.outcomes)
        if plain.mover == OVER or len(route) >= steps:
            return None
        route.append(move := rng.choices(list(plain.moves), list(plain.moves.values()))[0])
        rows = rows_of([state])
        if fault := machine.step_rows(game.machine, rows, np.array([move]), scratch())[1]:
            raise explain(game, fault, rows[0], route)
        shown = [(own.actor, own.topic.name, own.option) for own in game.events(state, move)[1:]]
        state = rows.tobytes()
        return move

    try:
        compare(play_plainly(game.rules, game.program, compare))
    except RulesError:
        raise
    except Exception as error:
        line, message = _located(error)
        raise RulesError(*quoted(line, f"{message.rstrip('.')}."), *_told(game, route)) from error
    return len(route)


_DISAGREES = (
    "by here, the compiled rules and plain Python disagree about {}. If the rules go by the order "
    "of a set, sort it. If they change a constant, make it a slot. Otherwise please report this."
)


def _difference(game: RulesGame, state: bytes, plain: Position, shown: object) -> str | None:
    row = rows_of([state])[0].tolist()
    for own in game.program.declarations:
        if any(row[at] != plain.row[at] for at in range(own.offset, own.offset + own.width)):
            return own.name
    if game.mover(state) != plain.mover or row[TURN : TURN + 2] != list(plain.row[TURN : TURN + 2]):
        return "who moves"
    if shown is not None and shown != list(plain.shown):
        return "what is shown"
    if plain.mover == OVER:
        pairs = zip(game.outcome(state), plain.outcomes, strict=True)
        return None if all(isclose(*pair, abs_tol=1e-12) for pair in pairs) else "the outcome"
    return None if dict(game.chances(state)) == plain.moves else "the possible moves"
